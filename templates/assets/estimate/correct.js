/** How runs correct the formula for the questions near them, as in internal/estimate/correct.go. No DOM. */
import { limits } from "go:estimate";
import { context, DECODE, decodeContext, isOffloaded, requestsOf, WAIT } from "./case.js";
import { Formula, shareOf } from "./formula.js";
import { differences } from "./inputs.js";
import { roundTo } from "./round.js";
import { engineOf } from "./setup.js";

/** @typedef {{series: Series, trust: number, isOwn: boolean}} Neighbour */
/** @typedef {Neighbour & {figure: SeriesFigure, distance: number, weight: number, departure: number, total: number}} Pull */

const isTail = (/** @type {string} */ statistic) => statistic.startsWith("p");

/** @type {(a: number, b: number) => number} */
export const logRatio = (a, b) => Math.abs(Math.log(a / b));

/** @type {(f: SeriesFigure, phase: number, q: Requests) => boolean} */
const bearsOn = (f, phase, q) =>
  f.phase === phase &&
  (phase !== WAIT ||
    (f.users > 1 === q.users > 1 && f.batch === q.batch && isTail(f.statistic) === isTail(q.statistic)));

/** @type {(f: SeriesFigure, phase: number, q: Requests) => boolean} */
function measures(f, phase, q) {
  /** @type {(a: number, b: number) => boolean} */
  const isNear = (a, b) => Math.abs(a - b) <= limits.sameLength * Math.max(a, b);
  if (f.phase !== phase || f.users !== q.users || f.batch !== q.batch || f.statistic !== q.statistic) return false;
  if (phase === DECODE && q.users === 1)
    return (
      isNear(decodeContext(f), decodeContext(q)) || Math.max(decodeContext(f), decodeContext(q)) < limits.shortContext
    );
  return isNear(f.prompt, q.prompt) && isNear(f.output, q.output) && isNear(f.depth + f.prompt, q.depth + q.prompt);
}

/** The time that the formula describes. @param {SeriesFigure} f */
export const secondsOf = (f) => (f.phase === WAIT ? f.value / 1000 : 1 / f.value);

/** A setup under the formula, with the runs near it. */
export class Corrected {
  /** @type {Neighbour[] | undefined} */
  #near;
  /** @type {Formula | undefined} With no slots or context stated, to compare loads. */
  #unsized;

  /**
   * @param {Knowledge} known
   * @param {import("./setup.js").Setup} setup
   */
  constructor(known, setup) {
    this.known = known;
    this.setup = setup;
    this.case = setup.case;
    this.formula = new Formula(setup, known.tables);
  }

  requests() {
    return requestsOf(this.case);
  }

  #neighbours() {
    const [c, { age, engine, offloaded }] = [this.case, this.setup];
    this.#near ??= this.known.nearbyRuns(c).flatMap((series) => {
      const o = series.case;
      const isThisDevice = o.device.id === c.device.id;
      if (engineOf(this.known.names, o.runtime) !== engine || isOffloaded(o) !== offloaded) return [];
      if ((series.newcomer && !isThisDevice) || (o.speculative && o.speculative !== c.speculative)) return [];
      const differing = differences(c, o);
      let trust = limits.otherSetting ** differing * Math.exp(-Math.abs(series.age - age) / limits.ageFade);
      if (!isThisDevice) trust *= limits.otherDevice;
      return { series, trust, isOwn: differing === 0 && isThisDevice && o.quantization.id === c.quantization.id };
    });
    return this.#near;
  }

  ownRuns() {
    return this.#neighbours().flatMap(({ series, isOwn }) => (isOwn ? series : []));
  }

  /** @type {(phase: number, q: Requests, here: import("./formula.js").Sum, o: PredictCase, f: SeriesFigure) => number} */
  #distance(phase, q, here, o, f) {
    this.#unsized ??= new Formula(this.setup.with({ slots: 0, server_context: 0 }), this.known.tables, this.formula);
    const halfway = this.#unsized.time(phase, { ...q, users: f.users, batch: f.batch && f.users > 1 }).seconds;
    const users = logRatio(this.#unsized.time(phase, q).seconds, halfway);
    let lengths = logRatio(halfway, this.#unsized.time(phase, f).seconds);
    const bits = logRatio(this.case.quantization.bits_per_weight, o.quantization.bits_per_weight);
    const device = logRatio(this.case.device.bandwidth_gb_s, o.device.bandwidth_gb_s);
    let share = shareOf(here, phase, "bandwidth");
    if (phase !== DECODE) [lengths, share] = [lengths + limits.blur * logRatio(q.prompt + 1, f.prompt + 1), 0.5];
    return Math.sqrt(users * users + lengths * lengths + share * share * (bits * bits + device * device));
  }

  /**
   * What each voice says, the weightiest first.
   * @param {number} phase
   * @param {Requests} q
   * @param {import("./formula.js").Sum} here
   */
  pulls(phase, q, here) {
    /** @type {Map<string, Pull>} */
    const byVoice = new Map();
    for (const near of this.#neighbours()) {
      if (phase === DECODE && this.setup.offloaded && near.series.case.device.id !== this.case.device.id) continue;
      const voice = near.series.newcomer ? "" : near.series.voter;
      for (const figure of near.series.figures) {
        if (figure.aside || !bearsOn(figure, phase, q)) continue;
        const distance = this.#distance(phase, q, here, near.series.case, figure);
        const weight = near.trust / (1 + (distance * distance) / (limits.blur * limits.blur));
        const pull = byVoice.get(voice) ?? { ...near, figure, distance, weight, departure: 0, total: 0 };
        if (roundTo(weight, 1e9) > roundTo(pull.weight, 1e9)) Object.assign(pull, near, { figure, distance, weight });
        pull.departure += weight * weight * figure.departure;
        pull.total += weight * weight;
        byVoice.set(voice, pull);
      }
    }
    return [...byVoice.values()]
      .map((pull) => ({ ...pull, departure: pull.departure / pull.total }))
      .sort((a, b) => roundTo(b.weight, 1e9) - roundTo(a.weight, 1e9));
  }

  /**
   * The run that stands as the figure, if one does.
   * @param {number} phase
   * @param {Requests} q
   * @param {number} seconds By the corrected formula.
   */
  measurement(phase, q, seconds) {
    const version = this.case.runtime_version.toLowerCase();
    let best;
    for (const series of this.ownRuns()) {
      for (const figure of series.figures) {
        if (!figure.shown || !measures(figure, phase, q)) continue;
        const off = logRatio(secondsOf(figure), seconds);
        const stands = version
          ? series.case.runtime_version.toLowerCase() === version
          : series.age <= limits.staleAge && figure.leads && !figure.aside && off <= limits.agreement;
        const apart = Math.abs(context(figure) - context(q));
        const rank = roundTo(apart + (figure.leads ? 0 : 0.5) + (series.newcomer ? 1e9 : 0) + off / 100, 1e9);
        if (stands && (!best || rank < best.rank)) best = { series, figure, rank };
      }
    }
    return best;
  }
}

/**
 * The pulls' weighted mean, with a prior one in the formula's place, and how far they scatter about it.
 * @param {Pull[]} pulls
 * @param {number} prior
 */
export function correctionOf(pulls, prior) {
  const meanOf = (/** @type {Pull[]} */ some) => {
    const total = some.reduce((sum, p) => sum + p.weight, limits.formulaWeight);
    return [some.reduce((sum, p) => sum + p.weight * p.departure, limits.formulaWeight * prior) / total, total];
  };
  const [all, total] = meanOf(pulls);
  const established = pulls.filter(({ series }) => !series.newcomer);
  const [alone] = meanOf(established);
  const mean = established.some((p) => p.isOwn)
    ? Math.min(Math.max(all, alone - limits.sway), alone + limits.sway)
    : all;
  const variance = pulls.reduce((sum, p) => sum + (p.weight * (p.departure - mean) ** 2) / total, 0);
  return { correction: mean, scatter: Math.sqrt(variance) };
}

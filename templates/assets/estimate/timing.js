/** The one place from which every figure comes, as in internal/estimate/timing.go. No DOM. */
import { limits, usual } from "go:estimate";
import { DECODE, PHASES, PREFILL, percentile, requestsFor, WAIT } from "./case.js";
import { correctionOf, logRatio, secondsOf } from "./correct.js";
import { shareOf } from "./formula.js";

/** @typedef {import("./correct.js").Corrected} Corrected */
/** @typedef {{value: number, low: number, high: number}} Span */
/**
 * @typedef {Span & {basis: PredictRange["basis"], formula: import("./formula.js").Sum, pulls: import("./correct.js").Pull[],
 *   correction: number, floor: number, run?: {series: Series, figure: SeriesFigure}}} Timing
 */

/** @type {(m: Corrected, phase: number, q: Requests) => string} */
function classOf({ setup, case: c }, phase, q) {
  if (phase === DECODE && setup.offloaded) {
    if (!c.ram_bandwidth_gb_s) return "offload unstated";
    return setup.hostLayers > 0 ? "offload layers" : "offload";
  }
  if (phase === DECODE && c.speculative) return "speculation";
  return PHASES[phase] + (q.users > 1 ? " many" : "");
}

/** @type {(span: Span, by: number) => Span} */
const times = ({ value, low, high }, by) => ({ value: by * value, low: by * low, high: by * high });

/**
 * Takes the formula, corrects it by the runs nearby, and holds it at the ceiling. A measurement may then stand in its place.
 * @param {Corrected} m
 * @param {number} phase
 * @param {Requests} asked
 * @returns {Timing}
 */
export function time(m, phase, asked) {
  const q = requestsFor(asked, phase);
  if (phase === WAIT && q.users === 1) return loneWait(m, q);
  const formula = m.formula.time(phase, q);
  let [prior, floor] = [0, formula.ceiling > 0 ? 1 / formula.ceiling : 0];
  if (phase === WAIT) {
    const prefill = time(m, PREFILL, q);
    prior = prefill.correction;
    floor =
      percentile(q.statistic) > 50 ? time(m, WAIT, { ...q, statistic: "median" }).value : q.prompt * prefill.value;
  }
  const pulls = m.pulls(phase, q, formula);
  const { correction, scatter } = correctionOf(pulls, prior);
  let value = Math.max(formula.seconds * Math.exp(correction), floor);
  /** @type {Pick<Timing, "basis" | "run">} */
  let grounds = pulls[0]?.isOwn ? { basis: "anchored", run: pulls[0] } : { basis: "estimated" };
  let apart = grounds.run ? -Math.log(pulls[0].weight) / 2 : 0;
  const run = m.measurement(phase, q, value);
  if (run && (secondsOf(run.figure) >= floor || m.case.runtime_version))
    [grounds, value, apart] = [{ basis: "measured", run }, secondsOf(run.figure), 0];

  const kind = classOf(m, phase, q);
  const ramDoubt = phase === DECODE && m.case.ram_bandwidth_gb_s === usual.ramGBs ? shareOf(formula, phase, "host") : 0;
  const [below, above] = [0, 1].map((side) => {
    const reach = (/** @type {string} */ name) => m.known.tables.reach[name]?.[side] ?? limits.priorReach;
    const stranger = reach(kind) * formula.deviation;
    const extent = grounds.run
      ? Math.max(Math.min(reach(`${kind} own`) * (formula.deviation * (0.5 + apart)), stranger), scatter)
      : stranger;
    return extent + ramDoubt * logRatio(usual.ramRange[1 - side], usual.ramGBs);
  });
  const low = Math.min(Math.max(value * Math.exp(-below), floor), value);
  return { value, low, high: value * Math.exp(above), ...grounds, formula, pulls, correction, floor };
}

/** @type {(m: Corrected, q: Requests) => Timing} */
function loneWait(m, q) {
  const prefill = time(m, PREFILL, q);
  const t = { ...prefill, ...times(prefill, q.prompt) };
  const run = m.measurement(WAIT, q, t.value);
  if (run) return { ...t, ...times(t, secondsOf(run.figure) / t.value), basis: "measured", run };
  return t.basis === "measured" ? { ...t, basis: "anchored" } : t;
}

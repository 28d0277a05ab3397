/** Which runs are a setup's own, and the times that they show, as in internal/predict/anchors.go. No DOM. */
import { relatedShare, sameAge } from "go:predict";
import { hostLayers } from "./case.js";
import { PREFILL, WAIT } from "./estimate.js";
import { elect, withoutSwaying } from "./newcomers.js";

/** @typedef {import("./setup.js").Setup} Setup */
/** @typedef {{exact: Series[], related: Series[], older: Series[]}} OwnRuns */
/** @typedef {{requests: Requests, time: number, form: number, spread: number, series: Series, figure: SeriesFigure, exact: boolean, established: boolean}} Anchor */

/**
 * @param {Setup} s
 * @param {Series} series
 */
export function isOwn(s, series) {
  const [c, o] = [s.case, series.setup.case];
  return (
    o.quantization.id === c.quantization.id &&
    o.runtime === c.runtime &&
    o.backend === c.backend &&
    Math.max(o.tensor_parallel, 1) === Math.max(c.tensor_parallel, 1) &&
    series.setup.offloaded === s.offloaded &&
    !o.speculative === !c.speculative &&
    o.power_limit_w === c.power_limit_w &&
    (o.ram_bandwidth_gb_s > 0 || !s.offloaded || c.ram_bandwidth_gb_s === 0)
  );
}

/**
 * @param {Setup} s
 * @param {Setup} other
 */
function hasSettingsOf(s, other) {
  const [c, o] = [s.case, other.case];
  return (
    o.count === c.count &&
    other.system.kvBits === s.system.kvBits &&
    (o.flash_attention === "off") === (c.flash_attention === "off") &&
    (o.ubatch === c.ubatch || !o.ubatch || !c.ubatch) &&
    o.speculative === c.speculative &&
    o.interconnect === c.interconnect &&
    hostLayers(o) === hostLayers(c) &&
    o.cpu_moe_layers === c.cpu_moe_layers &&
    (!s.offloaded || o.ram_bandwidth_gb_s === c.ram_bandwidth_gb_s)
  );
}

/**
 * @param {Setup} s
 * @param {Series[]} pair Those of its model and device, the established first, and then the newest.
 * @param {boolean} isDated
 * @returns {OwnRuns}
 */
export function ownRuns(s, pair, isDated) {
  const own = pair.filter((series) => isOwn(s, series));
  const alike = own.filter((series) => hasSettingsOf(s, series.setup));
  const related = own.filter((series) => !alike.includes(series));
  const isAsked = (/** @type {Series} */ series) =>
    s.case.runtime_version !== "" && series.case.runtime_version === s.case.runtime_version;
  const hasAsked = alike.some(isAsked);
  const age = isDated ? s.age : alike[0]?.age;
  /** @type {Map<string, string>} */
  const versions = new Map();
  const exact = alike.filter((series) => {
    const version = series.case.runtime_version;
    const recent = Math.abs(series.age - age) <= sameAge + 1e-9 || (series.newcomer && !isDated && series.age < age);
    const current = recent && (versions.get(series.voter) ?? version) === version;
    if (current) versions.set(series.voter, version);
    return hasAsked ? isAsked(series) : current;
  });
  const older = alike.filter((series) => !exact.includes(series));
  return { exact, older, related: exact.length > 0 ? related : [...older, ...related] };
}

/** @param {string} statistic */
export const isTail = (statistic) => statistic.startsWith("p");

/**
 * @param {Requests} a
 * @param {Requests} b
 */
const compare = (a, b) =>
  a.users - b.users ||
  a.depth - b.depth ||
  a.prompt - b.prompt ||
  a.output - b.output ||
  Number(a.batch) - Number(b.batch) ||
  Number(a.statistic > b.statistic) - Number(a.statistic < b.statistic);

/**
 * @param {SeriesFigure} f
 * @param {number} phase
 * @param {Requests} q
 */
const bearsOn = (f, phase, q) =>
  f.phase === phase &&
  (phase !== WAIT ||
    (f.users > 1 === q.users > 1 && f.batch === q.batch && isTail(f.statistic) === isTail(q.statistic)));

/**
 * @param {import("./estimate.js").Fitted} fitted
 * @param {Series[]} all
 * @param {number} phase
 * @param {Requests} q
 * @param {boolean} areExact
 * @returns {Anchor[]}
 */
function votes(fitted, all, phase, q, areExact) {
  const cast = all.flatMap((series) =>
    series.figures
      .filter((f) => bearsOn(f, phase, q))
      .map((figure) => {
        const requests = { ...figure, batch: q.batch && figure.users > 1 };
        const exact = areExact && requests.batch === figure.batch;
        const form = Math.log(fitted.estimate(phase, requests).seconds);
        const shown = Math.log(phase === WAIT ? figure.value / 1000 : 1 / figure.value);
        const time = exact
          ? shown
          : form + relatedShare * (shown - Math.log(series.fitted.estimate(phase, figure).seconds));
        return { requests, time, form, spread: 0, series, figure, exact, established: !series.newcomer };
      }),
  );
  return cast.some((a) => a.exact && a.requests.users > 1) ? cast.filter((a) => a.exact) : cast;
}

/**
 * Splits a list into its stretches of alike neighbours.
 * @template T
 * @param {T[]} items
 * @param {(a: T, b: T) => boolean} alike
 */
export function stretches(items, alike) {
  /** @type {T[][]} */
  const all = [];
  for (const [i, item] of items.entries()) {
    if (i > 0 && alike(items[i - 1], item)) all[all.length - 1].push(item);
    else all.push([item]);
  }
  return all;
}

/**
 * Gives each voter one vote on each of the requests that a setup's runs hold.
 * @param {import("./estimate.js").Fitted} fitted
 * @param {OwnRuns} own
 * @param {number} phase
 * @param {Requests} q
 * @returns {Anchor[]}
 */
export function anchorsOf(fitted, own, phase, q) {
  let all = votes(fitted, own.exact, phase, q, true);
  if (all.length === 0) all = votes(fitted, own.related, phase, q, false);
  all.sort((a, b) => compare(a.requests, b.requests));
  const anchors = stretches(all, (a, b) => compare(a.requests, b.requests) === 0).map((cast) =>
    elect(
      phase,
      cast.filter((a, i) => cast.findIndex((b) => b.series.voter === a.series.voter) === i),
    ),
  );
  // One user's wait follows from an established prefill, which no newcomer's wait displaces.
  const followsPrefill =
    phase === WAIT &&
    q.users === 1 &&
    !anchors.some((a) => a.established) &&
    own.exact.some((s) => !s.newcomer && s.figures.some((f) => f.phase === PREFILL));
  return followsPrefill ? [] : withoutSwaying(phase, anchors);
}

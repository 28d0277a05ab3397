/** Judges measured loads against a service objective, and claims nothing between them. No DOM. */
import { maxUsers } from "go:physics";
import * as Measured from "../tools/measured.js";

/** @typedef {{ metric: "decode" | "ttft" | "e2e", target: number, statistic: string }} Objective */

const TYPICAL = ["median", "mean", "single"];

/**
 * A subject's usable figures within 10% of the lengths.
 * @param {Subject} subject
 * @param {Workload} lengths
 */
export const figuresAt = (subject, lengths) =>
  subject.figures.filter((f) => Measured.isUsable(f) && Measured.distance(f, lengths, f.metric) <= Measured.SAME);

/** @param {MeasuredFigure[]} figures */
export const loadsOf = (figures) => [...new Set(figures.map((f) => f.users))].sort((a, b) => a - b);

/**
 * What was measured of an objective at one load. No statistic stands in for another. A speed at p95 is the one
 * that 95% of requests reach: the p5 of decode, or one over the p95 of TPOT.
 * @param {MeasuredFigure[]} figures
 * @param {number} users
 * @param {Pick<Objective, "metric" | "statistic">} objective
 * @returns {Known | undefined}
 */
export function reading(figures, users, { metric, statistic }) {
  /** @param {MetricName} wanted @param {string} at */
  const find = (wanted, at) => {
    const [figure] = figures
      .filter((f) => f.users === users && f.metric === wanted && f.statistic === at)
      .sort((a, b) => b.runs - a.runs);
    return figure && Measured.known(figure);
  };
  if (statistic === "typical") return TYPICAL.map((at) => find(metric, at)).find(Boolean);
  if (metric !== "decode" || !statistic.startsWith("p")) return find(metric, statistic);
  const tpot = find("tpot", statistic);
  const inverted = tpot && {
    ...tpot,
    value: 1000 / tpot.value,
    low: 1000 / tpot.high,
    high: 1000 / tpot.low,
    derived: true,
  };
  return find("decode", `p${100 - Number(statistic.slice(1))}`) ?? inverted;
}

/** @param {number} value @param {Objective} objective */
const meets = (value, { metric, target }) => (metric === "decode" ? value >= target : value <= target);

/**
 * The verdict at so many users. More users never help, so a heavier load that passes is a pass, and a lighter
 * one that fails is a fail. The readings are the one at that load, or those on either side.
 * @param {MeasuredFigure[]} figures
 * @param {number} users
 * @param {Objective} objective
 */
export function judge(figures, users, objective) {
  const all = loadsOf(figures).flatMap((load) => {
    const known = reading(figures, load, objective);
    return known ? { users: load, known, met: meets(known.value, objective) } : [];
  });
  const below = all.findLast((r) => r.users <= users);
  const above = all.find((r) => r.users >= users);
  let verdict = "not measured";
  if (above?.met && below?.met !== false) verdict = "pass";
  else if (below?.met === false && !above?.met) verdict = "fail";
  return { verdict, readings: [...new Set([below, above])].filter((r) => r !== undefined) };
}

/** @param {string[]} verdicts */
export const overall = (verdicts) => ["fail", "not measured"].find((verdict) => verdicts.includes(verdict)) ?? "pass";

/**
 * Whether one measured load meets every objective; undefined if it misses none and lacks a figure.
 * @param {MeasuredFigure[]} figures
 * @param {number} users
 * @param {Objective[]} objectives
 */
export function serves(figures, users, objectives) {
  const met = objectives.map((objective) => {
    const known = reading(figures, users, objective);
    return known && meets(known.value, objective);
  });
  return met.includes(false) ? false : met.every(Boolean) || undefined;
}

/**
 * The first measured load that misses an objective, and the heaviest before it that meets them all; 0 for none.
 * @param {MeasuredFigure[]} figures
 * @param {Objective[]} objectives
 */
export function bracket(figures, objectives) {
  const loads = loadsOf(figures);
  const missed = loads.find((users) => serves(figures, users, objectives) === false) ?? 0;
  const met = loads.findLast((users) => (!missed || users < missed) && serves(figures, users, objectives)) ?? 0;
  return { met, missed };
}

/** A prediction is of a typical request, and never stands in for a percentile. @param {Objective} objective */
export const isPredictable = ({ statistic }) => statistic === "typical" || statistic === "mean";

/**
 * @param {Prediction | null} prediction
 * @param {Objective} objective
 */
export function predicted(prediction, objective) {
  const range =
    prediction?.[/** @type {const} */ ({ decode: "decode_tps", ttft: "ttft_ms", e2e: "total_ms" })[objective.metric]];
  if (!range || !isPredictable(objective)) return undefined;
  return { range, ends: [range.low, range.high].filter((value) => meets(value, objective)).length };
}

/**
 * The most users for which the whole predicted range meets the objectives, and for which some of it does.
 * @param {(users: number) => Prediction | null} predict
 * @param {Objective[]} objectives
 */
export function predictedBracket(predict, objectives) {
  return [2, 1].map((ends) => {
    let [most, beyond] = [0, maxUsers + 1];
    while (beyond - most > 1) {
      const middle = Math.floor((most + beyond) / 2);
      const prediction = predict(middle);
      if (objectives.every((objective) => (predicted(prediction, objective)?.ends ?? 0) >= ends)) most = middle;
      else beyond = middle;
    }
    return most;
  });
}

/** What is typical, alike and within noise among a record's figures. No DOM. */

import { metrics } from "go:fields";
import { usersText } from "../advice/words.js";
import * as Numfmt from "../lib/numfmt.js";
import { METRICS } from "../tools/records.js";

/** Lengths this close belong to one sweep. */
export const SAME = 1.1;
/** The least noise that any measurement is taken to have. */
const NOISE = 0.02;
/** More users that add less throughput than this have saturated the server. */
const GAIN = 1.1;

export const isRate = (/** @type {MetricName} */ metric) => metrics[METRICS.indexOf(metric)].unit === "tok/s";
export const isCentral = (/** @type {MeasuredFigure} */ f) => ["mean", "median", "single"].includes(f.statistic);

/** The word for a figure that does not count. */
export const markOf = (/** @type {MeasuredFigure} */ f) => (f.flagged ? "flagged" : "unconfirmed");

/** Whether a figure may be drawn in a curve: one that counts, uncached and in a closed loop. */
export const isUsable = (/** @type {MeasuredFigure} */ f) => f.counts && !f.cached && f.rate === 0;

/** A figure's noise: the runs' range, a lone run's standard deviation, and at least 2%. @param {MeasuredFigure} f */
function spread({ value, stddev, low, high }) {
  const reach = Math.max(stddev, NOISE * value);
  return { value, low: Math.min(low, Math.max(value - reach, value / 10)), high: Math.max(high, value + reach) };
}

/**
 * How many times better one figure is than another, and whether their spreads overlap.
 * @param {MeasuredFigure} a
 * @param {MeasuredFigure} b
 */
export function ratio(a, b) {
  const [top, bottom] = (isRate(a.metric) ? [a, b] : [b, a]).map(spread);
  const [low, high] = [top.low / bottom.high, top.high / bottom.low];
  return { value: top.value / bottom.value, low, high, tie: low <= 1 && high >= 1 };
}

const apart = (/** @type {number} */ a, /** @type {number} */ b) => Math.max(a, b, 1) / Math.max(Math.min(a, b), 1);

/**
 * How far two workloads' lengths lie apart, as a factor.
 * @param {Workload} a
 * @param {Workload} b
 */
export const distance = (a, b) =>
  Math.max(apart(a.prompt, b.prompt), apart(a.depth + a.prompt, b.depth + b.prompt), apart(a.output, b.output));

/**
 * A subject's figures at the same lengths, for each set of lengths measured with several users.
 * @param {Subject} subject
 */
export function sweeps(subject) {
  const usable = subject.figures.filter(isUsable);
  /** @type {MeasuredFigure[]} */
  const shapes = [];
  for (const f of usable) {
    if (f.users > 1 && !shapes.some((shape) => distance(shape, f) <= SAME)) shapes.push(f);
  }
  return shapes.map((lengths) => ({ lengths, figures: usable.filter((f) => distance(lengths, f) <= SAME) }));
}

/**
 * The load past which at least half as many users again add under 10% of throughput. If no measured load is
 * one, `reached` is false and the figure is that of the most users.
 * @param {MeasuredFigure[]} figures Of one set of lengths.
 */
export function saturation(figures) {
  const loads = figures.filter((f) => f.metric === "aggregate").sort((a, b) => a.users - b.users);
  const last = loads.at(-1);
  if (!last || last.users === loads[0].users) return undefined;
  const flat = loads.find(
    (f) => last.users >= 1.5 * f.users && loads.every((more) => more.users <= f.users || more.value < GAIN * f.value),
  );
  return { figure: flat ?? last, reached: Boolean(flat) };
}

/** @param {Omit<Workload, "users">} w */
export function lengthsText(w) {
  const depth = w.depth > 0 ? `, depth ${Numfmt.count(w.depth)}` : "";
  return `${Numfmt.count(w.prompt)} in, ${Numfmt.count(w.output)} out${depth}`;
}

/** @param {MeasuredFigure} f */
export function conditionsText(f) {
  const rate = f.rate > 0 ? ` at ${Numfmt.round(f.rate, 3)} req/s` : "";
  const load = `${usersText(f.users)}${rate}${f.cached ? ", cached prompt" : ""}`;
  return `${lengthsText(f)} · ${load} · ${f.statistic} · ${f.age.text}${f.secondHand ? ", second-hand" : ""}`;
}

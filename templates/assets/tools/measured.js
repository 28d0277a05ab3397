/** Reads the pooled figures of a record, and finds those that speak for a workload. No DOM. */
import { metrics } from "go:fields";
import * as Age from "../lib/age.js";
import * as Numfmt from "../lib/numfmt.js";

export const METRICS = metrics.map((m) => /** @type {MetricName} */ (m.key.replace(/_(tps|ms)$/, "")));
const KINDS = ["measured", "reported", "cited"];
/** Lengths this far apart still give like rates. */
const ALIKE = 1.25;
/** A verdict on an objective needs lengths this close. */
export const SAME = 1.1;
/** Below this context, decode barely depends on it. */
const SHORT_CONTEXT = 1024;
/** The least noise that any measurement is taken to have. */
const NOISE = 0.02;
/** More users that add less throughput than this have saturated the server. */
const GAIN = 1.1;

export const isRate = (/** @type {MetricName} */ metric) => metrics[METRICS.indexOf(metric)].unit === "tok/s";
export const isCentral = (/** @type {MeasuredFigure} */ f) => ["mean", "median", "single"].includes(f.statistic);

/** The word for a figure that does not count. */
export const markOf = (/** @type {MeasuredFigure} */ f) => (f.flagged ? "flagged" : "unconfirmed");

/** Whether a figure may stand for a reader's own load: one that counts, uncached and in a closed loop. */
export const isUsable = (/** @type {MeasuredFigure} */ f) => f.counts && !f.cached && f.rate === 0;

/**
 * Where one user's wait is not stated, the time that the prompt took stands in for it, as on the cheatsheet.
 * @param {PackedFigure[]} packed
 * @param {PackedAge[]} ages
 */
export function unpack(packed, ages) {
  /** @type {MeasuredFigure[]} */
  const figures = packed.map((fields) => {
    const [run, statistic, result, metric, value, prompt, output, depth, users, rate, band, marks, age] = fields;
    const [stddev = 0, runs = 1, low = value, high = value] = /** @type {number[]} */ (fields.slice(13));
    return {
      ...{ run, statistic, result, value, prompt, output, depth, users, rate, band, stddev, runs, low, high },
      metric: METRICS[metric],
      derived: (marks & 1) > 0,
      flagged: (marks & 2) > 0,
      unconfirmed: (marks & 128) > 0,
      counts: (marks & (2 | 128)) === 0,
      newcomers: (marks & 256) > 0,
      cached: (marks & 4) > 0,
      kinds: KINDS.filter((_, i) => marks & (8 << i)),
      secondHand: (marks & 64) > 0,
      age: Age.unpack(ages[age]),
    };
  });
  const waits = new Set(figures.filter((f) => f.metric === "ttft" && f.counts).map((f) => f.band));
  for (const f of figures.filter((f) => f.metric === "prefill" && f.users === 1 && !waits.has(f.band))) {
    if (f.cached || !isCentral(f) || f.prompt === 0) continue;
    const [value, low, high] = [f.value, f.high, f.low].map((rate) => (1000 * f.prompt) / rate);
    figures.push({ ...f, metric: "ttft", value, low, high, stddev: (value * f.stddev) / f.value, derived: true });
  }
  return figures;
}

/**
 * A figure within its noise: the runs' range, a lone run's standard deviation, and at least 2%.
 * @param {MeasuredFigure} figure
 * @returns {Known}
 */
export function known(figure) {
  const { value, derived } = figure;
  const reach = Math.max(figure.stddev, NOISE * value);
  const low = Math.min(figure.low, Math.max(value - reach, value / 10));
  return { value, low, high: Math.max(figure.high, value + reach), figure, derived };
}

/**
 * How many times better one value is than another, and whether their bounds overlap.
 * @param {Known} a
 * @param {Known} b
 * @param {MetricName} metric
 */
export function ratio(a, b, metric) {
  const [top, bottom] = isRate(metric) ? [a, b] : [b, a];
  const [low, high] = [top.low / bottom.high, top.high / bottom.low];
  return { value: top.value / bottom.value, low, high, tie: low <= 1 && high >= 1 };
}

const apart = (/** @type {number} */ a, /** @type {number} */ b) => Math.max(a, b, 1) / Math.max(Math.min(a, b), 1);

/**
 * How far two workloads' lengths lie apart, as a factor, counting only those that bear on the metric.
 * @param {Workload} a
 * @param {Workload} b
 * @param {MetricName} metric
 */
export function distance(a, b, metric) {
  const prompts = Math.max(apart(a.prompt, b.prompt), apart(a.depth + a.prompt, b.depth + b.prompt));
  if (a.users > 1 || metric.endsWith("aggregate") || metric === "e2e")
    return Math.max(prompts, apart(a.output, b.output));
  if (metric === "prefill" || metric === "ttft") return prompts;
  const [x, y] = [a, b].map((w) => Math.max(w.depth + w.prompt + w.output / 2, SHORT_CONTEXT));
  return apart(x, y);
}

/**
 * The typical figure nearest to a workload, if one is near enough.
 * @param {Subject} subject
 * @param {MetricName} metric
 * @param {Workload} workload
 */
export function nearest(subject, metric, workload) {
  const far = (/** @type {MeasuredFigure} */ f) => distance(f, workload, metric);
  return subject.figures
    .filter((f) => f.metric === metric && f.users === workload.users && isUsable(f) && isCentral(f) && far(f) <= ALIKE)
    .sort((a, b) => far(a) - far(b) || Age.byAge(a.age, b.age) || b.runs - a.runs)[0];
}

/**
 * A subject's figures at the same lengths, for each set of lengths measured with several users.
 * @param {Subject} subject
 */
export function sweeps(subject) {
  const usable = subject.figures.filter(isUsable);
  /** @type {MeasuredFigure[]} */
  const shapes = [];
  for (const f of usable) {
    if (f.users > 1 && !shapes.some((shape) => distance(shape, f, "e2e") <= SAME)) shapes.push(f);
  }
  return shapes.map((lengths) => ({ lengths, figures: usable.filter((f) => distance(lengths, f, "e2e") <= SAME) }));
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

/** @param {number} users */
export const usersText = (users) => (users === 1 ? "1 user" : `${Numfmt.count(users)} users`);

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

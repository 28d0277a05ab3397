/** Rounds and words a figure with its range, as in internal/estimate/range.go. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import { WAIT } from "./case.js";

/** @typedef {import("./timing.js").Span} Span */

export const shown = (/** @type {number} */ value) => Numfmt.round(value, 4);

/** An estimate has two significant digits: 8.4, 84, 840. @param {number} value */
export const roughly = (value) => Numfmt.text(Numfmt.round(value, 2)).replace(/(\.\d+)0$|\.0$/, "$1");

/** @param {number} ms */
export function roughDuration(ms) {
  const rounded = Numfmt.round(ms, 2);
  if (rounded < 1000) return `${roughly(ms)} ms`;
  return rounded < 120000 ? `${roughly(ms / 1000)} s` : `${roughly(ms / 60000)} min`;
}

/**
 * The rate of something that takes so many seconds.
 * @param {Span} seconds
 * @param {PredictRange["basis"]} basis
 * @returns {PredictRange}
 */
export function rateRange(seconds, basis) {
  const [value, low, high] = [1 / seconds.value, 1 / seconds.high, 1 / seconds.low];
  const text = `${basis === "measured" ? Numfmt.text(value) : `~${roughly(value)}`} tok/s`;
  return {
    value: shown(value),
    low: shown(low),
    high: shown(high),
    text,
    range_text: `${roughly(low)} to ${roughly(high)}`,
    basis,
  };
}

/**
 * @param {Span} seconds
 * @param {PredictRange["basis"]} basis
 * @returns {PredictRange}
 */
export function timeRange(seconds, basis) {
  const [value, low, high] = [seconds.value, seconds.low, seconds.high].map((s) => 1000 * s);
  const text = basis === "measured" ? Numfmt.duration(value) : `~${roughDuration(value)}`;
  return {
    value: shown(value),
    low: shown(low),
    high: shown(high),
    text,
    range_text: `${roughDuration(low)} to ${roughDuration(high)}`,
    basis,
  };
}

/**
 * @param {import("./timing.js").Timing} t
 * @param {number} phase
 * @returns {PredictRange}
 */
export function rangeOf(t, phase) {
  const range = (phase === WAIT ? timeRange : rateRange)(t, t.basis);
  return t.run ? { ...range, run: t.run.figure.run, result: t.run.figure.result, dated: t.run.series.dated } : range;
}

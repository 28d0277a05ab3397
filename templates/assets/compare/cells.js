/** Shows a record's own figures. Only the view of named runs does; every other figure is the one estimate. */
import { make } from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import { link, small, tag, term } from "../tools/page.js";
import * as Measured from "./measured.js";

/** @type {Record<MetricName, [label: string, term: string]>} */
export const METRICS = {
  prefill: ["Prefill", "prefill"],
  decode: ["Decode per user", "decode"],
  aggregate: ["Aggregate", "aggregate-throughput"],
  ttft: ["First token", "ttft"],
  tpot: ["TPOT", "tpot"],
  itl: ["ITL", "itl"],
  e2e: ["Whole answer", "end-to-end-latency"],
  decode_aggregate: ["Decode total", "decode-total"],
};

/** A metric's name as a head, with its unit. @param {MetricName} metric */
export function metricHead(metric) {
  const name = make("span", { class: metric }, term(...METRICS[metric]));
  return Measured.isRate(metric) ? [name, small("tok/s")] : [name];
}

/** @param {{ run: string, result: number }} figure @param {...Content} content */
export const runLink = (figure, ...content) => link(`runs/${figure.run}.html#r${figure.result}`, ...content);

/**
 * A figure that leads to its run, over its conditions and its spread.
 * @param {MeasuredFigure} f
 * @returns {Content[]}
 */
export function cell(f) {
  const amount = Measured.isRate(f.metric) ? Numfmt.text : Numfmt.duration;
  const value = runLink(f, f.derived ? `≈${amount(f.value)}` : make("b", {}, amount(f.value)));
  if (f.derived) Object.assign(value, { className: "derived", title: "Derived from other figures" });
  return [
    value,
    f.runs === 1 && f.stddev > 0
      ? make("span", { class: "muted" }, ` ±${Numfmt.round((100 * f.stddev) / f.value, 2)}%`)
      : "",
    ...(f.counts ? [] : [" ", tag(Measured.markOf(f), "warn")]),
    small(Measured.conditionsText(f)),
    f.runs > 1 ? small(`median of ${f.runs} runs, ${amount(f.low)} to ${amount(f.high)}`) : "",
  ];
}

/** A subject's title, which leads to its page, and its marks. @param {Subject} subject */
export function name({ id, title, status, standing }) {
  const marks = [status === "current" ? "" : status, standing].filter(Boolean);
  const tags = marks.flatMap((mark) => [" ", tag(mark, mark === "reproduced" ? "good" : "warn")]);
  return [link(/^[0-9a-f]{12}$/.test(id) ? `runs/${id}.html` : `configs/${id}.html`, title), ...tags];
}

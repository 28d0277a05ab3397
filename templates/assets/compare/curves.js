/** Overlays the compared subjects' curves. */
import { make } from "../lib/dom.js";
import { lazyChart } from "../tools/lazy-chart.js";
import { heading } from "../tools/page.js";
import { METRICS } from "./cells.js";
import * as Measured from "./measured.js";
import * as Comparison from "./rules.js";

/** @typedef {{ name: string, figures: MeasuredFigure[] } | undefined} Curve */

/**
 * @param {Subject[]} subjects
 * @param {string[]} names
 */
function plots(subjects, names) {
  const sweeps = Comparison.loadSweeps(subjects);
  /** @param {MetricName} metric @returns {Curve[]} */
  const byUsers = (metric) =>
    sweeps.map((sweep) => {
      const typical = sweep?.figures.filter((f) => f.metric === metric && Measured.isCentral(f)) ?? [];
      const figures = typical.filter((f) => f.statistic === typical[0].statistic);
      if (!sweep || figures.length < 2) return undefined;
      return { name: `${Measured.lengthsText(sweep.lengths)} · ${figures[0].statistic}`, figures };
    });
  /** @param {MetricName} metric @param {Curve[]} curves @param {boolean} overUsers */
  const plot = (metric, curves, overUsers) => ({
    metric,
    title: `${METRICS[metric][0]}, ${Measured.isRate(metric) ? "tok/s" : "ms"}, by ${overUsers ? "users" : "context"}`,
    option: {
      xAxis: [overUsers ? { type: "log", name: "users" } : { type: "value", name: "depth + prompt, tokens" }],
      yAxis: [{ type: "value" }],
      logBase: /** @type {[number, number]} */ ([2, 0]),
      series: curves.flatMap((curve, i) => {
        if (!curve) return [];
        const points = curve.figures.map((f) => [overUsers ? f.users : f.depth + f.prompt, f.value]);
        const derived = curve.figures.some((f) => f.derived) ? ", derived" : "";
        return {
          type: "line",
          name: `${names[i]}: ${curve.name}${derived}`,
          data: points.sort((a, b) => a[0] - b[0]),
        };
      }),
    },
  });
  return [
    .../** @type {const} */ (["decode", "aggregate", "decode_aggregate", "ttft"]).map((metric) =>
      plot(metric, byUsers(metric), true),
    ),
    .../** @type {const} */ (["prefill", "decode"]).map((metric) =>
      plot(
        metric,
        subjects.map((s) => Comparison.contextCurve(s, metric)),
        false,
      ),
    ),
  ].filter(({ option }) => option.series.length > 0);
}

/**
 * @param {Subject[]} subjects
 * @param {string[]} names
 */
export function section(subjects, names) {
  const charts = plots(subjects, names).map(({ metric, title, option }) =>
    lazyChart(title, option, metric === "prefill" || metric === "decode" ? metric : "neutral"),
  );
  const conditions = subjects.map((s, i) => `${names[i]}: ${s.title}, ${s.detail}`).join(" · ");
  const frame = make("div", { class: "plot-body", "data-conditions": conditions }, ...charts);
  return charts.length > 0 ? [heading("Curves"), frame] : [];
}

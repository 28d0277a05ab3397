/** Overlays the compared subjects' curves. The chart library loads only when there is one to draw. */

import * as Chart from "../lib/chart.js";
import * as Dom from "../lib/dom.js";
import * as Measured from "../tools/measured.js";
import * as Records from "../tools/records.js";
import * as ToolView from "../tools/view.js";
import * as Comparison from "./rules.js";

const { make } = Dom;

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
    title: `${ToolView.METRICS[metric][0]}, ${Measured.isRate(metric) ? "tok/s" : "ms"}, by ${overUsers ? "users" : "context"}`,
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
    .../** @type {const} */ (["decode", "aggregate", "ttft"]).map((metric) => plot(metric, byUsers(metric), true)),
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
 * The section's content, and the function that draws it once it is on the page.
 * @param {Subject[]} subjects
 * @param {string[]} names
 */
export function section(subjects, names) {
  const charts = plots(subjects, names).map((plot) => ({
    ...plot,
    tone: plot.metric === "prefill" || plot.metric === "decode" ? plot.metric : "neutral",
    element: make("div", {
      class: "chart",
      role: "img",
      "aria-label": `Chart of ${plot.title}; each configuration's page has the figures`,
    }),
  }));
  if (charts.length === 0) return { content: [], draw: undefined };
  const figures = charts.map((c) => make("figure", {}, make("figcaption", { class: c.tone }, c.title), c.element));
  const frame = make("div", { class: "plot-body" }, ...figures);
  async function draw() {
    try {
      await Records.script("assets/echarts.min.js");
    } catch {
      frame.replaceChildren(ToolView.note("The charts did not load."));
      return;
    }
    for (const c of charts) if (c.element.isConnected) Chart.draw(c.element, c.option, c.tone);
  }
  return { content: [make("h2", {}, "Curves"), frame], draw };
}

/** The chart of a trade: every option is a point, and those that no other beats both ways are joined and named. */
import { make } from "../lib/dom.js";
import { lazyChart } from "../tools/lazy-chart.js";

/** @typedef {{name: string, value: [number, number]}} Point */

/**
 * @param {string} title
 * @param {string} xName
 * @param {Point[]} points More is better upward.
 * @param {1 | -1} toward The better way along x.
 */
export function frontierChart(title, xName, points, toward) {
  if (points.length < 2) return [];
  /** @type {(a: Point, b: Point) => boolean} */
  const beats = ({ value: a }, { value: b }) =>
    toward * a[0] >= toward * b[0] && a[1] >= b[1] && String(a) !== String(b);
  const frontier = points.filter((point) => !points.some((other) => beats(other, point)));
  // Beyond the frontier there are no points, so the names stand there.
  const label = {
    show: true,
    formatter: "{b}",
    position: toward > 0 ? "right" : "left",
    color: "inherit",
    fontSize: 11,
  };
  const series = [
    {
      type: "line",
      name: "Nothing beats these both ways",
      labelLayout: { moveOverlap: "shiftY", hideOverlap: true },
      data: frontier.sort((a, b) => a.value[0] - b.value[0]).map((point) => ({ ...point, label })),
    },
    {
      type: "scatter",
      name: "The others",
      itemStyle: { opacity: 0.35 },
      data: points.filter((p) => !frontier.includes(p)),
    },
  ];
  const room = innerWidth < 600 ? "70%" : "18%";
  const xAxis = [{ type: "value", name: xName, scale: true, boundaryGap: toward > 0 ? ["2%", room] : [room, "2%"] }];
  const option = { xAxis, yAxis: [{ type: "value", scale: toward > 0 }], series };
  return [make("div", { class: "plot-body" }, lazyChart(title, option, "decode"))];
}

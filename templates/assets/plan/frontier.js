/** The chart of a trade: every option is a point, and those that no other beats both ways are joined and named. */
import { make } from "../lib/dom.js";
import { lazyChart } from "../tools/lazy-chart.js";

/** @typedef {{name: string, value: [number, number]}} Point */

/** The share of the chart's height that a name takes. */
const NAME_HEIGHT = 0.09;
/** The widths of a long name, and of the widest chart. */
const [NAME_PIXELS, WIDEST_PIXELS] = [180, 1100];

/**
 * The points whose names have room, each on a line of its own. The highest is always among them.
 * @param {Point[]} rising
 * @param {number} gap
 */
function apart(rising, gap) {
  const highest = rising[rising.length - 1];
  /** @type {Point[]} */
  const kept = [];
  for (const point of rising) {
    const height = point.value[1];
    if (highest.value[1] - height >= gap && height - (kept.at(-1)?.value[1] ?? -Infinity) >= gap) kept.push(point);
  }
  return [...kept, highest];
}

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
  const heights = points.map(({ value }) => value[1]);
  const frontier = points.filter((point) => !points.some((other) => beats(other, point)));
  frontier.sort((a, b) => toward * (b.value[0] - a.value[0]));
  const named = apart(frontier, NAME_HEIGHT * (Math.max(...heights) - (toward > 0 ? Math.min(...heights) : 0)));
  // Beyond the frontier there are no points, so a name stands there unless the chart's edge is too near.
  const nameWidth = NAME_PIXELS / Math.min(innerWidth, WIDEST_PIXELS);
  const widest = Math.max(...points.map(({ value }) => value[0]));
  /** @param {Point} point */
  function withName(point) {
    const position = toward < 0 && point.value[0] > nameWidth * widest ? "left" : "right";
    const label = { show: true, formatter: "{b}", position, offset: [0, -6], color: "inherit", fontSize: 11 };
    return named.includes(point) ? { ...point, label } : point;
  }
  const series = [
    { type: "line", name: "Nothing beats these both ways", data: frontier.map(withName) },
    {
      type: "scatter",
      name: "The others",
      itemStyle: { opacity: 0.35 },
      data: points.filter((p) => !frontier.includes(p)),
    },
  ];
  const xAxis = [{ type: "value", name: xName, min: 0, boundaryGap: [0, toward > 0 ? nameWidth : 0] }];
  const option = { xAxis, yAxis: [{ type: "value", scale: toward > 0 }], series };
  return [make("div", { class: "plot-body" }, lazyChart(title, option, "decode"))];
}

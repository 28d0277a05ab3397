/** The predictor's pictures, as plain SVG: they are redrawn on every move of a slider. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * A stacked bar, and the key that holds its figures.
 * @param {{label: string, size: number}[]} parts
 * @param {string} tone
 * @param {number} capacity Marked where the parts pass it; 0 if there is none.
 */
export function bar(parts, tone, capacity) {
  const total = parts.reduce((sum, part) => sum + part.size, 0);
  const percent = (/** @type {number} */ size) => `${(100 * size) / Math.max(total, capacity)}%`;
  const picture = svg(
    "svg",
    { class: `bar ${tone}`, "aria-hidden": "true" },
    svg("rect", { class: "track", width: "100%", height: "100%" }),
  );
  const key = Dom.make("ul", { class: `key ${tone}` });
  let start = 0;
  parts.forEach(({ label, size }, index) => {
    const shade = { class: `shade shade-${index}`, height: "100%" };
    picture.append(svg("rect", { ...shade, x: percent(start), width: percent(size) }));
    key.append(
      Dom.make("li", {}, svg("svg", { "aria-hidden": "true" }, svg("rect", { ...shade, width: "100%" })), label),
    );
    start += size;
  });
  if (capacity > 0 && total > capacity)
    picture.append(svg("line", { class: "edge", x1: percent(capacity), x2: percent(capacity), y2: "100%" }));
  return [picture, key];
}

const PLOT = { left: 44, right: 372, top: 18, bottom: 186 };

/**
 * A logarithmic axis over the whole powers of ten that hold some values.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function axis(values, from, to) {
  const low = Math.floor(Math.log10(Math.min(...values)) - 0.1);
  const high = Math.ceil(Math.log10(Math.max(...values)) + 0.1);
  const step = Math.ceil((high - low) / 6);
  const ticks = Array.from({ length: Math.floor((high - low) / step) + 1 }, (_, i) => Number(`1e${low + i * step}`));
  const at = (/** @type {number} */ value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low);
  return { ticks, at, least: 10 ** low, most: 10 ** high };
}

/** @param {number} value */
const tickText = (value) => (value >= 1000 && value < 1e6 ? `${value / 1000}k` : String(value));

/**
 * Each phase's achieved rate under what the devices allow.
 * @param {{name: string, split: PredictSplit}[]} phases
 * @param {number} bandwidth TB/s
 * @param {number} rated The FP16 figure, in TFLOPS; 0 if unknown.
 * @param {number} peak TFLOPS in the fastest number format; 0 if unknown.
 */
export function roofline(phases, bandwidth, rated, peak) {
  const x = axis([...phases.map(({ split }) => split.flops_per_byte), peak / bandwidth || 100], PLOT.left, PLOT.right);
  const top = peak || bandwidth * x.most;
  const y = axis([...phases.map(({ split }) => split.tflops), top, bandwidth * x.least * 1.3], PLOT.bottom, PLOT.top);
  const label = (
    /** @type {number} */ px,
    /** @type {number} */ py,
    /** @type {string} */ anchor,
    /** @type {string} */ text,
  ) => svg("text", { x: px, y: py, "text-anchor": anchor }, text);
  const level = (/** @type {string} */ kind, /** @type {number} */ from, /** @type {number} */ tflops) =>
    svg("line", { class: kind, x1: from, x2: PLOT.right, y1: y.at(tflops), y2: y.at(tflops) });
  const frame = svg(
    "g",
    { class: "muted" },
    ...x.ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: x.at(tick), x2: x.at(tick), y1: PLOT.top, y2: PLOT.bottom }),
      label(x.at(tick), PLOT.bottom + 14, "middle", tickText(tick)),
    ]),
    ...y.ticks.flatMap((tick) => [
      level("grid", PLOT.left, tick),
      label(PLOT.left - 5, y.at(tick) + 4, "end", tickText(tick)),
    ]),
    label((PLOT.left + PLOT.right) / 2, PLOT.bottom + 29, "middle", "operations per byte read"),
    label(0, 9, "start", "TFLOPS"),
    label(
      PLOT.right,
      9,
      "end",
      peak ? "roof: fastest number format; dashed: FP16" : "roof: bandwidth; TFLOPS not known",
    ),
  );
  const corners = [
    [x.least, bandwidth * x.least],
    [top / bandwidth, top],
    [x.most, top],
  ];
  const roof = svg("polyline", {
    class: "roof",
    points: corners.map(([px, py]) => `${x.at(px)},${y.at(py)}`).join(" "),
  });
  const dots = phases.map(({ name, split }) => {
    const [cx, cy] = [x.at(split.flops_per_byte), y.at(split.tflops)];
    return svg(
      "g",
      { class: name },
      svg("circle", { cx, cy, r: 5 }),
      name === "decode" ? label(cx + 9, cy + 9, "start", name) : label(cx, cy + 19, "middle", name),
    );
  });
  const words = phases.map(
    ({ name, split }) =>
      `${name} reaches ${Numfmt.text(split.tflops)} TFLOPS at ${Numfmt.text(split.flops_per_byte)} operations per byte`,
  );
  const picture = svg(
    "svg",
    { class: "roofline", viewBox: "0 0 390 220", role: "img", "aria-label": `Roofline: ${words.join("; ")}` },
    frame,
    roof,
  );
  if (rated) picture.append(level("rated", Math.max(x.at(rated / bandwidth), PLOT.left), rated));
  picture.append(...dots);
  return picture;
}

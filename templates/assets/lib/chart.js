/**
 * Draws the options that internal/site/chart wrote, in the page's colours. Names reach the page only as canvas text or text nodes.
 */
import * as Numfmt from "./numfmt.js";
import { colour, downloadButton } from "./picture.js";

/**
 * @typedef {object} Option As go-echarts writes it.
 * @property {Record<string, any>[]} xAxis
 * @property {Record<string, any>[]} yAxis
 * @property {Record<string, any>[]} series
 * @property {[number, number]} [logBase]
 */
/** @typedef {{ seriesName: string, name: string, value: number | string | number[] }} Datum */

export const BAR_HEIGHT = 17;
const NAME_SHARE = 0.52; // of a bar chart's width
const SHARP = { devicePixelRatio: Math.max(2, devicePixelRatio) }; // for its image
const SYMBOLS = ["circle", "rect", "triangle", "diamond", "emptyCircle", "emptyRect"];
const DASHES = ["solid", [8, 3], [2, 3], [10, 3, 2, 3], [4, 4], [1, 2]];
const IMAGE_WIDTH = 900; // which holds the longest names, whatever the screen
/** @type {Map<HTMLElement, (width?: number) => void>} */
const painters = new Map();

/** @param {number} value */
const tick = (value) => (value >= 1000 ? `${Numfmt.round(value / 1000, 3)}k` : String(Numfmt.round(value, 4)));

/**
 * @param {Record<string, any>} axis
 * @param {number | undefined} logBase
 * @param {number} width
 */
function styleAxis(axis, logBase, width) {
  const labels =
    axis.type === "category"
      ? { interval: 0, fontSize: 10, width: width * NAME_SHARE - 10, overflow: "truncate", color: colour("text") }
      : { formatter: tick, hideOverlap: true, color: colour("muted") };
  return {
    ...axis,
    logBase: logBase || 10,
    // Whole decades would leave most of the picture empty.
    ...(logBase === 10 && {
      min: (/** @type {{ min: number }} */ { min }) => Numfmt.round(min * 0.8, 1),
      max: (/** @type {{ max: number }} */ { max }) => Numfmt.round(max * 1.35, 1),
    }),
    nameLocation: "middle",
    nameGap: 24,
    nameTextStyle: { color: colour("muted") },
    axisLabel: labels,
    axisTick: { show: false },
    axisLine: { lineStyle: { color: colour("edge") } },
    splitLine: { show: axis.type !== "category", lineStyle: { color: colour("line") } },
  };
}

/**
 * Series share their quantity's colour, and differ in mark and dash.
 * @param {Record<string, any>} series
 * @param {number} index
 * @param {string} tone
 */
function styleSeries(series, index, tone) {
  if (series.showSymbol === false) return { ...series, symbol: "none", color: colour("muted") };
  const barLabel = {
    show: true,
    position: "right",
    fontSize: 10,
    color: colour("muted"),
    formatter: (/** @type {Datum} */ { value }) => Numfmt.text(Number(value)),
  };
  return {
    ...series,
    color: colour(tone === "neutral" ? "text" : tone),
    symbol: SYMBOLS[index % SYMBOLS.length],
    symbolSize: 8,
    lineStyle: { type: DASHES[index % DASHES.length], width: 1.75 },
    barMaxWidth: 12,
    label: series.type === "bar" ? barLabel : undefined,
  };
}

/**
 * @param {Datum} datum
 * @param {string} xName
 */
function tooltip({ seriesName, name, value }, xName) {
  const box = document.createElement("div");
  const figures = Array.isArray(value)
    ? `${Numfmt.text(value[1])} at ${Numfmt.count(value[0])} (${xName})`
    : Numfmt.text(Number(value));
  box.append(name || seriesName, document.createElement("br"), figures);
  return box;
}

/**
 * The chart under its caption. Its conditions are the nearest data-conditions, or else what the page says above it.
 * @param {HTMLElement} element
 * @returns {import("./picture.js").Picture}
 */
function pictureOf(element) {
  const texts = (/** @type {(Element | null | undefined)[]} */ found) =>
    found.map((e) => e?.textContent).filter(Boolean);
  const section = element.closest("section");
  const [title = ""] = texts([element.closest("figure")?.querySelector("figcaption")]);
  const above = [
    document.querySelector("h1"),
    document.querySelector("#verdict") ?? document.querySelector(".lead"),
    section?.querySelector("h2"),
    section?.querySelector("h2 + p"),
    element.closest("figure")?.querySelector(":scope > p"),
  ];
  const [width, height] = [IMAGE_WIDTH, element.clientHeight];
  return {
    title: title || element.getAttribute("aria-label") || document.title,
    conditions: element.closest("[data-conditions]")?.getAttribute("data-conditions") ?? texts(above).join(" · "),
    width,
    height,
    paint: (pen) => {
      painters.get(element)?.(width);
      for (const layer of element.querySelectorAll("canvas")) pen.drawImage(layer, 0, 0, width, height);
      painters.get(element)?.();
    },
  };
}

/**
 * Draws, or redraws, a chart in an element of class "chart", with a button after it that saves it.
 * @param {HTMLElement} element
 * @param {Option} option
 * @param {string} tone "prefill", "decode" or "neutral"
 */
export function draw(element, option, tone) {
  const library = /** @type {any} */ (globalThis).echarts; // a page may load it late
  const chart = library.getInstanceByDom(element) ?? library.init(element, null, SHARP);
  const bars = option.series[0]?.type === "bar";
  const paint = (width = element.clientWidth) => {
    chart.resize({ width });
    const legendHeight = bars ? 0 : 17 * option.series.length + 22;
    const look = {
      animation: false,
      textStyle: { fontFamily: getComputedStyle(element).fontFamily },
      grid: bars
        ? { left: width * NAME_SHARE, right: 42, top: 4, bottom: 4 }
        : { left: 4, right: 18, top: 14, bottom: legendHeight + 4, containLabel: true },
      legend: {
        show: !bars,
        selectedMode: false,
        orient: "vertical",
        bottom: 0,
        left: 0,
        itemGap: 3,
        textStyle: { color: colour("muted"), fontSize: 11, width: width - 50, overflow: "truncate" },
      },
      tooltip: {
        confine: true,
        backgroundColor: colour("page"),
        borderColor: colour("edge"),
        textStyle: { color: colour("text"), fontSize: 12 },
        formatter: (/** @type {Datum} */ datum) => tooltip(datum, option.xAxis[0].name),
      },
      xAxis: { ...styleAxis(option.xAxis[0], option.logBase?.[0], width), show: !bars }, // each bar has its figure
      yAxis: styleAxis(option.yAxis[0], option.logBase?.[1], width),
      series: option.series.map((series, index) => styleSeries(series, index, tone)),
    };
    chart.setOption(look, true);
  };
  if (!element.nextElementSibling?.matches(".download")) element.after(downloadButton(() => pictureOf(element)));
  painters.set(element, paint);
  paint();
}

function repaint() {
  for (const [element, paint] of painters) {
    if (element.isConnected) paint();
    else painters.delete(element);
  }
}

addEventListener("resize", repaint);
matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", repaint);

/** Makes a row of the table of configurations, as internal/site/sheettable.go writes it. */
import { make } from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as SheetQuery from "../lib/sheet-query.js";

/** @typedef {import("../lib/sheet-query.js").Row} Row */

const CELL_CLASSES = ["prefill", "decode", "aggregate", "time"];

/**
 * @param {Row} row
 * @param {number} column
 * @param {string[]} texts
 */
function figureCell({ view }, column, texts) {
  const element = make("td", { class: CELL_CLASSES[column] });
  const cell = SheetQuery.cellOf(view, column);
  if (!cell) return element;
  const [value, run, result, conditions, , marks, spread] = cell;
  const link = make("a", { href: `runs/${run}.html#r${result}` }, Numfmt.text(value));
  if (marks & SheetQuery.DERIVED) {
    Object.assign(link, { className: "derived", title: "Derived from other figures" }).prepend("≈");
  }
  element.append(link);
  if (marks & SheetQuery.FLAGGED) element.append(" ", make("span", { class: "tag warn" }, "flagged"));
  if (marks & SheetQuery.UNCONFIRMED) element.append(" ", make("span", { class: "tag warn" }, "unconfirmed"));
  if (spread) element.append(" ", make("small", {}, spread));
  element.append(" ", make("small", {}, texts[conditions]));
  return element;
}

/**
 * @param {Row} row
 * @param {string[]} texts
 */
export function tableRow(row, texts) {
  const c = row.config;
  const title = `${c.model} ${c.quantization} on ${c.hardware}`;
  const box = make("input", { type: "checkbox", name: "with", value: c.key, "aria-label": `Compare ${title}` });
  const model = make("a", { href: `models/${c.modelId}.html` }, c.model);
  const device = make("a", { href: `hardware/${c.deviceId}.html` }, c.hardware);
  const detail = make("a", { href: `configs/${c.key}.html` }, c.detail);
  const charts = c.charts
    ? [" ", make("small", {}, make("a", { href: `configs/${c.key}.html#charts` }, c.charts))]
    : [];
  const notes = [texts[row.view[0]], c.standing].filter(Boolean);
  return make(
    "tr",
    {},
    make("th", { scope: "row" }, model, " ", make("small", {}, c.quantization)),
    make("td", {}, device, " ", make("small", {}, detail), ...charts),
    ...CELL_CLASSES.map((_, column) => figureCell(row, column, texts)),
    make("td", {}, row.age.text, ...notes.flatMap((note) => [" ", make("small", {}, note)])),
    make("td", { class: "pick" }, box),
  );
}

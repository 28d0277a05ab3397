/** The cheatsheet's filters and sorting. Rows are made as internal/site/sheettable.go writes them. */
import * as Age from "../lib/age.js";
import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Numfmt from "../lib/numfmt.js";
import * as SheetQuery from "../lib/sheet-query.js";

/** @typedef {ReturnType<typeof SheetQuery.select>[number]} Row */

const PAGE = 100;
const MEMORY_STEPS = [8, 12, 16, 24, 32, 48, 64, 96, 128, 192];
const CELL_CLASSES = ["prefill", "decode", "aggregate", "time"];
const RISING_FIRST = ["model", "device", "wait", "age"];

/** @type {Parameters<typeof SheetQuery.unpack>[0]} */
// @ts-expect-error: the build writes this global to data/sheet.js
const data = SheetData;
const { make } = Dom;
const configs = SheetQuery.unpack(data);
const table = Dom.get("sheet", HTMLTableElement);
const more = Dom.get("more", HTMLButtonElement);
const ageFilter = document.getElementById("age"); // a site's own template may have none
const heads = [...table.querySelectorAll("th")].filter((head) => head.dataset.sort);
const firstPage = table.tBodies[0].rows.length === configs.length ? Math.max(configs.length, PAGE) : PAGE;
/** @type {Set<string>} */
const picked = new Set();
/** @type {Row[]} */
let rows = [];
let shown = table.tBodies[0].rows.length;
let untouched = true;

/**
 * @param {string} id
 * @param {string[][]} choices value and label
 */
function offer(id, choices) {
  const labels = new Map(choices.map(([value, label]) => [value, label]));
  const sorted = [...labels].sort((a, b) => SheetQuery.byName(a[1], b[1]));
  const select = Dom.get(id, HTMLSelectElement);
  for (const [value, label] of sorted) select.append(new Option(label, value));
}

/**
 * @param {Row} row
 * @param {number} column
 */
function figureCell({ view }, column) {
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
  if (spread) element.append(" ", make("small", {}, spread));
  element.append(" ", make("small", {}, data.texts[conditions]));
  return element;
}

/** @param {Row} row */
function tableRow(row) {
  const c = row.config;
  const title = `${c.model} ${c.quantization} on ${c.hardware}`;
  const box = make("input", { type: "checkbox", name: "with", value: c.key, "aria-label": `Compare ${title}` });
  box.checked = picked.has(c.key);
  const model = make("a", { href: `models/${c.modelId}.html` }, c.model);
  const device = make("a", { href: `hardware/${c.deviceId}.html` }, c.hardware);
  const detail = make("a", { href: `configs/${c.key}.html` }, c.detail);
  const notes = [data.texts[row.view[0]], c.standing].filter(Boolean);
  return make(
    "tr",
    {},
    make("th", { scope: "row" }, model, " ", make("small", {}, c.quantization)),
    make("td", {}, device, " ", make("small", {}, detail)),
    ...CELL_CLASSES.map((_, column) => figureCell(row, column)),
    make("td", {}, row.age.text, ...notes.flatMap((note) => [" ", make("small", {}, note)])),
    make("td", { class: "pick" }, box),
  );
}

/** Adds rows up to that many, with a heading wherever the band changes. @param {number} total */
function extend(total) {
  const colspan = table.classList.contains("many") ? "8" : "7";
  for (; shown < Math.min(total, rows.length); shown++) {
    const row = rows[shown];
    if (row.band && row.band !== rows[shown - 1]?.band) {
      table.tBodies[0].append(make("tr", { class: "band" }, make("th", { colspan, scope: "colgroup" }, row.band)));
    }
    table.tBodies[0].append(tableRow(row));
  }
  more.hidden = shown === rows.length;
  const all = `${Numfmt.count(rows.length)} configuration${rows.length === 1 ? "" : "s"}`;
  const ranked = rows[0]?.band ? ", ranked only among like workloads" : "";
  const count = more.hidden ? all : `${Numfmt.count(shown)} of ${all}`;
  Dom.get("count", HTMLElement).textContent = rows.length > 0 ? count + ranked : "No configuration matches.";
}

/** Ticked rows that a filter hides still go to the comparison. */
function keepHiddenPicks() {
  const form = /** @type {HTMLFormElement} */ (table.parentElement);
  for (const old of form.querySelectorAll(":scope > input")) old.remove();
  const visible = new Set([...table.querySelectorAll("input")].map((box) => box.value));
  for (const value of picked) {
    if (visible.has(value)) continue;
    form.append(make("input", { type: "checkbox", name: "with", value, checked: "", hidden: "" }));
  }
}

/** @param {{ text: (name: string) => string }} state */
function update(state) {
  const names = ["q", "workload", "model", "hardware", "memory", "quantization", "runtime", "evidence", "age", "sort"];
  const query = /** @type {Parameters<typeof SheetQuery.select>[2]} */ (
    Object.fromEntries(names.map((name) => [name, name !== "age" || ageFilter ? state.text(name) : ""]))
  );
  const plain = Object.values(query).every((value) => !value);
  rows = SheetQuery.select(configs, data, query);
  table.classList.toggle("many", query.workload === "many" || query.sort.endsWith("aggregate"));
  Dom.get("clear", HTMLElement).hidden = plain;
  for (const head of heads) {
    const sort = head.dataset.sort ?? "";
    const rising = RISING_FIRST.includes(sort) === (query.sort === sort);
    if (query.sort.replace("-", "") === sort) head.setAttribute("aria-sort", rising ? "ascending" : "descending");
    else head.removeAttribute("aria-sort");
  }
  // The page came with the plain view's rows.
  untouched &&= plain;
  if (!untouched) {
    table.tBodies[0].replaceChildren();
    shown = 0;
  }
  extend(untouched ? shown : firstPage);
  keepHiddenPicks();
}

offer(
  "model",
  configs.map((c) => [c.modelId, c.model]),
);
offer(
  "hardware",
  configs.map((c) => [c.deviceId, c.device]),
);
offer(
  "memory",
  MEMORY_STEPS.map((gb) => [String(gb), `up to ${gb} GB`]),
);
offer(
  "quantization",
  configs.map((c) => [c.quantization, c.quantization]),
);
offer(
  "runtime",
  configs.map((c) => [c.runtime, c.runtime]),
);
ageFilter?.append(
  ...Age.halfYears(data.ages.map(Age.unpack)).map((month) => new Option(`since ${month}`, month)),
  new Option("undated"),
);
const state = Form.bind(Dom.get("filters", HTMLFormElement), { change: update });

for (const head of heads) {
  const sort = head.dataset.sort ?? "";
  const button = make("button", { type: "button", class: "sort", "aria-label": `Sort by ${sort}` });
  button.addEventListener("click", () => state.set({ sort: state.text("sort") === sort ? `-${sort}` : sort }));
  head.querySelector("small")?.before(button);
}
table.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  if (target.checked) picked.add(target.value);
  else picked.delete(target.value);
});
more.addEventListener("click", () => {
  extend(shown + PAGE);
  keepHiddenPicks();
});

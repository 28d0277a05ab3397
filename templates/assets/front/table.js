/** The table of configurations: its filters, sorting and ticks. Its data is loaded when the reader first needs it. */
import * as Age from "../lib/age.js";
import { arrange, get, make } from "../lib/dom.js";
import * as Form from "../lib/form.js";
import { ignoreFailedLoad, LoadError, script } from "../lib/load.js";
import * as Numfmt from "../lib/numfmt.js";
import * as SheetQuery from "../lib/sheet-query.js";
import { tableRow } from "./table-rows.js";

const FILTERS = ["q", "workload", "model", "hardware", "memory", "quantization", "runtime", "evidence", "age", "sort"];
export const PARAMETERS = [...FILTERS, "ticked", "rows"];
const WHOLE = "data/sheet.js";
const CHOICES = "data/sheet/choices.js";
/** A keystroke draws a screenful of rows, and "Show more" adds a longer stretch. */
const [FIRST, MORE] = [15, 100];
const MEMORY_STEPS = [8, 12, 16, 24, 32, 48, 64, 96, 128, 192];
const RISING_FIRST = ["model", "device", "wait", "age"];

const table = get("sheet", HTMLTableElement);
const form = get("filters", HTMLFormElement);
const more = get("more", HTMLButtonElement);
const count = get("count", HTMLElement);
const heads = [...table.querySelectorAll("th")].filter((head) => head.dataset.sort);
const linked = new URLSearchParams(location.search);
const ticked = new Set(linked.get("ticked")?.split(" ").filter(Boolean));
/** @type {Map<string, ReturnType<typeof SheetQuery.unpack>>} */
const unpacked = new Map();
/** A keystroke mostly narrows the table, so a row is made once. @type {Map<SheetQuery.Row["view"], Element>} */
const madeRows = new Map();
/** @type {ReturnType<typeof Form.bind> | undefined} */
let state;
/** @type {string[]} */
let otherParameters = [];
let wanted = Math.max(Number.parseInt(linked.get("rows") ?? "", 10) || 0, FIRST);
let latestRequest = 0;
/** How far down the screen the table was when the reader left. @type {number | undefined} */
const placeOnReturn = history.state?.tableTop;

/** Ticked rows that a filter hides still go to the comparison. */
function showTicks() {
  const picks = /** @type {HTMLFormElement} */ (table.parentElement);
  for (const old of picks.querySelectorAll(":scope > input")) old.remove();
  const hidden = new Set(ticked);
  for (const box of table.querySelectorAll("input")) box.checked = hidden.delete(box.value);
  for (const value of hidden)
    picks.append(make("input", { type: "checkbox", name: "with", value, checked: "", hidden: "" }));
  Object.assign(get("untick", HTMLElement), { hidden: ticked.size === 0, textContent: `Untick ${ticked.size}` });
  Form.remember({ ticked: [...ticked].join(" ") || null });
}

/**
 * @param {SheetQuery.Row[]} rows
 * @param {string[]} texts
 */
function showRows(rows, texts) {
  const colspan = table.classList.contains("many") ? "8" : "7";
  const band = (/** @type {string} */ name) =>
    make("tr", { class: "band" }, make("th", { colspan, scope: "colgroup" }, name));
  const shown = rows.slice(0, wanted).flatMap((row, i) => {
    const element = madeRows.get(row.view) ?? tableRow(row, texts);
    madeRows.set(row.view, element);
    return row.band && row.band !== rows[i - 1]?.band ? [band(row.band), element] : [element];
  });
  arrange(table.tBodies[0], shown);
  more.hidden = rows.length <= wanted;
  const all = `${Numfmt.count(rows.length)} configuration${rows.length === 1 ? "" : "s"}`;
  const ranked = rows[0]?.band ? ", ranked only among like workloads" : "";
  count.textContent =
    rows.length > 0 ? (more.hidden ? all : `${Numfmt.count(wanted)} of ${all}`) + ranked : "No configuration matches.";
  Form.remember({ rows: wanted > FIRST ? String(wanted) : null });
  showTicks();
}

/** @param {string} order */
function showOrder(order) {
  for (const head of heads) {
    const sort = head.dataset.sort ?? "";
    const rising = RISING_FIRST.includes(sort) === (order === sort);
    if (order.replace("-", "") === sort) head.setAttribute("aria-sort", rising ? "ascending" : "descending");
    else head.removeAttribute("aria-sort");
  }
}

/** One model's or one device's rows are a file of their own. @param {SheetQuery.Query} query */
function fileFor(query) {
  const kind = /** @type {const} */ (["model", "hardware"]).find((name) => query[name]);
  return kind && !unpacked.has(WHOLE) ? `data/sheet/${kind}/${query[kind]}.js` : WHOLE;
}

/** @param {string} file It must be loaded. */
function contentsOf(file) {
  const data = file === WHOLE ? SheetData : SheetParts[file];
  const configs = unpacked.get(file) ?? SheetQuery.unpack(data);
  unpacked.set(file, configs);
  return { data, configs };
}

/** @param {unknown} error */
function failed(error) {
  if (!(error instanceof LoadError)) throw error;
  count.textContent = "The table’s data did not load. Check the connection, and try again.";
}

/** @param {{ text: (name: string) => string }} fields */
async function update(fields) {
  const query = /** @type {SheetQuery.Query} */ (Object.fromEntries(FILTERS.map((name) => [name, fields.text(name)])));
  const [file, request] = [fileFor(query), ++latestRequest];
  const plain = Object.values(query).every((value) => !value);
  get("clear", HTMLElement).hidden = plain;
  get("table", HTMLElement).classList.toggle("filtered", !plain);
  if (!unpacked.has(file)) {
    table.ariaBusy = "true";
    await script(file);
  }
  if (request !== latestRequest) return;
  const { data, configs } = contentsOf(file);
  table.classList.toggle("many", query.workload === "many" || query.sort.endsWith("aggregate"));
  showOrder(query.sort);
  showRows(SheetQuery.select(configs, data, query), data.texts);
  table.ariaBusy = null;
  // The browser could not return to rows that were not drawn yet.
  if (request === 1 && placeOnReturn !== undefined) scrollBy(0, table.getBoundingClientRect().top - placeOnReturn);
}

function offerChoices() {
  for (const id of /** @type {const} */ (["model", "hardware", "quantization", "runtime"])) {
    const sorted = Object.entries(SheetChoices[id]).sort((a, b) => SheetQuery.byName(a[1], b[1]));
    get(id, HTMLSelectElement).append(...sorted.map(([value, label]) => new Option(label, value)));
  }
  get("memory", HTMLSelectElement).append(...MEMORY_STEPS.map((gb) => new Option(`up to ${gb} GB`, String(gb))));
  const ages = Object.keys(SheetChoices.age).map((month) => Age.unpack(["", month, "", ""]));
  get("age", HTMLSelectElement).append(
    ...Age.halfYears(ages).map((month) => new Option(`since ${month}`, month)),
    new Option("undated"),
  );
}

/** Binds the filters on first use, keeping what the reader entered meanwhile. */
async function bound() {
  await script(CHOICES);
  if (state) return state;
  const entered = [...new FormData(form)].filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  form.reset();
  offerChoices();
  state = Form.bind(form, {
    others: ["ticked", "rows", ...otherParameters],
    change(fields, edited) {
      if (edited) wanted = FIRST;
      update(fields).catch(failed);
    },
  });
  if (entered.length > 0) state.set(Object.fromEntries(entered));
  return state;
}

/** A reader who enters the search box is about to type. */
async function prepareSearch() {
  await Promise.all([script(CHOICES), script(WHOLE)]);
  SheetQuery.matching(contentsOf(WHOLE).configs, "");
}

/** @param {string[]} others The URL parameters of the grid. */
export function start(others) {
  otherParameters = others;
  table.parentElement?.setAttribute("autocomplete", "off"); // the URL restores the ticks
  for (const type of ["input", "toggle"]) form.addEventListener(type, () => state ?? bound().catch(failed), true);
  get("q", HTMLElement).addEventListener("focus", () => prepareSearch().catch(ignoreFailedLoad), { once: true });
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const head of heads) {
    const sort = head.dataset.sort ?? "";
    const button = make("button", { type: "button", class: "sort", "aria-label": `Sort by ${sort}` });
    button.addEventListener("click", () =>
      bound().then((s) => s.set({ sort: s.text("sort") === sort ? `-${sort}` : sort }), failed),
    );
    head.querySelector("small")?.before(button);
  }
  more.addEventListener("click", () => {
    wanted = table.querySelectorAll("input").length + MORE;
    bound().then((s) => s.set({}), failed);
  });
  table.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    if (target.checked) ticked.add(target.value);
    else ticked.delete(target.value);
    showTicks();
  });
  get("untick", HTMLElement).addEventListener("click", () => {
    ticked.clear();
    showTicks();
  });
  showTicks();
  const notePlace = () => history.replaceState({ tableTop: table.getBoundingClientRect().top }, "");
  addEventListener("click", ({ target }) => target instanceof Element && target.closest("a, .compare") && notePlace());
  if (![...FILTERS, "rows"].some((name) => linked.has(name))) return;
  get("more-filters", HTMLDetailsElement).open = FILTERS.slice(2).some((name) => linked.has(name));
  table.ariaBusy = "true";
  bound().catch(failed);
  // A link that only filters the table is meant for the table.
  if (placeOnReturn === undefined && !others.some((name) => linked.has(name)))
    get("table", HTMLElement).scrollIntoView();
}

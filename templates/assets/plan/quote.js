/** A price or a score that the reader can correct in place. The correction is kept in the address. */
import { originOf, readEdits } from "../advice/quotes.js";
import { dollars } from "../advice/words.js";
import * as Amount from "../lib/amount.js";
import { make } from "../lib/dom.js";
import { small } from "../tools/page.js";

const EXACT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 4, useGrouping: false });
const LIMITS = { min: 0, max: 1e7 };
/** These have a field of their own in the form. */
const FIELDS = ["host", "price", "hourly"];

/** @param {FormState} state @param {string} key @param {string} text Blank brings back the market's. */
function keep(state, key, text) {
  const value = text && EXACT.format(Amount.parse(text));
  if (FIELDS.includes(key)) return state.set({ [key]: value });
  const edits = readEdits(state.text("prices"));
  if (value) edits.set(key, Number(value));
  else edits.delete(key);
  return state.set({ prices: [...edits].map((pair) => pair.join(":")).join(",") });
}

/**
 * @param {FormState} state
 * @param {Quote} quote
 * @param {string} row Tells apart the boxes of one quote, so that the focus can stay in one.
 * @param {string} name What a screen reader calls it.
 * @param {string} unit
 */
export function quoteBox(state, quote, row, name, unit) {
  const box = make("input", {
    id: `${quote.key}-${row}`,
    inputmode: "decimal",
    "aria-label": name,
    value:
      quote.value >= 0
        ? Amount.unambiguous(EXACT.format(quote.value < 200 ? quote.value : Math.round(quote.value)))
        : "",
  });
  const message = make("small", { class: "field-error", role: "alert", hidden: "" });
  box.addEventListener("change", () => {
    const text = box.value.trim();
    message.textContent = text && Amount.fault(text, LIMITS);
    box.setAttribute("aria-invalid", String(Boolean(message.textContent)));
    message.hidden = !message.textContent;
    // After the focus has moved on, so that the next answer keeps it there.
    if (!message.textContent) setTimeout(() => keep(state, quote.key, text));
  });
  return [make("span", { class: "priced" }, unit, box), message];
}

/**
 * A bill's total over a box for each item. The PC is the same in every row, so the form holds its price.
 * @param {FormState} state
 * @param {Option | Way} option
 * @param {string} row
 * @param {string} name Of what is priced.
 */
export function billCell(state, { bill, way }, row, name) {
  if (!bill) return [];
  const isSum = way !== "api" && bill.total >= 0 && (bill.items.length > 1 || bill.items[0].count > 1);
  const items = bill.items.filter(({ quote }) => quote.key !== "host");
  const boxes = items.map(({ count, quote }, place) =>
    make(
      "div",
      {},
      ...quoteBox(state, quote, row, `${name}: dollars for ${quote.label}`, count > 1 ? `${count} × $` : "$"),
      " ",
      small(quote.label),
      ...(items[place + 1] && originOf(items[place + 1].quote) === originOf(quote)
        ? []
        : [make("div", {}, small(originOf(quote)))]),
    ),
  );
  const host = items.length < bill.items.length ? " with a PC" : "";
  return [
    ...(isSum ? [make("div", {}, `${dollars(bill.total)}${way === "rented" ? " an hour" : host}`)] : []),
    ...boxes,
  ];
}

/** Lays each figure's arithmetic out, as `speedsheet predict --explain` does. */
import { make } from "../lib/dom.js";
import { runLink } from "../lib/figure.js";
import * as Numfmt from "../lib/numfmt.js";

/** @type {(factors: PredictWorking["whole"], prefix: string) => string} */
const factorsText = (factors, prefix) =>
  factors.map(({ key, factor }) => ` × ${factor} (${key.slice(prefix.length).trim() || "usual"})`).join("");

/** @type {(name: Content, ms: number | "", how: string) => HTMLElement} */
const row = (name, ms, how) =>
  make("tr", {}, make("th", { scope: "row" }, name), make("td", { class: "num" }, String(ms)), make("td", {}, how));

/** @param {PredictWorking} w */
function table(w) {
  const rows = [
    ...w.terms.map((term) => row(term.name, term.ms, term.base_ms + factorsText(term.factors, term.name))),
    row("every term", "", factorsText(w.whole, "all")),
    row("the formula", w.formula_ms, "the sum of the terms"),
    ...w.runs.map((r) =>
      row(
        make("a", { href: runLink(r) }, "run"),
        "",
        `× ${r.ratio} to the power ${r.share}: ${r.title}, by ${r.publisher}`,
      ),
    ),
    row("corrected", Numfmt.round(w.formula_ms * w.correction, 4), `the formula × ${w.correction}`),
    row("at the ceiling", w.floor_ms, "the least that is possible"),
    row("the figure", w.ms, w.basis),
  ];
  const unit = w.phase === "wait" ? "ms" : "ms a token";
  const caption = `The ${w.phase}, in ${unit}. A term is its base, times its factors, times those of every term.`;
  return make("table", {}, make("caption", {}, caption), make("tbody", {}, ...rows));
}

/** @param {PredictWorking[]} workings */
export const workingOf = (workings) =>
  make("details", { id: "working" }, make("summary", {}, "Follow the figures by hand"), ...workings.map(table));

/** The runs that an answer lists as its evidence. */
import { make } from "../lib/dom.js";
import { runLink } from "../lib/figure.js";
import { heading, small } from "./page.js";

/** @param {string} phase @param {PredictReading | null} r */
const reading = (phase, r) => (r ? [make("a", { class: phase, href: runLink(r) }, `${phase} ${r.text}`)] : []);

/** @param {PredictEvidence} e */
const item = (e) =>
  make(
    "li",
    {},
    `${e.title} `,
    small([`by ${e.publisher}`, e.version, e.dated].filter(Boolean).join(", ")),
    make("span", { class: "links" }, ...reading("decode", e.decode), ...reading("prefill", e.prefill)),
  );

/** @param {string} id @param {string} title @param {PredictEvidence[]} runs */
export const runList = (id, title, runs) =>
  runs.length > 0 ? [heading(title), make("ul", { id, class: "runs" }, ...runs.map(item))] : [];

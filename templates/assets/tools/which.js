/** Asks back about a name that is not one entry of the catalog. */
import { make } from "../lib/dom.js";
import { offersFor } from "../lib/picker.js";
import { button, strong } from "./page.js";

const MOST_OFFERS = 6;

/**
 * @param {Knowledge} known
 * @param {PredictProblem} problem
 * @param {string} typed
 * @param {(name: string) => void} choose
 * @returns {Answer}
 */
export function whichOne(known, { field, candidates = [] }, typed, choose) {
  const kind = field === "device" ? "machine" : field;
  if (!typed) return { verdict: [strong(`Which ${kind} is it?`), " Name it to get an answer."], tone: "warn" };
  const names = kind === "machine" || kind === "model" ? offersFor(known, typed, kind) : candidates;
  const quoted = `“${typed.slice(0, 80)}”`;
  if (names.length === 0) return { verdict: [strong(`The catalog has no ${kind} ${quoted}.`)], tone: "warn" };
  const offers = names.slice(0, MOST_OFFERS).map((name) => button(name, () => choose(name)));
  return {
    verdict: [strong(`Which ${kind} is ${quoted}?`), " ", make("span", { class: "links" }, ...offers)],
    tone: "warn",
  };
}

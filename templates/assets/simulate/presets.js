/**
 * @typedef {object} Preset One measured speed; see preset in internal/site/simulate.go.
 * @property {string} label
 * @property {string} detail
 * @property {number[]} words
 * @property {number} decode
 * @property {number} [prefill]
 * @property {number} [ttft]
 * @property {number} [at]
 * @property {number} [halving]
 * @property {string} run
 * @property {number} result
 */

/** The simulator's list of measured setups, narrowed as the reader types. */
import * as Dom from "../lib/dom.js";
import { cardIn, yourMachine } from "../lib/machine.js";
import * as Numfmt from "../lib/numfmt.js";
import { searchOf } from "../names/search.js";
import { once } from "../names/words.js";

const SHOWN = 8;
const { get, make } = Dom;
/** @type {{presets: Preset[], words: string[]}} */
const { presets, words } = Dom.data("presets");
const search = once(() =>
  searchOf(presets, (preset) => [
    [preset.label],
    [...preset.detail.split(" · "), ...preset.words.map((at) => words[at])],
  ]),
);
const find = get("find", HTMLInputElement);
find.addEventListener("focus", search); // A reader who enters the box is about to type.

// The reader's own machine leads, at any size, if it was measured.
const yours = cardIn(yourMachine())
  .replace(/\d+ ?GB.*/i, "")
  .trim();
if (yours && search()(yours).length > 0) find.value = yours;

/**
 * Lists the presets, each with a button for either action.
 * @param {(preset: Preset) => void} use
 * @param {((preset: Preset) => void) | undefined} race Absent when the race is full.
 */
export function offer(use, race) {
  find.oninput = () => offer(use, race);
  const found = find.value.trim() ? search()(find.value) : presets;
  // Untouched, the list shows the range of speeds rather than its first few.
  const stride = find.value.trim() ? 1 : Math.max(1, Math.floor(Math.min(found.length, 80) / SHOWN));
  const shown = found.filter((_, i) => i % stride === 0).slice(0, SHOWN);
  const items = shown.map((preset) => {
    const buttons = Object.entries({ Use: use, Race: race }).map(([verb, act]) => {
      const button = make("button", { type: "button", "aria-label": `${verb} ${preset.label}` }, verb);
      button.disabled = !act;
      button.addEventListener("click", () => act?.(preset));
      return button;
    });
    const href = `../runs/${preset.run}.html#r${preset.result}`;
    const speed = make("a", { href }, `${Numfmt.text(preset.decode)} tok/s`);
    return make("li", {}, make("span", {}, `${preset.label}: `, speed, make("small", {}, preset.detail)), ...buttons);
  });
  get("found", HTMLElement).replaceChildren(...items);
  get("found-count", HTMLElement).textContent =
    found.length > shown.length
      ? `${shown.length} of ${Numfmt.count(found.length)} shown. Type to narrow them.`
      : `${found.length || "None"} found.`;
}

/** @param {string} run */
export const halvingOf = (run) => presets.find((preset) => preset.run === run)?.halving ?? 0;

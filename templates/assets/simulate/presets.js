/**
 * @typedef {object} Preset One measured speed; see preset in internal/site/simulate.go.
 * @property {string} label
 * @property {string} detail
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
import * as Match from "../lib/match.js";
import * as Numfmt from "../lib/numfmt.js";

const SHOWN = 8;
const { get, make } = Dom;
/** @type {Preset[]} */
const presets = Dom.data("presets");
const searchable = presets.map((preset) => ({
  preset,
  label: Match.index(preset.label),
  detail: Match.index(preset.detail),
}));
const find = get("find", HTMLInputElement);

/** @param {string} query */
function matching(query) {
  // "8 users" is one word, or it would match any 8.
  const words = Match.words(query.replace(/(\d)\s+(?=user)/gi, "$1"));
  return searchable
    .map(({ preset, label, detail }) => {
      const fits = words.map((word) => Math.max(1.1 * Match.fit(label, word), Match.fit(detail, word)));
      return { preset, score: fits.includes(0) ? -1 : fits.reduce((sum, fit) => sum + fit, 0) };
    })
    .filter(({ score }) => score >= 0)
    .sort((a, b) => b.score - a.score)
    .map(({ preset }) => preset);
}

/**
 * Lists the presets, each with a button for either action.
 * @param {(preset: Preset) => void} use
 * @param {((preset: Preset) => void) | undefined} race Absent when the race is full.
 */
export function offer(use, race) {
  find.oninput = () => offer(use, race);
  const found = matching(find.value);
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

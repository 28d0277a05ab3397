/** Compare's list of chosen subjects, and the search that adds to it. The cheatsheet's data loads on first use. */

import * as Dom from "../lib/dom.js";
import { ignoreFailedLoad, script } from "../lib/load.js";
import * as Numfmt from "../lib/numfmt.js";
import * as SheetQuery from "../lib/sheet-query.js";
import { button } from "../tools/page.js";
import * as CompareRuns from "./runs.js";

const { make, get } = Dom;
export const MOST = 4;
const OFFERED = 8;

/** @type {ReturnType<typeof SheetQuery.unpack> | undefined} */
let configs;

/**
 * What the words find; with none, the configurations most like the first one chosen.
 * @param {string} words
 * @param {Subject[]} chosen
 */
async function search(words, chosen) {
  await script("data/sheet.js");
  configs ??= SheetQuery.unpack(SheetData);
  const [first] = chosen;
  /** @param {SheetQuery.Config} c */
  const likeness = (c) =>
    first
      ? 4 * Number(c.modelId === first.model) +
        2 * Number(c.quantization === first.conditions.quantization) +
        Number(c.detail === first.detail) +
        Number(c.deviceId === first.device)
      : 0;
  return SheetQuery.matching(configs, words)
    .filter((c) => !chosen.some((s) => s.id === c.key))
    .sort((a, b) => likeness(b) - likeness(a));
}

/**
 * Returns the function that shows a choice.
 * @param {(ids: string[]) => void} choose
 */
export function bind(choose) {
  const [box, offers, count] = [get("find", HTMLInputElement), get("offers", HTMLElement), get("found", HTMLElement)];
  /** @type {Subject[]} */
  let chosen = [];
  const ids = () => chosen.map((s) => s.id);

  /** @param {string} id */
  function add(id) {
    box.value = "";
    choose([...ids(), id]);
    (chosen.length + 1 < MOST ? box : get("verdict", HTMLElement)).focus();
  }

  async function offer() {
    const words = box.value.trim();
    const before = chosen;
    /** @type {HTMLElement[]} */
    let buttons = [];
    let message = "";
    if (/^[0-9a-f]{12}$/i.test(words)) {
      buttons = [button(`Add run ${words}`, () => add(words.toLowerCase()))];
    } else if (chosen.length < MOST && (words || chosen.length < 2)) {
      const found = await search(words, chosen).catch(ignoreFailedLoad);
      if (words !== box.value.trim() || before !== chosen) return;
      buttons = (found ?? [])
        .slice(0, OFFERED)
        .map((c) => button(`${c.model} ${c.quantization} on ${c.hardware}, ${c.detail}`, () => add(c.key)));
      if (!found) message = "The list of configurations did not load.";
      else if (found.length === 0) message = words ? "No configuration matches." : "This site has no other runs yet.";
      else if (words) message = `${Numfmt.count(found.length)} found.`;
      else message = chosen.length > 0 ? "The most alike:" : "Some to start with:";
    }
    count.textContent = message;
    offers.replaceChildren(...buttons.map((offer) => make("li", {}, offer)));
  }

  box.addEventListener("input", offer);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && box.value.trim()) offers.querySelector("button")?.click();
  });

  return (/** @type {Subject[]} */ subjects) => {
    chosen = subjects;
    box.disabled = chosen.length >= MOST;
    const current = chosen.filter((s) => s.status === "current");
    get("chosen", HTMLElement).replaceChildren(
      ...chosen.map((s) => {
        const remove = () => {
          choose(ids().filter((id) => id !== s.id));
          box.disabled = false;
          box.focus();
        };
        return make(
          "li",
          {},
          `${s.status === "current" ? CompareRuns.LETTERS[current.indexOf(s)] : s.status} · ${s.title} `,
          button("×", remove, `Remove ${s.title}, ${s.detail}`),
        );
      }),
    );
    return offer();
  };
}

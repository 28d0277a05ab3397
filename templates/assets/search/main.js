/** The search page: finds models, devices, terms and pages in the site's index. */
import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Match from "../lib/match.js";
import * as Numfmt from "../lib/numfmt.js";

/** @typedef {{kind: string, name: string, path: string, about: string, also?: string}} Entry */

const MOST = 40;
const FILLER = new Set("a an and does for how is my of on or the to vs what why with".split(" "));
const { get, make } = Dom;
/** @type {Entry[]} */
const entries = Dom.data("index");
const indexed = entries.map((entry) => ({
  entry,
  name: Match.index(entry.name),
  also: Match.index(entry.also ?? ""),
  about: Match.index(entry.about),
}));

/**
 * The entries that match the most words come first, so that "llama 3090"
 * finds both the models and the card.
 * @param {string} query
 */
function find(query) {
  const typed = Match.words(query).slice(0, 12);
  const words = typed.every((word) => FILLER.has(word)) ? typed : typed.filter((word) => !FILLER.has(word));
  const scored = indexed.map(({ entry, name, also, about }) => {
    const fits = words.map((word) =>
      Math.max(3 * Match.fit(name, word), 2 * Match.fit(also, word), Match.fit(about, word) > 1 ? 1 : 0),
    );
    const exact = name.letters === words.join("") ? 10 : 0;
    return { entry, fits, score: fits.reduce((sum, fit) => sum + fit, exact) };
  });
  const whole = scored.filter(({ fits }) => fits.length > 0 && !fits.includes(0));
  const found = whole.length > 0 ? whole : scored.filter(({ fits }) => fits.some((fit) => fit > 3));
  found.sort((a, b) => b.score - a.score);
  return { found: found.map(({ entry }) => entry), partial: whole.length === 0 };
}

/** @param {Entry} entry */
function item({ kind, name, path, about }) {
  return make(
    "li",
    {},
    make("a", { href: `../${path}` }, name),
    " ",
    make("span", { class: "tag" }, kind),
    make("small", {}, about),
  );
}

Form.bind(get("search", HTMLFormElement), {
  change(state) {
    const query = state.text("q");
    const { found, partial } = find(query);
    let summary = `${found.length} found.`;
    if (!query) summary = "Type a model, a device or a term, such as Llama, 3090 or prefill.";
    else if (found.length === 0) summary = "Nothing has that name. Check the spelling, or type less of it.";
    else if (partial) summary = "No one name has every word. These have some.";
    else if (found.length > MOST) summary = `The best ${MOST} of ${Numfmt.count(found.length)}.`;
    get("summary", HTMLElement).textContent = summary;
    get("found", HTMLElement).replaceChildren(...found.slice(0, MOST).map(item));
    get("elsewhere", HTMLElement).hidden = !query;
    get("in-table", HTMLAnchorElement).href = `../index.html?${new URLSearchParams({ q: query })}`;
  },
});

/** The search page: finds models and devices through the resolver, runs by id, and terms and pages by their words. */

import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Match from "../lib/match.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Names from "../names/resolver.js";

/** @typedef {{kind: string, name: string, path: string, about: string, also?: string, id?: string, with?: string[]}} Entry */

const MOST = 40;
const FILLER = new Set("a an and does for how is my of on or the to vs what why with".split(" "));
const { get, make } = Dom;
/** @type {Entry[]} */
const entries = Dom.data("index");
const names = Names.from(SearchCatalog);
const catalogued = new Map(entries.filter(({ id }) => id).map((entry) => [`${entry.kind} ${entry.id}`, entry]));
const indexed = entries
  .filter(({ id }) => !id)
  .map((entry) => ({
    entry,
    name: Match.index(entry.name),
    also: Match.index(entry.also ?? ""),
    about: Match.index(entry.about),
  }));

/**
 * What is outside the catalog: the terms and tools that the words name, the rest that holds them all, and what holds some.
 * @param {string} query
 */
function byWords(query) {
  const typed = Match.words(query).slice(0, 12);
  const words = typed.every((word) => FILLER.has(word)) ? typed : typed.filter((word) => !FILLER.has(word));
  const scored = indexed.map(({ entry, name, also, about }) => {
    const fits = words.map((word) =>
      Math.max(3 * Match.fit(name, word), 2 * Match.fit(also, word), Match.fit(about, word) > 1 ? 1 : 0),
    );
    const exact = name.letters === words.join("") ? 10 : 0;
    const named =
      ["term", "tool"].includes(entry.kind) &&
      words.every((word) => Match.fit(name, word) === 3 || Match.fit(also, word) === 3);
    return { entry, fits, named, score: fits.reduce((sum, fit) => sum + fit, exact) };
  });
  scored.sort((a, b) => b.score - a.score);
  const whole = scored.filter(({ fits }) => fits.length > 0 && !fits.includes(0));
  const [named, holding, some] = [
    whole.filter((s) => s.named),
    whole.filter((s) => !s.named),
    scored.filter(({ fits }) => fits.some((fit) => fit > 3)),
  ].map((list) => list.map(({ entry }) => entry));
  return { named, holding, some };
}

const predictPath = (/** @type {Record<string, string>} */ fields) =>
  `predict/index.html?${new URLSearchParams(fields)}`;

/**
 * A quantization or a runtime has no page, so it leads to the predictor and to the models measured with it.
 * @param {CatalogHit} hit
 * @param {number} place
 * @returns {Entry[]}
 */
function entriesOf({ kind, entry }, place) {
  if (kind === "model" || kind === "device") return [catalogued.get(`${kind} ${entry.id}`) ?? []].flat();
  const name = kind === "runtime" ? entry.name : entry.id;
  const width = kind === "runtime" ? "" : `About ${entry.bits_per_weight} bits a weight. `;
  const measured = entries.filter((model) => place === 0 && model.with?.includes(name));
  return [
    { kind, name, path: predictPath({ [kind]: name }), about: `${width}Predict a speed with it.` },
    ...measured.map((model) => ({ ...model, about: `Measured with ${name}` })),
  ];
}

/**
 * Leads a query that names both a model and a machine to its answer.
 * @param {string} query
 * @returns {Entry[]}
 */
function prediction(query) {
  const [what, where = what] = query.split(/ on (?:an? |my )?/i);
  const { device, count, memoryGB } = names.findMachine(where);
  const { model, quantization } = names.findModel(what);
  if (!device || !model) return [];
  const path = predictPath({
    model: model.id,
    device: device.id,
    ...(quantization && { quantization: quantization.id }),
    ...(count > 1 && { count: String(count) }),
    ...(memoryGB > 0 && { memory_gb: String(memoryGB) }),
  });
  const name = `${model.name} on ${count > 1 ? `${count}× ` : ""}${device.short_name}`;
  return [{ kind: "prediction", name, path, about: "How fast it would run, and whether it fits." }];
}

/** @type {Set<string>} */
const askedDigits = new Set();

/**
 * The runs whose ids start as typed. Their list is loaded on first need, and the search is then made again.
 * @param {string} query
 * @returns {Entry[]}
 */
function runs(query) {
  const id = /\b[0-9a-f]{6,64}\b/.exec(query.toLowerCase())?.[0].slice(0, 12);
  if (!id) return [];
  if (!askedDigits.has(id[0])) {
    askedDigits.add(id[0]);
    const script = make("script", { src: `../data/search/runs-${id[0]}.js` });
    script.addEventListener("load", () => show(get("q", HTMLInputElement).value.trim()));
    document.head.append(script);
  }
  return Object.entries(globalThis.SearchRuns ?? {})
    .filter(([known]) => known.startsWith(id))
    .map(([known, name]) => ({ kind: "run", name, path: `runs/${known}.html`, about: known }));
}

/** @param {string} query */
function find(query) {
  const { named, holding, some } = byWords(query);
  const found = [
    ...runs(query),
    ...prediction(query),
    ...named,
    ...names.search(query.normalize("NFKC")).flatMap(entriesOf),
    ...holding,
  ];
  return { found: found.length > 0 ? found : some, partial: found.length === 0 };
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

/** @param {string} query */
function show(query) {
  const { found, partial } = find(query);
  let summary = `${found.length} found.`;
  if (!query) summary = "Type a model, a device, a term or a run’s id, such as Llama, 3090 or prefill.";
  else if (found.length === 0) summary = "Nothing has that name. Check the spelling, or type less of it.";
  else if (partial) summary = "No one name has every word. These have some.";
  else if (found.length > MOST) summary = `The best ${MOST} of ${Numfmt.count(found.length)}.`;
  get("summary", HTMLElement).textContent = summary;
  get("found", HTMLElement).replaceChildren(...found.slice(0, MOST).map(item));
  get("elsewhere", HTMLElement).hidden = !query;
  get("in-table", HTMLAnchorElement).href = `../index.html?${new URLSearchParams({ q: query })}`;
}

Form.bind(get("search", HTMLFormElement), { change: (state) => show(state.text("q")) });

/** The search page: finds models and devices through the resolver, runs by id, and terms and pages by their words. */

import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Names from "../names/resolver.js";
import { searchOf } from "../names/search.js";
import { isSubset, words } from "../names/words.js";

/** @typedef {{kind: string, name: string, path: string, about: string, also?: string, id?: string, with?: string[]}} Entry */

const MOST = 40;
const FILLER = new Set("a an and does for how is my of on or the to vs what why with".split(" "));
const { get, make } = Dom;
/** @type {Entry[]} */
const entries = Dom.data("index");
const names = Names.from(SearchCatalog);
const catalogued = new Map(entries.filter(({ id }) => id).map((entry) => [`${entry.kind} ${entry.id}`, entry]));
const others = entries.filter(({ id }) => !id).sort((a, b) => a.name.length - b.name.length);
const terms = others.filter(({ kind }) => kind === "term" || kind === "tool");
const byName = searchOf(terms, ({ name, also = "" }) => [[name], [also]]);
const byAnyWord = searchOf(others, ({ name, also = "", about }) => [[name], [also], [about]]);

/**
 * What is outside the catalog: the terms and tools that the words name, all that holds them, and the terms that hold some.
 * @param {string} query
 */
function byWords(query) {
  const typed = query.split(/\s+/).filter((word) => words(word).length > 0);
  const meant = typed.filter((word) => !FILLER.has(word.toLowerCase()));
  const text = (meant.length > 0 ? meant : typed).join(" ");
  return text
    ? { named: byName(text), holding: byAnyWord(text), some: meant.flatMap(byName) }
    : { named: [], holding: [], some: [] };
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
  const listed = names.search(query.normalize("NFKC")).flatMap(entriesOf);
  // A term comes before the catalog only once it is typed in full: "pro" is a chip before it is "prompt".
  const typed = words(query).filter((word) => !FILLER.has(word));
  const inFull = named.filter(({ name, also }) => isSubset(typed, words(`${name} ${also}`)));
  const found = [...runs(query), ...prediction(query), ...inFull, ...listed, ...named, ...holding];
  return { found: [...new Set(found.length > 0 ? found : some)], partial: found.length === 0 };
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

/** The one search: ranks the catalog's entries, or any other items, for words that may be unfinished or mistyped. No DOM. */
import { packaging } from "go:names";
import { hasDigit, is, isSlip, namesOf, once, plainKey } from "./words.js";

const MOST_WORDS = 12;
const WORD = new RegExp(is.searchWord, "g");
/** What a word is worth in an item's name, in its other names and traits, and in its description. */
const WEIGHTS = [6, 3, 1];
const [WHOLE, START, NUMBER] = [3, 2, 1];

/** "llama.cpp" and "8 GB" are one word each, and "2×3090" is two. @param {string} text @returns {string[]} */
const wordsOf = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|(?<=[a-z])\.(?=[a-z])/g, "")
    .replace(/(\d) ?(?:×|x(?=\d{3}))/g, "$1x ")
    .replace(/(\d) (gb|b)\b/g, "$1$2")
    .replace(/[^\p{L}\p{N}.]/gu, " ")
    .match(WORD) ?? [];

/** A text's words, and its neighbours run together, since people type "gptoss" and "q4km". @param {string} text */
function findableBy(text) {
  const words = wordsOf(text);
  const joined = words.slice(1).map((word, i) => words[i] + word);
  return [...words, ...joined.filter((word) => !hasDigit(word))];
}

/**
 * How well a typed word fits a known one. A finished word goes on only into a version, as 3 does into 3.5.
 * @param {string} word
 * @param {string} known
 * @param {boolean} isFinished
 */
function fit(word, known, isFinished) {
  if (known === word) return WHOLE;
  if (known.startsWith(isFinished ? `${word}.` : word)) return START;
  return word.length > 2 && known.endsWith(word) && /^[a-z]+$/.test(known.slice(0, -word.length)) && hasDigit(word)
    ? NUMBER
    : 0;
}

/**
 * Prepares items to be searched. Among equals, they keep their order.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string[][]} describe An item's texts, for each of the WEIGHTS.
 */
export function searchOf(items, describe) {
  /** For each word, its weight in each item that holds it. @type {Map<string, Map<number, number>>} */
  const holders = new Map();
  /** @type {Map<string, string[]>} */
  const split = new Map();
  for (const [place, item] of items.entries()) {
    for (const [rank, texts] of describe(item).entries()) {
      for (const text of texts) {
        if (!split.has(text)) split.set(text, findableBy(text));
        for (const word of split.get(text) ?? []) {
          const weights = holders.get(word) ?? new Map();
          if (!weights.has(place)) holders.set(word, weights.set(place, WEIGHTS[rank]));
        }
      }
    }
  }
  const vocabulary = [...holders.keys()];

  /** @param {string} word @param {boolean} isFinished */
  function pointsFor(word, isFinished) {
    const points = items.map(() => 0);
    for (const [known, weights] of holders) {
      const closeness = fit(word, known, isFinished);
      if (closeness) for (const [place, weight] of weights) points[place] = Math.max(points[place], closeness * weight);
    }
    return points;
  }

  /** @param {string[]} words @param {(word: string, i: number) => boolean} isFinished */
  function holding(words, isFinished) {
    const columns = words.map((word, i) => pointsFor(word, isFinished(word, i)));
    return [...items.keys()]
      .filter((place) => columns.every((points) => points[place] > 0))
      .map((place) => ({ place, score: columns.reduce((sum, points) => sum + points[place], 0) }))
      .sort((a, b) => b.score - a.score || a.place - b.place)
      .map(({ place }) => items[place]);
  }

  /** @param {string} word */
  function mended(word) {
    if (word.length < 4 || hasDigit(word) || vocabulary.some((known) => known.startsWith(word))) return word;
    return vocabulary.find((known) => isSlip(word, known)) ?? word;
  }

  /** The items that hold every word, the best first. Each reading is tried only if the one before finds nothing. */
  return (/** @type {string} */ text) => {
    const typed = wordsOf(text).slice(0, MOST_WORDS);
    const bare = typed.filter((word, i) => i === 0 || word === "dense" || !packaging.includes(word));
    const isKnown = (/** @type {string} */ word) => holders.has(word);
    const readings = [
      () => holding(typed, isKnown),
      () => holding(bare, (word, i) => hasDigit(word) && i < bare.length - 1),
      () => holding(bare.map(mended), isKnown),
    ];
    return readings.reduce((/** @type {T[]} */ found, read) => (found.length > 0 ? found : read()), []);
  };
}

/** @param {CatalogHit} hit */
function describe({ kind, entry }) {
  const names = [entry.id, "name" in entry ? entry.name : ""];
  if (kind === "model")
    return [
      names,
      [...namesOf(entry), entry.experts > 1 ? "moe" : "dense", entry.use ?? ""],
      entry.fine_tunes?.map((name) => wordsOf(name)[0]) ?? [],
    ];
  if (kind !== "device") return [names, namesOf(entry)];
  const sizes = [entry.memory_gb, ...(entry.other_memory_gb ?? [])].filter(Boolean).map((gb) => `${gb}gb`);
  return [names, [...namesOf(entry), entry.vendor, entry.family, entry.form ?? "", ...(entry.sold_in ?? []), ...sizes]];
}

/** The widely used model comes first among equals, and the device with the plainest name, and then the newest. */
const standing = (/** @type {CatalogHit} */ { kind, entry }) =>
  kind === "model"
    ? (entry.downloads ?? 0)
    : -wordsOf(entry.id).length + (kind === "device" ? Number.parseInt(entry.released ?? "", 10) / 1e4 || 0 : 0);

/**
 * The search of the catalog.
 * @param {Pick<CatalogData, "devices" | "models" | "quantizations" | "runtimes">} catalog
 * @param {(text: string) => {named: CatalogHit[], candidates: CatalogHit[]}} resolve
 */
export function from({ devices, models, quantizations, runtimes }, resolve) {
  const search = once(() => {
    const hits = /** @type {CatalogHit[]} */ ([
      ...models.map((entry) => ({ kind: "model", entry })),
      ...devices.map((entry) => ({ kind: "device", entry })),
      ...quantizations.map((entry) => ({ kind: "quantization", entry })),
    ]);
    const ranked = hits.map((hit) => ({ hit, standing: standing(hit) })).sort((a, b) => b.standing - a.standing);
    return searchOf(
      ranked.map(({ hit }) => hit),
      describe,
    );
  });

  /**
   * What the text names comes first, then what holds all its words, or else what it may mean.
   * @param {string} text
   * @returns {CatalogHit[]}
   */
  return (text) => {
    if (wordsOf(text).length === 0) return [];
    const { named, candidates } = resolve(text);
    const holding = search()(text);
    // The start of a runtime's name may be a model's whole name, as "llama" is.
    const key = plainKey(text);
    const isModel = holding.some(({ kind, entry }) => kind === "model" && plainKey(entry.id).startsWith(key));
    const programs = isModel
      ? []
      : runtimes.filter((entry) => key && namesOf(entry).some((name) => plainKey(name).startsWith(key)));
    /** @type {CatalogHit[]} */
    const hits = [
      ...named,
      ...programs.map((entry) => ({ kind: /** @type {const} */ ("runtime"), entry })),
      ...holding,
    ];
    // Beside a machine, the rest of the text may be the start of a model.
    if (named.length > 0 && holding.length === 0) hits.push(...candidates.filter(({ kind }) => kind === "model"));
    return [...new Map((hits.length > 0 ? hits : candidates).map((hit) => [hit.entry, hit])).values()];
  };
}

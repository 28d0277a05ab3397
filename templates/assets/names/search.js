/** Ranks the catalog's entries for words that may be unfinished. No DOM. */
import { packaging } from "go:names";
import { distinct, hasDigit, is, isSlip, namesOf, once, plainKey } from "./words.js";

const MOST_WORDS = 12;

const WORD = new RegExp(is.searchWord, "g");

/** @returns {string[]} */
const tokens = (/** @type {string} */ text) => text.toLowerCase().match(WORD) ?? [];

/**
 * 3 for the whole word, 2 for its start, else 0. A number goes on only while it is being typed, or into a version.
 * @param {string[]} own
 * @param {string} word
 * @param {boolean} last
 */
function fit(own, word, last) {
  if (own.includes(word)) return 3;
  const start = last || !hasDigit(word) ? word : `${word}.`;
  if (own.some((known) => known.startsWith(start))) return 2;
  return /^\d{2,}/.test(word) && own.some((known) => /^[a-z]+\d/.test(known) && known.replace(/^[a-z]+/, "") === word)
    ? 1
    : 0;
}

/** @param {CatalogHit} hit */
function prepare(hit) {
  /** @type {string[]} */
  let about = [];
  if (hit.kind === "device") {
    const d = hit.entry;
    const sizes = [d.memory_gb, ...(d.other_memory_gb ?? [])].filter(Boolean).map((gb) => `${gb}gb`);
    about = [d.vendor, d.family, d.form ?? "", ...(d.sold_in ?? []), ...sizes];
  } else if (hit.kind === "model") about = [hit.entry.experts > 1 ? "moe" : "dense", hit.entry.use ?? ""];
  const names = namesOf(hit.entry);
  const shown = "name" in hit.entry ? hit.entry.name : hit.entry.id;
  const tunes = (hit.kind === "model" && hit.entry.fine_tunes) || [];
  const own = distinct(tokens(`${hit.entry.id} ${shown}`));
  return {
    hit,
    own,
    other: distinct(tokens([...names, ...about].join(" "))),
    tunes: tunes.map((name) => tokens(name)[0]),
  };
}

/** The widely used model and the recent device come first among equals. */
const standing = (/** @type {CatalogHit} */ { kind, entry }) =>
  kind === "model" ? (entry.downloads ?? 0) : kind === "device" ? Number.parseInt(entry.released ?? "", 10) || 0 : 0;

/**
 * @param {Pick<CatalogData, "devices" | "models" | "quantizations" | "runtimes">} catalog
 * @param {(text: string) => {named: CatalogHit[], candidates: CatalogHit[]}} resolve
 */
export function from({ devices, models, quantizations, runtimes }, resolve) {
  const prepared = once(() =>
    /** @type {CatalogHit[]} */ ([
      ...models.map((entry) => ({ kind: "model", entry })),
      ...devices.map((entry) => ({ kind: "device", entry })),
      ...quantizations.map((entry) => ({ kind: "quantization", entry })),
    ]).map(prepare),
  );
  const vocabulary = once(() => distinct(prepared().flatMap(({ own, other }) => [...own, ...other])));

  /** @param {string} word */
  function mended(word) {
    if (word.length < 4 || hasDigit(word) || vocabulary().some((known) => known.startsWith(word))) return word;
    return vocabulary().find((known) => isSlip(word, known)) ?? word;
  }

  /** @param {string[]} typed */
  function ranked(typed) {
    const scored = prepared().flatMap(({ hit, own, other, tunes }) => {
      let score = -0.01 * own.length * Number(hit.kind !== "model");
      for (const [i, word] of typed.entries()) {
        const last = i === typed.length - 1;
        const points = 2 * fit(own, word, last) || fit(other, word, last) || Number(tunes.includes(word));
        if (points === 0) return [];
        score += points;
      }
      return [{ hit, score }];
    });
    return scored.sort((a, b) => b.score - a.score || standing(b.hit) - standing(a.hit)).map(({ hit }) => hit);
  }

  /**
   * What the text names comes first, then what holds all its words, or else what it may mean.
   * @param {string} text
   * @returns {CatalogHit[]}
   */
  return (text) => {
    const all = tokens(text.replace(/(\d) (gb|b)\b/gi, "$1$2")).slice(0, MOST_WORDS);
    if (all.length === 0) return [];
    const typed = all.filter((word, i) => i === 0 || word === "dense" || !packaging.includes(word));
    const { named, candidates } = resolve(text);
    let holding = ranked(typed);
    if (holding.length === 0) holding = ranked(typed.map(mended));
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

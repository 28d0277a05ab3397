/** What the readers of names share: Go's patterns, the keys of names, and slips. No DOM. */
import { brandWords, longestName, mostNear, patterns } from "go:names";

export const is = Object.fromEntries(Object.entries(patterns).map(([name, source]) => [name, new RegExp(source)]));

/** @param {[string, string][]} rules */
export function rewriter(rules) {
  const compiled = rules.map(([source, by]) => ({ pattern: new RegExp(source, "g"), by: by.replace(/[{}]/g, "") }));
  return (/** @type {string} */ text) => compiled.reduce((made, { pattern, by }) => made.replace(pattern, by), text);
}

/** @returns {string[]} */
export const words = (/** @type {string} */ name) =>
  name
    .slice(0, longestName)
    .toLowerCase()
    .match(/[\p{L}\p{Nd}]+/gu) ?? [];
/** @returns {string[]} */
export const fields = (/** @type {string} */ text) => text.match(/\S+/g) ?? [];

/** A break between two digits stays, since it tells Qwen3-1.7B from Qwen3-17B. */
export const join = (/** @type {string[]} */ parts) =>
  parts
    .join(" ")
    .replace(/(?<=\d) (?=\d)/g, ".")
    .replaceAll(" ", "");
export const plainKey = (/** @type {string} */ name) => join(words(name));
export const deviceKey = (/** @type {string} */ name) =>
  join(words(name.toLowerCase().replace(is.driverSuffix, "")).filter((word) => !brandWords.includes(word)));

export const hasDigit = (/** @type {string} */ word) => /\d/.test(word);
export const leadingNumber = (word = "") => Number(/^[\d.]*/.exec(word)?.[0]) || 0;
export const isSubset = (/** @type {string[]} */ some, /** @type {string[]} */ all) =>
  some.every((word) => all.includes(word));

/** @type {<T>(list: T[]) => T[]} */
export const distinct = (list) => [...new Set(list)];

/**
 * Applies each test in turn, unless it would leave nothing.
 * @type {<T>(list: T[], tests: ((item: T) => boolean)[]) => T[]}
 */
export const narrowed = (list, tests) =>
  tests.reduce((kept, test) => (kept.some(test) ? kept.filter(test) : kept), list);

/**
 * Puts off the building of an index until it is needed.
 * @template T
 * @param {() => T} make
 */
export function once(make) {
  /** @type {T | undefined} */
  let made;
  return () => (made ??= make());
}

/** @param {{id: string, name?: string, short_name?: string, aliases?: string[]}} e */
export const namesOf = (e) => distinct([e.id, e.name || e.id, e.short_name || e.id, ...(e.aliases ?? [])]);

/**
 * @template {Parameters<typeof namesOf>[0]} T
 * @param {T[]} entries
 * @param {(name: string) => string} keyOf
 */
export function indexOf(entries, keyOf) {
  const index = new Map(entries.flatMap((entry) => namesOf(entry).map((name) => [keyOf(name), entry])));
  index.delete("");
  return index;
}

/**
 * @param {string} a
 * @param {string} b
 */
function editDistance(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j] ? rows[i - 1][j - 1] + 1 : Infinity;
      row.push(Math.min(rows[i][j] + Number(a[i] !== b[j]), rows[i][j + 1] + 1, row[j] + 1, swapped));
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

export const isSlip = (/** @type {string} */ word, /** @type {string} */ known) =>
  Math.abs(word.length - known.length) <= 1 && editDistance(word, known) <= 1;

/**
 * The entries whose names go on from key, or else those a few slips away.
 * @template T
 * @param {Map<string, T>} index
 * @param {string} key
 */
export function near(index, key) {
  let found = [...index].filter(([known]) => key.length >= 2 && known.startsWith(key));
  if (found.length === 0 && key) {
    const overlaps = (/** @type {string} */ known) =>
      Math.min(key.length, known.length) >= 3 && (known.includes(key) || key.includes(known));
    found = [...index]
      .map((pair) => ({ pair, distance: editDistance(key, pair[0]) }))
      .filter(({ pair, distance }) => overlaps(pair[0]) || distance <= Math.max(1, (key.length + 1) / 3))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, 3 * mostNear)
      .map(({ pair }) => pair);
  }
  return [...new Set(found.map(([, entry]) => entry))].slice(0, mostNear);
}

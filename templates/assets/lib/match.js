/** Finds names by the words that a reader types, whatever their case, accents and punctuation. No DOM. */

/** @param {string} text */
export function words(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return plain
    .split(/\s+/)
    .map((word) => word.replace(/[^\p{L}\p{N}]/gu, ""))
    .filter(Boolean);
}

/**
 * Prepares a text to be searched: its letters and digits, and where each of its words starts and ends.
 * @param {string} text
 */
export function index(text) {
  let letters = "";
  const edges = new Set([0]);
  // Punctuation parts words, and so does a version after a name, as in Qwen3.
  for (const part of words(text.replace(/[^\p{L}\p{N}\p{M}.]|(?<=\p{L}{2})(?=\d)/gu, " "))) {
    letters += part;
    edges.add(letters.length);
  }
  return { letters, edges };
}

/**
 * How well one typed word fits: 3 as whole words, 2 as a word's start, 1 inside one, else 0.
 * @param {ReturnType<typeof index>} text
 * @param {string} word
 */
export function fit({ letters, edges }, word) {
  let best = 0;
  for (let at = letters.indexOf(word); at >= 0; at = letters.indexOf(word, at + 1)) {
    const inside = word.length > 2 ? 1 : 0;
    best = Math.max(best, edges.has(at) ? (edges.has(at + word.length) ? 3 : 2) : inside);
  }
  return best;
}

/** Speculative decoding's methods and arithmetic, as in internal/estimate/speculation.go. No DOM. */
import { drafters } from "go:estimate";

/** @typedef {import("./setup.js").Setup} Setup */

export const MTP = "MTP";

/**
 * Reads a text such as "MTP-2", if it names a method.
 * @param {string} text
 */
export function draftOf(text) {
  const method = drafters.find(({ words }) => words.some((word) => text.toLowerCase().includes(word)));
  return method && { ...method, tokens: Number(/[- ](\d{1,2})$/.exec(text)?.[1]) || method.usual };
}

/** The tokens that a step gives. @param {Setup} s */
export function stepYield({ draft, case: c }) {
  if (!draft) return 1;
  if (c.acceptance_rate > 0) return 1 + draft.tokens * c.acceptance_rate;
  const a = draft.accepts[c.prompt_kind];
  return (1 - a ** (draft.tokens + 1)) / (1 - a);
}

/** How often a step runs the drafter. @param {Setup} s */
export const draftPasses = ({ draft }) => (draft?.at_once ? Math.min(draft.layers, 1) : (draft?.tokens ?? 0));

/** @type {(s: Setup, expertShare: number) => number} */
export const drafterBytes = ({ draft, system: w }, expertShare) =>
  ((draft?.layers ?? 0) * (w.sharedBytes + (draft?.name === MTP ? expertShare * w.expertBytes : 0))) / w.model.layers;

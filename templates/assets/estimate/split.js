/** How llama.cpp deals layers out among cards, as in internal/estimate/split.go. No DOM. */
import { cardSizes, statedShares } from "./cards.js";
import { roundTo } from "./round.js";

/** @typedef {import("./setup.js").Setup} Setup */
/** @typedef {import("./memory.js").Held} Held */

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The bytes of the first so many layers on the cards, and how many there are. @param {Setup} s @param {Held} h */
function loadOf({ system: w, case: c, hostLayers }, h) {
  const onCards = c.model.layers - hostLayers;
  const heavy = Math.max(Math.min(onCards, c.model.layers - c.cpu_moe_layers), 0);
  const experts = (1 - w.hostExperts) * w.expertBytes;
  const rest = h.weights + h.cache - experts - w.outputBytes;
  const load = (/** @type {number} */ layers) =>
    layers > onCards
      ? h.weights + h.cache + h.overhead - w.count * h.eachCard
      : (rest * layers) / Math.max(onCards, 1) + (experts * Math.max(layers - onCards + heavy, 0)) / Math.max(heavy, 1);
  return { load, all: onCards + 1 };
}

/** Follows the stated split, or else balances the loads. @param {Setup} s @param {Held} h */
export function layersByCard(s, h) {
  const { load, all } = loadOf(s, h);
  const stated = statedShares(s.case);
  const parts = stated ?? cardSizes(s.case);
  let end = 0;
  return parts.map((_, i) => {
    const [start, share] = [end, sum(parts.slice(0, i + 1)) / sum(parts)];
    const due = share * (h.weights + h.cache + h.overhead) - (i + 1) * h.eachCard;
    if (stated) end = Math.ceil(roundTo(share * all, 1e6));
    while (!stated && end < all && (i === parts.length - 1 || load(end) + load(end + 1) < 2 * due)) end++;
    return end - start;
  });
}

/** What the fullest card has to spare, as if every card had as little. @param {Setup} s @param {Held} h */
export function leastSpare(s, h) {
  const [{ load }, sizes, counts] = [loadOf(s, h), cardSizes(s.case), layersByCard(s, h)];
  const spares = counts.map((count, i) => {
    const start = sum(counts.slice(0, i));
    return (h.usable * sizes[i]) / sum(sizes) - h.eachCard - load(start + count) + load(start);
  });
  return Math.min(...spares) * s.case.count;
}

/** How far newcomers' runs bear on a figure, as in internal/predict/newcomers.go. No DOM. */
import { nearWorkload, sway } from "go:predict";
import { WAIT } from "./estimate.js";
import { nearest } from "./interpolate.js";
import { roundTo } from "./setup.js";

/** @typedef {import("./anchors.js").Anchor} Anchor */

/**
 * The series that settle what a case leaves open.
 * @param {Series[]} all
 */
export const leadersOf = (all) => (all.some((s) => !s.newcomer) ? all.filter((s) => !s.newcomer) : all);

const sways = (/** @type {number} */ a, /** @type {number} */ b) => roundTo(Math.abs(a - b) - Math.log(sway), 1e9) > 0;

/**
 * @param {number} phase
 * @param {Anchor[]} votes
 * @returns {Anchor}
 */
function middleOf(phase, votes) {
  const alike = [...votes].sort((a, b) => roundTo(b.time, 1e9) - roundTo(a.time, 1e9));
  const [middle, other, quarter] = [alike[(alike.length - 1) >> 1], alike[alike.length >> 1], alike.length >> 2];
  const sign = phase === WAIT ? 1 : -1;
  const time = sign * Math.log((Math.exp(sign * middle.time) + Math.exp(sign * other.time)) / 2);
  return { ...middle, time, spread: (alike[quarter].time - alike[alike.length - 1 - quarter].time) / 2 };
}

/**
 * Gives each voice's vote on the same requests as one anchor.
 * @param {number} phase
 * @param {Anchor[]} votes
 */
export function elect(phase, votes) {
  const [established, newcomers] = [votes.filter((a) => a.established), votes.filter((a) => !a.established)];
  if (established.length === 0 || newcomers.length === 0) return middleOf(phase, votes);
  const alone = middleOf(phase, established);
  const joined = middleOf(phase, [...established, middleOf(phase, newcomers)]);
  return sways(joined.time, alone.time) ? alone : { ...joined, established: true };
}

/**
 * Drops the newcomers' anchors that would displace an established one nearby.
 * @param {number} phase
 * @param {Anchor[]} anchors
 */
export function withoutSwaying(phase, anchors) {
  const established = anchors.filter((a) => a.established);
  return anchors.filter((a) => {
    if (a.established || established.length === 0) return true;
    const { best, gap, same } = nearest(phase, established, a.requests);
    if (same) return !sways(a.time, best.time);
    return gap > nearWorkload || !sways(a.time - a.form, best.time - best.form);
  });
}

/** Times between and beyond a setup's own runs, as in internal/predict/interpolate.go. No DOM. */
import { fading, shortContext } from "go:predict";
import { stretches } from "./anchors.js";
import { decodeContext } from "./case.js";
import { DECODE, WAIT } from "./estimate.js";
import { roundTo } from "./setup.js";

/** @typedef {import("./anchors.js").Anchor} Anchor */

/** @type {(x: number, y: number, floor: number) => number} */
const apart = (x, y, floor) => Math.abs(Math.log((x + floor) / (y + floor)));

/**
 * @param {number} phase
 * @param {Requests} a
 * @param {Requests} b
 */
export function distance(phase, a, b) {
  const users = apart(a.users, b.users, 0);
  if (phase === DECODE && a.users === 1) return users + apart(decodeContext(a), decodeContext(b), shortContext);
  return (
    users +
    apart(a.prompt, b.prompt, 16) / 2 +
    apart(a.depth + a.prompt, b.depth + b.prompt, shortContext) / 2 +
    (a.users > 1 ? apart(a.output, b.output, 16) / 2 : 0) +
    (phase === WAIT && a.statistic !== b.statistic ? 0.3 : 0)
  );
}

/**
 * The anchor closest to some requests, and whether it measures them.
 * @param {number} phase
 * @param {Anchor[]} anchors
 * @param {Requests} q
 */
export function nearest(phase, anchors, q) {
  const gaps = anchors.map((a) => roundTo(distance(phase, q, a.requests), 1e6));
  const gap = Math.min(...gaps);
  const best = anchors[gaps.indexOf(gap)];
  const alone = phase === DECODE && q.users === 1 && best.requests.users === 1;
  const bothShort = alone && Math.max(decodeContext(q), decodeContext(best.requests)) < shortContext;
  return { best, gap, same: best.exact && (gap <= 0.02 || bothShort) };
}

/**
 * @param {number} phase
 * @param {Anchor[]} anchors
 * @param {Requests} q
 * @param {number} form
 */
export function byCloseness(phase, anchors, q, form) {
  let [sum, total] = [0, 0];
  for (const a of anchors) {
    const weight = (distance(phase, q, a.requests) + 1e-4) ** -3;
    sum += weight * (a.time - a.form);
    total += weight;
  }
  return form + sum / total;
}

/**
 * @param {Anchor} a
 * @param {number} form
 */
function beyond(a, form) {
  const departure = a.time - a.form;
  const left = Math.exp(-Math.abs(form - a.form) / Math.max(Math.abs(departure), 1));
  return form + departure * (fading.lengths + (1 - fading.lengths) * left);
}

/**
 * @param {Anchor[]} level
 * @param {number} form
 */
function alongForm(level, form) {
  const after = level.findIndex((a) => a.form > form);
  const b = level[after < 0 ? level.length - 1 : after];
  if (after <= 0) return beyond(b, form);
  const a = level[after - 1];
  return a.time + ((b.time - a.time) * (form - a.form)) / (b.form - a.form);
}

/**
 * @param {import("./estimate.js").Fitted} fitted
 * @param {Anchor[]} anchors Sorted by users.
 * @param {Requests} q
 */
export function decodeAmong(fitted, anchors, q) {
  const all = stretches(anchors, (a, b) => a.requests.users === b.requests.users);
  for (const level of all) level.sort((a, b) => roundTo(a.form, 1e9) - roundTo(b.form, 1e9));
  const usersOf = (/** @type {number} */ i) => all[i][0].requests.users;
  /** @type {(requests: Requests, users: number) => number} */
  const formAt = (requests, users) => Math.log(fitted.estimate(DECODE, { ...requests, users }).seconds);
  const above = all.findIndex((_, i) => usersOf(i) >= q.users);
  const last = above < 0 ? all.length - 1 : above;
  const times = [alongForm(all[0], formAt(q, usersOf(0)))];
  for (let i = 1; i <= last; i++) {
    const shown = Math.max(0, ...all[i].map((a) => alongForm(all[i - 1], formAt(a.requests, usersOf(i - 1))) - a.time));
    times.push(Math.max(alongForm(all[i], formAt(q, usersOf(i))), times[i - 1] - shown));
  }
  const edge = all[last][0];
  const asked = formAt(q, q.users);
  const scale = edge.time - edge.form;
  if (above < 0) {
    return Math.log(
      Math.exp(times[last]) + Math.exp(fading.users * scale) * (Math.exp(asked) - Math.exp(formAt(q, usersOf(last)))),
    );
  }
  if (usersOf(last) === q.users) return times[last];
  if (above === 0) return Math.min(asked + scale, times[last]);
  const from = formAt(edge.requests, usersOf(last - 1));
  const share = edge.form - from > 1e-9 ? (formAt(edge.requests, q.users) - from) / (edge.form - from) : 1;
  return times[last - 1] + (times[last] - times[last - 1]) * share;
}

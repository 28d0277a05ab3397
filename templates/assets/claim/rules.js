/** Judges a claim at the reading that favours it most, and lists what it leaves out. No DOM. */
import { expect, judge } from "../check/expectation.js";
import * as Amount from "../lib/amount.js";

/** @typedef {import("../check/reading.js").Stated} Claim */
/** @typedef {import("../check/expectation.js").Finding} Finding */

/** From the most believable. */
const ORDER = ["normal", "slow", "unknown", "fast", "impossible"];
/** The users tried for a total that names none. */
const LOADS = [1, 4, 16, 64, 256];
const doubt = (/** @type {Finding} */ f) => ORDER.indexOf(f.standing);

/**
 * @param {Knowledge} known
 * @param {Claim} claim
 * @param {PredictQuestion} question
 */
function judgeAt(known, claim, question) {
  const answer = expect(known, question);
  const findings = /** @type {const} */ (["decode", "prefill", "aggregate"])
    .filter((metric) => claim[metric])
    .map((metric) => judge(answer, metric, Amount.parse(claim[metric])));
  if (claim.speed) {
    // An unlabelled figure is one user's speed, unless it suits the total of the users named.
    const [each, total] = /** @type {const} */ (["decode", "aggregate"]).map((metric) =>
      judge(answer, metric, Amount.parse(claim.speed)),
    );
    findings.unshift(Number(question.concurrency) > 1 && doubt(total) < doubt(each) ? total : each);
  }
  const worst = findings.reduce((a, b) => (doubt(b) > doubt(a) ? b : a));
  return { ...answer, findings, worst };
}

/**
 * Tries each width and load that the claim leaves open. The usual one wins a tie.
 * @param {Knowledge} known
 * @param {Claim} claim It states a speed.
 * @param {PredictQuestion} question
 */
export function verdict(known, claim, question) {
  let best = judgeAt(known, claim, question);
  const isOpenTotal = claim.aggregate && !claim.users;
  for (const concurrency of isOpenTotal ? LOADS : []) {
    if (doubt(best.worst) <= 1) break;
    const other = judgeAt(known, claim, { ...question, concurrency });
    if (doubt(other.worst) < doubt(best.worst)) best = other;
  }
  const isWidthOpen = !question.bits && !known.read(question).open?.quantization;
  for (const bits of isWidthOpen ? [4, 8, 16] : []) {
    if (best.worst.standing === "normal") break;
    const other = judgeAt(known, claim, { ...question, concurrency: best.question.concurrency, bits });
    if (doubt(other.worst) < doubt(best.worst) && other.prediction?.fits) best = other;
  }
  return { ...best, isWidthOpen };
}

/** The question to ask for each of the ten items of a full disclosure that the claim lacks. @param {Claim} c */
export function questions(c) {
  /** @type {[stated: unknown, question: string][]} */
  const items = [
    [c.model, "Which model exactly, at which size?"],
    [c.device, "On which device, how many of them, and with any CPU offload?"],
    [c.quantization, "In which quantization?"],
    [c.runtime, "Which runtime and version, and with speculative decoding or without?"],
    [
      c.prompt && c.cache,
      c.prompt ? "Was any of the prompt cached?" : "How long was the prompt, and was any of it cached?",
    ],
    [c.output, "How many tokens came out?"],
    [c.sampling, "With which sampling settings?"],
    [
      c.users && (!c.speed || c.users === "1"),
      c.users ? "Is the figure per user, or the total?" : "How many requests ran at once?",
    ],
    [c.warmup, "Was the server warmed up first?"],
    [c.statistic && c.samples, "Is it a mean, a median or the best run, and of how many?"],
  ];
  return items.filter(([stated]) => !stated).map(([, question]) => question);
}

/** The arithmetic of waiting for an answer and watching it stream. No DOM. */

/**
 * @typedef {object} Setup
 * @property {number} decode tok/s
 * @property {number} prefill tok/s, or NaN
 * @property {number} ttft ms, or NaN; it wins over prefill
 * @property {number} at The prompt length for which the ttft or prefill holds; NaN if for any.
 * @property {number} halving The prompt length that halves the average prefill rate; 0 if unknown.
 */

export const WORDS_PER_TOKEN = 0.75;

/** @type {Record<string, {of: (tps: number) => number, toRate: (value: number) => number}>} */
export const units = {
  tps: { of: (tps) => tps, toRate: (tps) => tps },
  words: { of: (tps) => tps * WORDS_PER_TOKEN, toRate: (words) => words / WORDS_PER_TOKEN },
  wpm: { of: (tps) => tps * WORDS_PER_TOKEN * 60, toRate: (wpm) => wpm / 60 / WORDS_PER_TOKEN },
  gap: { of: (tps) => 1000 / tps, toRate: (ms) => 1000 / ms },
};

/**
 * Milliseconds to the first token; NaN when the setup says nothing of it.
 * @param {Setup} setup
 * @param {number} prompt
 */
export function wait({ prefill, ttft, at, halving }, prompt) {
  const slowing = halving > 0 && at > 0 ? (halving + prompt) / (halving + at) : 1;
  if (Number.isNaN(ttft)) return ((1000 * prompt) / prefill) * slowing;
  return at > 0 ? ttft * (prompt / at) * slowing : ttft;
}

/**
 * When an answer starts and ends, in milliseconds.
 * @param {Setup} setup
 * @param {number} prompt
 * @param {number} output
 */
export function timeline(setup, prompt, output) {
  const start = wait(setup, prompt) || 0;
  return { start, end: start + (1000 * output) / setup.decode, output };
}

/**
 * How many tokens have arrived by a moment.
 * @param {ReturnType<typeof timeline>} line
 * @param {number} ms
 */
export function tokensAt({ start, end, output }, ms) {
  return Math.max(0, Math.min(output, Math.ceil((output * (ms - start)) / (end - start))));
}

/** @param {number} tps */
export function feel(tps) {
  if (tps < 4.5) return "slower than people read";
  if (tps < 15) return "at or a little above reading speed";
  if (tps < 20) return "like live conversation";
  if (tps < 30) return "comfortable, though under the chat target";
  return tps <= 50 ? "within the chat target" : "above the chat target";
}

/** A stopwatch that reads a clock, so that lost frames lose no time. */
export class Stopwatch {
  /** @param {() => number} now */
  constructor(now) {
    this.now = now;
    this.banked = 0;
    /** @type {number | undefined} */
    this.since = undefined;
  }

  get running() {
    return this.since !== undefined;
  }

  get elapsed() {
    return this.banked + (this.since === undefined ? 0 : this.now() - this.since);
  }

  start() {
    this.since ??= this.now();
  }

  /** @param {number} at The reading to stop at. */
  stop(at = this.elapsed) {
    this.banked = at;
    this.since = undefined;
  }
}

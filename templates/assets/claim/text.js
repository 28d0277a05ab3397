/** Reads what a pasted claim plainly states. Whatever it states twice, differently, is left blank. No DOM. */

import * as Amount from "../lib/amount.js";
import * as ClaimNames from "./names.js";

const NUMBER = String.raw`(?<![\w.,])(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?k?)(?![\d]|[.,]\d)`;
const RATE = String.raw`(?:tok(?:en)?s? ?(?:\/|per|a) ?s(?:ec(?:ond)?)?|tk?\/s|tps)\b`;
const TOKENS = "(?:[ -]tok(?:en)?s?)";
const IS = "(?: (?:speed|rate|length|size))?(?: of| is| was| at|:| ?=)? ?(?:about |around |~)?";
const PHASES = {
  prefill: String.raw`(?:prefill|prompt processing|prompt eval(?:uation)?|pp\d*)`,
  decode: String.raw`(?:decode|decoding|(?:token |text )?generation|eval rate|tg\d*|per user|per stream|each)`,
  aggregate: "(?:aggregate|total|combined|in all)(?: throughput)?",
};
const RUNTIMES = /\b(ik_llama\.cpp|llama[. ]?cpp|ollama|vllm|sglang|tensorrt-llm|lm ?studio|mlx|tgi|exllamav[23])\b/gi;
const COUNTS = new Map(Object.entries({ dual: "2", two: "2", three: "3", quad: "4", four: "4", eight: "8" }));

/** Text from which each reading is struck out, so that no word is read twice. */
class Reader {
  /** @param {string} text */
  constructor(text) {
    this.text = text
      .normalize("NFKC")
      .replace(/[‐-―]/g, "-")
      .replace(/[^\S\n]+/g, " ");
    /** @type {Map<string, Set<string>>} */
    this.readings = new Map();
  }

  /** @param {{ start: number, end: number }} span */
  strike({ start, end }) {
    this.text = this.text.slice(0, start) + "\0".repeat(end - start) + this.text.slice(end);
  }

  /** @param {string} field @param {string} value */
  note(field, value) {
    this.readings.set(field, (this.readings.get(field) ?? new Set()).add(value));
  }

  /**
   * Takes every match. Each field gets the next group, read as a number if it is one, or the fixed value.
   * @param {string} pattern
   * @param {string[]} fields
   * @param {string} [fixed]
   */
  take(pattern, fields, fixed) {
    for (const match of [...this.text.matchAll(new RegExp(pattern, "gi"))]) {
      for (const [i, field] of fields.entries()) {
        const text = fixed ?? match[i + 1];
        const number = Amount.parse(text);
        this.note(field, Number.isNaN(number) ? text : String(number));
      }
      this.strike({ start: match.index, end: match.index + match[0].length });
    }
  }

  /** @param {string} field @param {{ start: number, end: number, name: string }[]} mentions */
  takeNames(field, mentions) {
    for (const mention of mentions) {
      this.note(field, mention.name);
      this.strike(mention);
    }
  }
}

/** @param {Reader} r */
function readSpeeds(r) {
  r.take(`${NUMBER} ?(?:-|to) ?${NUMBER} ?${RATE}`, []);
  for (const [, test, length] of r.text.matchAll(/\b(pp|tg)(\d+)\b/gi))
    r.note(test.toLowerCase() === "pp" ? "prompt" : "output", length);
  const phases = Object.entries(PHASES);
  const before = (/** @type {string} */ label) => String.raw`\b${label}${IS}${NUMBER}`;
  const after = (/** @type {string} */ label) =>
    String.raw`${NUMBER}(?: ?${RATE})?(?: (?:for|in|on|of))? \(?${label}\b(?! ?(?:tok|time))`;
  // In "prefill 3300 decode 135", a label belongs to the number after it; the first label shows which way round.
  const any = `(?:${Object.values(PHASES).join("|")})`;
  const first = (/** @type {string} */ pattern) => new RegExp(pattern, "i").exec(r.text)?.index ?? Infinity;
  const leading = (/** @type {string} */ label) =>
    String.raw`${before(label)}(?: ?${RATE}|(?! ?(?:ms|s|sec\w*|tok\w*|users?|x)\b|[a-z%]))`;
  for (const form of first(leading(any)) < first(after(any)) ? [leading, after] : [after, leading]) {
    for (const [field, label] of phases) r.take(form(label), [field]);
  }
  r.take(`${NUMBER} ?${RATE}`, ["speed"]);
}

/** @param {Reader} r */
function readWorkload(r) {
  r.take(String.raw`${NUMBER}${TOKENS}? in(?:put)?(?:,| and| ?\/)? ?${NUMBER}${TOKENS}? out(?:put)?\b`, [
    "prompt",
    "output",
  ]);
  for (const [field, noun] of [
    ["prompt", "(?:prompts?|inputs?)"],
    ["output", "(?:outputs?|answers?|responses?|completions?)"],
  ]) {
    r.take(String.raw`${NUMBER}(?:${TOKENS} ${noun}| ${noun} tokens)\b`, [field]);
    r.take(String.raw`\b${noun}${IS}${NUMBER}${TOKENS}\b`, [field]);
  }
  r.take(
    String.raw`${NUMBER} (?:(?:concurrent|parallel|simultaneous) (?:users?|requests?|streams?|clients?)|users?)\b`,
    ["users"],
  );
  r.take(String.raw`\bconcurrency${IS}${NUMBER}`, ["users"]);
  r.take(String.raw`\b(?:single|one)[ -](?:user|stream)\b`, ["users"], "1");
}

/** @param {Reader} r */
function readMethod(r) {
  r.take(String.raw`\b(?:no|without) warm-?up\b`, ["warmup"], "none");
  r.take(String.raw`\b(after (?:an? |\d+ )?warm-?ups?|warmed up)\b`, ["warmup"]);
  r.take(String.raw`\b(?:best|peak) of ${NUMBER}`, ["statistic"], "best");
  r.take(String.raw`${NUMBER} (?:runs|samples|requests|repetitions|trials)\b(?! ?(?:\/|per|a) ?s)`, ["samples"]);
  r.take(String.raw`\b(?:average|avg|mean(?= of| over|\W*$|\)|,))\b`, ["statistic"], "mean");
  r.take(String.raw`\b(?:median|p50)\b`, ["statistic"], "median");
  r.take(String.raw`\b(p9[059])\b`, ["statistic"]);
  r.take(String.raw`\b(?:up to|peak)\b(?= (?:of )?\0)`, ["statistic"], "best");
  r.take(String.raw`\b(?:(?:no|without|cold) (?:prompt |prefix )?cach(?:e|ing)|uncached)\b`, ["cache"], "cold");
  r.take(String.raw`\b(?:warm (?:prompt |prefix )?cache|cached prompts?)\b`, ["cache"], "warm");
  r.take(String.raw`\b(greedy|temp(?:erature)?(?: of|:| ?=)? ?\d+(?:\.\d+)?)`, ["sampling"]);
  r.take(
    String.raw`\b(?:no|without) (?:speculative|MTP)\b|\b(?:speculative(?: decoding)?|MTP):? (?:off|disabled|none)\b`,
    [],
  );
  r.take(String.raw`\b(?:speculative|MTP)\b`, ["speculative"], "1");
}

/** @param {Reader} r */
function readNames(r) {
  for (const [name] of r.text.matchAll(RUNTIMES)) {
    const same = (/** @type {string} */ known) =>
      known.replace(/\W/g, "").toLowerCase() === name.replace(/\W/g, "").toLowerCase();
    r.note("runtime", PredictorData.runtimes.map((r) => r.name).find(same) ?? name);
  }
  r.takeNames("quantization", ClaimNames.quantizationsIn(r.text));
  r.takeNames("model", ClaimNames.modelsIn(r.text));
  // "2x3090" is two words.
  r.text = r.text.replace(/\b(\d{1,2}) ?[x×] ?(?=[a-z]*\d|rtx|rx|nvidia|dgx)/gi, "$1× ");
  const devices = ClaimNames.devicesIn(r.text);
  for (const { start, end } of devices) {
    const [, digits, word = ""] = /(?:\b(\d{1,2})×|\b([a-z]+)) $/i.exec(r.text.slice(0, start)) ?? [];
    const count = digits ?? COUNTS.get(word.toLowerCase()) ?? /^ [x×] ?(\d{1,2})\b/.exec(r.text.slice(end))?.[1];
    if (count) r.note("count", count);
  }
  r.takeNames("device", devices);
}

/**
 * The claim form's fields that the text states, and those that it states in more than one way.
 * @param {string} text
 */
export function read(text) {
  const r = new Reader(text);
  // In "RTX 3090 decode 135" and "Phi-4 prefill 900", the name's number is no speed.
  const named = [...ClaimNames.modelsIn(r.text), ...ClaimNames.devicesIn(r.text)];
  const whole = r.text;
  const hidden = named.filter(
    ({ start, end }) => /[a-z]/i.test(whole.slice(start, end)) || /\b(an?|my|on|the) $/i.test(whole.slice(0, start)),
  );
  for (const span of hidden) r.strike(span);
  readSpeeds(r);
  readWorkload(r);
  readMethod(r);
  for (const { start, end } of hidden) r.text = r.text.slice(0, start) + whole.slice(start, end) + r.text.slice(end);
  readNames(r);
  const readings = [...r.readings];
  return {
    stated: Object.fromEntries(
      readings.filter(([, values]) => values.size === 1).map(([field, [value]]) => [field, value]),
    ),
    ambiguous: readings.filter(([, values]) => values.size > 1).map(([field]) => field),
  };
}

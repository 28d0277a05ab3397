/** Reads what a sentence about speed plainly states. Whatever it states twice, differently, is left blank. No DOM. */
import { backendWords } from "go:estimate";
import * as Amount from "../lib/amount.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Mentions from "./mentions.js";

const DIGITS = String.raw`(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,3}(?: \d{3})+(?![\d.,k])|\d+(?:[.,]\d+)?k?)(?![\d]|[.,]\d)`;
const NUMBER = String.raw`(?<![\w.,])${DIGITS}`;
/** A speed may be a range, a floor such as 120+, or have a spread. */
const FIGURE = String.raw`${NUMBER}(?: ?(?:-|to|~) ?${DIGITS})?(?:\+|ish| ?± ?[\d.]+)?`;
const RATE = String.raw`(?:(?:tok(?:en)?s?|tks?) ?(?:\/|per|a) ?s(?:ec(?:ond)?)?|t ?\/ ?s(?:ec)?|tk?ps)\b`;
const TIME = String.raw`(ms|milliseconds?|s|secs?|seconds?)\b`;
const TOKENS = "(?:[ -]tok(?:en)?s?)";
const IS = "(?: (?:speed|rate|length|size|window))?(?: of| is| was| at|:| ?=| \\|)? ?(?:about |around |only |~)?";
const PHASES = {
  prefill: String.raw`(?:prefill|prompt processing|prompt eval(?:uation)?|pp\d*)`,
  decode: String.raw`(?:decode|decoding|(?:token |text )?generation|gen|eval rate|output speed|tg\d*|per user|per stream|each)`,
  aggregate: "(?:aggregate|total|combined|in all)(?: throughput)?",
};
const SPECULATION = String.raw`(?:speculative(?: decoding)?|spec(?:\.|ulation)?[ -]dec(?:od(?:e|ing))?|speculation|MTP|EAGLE-?\d?|draft model)`;
const NOT = String.raw`(?:no|not|non|never|without|w\/o|\w+n['’]t|disabled|turned off)(?:[ -](?:using|use|used|with|any|an?|even|running))*[ -]`;

const ASKING = `(?:would|should|could|can|will|worth|maybe|(?:what|how) about|thinking (?:of|about)|considering)(?: (?:i|we|it|be|worth|to|an?|use|using|try|trying|enable|enabling|turn|turning|on|add|adding|need|get|more|with))* `;
/** The largest batches that count users: in any runtime, and in a server for many. */
const [FEW_BATCHED, MOST_BATCHED] = [64, 256];

/** @type {Map<string, RegExp>} */
const compiled = new Map();

/** Every match of a pattern, which is compiled only once. @param {string} text @param {string} pattern */
function matches(text, pattern) {
  const expression = compiled.get(pattern) ?? new RegExp(pattern, "gi");
  compiled.set(pattern, expression);
  const found = [];
  // Outside a browser, matchAll would compile it again.
  for (let match = expression.exec(text); match; match = expression.exec(text)) found.push(match);
  return found;
}

/** Text from which each reading is struck out, so that no word is read twice. */
class Reader {
  /** @param {string} text */
  constructor(text) {
    this.text = text
      .normalize("NFKC")
      .replace(/[‐-―]/g, "-")
      .replace(/[*`\0]|(?<!\w)_+|_+(?![a-z\d])/gi, "")
      .replace(/[^\S\n]+/g, " ");
    /** @type {Map<string, Set<string>>} */
    this.readings = new Map();
  }

  /** @param {{ start: number, end: number }} span */
  strike({ start, end }) {
    this.text = this.text.slice(0, start) + "\0".repeat(end - start) + this.text.slice(end);
  }

  /** @param {string} field @param {string | number | undefined} value */
  note(field, value) {
    if (value) this.readings.set(field, (this.readings.get(field) ?? new Set()).add(String(value)));
  }

  /**
   * Takes every match.
   * @param {string} pattern
   * @param {(...groups: string[]) => Record<string, string | number>} meaning
   */
  take(pattern, meaning) {
    for (const match of matches(this.text, pattern)) {
      for (const [field, value] of Object.entries(meaning(...match.slice(1)))) this.note(field, value);
      this.strike({ start: match.index, end: match.index + match[0].length });
    }
  }

  /** @param {string} field @param {Mentions.Span[]} mentions */
  takeNames(field, mentions) {
    for (const mention of mentions) {
      this.note(field, mention.text);
      this.strike(mention);
    }
  }
}

/**
 * Much of the world writes 3,300 as 3.300. Tools print three decimals too, so only round hundreds are taken that way.
 * @param {string} text
 */
const amountOf = (text) => Amount.parse(text.replace(/^([1-9]\d{0,2})\.(\d00)$/, "$1$2"));
/** A count has no decimals. */
const numberAs = (/** @type {string} */ field) => (/** @type {string} */ text) => ({
  [field]: Amount.parse(text.replace(/\.(?=\d{3}$)/, "")),
});
/** A range stands for its middle. */
const speedAs =
  (/** @type {string} */ field) =>
  (/** @type {string} */ low, high = low) => {
    // A prefill or a total of one digit would be too slow to print with three decimals.
    const read = (/** @type {string} */ text) =>
      /prefill|aggregate/.test(field) && /^\d\.\d{3}$/.test(text) ? 1000 * Number(text) : amountOf(text);
    return { [field]: Numfmt.round((read(low) + read(high)) / 2, 9) };
  };
const seconds = (/** @type {string} */ text, /** @type {string} */ unit) =>
  Amount.parse(text) / (/^m/i.test(unit) ? 1000 : 1);

/** @param {Reader} r */
function readTimes(r) {
  const gap = (/** @type {string} */ n, /** @type {string} */ unit) => ({
    decode: Numfmt.round(1 / seconds(n, unit), 3),
  });
  const wait = (/** @type {string} */ n, /** @type {string} */ unit) => ({ wait: seconds(n, unit) });
  const first = "(?:ttft|(?:time to )?first[ -]token)";
  r.take(String.raw`\b${first}(?: (?:takes|took|after|in))?${IS}${NUMBER} ?${TIME}`, wait);
  r.take(`${NUMBER} ?${TIME}(?: (?:to|for|until|before))?(?: the)? ${first}`, wait);
  // Beside a rate, a time per token says the same again.
  const stated = matches(r.text, RATE).length > 0;
  r.take(String.raw`${NUMBER} ?${TIME} ?(?:\/|per|a) ?tok(?:en)?\b`, stated ? () => ({}) : gap);
  r.take(String.raw`\b(?:tpot|itl)${IS}${NUMBER} ?${TIME}`, stated ? () => ({}) : gap);
}

/** @param {Reader} r */
function readSpeeds(r) {
  for (const [, test, length] of r.text.matchAll(/\b(pp|tg)(\d+)\b/gi))
    r.note(test.toLowerCase() === "pp" ? "prompt" : "output", length);
  r.take(`${FIGURE} ?(?:prompt|input) ${RATE}`, speedAs("prefill"));
  r.take(`${FIGURE} ?(?:output|generated|completion) ${RATE}`, speedAs("speed"));
  const leading = (/** @type {string} */ label) =>
    String.raw`\b${label}${IS}${FIGURE}(?: ?${RATE}|(?! ?(?:ms|s|sec\w*|tok\w*|users?|x)\b|[a-z%]))`;
  const trailing = (/** @type {string} */ label) =>
    String.raw`${FIGURE}(?: ?${RATE})?(?: (?:for|in|on|of))? \(?${label}\b(?! ?(?:tok|time))`;
  // In "prefill 3300 decode 135", a label belongs to the number after it; the first label shows which way round.
  const any = `(?:${Object.values(PHASES).join("|")})`;
  const first = (/** @type {string} */ pattern) => matches(r.text, pattern)[0]?.index ?? Infinity;
  for (const form of first(leading(any)) < first(trailing(any)) ? [leading, trailing] : [trailing, leading]) {
    for (const [field, label] of Object.entries(PHASES)) r.take(form(label), speedAs(field));
  }
  r.take(`${FIGURE} ?${RATE}`, speedAs("speed"));
}

/**
 * A window is the room that was set aside, and a depth is how much of it is filled. "At 32k context" may be either.
 * @param {Reader} r
 */
function readContext(r) {
  const context = "(?:context|ctx)";
  const both = (/** @type {string} */ text) => ({ ...numberAs("depth")(text), ...numberAs("window")(text) });
  r.take(
    String.raw`${NUMBER}${TOKENS}?(?: of)? (?:depth|deep|(?:${context} )?(?:filled|full|used)|(?:already )?in (?:the )?${context}|into)\b`,
    numberAs("depth"),
  );
  r.take(String.raw`\b(?:filled|full) ${NUMBER}${TOKENS}? ${context}(?: window)?\b`, numberAs("depth"));
  r.take(String.raw`\b(?:(?:${context} )?depth|${context} filled to)${IS}${NUMBER}${TOKENS}?`, numberAs("depth"));
  r.take(
    String.raw`${NUMBER}${TOKENS}? (?:max(?:imum)? ${context}|${context} (?:window|size|limit))\b`,
    numberAs("window"),
  );
  r.take(String.raw`\bat ${NUMBER}${TOKENS}?(?: of)? ${context}\b(?: length)?`, both);
  r.take(String.raw`${NUMBER}${TOKENS}?(?: of)? ${context}\b(?: length)?`, numberAs("window"));
  r.take(String.raw`\b(?:num_|n_)?${context}${IS}(?:set to )?${NUMBER}${TOKENS}?`, numberAs("window"));
}

/** @param {Reader} r */
function readWorkload(r) {
  r.take(
    String.raw`${NUMBER}${TOKENS}? in(?:put)?(?:,| and| ?\/)? ?${NUMBER}${TOKENS}? out(?:put)?\b`,
    (prompt, output) => ({
      prompt: Amount.parse(prompt),
      output: Amount.parse(output),
    }),
  );
  readContext(r);
  const nouns = {
    prompt: "(?:prompts?|inputs?)",
    output: "(?:outputs?|answers?|responses?|completions?)",
  };
  for (const [field, noun] of Object.entries(nouns)) {
    r.take(String.raw`${NUMBER}${TOKENS}?(?: of)? ${noun}\b(?: tokens| length| window)?`, numberAs(field));
    r.take(String.raw`\b${noun}${IS}${NUMBER}(?:${TOKENS}\b|(?! ?(?:ms|s|sec\w*)\b))`, numberAs(field));
  }
  const many = "(?:concurrent|parallel|simultaneous)";
  r.take(
    String.raw`${NUMBER} (?:${many}(?: (?:users?|requests?|streams?|clients?))?|users?|people)\b`,
    numberAs("users"),
  );
  r.take(String.raw`\bconcurrency${IS}${NUMBER}`, numberAs("users"));
  // A small batch counts requests. A large one counts the prompt's tokens in one pass, unless a server for many is named.
  const servesMany = [...(r.readings.get("runtime") ?? [])].some((name) => /vllm|sglang|tensorrt/i.test(name));
  r.take(String.raw`\b(u|micro-?)?batch${IS}${NUMBER}`, (micro, size) =>
    numberAs(micro || Amount.parse(size) > (servesMany ? MOST_BATCHED : FEW_BATCHED) ? "ubatch" : "users")(size),
  );
  r.take(String.raw`\b(?:single|one)[ -](?:user|stream)\b`, () => ({ users: 1 }));
  r.take(String.raw`${NUMBER} ?gi?b?(?: of)?(?: system)? (?:ram|ddr\d(?:[- ]\d{4})?(?: ram)?)\b`, numberAs("ram"));
  r.take(String.raw`${NUMBER} ?gi?b(?: of)? (?:vram|unified memory|memory)\b`, numberAs("memory"));
  r.take(String.raw`(?<=\0(?: with|,)? \(?)${NUMBER} ?gb\b(?!\/| file| model)`, numberAs("memory"));
}

/** @param {Reader} r */
function readMethod(r) {
  r.take(String.raw`\b${NOT}warm-?up\b`, () => ({ warmup: "none" }));
  r.take(String.raw`\b(after (?:an? |\d+ )?warm-?ups?|warmed up)\b`, (warmup) => ({ warmup }));
  r.take(String.raw`\b(?:best|peak) of ${NUMBER}`, () => ({ statistic: "best" }));
  r.take(
    String.raw`${NUMBER} (?:runs|samples|requests|repetitions|trials)\b(?! ?(?:\/|per|a) ?s)`,
    numberAs("samples"),
  );
  r.take(String.raw`\b(?:average|avg|mean(?= of| over|\W*$|\)|,))\b`, () => ({ statistic: "mean" }));
  r.take(String.raw`\b(?:median|p50)\b`, () => ({ statistic: "median" }));
  r.take(String.raw`\b(p9[059])\b`, (statistic) => ({ statistic }));
  r.take(String.raw`\b(?:up to|peak)\b(?= (?:of )?\0)`, () => ({ statistic: "best" }));
  r.take(String.raw`\b(?:(?:${NOT}|cold )(?:prompt |prefix )?cach(?:e|ing)|uncached)\b`, () => ({ cache: "cold" }));
  r.take(String.raw`\b(?:warm (?:prompt |prefix )?cache|cached prompts?)\b`, () => ({ cache: "warm" }));
  r.take(String.raw`\b(greedy|temp(?:erature)?(?: of|:| ?=)? ?\d+(?:\.\d+)?)`, (sampling) => ({ sampling }));
}

/** Runs before the names, as "draft model" and a cache's type look like them. @param {Reader} r */
function readSettings(r) {
  const off = () => ({ speculative: "0" });
  r.take(String.raw`\b${NOT}${SPECULATION}(?:,? (?:or|nor) ${SPECULATION})*\b`, off);
  r.take(
    String.raw`\b${SPECULATION}(?::| ?=| is| was)? ?(?:turned |switched )?(?:off|disabled|none|no|not (?:used|enabled))\b`,
    off,
  );
  // To ask about speculation is not to use it.
  r.take(String.raw`\b${ASKING}${SPECULATION}\b`, off);
  r.take(String.raw`\b${SPECULATION}(?: (?:would|could|will|might))? (?:help|worth|be faster|make it faster)\b`, off);
  r.take(String.raw`\bMTP(?:[ -]|,? (?:with )?drafts? of )(\d)\b(?![.,]\d| ?${RATE})`, (length) => ({
    speculative: `MTP-${length}`,
  }));
  r.take(String.raw`\b(MTP|EAGLE|DFlash)(?:-?3)?\b`, (method) => ({ speculative: method }));
  const isNamed = [...(r.readings.get("speculative") ?? [])].some((value) => value !== "0");
  r.take(String.raw`\b${SPECULATION}\b`, () => ({ speculative: isNamed ? "" : "1" }));
  r.take(String.raw`\b(?:unquanti[sz]ed|${NOT}quanti[sz](?:ed|ation)|(?:full|half)[ -]precision)\b`, () => ({
    quantization: "16-bit",
  }));
  r.take(String.raw`\b(vulkan|rocm|sycl|cuda)\b`, (word) => ({ backend: backendWords[word.toLowerCase()] }));
  const cache = (/** @type {string} */ type) => ({ kv_cache: type.toLowerCase().replace(/^q\d$/, "$&_0") });
  r.take(String.raw`\b(q[4-8](?:_[01])?|iq4_nl|fp8|f16)[ -](?:kv(?:[ -]cache)?|cache)\b`, cache);
  r.take(String.raw`\bkv(?:[ -]cache)?(?: at| in|:| ?=)? ?(q[4-8](?:_[01])?|iq4_nl|fp8|f16)\b`, cache);
}

/**
 * Reads a switch as "off" or "on".
 * @param {Reader} r
 * @param {string} field
 * @param {string} name
 */
function readSwitch(r, field, name) {
  r.take(String.raw`\b(?:${NOT}${name}|${name}(?::| ?=| is| was)? ?(?:turned )?(?:off|disabled))\b`, () => ({
    [field]: "off",
  }));
  r.take(String.raw`\b${name}\b`, () => ({ [field]: "on" }));
}

/** What says why a figure is low, or rules a cause out. @param {Reader} r */
function readCircumstances(r) {
  /** @type {string[]} */
  const flags = [];
  // The flags that name a model are left for the names to be read from.
  r.take(
    String.raw`(?<![^\s(])(--?(?!(?:m|hf|model)\b)[a-z][a-z_-]*(?:[ =](?!-|[\d.,]+ ?${RATE})[\w./:]+(?:,[\d.]+)*)?)`,
    (flag) => {
      flags.push(flag.replace(/\.$/, ""));
      return {};
    },
  );
  r.note("flags", flags.join(" "));
  readSwitch(r, "flash_attention", "flash[ -]att(?:entio)?n");
  readSwitch(r, "rebar", "(?:re-?bar|resi[sz]e?able bar)");
  r.take(String.raw`(?<!\bcontext )\b(windows|wsl2?|linux|ubuntu)\b(?: 1[01]\b)?`, (name) => ({
    system: /^w/i.test(name) ? "Windows" : "Linux",
  }));
  r.take(
    String.raw`\b(?:100% (?:on (?:the )?)?GPU|(?:fully|all(?: the)? layers(?: are)?) (?:offloaded(?: to)?|on)(?: the)?(?: (?:GPU|card))?|${NOT}(?:CPU )?offload(?:ing)?)\b`,
    () => ({ offload: "0" }),
  );
  r.take(
    String.raw`\b(?:\d+% ?\/ ?\d+% CPU\/GPU|\d+% (?:on (?:the )?)?CPU|CPU offload(?:ing)?|partial(?:ly)? offload(?:ed)?)\b`,
    () => ({ offload: "1" }),
  );
  r.take(String.raw`\b(b\d{4,5})\b`, (runtime_version) => ({ runtime_version }));
}

/** What is left that could change a verdict: an amount, or a word for another way of running. @param {string} text */
function leftovers(text) {
  const telling =
    /[$€£]?[\p{L}\d][^\s\0,;()]*(?:,\d+)*(?: (?:tokens?|layers?|ms|s|seconds?|w|watts?|gb|cards?|gpus?)\b)?/giu;
  const found = text.match(telling) ?? [];
  return found
    .filter((word) => /\d|^(offload|overclock|undervolt|cluster)/i.test(word))
    .map((word) => word.replace(/[.:!?]+$/, ""));
}

/**
 * Makes the reader. It gives the fields that a text states, those that it states in several ways, and what it left.
 * @param {Estimates} known
 */
export function reader(known) {
  const mentions = Mentions.from(known);
  return (/** @type {string} */ text) => {
    const r = new Reader(text);
    readCircumstances(r);
    readSettings(r);
    r.takeNames("runtime", mentions.runtimes(r.text));
    const models = mentions.models(r.text);
    r.takeNames(
      "model",
      models.filter((m) => m.known || /^\D/.test(m.text) || !models.some((other) => other.known)),
    );
    for (const { file } of models) r.note("quantization", file);
    // In "4-bit AWQ", the format says more than the width.
    const files = mentions.files(r.text);
    const formats = files.filter(({ text }) => !/bit|^int\d$/i.test(text));
    r.takeNames("quantization", formats.length > 0 ? formats : files);
    for (const file of files) r.strike(file);
    const devices = mentions.devices(r.text);
    r.takeNames("device", devices);
    for (const { count } of devices) r.note("count", count);
    for (const step of [readTimes, readSpeeds, readWorkload, readMethod]) step(r);
    const readings = [...r.readings].map(([field, values]) => ({ field, values: [...values] }));
    return {
      stated: Object.fromEntries(
        readings.filter(({ values }) => values.length === 1).map(({ field, values }) => [field, values[0]]),
      ),
      ambiguous: readings.filter(({ values }) => values.length > 1),
      unread: leftovers(r.text),
    };
  };
}

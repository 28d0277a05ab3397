/** Finds where a sentence names a model, a machine, a file or a runtime. The resolver says which one. No DOM. */
import { packaging } from "go:names";
import { hasDigit, namesOf, once } from "../names/words.js";

/** @typedef {{ start: number, end: number, text: string }} Span */

const TOKEN = /[\p{L}\p{N}](?:[\p{L}\p{N}_+×/-]|[.:](?=[\p{L}\p{N}]))*/gu;
const MODEL_SIZE = /(^|[-:_])(\d+x|[ae])?\d+(\.\d+)?b\b/i;
const SPEED = /^[\d.,]+k?(t|tk|tok(en)?s?)(\/|ps$)/i;
/** What tells the variants of an Apple chip apart, where it follows the name. */
const CORES = /^(?:,| with)? \(?\d\d?[- ]cores?(?: gpu)?\)?(?: \d+ ?gb\b)?/i;
const MEMORY = /^\d+gi?b?$/;
const AMOUNT_GOES_ON = /^([.,]\d| ?(tok|tk|t\/|tps|ms\b|users?|dollars|usd|%|runs|w\b|watts|bits?\b))/i;
const FILE = /^(ud-)?(i?q\d\w*|[bm]?x?f(p|loat)?\d+|nvfp4|int\d|awq|gptq|w\da\d+|\d+-?bits?|exl\d|\d(\.\d+)?bpw)$/i;
const LABELLED = /\b(prefill|decode|generation|processing|rate|pp\d*|tg\d*|prompt|context|output):? ?$/i;
const COUNT_WORDS = new Map(
  Object.entries({ dual: 2, pair: 2, triple: 3, quad: 4 }).concat(
    "one two three four five six seven eight nine ten eleven twelve".split(" ").map((word, i) => [word, i + 1]),
  ),
);
const COUNT_WORD = [...COUNT_WORDS.keys(), "single"].join("|");
/** A bare number, such as 3090, is a device only after one of these. */
const INTRODUCED = new RegExp(
  String.raw`(^|[,;:(\n|@+&\0]|\b(an?|my|the|on|of|with|and|or|plus|vs\.?|\d ?[x×]?|${COUNT_WORD})) ?$`,
  "i",
);
const SMALL_WORDS = new RegExp(`^(a|and|at|for|in|is|it|my|of|on|per|the|to|with|x|total|${COUNT_WORD})$`);
/** What may follow a model's size, beside the words for its packaging. */
const AFTER_SIZE = ["coder", "vl"];

/** @param {string} text @returns {Span[]} */
const tokensOf = (text) =>
  [...text.matchAll(TOKEN)].map((m) => ({ start: m.index, end: m.index + m[0].length, text: m[0] }));
/** @param {string} text @returns {string[]} */
const pieces = (text) => text.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];

/**
 * Each run of words that starts where begins says, and lasts while goesOn does.
 * @param {string} text
 * @param {(word: Span) => unknown} begins
 * @param {(word: Span, soFar: string) => unknown} goesOn
 */
function runsOf(text, begins, goesOn) {
  /** @type {Span[]} */
  const runs = [];
  for (const word of tokensOf(text)) {
    const last = runs.at(-1);
    if (last && text.slice(last.end, word.start) === " " && goesOn(word, last.text))
      Object.assign(last, { end: word.end, text: text.slice(last.start, word.end) });
    else if (begins(word)) runs.push(word);
  }
  return runs;
}

/**
 * Makes one machine of the cards that a plus sign joins. With "and" between them, they may be two claims.
 * @template {Span & {count: number}} Device
 * @param {string} text
 * @param {Device[]} devices
 */
function joined(text, devices) {
  const counted = (/** @type {Device} */ d) => (d.count ? `${d.count}x ${d.text}` : d.text);
  /** @type {Device[]} */
  const machines = [];
  for (const next of devices) {
    const last = machines.at(-1);
    if (last && /^ ?(\+|&|plus) ?(an? )?$/i.test(text.slice(last.end, next.start)))
      Object.assign(last, { end: next.end, text: `${counted(last)} + ${counted(next)}`, count: 0 });
    else machines.push(next);
  }
  return machines;
}

/** @param {Estimates} known */
export function from({ names, tables }) {
  const modelNames = once(() => tables.models.flatMap((m) => [...namesOf(m), ...(m.fine_tunes ?? [])]).map(pieces));
  const families = once(
    () =>
      new Set(
        modelNames()
          .map(([first]) => first)
          .filter((word) => word?.length > 2),
      ),
  );
  const modelWords = once(() => new Set([...modelNames().flat(), ...packaging]));
  const deviceWords = once(
    () => new Set(pieces(tables.devices.flatMap((d) => [...namesOf(d), d.vendor, ...(d.sold_in ?? [])]).join(" "))),
  );

  /** @param {string} text */
  const runtimes = (text) =>
    [...text.matchAll(/\b(?:ik_)?llama[. _-]?cpp\b|\blm ?studio\b|\b[a-z][\w-]{2,}\b/gi)].flatMap((m) => {
      const name = /^llama(-?\d.*)?$/i.test(m[0]) ? undefined : names.runtime(m[0])?.name;
      return name ? { start: m.index, end: m.index + m[0].length, text: name } : [];
    });

  /** A size with a kind, as "30B coder", may suit just one model. @param {string} text */
  function onlyHit(text) {
    const hits = /^\d+b [a-z]+$/i.test(text)
      ? names.search(text).flatMap((hit) => (hit.kind === "model" ? hit.entry : []))
      : [];
    return hits.length === 1 ? hits[0] : undefined;
  }

  /** Each under the catalog's name, or else as written. @param {string} text */
  function models(text) {
    const begins = (/** @type {Span} */ w) =>
      MODEL_SIZE.test(w.text) || families().has(pieces(w.text.replace(/.*\//, ""))[0]);
    const goesOn = (/** @type {Span} */ w, /** @type {string} */ soFar) => {
      const word = w.text.toLowerCase();
      if (MODEL_SIZE.test(word)) return !MODEL_SIZE.test(soFar) || /^a\d/.test(word);
      if (/^\d(\.\d)?$/.test(word)) return !hasDigit(soFar) && !AMOUNT_GOES_ON.test(text.slice(w.end));
      if (/^[a-z]\d(\.\d)?$/.test(word)) return !hasDigit(soFar) && !FILE.test(word);
      return (
        !hasDigit(word) &&
        !SMALL_WORDS.test(word) &&
        modelWords().has(word) &&
        (!MODEL_SIZE.test(soFar) || packaging.includes(word) || AFTER_SIZE.includes(word))
      );
    };
    return runsOf(text, begins, goesOn).flatMap((run) => {
      const { model = onlyHit(run.text), fineTune, candidates, quantization } = names.findModel(run.text);
      if (!model && !MODEL_SIZE.test(run.text) && !(candidates.length > 0 && hasDigit(run.text))) return [];
      return {
        ...run,
        text: model && !fineTune ? model.name : run.text,
        file: quantization?.id,
        known: Boolean(model),
      };
    });
  }

  /** Each with the count that stands beside it. @param {string} whole */
  function devices(whole) {
    // The count of "2x3090" or "3090x2" is blanked in place, and read from the whole text below.
    const text = whole.replace(/\b\d{1,2}[x×](?=[a-z\d])|(?<=\d{3})[x×]\d\b/gi, (count) => "\0".repeat(count.length));
    const isPart = (/** @type {Span} */ w, soFar = "") => {
      const word = w.text.toLowerCase().replace(/(?<=\d)s$/, "");
      if (SPEED.test(word)) return false;
      if (MEMORY.test(word) || (/^\d+$/.test(word) && /^ gi?b\b/i.test(text.slice(w.end))))
        return soFar && !/^( gi?b)?( of)? (system )?(ram|ddr)/i.test(text.slice(w.end));
      if (/^\d+$/.test(word)) {
        const numbered = /\d{3}|[a-z]\d/i.test(soFar);
        if (numbered || AMOUNT_GOES_ON.test(text.slice(w.end)) || (word.length < 3 && !soFar)) return false;
        const before = text.slice(0, w.start);
        if (soFar) return true;
        if (!INTRODUCED.test(before) || LABELLED.test(before)) return false;
      }
      return (
        !SMALL_WORDS.test(word) &&
        !/^\d+[xk]$|^x\d$/.test(word.slice(0, 4)) &&
        pieces(word).every((piece) => deviceWords().has(piece))
      );
    };
    const found = runsOf(text, isPart, isPart).flatMap((words) => {
      const [cores = ""] = CORES.exec(text.slice(words.end)) ?? [];
      const run = { ...words, end: words.end + cores.length, text: words.text + cores };
      const { device, memoryGB, candidates } = names.findMachine(run.text);
      const isBranded = /^(rtx|gtx|rx) ?\d{3}/i.test(run.text);
      if (!device && !isBranded && !(candidates.length > 0 && /[a-z]\d|\d{4}|mac/i.test(run.text))) return [];
      const before = /\b(?:(\d{1,2}) ?[x×]? ?|([a-z]+)(?: of)? )$/i.exec(whole.slice(0, run.start));
      const after = /^ ?[x×] ?(\d{1,2})\b/i.exec(whole.slice(run.end));
      const leading = Number(before?.[1]) || COUNT_WORDS.get(before?.[2]?.toLowerCase() ?? "");
      return {
        start: run.start - (leading && before ? before[0].length : 0),
        end: run.end + (after?.[0].length ?? 0),
        text: device && !memoryGB ? device.short_name : run.text,
        count: leading === 1 ? 0 : leading || Number(after?.[1]),
        isHost: device?.kind === "cpu",
        known: Boolean(device) || hasDigit(run.text),
      };
    });
    // A card's host, or the computer that holds a chip, is no second device.
    const main = found.filter((d) => d.known && !d.isHost);
    return main.length > 0 ? joined(whole, main) : found;
  }

  /** @param {string} text */
  const files = (text) =>
    tokensOf(text.replace(/\b(\d{1,2}) (bits?)\b/gi, "$1-$2"))
      .filter((word) => FILE.test(word.text))
      .map((word) => ({
        ...word,
        text: /bit|^q\d$/i.test(word.text) ? word.text : (names.quantization(word.text)?.id ?? word.text),
      }));

  return { runtimes, models, devices, files };
}

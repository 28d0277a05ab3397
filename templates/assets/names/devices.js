/** Finds a device among typed words, as internal/catalog/devicenames.go does. No DOM. */
import { deviceSpacing, idleWords, machineTidying, makerWords, mostCandidates, seriesWords } from "go:names";
import {
  distinct,
  fields,
  hasDigit,
  is,
  isSubset,
  leadingNumber,
  namesOf,
  narrowed,
  rewriter,
  words,
} from "./words.js";

/** @typedef {{device: CatalogDevice, words: string[]}} DeviceName */

const MAKERS = new Map(Object.entries(makerWords));
const MEBIBYTES = new RegExp(is.mebibytes, "g");
const tidy = rewriter(machineTidying);
const space = rewriter(deviceSpacing);

export const tidyMachine = (/** @type {string} */ text) =>
  tidy(text.toLowerCase()).replace(MEBIBYTES, (size) => `${Math.round(leadingNumber(size) / 1024)}gb`);
export const deviceWords = (/** @type {string} */ tidied) =>
  fields(space(tidied)).filter((word) => !idleWords.includes(word));
export const isSize = (/** @type {string} */ word) => is.sizeWord.test(word);
export const floats = (/** @type {string} */ word) => is.floatingWord.test(word);
export const isModelNumber = (/** @type {string} */ word) => hasDigit(word) && !floats(word) && !word.startsWith("cpu");
const statedSize = (/** @type {string[]} */ typed) => leadingNumber(typed.find(isSize));
const isTelling = (/** @type {string} */ word) =>
  MAKERS.has(word) || word === "pcie" || seriesWords.includes(word) || is.variantWord.test(word);

/**
 * The size sold of which a tool may report gb, or 0.
 * @param {CatalogDevice} d
 * @param {number} gb
 */
export function soldNear(d, gb) {
  const sizes = [d.memory_gb, ...(d.other_memory_gb ?? [])];
  return sizes.includes(gb) ? gb : (sizes.find((size) => gb < size && gb > 0.92 * size) ?? 0);
}

/**
 * Whether the device is by a maker that the words name, if they name any.
 * @param {CatalogDevice} d
 * @param {string[]} typed
 */
export function madeBy(d, typed) {
  const makers = typed.flatMap((word) => MAKERS.get(word) ?? []);
  return makers.length === 0 || !d.vendor || d.kind === "cpu" || makers.includes(d.vendor.toLowerCase());
}

const soldIn = (/** @type {CatalogDevice} */ d, /** @type {string} */ product) =>
  !product || (d.sold_in ?? []).some((line) => words(line).join(" ").startsWith(product));

export class DeviceNames {
  /** @param {CatalogDevice[]} devices */
  constructor(devices) {
    /** @type {DeviceName[]} */
    this.all = [];
    /** @type {Map<CatalogDevice | undefined, string[]>} */
    this.vocabulary = new Map();
    for (const device of devices) {
      const names = namesOf(device).map((name) => deviceWords(tidyMachine(name)));
      this.vocabulary.set(device, distinct([...words(device.family), ...names.flat()]));
      for (const all of names) {
        const needed = all.filter((word) => !MAKERS.has(word) && !seriesWords.includes(word));
        if (all.length > 0)
          this.all.push({ device, words: needed.length < 2 && !needed.some(hasDigit) ? all : needed });
      }
    }
    this.held = new Set(this.all.flatMap((name) => name.words));
    const lines = distinct(devices.flatMap((d) => d.sold_in ?? [])).map(words);
    this.products = [...lines.map((line) => line.join(" ")), ...lines.map((line) => line[0])];
  }

  /** @param {CatalogDevice | undefined} d */
  knows(d) {
    const own = this.vocabulary.get(d) ?? [];
    return (/** @type {string} */ word) => own.includes(word);
  }

  /**
   * The one device that the words name, or else those that they may mean.
   * @param {string[]} stated
   * @returns {{device: CatalogDevice | undefined, candidates: CatalogDevice[]}}
   */
  match(stated) {
    const one = (/** @type {CatalogDevice} */ device) => ({ device, candidates: [] });
    const some = (/** @type {CatalogDevice[]} */ candidates) => ({ device: undefined, candidates });
    const text = ` ${stated.join(" ")} `;
    const product = this.products.find((phrase) => phrase && text.includes(` ${phrase} `)) ?? "";
    const rest = product ? fields(text.replace(` ${product} `, " ")) : stated;
    const isPlural = (/** @type {string} */ word) => word.endsWith("s") && hasDigit(word) && !this.held.has(word);
    const typed = rest.map((word) => (isPlural(word) ? word.slice(0, -1) : word));

    let found = this.named(typed);
    if (found.length === 0 && typed.includes("maxq"))
      found = this.named(typed.map((word) => word.replaceAll("maxq", "laptop")));
    if (rest.some(isPlural)) found = distinct([...found, ...this.named([...typed, "super"])]);
    if (found.length > 1) return some(found);
    const wider = this.containing(typed, product);
    const [d] = found;
    if (!d) {
      const settled =
        wider.length === 1 && typed.some(isModelNumber) && typed.some(isSize) && this.lacksOnlyAmounts(wider[0], typed);
      return settled ? one(wider[0]) : some(wider);
    }
    if (!soldIn(d, product) && d.kind !== "gpu" && wider.length > 0) return some(wider);
    const size = statedSize(typed);
    if (size === 0 || soldNear(d, size) > 0) return one(d);
    const sized = wider.find(
      (other) => other.form === d.form && other.kind === "gpu" && typed.filter(isSize).some(this.knows(other)),
    );
    // The size may be all that tells a laptop's GPU from the card.
    const laptop = d.form === "desktop" && wider.find((other) => other.form === "laptop" && soldNear(other, size) > 0);
    return !sized && laptop ? some([laptop, d]) : one(sized ?? d);
  }

  /**
   * @param {CatalogDevice} d
   * @param {string[]} typed
   */
  lacksOnlyAmounts(d, typed) {
    const met = (/** @type {string} */ word) => typed.includes(word) || (hasDigit(word) && floats(word));
    return (
      soldNear(d, statedSize(typed)) > 0 &&
      this.all.some((n) => n.device === d && n.words.every(met) && this.standsIn(n, typed))
    );
  }

  /**
   * The devices with a whole name among the words. A longer name hides one inside it, and a card hides its host.
   * @param {string[]} typed
   */
  named(typed) {
    const whole = this.all.filter((n) => isSubset(n.words, typed) && this.standsIn(n, typed));
    const shown = whole.filter(
      (n) => !whole.some((longer) => longer.words.length > n.words.length && isSubset(n.words, longer.words)),
    );
    const kind = ["gpu", "unified", "cpu"].find((kind) => shown.some((n) => n.device.kind === kind));
    return distinct(shown.map((n) => n.device).filter((d) => d.kind === kind));
  }

  /**
   * Whether the name's words stand together, with no word beside them that makes it another device.
   * @param {DeviceName} name
   * @param {string[]} typed
   */
  standsIn({ device, words: own }, typed) {
    const known = this.knows(device);
    /** @type {string[][]} */
    const phrases = [[]];
    for (const word of typed) {
      if (known(word) || floats(word) || isTelling(word)) phrases[0].push(word);
      else phrases.unshift([]);
    }
    const isForeign = (/** @type {string} */ word) =>
      !MAKERS.has(word) && isTelling(word) && !known(word) && (word !== "pcie" || known("sxm"));
    return (
      this.suitsForm(device, typed) &&
      phrases.some(
        (phrase) =>
          own.every((word) => floats(word) || phrase.includes(word)) &&
          !phrase.some(isForeign) &&
          madeBy(device, phrase),
      )
    );
  }

  /**
   * Keeps a laptop's GPU from being taken for the desktop card.
   * @param {CatalogDevice} d
   * @param {string[]} typed
   */
  suitsForm(d, typed) {
    return !typed.includes("laptop") || d.kind !== "gpu" || d.form === "laptop" || this.knows(d)("laptop");
  }

  /**
   * The devices whose names hold all the telling words that were typed.
   * @param {string[]} typed
   * @param {string} product
   */
  containing(typed, product) {
    const numbers = typed.filter(isModelNumber);
    const others = typed.filter(
      (word) =>
        !isModelNumber(word) &&
        !floats(word) &&
        word !== "with" &&
        !MAKERS.has(word) &&
        (this.held.has(word) || seriesWords.includes(word)),
    );
    const known = numbers.filter((word) => this.held.has(word));
    const anchored = known.length > 0 || product !== "";
    if (!anchored && (numbers.length > 0 || others.length === 0)) return [];
    const size = statedSize(typed);
    const devices = distinct(this.all.map((n) => n.device)).filter((d) =>
      (anchored ? known : others).every(this.knows(d)),
    );
    const found = narrowed(devices, [
      (d) => others.every(this.knows(d)),
      (d) => soldIn(d, product),
      (d) => this.suitsForm(d, typed),
      (d) => madeBy(d, typed),
      (d) => size > 0 && soldNear(d, size) > 0,
    ]);
    // A chip stands for its variants.
    const chips = found.filter(
      (d) =>
        d.kind !== "unified" || !found.some(({ id }) => d.id.startsWith(`${id}-`) && floats(d.id.slice(id.length + 1))),
    );
    if (chips.length > mostCandidates)
      chips.sort(({ released: a = "" }, { released: b = "" }) => Number(b > a) - Number(b < a));
    return chips.slice(0, mostCandidates);
  }
}

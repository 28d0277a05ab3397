/** Reads the names of quantizations and KV types, as internal/catalog/quantizations.go does. No DOM. */
import { longestName, widthRules } from "go:names";
import { fields, indexOf, is, near, plainKey } from "./words.js";

const BREAKS = new RegExp(is.widthBreaks, "g");

/**
 * @param {CatalogQuantization[]} quantizations
 * @param {CatalogKVType[]} kvTypes
 */
export function from(quantizations, kvTypes) {
  const known = indexOf(quantizations, plainKey);
  const caches = indexOf(kvTypes, plainKey);
  const quantization = (/** @type {string} */ name) => known.get(plainKey(name));

  /**
   * Also makes an assumed one from an unknown name that states its width.
   * @param {string} name
   * @returns {CatalogQuantization | undefined}
   */
  function quantizationOrWidth(name) {
    if (quantization(name) || name.length > longestName) return quantization(name);
    const id = name.trim();
    const text = id.toLowerCase().replace(BREAKS, " ");
    const exact = is.exactWidth.exec(text);
    for (let parts = fields(text); !exact && parts.length > 2; parts = parts.slice(1)) {
      const like = quantization(parts.slice(1).join(" "));
      if (like) return { ...like, id, aliases: undefined, assumed: true };
    }
    const stated = Number((exact ?? is.nominalWidth.exec(text))?.slice(1).find(Boolean));
    const rule = widthRules.find(({ pattern }) => new RegExp(pattern).test(text));
    if (!rule || !(stated >= 1 && stated <= 32)) return undefined;
    const bits = exact || stated >= 16 ? stated : Math.round(100 * (stated + rule.scale_bits)) / 100;
    const output = rule.output_bits > bits ? rule.output_bits : 0;
    return { id, family: rule.family, bits_per_weight: bits, output_bits: output, shared_bits: 0, assumed: true };
  }

  /**
   * The bits per cached value of one type, or of "K/V" types, or 0 if a type is unknown.
   * @param {string} kv
   */
  function kvBits(kv) {
    const [keys, values = keys] = kv.split(/\/(.*)/s, 2).map((type) => caches.get(plainKey(type))?.bits ?? 0);
    return keys && values && (keys + values) / 2;
  }

  /** The ids of one type or of "K/V" types, or the text itself if a type is unknown. @param {string} kv */
  function kvSpelling(kv) {
    const ids = kv.split("/").map((type) => caches.get(plainKey(type))?.id);
    return ids.every(Boolean) ? ids.filter((id, i) => id !== ids[i - 1]).join("/") : kv;
  }

  return {
    kvSpelling,
    quantization,
    quantizationOrWidth,
    kvBits,
    nearQuantizations: (/** @type {string} */ name) => near(known, plainKey(name)),
  };
}

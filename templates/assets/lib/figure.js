/** Shows the one estimate alike on every page. */
import { usual } from "go:predict";
import { make } from "./dom.js";
import { ROOT } from "./load.js";

export { commandFor } from "./command.js";

/** @param {{run?: string, result?: number}} figure */
export const runLink = ({ run, result }) => new URL(`runs/${run}.html#r${result || 1}`, ROOT).href;

/**
 * A measurement is bold and leads to its run, with its age. An estimate is italic, with its range.
 * @param {PredictRange | null} range
 * @returns {HTMLElement}
 */
export function figure(range) {
  if (!range) return make("span", { class: "figure muted" }, "–");
  const [shown, note] =
    range.basis === "measured"
      ? [make("a", { href: runLink(range) }, make("b", {}, range.text)), `measured, ${range.dated || "undated"}`]
      : [make("i", {}, range.text), range.range_text];
  return make("span", { class: "figure" }, shown, " ", make("small", {}, note));
}

/**
 * The address that opens Predict on the same case.
 * @param {Prediction} prediction
 */
export function predictLink({ case: c, offload }) {
  const unusual = (/** @type {number} */ value, /** @type {number} */ normal) => (value === normal ? "" : value);
  const fields = {
    model: c.model.id,
    quantization: c.quantization.id,
    device: c.device.id,
    count: unusual(c.count, 1),
    memory_gb: c.memory_gb === c.device.memory_gb && !c.device.other_memory_gb?.length ? "" : c.memory_gb || "",
    ram_gb: (offload && c.ram_gb) || "",
    ram_bandwidth_gb_s: offload && (!c.ram_gb || c.ram_bandwidth_gb_s !== usual.ramGBs) ? c.ram_bandwidth_gb_s : "",
    runtime: c.runtime,
    backend: c.backend,
    kv_cache: c.kv_cache === "f16" ? "" : c.kv_cache,
    flash_attention: c.flash_attention === "off" ? "off" : "",
    tensor_parallel: (c.count > 1 && c.tensor_parallel) || "",
    prompt: unusual(c.prompt_tokens, usual.prompt),
    output: unusual(c.output_tokens, usual.output),
    depth: unusual(c.context_depth, 0),
    concurrency: unusual(c.concurrency, 1),
    load: c.concurrency > 1 ? c.load : "",
  };
  const given = Object.entries(fields).flatMap(([name, value]) => (value === "" ? [] : [[name, String(value)]]));
  return new URL(`predict/index.html?${new URLSearchParams(given)}`, ROOT).href;
}

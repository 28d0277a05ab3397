/** The line that serves a case, as in internal/estimate/command.go. No DOM. */
import { commands, roomyContext } from "go:estimate";

const PLACEHOLDER = /\{(\w+)\}/g;
const word = (/** @type {string} */ text) => text.replace(/[^\w./-]+/g, "-");
const above = (/** @type {number} */ least, /** @type {number} */ n) => (n > least ? String(n) : "");

/**
 * It is empty if the case does not run, or no command is known for its runtime.
 * @param {Prediction} prediction
 */
export function commandFor({ case: c, kind, memory, offload }) {
  if (kind === "none" || !Object.hasOwn(commands, c.runtime)) return "";
  const roomy = Math.min(roomyContext, 256 * Math.floor(memory.longest_context / 256));
  const length = Math.ceil(Math.max(c.context_depth + c.prompt_tokens + c.output_tokens, roomy));
  const file = word(`${c.model.id || "model"}-${c.quantization.id}`);
  const shards = Math.max(c.tensor_parallel, 1);
  const asReleased =
    c.quantization.bits_per_weight === 16 || (c.model.expert_bits > 0 && c.quantization.shared_bits > 0);
  /** @type {Record<string, string>} */
  const values = {
    file,
    checkpoint: asReleased && c.model.hf_repo ? word(c.model.hf_repo) : `./${file}`,
    length: above(0, length),
    context: above(0, length * c.concurrency),
    users: above(1, c.concurrency),
    shards: above(1, shards),
    copies: above(1, Math.floor(c.count / shards)),
    ubatch: above(512, c.ubatch),
    kv: c.kv_cache.endsWith("f16") || c.kv_cache === "auto" ? "" : word(c.kv_cache),
    offload: offload?.flag ?? "",
  };
  return commands[c.runtime]
    .filter((part) => [...part.matchAll(PLACEHOLDER)].every(([, name]) => values[name]))
    .map((part) => part.replace(PLACEHOLDER, (_, name) => values[name]))
    .join(" ");
}

/** Writes a setup as the command that starts it, as in internal/estimate/command.go. No DOM. */
import { allLayers, cacheNames, mostInMachine, placeholder, quantizedBlock, usual } from "go:estimate";
import { requestsOf } from "./case.js";
import { publishes, weightsOf } from "./files.js";
import { programOf, write } from "./flags.js";
import { slotContext } from "./memory.js";
import { MTP } from "./speculation.js";
import { isFullWidth } from "./terms.js";

/** @typedef {import("./setup.js").Setup} Setup */
/** @typedef {import("./flags.js").Settings} Settings */

const above = (/** @type {number} */ least, /** @type {number} */ n) => (n > least ? String(n) : "");
const when = (/** @type {unknown} */ condition, /** @type {string} */ value) => (condition ? value : "");

/** @type {(s: Setup, all: Settings) => Settings} */
function ofGGML(s, all) {
  const c = s.case;
  const common = {
    ubatch: when(c.ubatch !== usual.pass.ggml, all.ubatch),
    cpu_moe_layers: above(0, c.cpu_moe_layers),
    shared_context: when(!s.dividesContext, "on"),
    split_mode: when(c.tensor_parallel > 1, "tensor"),
    "layers and tensors split at once": when(c.tensor_parallel > 1 && s.stages > 1, "yes"),
  };
  if (c.runtime === usual.managed) {
    const flash_attention = c.flash_attention === "on" ? "1" : "0";
    return {
      ...common,
      slot_context: String(slotContext(s, requestsOf(c))),
      spread: when(c.count > 1, "1"),
      flash_attention,
    };
  }
  const [keys, values = keys] = all.kv_cache.split("/");
  return {
    ...{
      ...common,
      server_context: String(c.server_context),
      flash_attention: c.flash_attention,
      tensor_split: c.tensor_split,
    },
    ...{
      batch: above(usual.pass.ggml, c.ubatch),
      kv_cache: keys,
      value_cache: values,
      text_only: when(all.repository, "on"),
    },
    gpu_layers: String(c.gpu_layers ?? (c.device.kind === "cpu" ? 0 : allLayers)),
  };
}

/** @type {(s: Setup) => Settings} */
function ofServer({ case: c, stages, replicas }) {
  const common = {
    ...{ server_context: String(c.server_context), tensor_parallel: above(1, c.tensor_parallel) },
    ...{ pipeline_parallel: above(1, stages), data_parallel: above(1, replicas) },
  };
  if (c.runtime !== usual.serving) return common;
  const splitsBlocks = c.tensor_parallel > 1 && c.model.expert_ffn % (quantizedBlock * c.tensor_parallel) > 0;
  const expert_parallel = when(splitsBlocks && !isFullWidth(c) && !c.model.expert_bits, "on");
  return { ...common, gpu_memory_utilization: String(c.gpu_memory_utilization), text_only: "on", expert_parallel };
}

/** @type {(s: Setup, all: Settings) => Settings} */
const ofMLX = ({ case: c }, all) => ({
  ...{ max_tokens: String(Math.max(usual.context, Math.ceil(c.output_tokens))), kept_prompts: all.slots },
  ...{ kv_bits: all.kv_cache, kv_cache: "" },
});

/** @type {(known: Knowledge, s: Setup) => Settings} */
function ofDraft(known, { draft, engine, case: c }) {
  if (!draft) return {};
  const [published, method = "", draft_tokens] = [publishes(known, c.model), draft.spelt[engine], String(draft.tokens)];
  let draft_model = "";
  if (draft.layers > 0 && (draft.name !== MTP || published.mtp === "separate")) {
    const word = draft.name === MTP ? "assistant" : draft.words[0];
    const listed = engine === "server" && published.draft_models?.find((name) => name.toLowerCase().includes(word));
    draft_model = listed || `${placeholder}draft-model${when(engine === "ggml", ".gguf")}`;
  }
  if (c.runtime === usual.serving)
    return {
      speculative_config: JSON.stringify({
        method,
        model: draft_model || undefined,
        num_speculative_tokens: draft.tokens,
      }),
    };
  return {
    speculative: when(engine !== "mlx" || draft.name !== "draft", method || draft.name),
    draft_model,
    draft_tokens,
  };
}

/**
 * The command, or else the setting that its runtime can't state. It has neither if the runtime's flags are not known.
 * @param {Knowledge} known
 * @param {Setup} s
 */
export function commandOf(known, s) {
  const [c, program] = [s.case, programOf(s.case.runtime)];
  if (!program) return { line: "", refused: "" };
  const all = {
    ...{ ...weightsOf(known, s), slots: String(c.slots), ubatch: String(c.ubatch) },
    kv_cache: when(c.kv_cache !== "f16", cacheNames[c.runtime]?.[c.kv_cache] ?? c.kv_cache),
    "several machines": when(c.count > mostInMachine || (c.count > 1 && c.interconnect === "network"), "yes"),
  };
  const ofEngine = { ggml: ofGGML, server: ofServer, mlx: ofMLX }[s.engine];
  return write(program, { ...all, ...ofEngine?.(s, all), ...ofDraft(known, s) });
}

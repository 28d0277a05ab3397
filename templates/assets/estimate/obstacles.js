/** Why a setup can't start, whatever its memory, as in internal/estimate/obstacles.go. No DOM. */
import { backends, mostSlots, usual } from "go:estimate";
import { count } from "../lib/numfmt.js";
import { drives } from "./backends.js";
import { context, modelLimit } from "./case.js";
import { commandOf } from "./command.js";
import { runsOn, runtimesFor } from "./defaults.js";
import { loads, publishes } from "./files.js";
import { slotContext } from "./memory.js";
import { wasRun } from "./placement.js";
import { shards } from "./setup.js";
import { MTP } from "./speculation.js";

/** @typedef {[string, Partial<OpenCase>] | undefined} Obstacle The reason, and what to leave open so that it can start. */

const anyFile = { quantization: undefined, size_gib: 0 };

/** An engine's 8-bit KV cache. @param {string} engine */
export const narrowCache = (engine) => (engine === "server" ? "fp8" : "q8_0");

/** @param {PredictCase} c */
export const deviceName = (c) => c.device.short_name || "this device";

/** @param {import("./correct.js").Corrected} m @returns {Obstacle} */
export function obstacle(m) {
  const { setup: s, case: c } = m;
  const { runtime, model } = c;
  const [q, limit] = [m.requests(), modelLimit(model)];
  const [each, work] = [slotContext(s, q), context(q)];
  const anyContext = { server_context: 0, slots: 0 };
  if (c.refusal) return [c.refusal, { refusal: "" }];
  if (each < work)
    return [
      `Each request gets ${count(each)} tokens of the server's context, and this one needs ${count(work)}.`,
      anyContext,
    ];
  if (work > limit && !wasRun(m, work))
    return [
      `The model holds at most ${count(limit)} tokens, and this request needs ${count(work)}.`,
      { prompt_tokens: usual.prompt, output_tokens: usual.output, context_depth: 0, server_context: limit, slots: 1 },
    ];
  if (s.engine === "server" && each > limit && !wasRun(m, each))
    return [
      `${runtime} refuses a context past the model's limit of ${count(limit)} tokens.`,
      { server_context: limit },
    ];
  if (s.engine === "ggml" && c.slots > mostSlots) return [`${runtime} has at most ${mostSlots} slots.`, anyContext];
  if (m.ownRuns().length > 0) return undefined;
  return softwareObstacle(m) ?? settingObstacle(m);
}

/**
 * Finds a runtime, backend, file and device that don't go together.
 * @param {import("./correct.js").Corrected} m @returns {Obstacle}
 */
function softwareObstacle({ known, setup: s, case: c }) {
  const [{ runtime, device, backend }, { seen }] = [c, known.tables];
  if (!loads(known, runtime, c.quantization)) {
    const [able] = runtimesFor(known, { ...c, runtime: "", gpu_layers: undefined, cpu_moe_layers: 0 });
    return [
      `${runtime} can't load ${c.quantization.id} weights; use ${able}, or leave the quantization open.`,
      anyFile,
    ];
  }
  if (
    !runsOn(known, runtime, device) ||
    (s.engine === "server" && backend === "CUDA" && !device.matrix_units && device.id)
  )
    return [`${runtime} does not run on ${deviceName(c)}.`, { ...anyFile, runtime: "", backend: "" }];
  if (!drives(backend, device)) return [`The ${backend} backend does not run on ${deviceName(c)}.`, { backend: "" }];
  if (!known.names.runtime(runtime) && !seen[`runtime=${runtime}`])
    return [
      `No run uses the runtime ${runtime} or one like it; try llama.cpp, Ollama, vLLM, SGLang or MLX.`,
      { runtime: "", backend: "" },
    ];
  if (!backends.includes(backend) && !seen[`engine=${s.engine} backend=${backend}`])
    return [`No run uses the backend ${backend}; try CUDA, ROCm, Vulkan, Metal, SYCL or CPU.`, { backend: "" }];
  return undefined;
}

/**
 * Finds a setting that the runtime or the model does not have.
 * @param {import("./correct.js").Corrected} m @returns {Obstacle}
 */
function settingObstacle({ known, setup: s, case: c }) {
  const [{ runtime, model }, { seen }] = [c, known.tables];
  if (s.offloaded && s.engine !== "ggml")
    return [`Offload is estimated only for llama.cpp and its kin, not for ${runtime}.`, { ...anyFile, runtime: "" }];
  if (s.engine === "server" && c.count > 1 && !shards(model, c.tensor_parallel))
    return [
      `${runtime} can't deal ${model.attention_heads} attention heads and ${model.full_kv_heads || 1} KV heads out among ${c.tensor_parallel} devices.`,
      { tensor_parallel: 0, pipeline_parallel: 0 },
    ];
  if (s.draft?.name === MTP && model.id && !publishes(known, model).mtp && !seen[`MTP model=${model.id}`])
    return [`${model.name} is not known to have an MTP head.`, { speculative: "" }];
  if (s.engine === "ggml" && c.flash_attention === "off" && known.names.kvBits(c.kv_cache.replace(/.*\//, "")) < 16)
    return [`${runtime} needs flash attention for a quantized value cache.`, { flash_attention: "on" }];
  if (c.kv_cache !== "f16" && ["kv_cache", "value_cache"].includes(commandOf(known, s).refused))
    return [`${runtime} has no ${c.kv_cache} KV cache.`, { kv_cache: narrowCache(s.engine) }];
  return undefined;
}

/** Words what an answer rests on, as in internal/estimate/words.go. No DOM. */
import { backends, usual } from "go:estimate";
import * as Numfmt from "../lib/numfmt.js";
import { drives } from "./backends.js";
import { context } from "./case.js";
import { holds, loads, runsOn, runtimesFor } from "./defaults.js";
import { GIB } from "./physics.js";
import { hostBytes } from "./placement.js";

/** @typedef {import("./correct.js").Corrected} Corrected */

const deviceName = (/** @type {PredictCase} */ c) => c.device.short_name || "this device";

/** @param {unknown[]} texts */
const sentences = (texts) => texts.filter((text) => typeof text === "string").filter(Boolean);

/**
 * Why nothing supports a figure, or "" if something does.
 * @param {Corrected} m
 */
export function declined(m) {
  const { known, setup: s } = m;
  const c = s.case;
  const { seen } = known.tables;
  if (m.ownRuns().length > 0) return "";
  if (!loads(known, c.runtime, c.quantization)) {
    const [able] = runtimesFor(known, { ...c, runtime: "", gpu_layers: undefined, cpu_moe_layers: 0 });
    return `${c.runtime} can't load ${c.quantization.id} weights; use ${able}, or leave the quantization open.`;
  }
  if (!runsOn(known, c.runtime, c.device)) return `${c.runtime} does not run on ${deviceName(c)}.`;
  if (!drives(c.backend, c.device)) return `The ${c.backend} backend does not run on ${deviceName(c)}.`;
  if (!known.names.runtime(c.runtime) && !seen[`runtime=${c.runtime}`])
    return `No run uses the runtime ${c.runtime} or one like it; try llama.cpp, Ollama, vLLM, SGLang or MLX.`;
  if (!backends.includes(c.backend) && !seen[`engine=${s.engine} backend=${c.backend}`])
    return `No run uses the backend ${c.backend}; try CUDA, ROCm, Vulkan, Metal, SYCL or CPU.`;
  return s.offloaded && s.engine !== "ggml"
    ? `Offload is estimated only for llama.cpp and its kin, not for ${c.runtime}.`
    : "";
}

/**
 * The defaults that decide the answer.
 * @param {OpenCase} asked
 * @param {Corrected} m
 */
export function assumed(asked, { case: c, setup: s }) {
  let parallelism = `each layer split across ${c.tensor_parallel} devices`;
  if (s.replicas > 1) parallelism = "a copy of the model on each device";
  else if (s.stages > 1) parallelism = "the layers dealt out among the devices";
  return sentences([
    !asked.quantization && c.quantization.id,
    !asked.runtime && c.runtime,
    !asked.memory_gb && c.device.other_memory_gb?.length && `the ${c.memory_gb} GB version`,
    !asked.tensor_parallel && c.count > 1 && parallelism,
    !asked.interconnect && c.tensor_parallel > 1 && `a link of ${c.interconnect} speed`,
    !asked.ram_bandwidth_gb_s &&
      s.offloaded &&
      c.ram_bandwidth_gb_s === usual.ramGBs &&
      `${usual.ramName} (${usual.ramGBs} GB/s)`,
  ]);
}

/**
 * Where the evidence is thin, which is where the range is wider.
 * @param {Corrected} m
 * @param {Prediction} a
 */
export function caveats(m, a) {
  const { case: c, setup: s } = m;
  const { seen } = m.known.tables;
  const [d, q, limit] = [c.device, m.requests(), c.model.max_context];
  const unmeasured = seen.runs && m.ownRuns().length === 0;
  const byFamily =
    d.family && seen[`family=${d.family}`]
      ? "; it is judged by others of its architecture."
      : " or its architecture, so the range is wide.";
  return sentences([
    !seen.runs && "This site has no usable runs, so these figures rest on the stated priors alone.",
    unmeasured && !seen[`device=${d.id}`] && `No run uses ${deviceName(c)}${byFamily}`,
    unmeasured && !seen[`model=${c.model.id}`] && "No run uses this model; it is judged by its shape.",
    unmeasured && !seen[`runtime=${c.runtime}`] && `No run uses ${c.runtime}; it is judged by runtimes like it.`,
    unmeasured &&
      !seen[`engine=${s.engine} backend=${c.backend}`] &&
      `No run uses ${c.backend} with a runtime like this one.`,
    q.users > 1 &&
      !seen[`users family=${d.family} engine=${s.engine}`] &&
      "Batching is not measured on a device like this one with such a runtime.",
    s.stages > 1 && "Several devices take the layers in turn, which adds memory but no decode speed.",
    a.queued > 0 &&
      `The KV cache holds ${Numfmt.count(q.users - a.queued)} of the ${Numfmt.count(q.users)} users at once, so the others queue.`,
    c.speculative &&
      m.ownRuns().length === 0 &&
      seen.speculation &&
      "Speculation's gain is that of the runs that used it, and depends on the text.",
    c.speculative && !seen.speculation && "No run uses speculation, so its gain is a prior.",
    s.offloaded && !holds(m, q) && "By the arithmetic, this split leaves too much on the card.",
    s.offloaded &&
      c.ram_gb > 0 &&
      hostBytes(s, q) > c.ram_gb * GIB &&
      "This split needs more RAM than there is, and reading from disk is far slower.",
    !c.memory_gb && "The device's memory is not known, so the fit was not checked.",
    c.quantization.assumed && `The catalog lacks ${c.quantization.id}, so its width is taken from its name.`,
    limit > 0 && context(q) > limit && `The context is longer than the model's limit of ${Numfmt.count(limit)} tokens.`,
    unmeasured && d.unverified?.includes("bandwidth_gb_s") && "The catalog's bandwidth for this device is unverified.",
  ]);
}

const assuming = (/** @type {Prediction} */ a) => (a.assumed.length > 0 ? ` Assumed: ${a.assumed.join(", ")}.` : "");

/**
 * @param {Prediction} a
 * @param {Corrected} m
 */
export function tooBig(a, m) {
  const memory = m.setup.system.memory(context(m.requests()), 1);
  const [needed, usable] = [memory.needed, memory.usable].map((bytes) => Numfmt.text(bytes / GIB));
  const each = m.setup.replicas > 1 ? " for each copy" : "";
  return `It does not fit: it needs ${needed === usable ? "just over " : ""}${needed} GiB, and ${usable} GiB is usable${each}. It would fit with ${a.remedies.join(", or ")}.${assuming(a)}`;
}

/**
 * One line on what the figures rest on, and why any is missing.
 * @param {Prediction} a
 */
export function basis(a) {
  const lead = a.decode_tps ?? a.prefill_tps;
  let text = "Predicted from physics and other setups' runs.";
  if (lead?.basis === "measured") text = `Measured in run ${lead.run} (${lead.dated}).`;
  else if (lead?.basis === "anchored")
    text = `Predicted; this setup is measured in run ${lead.run} (${lead.dated}), under other conditions.`;
  else if (a.nearest.length > 0)
    text = `Predicted; the nearest run is ${(a.nearest[0].decode ?? a.nearest[0].prefill)?.run}.`;
  if (a.offload) text += ` With ${a.offload.flag}, ${Numfmt.text(a.offload.ram_gib)} GiB lies in system RAM.`;
  const older = a.older.map((e) => `${e.version || "an unstated version"} (${e.dated}) gave ${e.decode?.text}`);
  return sentences([
    text + assuming(a),
    older.length > 0 && `Old or lone runs of this setup: ${older.join("; ")}.`,
    !a.prefill_tps && "No prefill without a prompt.",
    !a.decode_tps && "No decode without an output.",
    ...a.caveats,
  ]).join(" ");
}

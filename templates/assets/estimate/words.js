/** Words what an answer rests on, as in internal/estimate/words.go. No DOM. */
import { fastCaches, limits, placeholder, usual } from "go:estimate";
import * as Numfmt from "../lib/numfmt.js";
import { hasIdleCards } from "./cards.js";
import { modelLimit } from "./case.js";
import { commandOf } from "./command.js";
import { needed, weigh } from "./memory.js";
import { deviceName } from "./obstacles.js";
import { GIB } from "./physics.js";
import { holds } from "./placement.js";

/** @typedef {import("./correct.js").Corrected} Corrected */

/** A case's model and hardware: "Qwen3-8B Q4_K_M on 2× RTX 3090". @param {PredictCase} c */
export const titleOf = ({ model, quantization, device, count }) =>
  `${model.name || "Your model"} ${quantization.id} on ${count > 1 && !device.members ? `${count}× ` : ""}${device.short_name || "your device"}`;

/** @param {unknown[]} texts */
const sentences = (texts) => texts.filter((text) => typeof text === "string").filter(Boolean);

/**
 * The defaults that decide the answer.
 * @param {OpenCase} asked
 * @param {Corrected} m
 */
export function assumed(asked, { case: c, setup: s }) {
  let parallelism = `each layer split across ${c.tensor_parallel} devices`;
  if (s.replicas > 1) parallelism = `${Numfmt.count(s.replicas)} copies of the model`;
  else if (s.stages > 1) parallelism = "the layers dealt out among the devices";
  return sentences([
    !asked.quantization && c.quantization.id,
    !asked.runtime && c.runtime,
    !asked.backend &&
      s.engine === "ggml" &&
      c.device.kind !== "cpu" &&
      !["CUDA", "Metal"].includes(c.backend) &&
      `a ${c.backend} build`,
    !asked.memory_gb && !c.device.memory_gb && c.memory_gb > 0 && `${c.memory_gb} GB of RAM`,
    !asked.memory_gb && c.device.other_memory_gb?.length && `the ${c.memory_gb} GB version`,
    !asked.tensor_split && hasIdleCards(c) && `the ${deviceName(c)} alone, since more cards gain little or nothing`,
    !asked.tensor_parallel && c.count > 1 && parallelism,
    !asked.interconnect && c.tensor_parallel > 1 && `a link of ${c.interconnect} speed`,
    s.offloaded && c.ram_bandwidth_gb_s === usual.ramGBs && "RAM between DDR4-3200 and DDR5-6000",
    s.draft && !c.prompt_kind && !c.acceptance_rate && "a mix of prose and code",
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
  const [d, q, limit] = [c.device, m.requests(), modelLimit(c.model)];
  const { refused } = commandOf(m.known, s);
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
    s.draft && !seen.speculation && "No run uses speculation, so its gain is a prior.",
    c.server_context > 0 &&
      a.memory.context < Math.min(usual.context, limit) &&
      `Each conversation can hold only ${Numfmt.count(a.memory.context)} tokens.`,
    s.engine === "ggml" &&
      c.backend === "CUDA" &&
      c.flash_attention === "on" &&
      !fastCaches.includes(c.kv_cache) &&
      "Default CUDA builds have no flash attention for this cache type, and are then far slower.",
    refused && `No command is given, since ${c.runtime} has no flag for this: ${refused.replaceAll("_", " ")}.`,
    a.unknown_flags.length > 0 && `These flags are not known, and were left out: ${a.unknown_flags.join(" ")}.`,
    !c.memory_gb && "The device's memory is not known, so the fit was not checked.",
    c.quantization.assumed && `The catalog lacks ${c.quantization.id}, so its width is taken from its name.`,
    a.memory.context > limit && `The context is longer than the model's limit of ${Numfmt.count(limit)} tokens.`,
    unmeasured && d.unverified?.includes("bandwidth_gb_s") && "The catalog's bandwidth for this device is unverified.",
  ]);
}

const assuming = (/** @type {Prediction} */ a) => (a.assumed.length > 0 ? ` Assumed: ${a.assumed.join(", ")}.` : "");

/**
 * @param {Prediction} a
 * @param {Corrected} m
 */
export function tooBig(a, m) {
  const [q, s] = [m.requests(), m.setup];
  const h = weigh(s, q);
  const [wants, usable] = [needed(h), h.usable].map((bytes) => Numfmt.text(bytes / GIB));
  let lack = `it needs ${wants === usable ? "just over " : ""}${wants} GiB, and ${usable} GiB is usable${s.replicas > 1 ? " for each copy" : ""}`;
  if (a.offload && holds(m, q))
    lack = `it needs ${Numfmt.count(Math.ceil(a.offload.ram_gib + limits.systemRAM))} GB of system RAM`;
  else if (needed(h) <= h.usable && s.engine === "server")
    lack = `it needs ${wants} GiB, and the server takes ${m.case.gpu_memory_utilization} of ${usable} GiB`;
  else if (needed(h) <= h.usable) lack = "one of the cards gets more than it holds";
  return `It does not fit: ${lack}.${a.remedies.length > 0 ? ` It would fit with ${a.remedies.join(", or ")}.` : ""}${assuming(a)}`;
}

/** What leads an answer in which users wait for a slot or for memory, or "". @param {Prediction} a */
export const queueing = ({ queued, case: { concurrency } }) =>
  queued > 0
    ? `Only ${Numfmt.count(concurrency - queued)} of the ${Numfmt.count(concurrency)} users can be served at once, so the others queue.`
    : "";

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
    queueing(a),
    text + assuming(a),
    older.length > 0 && `Old or lone runs of this setup: ${older.join("; ")}.`,
    !a.prefill_tps && "No prefill without a prompt.",
    !a.decode_tps && "No decode without an output.",
    ...a.caveats,
  ]).join(" ");
}

/** What to do before the command is run. @param {Corrected} m @param {Prediction} a */
export const preparations = ({ case: c, setup: s }, a) =>
  sentences([
    a.memory.tight && tightness(s),
    ((c.device.members && c.tensor_split) || hasIdleCards(c)) &&
      `Give -ts in the order in which llama-server --list-devices shows the cards${hasIdleCards(c) ? ", with 0 for each that stays idle" : ""}.`,
    a.command.includes(placeholder) && `No download of this file is known, so put its path in place of ${placeholder}.`,
    a.command && c.runtime === usual.managed && "Quit any running Ollama first, or it keeps its own settings.",
  ]);

/** What may push a setup over that only just fits. @param {import("./setup.js").Setup} s */
function tightness({ system: w }) {
  if (!w.withheldBytes()) return "Memory is tight: a desktop or another program on the same device may push it over.";
  const limit = Math.floor(w.usableBytes() / w.count / 2 ** 20);
  return `Memory is tight: close other programs, and on an older macOS first run “sudo sysctl iogpu.wired_limit_mb=${limit}”.`;
}

/** The runtime and the file that a practitioner would pick, as in internal/estimate/defaults.go. No DOM. */
import { mostFilled, mostSqueezed, usual } from "go:estimate";
import { allocated } from "./allocate.js";
import { isForServers } from "./backends.js";
import { isOffloaded, modelLimit, requestsOf } from "./case.js";
import { fileOfWidth, isPublished, loads, publishes } from "./files.js";
import { fits, isRoomy, needed, weigh } from "./memory.js";
import { GIB, Weights } from "./physics.js";
import { engineOf } from "./setup.js";

/** @type {(known: Knowledge, runtime: string, d: CatalogDevice) => boolean} */
export function runsOn({ names }, runtime, d) {
  const vendors = names.runtime(runtime)?.vendors ?? [];
  return vendors.length === 0 || !d.vendor || vendors.includes(d.vendor.toLowerCase());
}

/**
 * The runtimes to try, the usual one first.
 * @param {Knowledge} known
 * @param {OpenCase} c
 */
export function runtimesFor(known, c) {
  if (c.runtime) return [c.runtime];
  const { device: d, quantization: file } = c;
  const vendor = d.vendor.toLowerCase();
  const names = [usual.local];
  if (d.kind !== "cpu" && !d.members && !isOffloaded(c) && !usual.tooOld.includes(d.family)) {
    if (isForServers(d) || (!file && c.concurrency > 1 && vendor === "nvidia" && d.matrix_units))
      names.unshift(usual.serving);
    else if (vendor === "apple" && !file && !c.speculative) names.unshift(usual.mac);
  }
  if (!file) return names;
  const able = [...names, usual.serving, usual.mac, ...known.tables.runtimes.map((r) => r.name)].filter((name) =>
    loads(known, name, file),
  );
  const here = able.filter((name) => runsOn(known, name, d));
  const hasFile = (/** @type {string} */ name) =>
    name !== usual.managed && file.bits_per_weight < 16 && isPublished(known, c.model, name, file);
  return [here.find(hasFile) ?? here[0] ?? able[0] ?? usual.local];
}

/** @type {(q: CatalogQuantization, d: CatalogDevice) => boolean} */
const suits = (q, d) => !usual.ownFiles[q.id] || usual.ownFiles[q.id] === d.vendor.toLowerCase();

/** Chooses the file by the model and one device. @type {(known: Knowledge, c: OpenCase, runtime: string) => CatalogQuantization | undefined} */
function fileFor(known, c, runtime) {
  if (c.quantization) return c.quantization;
  const common = fileOfWidth(known, c.model, runtime, c.bits || 4);
  if (c.bits || !common || engineOf(known.names, runtime) !== "server" || c.model.expert_bits > 0) return common;
  const hasCommon = isPublished(known, c.model, runtime, common) && suits(common, c.device);
  for (const bits of [8, 16]) {
    const wider = fileOfWidth(known, c.model, runtime, bits);
    if (!wider || !isPublished(known, c.model, runtime, wider)) continue;
    const hasRoom = new Weights(c.model, wider, 0).fileBytes() <= mostFilled * c.memory_gb * GIB;
    if (!hasCommon || (bits === 8 && isForServers(c.device) && hasRoom)) return wider;
  }
  return common;
}

/** The memory for one usual conversation, whatever is asked. @param {Knowledge} known @param {PredictCase} c */
export function conversing(known, c) {
  const chat = {
    ...{
      ...c,
      prompt_tokens: Math.min(usual.context, modelLimit(c.model)) - 2 * usual.output,
      output_tokens: usual.output,
    },
    ...{ context_depth: 0, concurrency: 1, server_context: 0, slots: 0, fills: false },
  };
  return weigh(allocated(known, chat, usual.context), requestsOf(chat));
}

/** A slightly narrower file, where the usual one just lacks room on one device. @param {Knowledge} known @param {PredictCase} c */
function squeezed(known, c) {
  const one = { ...c, count: c.device.members?.length ?? 1, tensor_parallel: 0, tensor_split: "" };
  const h = conversing(known, one);
  if (fits(h) || needed(h) > mostSqueezed * h.usable || c.size_gib > 0) return c.quantization;
  const narrower = usual.files.ggml[4]
    .flatMap((id) => known.names.quantization(id) ?? [])
    .find(
      (quantization) =>
        isPublished(known, c.model, c.runtime, quantization) && isRoomy(conversing(known, { ...one, quantization })),
    );
  return narrower ?? c.quantization;
}

/**
 * Gives a case the first runtime and file that are published and hold one conversation, and else the last.
 * @param {Knowledge} known
 * @param {OpenCase} c
 * @returns {PredictCase | undefined}
 */
export function choose(known, c) {
  const options = runtimesFor(known, c).flatMap((runtime) => {
    const quantization = fileFor(known, c, runtime);
    return quantization ? { ...c, runtime, quantization } : [];
  });
  const last = options.pop();
  if (!last) return undefined;
  const exists = (/** @type {PredictCase} */ { model, runtime, quantization, bits }) =>
    isPublished(known, model, runtime, quantization) &&
    suits(quantization, c.device) &&
    [4, 8].every(
      (narrower) =>
        narrower >= bits ||
        isPublished(known, model, runtime, fileOfWidth(known, model, runtime, narrower) ?? quantization),
    );
  const better = options.find((o) => (exists(o) || !publishes(known, c.model).downloads) && fits(conversing(known, o)));
  const maySqueeze =
    !c.quantization && c.bits <= 4 && !isOffloaded(c) && engineOf(known.names, last.runtime) === "ggml";
  return better ?? (maySqueeze ? { ...last, quantization: squeezed(known, last) } : last);
}

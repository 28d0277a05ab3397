/** One model on one machine: its question, its answer and its face, as in internal/site/grid. No DOM. */
import { goodSpeeds } from "go:grid";
import { usual } from "go:predict";
import * as Numfmt from "../lib/numfmt.js";

/**
 * @typedef {object} Cell
 * @property {CatalogModel} model
 * @property {GridMachine} machine
 * @property {PredictQuestion} question
 * @property {GridFace | null} [built] Its figures, where the build gave them.
 */

/** @type {Map<string, Prediction | null>} */
const answered = new Map();

/**
 * @param {CatalogModel} model
 * @param {GridMachine} machine
 * @param {{work: GridWork, bits: number}} view
 * @param {string} [quantization] A file that the reader named, in place of the usual one.
 * @returns {Cell}
 */
export function cellOf(model, machine, { work, bits }, quantization) {
  const { prompt_tokens, output_tokens, context_depth, concurrency } = work;
  const file = quantization ? { quantization } : { bits };
  const question = { model: model.id, ...machine, ...file, prompt_tokens, output_tokens, context_depth, concurrency };
  return { model, machine, question };
}

/**
 * The runs of its model or of its device must be loaded.
 * @param {Knowledge} predictor
 * @param {Cell} cell
 */
export function figuresOf(predictor, { question }) {
  const key = JSON.stringify(question);
  if (!answered.has(key)) answered.set(key, predictor.figures(question).prediction);
  return answered.get(key) ?? null;
}

/** Opens Predict on the same question. @param {Cell} cell */
export function addressOf({ question: q }) {
  const fields = [
    ["model", q.model],
    ["device", q.device],
    ["quantization", q.quantization],
    ["bits", q.bits],
    ["count", q.count, 1],
    ["memory_gb", q.memory_gb],
    ["ram_gb", q.ram_gb],
    ["ram_bandwidth_gb_s", q.ram_bandwidth_gb_s],
    ["prompt", q.prompt_tokens, usual.prompt],
    ["output", q.output_tokens, usual.output],
    ["depth", q.context_depth],
    ["concurrency", q.concurrency, 1],
  ];
  const given = fields
    .filter(([, value, normal]) => value && value !== normal)
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return `predict/index.html?${given.join("&")}`;
}

/**
 * @param {GridFace | null} prediction
 * @param {GridMetric} metric
 */
export function faceOf(prediction, { field, steps }) {
  const range = prediction?.[field];
  if (!range) return { text: prediction?.limit === "capacity" ? "too big" : "no figure", note: "", classes: "none" };
  const shade = steps.filter((step) => (steps[0] < steps[1] ? range.value >= step : range.value <= step)).length;
  const measured = range.basis === "measured";
  let note = measured ? (range.dated ?? "").replace(/.*(\d{4}-\d\d).*/, "$1") : "";
  if (prediction.offload) note = "with RAM";
  if (prediction.queued > 0) note = `${prediction.offload ? "RAM, " : ""}${Numfmt.count(prediction.queued)} queue`;
  const classes = `${measured ? "measured" : "estimated"} shade${shade}${prediction.offload ? " offload" : ""}`;
  return { text: range.text.replace(" tok/s", ""), note, classes };
}

/** @param {CatalogModel} model */
export const about = (model) =>
  model.experts > 1 ? `MoE, ${Numfmt.count(Math.max(model.active_params_b, 1))}B active` : "dense";

/**
 * What to run on a machine: the largest model at a good speed in its own memory, and any larger one with offload.
 * @param {Knowledge} predictor
 * @param {Cell[]} cells
 */
export function advise(predictor, cells) {
  const bySize = cells
    .toSorted((a, b) => b.model.total_params_b - a.model.total_params_b)
    .flatMap((cell) => figuresOf(predictor, cell) ?? []);
  for (const speed of goodSpeeds) {
    const fast = bySize.filter(({ decode_tps, queued }) => (decode_tps?.value ?? 0) >= speed && !queued);
    if (fast.length > 0)
      return { speed, whole: fast.find(({ offload }) => !offload), withRAM: fast[0].offload ? fast[0] : undefined };
  }
  return undefined;
}

/** What a cell of the grid shows, and what to run among many cells. The build and the front page both use this. No DOM. */
import * as Numfmt from "../lib/numfmt.js";

/** A page recommends a model for the first of these decode speeds that any reaches: good for chat, and still readable. */
export const GOOD_SPEEDS = [30, 10];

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

/** @param {Pick<CatalogModel, "experts" | "active_params_b">} model */
export const about = (model) =>
  model.experts > 1 ? `MoE, ${Numfmt.count(Math.max(model.active_params_b, 1))}B active` : "dense";

/**
 * What to run on a machine: the best-scored model at a good speed in its own memory, and any better one with offload.
 * Size decides only among models that have no score.
 * @param {(GridFace & {size: number, score?: number})[]} cells Each with its model's parameters, and any score.
 * @returns {{speed: number, whole: number, withRAM: number}} Places among the cells, or -1.
 */
export function bestModels(cells) {
  const ranked = [...cells].sort((a, b) => (b.score ?? 0) - (a.score ?? 0) || b.size - a.size);
  for (const speed of GOOD_SPEEDS) {
    const fast = ranked.filter(({ decode_tps, queued }) => (decode_tps?.value ?? 0) >= speed && !queued);
    const whole = fast.filter(({ offload }) => !offload)[0];
    if (fast.length > 0)
      return { speed, whole: cells.indexOf(whole), withRAM: fast[0].offload ? cells.indexOf(fast[0]) : -1 };
  }
  return { speed: GOOD_SPEEDS[GOOD_SPEEDS.length - 1], whole: -1, withRAM: -1 };
}

/**
 * The place of the machine with the least memory that holds a model wholly, or -1.
 * @param {(GridFace & {size: number})[]} cells Each with its machine's memory.
 */
export const smallestMachine = (cells) =>
  cells.indexOf(cells.filter(({ decode_tps, offload }) => decode_tps && !offload).sort((a, b) => a.size - b.size)[0]);

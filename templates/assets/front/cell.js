/** One model on one machine: its question and its answer. No DOM. */
import { bestModels } from "../advice/grid.js";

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

/**
 * What to run on a machine, if anything is fast enough.
 * @param {Knowledge} predictor
 * @param {Cell[]} cells
 */
export function advise(predictor, cells) {
  const answers = cells.flatMap((cell) => figuresOf(predictor, cell) ?? []);
  const best = bestModels(
    answers.map((a) => ({ ...a, size: a.case.model.total_params_b, score: SiteGrid.scores[a.case.model.id] })),
  );
  const [whole, withRAM] = [best.whole, best.withRAM].map((place) => (place < 0 ? undefined : answers[place]));
  return whole || withRAM ? { speed: best.speed, whole, withRAM } : undefined;
}

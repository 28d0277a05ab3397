/** A page's one predictor, with its data loaded on demand. Every function here may reject with a LoadError. */
import { Predictor } from "../estimate/predictor.js";
import { whenIdle } from "./idle.js";
import { script } from "./load.js";

/** @type {Predictor | undefined} */
let predictor;

const REHEARSED_MODELS = 12;

/** Builds the indexes of names, and estimates on a card that has no runs to load. @param {Predictor} known */
function rehearse(known) {
  const { names, tables } = known;
  const card = tables.devices.find((d) => d.kind === "gpu" && d.memory_gb >= 12 && !known.lacks("device", d.id));
  const models = card ? tables.models.slice(0, REHEARSED_MODELS) : [];
  whenIdle(
    ...[names.findMachine, names.findModel, names.search].map((find) => () => find("a 1")),
    ...models.map((model) => () => card && known.figures({ model: model.id, device: card.id, ram_gb: 64 })),
  );
}

/** The predictor, with the fit and the catalog. A page may load data/predictor.js ahead of its bundle. */
export async function ready() {
  if (typeof PredictorData === "undefined") await script("data/predictor.js");
  if (!predictor) {
    predictor = new Predictor(PredictorData);
    rehearse(predictor);
  }
  Object.assign(globalThis, { Estimator: predictor }); // the data files call its receive
  return predictor;
}

/**
 * The predictor, with the runs of some models and devices. One model's are enough for its figures on every device,
 * and one device's for every model's.
 * @param {{models?: string[], devices?: string[]}} ids
 */
export async function withRuns({ models = [], devices = [] }) {
  const loaded = await ready();
  const load = (/** @type {"model" | "device"} */ kind, /** @type {string[]} */ ids) =>
    ids.filter((id) => loaded.lacks(kind, id)).map((id) => script(`data/estimate/${kind}/${id}.js`));
  await Promise.all([...load("model", models), ...load("device", devices)]);
  return loaded;
}

/**
 * Answers one question in full, as `speedsheet predict` does.
 * @param {PredictQuestion} question
 * @returns {Promise<PredictAnswer>}
 */
export async function ask(question) {
  const { open, problems } = (await ready()).read(question);
  if (!open) return { prediction: null, problems };
  return (await withRuns({ models: [open.model.id], devices: [open.device.id] })).predict(question);
}

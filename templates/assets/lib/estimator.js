/** A page's one predictor, with its data loaded on demand. Every function here may reject with a LoadError. */
import { Predictor } from "../estimate/predictor.js";
import { script } from "./load.js";

/** @type {Predictor | undefined} */
let predictor;

/** Builds the indexes of names while the page is idle, so that the first keystroke need not. @param {CatalogNames} names */
function warm(names) {
  const whenIdle = globalThis.requestIdleCallback ?? setTimeout; // Safari has none
  for (const find of [names.findMachine, names.findModel, names.search]) whenIdle(() => find("a 1"));
}

/** The predictor, with the fit and the catalog. A page may load data/predictor.js ahead of its bundle. */
export async function ready() {
  if (typeof PredictorData === "undefined") await script("data/predictor.js");
  if (!predictor) {
    predictor = new Predictor(PredictorData);
    warm(predictor.names);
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

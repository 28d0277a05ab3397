/** A page's one predictor, with its data loaded on demand. Every function here may reject with a LoadError. */
import { Estimator } from "../estimate/estimator.js";
import { familyOf } from "../estimate/setup.js";
import { script } from "./load.js";

/** @type {Estimator | undefined} */
let predictor;

/** The predictor, with the fit and the catalog. A page may load data/predictor.js ahead of its bundle. */
export async function ready() {
  if (typeof PredictorData === "undefined") await script("data/predictor.js");
  predictor ??= new Estimator(PredictorData);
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
  const load = (/** @type {"model" | "family"} */ kind, /** @type {string[]} */ ids) =>
    ids.filter((id) => loaded.lacks(kind, id)).map((id) => script(`data/estimate/${kind}/${id}.js`));
  const families = devices
    .flatMap((id) => loaded.devices.get(id) ?? loaded.names.findMachine(id).device ?? [])
    .flatMap((device) => device.members ?? device)
    .map(familyOf);
  await Promise.all([...load("model", models), ...load("family", families)]);
  return loaded;
}

/**
 * Answers one question in full, as `speedsheet predict` does.
 * @param {PredictQuestion} question
 * @returns {Promise<PredictAnswer>}
 */
export async function ask(question) {
  const known = await ready();
  const { open, problems } = known.read(question);
  if (!open) return { prediction: null, problems };
  // The device's runs are listed only for a model that has none.
  await withRuns(
    known.tables.seen[`model=${open.model.id}`] ? { models: [open.model.id] } : { devices: [open.device.id] },
  );
  return known.explain(question);
}

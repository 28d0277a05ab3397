/** The one resolver of typed names, as in internal/catalog. No DOM. */
import { mostNear } from "go:names";
import * as Machines from "./machines.js";
import * as Models from "./models.js";
import * as Quantizations from "./quantizations.js";
import * as Runtimes from "./runtimes.js";
import * as Search from "./search.js";

/** @type {(kind: CatalogHit["kind"], entries: (CatalogHit["entry"] | undefined)[]) => CatalogHit[]} */
const hits = (kind, entries) => /** @type {CatalogHit[]} */ (entries.filter(Boolean).map((entry) => ({ kind, entry })));

/** @param {Pick<CatalogData, "devices" | "models" | "quantizations"> & Partial<CatalogData>} catalog */
export function from({ devices, models, quantizations, runtimes = [], builds = [], kv_types = [], processors = [] }) {
  const storage = Quantizations.from(quantizations, kv_types);
  const programs = Runtimes.from(runtimes, builds);
  const { find: findMachine, ofRun, whole: wholeDevice } = Machines.from(devices, processors);
  const { find: findModel, whole: wholeModel } = Models.from(models, storage);

  /** @param {string} text */
  function resolve(text) {
    const runtime = programs.runtime(text);
    if (runtime) return { named: hits("runtime", [runtime]), candidates: [] };
    const machine = findMachine(text);
    const model = findModel(text);
    const quantization = model.model ? undefined : storage.quantization(text);
    return {
      named: [
        ...hits("model", [model.model]),
        ...hits("device", [machine.device]),
        ...hits("quantization", [quantization]),
      ],
      candidates: [...hits("model", model.candidates), ...hits("device", machine.candidates)],
    };
  }

  return {
    ...storage,
    ...programs,
    findMachine,
    findModel,
    search: Search.from({ devices, models, quantizations, runtimes }, resolve),

    // These take a name with no other word, for scanning prose. A fine-tune has its base's facts under its own name.
    wholeDevice,
    wholeModel,

    // These read a run's names: a fine-tune is not its base, and a size that was never sold is unknown.
    deviceWithMemory: ofRun,
    device: (/** @type {string} */ name) => ofRun(name).device,
    nearDevices: (/** @type {string} */ name) => ofRun(name).candidates,
    model(/** @type {string} */ name) {
      const { model, fineTune } = findModel(name);
      return fineTune ? undefined : model;
    },
    nearModels: (/** @type {string} */ name) => findModel(name).candidates.slice(0, mostNear),
  };
}

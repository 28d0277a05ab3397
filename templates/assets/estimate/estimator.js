/** Holds the fit, reads a question's names and answers it, as in internal/estimate/estimator.go. No DOM. */
import * as Names from "../names/resolver.js";
import { filesOf, releasedFile } from "./files.js";
import * as Flags from "./flags.js";
import { OPEN } from "./inputs.js";
import { GIB } from "./physics.js";
import { answer } from "./prediction.js";
import { engineOf, familyOf } from "./setup.js";
import { applyCommand, namesIn } from "./typed.js";

const NO_REQUESTS = { prompt: 0, output: 0, depth: 0, batch: false, statistic: "" };

/**
 * Remembers a lookup, since a table of cases repeats a few names.
 * @template {string[]} A
 * @template T
 * @param {(...texts: A) => T} find
 * @returns {(...texts: A) => T}
 */
function remembered(find) {
  /** @type {Map<string, T>} */
  const found = new Map();
  return (...texts) => {
    const key = texts.join("\n");
    if (!found.has(key)) found.set(key, find(...texts));
    return /** @type {T} */ (found.get(key));
  };
}

/**
 * @param {string} field
 * @param {string} name
 * @param {{id: string}[]} candidates
 * @returns {PredictProblem}
 */
const unknown = (field, name, candidates) => ({
  field,
  message: name ? "is not in the catalog" : "is missing",
  candidates: candidates.map(({ id }) => id),
});

export class Estimator {
  /** @type {Map<string, Series[]>} */
  #series = new Map();
  /** @type {Map<string, Series[]>} */
  #pairs = new Map();

  /** @param {PredictTables} tables */
  constructor(tables) {
    const names = Names.from(tables);
    this.tables = tables;
    /** @type {CatalogNames} */
    this.names = {
      ...names,
      runtime: remembered(names.runtime),
      kvBits: remembered(names.kvBits),
      kvSpelling: remembered(names.kvSpelling),
      buildDate: remembered(names.buildDate),
      quantization: remembered(names.quantization),
      quantizationOrWidth: remembered(names.quantizationOrWidth),
    };
    this.models = new Map(tables.models.map((m) => [m.id, m]));
    this.devices = new Map(tables.devices.map((d) => [d.id, d]));
  }

  /**
   * Whether a model's or a family of devices' runs are still to be received.
   * @param {"model" | "family"} kind
   * @param {string} id
   */
  lacks(kind, id) {
    return Boolean(this.tables.seen[`${kind === "family" ? "kin" : kind}=${id}`]) && !this.#series.has(`${kind}=${id}`);
  }

  /**
   * @param {"model" | "family"} kind
   * @param {string} id
   * @param {PackedSeries[]} packed
   */
  receive(kind, id, packed) {
    const all = packed.map((s) => {
      const facts = {
        model: this.models.get(s.case.model),
        device: this.devices.get(s.case.device),
        quantization: this.names.quantizationOrWidth(s.case.quantization),
      };
      const figures = s.figures.map((f) => ({ ...NO_REQUESTS, ...f }));
      return { ...s, case: /** @type {PredictCase} */ ({ ...OPEN, ...s.case, ...facts }), figures };
    });
    this.#series.set(`${kind}=${id}`, all);
  }

  /**
   * It throws rather than answer without runs that exist, which would give another figure.
   * @param {"model" | "family"} kind
   * @param {string} id
   */
  seriesOf(kind, id) {
    if (this.lacks(kind, id)) throw new Error(`the runs of ${id} are not loaded`);
    return this.#series.get(`${kind}=${id}`) ?? [];
  }

  /** The series of a case's model on its family of devices. @param {Pick<PredictCase, "model" | "device">} c */
  nearbyRuns({ model, device }) {
    const family = familyOf(device);
    const key = `${model.id} ${family}`;
    const pair =
      this.#pairs.get(key) ??
      (this.lacks("model", model.id) ? this.seriesOf("family", family) : this.seriesOf("model", model.id)).filter(
        (s) => s.case.model.id === model.id && familyOf(s.case.device) === family,
      );
    this.#pairs.set(key, pair);
    return pair;
  }

  /**
   * Looks up a question's names, and reads any command, as names.go does.
   * @param {PredictQuestion} question
   * @returns {{open?: OpenCase, problems: PredictProblem[]}}
   */
  read({ command = "", ...question }) {
    if (!command) return this.#lookUp(question);
    const line = Flags.read(command);
    if (typeof line === "string") return { problems: [{ field: "command", message: line }] };
    const [model, file] = namesIn(this, line);
    const quantization = question.quantization || file || this.names.findModel(model).quantization?.id;
    const { open, problems } = this.#lookUp({ ...question, model: question.model || model, quantization });
    if (!open) return { problems };
    if (engineOf(this.names, line.program.runtime) !== "ggml" && !line.settings.quantization)
      open.quantization ??= this.names.quantization(releasedFile(open.model));
    const faults = applyCommand(open, line);
    return { open: faults.length > 0 ? undefined : open, problems: faults };
  }

  /**
   * The quantizations that are published of a model for a runtime.
   * @param {CatalogModel} model
   * @param {string} runtime
   */
  files(model, runtime) {
    return filesOf(this, model, this.names.runtime(runtime)?.name ?? runtime);
  }

  /** Answers a case whose names are looked up. @param {OpenCase} open @param {PredictDetail} detail */
  answer(open, detail) {
    return answer(this, open, detail);
  }

  /**
   * @param {PredictQuestion} question
   * @returns {{open?: OpenCase, problems: PredictProblem[]}}
   */
  #lookUp({ model = "", device, quantization = "", ram = "", ...stated }) {
    const given = Object.entries(stated).filter(([, value]) => value !== undefined);
    /** @type {Partial<OpenCase> & typeof OPEN & {notes: string[]}} */
    const c = { ...OPEN, ...Object.fromEntries(given), notes: [] };
    const problems = [];
    c.model = typeof model === "string" ? this.models.get(model) : model;
    if (!c.model && typeof model === "string") {
      const found = this.names.findModel(model);
      [c.model, c.quantization] = [found.model, found.quantization];
      if (!found.model) problems.push(unknown("model", model, found.candidates));
      else if (found.fineTune) c.notes.push(`${model.slice(0, 80)} is answered as its base, ${found.model.name}.`);
    }
    c.device = typeof device === "string" ? this.devices.get(device) : device;
    if (!c.device && typeof device === "string") {
      const found = this.names.findMachine(device);
      c.device = found.device;
      if (!found.device) problems.push(unknown("device", device, found.candidates));
      c.memory_gb ||= found.memoryGB;
      c.ram_gb ||= found.ramGB;
      if (c.count === 1) c.count = Math.max(found.count, 1);
      if (found.ram && !ram) c.ram_bandwidth_gb_s ||= found.ram.bandwidth_gb_s;
    }
    if (ram) {
      const found = this.names.findMachine(ram);
      const row = found.ram ?? found.device;
      if (row?.kind === "cpu") c.ram_bandwidth_gb_s ||= row.bandwidth_gb_s;
      else problems.push(unknown("ram", ram, found.candidates));
    }
    if (typeof quantization !== "string") c.quantization = quantization;
    else if (quantization) {
      c.quantization = this.names.quantizationOrWidth(quantization);
      if (c.model && c.size_gib > 0) {
        const bits_per_weight = (8 * c.size_gib * GIB) / (c.model.total_params_b * 1e9);
        c.quantization ??= { id: quantization, family: "?", bits_per_weight, output_bits: 0, shared_bits: 0 };
      }
      if (!c.quantization)
        problems.push(unknown("quantization", quantization, this.names.nearQuantizations(quantization)));
    }
    return c.model && c.device && problems.length === 0
      ? { open: { ...c, model: c.model, device: c.device }, problems }
      : { problems };
  }

  /**
   * Answers a question, or says which of its values make no sense. It needs the runs of its model and of its device.
   * @param {PredictQuestion} question
   * @returns {PredictAnswer}
   */
  predict(question) {
    const { open, problems } = this.read(question);
    return open ? answer(this, open, "words") : { prediction: null, problems };
  }

  /**
   * The same with the working of each figure.
   * @param {PredictQuestion} question
   * @returns {PredictAnswer}
   */
  explain(question) {
    const { open, problems } = this.read(question);
    return open ? answer(this, open, "working") : { prediction: null, problems };
  }

  /**
   * The same figures without the lists of runs, the remedies and the basis. It needs the runs of its model or of its device.
   * @param {PredictQuestion} question
   * @returns {PredictAnswer}
   */
  figures(question) {
    const { open, problems } = this.read(question);
    return open ? answer(this, open, "figures") : { prediction: null, problems };
  }
}

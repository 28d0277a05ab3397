/** Reads what Plan's four questions share from their parameters, and asks the estimate. No DOM. */
import { works } from "go:grid";
import * as Amount from "../lib/amount.js";
import * as Numfmt from "../lib/numfmt.js";

const MOST_REMEMBERED = 5000;

/** A parameter whose value leaves the question without an answer. */
export class Unclear extends Error {
  /** @param {PredictProblem} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/** NaN where it is blank. @param {Stated} stated @param {string} name */
export const numberOf = (stated, name) => Amount.parse(stated[name] ?? "");

/** @type {Map<string, unknown>} */
const remembered = new Map();

/**
 * Works something out once, so that editing a budget or an objective only ranks the same answers again.
 * @template T
 * @param {unknown} key
 * @param {() => T} work
 */
export function once(key, work) {
  const text = JSON.stringify(key);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  if (!remembered.has(text)) remembered.set(text, work());
  return /** @type {T} */ (remembered.get(text));
}

/**
 * A case's figures.
 * @param {Estimates} known With the runs of the question's model or device.
 * @param {PredictQuestion} question
 */
export function estimate(known, question) {
  const { prediction, problems } = once(question, () => known.figures(question));
  if (!prediction) throw new Unclear(problems[0]);
  return prediction;
}

/** Whether it starts, and serves every user at once. @param {Prediction} p */
export const runs = (p) => Boolean(p.decode_tps) && p.queued === 0;

/** @param {Prediction} p */
export const speedOf = (p) => p.decode_tps?.value ?? 0;

/** Lower is better. @type {Record<string, { key: (p: Prediction) => number, best: string }>} */
export const ORDERS = {
  decode: { key: (p) => -speedOf(p), best: "fastest" },
  wait: { key: (p) => Number(p.ttft_ms?.value), best: "quickest to start" },
  total: { key: (p) => Number(p.total_ms?.value), best: "quickest to finish" },
  size: { key: (p) => -p.case.model.total_params_b, best: "largest" },
};

/** The kind of work, with the reader's lengths in place of its own, and the cached part of the prompt set apart. @param {Stated} stated */
export function readWork(stated) {
  const work = works.find(({ id }) => id === stated.work) ?? works[0];
  const prompt = numberOf(stated, "prompt") || work.prompt_tokens;
  // A server reads at least a prompt's last token anew.
  const cached = Math.min(Math.round((prompt * (numberOf(stated, "cached") || 0)) / 100), prompt - 1);
  return {
    prompt_tokens: prompt - cached,
    output_tokens: numberOf(stated, "output") || work.output_tokens,
    context_depth: work.context_depth + cached,
  };
}

/** @typedef {ReturnType<typeof readWork>} Work */

/** @param {Work} work */
export const lengthOf = (work) => work.context_depth + work.prompt_tokens + work.output_tokens;

/** The work at the end of the reader's longest conversation, where it is slowest. @param {Stated} stated */
export function readDeepestWork(stated) {
  const work = readWork(stated);
  const deeper = Math.max((numberOf(stated, "context") || 0) - lengthOf(work), 0);
  return { ...work, context_depth: work.context_depth + deeper, concurrency: numberOf(stated, "users") || 1 };
}

/**
 * The context that a server is given for one user, so that a short test does not choose a setup with no room for a real conversation.
 * It is 0, for the estimate's own choice, where the reader names a length or the work needs more.
 * @param {Stated} stated
 * @param {CatalogModel} model
 * @param {number} tokens
 */
export function roomFor(stated, model, tokens) {
  const work = readDeepestWork(stated);
  return stated.context || work.concurrency > 1 || lengthOf(work) > tokens
    ? 0
    : Math.min(tokens, model.max_context || tokens);
}

/** @param {number} tokens */
export const roomText = (tokens) => (tokens ? `room for ${Numfmt.count(tokens)} tokens of context` : "");

/**
 * Looks names up. The one that is not in question may be any.
 * @param {Estimates} known
 * @param {Partial<PredictQuestion>} names
 */
function lookUp(known, names) {
  const { open, problems } = known.read({
    model: known.tables.models[0].id,
    device: known.tables.devices[0].id,
    ...names,
  });
  if (!open) throw new Unclear(problems[0]);
  return open;
}

/**
 * The named machine, and the part of a question that describes it. A desktop's card has the usual RAM beside it.
 * @param {Desk} desk
 * @param {Stated} stated
 */
export function readMachine({ known, market }, stated) {
  const [count, memory_gb, ram_gb] = ["count", "memory", "ram"].map((name) => numberOf(stated, name) || undefined);
  const machine = { device: stated.device ?? "", count, memory_gb, ram_gb };
  const open = lookUp(known, machine);
  const { kind, form, other_memory_gb, memory_gb: usualSize } = open.device;
  let assumption = "";
  if (kind === "gpu" && form !== "server" && !open.ram_gb) {
    machine.ram_gb = market.ram_gb;
    assumption = `${market.ram_gb} GB of RAM (add yours to the machine, as in “32 GB RAM”)`;
  } else if (kind !== "gpu" && !open.memory_gb && !open.ram_gb && (other_memory_gb?.length || !usualSize)) {
    machine.memory_gb = usualSize || market.ram_gb;
    assumption = `${machine.memory_gb} GB of memory (add yours to the machine, as in “16 GB”)`;
  }
  return { open, machine, assumption };
}

/**
 * A question that lacks only its machine. The model's runs are loaded for it.
 * @template {Work} W
 * @param {Desk} desk
 * @param {Stated} stated
 * @param {W} work
 */
export async function readJob({ known, market, withRuns }, stated, work) {
  const { model, quantization, notes } = lookUp(known, {
    model: stated.model || market.usual_model,
    quantization: stated.quantization,
  });
  if (Math.max(lengthOf(work), numberOf(stated, "context") || 0) > (model.max_context || Infinity))
    throw new Unclear({
      field: "model",
      message: `holds at most ${Numfmt.count(model.max_context)} tokens; choose shorter work, or another model`,
    });
  await withRuns({ models: [model.id] });
  const { runtime, speculative, backend } = stated;
  const job = { ...work, model: model.id, quantization: quantization?.id, runtime, speculative, backend };
  return { model, job, notes: (notes ?? []).map((note) => note.replace(/\.$/, "")) };
}

/** Why a case has no figures. @param {Estimates} known @param {PredictQuestion} question */
export const whyNot = (known, question) => known.predict(question).prediction?.basis.replace(/ Assumed: .*$/, "") ?? "";

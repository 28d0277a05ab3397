/** The predictor's page: turns its form into a question. */

import { backends, inputs } from "go:estimate";
import { works } from "go:grid";
import { get } from "../lib/dom.js";
import { ask, ready } from "../lib/estimator.js";
import { offeredFiles } from "../lib/files.js";
import * as Form from "../lib/form.js";
import { machineQuestion, rememberMachine, yourMachine } from "../lib/machine.js";
import { noteOf, showPickers, suggest } from "../lib/picker.js";
import { wholeMachine } from "../lib/whole-machine.js";
import * as ModelConfig from "../names/hfconfig.js";
import { answer, start, strong, UNANSWERED } from "../tools/page.js";
import { whichOne } from "../tools/which.js";
import * as PredictAnswer from "./answer.js";
import * as Described from "./facts.js";
import * as Paste from "./paste.js";

/** @typedef {ReturnType<typeof Form.bind>} State */

const OTHER = "other";
/** The form's fields for a kind of work, by their names in a question. */
const LENGTHS = inputs.filter(({ name }) => name in works[0]).map(({ name, param }) => [name, param]);
const PICKED = ["model", "device"];
const SPLIT = ["gpu_layers", "cpu_moe_layers"];
/** The fields that the machine's box can state too, with the value that says nothing. */
const MACHINE_FACTS = Object.entries({ count: 1, memory_gb: 0, ram_gb: 0, ram_bandwidth_gb_s: 0 });
/** A command states these, or leaves them to its runtime. */
const COMMANDED = [
  ...["size_gib", "bits", "runtime", "kv_cache", "flash_attention", "ubatch", "speculative", "server_context", "slots"],
  ...["shared_context", "gpu_memory_utilization", "tensor_parallel", "pipeline_parallel", "tensor_split", ...SPLIT],
];
/** What was typed about one card, model or file says nothing of the next. The computer's RAM stays. @type {Record<string, string[]>} */
const OUTDATED_BY = {
  device: ["memory_gb", "interconnect", "backend", "tensor_parallel", "tensor_split", ...SPLIT],
  model: ["size_gib", ...SPLIT],
  config: ["size_gib", ...SPLIT],
  quantization: ["size_gib", "bits", ...SPLIT],
  bits: ["size_gib", "quantization", ...SPLIT],
};

const form = get("case", HTMLFormElement);
const input = (/** @type {string} */ id) => get(id, HTMLInputElement);
const factNames = [...get("other-model", HTMLElement).querySelectorAll("input")].map(({ name }) => name);
const blank = (/** @type {string[]} */ names) => Object.fromEntries(names.map((name) => [name, ""]));
const factsOf = (/** @type {State} */ state) =>
  Object.fromEntries(factNames.map((name) => [name, state.number(name) || 0]));
const lengthsOf = (/** @type {object} */ work) =>
  Object.fromEntries(LENGTHS.map(([key, name]) => [name, Reflect.get(work, key)]));

/** @param {State} state @param {PredictProblem[]} problems */
function blame(state, problems) {
  for (const { field, message } of problems) {
    const name = inputs.find(({ name }) => name === field)?.param ?? field;
    state.fail(name, `${message.startsWith("a ") ? `A${message.slice(1)}` : `This ${message}`}.`);
  }
}

/** @param {Knowledge} known @param {State} state @returns {PredictQuestion} */
function questionOf(known, state) {
  const given = inputs
    .filter(({ param }) => state.text(param))
    .map(({ name, param, kind }) => [name, kind === "text" ? state.text(param) : state.number(param)]);
  const names = ["model", "device", "quantization", "command"].map((name) => [name, state.text(name)]);
  /** @type {PredictQuestion} */
  const question = Object.fromEntries([...names, ...given]);
  if (question.model === OTHER) {
    const { model, problems } = Described.model({
      ...factsOf(state),
      tied_embeddings: state.checked("tied_embeddings"),
    });
    blame(state, problems);
    question.model = model;
  }
  if (question.device === OTHER) {
    const like = known.names.findMachine(state.text("like")).device;
    if (like) question.device = Described.device(like, state.number("bandwidth_gb_s"), state.number("tflops") || 0);
    else state.fail("like", "Name one device of the catalog.");
    return question;
  }
  return { ...question, ...machineOf(known, state) };
}

/** What the machine's box states of MACHINE_FACTS. @param {Knowledge} known @param {State} state */
function statedInBox({ names }, state) {
  /** @type {Record<string, string | number>} */
  const typed = machineQuestion(names, state.text("device")) ?? {};
  return MACHINE_FACTS.flatMap(([name, silent]) =>
    typed[name] && typed[name] !== silent ? { name, value: typed[name] } : [],
  );
}

/**
 * The machine in the box and in the fields below, completed as on the front page. Neither overrules the other unseen.
 * @param {Knowledge} known
 * @param {State} state
 */
function machineOf(known, state) {
  for (const { name, value } of statedInBox(known, state)) {
    if (state.text(name) && state.number(name) !== value)
      state.fail(name, `The machine above says ${value}. Change it there, or empty this.`);
  }
  const given = MACHINE_FACTS.filter(([name]) => state.number(name)).map(([name]) => [name, state.number(name)]);
  const whole = wholeMachine(known, state.text("device"), Object.fromEntries(given));
  if (whole) noteOf(input("device")).textContent = whole.reading;
  return whole?.machine;
}

/** @type {{key: string, reply: Answer} | undefined} */
let last;

/** @param {Knowledge} known @param {Prediction} a @param {PredictAnswer["system"]} system */
function answered(known, a, system) {
  suggest("quantization", offeredFiles(known, a.case.model, a.case.runtime));
  const { body = [], ...verdict } = PredictAnswer.reply(a, system);
  const memory = body.findIndex((part) => part instanceof Element && part.id === "fit");
  return { ...verdict, body: [...body.slice(0, memory), ...Paste.changes(a), ...body.slice(memory)] };
}

/** @param {Knowledge} known @param {State} state @returns {Promise<Answer>} */
async function reply(known, state) {
  const question = state.valid && questionOf(known, state);
  if (question && state.valid) {
    const { prediction, problems, system } = await ask(question);
    if (prediction) {
      // Most keystrokes leave the answer as it was.
      const key = JSON.stringify(prediction);
      if (key !== last?.key) last = { key, reply: answered(known, prediction, system) };
      return last.reply;
    }
    const unknown = problems.find((problem) => problem.candidates);
    if (unknown && PICKED.includes(unknown.field))
      return {
        verdict: [
          strong(`Which ${unknown.field === "model" ? "model" : "machine"} is it?`),
          " Name it above, or choose under its box.",
        ],
        tone: "warn",
      };
    if (unknown)
      return whichOne(known, unknown, state.text(unknown.field), (name) => state.set({ [unknown.field]: name }));
    blame(state, problems);
  }
  unfold("[aria-invalid=true]");
  return UNANSWERED;
}

/** Opens the folded parts that hold such a field. @param {string} selector */
function unfold(selector) {
  for (const field of form.querySelectorAll(selector)) field.closest("details")?.setAttribute("open", "");
}

/** @param {State} state */
function takeConfig(state) {
  const { facts, warning } = ModelConfig.parse(state.text("config"));
  Object.assign(get("config-warning", HTMLElement), { textContent: warning ?? "", hidden: !warning });
  if (facts)
    state.set(Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, value === 0 ? "" : value])));
  tidyFacts(state);
}

/** What the command named before its last edit. */
let named = "";

/** What the reader has put in the command's place stays until it names other weights. @param {Knowledge} known @param {State} state */
function takeCommand(known, state) {
  Paste.keepInLink(state.text("command"));
  const [before, names] = [named, Paste.namedBy(known, state.text("command"))];
  named = JSON.stringify(names);
  state.set(names && named !== before ? { ...blank(COMMANDED), ...names } : {});
}

/** @param {State} state */
function tidyFacts(state) {
  state.set(blank(Described.redundant(factsOf(state))));
  const rare = get("rare", HTMLDetailsElement);
  rare.open ||= [...rare.querySelectorAll("input")].some(({ value }) => value);
}

/** Shows the fields for a model or device outside the catalog, and says whether that changed any. @param {State} state */
function showOthers(state) {
  const changed = ["model", "device"].filter(
    (name) => get(`other-${name}`, HTMLElement).hidden === (state.text(name) === OTHER),
  );
  for (const name of changed) get(`other-${name}`, HTMLElement).toggleAttribute("hidden");
  const memory = /** @type {HTMLElement} */ (input("memory_gb").parentElement);
  if (changed.includes("device"))
    get(state.text("device") === OTHER ? "device-facts" : "placement-fields", HTMLElement).prepend(memory);
  return changed.length > 0;
}

/** The last card that the machine's box named. @type {string | undefined} */
let card;

/** The fields that an edit has put out of date. @param {Knowledge} known @param {State} state @param {string} edited */
function outdatedBy(known, state, edited) {
  const before = card;
  card = known.names.findMachine(state.text("device")).device?.id ?? card;
  if (edited !== "device") return OUTDATED_BY[edited] ?? [];
  return [...(card === before ? [] : OUTDATED_BY.device), ...statedInBox(known, state).map(({ name }) => name)];
}

/** @param {Knowledge} known @param {State} state @param {string} edited */
function change(known, state, edited) {
  const outdated = outdatedBy(known, state, edited).filter((name) => state.text(name));
  const work = edited === "work" && works.find(({ id }) => id === state.text("work"));
  if (edited === "work" && !work) return unfold("#prompt");
  if (outdated.length > 0) state.set(blank(outdated));
  if (edited === "config") return takeConfig(state);
  if (edited === "command") return takeCommand(known, state);
  if (work) return state.set(lengthsOf(work));
  if (showOthers(state)) return state.set({}); // hidden fields were not checked
  const isAsked = (/** @type {object} */ w) =>
    Object.entries(lengthsOf(w)).every(([name, value]) => state.number(name) === value);
  get("work", HTMLSelectElement).value = works.find(isAsked)?.id ?? "";
  for (const id of PICKED) noteOf(input(id)).hidden = state.text(id) === OTHER;
  showPickers(known);
  answer(() => reply(known, state));
}

/** Spells a link's ids as names, where the name means just the same. @param {Knowledge} known @param {State} state */
function spellNames({ names, models, devices }, state) {
  const [model, device] = [models.get(state.text("model")), devices.get(state.text("device"))];
  const [asModel, asMachine] = [names.findModel(model?.name ?? ""), names.findMachine(device?.short_name ?? "")];
  if (model && asModel.model === model && !asModel.quantization) input("model").value = model.name;
  if (device && asMachine.device === device && !asMachine.memoryGB && asMachine.count === 1)
    input("device").value = device.short_name;
}

/** @param {string} text */
function configFault(text) {
  const { fault } = ModelConfig.parse(text);
  return fault ? `This can’t be read: ${fault}.` : "";
}

start(async () => {
  const known = await ready();
  const { runtimes, kv_types } = known.tables;
  suggest("backend", backends);
  suggest(
    "runtime",
    runtimes.map(({ name }) => name),
  );
  suggest(
    "kv_cache",
    kv_types.map(({ id }) => id),
  );
  get("work", HTMLSelectElement).prepend(...works.map(({ id, label }) => new Option(label, id)));
  const linked = new URLSearchParams(location.search);
  input("device").value = yourMachine() || input("device").value;
  const command = linked.get("command") ?? "";
  get("command-box", HTMLTextAreaElement).value = command;
  Paste.keepInLink(command);
  const names = Paste.namedBy(known, command);
  named = JSON.stringify(names);
  if (names && !linked.has("model")) Form.remember({ model: names.model });
  const state = Form.bind(form, {
    change: (state, edited) => change(known, state, edited),
    checks: { config: configFault },
    others: ["machine", "command"],
  });
  spellNames(known, state);
  if (state.text("model") === OTHER) tidyFacts(state);
  if (command) unfold("#command-box");
  const settings = inputs.filter(({ name }) => !(name in works[0])).map(({ param }) => param);
  for (const name of ["quantization", ...settings]) if (linked.has(name)) unfold(`#${name}`);
  input("device").addEventListener("change", () => {
    if (!yourMachine() && known.names.findMachine(state.text("device")).device) rememberMachine(state.text("device"));
  });
  for (const button of form.querySelectorAll("[data-other]")) {
    const name = button.getAttribute("data-other") ?? "";
    button.addEventListener("click", () => state.set({ ...blank(OUTDATED_BY[name]), [name]: OTHER }));
  }
});

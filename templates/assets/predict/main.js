/** The predictor's page: turns its form into a case. */

import { backends } from "go:predict";
import * as ModelConfig from "../estimate/hfconfig.js";
import * as CatalogNames from "../estimate/names.js";
import { Predictor } from "../estimate/predictor.js";
import * as Dom from "../lib/dom.js";
import { ask } from "../lib/estimator.js";
import * as Form from "../lib/form.js";
import * as PredictAnswer from "./answer.js";
import * as Described from "./facts.js";
import * as CatalogOptions from "./options.js";

const OTHER = "other";
/** The fields whose names differ from the case's. */
const FIELDS = new Map(Object.entries({ prompt_tokens: "prompt", output_tokens: "output", context_depth: "depth" }));
const predictor = new Predictor(PredictorData).names;
const select = (/** @type {string} */ id) => Dom.get(id, HTMLSelectElement);
const modelBox = Dom.get("other-model", HTMLElement);
const factNames = [...modelBox.querySelectorAll("input")].map((input) => input.name);

/** @typedef {ReturnType<typeof Form.bind>} State */

function fillSelects() {
  CatalogOptions.models(select("model"));
  CatalogOptions.quantizations(select("quantization"));
  CatalogOptions.devices(select("device"));
  CatalogOptions.devices(select("like"));
  const offer = (/** @type {string} */ id, /** @type {string[]} */ names) =>
    select(id).append(...[...new Set(names)].map((name) => Dom.make("option", {}, name)));
  offer(
    "runtime",
    PredictorData.runtimes.map((r) => r.name),
  );
  offer("backend", backends);
}

/** Lets a link spell a name as a run could, and offers near matches for one that is unknown. */
function readNames() {
  const names = CatalogNames.from(PredictorData);
  const query = new URLSearchParams(location.search);
  const { memoryGB } = names.deviceWithMemory(query.get("device") ?? "");
  if (memoryGB && !query.has("memory_gb")) Form.remember({ memory_gb: String(memoryGB) });
  const kinds = /** @type {const} */ ([
    ["model", names.model, names.nearModels],
    ["quantization", names.quantization, names.nearQuantizations],
    ["device", names.device, names.nearDevices],
  ]);
  for (const [field, find, near] of kinds) {
    const name = query.get(field);
    if (!name || name === OTHER) continue;
    const found = find(name);
    Form.remember({ [field]: found?.id ?? null });
    if (found) continue;
    const matches = near(name).map((entry) => ("name" in entry ? entry.name : entry.id));
    const offer = matches.length > 0 ? ` Did you mean ${matches.join(" or ")}?` : "";
    Form.notice(`The catalog has no ${field} “${name.slice(0, 60)}”, so the default stands in for it.${offer}`);
  }
}

/**
 * @param {State} state
 * @param {PredictProblem[]} problems
 */
function blame(state, problems) {
  for (const { field, message } of problems) {
    state.fail(FIELDS.get(field) ?? field, `${message.startsWith("a ") ? `A${message.slice(1)}` : `This ${message}`}.`);
  }
}

/** @param {State} state */
function modelOf(state) {
  if (state.text("model") !== OTHER) return state.text("model");
  const facts = Object.fromEntries(factNames.map((name) => [name, state.number(name) || 0]));
  const { model, problems } = Described.model({ ...facts, tied_embeddings: state.checked("tied_embeddings") });
  blame(state, problems);
  return model;
}

/** @param {State} state */
function deviceOf(state) {
  if (state.text("device") !== OTHER) return predictor.device(state.text("device"));
  const like = predictor.device(state.text("like"));
  return like && Described.device(like, state.number("bandwidth_gb_s"), state.number("tflops") || 0);
}

/** @param {State} state */
async function answer(state) {
  const model = modelOf(state);
  const device = deviceOf(state);
  if (!device) state.fail("device", "This site’s catalog has no devices.");
  if (!state.valid || !device) return null;
  Dom.get("memory_gb", HTMLInputElement).placeholder = device.memory_gb ? String(device.memory_gb) : "not known";
  const texts = ["runtime", "backend", "kv_cache", "flash_attention", "load"].map((name) => [name, state.text(name)]);
  const numbers = ["count", "memory_gb", "size_gib", "ubatch", "concurrency", ...FIELDS.keys()].map((name) => [
    name,
    state.number(FIELDS.get(name) ?? name) || 0,
  ]);
  const answered = await ask({
    model,
    device,
    quantization: state.text("quantization"),
    ...Object.fromEntries([...texts, ...numbers]),
  });
  blame(state, answered.problems);
  return answered;
}

/**
 * @param {State} state
 * @param {string} edited
 */
function change(state, edited) {
  const boxes = ["model", "device"].map((name) => ({
    box: Dom.get(`other-${name}`, HTMLElement),
    hidden: state.text(name) !== OTHER,
  }));
  const facts = edited === "config" && ModelConfig.parse(state.text("config")).facts;
  if (facts) {
    state.set(Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, value === 0 ? "" : value])));
  } else if (boxes.some(({ box, hidden }) => box.hidden !== hidden)) {
    for (const { box, hidden } of boxes) box.hidden = hidden;
    state.set({}); // hidden fields were not checked
  } else {
    Promise.resolve(state.valid ? answer(state) : null).then((a) =>
      PredictAnswer.show(a?.prediction ?? null, a?.system),
    );
    for (const field of document.querySelectorAll("details [aria-invalid=true]"))
      field.closest("details")?.setAttribute("open", "");
  }
}

/** @param {string} text */
function configFault(text) {
  const { fault } = ModelConfig.parse(text);
  return fault ? `This can’t be read: ${fault}.` : "";
}

fillSelects();
readNames();
Form.bind(Dom.get("case", HTMLFormElement), { change, checks: { config: configFault } });
const linked = new URLSearchParams(location.search);
for (const details of document.querySelectorAll("details")) {
  if ([...details.querySelectorAll("[name]")].some(({ id }) => linked.has(id))) details.open = true;
}

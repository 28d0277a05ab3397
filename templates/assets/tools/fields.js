/** The form fields that Plan and Compare share: a model and machines, typed in any spelling. */

import * as Amount from "../lib/amount.js";
import { make } from "../lib/dom.js";
import * as Form from "../lib/form.js";
import { machineQuestion, yourMachine } from "../lib/machine.js";
import { button, link, links, strong, Unanswerable } from "./page.js";
import { index } from "./records.js";

const OFFERED = 6;

/**
 * Keeps a lookup's results, since most keystrokes leave the names as they were.
 * @template T
 * @param {(names: CatalogNames, text: string) => T} find
 */
function remembered(find) {
  /** @type {Map<string, T>} */
  const found = new Map();
  return (/** @type {CatalogNames} */ names, /** @type {string} */ text) =>
    /** @type {T} */ ((found.has(text) ? found : found.set(text, find(names, text))).get(text));
}

const findModel = remembered((names, text) => names.findModel(text));
const findMachine = remembered((names, text) => ({
  ...names.findMachine(text),
  question: machineQuestion(names, text),
}));

/** @param {HTMLFormElement} form @param {string} name */
export const control = (form, name) =>
  /** @type {HTMLInputElement | HTMLSelectElement} */ (form.elements.namedItem(name));

/**
 * Fills the form's lists from the catalog.
 * @param {HTMLFormElement} form
 * @param {Knowledge} known
 */
export function fillLists(form, { tables }) {
  const list = (/** @type {string} */ id, /** @type {string[]} */ names) =>
    make("datalist", { id }, ...names.map((value) => make("option", { value })));
  const [models, devices] = [tables.models, tables.devices].map((entries) => entries.map(({ name }) => name));
  form.append(list("models", models), list("devices", devices));
  control(form, "quantization").append(...tables.quantizations.map(({ id }) => new Option(id)));
  control(form, "runtime").append(...tables.runtimes.map(({ name }) => new Option(name)));
}

/**
 * Shows the fields that the address gives a value, even if they are folded away or rarely needed.
 * @param {HTMLFormElement} form
 */
export function reveal(form) {
  const query = new URLSearchParams(location.search);
  for (const field of form.querySelectorAll(".field")) {
    const given = query.has(field.querySelector("[name]")?.getAttribute("name") ?? "");
    if (field.hasAttribute("data-rare") && !given) field.toggleAttribute("hidden", true);
    if (given && !field.closest("[hidden]")) field.closest("details")?.toggleAttribute("open", true);
  }
}

/**
 * A machine as text that reads back as the same one.
 * @param {Knowledge} known
 * @param {CatalogDevice} device
 * @param {number} [count]
 * @param {number} [memory] In GB; 0 for the size that it is sold with.
 */
export function machineText({ names }, device, count = 1, memory = 0) {
  const spelt = (/** @type {string} */ name) =>
    `${count > 1 ? `${count}× ` : ""}${name}${memory ? ` ${memory} GB` : ""}`;
  const spellings = [device.short_name, device.name, ...(device.aliases ?? []), device.id].map(spelt);
  const exact = spellings.find((text) => {
    const read = findMachine(names, text);
    return read.device === device && read.count === count && (!memory || read.memoryGB === memory);
  });
  return exact ?? spellings[0];
}

/**
 * The machine of an answered case, as text.
 * @param {Knowledge} known
 * @param {PredictCase} c
 */
export function caseText(known, { device, count, memory_gb, ram_gb }) {
  const sized = device.other_memory_gb?.length || memory_gb !== device.memory_gb;
  return (
    machineText(known, device, count, sized ? memory_gb : 0) +
    (ram_gb && device.kind === "gpu" ? `, ${ram_gb} GB RAM` : "")
  );
}

/**
 * Respells the address's ids as names. A count or a memory size joins its device's text, so that it can't outlive it.
 * @param {Knowledge} known
 * @param {HTMLFormElement} form
 * @param {string[]} suffixes Of the device fields.
 */
export function respell(known, form, suffixes) {
  const query = new URLSearchParams(location.search);
  /** @type {Record<string, string | null>} */
  const changes = {};
  const id = (/** @type {string} */ name) => query.get(name)?.trim().toLowerCase() ?? "";
  /** A bad number stays in the address, for the form to report. @param {string} name @param {boolean} whole */
  const take = (name, whole) => {
    if (Amount.fault(id(name), { min: 1, max: whole ? 1024 : 1e5, whole })) return 0;
    changes[name] = null;
    return Amount.parse(id(name));
  };
  const model = known.models.get(id("model"));
  if (model && known.names.findModel(model.name).model === model) changes.model = model.name;
  if (query.get("model") === "") changes.model = null;
  for (const suffix of suffixes) {
    const name = `device${suffix}`;
    const [count, memory] = [take(`count${suffix}`, true), suffix ? 0 : take("memory", false)];
    const named = known.devices.get(id(name));
    const device = named ?? known.names.findMachine(query.get(name) ?? control(form, name).value).device;
    if (device && (named || count || memory)) changes[name] = machineText(known, device, count || 1, memory);
  }
  Form.remember(changes);
}

/**
 * Makes the reader's machine the default of the first device field, and part of the address.
 * @param {HTMLFormElement} form
 */
export function defaultToYourMachine(form) {
  const machine = yourMachine();
  if (!machine) return;
  control(form, "device").value = machine;
  Form.remember({ machine });
}

/**
 * @param {FormState} state
 * @param {string} field
 * @param {"models" | "hardware"} folder
 * @param {string[]} offers
 */
function unknown(state, field, folder, offers) {
  const text = state.text(field);
  const quoted = `“${text.replace(/^(.{60}).+$/su, "$1…")}”`;
  const measured = index[folder === "models" ? "models" : "devices"].find(({ id, label }) =>
    [id, label.toLowerCase()].includes(text.toLowerCase()),
  );
  if (measured) {
    const page = link(`${folder}/${measured.id}.html`, `The runs of ${measured.label}`);
    return new Unanswerable(strong("The catalog lacks the facts to estimate this."), page, " show what was measured.");
  }
  if (!text) return new Unanswerable(strong(`Name a ${folder === "models" ? "model" : "machine"}.`));
  if (offers.length === 0)
    return new Unanswerable(
      strong(`${quoted} is not in the catalog.`),
      "See ",
      link(`${folder}/index.html`, `the ${folder} that it has`),
      ", or give the facts to ",
      link("predict/index.html", "Predict"),
      ".",
    );
  const buttons = offers.slice(0, OFFERED).map((offer) => button(offer, () => state.set({ [field]: offer })));
  return new Unanswerable(strong(`Which one is ${quoted}?`), links(...buttons));
}

/**
 * The typed model, and the part of a question that names it, its file and its runtime.
 * @param {Knowledge} known
 * @param {FormState} state
 */
export function readModel({ names }, state) {
  const { model, quantization, candidates, fineTune } = findModel(names, state.text("model"));
  const offers = candidates.map(({ name }) => name);
  if (!model) throw unknown(state, "model", "models", offers);
  return {
    model,
    remark: fineTune ? `its base model, ${model.name}` : "",
    question: {
      model: model.id,
      quantization: state.text("quantization") || quantization?.id,
      runtime: state.text("runtime"),
    },
  };
}

/**
 * The typed machine, and the part of a question that describes it.
 * @param {Knowledge} known
 * @param {FormState} state
 */
export function readMachine(known, state, field = "device") {
  const { device, candidates, count, memoryGB, ramGB, question } = findMachine(known.names, state.text(field));
  if (device && question) return { device, question };
  const offers = candidates.map((d) => machineText(known, d, count, memoryGB) + (ramGB ? `, ${ramGB} GB RAM` : ""));
  throw unknown(state, field, "hardware", offers);
}

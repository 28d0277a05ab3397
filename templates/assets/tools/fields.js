/** The form fields that Plan and Compare share: a model and machines, typed in any spelling. */

import * as Amount from "../lib/amount.js";
import { offeredFiles } from "../lib/files.js";
import * as Form from "../lib/form.js";
import { machineQuestion, yourMachine } from "../lib/machine.js";
import { machineText, showPickers } from "../lib/picker.js";
import { link, strong, Unanswerable } from "./page.js";
import { index } from "./records.js";

export { machineText };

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

/** Keeps the quantizations that exist for the form's model and runtime, and the chosen one. @param {HTMLFormElement} form @param {Knowledge} known */
function narrowMenu(form, known) {
  const menu = /** @type {HTMLSelectElement} */ (control(form, "quantization"));
  const { model } = findModel(known.names, control(form, "model").value.trim());
  const offered = ["", menu.value, ...offeredFiles(known, model, control(form, "runtime").value)];
  for (const option of menu.options) option.hidden = option.disabled = !offered.includes(option.value);
}

/**
 * Fills the form's menus from the catalog, and starts its pickers.
 * @param {HTMLFormElement} form
 * @param {Knowledge} known
 */
export function fillLists(form, known) {
  control(form, "quantization").append(...known.tables.quantizations.map(({ id }) => new Option(id)));
  control(form, "runtime").append(...known.tables.runtimes.map(({ name }) => new Option(name)));
  form.addEventListener("answer", () => {
    showPickers(known);
    narrowMenu(form, known);
  });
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
 * The machine of an answered case, as text.
 * @param {Knowledge} known
 * @param {PredictCase} c
 */
export function caseText(known, { device, count, memory_gb, ram_gb }) {
  const sized = device.other_memory_gb?.length || memory_gb !== device.memory_gb;
  return (
    (device.members ? device.short_name : machineText(known, device, count, sized ? memory_gb : 0)) +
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
 * Makes the reader's machine the default of the first device field. A link then names the machine, or its absence.
 * @param {HTMLFormElement} form
 */
export function defaultToYourMachine(form) {
  const box = control(form, "device");
  box.value = yourMachine() || box.value;
  box.dataset.always = "";
}

/**
 * @param {FormState} state
 * @param {string} field
 * @param {"models" | "hardware"} folder
 */
function unknown(state, field, folder) {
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
  if (document.querySelector(`#${field}-read button`))
    return new Unanswerable(strong(`Which one is ${quoted}?`), "Choose under its box.");
  return new Unanswerable(
    strong(`${quoted} is not in the catalog.`),
    "See ",
    link(`${folder}/index.html`, `the ${folder} that it has`),
    ".",
  );
}

/**
 * The typed model, and the part of a question that names it, its file and its runtime.
 * @param {Knowledge} known
 * @param {FormState} state
 */
export function readModel({ names }, state) {
  const { model, quantization, fineTune } = findModel(names, state.text("model"));
  if (!model) throw unknown(state, "model", "models");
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
  const { device, question } = findMachine(known.names, state.text(field));
  if (device && question) return { device, question };
  throw unknown(state, field, "hardware");
}

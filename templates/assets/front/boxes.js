/** Reads the two boxes above the grid, and says under each how it was read. */
import { get, make } from "../lib/dom.js";
import { readMachine } from "./machines.js";

/** @typedef {{machine?: GridMachine, model?: CatalogModel, file: string}} Asked */

const MOST_OFFERED = 5;

/**
 * Offers what an unknown name may mean.
 * @param {"machine" | "row"} field
 * @param {string} kind
 * @param {string[]} names
 */
function offer(field, kind, names) {
  const buttons = names.slice(0, MOST_OFFERED).flatMap((name) => {
    const button = make("button", { type: "button", class: "plain" }, name);
    button.addEventListener("click", () => {
      const box = get(field, HTMLInputElement);
      box.value = name;
      box.focus();
      box.dispatchEvent(new Event("input", { bubbles: true }));
    });
    return [" ", button];
  });
  return buttons.length > 0
    ? ["Which one?", ...buttons]
    : [`The catalog has no such ${kind}. `, make("a", { href: "predict/index.html" }, "Describe it in Predict")];
}

/**
 * @param {Knowledge} predictor
 * @param {string} text
 * @param {GridChoice} choice
 */
function readMachineBox(predictor, text, choice) {
  const { names } = predictor;
  const note = get("machine-read", HTMLElement);
  const yours = readMachine(predictor, text, choice);
  if (yours || !text) {
    note.textContent = yours?.reading ?? "";
    return yours?.machine;
  }
  const searched = names.search(text).flatMap((hit) => (hit.kind === "device" ? hit.entry : []));
  const offered = [...new Set([...names.findMachine(text).candidates, ...searched])].map((d) => d.short_name);
  note.replaceChildren(...offer("machine", "machine", offered));
  return undefined;
}

/**
 * @param {Knowledge} predictor
 * @param {string} text
 */
function readModelBox({ names }, text) {
  const note = get("row-read", HTMLElement);
  const { model, quantization, fineTune, candidates } = names.findModel(text);
  const file = quantization?.id ?? "";
  if (model || !text) {
    note.textContent = model && fineTune ? `Answered as its base, ${model.name}.` : "";
    return { model, file };
  }
  const searched = names.search(text).flatMap((hit) => (hit.kind === "model" ? hit.entry : []));
  const offered = [...new Set([...searched, ...candidates])];
  note.replaceChildren(
    ...offer(
      "row",
      "model",
      offered.map((m) => m.name),
    ),
  );
  return { file };
}

/**
 * What the boxes ask.
 * @param {Knowledge} predictor
 * @param {{text: (name: string) => string}} fields
 * @param {GridChoice} choice
 * @returns {Asked}
 */
export function readBoxes(predictor, fields, choice) {
  const machine = readMachineBox(predictor, fields.text("machine"), choice);
  return { machine, ...readModelBox(predictor, fields.text("row")) };
}

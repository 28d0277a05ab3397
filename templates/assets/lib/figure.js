/** Shows the one estimate alike on every page. */
import { usual } from "go:estimate";
import { sameCards } from "../estimate/cards.js";
import { addressOf } from "../estimate/inputs.js";
import { make } from "./dom.js";
import { ROOT } from "./load.js";

/** @param {{run?: string, result?: number}} figure */
export const runLink = ({ run, result }) => new URL(`runs/${run}.html#r${result || 1}`, ROOT).href;

/**
 * A measurement is bold and leads to its run, with its age. An estimate is italic, with its range.
 * @param {PredictRange | null} range
 * @returns {HTMLElement}
 */
export function figure(range) {
  if (!range) return make("span", { class: "figure muted" }, "–");
  const [shown, note] =
    range.basis === "measured"
      ? [make("a", { href: runLink(range) }, make("b", {}, range.text)), `measured, ${range.dated || "undated"}`]
      : [make("i", {}, range.text), range.range_text];
  return make("span", { class: "figure" }, shown, " ", make("small", {}, note));
}

/**
 * The address that opens Predict on the same case.
 * @param {Prediction} prediction
 */
export function predictLink({ asked, case: c }) {
  const names = { model: c.model.id, device: c.machine || c.device.id, quantization: c.quantization.id };
  // A mixed set's name states its cards.
  const cards = c.machine || c.device.members ? { count: 1, memory_gb: 0 } : { count: c.count };
  const used = c.runtime === usual.local && !asked.tensor_split ? sameCards(c) : {};
  return new URL(addressOf({ ...asked, ...names, ...cards, ...used, bits: 0, runtime: c.runtime }), ROOT).href;
}

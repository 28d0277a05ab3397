/** What the table of inputs gives a script, as in internal/estimate/inputs.go. No DOM. */
import { inputs } from "go:estimate";

/** A case with the inputs' defaults. */
export const OPEN = /** @type {Inputs} */ (
  /** @type {unknown} */ (
    Object.fromEntries(
      inputs
        .filter(({ kind }) => kind !== "optional")
        .map((input) => [input.name, input.kind === "text" ? "" : input.default]),
    )
  )
);

/**
 * How many inputs tell a run's setup from a case's.
 * @param {Inputs} c
 * @param {Inputs} ofRun
 */
export const differences = (c, ofRun) =>
  inputs.filter(({ name, apart }) => apart && c[name] !== ofRun[name] && (apart === "always" || ofRun[name])).length;

/**
 * The address, from the site's top, that opens Predict on a question.
 * @param {Partial<Inputs> & {model?: unknown, device: unknown, quantization?: unknown}} question Its names are ids.
 */
export function addressOf(question) {
  const names = /** @type {const} */ (["model", "device", "quantization"]).filter((name) => question[name]);
  const stated = inputs.filter(({ name }) => question[name] !== undefined && question[name] !== OPEN[name]);
  const pairs = [
    ...names.map((name) => [name, question[name]]),
    ...stated.map(({ name, param }) => [param, question[name]]),
  ];
  return `predict/index.html?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&")}`;
}

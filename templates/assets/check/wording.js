/** Words a figure's standing for Diagnose and Claim. */
import { withRuns } from "../lib/estimator.js";
import { figure } from "../lib/figure.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Answer from "./answer.js";

/** @typedef {import("./expectation.js").Finding} Finding */

const METRICS = { decode: "decode", prefill: "prefill", aggregate: "total", ttft: "first token" };

/** @param {Finding} f */
export const amount = ({ metric, value }) =>
  metric === "ttft"
    ? `${Numfmt.duration(value)} to the first token`
    : `${Numfmt.text(value)} tok/s${metric === "decode" ? "" : ` ${METRICS[metric]}`}`;

/**
 * Loads a question's runs, or else asks back about its names.
 * @param {Knowledge} known
 * @param {PredictQuestion} question
 * @param {import("./reading.js").State} state
 */
export async function prepare(known, question, state) {
  const { open, problems } = known.read(question);
  if (open) return void (await withRuns({ models: [open.model.id], devices: [open.device.id] }));
  const field = /** @type {"model" | "device" | "quantization"} */ (problems[0].field);
  return Answer.whichOne(known, problems[0], String(question[field]), (name) => state.set({ [field]: name }));
}

/** @param {PredictProblem[]} problems @returns {Answer.Reply} */
export const senseless = ([{ field, message }]) => ({
  headline: `It can't be judged: ${field.replaceAll("_", " ")} ${message}.`,
  tone: "warn",
});

/**
 * What the setup is expected to give, and whether it fits.
 * @param {Prediction} a
 * @param {Finding[]} findings
 * @returns {Answer.Part[]}
 */
export function expected(a, findings) {
  const title = Answer.titleOf(a.case);
  const ceiling = findings.find((f) => f.standing === "impossible")?.ceiling;
  const limit = ceiling ? ` The hardware allows at most ${Numfmt.text(ceiling)} tok/s.` : "";
  if (a.kind === "none") return [`${title}: ${a.basis.replace(/ Assumed: .*$/, "")}${limit}`];
  const figures = findings.flatMap((f, i) => [i > 0 ? " and " : "", figure(f.range), ` ${METRICS[f.metric]}`]);
  const opening = a.offload
    ? `${title} does not fit in the card's memory. With ${Numfmt.text(a.offload.ram_gib)} GiB of it in RAM, it`
    : title;
  return [`${opening} gives `, ...figures, `.${limit}`];
}

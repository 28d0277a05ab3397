/** Words the check's answer, for the page and for `speedsheet check`. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import { check } from "./check.js";
import { reader } from "./sentence.js";
import { hardwareText, listText, workText } from "./words.js";

/** @typedef {ReturnType<typeof check>} Checked */
/** @typedef {import("./check.js").Finding} Finding */

const METRICS = { decode: "decode", prefill: "prefill", aggregate: "total", ttft: "first token" };
/** Each verdict's words for the reader's own figure, and for someone else's. */
const VERDICTS = {
  normal: ["is normal", "is plausible"],
  slower: ["is slower than normal", "is believable, and lower than expected"],
  faster: ["is faster than normal", "is higher than expected"],
  impossible: ["is impossible", "is impossible"],
  unknown: ["can't be judged", "can't be judged"],
};

/** @param {Finding} f */
const amount = ({ metric, value }) =>
  metric === "ttft"
    ? `${Numfmt.duration(value)} to the first token`
    : `${Numfmt.text(value)} tok/s${metric === "decode" ? "" : ` ${METRICS[metric]}`}`;

/** @param {Checked} checked @param {Prediction} a @param {boolean} isOwn */
function headline({ lead, findings, stated }, a, isOwn) {
  if (!lead) return "Add a speed, such as “30 tok/s”, to see whether it is normal.";
  let words = VERDICTS[lead.verdict][isOwn ? 0 : 1];
  if (lead.metric === "prefill" && stated.cache === "warm" && /faster|impossible/.test(lead.verdict))
    words = "says nothing of the hardware, as the prompt was cached";
  else if (lead.verdict === "unknown" && a.limit === "capacity") words = "is doubtful, as the model does not fit";
  else if (a.offload && lead.verdict === "normal") words += " with part of the model in RAM";
  const named = lead.verdict === "normal" ? findings : [lead];
  return `${isOwn ? "Your " : ""}${named.map(amount).join(" with ")} ${words}.`;
}

/** What the setup is expected to give, and whether it fits. @param {Prediction} a @param {Finding[]} findings */
function expected(a, findings) {
  const title = `${a.case.model.name} ${a.case.quantization.id} on ${hardwareText(a)}`;
  const ceiling = findings.find((f) => f.verdict === "impossible")?.ceiling;
  const limit = ceiling ? ` On any reading, the hardware allows at most ${Numfmt.text(ceiling)} tok/s.` : "";
  if (a.kind === "none") return `${title}: ${a.basis.replace(/ Assumed: .*$/, "")}${limit}`;
  const shown = findings.length > 0 ? findings : [{ range: a.decode_tps, metric: /** @type {const} */ ("decode") }];
  const figures = shown.flatMap(({ range: r, metric }) =>
    r
      ? `${r.text} ${METRICS[metric]} (${r.basis === "measured" ? `measured, ${r.dated || "undated"}` : r.range_text})`
      : [],
  );
  const opening = a.offload
    ? `${title} does not fit in the card's memory. With ${Numfmt.text(a.offload.ram_gib)} GiB of it in RAM, it`
    : title;
  return `${opening} gives ${listText(figures)}.${limit}`;
}

/**
 * @param {Checked} checked
 * @param {Prediction} a Its prediction.
 * @param {boolean} isOwn The figure is the reader's, and no claim.
 */
export function wordsOf(checked, a, isOwn) {
  const { causes, verdict, findings, asSet, unknown, stated, obstacle } = checked;
  const likeliest = causes[0]?.cause.replace(/^.(?=[a-z ])(?!llama|esizable)/, (letter) => letter.toLowerCase());
  const isFilled = a.case.context_depth > 0;
  return {
    answer: headline(checked, a, isOwn),
    details: [
      expected(a, findings),
      likeliest && verdict !== "normal" ? `The likeliest cause: ${likeliest}.` : "",
      obstacle && a.kind !== "none" ? `The command as typed should not start here. ${obstacle}` : "",
      unknown.length > 0 ? `The estimate does not count ${listText(unknown.slice(0, 8))}.` : "",
    ].filter(Boolean),
    assumed: [
      workText(a.case),
      ...new Set([a.case.runtime, ...a.assumed]),
      stated.window && !isFilled ? "the context window is not yet filled" : "",
    ].filter(Boolean),
    // What is faster still is news only to someone whose speed is normal.
    tips: isOwn && verdict === "normal" ? (asSet ?? a).changes.map(({ text, command }) => ({ text, command })) : [],
  };
}

/** @param {PredictProblem & {hint?: string}} problem @param {Stated} stated */
export function problemText({ field, message, hint }, stated) {
  const name = field === "device" ? "machine" : field.replaceAll("_", " ");
  if (/^(model|device)$/.test(field) && !stated[field])
    return `It can't be judged until the sentence names one ${name}.`;
  return `It can't be judged: the ${name} ${message}${hint ? `; ${hint.replace(/[.?]$/, "")}` : ""}.`;
}

/**
 * The answer of `speedsheet check`.
 * @param {Estimates} known
 * @param {string} sentence
 * @param {string} command
 */
export function checkForCommand(known, sentence, command) {
  const { stated: read, ambiguous } = reader(known)(sentence);
  const checked = check(known, { ...read, command });
  const { prediction, problems, verdict } = checked;
  const twice = ambiguous.map(
    ({ field, values }) => `The sentence gives the ${field} as ${values.join(" and as ")}, so neither is used.`,
  );
  const words = prediction
    ? wordsOf(checked, prediction, true)
    : { answer: problemText(problems[0], read), details: [] };
  const causes = checked.causes.map(({ cause, why, test, advice }) => ({ cause, why: why || undefined, test, advice }));
  return { ...words, details: [...words.details, ...twice], verdict, causes, read };
}

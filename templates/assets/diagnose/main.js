/** The page "Why is mine slower?" */

import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Measured from "../tools/measured.js";
import * as Outlook from "../tools/outlook.js";
import * as Records from "../tools/records.js";
import * as ToolView from "../tools/view.js";
import * as Diagnosis from "./diagnosis.js";

const { make } = Dom;
const { small, strong, note, tag, term, link, amount } = ToolView;
const PEERS_SHOWN = 12;
const LIKELY = 55;
/** @type {Record<string, [words: string, tone: string]>} */
const STANDINGS = {
  impossible: ["beyond the physical ceiling", "bad"],
  slow: ["slower than normal", "bad"],
  fast: ["faster than normal", "warn"],
  normal: ["normal", "good"],
};

/** @typedef {ReturnType<typeof Diagnosis.examine>} Examination */
/** @typedef {Examination["findings"][number]} Finding */

const withUnit = (/** @type {string} */ text, /** @type {Finding} */ f) =>
  f.metric === "ttft" ? text : `${text} tok/s`;
const normalText = (/** @type {Finding} */ f) => withUnit(ToolView.rangeText(f, f.metric), f);

/** @param {Finding} f */
function findingRow(f) {
  const [words, tone] = STANDINGS[f.standing] ?? [];
  const range = ToolView.rangeText(f, f.metric);
  return [
    ToolView.metricHead(f.metric),
    words ? [`${amount(f.value, f.metric)} `, tag(words, tone)] : make("span", { class: "muted" }, "not given"),
    f.peers.length > 0
      ? [make("span", { class: "derived" }, `≈${range}`), small("the runs below, ±15%")]
      : [make("span", { class: "predicted" }, `~${range}`), small("the predicted range, ±10%")],
  ];
}

/** @param {Examination} x @returns {Content[]} */
function evidence({ findings, asked }) {
  const subjects = [...new Set(findings.flatMap((f) => f.peers.map((p) => p.subject)))].slice(0, PEERS_SHOWN);
  if (subjects.length === 0) return ToolView.nearestRuns(Outlook.withRuns(asked));
  const rows = subjects.map((s) => [
    ToolView.name(s),
    ...findings.map((f) => ToolView.cell(f.peers.find((p) => p.subject === s)?.known, f.metric)),
  ]);
  return [
    make("h2", {}, "Runs of this setup"),
    ToolView.table(
      "Runs of this setup",
      ["Configuration", ...findings.map((f) => ToolView.metricHead(f.metric))],
      rows,
    ),
  ];
}

/**
 * @param {Examination} x
 * @param {ReturnType<typeof Diagnosis.causes>} causes
 * @returns {Answer}
 */
function verdict({ asked, findings, prediction, ceilings }, causes) {
  const title = ToolView.title(asked);
  if (findings.length === 0) {
    return {
      tone: "warn",
      verdict: [
        strong(`There is nothing to judge ${title} by.`),
        ` ${prediction?.basis ?? "No run is near these lengths, and the catalog lacks the facts to predict it."}`,
      ],
    };
  }
  const [lead] = Object.keys(STANDINGS).flatMap((standing) => findings.filter((f) => f.standing === standing));
  const shown = lead ?? findings[0];
  const basis = ` ${ToolView.METRICS[shown.metric][0]} for ${title} is ${shown.peers.length > 0 ? "normally" : "predicted to be"} ${normalText(shown)}${prediction?.fits === false ? " where it fits, and here it does not" : ""}.`;
  if (!lead) return { verdict: [strong("Enter your speed to see whether it is normal."), basis] };
  const [words, tone] = STANDINGS[lead.standing];
  const sequel = {
    slow: ` The likeliest cause: ${causes[0]?.title.replace(/^./, (c) => c.toLowerCase())}.`,
    impossible: ` The hardware allows at most ${Numfmt.text(ceilings[lead.metric] ?? 0)} tok/s. It may be a total over users, another phase's figure, a cached prompt or speculative decoding.`,
    fast: " Speculative decoding, a cached prompt or a newer runtime can do that.",
    normal:
      lead.metric === "decode"
        ? " For more, use a narrower quantization, a model with fewer active parameters, or faster memory."
        : "",
  }[lead.standing];
  return {
    tone,
    verdict: [strong(`Your ${withUnit(amount(lead.value, lead.metric), lead)} is ${words}.`), basis, sequel ?? ""],
  };
}

/** @param {FormState} state */
async function answer(state) {
  const open = {
    model: state.text("model"),
    quantization: state.text("quantization"),
    device: state.text("device"),
    runtime: state.text("runtime"),
    count: state.number("count"),
    memory: state.number("memory") || undefined,
    prompt: state.number("prompt"),
    output: state.number("output"),
    depth: state.number("depth"),
    users: state.number("users"),
  };
  const { subjects } = await Records.of(open);
  const figures = {
    decode: state.number("decode"),
    prefill: state.number("prefill"),
    ttft: 1000 * state.number("wait"),
  };
  const x = Diagnosis.examine(Outlook.settled(open, subjects), subjects, figures);
  const causes = Diagnosis.causes(x, { tail: state.checked("tail"), start: state.checked("start") });
  const items = causes.map((c) =>
    make(
      "li",
      {},
      strong(term(c.title, c.term)),
      ...(c.weight >= LIKELY ? [" ", tag("fits your figures")] : []),
      make("div", {}, c.text),
    ),
  );
  const rows = [
    ...x.findings.map(findingRow),
    [term("Memory headroom", "memory-headroom"), "", ToolView.memory(x.prediction)],
  ];
  return {
    ...verdict(x, causes),
    body: [
      make(
        "div",
        { class: "columns" },
        ...(items.length > 0
          ? [make("div", {}, make("h2", {}, "Likely causes, in order"), make("ol", { id: "causes" }, ...items))]
          : []),
        make(
          "div",
          {},
          make("h2", {}, `At ${Measured.lengthsText(x.asked)}`),
          ToolView.table("Your figures", ["Figure", "Yours", "Normal"], rows),
          ...evidence(x),
        ),
      ),
      ...(x.findings.some((f) => f.peers.length === 0) ? [note(x.roomy?.caveats.join(" ") ?? "")] : []),
      ToolView.links(
        link("guides/why-your-number-differs.html", "Why your number differs"),
        ...(x.prediction ? [ToolView.predictLink(x.asked)] : []),
        link("wanted/index.html", "Send your run"),
      ),
    ],
  };
}

const form = Dom.get("diagnose", HTMLFormElement);
ToolView.fillLists(form);
Form.bind(form, { change: (state) => ToolView.answer(() => (state.valid ? answer(state) : ToolView.UNANSWERED)) });
ToolView.unfold(form);

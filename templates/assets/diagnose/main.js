/** The page "Why is mine slower?" */
import * as Answer from "../check/answer.js";
import { expect, judge, questionOf } from "../check/expectation.js";
import * as Reading from "../check/reading.js";
import * as Wording from "../check/wording.js";
import { get, make } from "../lib/dom.js";
import { predictLink } from "../lib/figure.js";
import { yourMachine } from "../lib/machine.js";
import * as Diagnosis from "./diagnosis.js";

/** A cause of this weight would by itself give the reader's figure. */
const LIKELY = 55;
/** In the order in which they are news. */
const STANDINGS = {
  impossible: ["is beyond the physical ceiling", "bad"],
  slow: ["is slower than normal", "bad"],
  fast: ["is faster than normal", "warn"],
  unknown: ["can't be judged", "warn"],
  normal: ["is normal", "good"],
};

/** @typedef {import("../check/expectation.js").Finding} Finding */

/** @param {Prediction} a @param {Finding} lead @param {Diagnosis.Cause[]} causes */
function verdict(a, lead, causes) {
  let [words, tone] = STANDINGS[lead.standing];
  let sequel = {
    slow: `The likeliest cause: ${causes[0]?.title.replace(/^./, (c) => c.toLowerCase())}.`,
    impossible: "It may be a total over users, another phase's figure, a cached prompt or speculative decoding.",
    fast: "Speculative decoding, a cached prompt or a newer runtime can do that.",
    unknown: "",
    normal:
      lead.metric === "decode"
        ? "For more, use a narrower quantization, a model with fewer active parameters, or faster memory."
        : "",
  }[lead.standing];
  if (a.fits === false && lead.standing === "fast") sequel = "A narrower file or a smaller model is probably loaded.";
  else if (a.offload && lead.standing === "normal")
    [words, tone] = ["is what to expect with part of the model in RAM", "warn"];
  else if (a.limit === "capacity" && lead.standing === "unknown")
    words = "can't come from this setup, as the model does not fit";
  return { headline: `Your ${Wording.amount(lead)} ${words}.`, tone, sequel };
}

/** @param {Diagnosis.Cause[]} causes */
function causeList(causes) {
  const item = (/** @type {Diagnosis.Cause} */ c) =>
    make(
      "li",
      {},
      make("strong", {}, Answer.term(c.title, c.term)),
      ...(c.weight >= LIKELY ? [" ", make("span", { class: "tag" }, "fits your figures")] : []),
      make("div", {}, c.text),
    );
  return causes.length > 0
    ? [make("h2", {}, "Likely causes, in order"), make("ol", { id: "causes" }, ...causes.map(item))]
    : [];
}

/**
 * @param {Knowledge} known
 * @param {Reading.Stated} stated
 * @param {Reading.State} state
 * @returns {Promise<Answer.Reply>}
 */
async function reply(known, stated, state) {
  // A link may leave the example's names out. A sentence that does is asked for them.
  const example = (/** @type {string} */ id) => (state.text("text") ? "" : (get(id, HTMLElement).dataset.usual ?? ""));
  const question = questionOf(known, {
    ...stated,
    model: stated.model || example("model"),
    device: stated.device || yourMachine() || example("device"),
  });
  const unnamed = await Wording.prepare(known, question, state);
  if (unnamed) return unnamed;
  const answer = expect(known, question);
  const a = answer.prediction;
  if (!a) return Wording.senseless(answer.problems);
  const figures = {
    decode: state.number("decode"),
    prefill: state.number("prefill"),
    ttft: 1000 * state.number("wait"),
  };
  const findings = /** @type {const} */ (["decode", "prefill", "ttft"])
    .filter((metric) => figures[metric])
    .map((metric) => judge(answer, metric, figures[metric]));
  const causes = Diagnosis.causes(
    { known, question: answer.question, prediction: a, findings },
    { tail: state.checked("tail"), start: state.checked("start") },
  );
  const [lead] = Object.keys(STANDINGS).flatMap((standing) => findings.filter((f) => f.standing === standing));
  const { headline, tone, sequel } = lead
    ? verdict(a, lead, causes)
    : { headline: "Enter your speed to see whether it is normal.", tone: "", sequel: "" };
  return {
    headline,
    tone,
    more: [...Wording.expected(a, lead ? findings : [judge(answer, "decode", 0)]), ` ${sequel}`, Answer.conditions(a)],
    body: [
      ...causeList(causes),
      ...Answer.nearestRun(a),
      make("p", { class: "muted" }, a.caveats.join(" ")),
      make(
        "p",
        { class: "links" },
        make("a", { href: predictLink(a) }, "Open in Predict"),
        Answer.link("guides/why-your-number-differs.html", "Why your number differs"),
        Answer.link("wanted/index.html", "Send your run"),
      ),
    ],
  };
}

Answer.start((known) =>
  Reading.bind(known, get("diagnose", HTMLFormElement), (stated, state) => reply(known, stated, state)),
);

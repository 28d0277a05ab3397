/** The page that checks a claim from elsewhere. */
import * as Answer from "../check/answer.js";
import { judge, questionOf } from "../check/expectation.js";
import * as Reading from "../check/reading.js";
import * as Wording from "../check/wording.js";
import * as Amount from "../lib/amount.js";
import { get, make } from "../lib/dom.js";
import { ask } from "../lib/estimator.js";
import { predictLink } from "../lib/figure.js";
import { whenIdle } from "../lib/idle.js";
import { ignoreFailedLoad } from "../lib/load.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";
import * as Rules from "./rules.js";

const VERDICTS = {
  normal: ["is plausible", "good"],
  slow: ["is believable, and lower than expected", "good"],
  fast: ["is higher than expected", "warn"],
  impossible: ["is impossible", "bad"],
  unknown: ["can't be judged", "warn"],
};

/**
 * What would make a figure that is too high true all the same.
 * @param {Reading.Stated} claim
 * @param {ReturnType<typeof Rules.verdict>} v
 */
function excuse(claim, v) {
  const { metric, value, standing } = v.worst;
  if (standing !== "fast" && standing !== "impossible") return "";
  if (metric === "prefill") return " A cached prompt would explain it.";
  if (claim.depth) return " It may be that the context was only set to that size, and not filled.";
  if (claim.speed && ["normal", "slow"].includes(judge(v, "prefill", value).standing) && standing === "impossible")
    return " It could be the prefill speed, or a total over many users.";
  return standing === "fast" && !claim.speculative ? " Speculative decoding or a smaller file could explain it." : "";
}

/** @param {Reading.Stated} claim @param {ReturnType<typeof Rules.verdict>} v @param {Prediction} a */
function headline(claim, { worst, findings, isWidthOpen }, a) {
  let [words, tone] = VERDICTS[worst.standing];
  if (worst.metric === "prefill" && claim.cache === "warm" && /fast|impossible/.test(worst.standing))
    [words, tone] = ["says nothing of the hardware, as the prompt was cached", "warn"];
  else if (worst.standing === "unknown" && a.limit === "capacity") words = "is doubtful, as the model does not fit";
  else if (a.offload && tone === "good") words += " with part of the model in RAM";
  else if (isWidthOpen && tone === "good") words += ` at ${a.case.quantization.id}`;
  const named = worst.standing === "normal" ? findings : [worst];
  return { headline: `${named.map(Wording.amount).join(" with ")} ${words}.`, tone };
}

/** @param {Reading.Stated} claim */
function toAsk(claim) {
  const questions = Rules.questions(claim);
  if (questions.length === 0) return [make("p", {}, "It states all 10 items of a full disclosure.")];
  const summary = make(
    "summary",
    {},
    `It states ${10 - questions.length} of the 10 items of a full disclosure. What to ask`,
  );
  return [make("details", { id: "questions" }, summary, make("ul", {}, ...questions.map((q) => make("li", {}, q))))];
}

/** @param {number} tps */
function feel(tps) {
  if (!(tps >= 1 && tps <= 1000)) return [];
  const words = `For one user, that is ${Numfmt.text(Pace.units.words.of(tps))} words a second: ${Pace.feel(tps)}. `;
  return [
    make("p", { id: "meaning" }, words, Answer.link(`simulate/index.html?decode=${tps}&label=The+claim`, "Feel it")),
  ];
}

/**
 * @param {Knowledge} known
 * @param {Reading.Stated} claim
 * @param {Reading.State} state
 * @returns {Promise<Answer.Reply>}
 */
async function reply(known, claim, state) {
  const question = questionOf(known, claim);
  if (!claim.speed && !claim.decode && !claim.prefill && !claim.aggregate) {
    // A sentence mostly names its setup before its speed, so its runs can load meanwhile.
    if (claim.model && claim.device) whenIdle(() => ask(question).catch(ignoreFailedLoad));
    return {
      headline: state.text("claim")
        ? "No single speed was found in that. Add one, such as “30 tok/s”."
        : "Paste a claim to have it checked.",
    };
  }
  const unnamed = await Wording.prepare(known, question, state);
  if (unnamed) return { ...unnamed, body: [...feel(Amount.parse(claim.decode || claim.speed)), ...toAsk(claim)] };
  const v = Rules.verdict(known, claim, question);
  const a = v.prediction;
  if (!a) return Wording.senseless(v.problems);
  return {
    ...headline(claim, v, a),
    more: [...Wording.expected(a, v.findings), excuse(claim, v), Answer.conditions(a)],
    body: [
      ...Answer.nearestRun(a),
      ...feel(v.findings.find((f) => f.metric === "decode")?.value ?? 0),
      ...toAsk(claim),
      make("p", { class: "muted" }, ["Plausible is not the same as true.", ...a.caveats].join(" ")),
      make(
        "p",
        { class: "links" },
        make("a", { href: predictLink(a) }, "Open in Predict"),
        Answer.link("guides/testing-a-claim.html", "How to test a claim"),
      ),
    ],
  };
}

Answer.start((known) =>
  Reading.bind(known, get("claim-form", HTMLFormElement), (claim, state) => reply(known, claim, state)),
);

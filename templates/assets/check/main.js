/** The check page. Its two entrances, claim/ and diagnose/, differ only in how they address the reader. */
import { check } from "../advice/check.js";
import { questionOf, withCommand } from "../advice/statement.js";
import { problemText, wordsOf } from "../advice/verdict.js";
import * as Amount from "../lib/amount.js";
import { copyButton } from "../lib/copy-button.js";
import { get, make } from "../lib/dom.js";
import { withRuns } from "../lib/estimator.js";
import { predictLink } from "../lib/figure.js";
import { yourMachine } from "../lib/machine.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";
import * as Answer from "./answer.js";
import { questionsToAsk } from "./disclosure.js";
import * as Reading from "./reading.js";

/** @typedef {ReturnType<typeof check>} Checked */

const form = get("check", HTMLFormElement);
const isOwn = form.dataset.entrance === "diagnose";

const TONES = { normal: "good", slower: isOwn ? "bad" : "good", faster: "warn", impossible: "bad", unknown: "warn" };

/** @param {Checked["causes"]} causes */
function causeList(causes) {
  const items = causes.map(({ cause, term, fits, why, test, advice }) =>
    make(
      "li",
      {},
      make("strong", {}, Answer.term(cause, term)),
      ...(fits ? [" ", make("span", { class: "tag" }, "fits the figures")] : []),
      make("div", {}, why),
      make("div", {}, make("i", {}, "Test: "), test),
      make("div", {}, make("i", {}, "Remedy: "), advice),
    ),
  );
  return items.length > 0 ? [make("h2", {}, "Likely causes, in order"), make("ol", { id: "causes" }, ...items)] : [];
}

/** What a claim's figure feels like, and what the claim leaves out. @param {Stated} stated @param {number} tps */
function aboutTheClaim(stated, tps) {
  if (isOwn) return [];
  const words = `For one user, that is ${Numfmt.text(Pace.units.words.of(tps))} words a second: ${Pace.feel(tps)}. `;
  const feel = Answer.link(`simulate/index.html?decode=${tps}&label=The+claim`, "Feel it");
  return [...(tps >= 1 && tps <= 1000 ? [make("p", { id: "meaning" }, words, feel)] : []), questionsToAsk(stated)];
}

/** A link may leave the example's names out, and the reader's own machine stands in for a missing one. @param {Stated} stated @param {boolean} hasText */
function withOwnDefaults(stated, hasText) {
  const example = (/** @type {string} */ id) => (hasText ? "" : (get(id, HTMLElement).dataset.usual ?? ""));
  return {
    ...stated,
    model: stated.model || example("model"),
    device: stated.device || yourMachine() || example("device"),
  };
}

/**
 * @param {Knowledge} known
 * @param {Stated} typed
 * @param {Reading.State} state
 * @returns {Promise<Answer.Reply>}
 */
async function reply(known, typed, state) {
  const hasText = state.text(isOwn ? "text" : "claim") !== "";
  const given = isOwn ? withOwnDefaults(typed, hasText || typed.command !== "") : typed;
  const { stated, problem } = withCommand(known, given);
  if (!isOwn && !["speed", "decode", "prefill", "aggregate", "wait"].some((name) => stated[name]))
    return {
      headline: hasText
        ? "No single speed was found in that. Add one, such as “30 tok/s”."
        : "Paste a claim to have it checked.",
    };
  if (problem?.field === "command") return { headline: problemText(problem, stated), tone: "warn" };
  const question = questionOf(known, stated);
  const { open, problems } = known.read(question);
  if (!open) {
    const field = /** @type {"model" | "device" | "quantization"} */ (problems[0].field);
    const askedBack = Answer.whichOne(known, problems[0], String(question[field]), (name) =>
      state.set({ [field]: name }),
    );
    return { ...askedBack, body: aboutTheClaim(stated, Amount.parse(stated.decode || stated.speed || "") || 0) };
  }
  await withRuns({ models: [open.model.id], devices: (open.device.members ?? [open.device]).map(({ id }) => id) });
  const checked = check(known, given);
  const { prediction: a, findings, causes } = checked;
  if (!a) return { headline: problemText(checked.problems[0], stated), tone: "warn" };
  const { answer, details, assumed, tips } = wordsOf(checked, a, isOwn);
  return {
    headline: answer,
    tone: checked.lead ? TONES[checked.verdict] : "",
    more: [details.join(" "), make("small", {}, `Assumed: ${assumed.join("; ")}.`)],
    body: [
      ...tips.flatMap(({ text, command }) => [
        make("p", {}, text),
        copyButton(make("pre", { class: "copy" }, make("code", {}, command))),
      ]),
      ...causeList(causes),
      ...Answer.nearestRun(a),
      ...aboutTheClaim(stated, findings.find((f) => f.metric === "decode")?.value ?? 0),
      make("p", { class: "muted" }, [...(isOwn ? [] : ["Plausible is not the same as true."]), ...a.caveats].join(" ")),
      make(
        "p",
        { class: "links" },
        make("a", { href: predictLink(a) }, "Open in Predict"),
        Answer.link("guides/why-your-number-differs.html", "Why numbers differ"),
        isOwn
          ? Answer.link("wanted/index.html", "Send your run")
          : Answer.link("guides/testing-a-claim.html", "How to test a claim"),
      ),
    ],
  };
}

Answer.start((known) => Reading.bind(known, form, (stated, state) => reply(known, stated, state)));

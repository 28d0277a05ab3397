/** The check page. Its two entrances, claim/ and diagnose/, differ only in how they address the reader. */
import { check } from "../advice/check.js";
import { questionOf, withCommand } from "../advice/statement.js";
import { problemText, wordsOf } from "../advice/verdict.js";
import * as Amount from "../lib/amount.js";
import { commandBox } from "../lib/command-box.js";
import { get, make } from "../lib/dom.js";
import { ready, withRuns } from "../lib/estimator.js";
import { predictLink } from "../lib/figure.js";
import { offeredFiles } from "../lib/files.js";
import { remember } from "../lib/form.js";
import { yourMachine } from "../lib/machine.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";
import { suggest } from "../lib/picker.js";
import { runList } from "../tools/evidence.js";
import { link, small, start, strong, term } from "../tools/page.js";
import { whichOne } from "../tools/which.js";
import { questionsToAsk } from "./disclosure.js";
import * as Reading from "./reading.js";

/** @typedef {ReturnType<typeof check>} Checked */

const form = get("check", HTMLFormElement);
const isOwn = form.dataset.entrance === "diagnose";

const TONES = { normal: "good", slower: isOwn ? "bad" : "good", faster: "warn", impossible: "bad", unknown: "warn" };

/** @param {Checked["causes"]} causes */
function causeList(causes) {
  const items = causes.map(({ cause, term: anchor, fits, why, test, advice }) =>
    make(
      "li",
      {},
      strong(term(cause, anchor)),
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
  const feel = link(`simulate/index.html?decode=${tps}&label=The+claim`, "Feel it");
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
 * @returns {Promise<Answer>}
 */
async function reply(known, typed, state) {
  const hasText = state.text(isOwn ? "text" : "claim") !== "";
  const given = isOwn ? withOwnDefaults(typed, hasText || typed.command !== "") : typed;
  // Even an empty machine is stated, so that the link doesn't take its reader's own.
  if (isOwn && !typed.device) remember({ machine: yourMachine() });
  const { stated, problem } = withCommand(known, given);
  if (!isOwn && !["speed", "decode", "prefill", "aggregate", "wait"].some((name) => stated[name]))
    return {
      verdict: [
        strong(
          hasText
            ? "No single speed was found in that. Add one, such as “30 tok/s”."
            : "Paste a claim to have it checked.",
        ),
      ],
    };
  if (problem?.field === "command") return { verdict: [strong(problemText(problem, stated))], tone: "warn" };
  const question = questionOf(known, stated);
  const { open, problems } = known.read(question);
  if (!open) {
    const field = /** @type {"model" | "device" | "quantization"} */ (problems[0].field);
    const askedBack = whichOne(known, problems[0], String(question[field]), (name) => state.set({ [field]: name }));
    return { ...askedBack, body: aboutTheClaim(stated, Amount.parse(stated.decode || stated.speed || "") || 0) };
  }
  suggest("quantization", offeredFiles(known, open.model, open.runtime));
  await withRuns({ models: [open.model.id], devices: [open.device.id] });
  const checked = check(known, given);
  const { prediction: a, findings, causes } = checked;
  if (!a) return { verdict: [strong(problemText(checked.problems[0], stated))], tone: "warn" };
  const { answer, details, assumed, tips } = wordsOf(checked, a, isOwn);
  return {
    verdict: [strong(answer), " ", details.join(" "), small(`Assumed: ${assumed.join("; ")}.`)],
    tone: checked.lead ? TONES[checked.verdict] : "",
    body: [
      ...tips.flatMap(({ text, command }) => [make("p", {}, text), commandBox(command)]),
      ...causeList(causes),
      ...runList("nearest", "The nearest run", [...a.measured, ...a.nearest].slice(0, 1)),
      ...aboutTheClaim(stated, findings.find((f) => f.metric === "decode")?.value ?? 0),
      make("p", { class: "muted" }, [...(isOwn ? [] : ["Plausible is not the same as true."]), ...a.caveats].join(" ")),
      make(
        "p",
        { class: "links" },
        make("a", { href: predictLink(a) }, "Open in Predict"),
        link("guides/why-your-number-differs.html", "Why numbers differ"),
        isOwn ? link("wanted/index.html", "Send your run") : link("guides/testing-a-claim.html", "How to test a claim"),
      ),
    ],
  };
}

start(async () => {
  const known = await ready();
  suggest(
    "runtime",
    known.tables.runtimes.map(({ name }) => name),
  );
  Reading.bind(known, form, (stated, state) => reply(known, stated, state));
});

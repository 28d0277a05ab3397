/** The check page. Its two entrances, claim/ and diagnose/, differ only in how they address the reader. */
import { check, questionOf } from "../advice/check.js";
import * as Amount from "../lib/amount.js";
import { get, make } from "../lib/dom.js";
import { withRuns } from "../lib/estimator.js";
import { figure, predictLink } from "../lib/figure.js";
import { yourMachine } from "../lib/machine.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";
import * as Answer from "./answer.js";
import { questionsToAsk } from "./disclosure.js";
import * as Reading from "./reading.js";

/** @typedef {ReturnType<typeof check>} Checked */
/** @typedef {import("../advice/check.js").Finding} Finding */

const form = get("check", HTMLFormElement);
const isOwn = form.dataset.entrance === "diagnose";

const METRICS = { decode: "decode", prefill: "prefill", aggregate: "total", ttft: "first token" };
/** Each verdict's words and tone, for the reader's own figure and for someone else's. */
const VERDICTS = {
  normal: isOwn ? ["is normal", "good"] : ["is plausible", "good"],
  slower: isOwn ? ["is slower than normal", "bad"] : ["is believable, and lower than expected", "good"],
  faster: isOwn ? ["is faster than normal", "warn"] : ["is higher than expected", "warn"],
  impossible: ["is impossible", "bad"],
  unknown: ["can't be judged", "warn"],
};

/** @param {Finding} f */
const amount = ({ metric, value }) =>
  metric === "ttft"
    ? `${Numfmt.duration(value)} to the first token`
    : `${Numfmt.text(value)} tok/s${metric === "decode" ? "" : ` ${METRICS[metric]}`}`;

/** @param {Reading.Stated} stated @param {Checked} checked @param {Prediction} a */
function headline(stated, { lead, findings }, a) {
  if (!lead) return { headline: "Add a speed, such as “30 tok/s”, to see whether it is normal." };
  let [words, tone] = VERDICTS[lead.verdict];
  if (lead.metric === "prefill" && stated.cache === "warm" && /faster|impossible/.test(lead.verdict))
    [words, tone] = ["says nothing of the hardware, as the prompt was cached", "warn"];
  else if (lead.verdict === "unknown" && a.limit === "capacity") words = "is doubtful, as the model does not fit";
  else if (a.offload && lead.verdict === "normal") words += " with part of the model in RAM";
  const named = lead.verdict === "normal" ? findings : [lead];
  return { headline: `${isOwn ? "Your " : ""}${named.map(amount).join(" with ")} ${words}.`, tone };
}

/** What the setup is expected to give, and whether it fits. @param {Prediction} a @param {Finding[]} findings */
function expected(a, findings) {
  const title = Answer.titleOf(a.case);
  const ceiling = findings.find((f) => f.verdict === "impossible")?.ceiling;
  const limit = ceiling ? ` The hardware allows at most ${Numfmt.text(ceiling)} tok/s.` : "";
  if (a.kind === "none") return [`${title}: ${a.basis.replace(/ Assumed: .*$/, "")}${limit}`];
  const shown = findings.length > 0 ? findings : [{ range: a.decode_tps, metric: /** @type {const} */ ("decode") }];
  const figures = shown.flatMap((f, i) => [i > 0 ? " and " : "", figure(f.range), ` ${METRICS[f.metric]}`]);
  const opening = a.offload
    ? `${title} does not fit in the card's memory. With ${Numfmt.text(a.offload.ram_gib)} GiB of it in RAM, it`
    : title;
  return [`${opening} gives `, ...figures, `.${limit}`];
}

/** @param {Checked["causes"]} causes */
function causeList(causes) {
  const items = causes.map(({ cause, term, fits, why, advice }) =>
    make(
      "li",
      {},
      make("strong", {}, Answer.term(cause, term)),
      ...(fits ? [" ", make("span", { class: "tag" }, "fits the figures")] : []),
      make("div", {}, `${why} ${advice}`),
    ),
  );
  return items.length > 0 ? [make("h2", {}, "Likely causes, in order"), make("ol", { id: "causes" }, ...items)] : [];
}

/** What a claim's figure feels like, and what the claim leaves out. @param {Reading.Stated} stated @param {number} tps */
function aboutTheClaim(stated, tps) {
  if (isOwn) return [];
  const words = `For one user, that is ${Numfmt.text(Pace.units.words.of(tps))} words a second: ${Pace.feel(tps)}. `;
  const feel = Answer.link(`simulate/index.html?decode=${tps}&label=The+claim`, "Feel it");
  return [...(tps >= 1 && tps <= 1000 ? [make("p", { id: "meaning" }, words, feel)] : []), questionsToAsk(stated)];
}

/** A link may leave the example's names out, and the reader's own machine stands in for a missing one. @param {Reading.Stated} stated @param {boolean} hasText */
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
 * @param {Reading.Stated} typed
 * @param {Reading.State} state
 * @returns {Promise<Answer.Reply>}
 */
async function reply(known, typed, state) {
  const hasText = state.text(isOwn ? "text" : "claim") !== "";
  /** @type {Reading.Stated} */
  const stated = isOwn ? withOwnDefaults(typed, hasText) : typed;
  if (!isOwn && !["speed", "decode", "prefill", "aggregate", "wait"].some((name) => stated[name]))
    return {
      headline: hasText
        ? "No single speed was found in that. Add one, such as “30 tok/s”."
        : "Paste a claim to have it checked.",
    };
  const question = questionOf(known, stated);
  const { open, problems } = known.read(question);
  if (!open) {
    const field = /** @type {"model" | "device" | "quantization"} */ (problems[0].field);
    const askedBack = Answer.whichOne(known, problems[0], String(question[field]), (name) =>
      state.set({ [field]: name }),
    );
    return { ...askedBack, body: aboutTheClaim(stated, Amount.parse(stated.decode || stated.speed) || 0) };
  }
  await withRuns({ models: [open.model.id], devices: [open.device.id] });
  const checked = check(known, stated);
  const { prediction: a, findings, causes } = checked;
  if (!a) {
    const [{ field, message }] = checked.problems;
    return { headline: `It can't be judged: ${field.replaceAll("_", " ")} ${message}.`, tone: "warn" };
  }
  const likeliest =
    causes[0] && checked.verdict !== "normal"
      ? ` The likeliest cause: ${causes[0].cause.replace(/^./, (c) => c.toLowerCase())}.`
      : "";
  return {
    ...headline(stated, checked, a),
    more: [...expected(a, findings), likeliest, Answer.conditions(a)],
    body: [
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

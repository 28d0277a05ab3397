/** The page that checks a claim from elsewhere. */

import * as Amount from "../lib/amount.js";
import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";
import * as Measured from "../tools/measured.js";
import * as Outlook from "../tools/outlook.js";
import * as ToolView from "../tools/view.js";
import * as ClaimNames from "./names.js";
import * as ClaimRules from "./rules.js";
import * as ClaimText from "./text.js";

const { make, get } = Dom;
const { small, strong, note, tag, term, table, link, listText } = ToolView;
const { names } = ClaimNames;
const PHASES = /** @type {const} */ (["prefill", "decode", "aggregate"]);
const LONG_PROMPT = 10000;
const ANSWER = 500;
const TEAM = 8;
/** @type {Record<string, string>} */
const TONES = {
  plausible: "good",
  stated: "good",
  high: "warn",
  partly: "warn",
  "not ruled out": "warn",
  "does not fit": "bad",
  impossible: "bad",
};

/** @typedef {Parameters<typeof ClaimRules.score>[0]} Claim */
/** @typedef {Parameters<typeof ClaimRules.headline>[0][number]} Reading */

const form = get("claim-form", HTMLFormElement);
const fields = [...form.querySelectorAll("[name]")]
  .map((control) => control.getAttribute("name") ?? "")
  .filter((name) => name !== "claim");

/** Each labelled figure, and an unlabelled one read in all three ways. @param {Claim} claim @returns {Reading[]} */
const readingsOf = (claim) => [
  ...PHASES.filter((phase) => claim[phase]).map((phase) => ({
    phase,
    value: Amount.parse(claim[phase]),
    labelled: true,
  })),
  ...(claim.speed ? PHASES.map((phase) => ({ phase, value: Amount.parse(claim.speed), labelled: false })) : []),
];

/** @param {Reading} reading @param {Claim} claim @returns {Content[]} */
function meaning({ phase, value }, claim) {
  const time = (/** @type {number} */ tokens) => Numfmt.duration((1000 * tokens) / value);
  if (phase === "prefill") {
    const prompt = Amount.parse(claim.prompt) || LONG_PROMPT;
    return [
      `A ${Numfmt.count(prompt)}-token prompt waits about ${time(prompt)}. It says nothing of how fast the answer streams.`,
    ];
  }
  if (phase === "aggregate") {
    const users = Amount.parse(claim.users) || TEAM;
    return [
      `${claim.users ? "Shared by" : "If shared by"} ${Measured.usersText(users)}, each gets about ${Numfmt.text(value / users)} tok/s, waits included.`,
    ];
  }
  const output = Amount.parse(claim.output) || ANSWER;
  return [
    `${Numfmt.text(Pace.units.words.of(value))} words a second, ${time(1)} between tokens: ${Pace.feel(value)}. ${Numfmt.count(output)} tokens take ${time(output)} after the first. `,
    ...(value >= 1 && value <= 1000
      ? [link(ToolView.address("simulate", { decode: value, label: "The claim" }), "Feel it")]
      : []),
  ];
}

/** @param {ReturnType<typeof ClaimRules.judge>} judged @param {Reading} reading @returns {Content[]} */
function judgement({ standing, range, ceiling, users }, { phase }) {
  return [
    tag(standing, TONES[standing]),
    ...(range
      ? [
          make(
            "small",
            { class: "predicted" },
            `predicted ~${ToolView.rangeText(range, phase)}${users > 1 ? `, ${Measured.usersText(users)}` : ""}`,
          ),
        ]
      : []),
    ...(ceiling > 0
      ? [small(term("ceiling", phase === "prefill" ? "compute" : "memory-bandwidth"), ` ${Numfmt.text(ceiling)}`)]
      : []),
  ];
}

/** Offers the catalog's names for one that it lacks. @param {FormState} state @returns {Content[]} */
function unknownNames(state) {
  return /** @type {const} */ ([
    ["model", names.model, names.nearModels],
    ["device", names.device, names.nearDevices],
  ]).flatMap(([field, find, near]) => {
    const text = state.text(field);
    if (!text || find(text)) return [];
    const offers = near(text).map(({ name }) => ToolView.button(name, () => state.set({ [field]: name })));
    return ToolView.links(
      `The catalog has no ${field} “${text}”.${offers.length > 0 ? " Is it one of these?" : ""}`,
      ...offers,
    );
  });
}

/** @param {FormState} state @returns {Answer} */
function answer(state) {
  const claim = Object.fromEntries(fields.map((name) => [name, state.text(name)]));
  const readings = readingsOf(claim);
  const setups = ClaimRules.setups(claim).map((setup) => ({
    ...setup,
    judged: readings.map((r) => ClaimRules.judge(claim, setup.asked, r.phase, r.value)),
  }));
  const items = ClaimRules.score(claim);
  const count = (/** @type {string} */ standing) => items.filter((item) => item.standing === standing).length;
  const missing = ClaimRules.missingForRun(claim);
  const [words, tone] =
    setups.length > 0
      ? ClaimRules.headline(readings, setups)
      : ["It can't be judged without a model and hardware that the catalog knows", "warn"];
  const noRun = `${tone === "good" ? ", but no run:" : ". It is no run:"} ${listText(missing)} ${missing.length > 1 ? "are" : "is"} missing.`;
  const scoreText = `It states ${count("stated")} of the 10 disclosure items${count("partly") > 0 ? `, and ${count("partly")} in part` : ""}.`;
  const { ambiguous } = ClaimText.read(state.text("claim"));
  const unclear = ambiguous.filter((name) => !claim[name]);

  const rows = readings.map((reading, i) => [
    [
      `${Numfmt.text(reading.value)} tok/s`,
      small(reading.labelled ? "" : "read as ", term(reading.phase, ToolView.METRICS[reading.phase][1])),
    ],
    ...setups.map(({ judged }) => judgement(judged[i], reading)),
  ]);
  const meanings = readings.map((reading) =>
    make(
      "li",
      {},
      strong(`${Numfmt.text(reading.value)} tok/s as `, term(reading.phase, ToolView.METRICS[reading.phase][1]), ". "),
      ...meaning(reading, claim),
    ),
  );
  const [first] = setups;
  const prompts = claim.prompt
    ? ""
    : `a prompt of ${Numfmt.count(first?.asked.prompt ?? 0)} to ${Numfmt.count(ClaimRules.LONG_PROMPT)} tokens`;
  const assumed = [
    names.quantization(claim.quantization) ? "" : setups.map((s) => s.asked.quantization).join(" or "),
    prompts,
    claim.users ? "" : "one user",
    claim.count ? "" : "one device",
  ].filter(Boolean);
  const judged = first && [
    make("h2", {}, "Against physics and the predictor"),
    table("The figures", ["Claimed", ...setups.map((s) => `At ${s.label}`)], rows),
    note(
      assumed.length > 0 ? `This supposes ${listText(assumed)}. ` : "",
      "Plausible is not the same as true. ",
      ToolView.predictLink(first.asked),
    ),
    ...ToolView.nearestRuns(Outlook.withRuns(first.asked)),
  ];
  const checklist = table(
    "Disclosure",
    ["Item", "In the claim", "Ask"],
    items.map((item) => [
      term(item.name, item.term),
      tag(item.standing, TONES[item.standing]),
      item.questions.join(" "),
    ]),
  );
  return {
    tone: readings.length > 0 ? tone : "",
    verdict: [
      readings.length > 0
        ? strong(words + (missing.length > 0 ? noRun : "."))
        : strong(
            state.text("claim")
              ? "No single speed was found in that. Enter one below it."
              : "Paste a claim, or fill in what it states.",
          ),
      readings.length > 0 ? ` ${scoreText}` : "",
      unclear.length > 0 ? ` It gives more than one ${listText(unclear)}, so that is left for you to fill in.` : "",
    ],
    body: [
      ...unknownNames(state),
      make(
        "div",
        { class: "columns" },
        ...(judged && readings.length > 0 ? [make("div", {}, ...judged)] : []),
        make(
          "div",
          {},
          ...(readings.length > 0
            ? [make("h2", {}, "What it would mean"), make("ul", { id: "meanings" }, ...meanings)]
            : []),
          make("h2", {}, "Questions to ask"),
          checklist,
        ),
      ),
      ToolView.links(
        link("guides/testing-a-claim.html", "How to test a claim"),
        make("span", { class: "muted" }, "This page's address holds the claim: copy it to share."),
      ),
    ],
  };
}

/** @param {FormState} state */
function fillFromText(state) {
  const { stated } = ClaimText.read(state.text("claim"));
  state.set(Object.fromEntries(fields.map((name) => [name, stated[name] ?? ""])));
}

/** @type {[string, string[]][]} */
const lists = [
  ["models", PredictorData.models.map((m) => m.name)],
  ["devices", PredictorData.devices.map((d) => d.short_name)],
  ["quantizations", PredictorData.quantizations.map((q) => q.id)],
  ["runtimes", PredictorData.runtimes.map((r) => r.name)],
];
for (const [id, list] of lists) get(id, HTMLDataListElement).append(...list.map((name) => new Option(name)));

const query = new URLSearchParams(location.search);
const state = Form.bind(form, {
  change(state, edited) {
    if (edited === "claim") return fillFromText(state);
    const folded = get("conditions", HTMLDetailsElement);
    folded.open ||= [...folded.querySelectorAll("[name]")].some((c) => state.text(c.getAttribute("name") ?? ""));
    ToolView.answer(() => (state.valid ? answer(state) : ToolView.UNANSWERED));
  },
});
if (state.text("claim") && !fields.some((name) => query.has(name))) fillFromText(state);
const example = get("example", HTMLButtonElement);
example.addEventListener("click", () => {
  state.set({ claim: get("claim", HTMLTextAreaElement).placeholder });
  fillFromText(state);
});

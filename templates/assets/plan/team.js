/** The planner's answer to "Will this serve my team?" */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Measured from "../tools/measured.js";
import * as Outlook from "../tools/outlook.js";
import * as ToolView from "../tools/view.js";
import * as Service from "./service.js";
import * as TeamRows from "./team-rows.js";

const { make } = Dom;
const { strong, note, table, link, address } = ToolView;
const { usersText, lengthsText } = Measured;
const { TONES, verdictTag, objectiveRows, memoryRow, saturationRow, loadTable } = TeamRows;
const LISTED = 40;

/** @typedef {Parameters<typeof Service.judge>[2]} Objective */

/** @param {FormState} state @returns {Objective[]} */
function objectivesOf(state) {
  const fields = /** @type {const} */ ([
    ["decode", "speed", 1],
    ["ttft", "wait", 1000],
    ["e2e", "total", 1000],
  ]);
  return fields
    .map(([metric, name, scale]) => ({
      metric,
      target: scale * state.number(name),
      statistic: state.text(`${name}_at`),
    }))
    .filter(({ target }) => target > 0);
}

/**
 * @param {Subject} subject
 * @param {Workload} workload
 * @param {Objective[]} objectives
 */
function assess(subject, workload, objectives) {
  const figures = Service.figuresAt(subject, workload);
  const judged = objectives.map((objective) => Service.judge(figures, workload.users, objective));
  const verdict = Service.overall(judged.map((j) => j.verdict));
  return {
    subject,
    figures,
    judged,
    verdict,
    loads: Service.loadsOf(figures),
    ...Service.bracket(figures, objectives),
  };
}

/** @param {{ met: number, missed: number }} bracket */
function bracketText({ met, missed }) {
  const are = (/** @type {number} */ users) => `${usersText(users)} ${users === 1 ? "is" : "are"}`;
  if (met && missed) return `${are(met)} measured to meet the objective, and ${Numfmt.count(missed)} to miss it.`;
  if (met) return `${are(met)} measured to meet the objective, and no heavier load to miss it.`;
  return missed
    ? `${are(missed)} measured to miss the objective, and no lighter load to meet it.`
    : "no load was measured on every part of the objective.";
}

/**
 * Offers the lengths at which these setups were measured with several users.
 * @param {Subject[]} subjects
 * @param {FormState} state
 * @param {Workload} workload
 */
function otherLengths(subjects, state, workload) {
  const shapes = subjects.flatMap(Measured.sweeps).map(({ lengths }) => lengths);
  const offered = shapes.filter(
    (w) => w.depth === 0 && w.prompt >= 1 && w.output >= 2 && Measured.distance(w, workload, "e2e") > Measured.SAME,
  );
  const buttons = [...new Map(offered.map((w) => [lengthsText(w), w]))]
    .slice(0, 6)
    .map(([text, w]) =>
      ToolView.button(text, () => state.set({ prompt: Math.round(w.prompt), output: Math.round(w.output) })),
    );
  return buttons.length > 0 ? [ToolView.links("Several users were also measured at:", ...buttons)] : [];
}

/**
 * @param {Asked} asked
 * @param {Objective[]} objectives
 * @returns {Answer & { body: Content[] }}
 */
function unmeasured(asked, objectives) {
  const prediction = Outlook.predict(asked);
  let outlook = prediction?.basis ?? "The catalog lacks the facts to predict it.";
  if (prediction?.decode_tps && !objectives.every(Service.isPredictable)) {
    outlook = "A prediction can't stand in for a percentile: choose “typical” to get one.";
  } else if (prediction?.decode_tps && objectives.every((objective) => Service.predicted(prediction, objective))) {
    const [surely, perhaps] = Service.predictedBracket((users) => Outlook.predict({ ...asked, users }), objectives);
    const span =
      surely === perhaps ? `about ${usersText(perhaps)}` : `${Numfmt.count(surely)} to ${usersText(perhaps)}`;
    outlook =
      perhaps > 0 ? `It is predicted to serve ${span}.` : "It is predicted to miss the objective even for one user.";
  }
  const judged = objectives.map((objective) => Service.judge([], asked.users, objective));
  return {
    tone: "warn",
    verdict: [
      strong(`Not measured at ${lengthsText(asked)}.`),
      ` ${ToolView.title(asked)}: `,
      make("span", { class: "predicted" }, outlook),
    ],
    body: [
      table(
        "Objectives",
        ["Objective", `At ${usersText(asked.users)}`, "Evidence"],
        [...objectiveRows(objectives, judged, prediction), memoryRow(prediction), saturationRow([])],
      ),
      note(prediction?.caveats.join(" ") ?? ""),
      ToolView.links(
        ...(prediction ? [ToolView.predictLink(asked)] : []),
        link("wanted/index.html", "Measure it yourself"),
      ),
    ],
  };
}

/**
 * @param {FormState} state
 * @param {Asked} asked Its model and quantization may be empty, for any.
 * @param {{ subjects: Subject[], omitted: number }} found
 * @returns {Answer}
 */
export function answer(state, asked, { subjects }) {
  const objectives = objectivesOf(state);
  if (objectives.length === 0)
    return { verdict: ["Give at least one objective: a speed, a wait or a total time."], tone: "warn" };
  const ranked = subjects
    .map((subject) => assess(subject, asked, objectives))
    .filter(({ loads }) => loads.length > 0 && (asked.users === 1 || loads.some((users) => users > 1)))
    .sort((a, b) => b.met - a.met || (b.missed || 2 * b.met) - (a.missed || 2 * a.met));
  const chosen = ranked.find(({ subject }) => subject.id === state.text("setup")) ?? ranked.at(0);
  const lengths = otherLengths(subjects, state, asked);
  if (!chosen) {
    const guess = unmeasured(Outlook.settled(asked, subjects), objectives);
    return { ...guess, body: [...lengths, ...guess.body] };
  }

  const { subject, verdict, met, missed } = chosen;
  const prediction = Outlook.predict(Outlook.askedOf(subject, asked), subject);
  const opening = { pass: "Pass", fail: "Fail", "not measured": "Not measured" }[verdict];
  const offloaded = subject.conditions.offload?.startsWith("yes");
  const rows = ranked
    .slice(0, LISTED)
    .map((a) => [
      ToolView.name(a.subject),
      a.met ? usersText(a.met) : "–",
      a.missed ? usersText(a.missed) : "–",
      verdictTag(a.verdict),
      a === chosen
        ? "shown above"
        : ToolView.button(
            "Show",
            () => state.set({ setup: a.subject.id }),
            `Show ${a.subject.title}, ${a.subject.detail}`,
          ),
    ]);
  const { prompt, output, users, count } = asked;
  return {
    tone: TONES[verdict],
    verdict: [
      strong(`${opening}${[met, missed].includes(users) ? "" : ` for ${usersText(users)}`}: ${bracketText(chosen)}`),
      " That is ",
      link(`configs/${subject.id}.html`, subject.title),
      ` (${subject.detail})${ranked.length > 1 && met > 0 && chosen === ranked[0] ? `, which serves the most of the ${ranked.length} measured setups below` : ""}.`,
      met && missed > met + 1 ? " Nothing in between is claimed." : "",
    ],
    body: [
      make(
        "div",
        { class: "columns" },
        table(
          "Objectives",
          ["Objective", `At ${usersText(asked.users)}`, "Evidence"],
          [
            ...objectiveRows(objectives, chosen.judged, subject.plain ? prediction : null),
            memoryRow(offloaded ? null : prediction),
            saturationRow(chosen.figures),
          ],
        ),
        loadTable(chosen, objectives),
      ),
      ToolView.links(
        link(
          address("plan", {
            question: "cost",
            device: subject.device,
            model: subject.model,
            count,
            prompt,
            output,
            users,
            setup: subject.id,
          }),
          "What would it cost?",
        ),
      ),
      ...lengths,
      ...(ranked.length > 1
        ? [
            make("h2", {}, `Every setup measured within 10% of ${lengthsText(asked)}`),
            table("Setups", ["Setup", "Meets it", "Misses it", `At ${usersText(asked.users)}`, "Details"], rows),
          ]
        : []),
      ...(ranked.length > LISTED
        ? [note(`${Numfmt.count(ranked.length - LISTED)} more serve fewer users. Choose a model to see them.`)]
        : []),
    ],
  };
}

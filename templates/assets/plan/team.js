/** The planner's answer to "What serves my team?" */
import { ask } from "../lib/estimator.js";
import { figure } from "../lib/figure.js";
import * as Numfmt from "../lib/numfmt.js";
import { estimate, HEADS, hardwareHead, hardwareText, legend, setupText, usersText, whyNot } from "../tools/cases.js";
import { caseText, readMachine } from "../tools/fields.js";
import {
  assumed,
  button,
  heading,
  link,
  links,
  listText,
  note,
  small,
  strong,
  table,
  tag,
  Unanswerable,
} from "../tools/page.js";
import { judge, needsRun, objectiveText, readObjectives, serves } from "./objectives.js";
import { countsOf, hasRuns } from "./offers.js";
import { dollars, Prices } from "./prices.js";
import { readJob } from "./question.js";
import { cheapest, climb, loadsOf } from "./sizing.js";

const LISTED = 10;
/** The numbers of a named card to try, past what one machine holds. */
const COUNTS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const TAGS = {
  pass: ["pass", "good"],
  likely: ["likely", "warn"],
  unknown: ["not measured", "warn"],
  fail: ["fail", "bad"],
};

/** @typedef {import("./objectives.js").Judged} Judged */

/** @param {Judged} judged */
function verdictTag({ verdict, prediction: p }) {
  const why = p.queued > 0 ? `${Numfmt.count(p.queued)} must queue` : p.limit === "capacity" && "does not fit";
  return [tag(TAGS[verdict][0], TAGS[verdict][1]), ...(why ? [" ", tag(why)] : [])];
}

/**
 * The address of the cost of this very case.
 * @param {Knowledge} known
 * @param {Prediction} prediction
 */
function costLink(known, { case: c }) {
  const query = new URLSearchParams(location.search);
  const device = caseText(known, c);
  for (const name of ["price", "hourly", "watts", "idle_watts", "throughput", "tensor_parallel"]) query.delete(name);
  if (c.count > 1 && c.tensor_parallel) query.set("tensor_parallel", String(c.tensor_parallel));
  for (const [name, value] of Object.entries({ question: "cost", device })) query.set(name, value);
  return link(`plan/index.html?${query}`, "What would it cost?");
}

/**
 * @param {Knowledge} known
 * @param {FormState} state
 * @returns {Promise<Answer>}
 */
export async function answer(known, state) {
  const objectives = readObjectives(state);
  if (objectives.length === 0) throw new Unanswerable(strong("Give at least one objective: a speed or a wait."));
  const named = state.text("device") ? readMachine(known, state) : undefined;
  const { model, job, assumptions } = await readJob(known, state);
  const [prices, all] = [new Prices(state), state.checked("all")];
  const statistic = objectives.find(({ key }) => key === "ttft_ms")?.statistic;
  /** @type {import("./sizing.js").Trial} */
  const trial = (changes) => judge(estimate(known, { ...job, statistic, ...changes }), objectives);

  const onSale = prices.onSale(known.tables.devices);
  if (!named && onSale.length === 0)
    throw new Unanswerable(strong("Name a machine."), "This site’s catalog has no prices to rank them by.");
  const ranked = await cheapest(trial, prices, onSale, all ? Infinity : LISTED + 1);
  const first = named?.question.count ?? 1;
  const more = named && countsOf(named.device).length > 1 ? COUNTS.filter((count) => count > first) : [];
  const steps = named ? await climb(trial, named.question, [first, ...more]) : [];
  // A close call on a device that nobody has run is too weak to advise, so it is only mentioned.
  const advised = ranked.find((judged) => judged.verdict === "pass" || hasRuns(known, judged)) ?? ranked[0];
  const pick = named ? steps.find(serves) : advised;
  const shown = pick ?? steps[0];
  const byLoad =
    shown?.prediction.decode_tps && !objectives.some(needsRun) ? await loadsOf(trial, shown.prediction) : undefined;

  const team = `${usersText(job.concurrency)} of ${model.name}`;
  const aims = listText(objectives.map(objectiveText));
  const keys = /** @type {const} */ (["decode_tps", "ttft_ms", "total_ms"]).slice(0, state.text("total") ? 3 : 2);
  const heads = () => [HEADS.decode(), HEADS.wait(), HEADS.total()].slice(0, keys.length);
  const cells = (/** @type {Judged} */ { ranges }) => keys.map((key) => figure(ranges[key]));
  /** @param {Judged} judged */
  function head(judged) {
    const [name, setup] = hardwareHead(judged.prediction);
    return [name, " ", ...verdictTag(judged), setup];
  }

  /** @returns {Promise<Content[]>} */
  async function verdict() {
    const unmeasured =
      "A percentile of speed or of the whole answer can't be estimated, and no run states it at this load.";
    if (!shown) {
      const why = objectives.some(needsRun) ? unmeasured : "Ease an objective, or name a card to try more of it.";
      return [strong(`No one machine is known to serve ${team} with ${aims}.`), why];
    }
    const { prediction: p, ranges } = shown;
    const hardware = hardwareText(p);
    if (shown.verdict === "unknown") return [strong(`Not measured: ${hardware} for ${team} with ${aims}.`), unmeasured];
    const figures = p.decode_tps
      ? [`As ${setupText(p)}, each gets `, figure(ranges.decode_tps), " after a wait of ", figure(ranges.ttft_ms), "."]
      : [whyNot((await ask({ ...job, ...named?.question, device: p.case.device.id })).prediction ?? p)];
    const room = byLoad?.most ? ` It meets the objectives up to about ${usersText(byLoad.most)}.` : "";
    if (!pick) {
      const nor = steps.length > 1 ? `, nor do ${steps.at(-1)?.prediction.case.count} of them` : "";
      const instead = advised ? ` Try ${hardwareText(advised.prediction)} instead.` : "";
      return [strong(`${hardware} does not serve ${team} with ${aims}${nor}.`), ...figures, room, instead];
    }
    const verb = `${pick.verdict === "likely" ? "likely " : ""}${p.case.count > 1 ? "serve" : "serves"}`;
    let headline = `${p.case.count > 1 ? "" : "One "}${hardware} ${verb} ${team} with ${aims}.`;
    const gamble = !named && pick !== ranked[0] ? ranked[0].prediction : undefined;
    const among = gamble && pick.verdict === "likely" ? "with runs " : "";
    if (!named)
      headline = `The cheapest ${among}that ${verb.replace(/serve$/, "serves")} ${team} with ${aims} is ${hardware}.`;
    else if (pick !== steps[0]) headline = `It takes ${hardware}, not ${first}, to serve ${team} with ${aims}.`;
    const cost = prices.total(p.case) ? ` It comes to ${prices.text(p.case)}. ` : " ";
    const close =
      pick.verdict === "likely" ? " The estimate's range reaches past an objective, so measure before you buy." : "";
    const safer =
      !named && sure && sure !== pick ? `The cheapest that passes outright is ${hardwareText(sure.prediction)}. ` : "";
    const untried = hasRuns(known, pick) ? "" : " No run uses that device.";
    const cheaper = gamble
      ? `${hardwareText(gamble)} may do for ${dollars(prices.total(gamble.case))}, but no run uses it. `
      : "";
    return [strong(headline), ...figures, room, untried, close, cost, safer, cheaper, costLink(known, p)];
  }

  const listed = ranked.filter(({ prediction: p }, place) => all || place < LISTED || prices.own.has(p.case.device.id));
  const sure = ranked.find((judged) => judged.verdict === "pass");
  for (const judged of [advised, sure]) if (judged && !listed.includes(judged)) listed.push(judged);
  const ranking = listed.map((judged) => [head(judged), ...cells(judged), prices.cell(judged.prediction.case)]);
  const loadRows = byLoad?.loads.map((judged) => [
    [`${usersText(judged.prediction.case.concurrency)} `, ...verdictTag(judged)],
    ...cells(judged),
    figure(judged.prediction.aggregate_tps),
  ]);
  const byCount =
    steps.length > 1
      ? [
          table(
            "Number of cards",
            ["Cards", ...heads()],
            steps.map((step) => [head(step), ...cells(step)]),
          ),
        ]
      : [];
  const loads =
    shown && loadRows
      ? [
          heading(`${hardwareText(shown.prediction)} as the load grows`),
          table("Loads", [["Load", small(setupText(shown.prediction))], ...heads(), HEADS.aggregate()], loadRows),
        ]
      : [];
  const machines =
    ranked.length > 0
      ? [
          heading("Machines that serve them, cheapest first"),
          table("Machines", ["Machine", ...heads(), "Price"], ranking),
          ...(ranked.length > LISTED
            ? [links(button(all ? "Show only the cheapest" : "Show every machine", () => state.set({ all: !all })))]
            : []),
        ]
      : [];
  return {
    tone: shown ? TAGS[shown.verdict][1] : "warn",
    verdict: [
      ...(await verdict()),
      assumed([...assumptions, "nobody pauses between requests, so a real team can be larger", prices.assumption]),
    ],
    body: [
      ...(named ? [...byCount, ...loads, ...machines] : [...machines, ...loads]),
      note(
        ...legend(listed.map(({ prediction }) => prediction)),
        " “Likely” meets the objectives, but part of its range does not.",
      ),
    ],
  };
}

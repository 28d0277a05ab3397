/** "What serves my team?": how many of a named card, or else the cheapest machine. No DOM. */
import { objectiveTexts, serves } from "./objectives.js";
import { readJob, readMachine, readWork, Unclear, whyNot } from "./question.js";
import { billText, countsOf, machineOf, Quotes } from "./quotes.js";
import { arrange } from "./serving.js";
import { benchCommand, cheapest, mostLoad, readDemand, resized, trafficText } from "./sizing.js";
import { hardwareText, listText, setupText, workText } from "./words.js";

/** How many machines that serve are looked for, unless the reader asks for all. */
const WANTED = 5;
/** The numbers of a named card to try, past what one machine holds. */
const COUNTS = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];

/** @typedef {import("./serving.js").Demand} Demand */

/**
 * Tries the named machine, and then more of its cards, up to the first that serves.
 * @param {Desk} desk
 * @param {PredictQuestion} question
 * @param {OpenCase} named
 * @param {Demand} demand
 */
async function climb(desk, question, named, demand) {
  const steps = [arrange(desk.known, question, demand)];
  const more =
    countsOf(named.device).length > 1 && !named.device.members ? COUNTS.filter((count) => count > named.count) : [];
  await desk.each(more, (count) => {
    if (!steps.some(serves))
      steps.push(
        arrange(desk.known, { ...question, device: named.device.id, memory_gb: named.memory_gb, count }, demand),
      );
  });
  return steps.filter((step, place) => place === 0 || step.why !== "does not start");
}

/** @param {Option} option */
const passes = ({ verdict }) => verdict === "pass";

/**
 * The fewest more of a close call's cards that pass outright, in one machine.
 * @param {Estimates} known
 * @param {Omit<PredictQuestion, "device">} job
 * @param {Option} close
 * @param {Demand} demand
 */
function withMore(known, job, { prediction: { case: c } }, demand) {
  const counts = c.device.members ? [] : countsOf(c.device).filter((count) => count > c.count);
  return counts.map((count) => arrange(known, { ...job, ...machineOf({ ...c, count }) }, demand)).find(passes);
}

/**
 * The most that a machine serves, and a few loads around that.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 * @param {Demand} demand
 */
function loadsOf(known, question, demand) {
  const most = mostLoad(known, question, demand);
  const asked = demand.traffic.rate || demand.traffic.people;
  const sizes = [asked, most / 4, most / 2, most, 2 * most].filter((size) => size > 0).sort((a, b) => a - b);
  const byText = new Map(sizes.map((size) => resized(demand, size)).map((load) => [trafficText(load.traffic), load]));
  return {
    most: most > 0 ? `It meets the objectives up to about ${trafficText(resized(demand, most).traffic)}.` : "",
    options: [...byText].map(([label, load]) => ({ ...arrange(known, question, load), label })),
  };
}

/** @param {Option} option @param {Demand} demand */
function figuresText({ prediction: p, figures, why }, { objectives: [, wait] }) {
  if (!figures)
    return why === "past its capacity"
      ? "The load is past its capacity: requests come faster than it ends them."
      : `It has ${why}.`;
  const speed = figures.decode_tps ? `each gets ${figures.decode_tps.text}, and ` : "";
  return `As ${setupText(p)}, ${speed}the wait${wait.statistic ? ` (${wait.statistic})` : ""} is ${figures.ttft_ms?.text}.`;
}

/** @param {Option} option @param {number | undefined} named How many cards the reader named. @param {string} team */
function headline({ prediction: p, verdict }, named, team) {
  const [hardware, likely] = [hardwareText(p), verdict === "likely" ? "likely " : ""];
  if (verdict === "fail") return `${hardware} does not serve ${team}.`;
  if (verdict === "unsure") return `Only a measurement can tell whether ${hardware} serves ${team}.`;
  if (!named) return `The cheapest that ${likely}serves ${team} is ${hardware}.`;
  if (p.case.machine || p.case.device.members) return `${hardware} ${likely}serve ${team}.`;
  if (p.case.count > named) return `It ${likely}takes ${hardware}, not ${named}, to serve ${team}.`;
  return `${p.case.count > 1 ? "" : "One "}${hardware} ${likely}${p.case.count > 1 ? "serve" : "serves"} ${team}.`;
}

/** @type {Planner} */
export async function planTeam(desk, stated) {
  const { known } = desk;
  const [demand, work, quotes] = [readDemand(stated), readWork(stated), new Quotes(desk, stated)];
  const aims = objectiveTexts(demand.objectives);
  if (aims.length === 0) throw new Unclear({ field: "speed", message: "is needed, or else the wait, as an objective" });
  const named = stated.device ? readMachine(desk, stated) : undefined;
  const { model, job, notes } = await readJob(desk, stated, work);
  const team = `${trafficText(demand.traffic)} on ${model.name} with ${listText(aims)}`;

  const wanted = stated.all === "1" ? Infinity : WANTED;
  const steps = named ? await climb(desk, { ...job, ...named.machine }, named.open, demand) : [];
  for (const step of steps) step.bill = quotes.billFor(step.prediction);
  const needsOthers = !steps.some(serves) || stated.all === "1";
  const toBuy = needsOthers
    ? await cheapest(desk, job, demand, {
        sold: quotes.onSale(),
        billFor: (o) => quotes.bill(o),
        wanted,
      })
    : [];
  const toRent =
    stated.all === "1" || (needsOthers && !toBuy.some(serves))
      ? await cheapest(desk, job, demand, {
          sold: quotes.forRent(),
          billFor: (o) => quotes.rent(o),
          wanted: Math.min(wanted, 3),
        })
      : [];
  const rented = toRent.map((option) => ({ ...option, way: /** @type {const} */ ("rented") }));
  const others = [...toBuy, ...rented];

  const pool = named ? steps : others;
  const shown = pool.find(serves) ?? pool.find(({ verdict }) => verdict === "unsure") ?? steps[0];
  const { think, rate } = demand.traffic;
  const assumed = [
    ...notes,
    workText(work),
    rate
      ? "requests arrive at random"
      : think
        ? `each person pauses ${think} s between requests`
        : "nobody pauses between requests",
    work.context_depth > 0 ? "cached tokens stay in the cache" : "",
    steps.some(({ prediction }) => prediction.offload) ? (named?.assumption ?? "") : "",
    quotes.assumption,
  ];
  if (!shown) {
    const more = ["Ease an objective, or name a card to try more of it."];
    return { answer: `No one machine is known to serve ${team}.`, more, assumed, bands: [], notes: [] };
  }

  const { device, count, memory_gb, tensor_parallel } = shown.prediction.case;
  const question =
    shown === steps[0]
      ? { ...job, ...named?.machine, device: stated.device }
      : { ...job, device: device.id, count, memory_gb };
  const loads = shown.prediction.decode_tps ? loadsOf(known, { ...question, tensor_parallel }, demand) : undefined;
  const bill =
    shown.bill && shown.bill.total > 0 ? `It ${shown.way ? "rents for" : "costs"} ${billText(shown.bill)}.` : "";
  const instead = serves(shown) ? undefined : others.find(serves);
  const sure = shown.verdict === "likely" ? (toBuy.find(passes) ?? withMore(known, job, shown, demand)) : undefined;
  const mayDo = serves(shown) ? steps.find(({ verdict }) => verdict === "unsure") : undefined;
  const toMeasure = shown.verdict === "likely" || shown.verdict === "unsure";
  const bestFirst = (/** @type {Option[]} */ options) => [
    ...options.filter(serves),
    ...options.filter((o) => !serves(o)),
  ];
  return {
    answer: headline(shown, named && (mayDo ? count : named.open.count), team),
    more: [
      shown.prediction.decode_tps ? figuresText(shown, demand) : whyNot(known, question),
      loads?.most ?? "",
      mayDo ? `${hardwareText(mayDo.prediction)} may do, but only a measurement can tell.` : "",
      shown.verdict === "fail" && steps.length > 1 ? `Nor do ${steps.at(-1)?.prediction.case.count} of them.` : "",
      instead ? `Try ${hardwareText(instead.prediction)} instead.` : "",
      shown.verdict === "fail" ? "" : bill,
      sure ? `For a margin, ${hardwareText(sure.prediction)} would pass outright.` : "",
      toMeasure
        ? "The estimate's range reaches past an objective, so start this server, rented if need be, and measure it."
        : "",
    ],
    pick: shown.verdict === "fail" ? undefined : shown,
    measure: toMeasure ? benchCommand(shown, demand.traffic) : "",
    assumed,
    bands: [
      { title: "By number of cards", options: bestFirst(steps) },
      { title: "To buy, cheapest first", options: bestFirst(toBuy), aside: Boolean(named) },
      { title: "To rent, cheapest first", options: bestFirst(rented), aside: Boolean(named) || toBuy.some(serves) },
      { title: `${hardwareText(shown.prediction)} as the load grows`, options: loads?.options ?? [], aside: true },
    ],
    notes: ["“Likely” meets the objectives, but part of its range does not. “Measure” has a range too wide to tell."],
  };
}

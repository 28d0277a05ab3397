/** Finds the machines that serve a load, and the load that a machine serves. No DOM. */
import { maxUsers } from "go:physics";
import * as Numfmt from "../lib/numfmt.js";
import { readObjectives, serves } from "./objectives.js";
import { lengthOf, numberOf, readWork } from "./question.js";
import { countsOf, machineOf } from "./quotes.js";
import { arrange } from "./serving.js";
import { rough } from "./words.js";

/** @typedef {import("./serving.js").Demand} Demand */
/** @typedef {import("./queue.js").Traffic} Traffic */

/** A search for the largest load ends once it is known to within this factor. */
const CLOSE_ENOUGH = 1.07;
/** In requests a second. A load below the first is none, and no machine passes the second. */
const [FAINTEST, HEAVIEST] = [1e-5, 1e4];

/** A rate outranks a number of people. @param {Stated} stated @returns {Demand} */
export function readDemand(stated) {
  const rate = numberOf(stated, "rate") / 60 || 0;
  return {
    traffic: { rate, people: rate ? 0 : numberOf(stated, "users") || 0, think: numberOf(stated, "think") || 0 },
    objectives: readObjectives(stated),
    context: stated.context ? Math.max(numberOf(stated, "context"), lengthOf(readWork(stated))) : 0,
  };
}

/** @param {Traffic} traffic */
export function trafficText({ rate, people }) {
  const aMinute = 60 * rate < 100 ? Numfmt.round(60 * rate, 2) : Numfmt.count(60 * rate);
  if (rate) return `${aMinute} ${aMinute === 1 ? "request" : "requests"} a minute`;
  return people === 1 ? "1 person" : `${Numfmt.count(people)} people`;
}

/** The same kind of load at another size, in people or in requests a second. @param {Demand} demand @param {number} size */
export const resized = (demand, size) => ({
  ...demand,
  traffic: { ...demand.traffic, ...(demand.traffic.rate ? { rate: size } : { people: Math.ceil(size) }) },
});

/**
 * The largest load of the demand's kind that a machine serves, or 0.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 * @param {Demand} demand
 */
export function mostLoad(known, question, demand, isEnough = serves) {
  const { rate, people } = demand.traffic;
  const [least, most] = rate ? [FAINTEST, HEAVIEST] : [1, maxUsers];
  const bears = (/** @type {number} */ size) =>
    isEnough(arrange(known, question, { ...resized(demand, size), isSearch: true }));
  let [borne, beyond] = [least, rate || people];
  if (!bears(least)) return 0;
  while (borne < most && bears(beyond)) [borne, beyond] = [beyond, Math.min(4 * beyond, most)];
  while (beyond > CLOSE_ENOUGH * borne && (rate || beyond - borne > 1)) {
    const middle = Math.sqrt(borne * beyond);
    const size = rate ? middle : Math.max(Math.floor(middle), borne + 1);
    if (bears(size)) borne = size;
    else beyond = size;
  }
  return borne;
}

/**
 * The cheapest machines that serve, with those that only a measurement could judge. Each device is tried in growing numbers.
 * One that barely holds the model is not worth getting.
 * @param {Desk} desk
 * @param {Omit<PredictQuestion, "device">} job
 * @param {Demand} demand
 * @param {{sold: Omit<Offer, "count">[], billFor: (offer: Offer) => Bill, wanted: number}} search It stops at so many that serve.
 */
export async function cheapest(desk, job, demand, { sold, billFor, wanted }) {
  const offers = sold
    .flatMap((each) => countsOf(each.device).map((count) => ({ ...each, count })))
    .map((offer) => ({ offer, bill: billFor(offer) }))
    .sort((a, b) => a.bill.total - b.bill.total);
  /** @type {(Option & {bill: Bill})[]} */
  const found = [];
  await desk.each(offers, ({ offer, bill }) => {
    const serving = found.filter(serves);
    const isOutdone = serving.some(({ prediction: p }) => p.case.device === offer.device);
    const isEdited = !bill.items[0].quote.date;
    if (isOutdone || (serving.length >= wanted && !isEdited)) return;
    const option = arrange(desk.known, { ...job, ...machineOf(offer) }, { ...demand, isSearch: true });
    if (option.verdict !== "fail" && !option.prediction.memory.tight) found.push({ ...option, bill });
  });
  return found;
}

/** The measurement that settles whether a server bears a load. @param {Option} option @param {Traffic} traffic */
export function benchCommand({ prediction: { case: c }, rate }, traffic) {
  const depth = c.context_depth > 0 ? ` --context-depth ${c.context_depth}` : "";
  const load = rate ? `--request-rate ${rough(rate).replaceAll(",", "")}` : `--concurrency ${traffic.people}`;
  return `speedsheet bench --prompt-tokens ${c.prompt_tokens} --output-tokens ${c.output_tokens}${depth} ${load}`;
}

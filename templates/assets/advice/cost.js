/** "Own, rent or API?": a month of the same requests, each way. A way that misses the objectives can't win. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import { breakEven, costOfDay, DAYS_A_MONTH, owning, renting, SECONDS_A_DAY } from "./ledger.js";
import { mayServe, objectiveTexts, serves } from "./objectives.js";
import { estimate, numberOf, readJob, readMachine, readWork, Unclear } from "./question.js";
import { billOf, machineOf, Quotes } from "./quotes.js";
import { arrange } from "./serving.js";
import { benchCommand, cheapest, mostLoad, readDemand, resized, trafficText } from "./sizing.js";
import { dollars, hardwareText, listText, rough, workText } from "./words.js";

/** Requests a day, where the reader gives neither them nor a rate. */
const USUAL_REQUESTS = 10000;

/** @typedef {import("./serving.js").Demand} Demand */
/** @typedef {{ option: Option, machines: number, capacity: number, filling: number }} Fleet The last two are one machine's useful requests a day. */

/**
 * One machine's room for requests: at the objectives, and one at a time. The reader's own throughput stands for both.
 * @param {Estimates} known
 * @param {Stated} stated
 * @param {PredictQuestion} question
 * @param {Demand} demand
 */
function roomOf(known, stated, question, demand) {
  const useful = (SECONDS_A_DAY * numberOf(stated, "success")) / 100;
  const own = (useful * numberOf(stated, "throughput")) / Number(question.output_tokens);
  if (own) return { capacity: own, filling: own };
  const alone = estimate(known, { ...question, concurrency: 1 }).total_ms?.value ?? Infinity;
  const atRate = { ...demand, traffic: { rate: 1000 / alone || 1, people: 0, think: 0 } };
  return { capacity: useful * mostLoad(known, question, atRate, mayServe), filling: (1000 * useful) / alone };
}

/**
 * As many of a machine as the load takes, each with its share of it.
 * @param {Estimates} known
 * @param {Stated} stated
 * @param {PredictQuestion} question
 * @param {Demand} demand
 * @param {number} requests
 * @returns {Fleet}
 */
function fleetOf(known, stated, question, demand, requests) {
  const room = roomOf(known, stated, question, demand);
  const { rate, people } = demand.traffic;
  const busiest = Math.max(requests, (rate * SECONDS_A_DAY * numberOf(stated, "success")) / 100);
  let machines = room.capacity > 0 ? Math.max(Math.ceil(busiest / room.capacity - 1e-9), 1) : 1;
  // With the reader's own throughput, the estimate judges only a lone request.
  const lone = { ...demand, traffic: { rate: 0, people: 1, think: 1 } };
  const share = () =>
    arrange(known, question, stated.throughput || !room.capacity ? lone : resized(demand, (rate || people) / machines));
  while (room.capacity > 0 && machines < people && !mayServe(share())) machines += Math.ceil(machines / 4);
  const option = share();
  return { ...room, machines, option: room.capacity > 0 ? option : { ...option, verdict: "fail" } };
}

/** @param {Fleet} fleet */
const fleetText = ({ machines, option }) =>
  (machines > 1 ? `${Numfmt.count(machines)} machines with ` : "") + hardwareText(option.prediction);

/** @type {Planner} */
export async function planCost(desk, stated) {
  const { known } = desk;
  const number = (/** @type {string} */ name) => numberOf(stated, name);
  const [asked, work, quotes] = [readDemand(stated), readWork(stated), new Quotes(desk, stated)];
  if (number("idle_watts") > number("watts"))
    throw new Unclear({ field: "idle_watts", message: "can't be above the power while busy" });
  const named = stated.device ? readMachine(desk, stated) : undefined;
  const { model, job, notes } = await readJob(desk, stated, work);
  const yours = named && { ...job, ...named.machine, tensor_parallel: number("tensor_parallel") || 0 };

  const byBusy = yours && stated.busy ? (roomOf(known, stated, yours, asked).capacity * number("busy")) / 100 : 0;
  const requests = byBusy || number("requests") || asked.traffic.rate * SECONDS_A_DAY || USUAL_REQUESTS;
  const isEven = !asked.traffic.rate && !asked.traffic.people;
  const evenRate = (100 * requests) / number("success") / SECONDS_A_DAY;
  const demand = isEven ? { ...asked, traffic: { ...asked.traffic, rate: evenRate } } : asked;
  const fleetFor = (/** @type {PredictQuestion} */ question) => fleetOf(known, stated, question, demand, requests);
  /** @param {Omit<Offer, "count">[]} sold @param {(offer: Offer) => Bill} billFor */
  async function cheapestFleet(sold, billFor) {
    const found = (await cheapest(desk, job, demand, { sold, billFor, wanted: 1 })).find(serves);
    return found && fleetFor({ ...job, ...machineOf(found.prediction.case) });
  }
  /** The reader's figure for the whole named machine. @param {string} name @param {string} label */
  const given = (name, label) =>
    stated[name] ? billOf([{ count: 1, quote: quotes.quote(name, label, {}, number(name)) }]) : undefined;

  const prices = quotes.api(model, stated);
  const tokens =
    work.prompt_tokens * prices.input.value +
    work.context_depth * prices.cached.value +
    work.output_tokens * prices.output.value;
  const perRequest = tokens / 1e6 / (number("api_success") / 100);
  const apiBill = billOf([prices.input, prices.cached, prices.output].map((quote) => ({ count: 1, quote })));
  /** @type {Way[]} */
  const ways = [
    {
      way: "api",
      name: "the API",
      model: model.id,
      verdict: "likely",
      bill: apiBill,
      usd_per_month: DAYS_A_MONTH * requests * perRequest,
    },
  ];

  /** @param {"owned" | "rented"} way @param {Fleet} fleet @param {Bill} bill @param {import("./ledger.js").Running} running */
  function add(way, fleet, bill, running) {
    const from = breakEven(running, perRequest);
    ways.push({
      ...{ ...fleet.option, way, bill, machines: fleet.machines, capacity: fleet.capacity },
      name: `${way === "owned" ? "owning" : "renting"} ${fleetText(fleet)}`,
      usd_per_month: DAYS_A_MONTH * fleet.machines * costOfDay(running, requests / fleet.machines),
      power_per_month:
        DAYS_A_MONTH * fleet.machines * costOfDay({ ...running, standing: running.idle }, requests / fleet.machines),
      break_even: from > fleet.capacity ? Infinity : from,
    });
  }
  const owned = yours ? fleetFor(yours) : await cheapestFleet(quotes.onSale(), (offer) => quotes.bill(offer));
  const c = owned?.option.prediction.case;
  const watts = number("watts") || (c ? c.count * c.device.power_limit_w : 0);
  if (owned && c) {
    const bill = given("price", "the machine") ?? quotes.billFor(owned.option.prediction);
    const power = { watts, idleWatts: number("idle_watts") || 0, electricity: number("electricity") };
    add("owned", owned, bill, owning({ ...power, price: bill.total, years: number("years") }, owned.filling));
  }
  const sameRent = yours && c && (given("hourly", "an hour") ?? quotes.rent(c));
  const rentsSame = owned && sameRent && sameRent.total >= 0 && (mayServe(owned.option) || stated.hourly);
  const rented = rentsSame ? owned : await cheapestFleet(quotes.forRent(), (offer) => quotes.rent(offer));
  if (rented) {
    const bill = rentsSame ? sameRent : quotes.rent(rented.option.prediction.case);
    add("rented", rented, bill, renting(bill.total));
  }

  const canWin = (/** @type {Way} */ way) => mayServe(way) && way.usd_per_month >= 0;
  const ranked = ways.filter(canWin).sort((a, b) => a.usd_per_month - b.usd_per_month);
  const aims = listText(objectiveTexts(demand.objectives));
  return {
    ...wordsOf(
      ranked,
      ways,
      `${requests < 100 ? rough(requests) : Numfmt.count(requests)} requests a day to ${model.name}`,
      aims,
    ),
    pick: ranked[0],
    measure:
      ranked[0]?.verdict === "unsure" && ranked[0].prediction
        ? benchCommand({ ...ranked[0], prediction: ranked[0].prediction }, demand.traffic)
        : "",
    assumed: [
      ...notes,
      workText(work),
      isEven ? "requests spread over the whole day" : `${trafficText(demand.traffic)} at the busiest`,
      aims && `${aims}, which the API is taken to give`,
      `a machine lasts ${number("years")} ${number("years") === 1 ? "year" : "years"}, and a rented one runs around the clock`,
      watts
        ? `${Numfmt.count(watts)} W while busy, at ${dollars(number("electricity"))} a kWh`
        : "no electricity, as the power is unknown",
      owned?.option.prediction.offload ? (named?.assumption ?? "") : "",
      quotes.assumption,
    ],
    bands: [
      { title: "Cheapest first", options: ranked },
      { title: "Out of the running", options: ways.filter((way) => !canWin(way)) },
    ],
    notes: ["API hosts often serve a model at 8 or 4 bits. A rent leaves out storage and traffic."],
  };
}

/** @param {Way} way */
function breakEvenText({ way, break_even: from = Number.NaN, capacity = 0 }) {
  const name = way === "owned" ? "owning" : "renting";
  if (from === Infinity)
    return `${name} never breaks even with the API, as one serves only about ${rough(capacity)} requests a day`;
  return from >= 0 ? `${name} breaks even with the API at about ${rough(from)} requests a day` : "";
}

/** When the rent that it saves has paid for a machine. @param {Way[]} ranked */
function paybackText(ranked) {
  const [owned, rented] = ["owned", "rented"].map((name) => ranked.find(({ way }) => way === name));
  if (!owned || !rented) return "";
  const months = (Number(owned.machines) * owned.bill.total) / (rented.usd_per_month - Number(owned.power_per_month));
  return months >= 0
    ? `buying breaks even with renting after about ${rough(months)} months`
    : "buying never breaks even with renting";
}

/** @param {Way[]} ranked @param {Way[]} ways @param {string} volume @param {string} aims */
function wordsOf([best, ...dearer], ways, volume, aims) {
  const sentence = (/** @type {string} */ text) => text && `${text[0].toUpperCase()}${text.slice(1)}.`;
  const losers = ways.flatMap((way) => {
    if (!mayServe(way))
      return `${way.name} can't win, as it ${way.why?.startsWith("does") ? way.why : `misses ${aims || "the load"}`}`;
    return way.usd_per_month >= 0 ? [] : `${way.name} has no known price, so give one`;
  });
  if (!best) return { answer: `No way with a price serves ${volume}.`, more: losers.map(sentence) };
  const ranked = [best, ...dearer];
  const [first = "", ...evens] = [...ranked.map(breakEvenText), paybackText(ranked)].filter(Boolean);
  const against =
    dearer.length > 0
      ? `, against ${listText(dearer.map((way) => `${dollars(way.usd_per_month)} for ${way.name}`))}`
      : "";
  return {
    answer: `For ${volume}, ${best.name} is cheapest, at about ${dollars(best.usd_per_month)} a month${against}${first && `; ${first}`}.`,
    more: [
      ...evens,
      ...losers,
      best.verdict === "unsure" ? "the estimate of its wait is wide, so measure it first" : "",
    ].map(sentence),
  };
}

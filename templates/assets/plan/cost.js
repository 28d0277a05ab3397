/** The planner's answer to "What does it cost?" */
import { ask } from "../lib/estimator.js";
import { figure } from "../lib/figure.js";
import * as Numfmt from "../lib/numfmt.js";
import { estimate, hardwareText, setupLink, whyNot } from "../tools/cases.js";
import { readMachine } from "../tools/fields.js";
import { assumed, listText, muted, note, small, strong, table, tag, term, Unanswerable } from "../tools/page.js";
import { capacityOf, DAYS_A_MONTH, ledger } from "./ledger.js";
import { dollars, Prices, pricedMemory } from "./prices.js";
import { readJob } from "./question.js";

/** No catalog holds rents. Until the reader gives one, so many hours of rent are taken to equal the price. */
const RENT_HOURS = 10000;
const WAYS = /** @type {const} */ (["owned", "rented", "api"]);
const NAMES = { owned: "owning", rented: "renting", api: "the API" };

const { format: rough } = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });

/**
 * The reader's figure, or else the one that stands in for it, which the blank field then shows.
 * @param {FormState} state
 * @param {string} name
 * @param {number} standIn
 */
function givenOr(state, name, standIn) {
  document.getElementById(name)?.setAttribute("placeholder", standIn ? String(Numfmt.round(standIn, 6)) : "unknown");
  return state.text(name) ? state.number(name) : standIn;
}

/**
 * @param {Knowledge} known
 * @param {FormState} state
 * @returns {Promise<Answer>}
 */
export async function answer(known, state) {
  const { device, question: machine } = readMachine(known, state);
  const { model, job, assumptions } = await readJob(known, state);
  const question = { ...job, ...machine, tensor_parallel: state.number("tensor_parallel") || 0 };
  const prediction = estimate(known, question);
  const hardware = hardwareText(prediction);
  const prices = new Prices(state);
  const price = givenOr(state, "price", prices.total(prediction.case));
  const hourly = givenOr(
    state,
    "hourly",
    Numfmt.round((prices.total(prediction.case) || price) / RENT_HOURS, 2) || Number.NaN,
  );
  const watts = givenOr(state, "watts", machine.count * device.power_limit_w);
  const throughput = givenOr(state, "throughput", prediction.aggregate_tps?.value ?? 0);
  if (!throughput) {
    const why = whyNot((await ask(question)).prediction ?? prediction);
    throw new Unanswerable(strong(`${hardware} does not run ${model.name}, so it has no cost.`), why);
  }
  const idleWatts = state.number("idle_watts") || 0;
  const work = { throughput, output: job.output_tokens, success: state.number("success") / 100 };
  const tasks = state.text("busy") ? (capacityOf(work) * state.number("busy")) / 100 : state.number("requests");
  const x = {
    ...work,
    ...{ tasks, price, hourly, idleWatts, watts: Math.max(watts, idleWatts), years: state.number("years") },
    prompt: job.prompt_tokens,
    electricity: state.number("electricity"),
    apiInput: state.number("api_input"),
    apiOutput: state.number("api_output"),
    apiSuccess: state.number("api_success") / 100,
  };
  const cost = ledger(x);

  const monthly = (/** @type {(typeof WAYS)[number]} */ way) => dollars(cost[way] * DAYS_A_MONTH);
  const [cheapest, ...dearer] = WAYS.filter((way) => !Number.isNaN(cost[way])).sort((a, b) => cost[a] - cost[b]);
  const volume = `${tasks < 100 ? rough(tasks) : Numfmt.count(tasks)} requests a day`;
  const against = listText(dearer.map((way) => `${monthly(way)} ${way}`.replace("api", "through the API")));
  const headline =
    dearer.length > 0
      ? `At these prices, ${NAMES[cheapest]} is cheapest for ${volume}: about ${monthly(cheapest)} a month, against ${against}.`
      : `The API costs about ${monthly("api")} a month for ${volume}. Enter a price for ${hardware} to set it beside that.`;
  const speed = state.text("throughput")
    ? [`your ${Numfmt.text(throughput)} tok/s`]
    : [figure(prediction.aggregate_tps)];
  const load =
    cost.machines > 1
      ? `so this takes ${Numfmt.count(cost.machines)} such machines, all counted`
      : `so it is busy ${rough((100 * tasks) / cost.capacity)}% of the time`;

  /** @param {(day: number, way: (typeof WAYS)[number]) => Cell} cell */
  const each = (cell) => WAYS.map((way) => (Number.isNaN(cost[way]) ? muted("needs a price") : cell(cost[way], way)));
  const millions = (/** @type {string} */ way) => (tasks * x.output) / (way === "api" ? x.apiSuccess : x.success) / 1e6;
  /** @param {number} value @param {(value: number) => string} words */
  function when(value, words) {
    if (Number.isNaN(value)) return muted("needs a price");
    return value === Infinity ? "never" : words(value);
  }
  const fromVolume = (/** @type {number} */ least) => (least > 0 ? `from ${rough(least)} requests a day` : "always");
  const rows = [
    [
      "A month",
      ...each((_, way) => [monthly(way), ...(way === cheapest && dearer[0] ? [" ", tag("cheapest", "good")] : [])]),
    ],
    [
      ["Per million output tokens", small("their prompts included")],
      ...each((day, way) => dollars(day / millions(way))),
    ],
    [term("Per useful request", "cost-per-useful-task"), ...each((day) => dollars(day / tasks))],
    ["Beats the API", when(cost.ownedBreakEven, fromVolume), when(cost.rentedBreakEven, fromVolume), "–"],
    ["Beats renting", when(cost.paybackDays, (days) => `after ${rough(days / DAYS_A_MONTH)} months`), "–", "–"],
    [
      "Energy a month",
      x.watts ? `${rough(cost.energy * DAYS_A_MONTH)} kWh` : muted("needs the power"),
      "in the rent",
      "in the price",
    ],
  ];
  const mine = (/** @type {string} */ name) => new URLSearchParams(location.search).has(name);
  const larger =
    prediction.case.memory_gb !== pricedMemory(device) && !prices.own.has(device.id)
      ? `, which is the ${pricedMemory(device)} GB version's`
      : "";
  const bought = state.text("price") ? `your ${dollars(price)}` : prices.text(prediction.case) + larger;
  const apiOwner = mine("api_input") && mine("api_output") ? "your" : "a placeholder";
  return {
    tone: dearer.length > 0 ? "" : "warn",
    verdict: [
      strong(headline),
      `${hardware} runs ${model.name} at `,
      ...speed,
      ` in all, ${load}.`,
      assumed([
        ...assumptions,
        Number.isNaN(price) ? "" : `${bought} over ${x.years} ${x.years === 1 ? "year" : "years"}`,
        Number.isNaN(hourly)
          ? ""
          : `${state.text("hourly") ? "your" : "a placeholder"} rent of ${dollars(hourly)} an hour, around the clock`,
        `${apiOwner} API price of ${dollars(x.apiInput)} in and ${dollars(x.apiOutput)} out per million tokens`,
        x.watts
          ? `${Numfmt.count(x.watts)} W while busy, at ${dollars(x.electricity)} a kWh`
          : "no electricity, as the power is unknown",
      ]),
    ],
    body: [
      table("Costs", [[hardware, setupLink(prediction)], "Owned", "Rented", "API"], rows),
      note(
        "Placeholders are not quotes: this site knows no rents or API prices, so put in your own. Any one currency works if you replace every price. ",
        "The API is taken to answer as well, in as many tokens, and to charge nothing for cached context.",
      ),
    ],
  };
}

/** Plan's four questions, and their answer as a command prints it. No DOM. */
import * as Amount from "../lib/amount.js";
import * as Numfmt from "../lib/numfmt.js";
import { planBuy } from "./buy.js";
import { planCost } from "./cost.js";
import { planMachine } from "./machine.js";
import { Unclear } from "./question.js";
import { checkEdits } from "./quotes.js";
import { planTeam } from "./team.js";
import { hardwareText, setupText } from "./words.js";

/** @type {Record<string, Planner>} */
export const PLANNERS = { machine: planMachine, buy: planBuy, team: planTeam, cost: planCost };

/** The figures that an option shows: those under its load, or else the estimate's. @param {Option | Way} option */
export const figuresOf = ({ prediction, figures, why }) => (why ? undefined : (figures ?? prediction));

/** An option under the names of `plan --json`. What does not apply is left out. @param {Option | Way} option */
function fieldsOf(option) {
  const { prediction: p, score, bill, way, waits, verdict } = option;
  const [c, figures] = [p?.case, figuresOf(option)];
  const amount = (/** @type {number | undefined} */ value, digits = 4) =>
    value !== undefined && Number.isFinite(value) ? Numfmt.round(value, digits) : undefined;
  const isBought = bill && (way ?? "owned") === "owned" && bill.total >= 0;
  const costs = "usd_per_month" in option ? option : undefined;
  return {
    ...{
      model: c?.model.id ?? costs?.model,
      device: c?.device.id,
      count: c?.count,
      memory_gb: c?.memory_gb || undefined,
    },
    ...{ ram_gb: p?.offload ? c?.ram_gb : undefined, quantization: c?.quantization.id, runtime: c?.runtime },
    tensor_parallel: c && (c.tensor_parallel || 1),
    decode_tps: figures?.decode_tps?.value,
    ttft_ms: figures && (waits?.[0] ?? p?.ttft_ms?.value),
    ttft_p95_ms: figures && (waits?.[1] ?? p?.ttft_p95_ms?.value),
    score: amount(score?.value, 5),
    score_source: score && score.value > 0 ? score.source : undefined,
    price_usd: isBought ? amount(bill.total, 8) : undefined,
    price_date: bill?.items[0].quote.date || undefined,
    usd_per_hour: way === "rented" ? amount(bill?.total) : undefined,
    ...{ way, machines: costs?.machines, usd_per_month: amount(costs?.usd_per_month) },
    break_even_requests: amount(costs?.break_even, 2),
    verdict: verdict === "unsure" ? undefined : verdict,
    why: verdict === "unsure" ? "needs a measurement" : option.why,
    command: p?.command || undefined,
    hardware: p && hardwareText(p),
    setup: p && setupText(p),
  };
}

/**
 * Answers a command, whose values no form has checked.
 * @param {Desk} desk
 * @param {string} question
 * @param {Stated} stated
 * @param {{name: string, label: string, min: number, max: number, whole: boolean}[]} numbers The parameters that are numbers.
 */
export async function planForCommand(desk, question, stated, numbers) {
  const faults = numbers.map((limits) => ({
    field: limits.name,
    message: stated[limits.name] && Amount.fault(stated[limits.name], limits),
  }));
  const problem = [...faults, { field: "prices", message: stated.prices && checkEdits(stated.prices) }].find(
    ({ message }) => message,
  );
  if (problem) return { problem };
  try {
    const { answer, more, assumed, notes, bands, pick, measure, tips } = await PLANNERS[question](desk, stated);
    const details = [...(pick?.prediction?.preparations ?? []), ...more, ...notes].filter(Boolean);
    return {
      ...{ answer, details, assumed: assumed.filter(Boolean) },
      ...{ command: pick?.prediction?.command || undefined, measure: measure || undefined, tips },
      options: bands.flatMap(({ options, aside }) => (aside ? [] : options.map(fieldsOf))),
    };
  } catch (error) {
    if (error instanceof Unclear) return { problem: error.problem };
    throw error;
  }
}

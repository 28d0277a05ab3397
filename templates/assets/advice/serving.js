/** Sets one machine up for a load, and judges it by a team's objectives. No DOM. */
import { allocation, templateTokens, usual } from "go:estimate";
import { maxUsers } from "go:physics";
import { percentile } from "../estimate/case.js";
import { rateRange, timeRange } from "../estimate/range.js";
import { judge, mayServe, serves } from "./objectives.js";
import { estimate, lengthOf, runs, speedOf } from "./question.js";
import { settle } from "./queue.js";

/** A server gets slots until no more than this share of requests find them full. */
const BLOCKED = 0.01;
/** A busy moment holds about this many times the mean number of requests. */
const PEAK = 4;
/** More slots are of no use once a full server gives each user less than this share of the speed asked for. */
const HOPELESS = 0.5;
/** A machine with this share of the throughput that a load needs gets a closer look. */
const NEARLY = 0.8;

/** @typedef {import("./queue.js").Traffic} Traffic */
/** @typedef {{ traffic: Traffic, objectives: import("./objectives.js").Objective[], context: number, isSearch?: boolean }} Demand A search needs no figures of what fails. */
/** @typedef {"value" | "low" | "high"} End Of a range of times. */

/** Requests a second, if each took so long. @param {Traffic} traffic @param {number} seconds */
export const offered = ({ rate, people, think }, seconds) => rate || people / (think + seconds);

/** @param {Estimates} known @param {Prediction} p */
const engineOf = (known, p) => known.tables.runtimes.find(({ name }) => name === p.case.runtime)?.engine;

/**
 * The queue's view of the estimates for 1, 2, 4… users.
 * @param {Estimates} known
 * @param {Prediction[]} rungs
 * @param {End} end
 */
function serverOf(known, rungs, end) {
  const [{ case: c, ttft_ms }] = rungs;
  const ofRate = /** @type {const} */ ({ value: "value", low: "high", high: "low" })[end];
  const prefill = Number(ttft_ms?.[end]) / 1000;
  return {
    rungs: rungs.map(({ case: { concurrency: users }, aggregate_tps, decode_tps }) => ({
      users,
      seconds: Math.max(
        (users * c.output_tokens) / Number(aggregate_tps?.[ofRate]),
        prefill + (c.output_tokens - 1) / Number(decode_tps?.[ofRate]),
      ),
    })),
    prefill,
    copies:
      engineOf(known, rungs[0]) === "server" ? c.count / (c.tensor_parallel || 1) / (c.pipeline_parallel || 1) : 1,
    output: c.output_tokens,
  };
}

/**
 * The runtime, file and split that suit a load, as a function from a number of slots to that server's estimate.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 * @param {Demand} demand
 */
function setUp(known, question, { traffic, context }) {
  const alone = estimate(known, { ...question, concurrency: 1 });
  const seconds = (alone.total_ms?.value ?? 0) / 1000;
  const overlaps = traffic.people !== 1 && PEAK * offered(traffic, seconds) * seconds > 1;
  const shared = overlaps ? estimate(known, { ...question, concurrency: 2 }) : alone;
  const chosen = shared.decode_tps ? shared : alone;
  const { runtime, quantization, tensor_parallel, model } = chosen.case;
  const work = allocation.cellStep * Math.ceil((lengthOf(chosen.case) + templateTokens) / allocation.cellStep);
  // llama.cpp shares its context out among the slots, and each must still hold a conversation.
  const least = Math.min(Math.max(usual.teamContext, work), model.max_context || Infinity);
  const contextFor = (/** @type {number} */ slots) =>
    engineOf(known, chosen) === "ggml" && (context || slots > 1) ? slots * (context || least) : context;
  return (/** @type {number} */ slots, statistic = "") =>
    estimate(known, {
      ...{ ...question, runtime, quantization: quantization.id, tensor_parallel },
      ...{ concurrency: slots, server_context: contextFor(slots), statistic },
    });
}

/**
 * Doubles the slots until they are enough, even at the slow end of the estimates, or until memory runs out.
 * @param {Estimates} known
 * @param {(slots: number) => Prediction} withSlots
 * @param {Demand} demand
 */
function growSlots(known, withSlots, { traffic, objectives: [speed] }) {
  const rungs = [withSlots(1)];
  let most = traffic.people || maxUsers;
  for (let slots = 1; slots < most && !(speedOf(rungs[rungs.length - 1]) < HOPELESS * speed.target); ) {
    const server = serverOf(known, rungs, "high");
    const state = settle(server, traffic);
    if (state && state.blocked <= BLOCKED) break;
    // Far below the number that the load keeps busy, a step can be left out.
    const { seconds } = server.rungs[rungs.length - 1];
    const step = offered(traffic, seconds) * seconds > 4 * slots ? 4 : 2;
    const next = withSlots(Math.min(step * slots, most));
    if (runs(next)) slots = rungs[rungs.push(next) - 1].case.concurrency;
    else most = Math.floor((slots + next.case.concurrency) / 2);
  }
  return rungs;
}

/**
 * Users who never pause are the estimate's own case. It has percentiles of the wait alone.
 * @param {ReturnType<typeof setUp>} withSlots
 * @param {Demand} demand
 * @returns {Option}
 */
function withoutPauses(withSlots, { traffic, objectives }) {
  const [speed, wait, total] = objectives.map(({ statistic }) => statistic);
  const prediction = withSlots(traffic.people);
  if (!runs(prediction)) return { prediction, verdict: "fail", why: "no memory for them all" };
  const figures = {
    decode_tps: percentile(speed) > 50 ? null : prediction.decode_tps,
    ttft_ms: withSlots(traffic.people, wait).ttft_ms,
    total_ms: percentile(total) > 50 ? null : prediction.total_ms,
  };
  return { prediction, figures, verdict: judge(figures, objectives, "pass") };
}

/**
 * Most machines of a search fail, and one estimate shows it. By Little's law, a server at the slowest speed allowed
 * holds so many requests, and with that many it must still end them about as fast as they come.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 * @param {Demand} demand
 */
function plainlyShort(known, question, { traffic, objectives: [speed, wait] }) {
  const output = Number(question.output_tokens);
  const writing = output / speed.target;
  const rate = offered(traffic, writing + wait.target / 1000);
  // Rounded up, so that a slightly different objective asks the same question.
  const concurrency = Math.min(2 ** Math.ceil(Math.log2(rate * (writing + wait.target / 1000))), maxUsers);
  if (!(concurrency > 1)) return undefined;
  const full = estimate(known, { ...question, concurrency });
  return (full.aggregate_tps?.value ?? 0) < NEARLY * rate * output ? full : undefined;
}

/**
 * @param {Estimates} known
 * @param {PredictQuestion} question With its machine.
 * @param {Demand} demand
 * @returns {Option}
 */
export function serve(known, question, demand) {
  const { traffic, objectives } = demand;
  const short = demand.isSearch && plainlyShort(known, question, demand);
  if (short) return { prediction: short, verdict: "fail" };
  const withSlots = setUp(known, question, demand);
  if (!withSlots(1).decode_tps) {
    const why = withSlots(1).limit === "capacity" ? "does not fit" : "does not start";
    return { prediction: withSlots(1), verdict: "fail", why };
  }
  if (!traffic.rate && !traffic.think) return withoutPauses(withSlots, demand);

  const rungs = growSlots(known, withSlots, demand);
  const prediction = rungs[rungs.length - 1];
  const [typical, fast, slow] = /** @type {End[]} */ (["value", "low", "high"]).map((end) =>
    settle(serverOf(known, rungs, end), traffic),
  );
  if (!typical || !fast) return { prediction, verdict: "fail", why: "past its capacity" };
  /** @param {(state: NonNullable<ReturnType<typeof settle>>) => number} seconds */
  const span = (seconds) => ({
    value: seconds(typical),
    low: Math.min(seconds(fast), seconds(typical)),
    high: Math.max(seconds(slow ?? typical), seconds(typical)),
  });
  // At the slow end of the estimates the load may be past capacity, and then a range has no end.
  const bounded = (/** @type {PredictRange} */ range) => (slow ? range : { ...range, range_text: "or far worse" });
  const [speed, wait, total] = objectives.map(({ statistic }) =>
    statistic === "mean" ? 0 : percentile(statistic) || 50,
  );
  const waitAt = (/** @type {number} */ rank) =>
    bounded(
      timeRange(
        span((s) => s.wait(rank)),
        "estimated",
      ),
    );
  const streamed = prediction.case.output_tokens - 1;
  const figures = {
    decode_tps: bounded(
      rateRange(
        span((s) => s.gap(speed)),
        "estimated",
      ),
    ),
    ttft_ms: waitAt(wait),
    total_ms: bounded(
      timeRange(
        span((s) => s.wait(total) + streamed * s.gap(total)),
        "estimated",
      ),
    ),
  };
  return {
    ...{ prediction, figures, waits: [waitAt(50).value, waitAt(95).value], rate: typical.throughput },
    verdict: judge(figures, objectives, slow ? "pass" : "unsure"),
  };
}

/** The sizes of a group of cards that holds one copy of the model. */
const GROUPS = [8, 4, 2, 1];

/**
 * Where the usual setup won't serve, copies of the model on fewer cards each may, or a runtime with smaller files.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 * @param {Demand} demand
 */
export function arrange(known, question, demand) {
  const first = serve(known, question, demand);
  const { count, tensor_parallel, runtime, device } = first.prediction.case;
  if (serves(first)) return first;
  const isSplitOpen = !question.tensor_parallel && first.prediction.decode_tps;
  const sizes = isSplitOpen ? GROUPS.filter((size) => size < tensor_parallel && count % size === 0) : [];
  /** @type {Partial<PredictQuestion>[]} */
  const others = sizes.map((size) => ({ runtime, tensor_parallel: size }));
  if (!question.runtime && runtime !== usual.local && count === 1 && device.form !== "server")
    others.push({ runtime: usual.local });
  const tried = [first];
  for (const change of others) {
    const other = serve(known, { ...question, ...change }, demand);
    if (serves(other)) return other;
    if (!other.prediction.decode_tps) break;
    tried.push(other);
  }
  return tried.find(mayServe) ?? first;
}

/** "What should I run?": the best-scored model that is fast enough, in the widest file that still is. No DOM. */
import { usual as defaults, placeholder } from "go:estimate";
import { sameCards } from "../estimate/cards.js";
import * as Numfmt from "../lib/numfmt.js";
import { GOOD_SPEEDS } from "./grid.js";
import {
  estimate,
  lengthOf,
  numberOf,
  ORDERS,
  once,
  readDeepestWork,
  readMachine,
  roomFor,
  roomText,
  runs,
  speedOf,
} from "./question.js";
import { originOf, Quotes } from "./quotes.js";
import { hardwareText, listText, setupText, workText } from "./words.js";

/** In bits a weight. A narrower file loses much, and a wider one is slower for no gain that one would notice. */
const [NARROWEST, WIDEST] = [3, 9];
/** In billions of parameters. A smaller model suffers too much below 4 bits. */
const LARGE = 20;
/** Tokens of context, where the reader names no length. */
const ROOM = 16384;

/**
 * The last of some items that passes a test, where those before it pass too.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} passes
 */
function lastPassing(items, passes) {
  if (items.length === 0 || !passes(items[0])) return undefined;
  let [passed, failed] = [0, items.length];
  while (failed - passed > 1) {
    const middle = Math.floor((passed + failed) / 2);
    if (passes(items[middle])) passed = middle;
    else failed = middle;
  }
  return items[passed];
}

/**
 * The widest real file that reaches a speed, wholly on the device and with memory to spare, or else the usual 4-bit one.
 * Nobody gives up speed that is needed for a wider file, so that must reach it at the low end of its range.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 * @param {number} least In tok/s.
 */
function widestFile(known, question, least) {
  if (question.quantization) return estimate(known, question);
  const usual = estimate(known, { ...question, bits: 4 });
  const { model, runtime, tensor_parallel, quantization: four } = usual.case;
  // A model that was released at a few bits is no better in another file.
  if (model.expert_bits > 0) return usual;
  const isFast = (/** @type {Prediction} */ p) => runs(p) && speedOf(p) >= least;
  // A GGUF file implies llama.cpp, and with that unnamed each file gets the use of the cards that suits it.
  const software = runtime === defaults.local ? {} : { runtime, tensor_parallel };
  const as = (/** @type {CatalogQuantization} */ q) =>
    estimate(known, { ...question, ...software, quantization: q.id });
  const [above, below] = isFast(usual) ? [four.bits_per_weight, WIDEST] : [NARROWEST, four.bits_per_weight];
  if (!isFast(usual) && model.total_params_b < LARGE) return usual;
  // The old block formats are outdone at every width but 8 bits.
  const files = once(["files", model.id, runtime], () => known.files(model, runtime))
    .filter(
      (q) => q.bits_per_weight > above && q.bits_per_weight < below && (q.family !== "block" || q.bits_per_weight > 8),
    )
    .sort((a, b) => a.bits_per_weight - b.bits_per_weight);
  const suits = (/** @type {Prediction} */ p) =>
    isFast(p) && !p.offload && !p.memory.tight && (!isFast(usual) || speedVerdict(p, least) === "pass");
  const widest = lastPassing(files, (q) => suits(as(q)));
  return widest ? as(widest) : usual;
}

/**
 * The index to rank by: the first that scores any model, unless a later one puts a model that it lacks above its best.
 * @param {Quotes} quotes
 * @param {CatalogModel[]} models
 */
function indexFor(quotes, models) {
  const score = (/** @type {CatalogModel} */ model, /** @type {string} */ index) =>
    quotes.score(model, index).value || 0;
  const bestOn = (/** @type {string} */ index) => [...models].sort((a, b) => score(b, index) - score(a, index))[0];
  const [first = "", ...later] = quotes.market.indexes.filter((index) =>
    models.some((model) => score(model, index) > 0),
  );
  return later.find((index) => !score(bestOn(index), first) && score(bestOn(first), index) > 0) ?? first;
}

/**
 * The changes that would speed a setup up.
 * @param {Desk} desk
 * @param {Omit<PredictQuestion, "model">} job
 * @param {Prediction} prediction
 */
async function tipsFor({ known, withRuns }, job, { case: c }) {
  await withRuns({ models: [c.model.id] });
  const { runtime, server_context } = c;
  const same = { ...job, ...sameCards(c), model: c.model.id, quantization: c.quantization.id, runtime, server_context };
  return once(["tips", same], () => known.predict(same)).prediction?.changes.map(({ text, command }) => ({
    text,
    command,
  }));
}

/** @type {Planner} */
export async function planMachine(desk, stated) {
  const { known, market } = desk;
  const { open, machine, assumption } = readMachine(desk, stated);
  const [work, quotes, order] = [readDeepestWork(stated), new Quotes(desk, stated), ORDERS[stated.order]];
  const job = { ...machine, ...work, quantization: stated.quantization, runtime: stated.runtime };
  await desk.withRuns({ devices: [open.device.id] });

  const all = stated.all === "1" || market.current.length === 0;
  const models = known.tables.models.filter(
    ({ id }) => all || market.current.includes(id) || quotes.edits.has(`score_${id}`),
  );
  const allowed = models.filter((model) => lengthOf(work) <= (model.max_context || Infinity));
  let least = 0;
  /** @type {Prediction[]} */
  let tried = [];
  const starts = (/** @type {Prediction} */ p) =>
    runs(p) && (Boolean(stated.quantization) || !p.command.includes(placeholder));
  const isFast = (/** @type {Prediction} */ p) => starts(p) && speedOf(p) >= least;
  // Tiny models are fast anywhere, so the bar is lowered where only they reach it.
  for (least of stated.min_speed ? [numberOf(stated, "min_speed")] : GOOD_SPEEDS) {
    tried = await desk.each(allowed, (model) =>
      widestFile(known, { ...job, model: model.id, server_context: roomFor(stated, model, ROOM) }, least),
    );
    if (tried.some((p) => isFast(p) && quotes.score(p.case.model, market.indexes[0]).value > 0)) break;
  }

  const fast = tried.filter(isFast);
  const index = indexFor(
    quotes,
    fast.map((p) => p.case.model),
  );
  const optionOf = (/** @type {Prediction} */ p) => ({ prediction: p, score: quotes.score(p.case.model, index) });
  const keyOf = (/** @type {Option} */ o) => (order ? order.key(o.prediction) : -(o.score?.value || 0));
  const sorted = (/** @type {Prediction[]} */ list) =>
    list
      .map(optionOf)
      .sort((a, b) => keyOf(a) - keyOf(b) || ORDERS.size.key(a.prediction) - ORDERS.size.key(b.prediction));
  const options = sorted(fast).map((option) => ({ ...option, verdict: speedVerdict(option.prediction, least) }));
  const ranked = options.filter(({ score }) => order || score.value > 0);
  const slow = sorted(tried.filter((p) => starts(p) && !isFast(p)));

  const ram = open.device.kind === "gpu" && (machine.ram_gb ?? open.ram_gb);
  const yours = hardwareText(tried[0] ?? { case: open }) + (ram ? ` with ${ram} GB of RAM` : "");
  const leftOut = [
    [tried.filter((p) => !starts(p)).length, "that do not fit, or have no known file"],
    [models.length - allowed.length, "with too short a context"],
  ].flatMap(([count, why]) => (count ? `${count} ${why}` : []));
  const [pick = options[0]] = ranked;
  return {
    ...wordsOf(yours, least, ranked[0] ? (order?.best ?? "best-scored") : "largest", pick, ranked, slow),
    pick,
    tips: pick && (await tipsFor(desk, job, pick.prediction)),
    assumed: [
      workText(work),
      pick ? roomText(roomFor(stated, pick.prediction.case.model, ROOM)) : "",
      assumption,
      pick?.prediction.offload && !open.ram_bandwidth_gb_s
        ? `RAM of ${pick.prediction.case.ram_bandwidth_gb_s} GB/s`
        : "",
    ],
    bands: [
      { title: `At ${least} tok/s or more`, options: ranked },
      { title: `With no ${index} score, so not ranked`, options: options.filter((option) => !ranked.includes(option)) },
      { title: `Under ${least} tok/s`, options: slow, aside: true },
    ],
    notes: [
      index ? "A score is someone else’s measure of the full weights, and says nothing of quantization." : "",
      leftOut.length > 0 ? `Of ${models.length} ${all ? "" : "current "}models, left out: ${listText(leftOut)}.` : "",
    ],
  };
}

/** @param {Prediction} p @param {number} least @returns {OptionVerdict} */
export const speedVerdict = ({ decode_tps: d }, least) =>
  d?.basis === "measured" || Number(d?.low) >= least ? "pass" : "likely";

/**
 * @param {string} yours
 * @param {number} least
 * @param {string} best What the ranking goes by.
 * @param {Option | undefined} pick
 * @param {Option[]} ranked
 * @param {Option[]} slow Those that miss the speed, the best first.
 */
function wordsOf(yours, least, best, pick, ranked, slow) {
  if (!pick)
    return {
      answer: `No model reaches ${least} tok/s on ${yours}.`,
      more: ["Try a lower speed, a shorter context or fewer users."],
    };
  const { prediction: p, score } = pick;
  const scored = score && score.value > 0 ? `It scores ${Numfmt.text(score.value)} (${originOf(score)}).` : "";
  const readable = GOOD_SPEEDS[GOOD_SPEEDS.length - 1];
  const better = slow.find(
    (o) => Number(o.score?.value) > Number(score?.value) && speedOf(o.prediction) >= readable,
  )?.prediction;
  const whole = p.offload ? ranked.find((option) => !option.prediction.offload)?.prediction : undefined;
  return {
    answer: `On ${yours}, run ${p.case.model.name} as ${setupText(p)}, at ${p.decode_tps?.text}: the ${best} model that reaches ${least} tok/s.`,
    more: [
      scored,
      better ? `If you can wait, ${better.case.model.name} scores higher, at ${better.decode_tps?.text}.` : "",
      p.case.quantization.bits_per_weight < 4
        ? "A file of under 4 bits loses some quality, which the score does not show."
        : "",
      whole
        ? `Wholly on the card, run ${whole.case.model.name} as ${whole.case.quantization.id}, at ${whole.decode_tps?.text}.`
        : "",
    ],
  };
}

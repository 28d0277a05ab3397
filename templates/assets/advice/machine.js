/** "What should I run?": the best-scored model that is fast enough, in the widest file that still is. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import { GOOD_SPEEDS } from "./grid.js";
import { estimate, lengthOf, numberOf, ORDERS, readDeepestWork, readMachine, runs, speedOf } from "./question.js";
import { originOf, Quotes } from "./quotes.js";
import { hardwareText, listText, setupText, workText } from "./words.js";

/** In bits a weight. A narrower file loses much, and a wider one is slower for no gain that one would notice. */
const [NARROWEST, WIDEST] = [3, 9];
/** A wider file must leave room for a conversation of so many tokens, where the reader names no length. */
const ROOM = 16384;
/** A command has this in place of weights that nobody is known to publish. */
const UNPUBLISHED = "PATH/TO/";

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
 * The widest real file that reaches a speed, or else the usual 4-bit one.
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
  const as = (/** @type {CatalogQuantization} */ q) => estimate(known, { ...question, runtime, tensor_parallel, quantization: q.id });
  const [above, below] = isFast(usual) ? [four.bits_per_weight, WIDEST] : [NARROWEST, four.bits_per_weight];
  const files = known
    .files(model, runtime)
    .filter((q) => q.bits_per_weight > above && q.bits_per_weight < below)
    .sort((a, b) => a.bits_per_weight - b.bits_per_weight);
  const mayOffload = isFast(usual) && usual.offload;
  const widest = lastPassing(files, (q) => isFast(as(q)) && (mayOffload ? true : !as(q).offload && !as(q).memory.tight));
  return widest ? as(widest) : usual;
}

/** @type {Planner} */
export async function planMachine(desk, stated) {
  const { known, market } = desk;
  const { open, machine } = readMachine(known, stated);
  const [work, quotes, order] = [readDeepestWork(stated), new Quotes(desk, stated), ORDERS[stated.order]];
  const takesRAM = open.device.kind === "gpu" && open.device.form !== "server" && !open.ram_gb;
  const job = { ...machine, ...work, quantization: stated.quantization, runtime: stated.runtime };
  if (takesRAM) Object.assign(job, { ram_gb: market.ram_gb });
  if (!open.memory_gb && !open.device.memory_gb) job.memory_gb = market.ram_gb;
  const devices = (open.device.members ?? [open.device]).map(({ id }) => id);
  await desk.withRuns({ devices });

  const all = stated.all === "1" || market.current.length === 0;
  const models = known.tables.models.filter(({ id }) => all || market.current.includes(id) || quotes.edits.has(`score_${id}`));
  const allowed = models.filter((model) => lengthOf(work) <= (model.max_context || Infinity));
  const roomFor = (/** @type {CatalogModel} */ model) =>
    stated.context || work.concurrency > 1 || lengthOf(work) > ROOM ? 0 : Math.min(ROOM, model.max_context || ROOM);
  let least = 0;
  /** @type {Prediction[]} */
  let tried = [];
  const starts = (/** @type {Prediction} */ p) => runs(p) && (Boolean(stated.quantization) || !p.command.includes(UNPUBLISHED));
  const isFast = (/** @type {Prediction} */ p) => starts(p) && speedOf(p) >= least;
  // Tiny models are fast anywhere, so the bar is lowered where only they reach it.
  for (least of stated.min_speed ? [numberOf(stated, "min_speed")] : GOOD_SPEEDS) {
    tried = await desk.each(allowed, (model) =>
      widestFile(known, { ...job, model: model.id, server_context: roomFor(model) }, least),
    );
    if (tried.some((p) => isFast(p) && quotes.score(p.case.model, market.indexes[0]).value > 0)) break;
  }

  const fast = tried.filter(isFast);
  const index = market.indexes.find((name) => fast.some((p) => quotes.score(p.case.model, name).value > 0)) ?? "";
  const optionOf = (/** @type {Prediction} */ p) => ({ prediction: p, score: quotes.score(p.case.model, index) });
  const keyOf = (/** @type {Option} */ o) => (order ? order.key(o.prediction) : -(o.score?.value || 0));
  const sorted = (/** @type {Prediction[]} */ list) =>
    list.map(optionOf).sort((a, b) => keyOf(a) - keyOf(b) || speedOf(b.prediction) - speedOf(a.prediction));
  const options = sorted(fast).map((option) => ({ ...option, verdict: speedVerdict(option.prediction, least) }));
  const ranked = options.filter(({ score }) => order || score.value > 0);
  const slow = sorted(tried.filter((p) => starts(p) && !isFast(p)));

  const ram = takesRAM ? market.ram_gb : open.device.kind === "gpu" && open.ram_gb;
  const yours = hardwareText(tried[0] ?? { case: open }) + (ram ? ` with ${ram} GB of RAM` : "");
  const leftOut = [
    [tried.filter((p) => !starts(p)).length, "that do not fit, or have no known file"],
    [models.length - allowed.length, "with too short a context"],
  ].flatMap(([count, why]) => (count ? `${count} ${why}` : []));
  const words = wordsOf(yours, least, order?.best ?? "best-scored", ranked, options);
  const picked = words.pick?.prediction.case;
  if (picked) await desk.withRuns({ models: [picked.model.id] });
  const { runtime, tensor_parallel, server_context } = picked ?? {};
  const same = picked && { ...job, model: picked.model.id, quantization: picked.quantization.id, runtime, tensor_parallel, server_context };
  return {
    ...words,
    tips: same && known.predict(same).prediction?.changes.map(({ text, command }) => ({ text, command })),
    assumed: [
      workText(work),
      options[0] && roomFor(options[0].prediction.case.model) ? `room for ${Numfmt.count(ROOM)} tokens of context` : "",
      takesRAM ? "that much RAM (add yours to the machine, as in “32 GB RAM”)" : "",
      options[0]?.prediction.offload && !open.ram_bandwidth_gb_s ? `RAM of ${options[0].prediction.case.ram_bandwidth_gb_s} GB/s` : "",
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
export const speedVerdict = ({ decode_tps: d }, least) => (d?.basis === "measured" || Number(d?.low) >= least ? "pass" : "likely");

/**
 * @param {string} yours
 * @param {number} least
 * @param {string} best What the ranking goes by.
 * @param {Option[]} ranked
 * @param {Option[]} options With those that have no score.
 */
function wordsOf(yours, least, best, ranked, options) {
  const [pick = options[0]] = ranked;
  if (!pick)
    return { answer: `No model reaches ${least} tok/s on ${yours}.`, more: ["Try a lower speed, a shorter context or fewer users."] };
  const { prediction: p, score } = pick;
  const scored = score && score.value > 0 ? `It scores ${Numfmt.text(score.value)} (${originOf(score)}).` : "";
  const whole = p.offload ? ranked.find((option) => !option.prediction.offload)?.prediction : undefined;
  return {
    pick,
    answer: `On ${yours}, run ${p.case.model.name} as ${setupText(p)}, at ${p.decode_tps?.text}: the ${ranked[0] ? best : "fastest"} model that reaches ${least} tok/s.`,
    more: [
      scored,
      p.case.quantization.bits_per_weight < 4 ? "A file of under 4 bits loses some quality, which the score does not show." : "",
      whole ? `Wholly on the card, run ${whole.case.model.name} as ${whole.case.quantization.id}, at ${whole.decode_tps?.text}.` : "",
    ],
  };
}

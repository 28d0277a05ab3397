/** "What should I buy?": the fastest machine within a budget, at street prices. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import { speedVerdict } from "./machine.js";
import {
  estimate,
  numberOf,
  ORDERS,
  readDeepestWork,
  readJob,
  roomFor,
  roomText,
  runs,
  speedOf,
  whyNot,
} from "./question.js";
import { billText, countsOf, machineOf, Quotes } from "./quotes.js";
import { dollars, hardwareText, setupText, workText } from "./words.js";

/** A second card must improve on one by this share to be ranked. */
const WORTHWHILE = 0.1;
/** How many of the better machines past the budget are shown. */
const JUST_OVER = 3;
/** A machine is bought for years, so it must hold a long conversation: so many tokens, where the reader names no length. */
const ROOM = 32768;

/** @typedef {Option & {bill: Bill}} Priced */

/**
 * @typedef {object} Need
 * @property {Omit<PredictQuestion, "device">} job
 * @property {Quotes} quotes
 * @property {(p: Prediction) => number} key Lower is better.
 * @property {number} least In tok/s for each user.
 * @property {number} cards NaN for any number.
 * @property {number} ram The GB that the reader has already, or NaN.
 */

/**
 * The machine with the model wholly on it, or else with the least RAM that takes the rest. One that barely holds it is left out.
 * @param {Estimates} known
 * @param {Need} need
 * @param {Offer} offer
 * @returns {Priced | undefined}
 */
function equip(known, { job, quotes, least, ram }, offer) {
  const withRAM = (/** @type {number} */ ram_gb) => estimate(known, { ...job, ...machineOf(offer), ram_gb });
  const takesRAM = offer.count <= 2 && quotes.device(offer.device, offer.memory_gb).isCard;
  const kits = takesRAM ? quotes.kits.map((kit) => kit.memory_gb).filter((gb) => !(gb <= ram)) : [];
  const owned = (takesRAM && ram) || 0;
  const gb = [owned, ...kits].find((size) => runs(withRAM(size)) && !withRAM(size).memory.tight);
  if (gb === undefined || speedOf(withRAM(gb)) < least) return undefined;
  const prediction = withRAM(gb);
  return { prediction, bill: quotes.bill(offer, gb === owned ? 0 : gb), verdict: speedVerdict(prediction, least) };
}

/**
 * One and two of a device, and more only where those won't hold the model.
 * @param {Estimates} known
 * @param {Need} need
 * @param {Omit<Offer, "count">} sold
 */
function offersOf(known, need, sold) {
  /** @type {Priced[]} */
  const found = [];
  for (const count of need.cards ? [need.cards] : countsOf(sold.device)) {
    const last = found.at(-1)?.prediction;
    if (count > Math.max(...countsOf(sold.device)) && sold.device.kind !== "gpu") break;
    if (count > 2 && last && !last.offload) break;
    const option = equip(known, need, { ...sold, count });
    const gain = option && last ? (need.key(last) - need.key(option.prediction)) / Math.abs(need.key(last)) : 1;
    if (option && gain >= WORTHWHILE) found.push(option);
    else if (option) break;
  }
  return found;
}

/** Of two that are alike in two digits, the cheaper leads. @param {Need} need @param {Priced[]} options */
function ranked({ key }, options) {
  const rough = (/** @type {Priced} */ o) => Numfmt.round(key(o.prediction), 2);
  return [...options].sort((a, b) => rough(a) - rough(b) || a.bill.total - b.bill.total);
}

/** @param {Priced[]} options */
const byPrice = (options) => [...options].sort((a, b) => a.bill.total - b.bill.total);

/** @param {Option} option */
export const purchaseText = ({ prediction: p }) =>
  hardwareText(p) + (p.offload ? ` with ${p.case.ram_gb} GB of RAM` : "");

/** @param {Priced} o */
const described = (o) => `${purchaseText(o)}, at ${o.prediction.decode_tps?.text}, for ${dollars(o.bill.total)}`;

/** @type {Planner} */
export async function planBuy(desk, stated) {
  const { known } = desk;
  const work = readDeepestWork(stated);
  const { model, job, notes } = await readJob(desk, stated, work);
  const quotes = new Quotes(desk, stated);
  const order = ORDERS[stated.order === "size" ? "" : stated.order] ?? ORDERS.decode;
  const [budget, least] = [numberOf(stated, "budget") || Infinity, numberOf(stated, "min_speed") || 0];
  const room = roomFor(stated, model, ROOM);
  const need = {
    job: { ...job, server_context: room },
    quotes,
    key: order.key,
    least,
    cards: numberOf(stated, "cards"),
    ram: numberOf(stated, "ram"),
  };
  const search = async (/** @type {Omit<Offer, "count">[]} */ sold) => {
    const ofKind = sold.filter(({ device }) => !stated.kind || device.kind === stated.kind);
    return (await desk.each(ofKind, (each) => offersOf(known, need, each))).flat();
  };

  const priced = await search(quotes.onSale());
  const within = ranked(
    need,
    priced.filter(({ bill }) => bill.total <= budget),
  );
  // A price that the reader edited stays in sight, wherever it now ranks.
  const isShown = (/** @type {Priced} */ o) => stated.all === "1" || quotes.edits.has(o.bill.items[0].quote.key);
  const isBetter = (/** @type {Priced} */ o) => !within[0] || order.key(o.prediction) < order.key(within[0].prediction);
  const dearer = byPrice(priced.filter(({ bill }) => bill.total > budget));
  const nearest = dearer.filter(isBetter).slice(0, JUST_OVER);
  const over = dearer.filter((option) => nearest.includes(option) || isShown(option));
  const unpriced = stated.all === "1" || priced.length === 0 ? ranked(need, await search(quotes.unpriced())) : [];

  const wanted = `${model.name}${least ? ` at ${least} tok/s or more` : ""}`;
  const limit = budget < Infinity ? `For ${dollars(budget)}` : "At any price";
  const [pick, cheapest] = [within[0], byPrice(within)[0]];
  let words = {
    answer: `No machine runs ${wanted}.`,
    more: ["Try a narrower quantization, a lower speed or fewer users."],
  };
  if (pick) {
    const p = pick.prediction;
    const hasRuns = known.tables.seen[`device=${p.case.device.id}`];
    words = {
      answer: `${limit}, the ${order.best} for ${model.name} is ${described(pick)}.`,
      more: [
        `That is as ${setupText(p)}. It costs ${billText(pick.bill)}.`,
        hasRuns ? "" : "No run uses that device, so look for a measurement before you buy.",
        cheapest === pick ? "" : `The cheapest that runs ${wanted} is ${described(cheapest)}.`,
      ],
    };
  } else if (over[0]) {
    words = { answer: `${limit}, nothing runs ${wanted}.`, more: [`The cheapest that does is ${described(over[0])}.`] };
  } else if (unpriced[0]) {
    words = { answer: `Nothing with a price runs ${wanted}.`, more: ["Those below do; give one a price to rank it."] };
  } else if (stated.runtime || stated.quantization) {
    words.more.push(whyNot(known, { ...job, device: known.tables.devices[0].id }));
  }
  return {
    ...words,
    pick,
    assumed: [...notes, workText(work), roomText(room), quotes.assumption],
    bands: [
      { title: budget < Infinity ? "Within the budget" : "With a price", options: within },
      { title: "Over the budget, cheapest first", options: over, aside: true },
      { title: "With no current price, so not ranked", options: unpriced, aside: true },
    ],
    notes: ["A device with no current US price is ranked only once you price it."],
  };
}

/** Finds the machines that could be bought for a job. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import { estimate } from "../tools/cases.js";
import { inSlices } from "../tools/page.js";
import { pricedMemory } from "./prices.js";
import { runs } from "./question.js";

/** A second card must improve on one by this share to be ranked. */
const WORTHWHILE = 0.1;

/** @typedef {{ prediction: Prediction, price: number, needless?: boolean }} Offer Its price is NaN if there is none. */

/**
 * @typedef {object} Need
 * @property {Omit<PredictQuestion, "device">} job
 * @property {import("./prices.js").Prices} prices
 * @property {import("./question.js").Score} score
 * @property {number} least In tok/s for each user.
 * @property {number} cards NaN for any number.
 */

/** @param {Knowledge} known @param {{prediction: Prediction}} offer */
export const hasRuns = (known, { prediction }) => Boolean(known.tables.seen[`device=${prediction.case.device.id}`]);

/** The numbers of a device that one machine holds. @param {CatalogDevice} d */
export function countsOf(d) {
  if (d.kind !== "gpu" || d.form === "laptop") return [1];
  return d.form === "server" ? [1, 2, 4, 8] : [1, 2, 4];
}

/**
 * One and two of a device, and more only where those won't do.
 * @param {Knowledge} known
 * @param {Need} need
 * @param {CatalogDevice} device
 * @param {number} budget
 */
function offersOf(known, { job, prices, score, least, cards }, device, budget) {
  /** @type {Offer[]} */
  const found = [];
  for (const count of cards ? [cards] : countsOf(device)) {
    const price = prices.total({ device, count });
    if (price > budget || (count > 2 && found.length > 0)) break;
    const prediction = estimate(known, { ...job, device: device.id, count, memory_gb: pricedMemory(device) });
    if (!runs(prediction) || Number(prediction.decode_tps?.value) < least) continue;
    const alone = found[0] ? score(found[0].prediction) : Number.NaN;
    found.push({ prediction, price, needless: alone - score(prediction) < WORTHWHILE * Math.abs(alone) });
  }
  return found;
}

/**
 * The best first. Of two that are alike in two digits, a device with runs leads.
 * @param {Knowledge} known
 * @param {Need} need
 * @param {CatalogDevice[]} devices
 */
export async function rank(known, need, devices, budget = Infinity) {
  const offers = await inSlices(devices, (device) => offersOf(known, need, device, budget));
  const keyed = offers.flat().map((offer) => {
    const score = need.score(offer.prediction);
    return { offer, score, rough: Numfmt.round(score, 2), untried: Number(!hasRuns(known, offer)) };
  });
  keyed.sort(
    (a, b) => a.rough - b.rough || a.untried - b.untried || a.score - b.score || a.offer.price - b.offer.price,
  );
  return keyed.map(({ offer }) => offer);
}

/**
 * The offers just past a budget. The search widens only until it finds some.
 * @param {Knowledge} known
 * @param {Need} need
 * @param {CatalogDevice[]} devices
 * @param {number} budget
 */
export async function justOver(known, need, devices, budget) {
  const dearest = Math.max(
    ...devices.map((device) => need.prices.total({ device, count: need.cards || Math.max(...countsOf(device)) })),
  );
  for (let reach = budget; reach < dearest; reach *= 2) {
    const offers = await rank(known, need, devices, 2 * reach);
    if (offers.length > 0) return offers;
  }
  return [];
}

export const byPrice = (/** @type {Offer[]} */ offers) => offers.toSorted((a, b) => a.price - b.price);
export const worthwhile = (/** @type {Offer[]} */ offers) => offers.filter(({ needless }) => !needless);

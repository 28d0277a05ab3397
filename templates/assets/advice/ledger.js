/** What a day's requests cost on an owned machine, and from how many a machine beats an API. No DOM. */

const DAYS_A_YEAR = 365.25;
export const DAYS_A_MONTH = DAYS_A_YEAR / 12;
export const SECONDS_A_DAY = 86400;

/**
 * One machine's costs. Prices share one currency. One that is unknown is NaN, and so is all that rests on it.
 * @typedef {object} Running
 * @property {number} standing A day's cost with no requests.
 * @property {number} idle The part of that which is electricity.
 * @property {number} busy What a day of work adds to that.
 * @property {number} filling The requests that keep it busy all day, taken one at a time. More only share its time.
 */

/**
 * @param {{price: number, years: number, watts: number, idleWatts: number, electricity: number}} x
 * @param {number} filling
 * @returns {Running}
 */
export function owning({ price, years, watts, idleWatts, electricity }, filling) {
  const aDay = (/** @type {number} */ power) => (24 * power * electricity) / 1000;
  return {
    standing: price / (years * DAYS_A_YEAR) + aDay(idleWatts),
    idle: aDay(idleWatts),
    busy: aDay(Math.max(watts - idleWatts, 0)),
    filling,
  };
}

/** @param {number} hourly @returns {Running} */
export const renting = (hourly) => ({ standing: 24 * hourly, idle: 0, busy: 0, filling: Infinity });

/** @param {Running} running @param {number} requests On one machine. */
export const costOfDay = ({ standing, busy, filling }, requests) => standing + busy * Math.min(requests / filling, 1);

/**
 * The requests a day from which one machine costs less than an API.
 * @param {Running} running
 * @param {number} perRequest The API's price.
 */
export function breakEven({ standing, busy, filling }, perRequest) {
  const saving = perRequest - busy / filling;
  return Math.min(saving > 0 ? standing / saving : Infinity, (standing + busy) / perRequest);
}

/** What the same work costs on an owned machine, on a rented one and through an API. No DOM. */

const DAYS_A_YEAR = 365.25;
export const DAYS_A_MONTH = DAYS_A_YEAR / 12;

/**
 * Prices share one currency. One that is unknown is NaN, and so is all that rests on it.
 * @typedef {object} Inputs
 * @property {number} throughput Output tokens per second of all users, while busy.
 * @property {number} prompt
 * @property {number} output
 * @property {number} tasks Useful ones, a day.
 * @property {number} success The share of attempts.
 * @property {number} price
 * @property {number} years
 * @property {number} hourly
 * @property {number} watts While busy.
 * @property {number} idleWatts
 * @property {number} electricity Per kWh.
 * @property {number} apiInput Per million tokens.
 * @property {number} apiOutput
 * @property {number} apiSuccess
 */

/** The useful tasks that one machine can do in a day. @param {Pick<Inputs, "throughput" | "output" | "success">} x */
export const capacityOf = ({ throughput, output, success }) => (86400 * throughput * success) / output;

/**
 * Costs are by the day, and break-evens with the API in tasks a day. One that never comes is Infinity.
 * @param {Inputs} x
 */
export function ledger(x) {
  const capacity = capacityOf(x);
  const machines = Math.max(Math.ceil(x.tasks / capacity - 1e-9), 1);
  const [idleKWh, taskKWh] = [(24 * x.idleWatts) / 1000, (24 * (x.watts - x.idleWatts)) / 1000 / capacity];
  const energy = machines * idleKWh + x.tasks * taskKWh;
  const writtenOff = x.price / (x.years * DAYS_A_YEAR);
  const apiTask = (x.prompt * x.apiInput + x.output * x.apiOutput) / 1e6 / x.apiSuccess;
  const rented = machines * 24 * x.hourly;
  /** @param {number} standing @param {number} saving On each task. */
  function breakEven(standing, saving) {
    const tasks = standing / saving;
    return saving <= 0 || tasks > capacity ? Infinity : tasks;
  }
  const rentSaved = rented - energy * x.electricity;
  return {
    capacity,
    machines,
    energy,
    owned: machines * writtenOff + energy * x.electricity,
    rented,
    api: x.tasks * apiTask,
    ownedBreakEven: breakEven(writtenOff + idleKWh * x.electricity, apiTask - taskKWh * x.electricity),
    rentedBreakEven: breakEven(24 * x.hourly, apiTask),
    paybackDays: rentSaved <= 0 ? Infinity : (machines * x.price) / rentSaved,
  };
}

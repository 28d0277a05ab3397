/** What tokens and finished tasks cost on one's own machine, and through an API. No DOM. */

const HOURS_A_YEAR = 8766;

/**
 * Prices share one currency. What the reader leaves blank is NaN.
 * @typedef {object} Inputs
 * @property {number} throughput Output tokens per second of all users, while busy.
 * @property {number} prompt
 * @property {number} output
 * @property {number} busy The share of the time.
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

/**
 * In kWh, while busy.
 * @param {number} watts
 * @param {number} throughput
 */
export const energyPerMillion = (watts, throughput) => watts / 1000 / ((3600 * throughput) / 1e6);

/** The sum of those that are known; NaN if none is. @param {...number} parts */
function sum(...parts) {
  const known = parts.filter((part) => !Number.isNaN(part));
  return known.length > 0 ? known.reduce((a, b) => a + b) : Number.NaN;
}

/**
 * A figure whose inputs are missing is NaN. A break-even that never comes is Infinity.
 * @param {Inputs} x
 */
export function work(x) {
  const idleWatts = x.idleWatts || 0;
  const standing = sum(x.price / (x.years * HOURS_A_YEAR), x.hourly, (x.idleWatts * x.electricity) / 1000);
  const working = ((x.watts - idleWatts) * x.electricity) / 1000;
  const perHour = sum(standing, working * x.busy);
  const millionsAnHour = (3600 * x.throughput * x.busy) / 1e6;
  const millionsATask = x.output / 1e6 / x.success;
  const perMillion = perHour / millionsAnHour;
  const energy = energyPerMillion(x.watts + idleWatts * (1 / x.busy - 1), x.throughput);

  const apiPerTask = sum(x.prompt * x.apiInput, x.output * x.apiOutput) / 1e6 / x.apiSuccess;
  const capacity = (86400 * x.throughput) / 1e6 / millionsATask;
  const saving = apiPerTask - (24 * (working || 0)) / capacity;
  let breakEven = saving > 0 ? (24 * (standing || 0)) / saving : Number.POSITIVE_INFINITY;
  if (Number.isNaN(perHour + apiPerTask)) breakEven = Number.NaN;
  return {
    perHour,
    perMillion,
    perTask: perMillion * millionsATask,
    energyPerMillion: energy,
    energyPerTask: 1000 * energy * millionsATask,
    tasksADay: capacity * x.busy,
    capacity,
    apiPerTask,
    apiPerMillion: (apiPerTask * x.apiSuccess * 1e6) / x.output,
    breakEven,
  };
}

/**
 * What a load does to a server. No DOM.
 *
 * The server is a birth-death queue whose rate of service depends on how many requests are in it: with n in its
 * slots it finishes them as fast as n users who never pause would, which the estimate gives. Requests arrive at
 * random, at a fixed rate or from people who pause. Prompts are read one after another, as in an M/D/1 queue.
 */

/**
 * @typedef {object} Server
 * @property {{users: number, seconds: number}[]} rungs A request's time among so many, from 1 up to the slots.
 * @property {number} prefill The seconds that one prompt takes alone.
 * @property {number} copies Of the model, each of which reads prompts by itself.
 * @property {number} output Tokens.
 */

/** Requests a second, or else people and the seconds that each pauses. @typedef {{rate: number, people: number, think: number}} Traffic */

/** Past this share of its capacity, a queue takes longer to settle than any load lasts. */
const FULL = 0.98;
/** States that are this much less likely than the likeliest are left out. */
const NEGLIGIBLE = Math.log(1e-6);

/** A request's time among n, on the line between two rungs. @param {Server} server @param {number} n */
function secondsAmong({ rungs }, n) {
  const at = rungs.findIndex(({ users }) => users >= n);
  if (at <= 0) return rungs[at < 0 ? rungs.length - 1 : 0].seconds;
  const [below, above] = [rungs[at - 1], rungs[at]];
  return below.seconds + ((above.seconds - below.seconds) * (n - below.users)) / (above.users - below.users);
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The state at a percentile of some weights, or their mean state for a rank of 0. @param {number[]} weights @param {number} rank */
function stateAt(weights, rank) {
  const total = sum(weights);
  if (!rank) return sum(weights.map((weight, n) => weight * n)) / total;
  let below = 0;
  return weights.findIndex((weight) => {
    below += weight;
    return below >= (total * rank) / 100;
  });
}

/**
 * The steady state, or nothing for a load past the server's capacity. A rank is a percentile, or 0 for the mean.
 * @param {Server} server
 * @param {Traffic} traffic
 */
export function settle(server, { rate, people, think }) {
  const slots = server.rungs[server.rungs.length - 1].users;
  const capacity = slots / secondsAmong(server, slots);
  const arriving = (/** @type {number} */ n) => rate || (people - n) / think;
  if (arriving(slots) >= FULL * capacity) return undefined;

  // The chance of n + 1 requests is that of n, times the rate of arrivals over the rate of service.
  const logs = [0];
  for (let n = 0, most = 0; arriving(n) > 0 && logs[n] > most + NEGLIGIBLE; n++) {
    const served = n < slots ? (n + 1) / secondsAmong(server, n + 1) : capacity;
    logs.push(logs[n] + Math.log(arriving(n) / served));
    most = Math.max(most, logs[n + 1]);
  }
  const most = Math.max(...logs);
  const chances = logs.map((log) => Math.exp(log - most));
  const found = chances.map((chance, n) => chance * arriving(n));
  const throughput = sum(found) / sum(chances);
  const others = rate ? slots : Math.min(people, slots);
  const reading = Math.min((throughput * server.prefill) / server.copies, FULL);
  // A request that finds the slots full waits for those ahead of it to leave.
  const ahead = [sum(found.slice(0, slots)), ...found.slice(slots)];

  /** The wait behind other prompts has the mean of Pollaczek and Khinchine, and an exponential tail. @param {number} rank */
  function behindPrompts(rank) {
    const scale = server.prefill / (2 * (1 - reading));
    const wait = scale * (rank ? Math.max(Math.log(reading / (1 - rank / 100)), 0) : reading);
    return Math.min(wait, (others - 1) * server.prefill);
  }
  /** Seconds from one token to the next. @param {number} rank */
  const gap = (rank) =>
    (secondsAmong(server, 1 + stateAt(found, rank)) - server.prefill) / Math.max(server.output - 1, 1);
  return {
    throughput,
    gap,
    /** The share of requests that find no free slot. */
    blocked: 1 - ahead[0] / sum(ahead),
    /** Seconds to the first token. A server that is writing first ends its step. @param {number} rank */
    wait: (rank) =>
      server.prefill +
      (stateAt(found, rank || 50) > 0 ? gap(rank) : 0) +
      Math.max(stateAt(ahead, rank) / capacity, behindPrompts(rank)),
  };
}

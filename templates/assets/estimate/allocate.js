/** A server's slots, context and share of memory, as in internal/estimate/allocate.go. No DOM. */
import { allocation, mostSlots, templateTokens, usual } from "go:estimate";
import { cardSizes, withoutIdleCards } from "./cards.js";
import { context, modelLimit, requestsOf } from "./case.js";
import { fits, isRoomy, roundUp, weigh } from "./memory.js";
import { setupOf } from "./setup.js";
import { layersByCard } from "./split.js";

/** @typedef {import("./setup.js").Setup} Setup */
/** @typedef {import("./memory.js").Held} Held */

/**
 * The first number below the end for which a test holds, or else the end.
 * @param {number} end
 * @param {(i: number) => boolean} test It fails up to some number, and holds from there on.
 */
export function search(end, test) {
  let [low, high] = [0, end];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The most tokens that each slot can hold. @type {(s: Setup, q: Requests, isEnough: (h: Held) => boolean) => number} */
export function longestContext(s, q, isEnough) {
  const step = allocation.cellStep;
  const isTooLong = (/** @type {number} */ i) =>
    !isEnough(weigh(s.resized((i + 1) * step, Math.max(s.case.slots, 1)), q));
  return step * search(Math.floor(modelLimit(s.case.model) / step), isTooLong);
}

/**
 * Gives a case whose weights are placed the settings that it leaves open.
 * @param {Knowledge} known
 * @param {PredictCase} c
 * @param {number} least The tokens to which a conversation may shrink before users queue.
 */
export function allocated(known, c, least) {
  const q = requestsOf(c);
  let s = setupOf(known, c);
  const { engine } = s;
  if (engine === "server" && !c.pipeline_parallel && s.replicas > 1 && !fits(weigh(s, q)))
    s = setupOf(known, { ...c, pipeline_parallel: s.replicas });
  const work = roundUp(context(q) + templateTokens, allocation.cellStep);
  const contextOf = (/** @type {number} */ wanted) =>
    Math.max(Math.min(Math.max(wanted, work), modelLimit(c.model)), Math.ceil(context(q)));
  let slots = Math.min(s.usersEach(q), engine === "ggml" ? mostSlots : Infinity);
  if (c.server_context > 0 && s.dividesContext)
    slots = Math.max(Math.min(slots, Math.floor(c.server_context / context(q))), 1);
  slots = c.slots || slots;
  let tokens = contextOf(usual.context);
  const own = s.case; // No one else has this copy yet.
  const sized = (/** @type {number} */ each, /** @type {number} */ count) => {
    own.slots = count;
    own.server_context =
      c.server_context > 0 || engine === "mlx" ? c.server_context : each * (s.dividesContext ? count : 1);
    return weigh(s, q);
  };
  const isShort = (/** @type {Held} */ h) => !fits(h) || (q.users > 1 && engine !== "server" && !isRoomy(h));

  own.ubatch ||= usual.pass[engine] ?? 0;
  if (engine === "mlx" && !c.ubatch && !isRoomy(sized(tokens, slots))) own.ubatch = usual.pass.ggml;
  if (engine === "server" && !c.gpu_memory_utilization) {
    own.gpu_memory_utilization = c.device.kind === "gpu" ? usual.shares[0] : usual.sharedShare;
    if (!isRoomy(sized(tokens, slots))) own.gpu_memory_utilization = usual.shares[1];
  }
  while (tokens > Math.max(contextOf(least), allocation.cellStep) && isShort(sized(tokens, slots)))
    tokens = contextOf(Math.max(roundUp(tokens / 2, allocation.cellStep), least));
  if (!c.slots && isShort(sized(tokens, slots)))
    slots = Math.max(
      search(slots, (i) => isShort(sized(tokens, i + 1))),
      1,
    );
  sized(tokens, slots);
  if (c.fills) sized(Math.max(longestContext(s, q, isRoomy), tokens), slots);
  if (engine === "ggml" && c.count > 1 && !c.tensor_split) {
    if (own.tensor_parallel === 1) own.tensor_split = layersByCard(s, weigh(s, q)).join();
    else if (c.device.members) own.tensor_split = cardSizes(c).join();
    // A card may be too small to take a layer, and the speed of unlike cards follows from the split.
    const used = withoutIdleCards(own);
    if (used !== own || c.device.members) return setupOf(known, used);
  }
  return s;
}

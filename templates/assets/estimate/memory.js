/** Memory as each runtime allocates it, as in internal/estimate/memory.go. No DOM. */
import { allocation, usual } from "go:estimate";
import { maxContext, maxUsers } from "go:physics";
import { context, decodeContext } from "./case.js";
import { cachedValues, layerValues, stateBytes } from "./physics.js";
import { drafterBytes } from "./speculation.js";
import { leastSpare } from "./split.js";
import { passTokens } from "./terms.js";

/** @typedef {import("./setup.js").Setup} Setup */
/** @typedef {Record<"weights" | "cache" | "overhead" | "eachCard" | "usable" | "spare" | "margin", number>} Held */

/** @param {Held} h */
export const needed = (h) => h.weights + h.cache + h.overhead;
/** @param {Held} h */
export const fits = (h) => h.usable === 0 || h.spare >= 0;
/** @param {Held} h */
export const isRoomy = (h) => h.usable === 0 || h.spare >= h.margin;

/** @type {(value: number, step: number) => number} */
export const roundUp = (value, step) => step * Math.ceil(value / step);

/** The most tokens that one request may hold. @param {Setup} s @param {Requests} q */
export function slotContext(s, q) {
  const { server_context, slots } = s.case;
  if (!server_context) return context(q);
  return s.dividesContext
    ? roundUp(Math.floor(server_context / Math.max(slots, 1)), allocation.cellStep)
    : server_context;
}

const keptState = (/** @type {Setup} */ s) => allocation.convolution * stateBytes(s.case.model);

/** @type {(s: Setup, tokens: number, sequences: number) => number} */
function cacheBytes(s, tokens, sequences) {
  const { system: w, case: c } = s;
  const cells = (/** @type {number} */ n) => (s.engine === "ggml" ? roundUp(n, allocation.cellStep) : n);
  const window =
    c.runtime === usual.wholeWindows ? tokens : sequences * c.model.sliding_window + passTokens(s, maxContext);
  const values = cachedValues(c.model, cells(tokens), cells(Math.min(tokens, window)));
  return ((values * w.kvBits) / 8) * w.cacheCopies + sequences * keptState(s);
}

/** The cache that is set aside for all the slots, wherever their layers lie. @param {Setup} s @param {Requests} q */
export function slotsBytes(s, q) {
  const [tokens, slots] = [slotContext(s, q), Math.max(s.case.slots, 1)];
  return s.engine === "ggml" && !s.dividesContext ? cacheBytes(s, tokens, slots) : slots * cacheBytes(s, tokens, 1);
}

/** What a server hands one request as it goes. @param {Setup} s @param {number} tokens */
export const userBytes = (s, tokens) =>
  s.system.kvBytes(tokens) * s.system.cacheCopies + keptState(s) * (1 + s.drafted);

/** @param {Setup} s */
function weightBytes({ system: w, case: c, engine }) {
  if (engine === "server" && c.model.expert_bits > 0 && c.quantization.id === usual.native[0])
    return (
      allocation.expertPadding * w.expertBytes +
      2 * (w.sharedParams + (c.model.tied_embeddings ? 1 : 2) * w.outputParams)
    );
  return w.fileBytes() - w.hostBytes() - (engine === "ggml" && c.device.kind === "gpu" ? w.lookupBytes : 0);
}

/**
 * The memory of one replica.
 * @param {Setup} s
 * @param {Requests} q
 * @returns {Held}
 */
export function weigh(s, q) {
  const { system: w, case: c, engine } = s;
  const [m, cards] = [c.model, w.count];
  const [tokens, slots, pass] = [slotContext(s, q), Math.max(c.slots, 1), passTokens(s, maxContext)];
  const h = {
    ...{ weights: weightBytes(s), cache: (1 - w.hostLayers) * slotsBytes(s, q), overhead: 0, eachCard: 0 },
    ...{ usable: w.usableBytes(), spare: 0, margin: cards * allocation.margin + w.withheldBytes() },
  };
  const activations = pass * (m.hidden_size || 4096) * (allocation.activations[engine] ?? allocation.activations.ggml);
  const [scores, oneLayer] = [pass * tokens * m.attention_heads, 2 * layerValues(m) * tokens];
  const driver = c.device.kind === "cpu" ? 0 : allocation.driverContext;
  if (s.draft?.layers)
    h.overhead =
      drafterBytes(s, 1 - w.hostExperts) +
      (engine === "server" ? 0 : slots * oneLayer) +
      slots * s.drafted * keptState(s);
  if (engine === "server") {
    const working =
      activations + slots * m.vocab_size * allocation.sampler + (c.tensor_parallel > 1 ? allocation.links : 0);
    const budget = Math.min((c.gpu_memory_utilization || usual.shares[0]) * h.usable, h.usable - cards * driver);
    h.cache = cacheBytes(s, tokens, 1) + (slots - 1) * keptState(s);
    h.overhead += cards * (working + driver);
    const spare = budget + cards * driver - needed(h);
    return { ...h, spare, cache: h.cache + Math.max(spare, 0) };
  }
  if (engine === "ggml") {
    const each =
      activations + 2 * pass * tokens + (w.kvBits < 16 ? oneLayer : 0) + (c.flash_attention === "off" ? 4 * scores : 0);
    const logits = Math.max(4 * pass * m.vocab_size - each, 0);
    h.eachCard = driver + each;
    h.overhead += cards * h.eachCard + (s.holdsLogits ? logits : 0);
    if (!s.holdsLogits) h.margin = Math.max(h.margin, cards * logits);
    if (s.stages > 1 && c.tensor_parallel === 1) return { ...h, spare: leastSpare(s, h) };
  } else if (engine === "mlx") {
    h.cache = slots * userBytes(s, tokens);
    h.overhead +=
      Math.min(Math.max(q.prompt, c.server_context) / pass, 1) *
      (activations + (m.full_head_dim > allocation.fusedHead ? 2 * scores : 0));
  } else h.overhead += cards * (driver + activations);
  return { ...h, spare: h.usable - needed(h) };
}

/** How many of one replica's users are served at once, on average. @param {Setup} s @param {Requests} q */
export function admitted(s, q) {
  const users = Math.min(s.usersEach(q), s.case.slots || maxUsers);
  if (users === 1 || q.batch || (s.case.slots > 0 && s.engine !== "server")) return users;
  const h = weigh(s, q);
  if (h.usable === 0 || !fits(h)) return users;
  const pool = h.cache + (s.engine === "server" ? 0 : h.spare);
  return Math.max(1, Math.min(users, pool / Math.max(userBytes(s, decodeContext(q)), 1)));
}

/** How many users a decode step is shared among. @param {Setup} s @param {Requests} q */
export function sharing(s, q) {
  const [users, { slots }] = [s.usersEach(q), s.case];
  return slots > 0 && slots < users && isRoomy(weigh(s.resized(slotContext(s, q), slots + 1), q)) ? slots : users;
}

/** The words for machines, setups, work and money, on every page and in a terminal. No DOM. */
import { hasIdleCards } from "../estimate/cards.js";
import * as Numfmt from "../lib/numfmt.js";

/** "a, b and c" @param {string[]} items */
export const listText = (items) =>
  items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;

/** @param {number} users */
export const usersText = (users) => (users === 1 ? "1 user" : `${Numfmt.count(users)} users`);

/** Two significant digits: 25,000 or 6.9. @param {number} value */
export function rough(value) {
  const rounded = Numfmt.round(value, 2);
  return rounded < 100 ? String(rounded) : Numfmt.count(rounded);
}

/** $1,999 or $0.40 or $0.000376. @param {number} amount */
export function dollars(amount) {
  if (amount >= 100 || Number.isInteger(amount)) return `$${Numfmt.count(amount)}`;
  return `$${amount >= 0.1 ? amount.toFixed(2) : Numfmt.round(amount, 3)}`;
}

/** @param {Pick<PredictQuestion, "prompt_tokens" | "output_tokens" | "context_depth" | "concurrency">} q */
export function workText({ prompt_tokens = 0, output_tokens = 0, context_depth = 0, concurrency = 0 }) {
  const depth = context_depth > 0 ? ` after ${Numfmt.count(context_depth)} cached` : "";
  const users = concurrency > 0 ? `, ${usersText(concurrency)}${concurrency > 1 ? " at once" : ""}` : "";
  return `${Numfmt.count(prompt_tokens)} tokens in${depth}, ${Numfmt.count(output_tokens)} out${users}`;
}

/** "2× RTX 3090", with the memory of a device that is sold in several sizes. @param {{case: OpenCase}} answered */
export function hardwareText({ case: { device, count, memory_gb, machine } }) {
  if (machine || device.members) return machine || device.short_name;
  const sized = memory_gb && (device.other_memory_gb?.length || memory_gb !== device.memory_gb);
  return `${count > 1 ? `${count}× ` : ""}${device.short_name}${sized ? ` ${memory_gb} GB` : ""}`;
}

/** "Q4_K_M in llama.cpp", and how it is spread over cards and RAM. @param {Prediction} prediction */
export function setupText({ case: c, offload, fits }) {
  return [
    `${c.quantization.id} in ${c.runtime}`,
    c.speculative && `speculation by ${c.speculative}`,
    c.tensor_parallel > 1 && `tensor parallel ${c.tensor_parallel}`,
    hasIdleCards(c) && `on the ${hardwareText({ case: { ...c, machine: "" } })} alone`,
    offload && "offloaded to RAM",
    fits === null && "if it has the memory",
  ]
    .filter(Boolean)
    .join(", ");
}

/** Cards that are unlike, or that a split leaves idle, as in internal/estimate/cards.go. No DOM. */
import { areUnlike, mixOf, paced } from "../names/hosts.js";

/** Reads a split such as "2,1". @param {string} split */
export const partsOf = (split) => (split.match(/[\d.]+/g) ?? []).map((part) => Number(part) || 0);

/** Each card's memory in GB. @param {OpenCase} c */
export const cardSizes = ({ count, device }) =>
  Array.from({ length: count }, (_, i) => device.members?.[i].memory_gb ?? Math.max(device.memory_gb, 1));

/** @param {OpenCase} c */
export const hasIdleCards = (c) => partsOf(c.tensor_split).length > c.count;

/** The part of each card in use, if a split is stated for so many. @param {OpenCase} c */
export function statedShares(c) {
  const parts = partsOf(c.tensor_split).filter((part) => part > 0 || !hasIdleCards(c));
  return parts.length === c.count && parts.some(Boolean) ? parts : undefined;
}

/** Lets the layers be dealt out again. A split that keeps cards idle stays. @param {OpenCase} c */
export const openShares = (c) => ({ tensor_split: hasIdleCards(c) ? c.tensor_split : "" });

/** What asks again for the same use of the cards, with llama.cpp named. It would else deal layers out to them all. @param {OpenCase} c */
export const sameCards = (c) => ({ ...openShares(c), tensor_parallel: c.tensor_parallel > 1 ? c.tensor_parallel : 0 });

/** The split that gives one of so many cards everything. @param {number} at @param {number} cards */
export const onlyCard = (at, cards) => Array.from({ length: cards }, (_, i) => Number(i === at)).join();

/**
 * Leaves out the cards to which the split gives nothing.
 * @template {OpenCase} C
 * @param {C} c
 * @returns {C}
 */
export function withoutIdleCards(c) {
  const parts = partsOf(c.tensor_split);
  const count = parts.filter(Boolean).length;
  if (parts.length !== c.count || count === 0 || count === c.count) return c;
  const fewer = { ...c, count, tensor_parallel: Math.min(c.tensor_parallel, count) };
  const used = c.device.members?.filter((_, i) => parts[i] > 0);
  if (!used) return fewer;
  const device = areUnlike(used) ? mixOf(used) : used[0];
  return {
    ...fewer,
    machine: c.device.short_name,
    device,
    memory_gb: device.memory_gb / (device.members?.length ?? 1),
  };
}

/**
 * Leaves all of some unlike cards idle but the one with the fastest memory.
 * @template {OpenCase} C
 * @param {C} c
 * @returns {C}
 */
export function onFastestCard(c) {
  const speeds = (c.device.members ?? []).map((card) => card.bandwidth_gb_s);
  const tensor_split = onlyCard(speeds.indexOf(Math.max(...speeds)), speeds.length);
  return withoutIdleCards({ ...c, tensor_split, tensor_parallel: 0 });
}

/** Unlike cards with the rates that follow from their shares. A server gives each an equal one. @param {OpenCase} c @param {string} engine */
export function pacedDevice(c, engine) {
  if (!c.device.members) return c.device;
  const shares = engine === "server" ? Array(c.count).fill(1) : (statedShares(c) ?? cardSizes(c));
  return paced(c.device, shares, c.tensor_parallel > 1);
}

/** Reads a machine as people and drivers write it, as internal/catalog/machines.go does. No DOM. */
import { longestName, mostNear } from "go:names";
import { DeviceNames, deviceWords, floats, isModelNumber, isSize, madeBy, soldNear, tidyMachine } from "./devices.js";
import { areUnlike, cardsOfSize, mixOf, ramIn } from "./hosts.js";
import { deviceKey, distinct, hasDigit, indexOf, is, isSlip, leadingNumber, once, words } from "./words.js";

const RAM_WORDS = [new RegExp(is.ramType, "g"), new RegExp(is.ramChannels, "g")];

/** @returns {MachineMatch} */
const nothing = () => ({ device: undefined, count: 1, memoryGB: 0, ramGB: 0, ram: undefined, candidates: [] });

/** @param {string} text */
function takeCount(text) {
  const [before, times, bare, next] = is.countBefore.exec(text) ?? [];
  if (before) return { count: Math.max(leadingNumber(times ?? bare), 1), rest: text.replace(before, ` ${next}`) };
  const [after, last, count, end] = is.countAfter.exec(text) ?? [];
  if (after) return { count: Math.max(leadingNumber(count), 1), rest: text.replace(after, () => `${last} ${end}`) };
  return { count: 1, rest: text };
}

/** @param {CatalogDevice[]} devices @param {CatalogProcessor[]} processors */
export function from(devices, processors) {
  const exact = once(() => indexOf(devices, deviceKey));
  const names = once(() => new DeviceNames(devices));

  /**
   * Reads the host's memory, and returns the text without it.
   * @param {MachineMatch} m
   * @param {string} text
   */
  function takeRAM(m, text) {
    m.ram = ramIn(text, processors, (name) => exact().get(deviceKey(name)));
    const [found, modules, size, next = ""] = is.ramBefore.exec(text) ?? is.ramAfter.exec(text) ?? [];
    m.ramGB = Math.max(leadingNumber(modules), 1) * leadingNumber(size);
    return RAM_WORDS.reduce(
      (rest, pattern) => rest.replace(pattern, " "),
      found ? text.replace(found, ` with ${next}`) : text,
    );
  }

  /** The cards of a text such as "2x 3090 + 3060", one entry for each. @param {string} text */
  function cardsIn(text) {
    const parts = text.split(is.cardJoint);
    return (parts.length > 1 ? parts : []).flatMap((part) => {
      const { count, rest } = takeCount(part.trim());
      const typed = deviceWords(rest);
      const { device } = names().match(typed);
      if (device?.kind !== "gpu" || !device.memory_gb) return [];
      const card = { ...nothing(), device, count };
      readSizes(card, typed);
      const sized = device.other_memory_gb?.includes(card.memoryGB) ? { ...device, memory_gb: card.memoryGB } : device;
      return Array.from({ length: count }, () => sized);
    });
  }

  /**
   * Counts a card that is listed several times. Alternatives, such as "3090 or 4090" and "130V/140V", are no one device.
   * @param {MachineMatch} m
   * @param {string} text
   */
  function readList(m, text) {
    const parts = text.split(is.machineBreak);
    const cards = (parts.length > 1 ? parts : [])
      .flatMap((part) => names().match(deviceWords(part)).device ?? [])
      .filter((d) => d.kind === "gpu");
    const either = deviceWords(is.alternatives.exec(text)?.[0] ?? "");
    const undecided =
      either.length === 2 &&
      either[0].length === either[1].length &&
      isModelNumber(either[0]) &&
      either.some(names().knows(m.device));
    if (distinct(cards).length > 1) Object.assign(m, { device: undefined, candidates: distinct(cards) });
    else if (m.device && undecided) Object.assign(m, { device: undefined, candidates: [m.device] });
    else if (m.device && m.count === 1) m.count = Math.max(cards.length, 1);
  }

  /**
   * Tells the device's memory from its host's.
   * @param {MachineMatch} m
   * @param {string[]} typed
   */
  function readSizes(m, typed) {
    const d = m.device;
    const known = names().knows(d);
    for (const [i, word] of typed.entries()) {
      if (!isSize(word)) continue;
      const gb = leadingNumber(word);
      const follows = i === 0 || known(typed[i - 1]) || floats(typed[i - 1]);
      const afterHost = typed.slice(0, i).some((before) => hasDigit(before) && !known(before));
      if (d?.kind !== "gpu") m.memoryGB ||= gb;
      else if (!m.memoryGB && (follows || !afterHost) && soldNear(d, gb)) m.memoryGB = soldNear(d, gb);
      else if (!m.memoryGB && m.count > 1 && soldNear(d, gb / m.count)) m.memoryGB = soldNear(d, gb / m.count);
      else if (!m.memoryGB && follows) m.memoryGB = gb;
      else if (gb !== m.memoryGB) m.ramGB ||= gb;
    }
    if (d && d.kind !== "gpu") Object.assign(m, { memoryGB: m.memoryGB || m.ramGB, ramGB: 0 });
  }

  /** @param {string} key */
  function slips(key) {
    const found = [...exact()].filter(([known]) => key.length >= 3 && (known.startsWith(key) || isSlip(key, known)));
    return distinct(found.map(([, device]) => device)).slice(0, mostNear);
  }

  /**
   * @param {string} text
   * @returns {MachineMatch}
   */
  function read(text) {
    const m = nothing();
    if (text.length > longestName || !text.trim()) return m;
    const device = exact().get(deviceKey(text));
    if (device && madeBy(device, words(text)))
      return { ...m, device, memoryGB: soldNear(device, leadingNumber(is.namedSize.exec(text.toLowerCase())?.[1])) };
    const tidied = tidyMachine(text);
    const withoutRAM = takeRAM(m, tidied);
    const cards = cardsIn(withoutRAM);
    if (areUnlike(cards)) return { ...m, device: mixOf(cards) };
    const { count, rest } = takeCount(withoutRAM);
    const typed = deviceWords(rest);
    Object.assign(m, { count }, names().match(typed));
    readList(m, rest);
    const [, size] = is.sizedCard.exec(rest) ?? [];
    if (!m.device && size) m.candidates = cardsOfSize(devices, Number(size));
    if (!m.device && m.candidates.length === 0 && is.ramType.test(tidied) && !typed.some(isModelNumber))
      m.device = m.ram;
    if (!m.device && m.candidates.length === 0) m.candidates = slips(deviceKey(rest));
    readSizes(m, typed);
    return m;
  }

  /** In "RTX 3060, 32 GB", a size larger than the card was ever sold with is the computer's. @param {string} text */
  function find(text) {
    const m = read(text);
    const largest = m.device?.kind === "gpu" ? Math.max(m.device.memory_gb, ...(m.device.other_memory_gb ?? [])) : 0;
    return largest > 0 && !m.ramGB && m.memoryGB > 1.1 * largest ? { ...m, memoryGB: 0, ramGB: m.memoryGB } : m;
  }

  /**
   * Leaves unknown what may be another device: a size never sold, or a processor named with its graphics.
   * @param {string} name
   * @returns {MachineMatch}
   */
  function ofRun(name) {
    const m = read(name);
    const d = m.device;
    if (!d || d === exact().get(deviceKey(name))) return m;
    if (d.members) return { ...nothing(), candidates: distinct(d.members) };
    const unsold = m.memoryGB > 0 && d.memory_gb > 0 && soldNear(d, m.memoryGB) === 0;
    const doubtful = unsold || d === m.ram || (d.kind === "unified" && is.hostGraphics.test(name.toLowerCase()));
    return doubtful ? { ...nothing(), candidates: [d] } : m;
  }

  return { find, ofRun, whole: (/** @type {string} */ name) => exact().get(deviceKey(name)) };
}

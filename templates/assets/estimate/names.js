/** Matches typed names to the catalog, whole and never by substring, as internal/catalog does. No DOM. */
import { brandWords, driverSuffix, longestName, memorySuffix, mostNear, packaging } from "go:names";

/**
 * @param {string} name
 * @returns {string[]}
 */
const words = (name) =>
  name
    .slice(0, longestName)
    .toLowerCase()
    .match(/[\p{L}\p{Nd}]+/gu) ?? [];

/** A break between two digits stays, since it tells Qwen3-1.7B from Qwen3-17B. */
const join = (/** @type {string[]} */ parts) =>
  parts
    .join(" ")
    .replace(/(?<=\d) (?=\d)/g, ".")
    .replaceAll(" ", "");
const plainKey = (/** @type {string} */ name) => join(words(name));
const baseName = (/** @type {string} */ name) => name.replace(/^.*[/\\]/s, "");
const deviceKey = (/** @type {string} */ name) =>
  join(words(name.replace(new RegExp(driverSuffix, "i"), "")).filter((word) => !brandWords.includes(word)));

/**
 * @param {string} a
 * @param {string} b
 */
function editDistance(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const swapped = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j] ? rows[i - 1][j - 1] + 1 : Infinity;
      row.push(Math.min(rows[i][j] + Number(a[i] !== b[j]), rows[i][j + 1] + 1, row[j] + 1, swapped));
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}

/**
 * @template {{id: string, name?: string, short_name?: string, aliases?: string[]}} T
 * @param {T[]} entries
 * @param {(name: string) => string} keyOf
 */
function indexOf(entries, keyOf) {
  const names = (/** @type {T} */ e) => [e.id, e.name ?? e.id, e.short_name ?? e.id, ...(e.aliases ?? [])];
  return new Map(entries.flatMap((entry) => names(entry).map((name) => [keyOf(name), entry])));
}

/**
 * The entries whose names go on from key, or else those a few slips away.
 * @template T
 * @param {Map<string, T>} index
 * @param {string} key
 */
function near(index, key) {
  let found = [...index].filter(([known]) => key.length >= 2 && known.startsWith(key));
  if (found.length === 0 && key) {
    const overlaps = (/** @type {string} */ known) =>
      Math.min(key.length, known.length) >= 3 && (known.includes(key) || key.includes(known));
    found = [...index]
      .map((pair) => ({ pair, distance: editDistance(key, pair[0]) }))
      .filter(({ pair, distance }) => overlaps(pair[0]) || distance <= Math.max(1, (key.length + 1) / 3))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, 3 * mostNear)
      .map(({ pair }) => pair);
  }
  return [...new Set(found.map(([, entry]) => entry))].slice(0, mostNear);
}

/** @param {Pick<PredictTables, "devices" | "models" | "quantizations">} catalog */
export function from(catalog) {
  const devices = indexOf(catalog.devices, deviceKey);
  const models = indexOf(catalog.models, plainKey);
  const quantizations = indexOf(catalog.quantizations, plainKey);

  /**
   * A device, and the size that a name such as "RTX 4060 Ti 16GB" states, or 0.
   * @param {string} name
   * @returns {{device: CatalogDevice | undefined, memoryGB: number}}
   */
  function deviceWithMemory(name) {
    const whole = devices.get(deviceKey(name));
    if (whole) return { device: whole, memoryGB: 0 };
    const [, rest = "", size = ""] = new RegExp(memorySuffix, "i").exec(name.slice(0, longestName)) ?? [];
    const device = devices.get(deviceKey(rest));
    const sold =
      device && Number(size) > 0 && [device.memory_gb, ...(device.other_memory_gb ?? [])].includes(Number(size));
    return sold ? { device, memoryGB: Number(size) } : { device: undefined, memoryGB: 0 };
  }

  /** @param {string[]} parts */
  function withoutPackaging(parts) {
    const start = parts.findIndex((_, i) => i > 0 && quantizations.has(join(parts.slice(i))));
    if (start > 0) return parts.slice(0, start);
    return packaging.includes(parts[parts.length - 1]) ? parts.slice(0, -1) : [];
  }

  /** @param {string} name */
  function model(name) {
    let found = models.get(plainKey(name));
    for (let parts = words(baseName(name)); !found && parts.length > 0; parts = withoutPackaging(parts))
      found = models.get(join(parts));
    return found;
  }

  return {
    model,
    deviceWithMemory,
    device: (/** @type {string} */ name) => deviceWithMemory(name).device,
    quantization: (/** @type {string} */ name) => quantizations.get(plainKey(name)),
    nearDevices: (/** @type {string} */ name) => near(devices, deviceKey(name)),
    nearModels: (/** @type {string} */ name) => near(models, plainKey(baseName(name))),
    nearQuantizations: (/** @type {string} */ name) => near(quantizations, plainKey(name)),
  };
}

/** What a practitioner would pick where a case leaves it open, as in internal/estimate/defaults.go. No DOM. */
import { limits, usual } from "go:estimate";
import { isForServers } from "./backends.js";
import { context, isOffloaded } from "./case.js";
import { Corrected } from "./correct.js";
import { ageOn, engineOf, Setup } from "./setup.js";

/**
 * @param {Knowledge} known
 * @param {string} runtime
 * @param {CatalogQuantization} q
 */
export function loads({ names }, runtime, q) {
  const formats = names.runtime(runtime)?.formats;
  return !formats || !q.family || q.family === "?" || formats.includes(q.family) || formats.includes(q.id);
}

/**
 * @param {Knowledge} known
 * @param {string} runtime
 * @param {CatalogDevice} d
 */
export function runsOn({ names }, runtime, d) {
  const vendors = names.runtime(runtime)?.vendors ?? [];
  return vendors.length === 0 || !d.vendor || vendors.includes(d.vendor.toLowerCase());
}

/**
 * The runtimes to try, the usual one first.
 * @param {Knowledge} known
 * @param {OpenCase} c
 */
export function runtimesFor(known, c) {
  if (c.runtime) return [c.runtime];
  const { device: d, quantization: file } = c;
  const vendor = d.vendor.toLowerCase();
  const names = [usual.local];
  if (d.kind !== "cpu" && !isOffloaded(c)) {
    if (isForServers(d) || (!file && c.concurrency >= usual.servingUsers && vendor === "nvidia" && d.matrix_units))
      names.unshift(usual.serving);
    else if (vendor === "apple" && !file) names.unshift(usual.mac);
  }
  if (!file) return names;
  const able = [...names, usual.serving, usual.mac, ...known.tables.runtimes.map((r) => r.name)].filter((name) =>
    loads(known, name, file),
  );
  return [able.find((name) => runsOn(known, name, d)) ?? able[0] ?? usual.local];
}

/**
 * The quantizations to try in a runtime.
 * @param {Knowledge} known
 * @param {OpenCase} c
 * @param {string} runtime
 */
export function filesFor(known, c, runtime) {
  if (c.quantization) return [c.quantization];
  const engine = engineOf(known.names, runtime);
  const widths =
    !c.bits && engine === "server" && isForServers(c.device) && !c.model.expert_bits ? [8, 4] : [c.bits || 4];
  const files = widths.flatMap((bits) => {
    const hasWidth = (/** @type {CatalogQuantization} */ q) =>
      q.bits_per_weight >= usual.widths[bits][0] && q.bits_per_weight <= usual.widths[bits][1];
    const native = bits === 4 && c.model.expert_bits > 0 && known.names.quantization(usual.native);
    const common =
      (native && loads(known, runtime, native)
        ? native
        : known.names.quantization(usual.files[engine]?.[bits] ?? "")) ??
      known.tables.quantizations.find((q) => hasWidth(q) && loads(known, runtime, q));
    return [common];
  });
  return [...new Set(files)].filter((q) => q !== undefined);
}

/**
 * Dates a case by its version alone, and else takes it to be current.
 * @param {Knowledge} known
 * @param {PredictCase} c
 */
export function setupOf({ names, tables }, c) {
  const day = names.buildDate(c.runtime, c.runtime_version);
  return new Setup(names, c, day ? ageOn(day, tables.newest_build) : limits.currentAge);
}

/**
 * Whether the devices have room for one user, by the arithmetic or by a run.
 * @param {Corrected} m
 * @param {Requests} q
 */
export const holds = (m, q) =>
  m.setup.fits(q) ||
  m
    .ownRuns()
    .some(
      (s) =>
        s.case.memory_gb <= m.case.memory_gb && s.figures.some((f) => context(f) + limits.shortContext >= context(q)),
    );

/**
 * The first runtime and file that serve every user at once, else those that serve the most, else the last.
 * @param {Knowledge} known
 * @param {OpenCase} c
 */
export function choose(known, c) {
  let best;
  let most = -1;
  for (const runtime of runtimesFor(known, c)) {
    for (const quantization of filesFor(known, c, runtime)) {
      const m = settled(known, { ...c, runtime, quantization });
      const q = m.requests();
      const served = holds(m, q) ? m.setup.admitted(q) / m.setup.usersEach(q) : 0;
      if (served === 1) return m;
      if (served > most || most === 0) [best, most] = [m, served];
    }
  }
  return best;
}

/**
 * Gives what a case still leaves open its usual value.
 * @param {Knowledge} known
 * @param {PredictCase} open
 */
export function settled(known, open) {
  const c = { ...open, load: open.load || "steady", statistic: open.statistic || "median" };
  if (isOffloaded(c)) c.ram_bandwidth_gb_s ||= usual.ramGBs;
  return new Corrected(known, setupOf(known, c));
}

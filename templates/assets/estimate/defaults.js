/** What a practitioner would pick where a case leaves it open, as in internal/predict/defaults.go. No DOM. */
import { currentAge, sameAge, usual } from "go:predict";
import { isForServers, usualBackend } from "./backends.js";
import { hostLayers, isOffloaded, requestsOf } from "./case.js";
import { DECODE } from "./estimate.js";
import { Machine } from "./machine.js";
import { leadersOf } from "./newcomers.js";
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
    const measured = leadersOf(known.pairOf(c))
      .filter(
        ({ case: o, age }) =>
          !o.speculative &&
          !o.power_limit_w &&
          !isOffloaded(o) &&
          o.count === c.count &&
          o.runtime === runtime &&
          age <= 1,
      )
      .map((s) => s.case.quantization)
      .filter(hasWidth);
    return [measured.find((q) => q === common) ?? measured[0], common];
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
  return new Setup(names, c, day ? ageOn(day, tables.newest) : currentAge);
}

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
      const m = likeItsRuns(known, { ...c, runtime, quantization });
      const q = m.requests();
      const served = m.holds(q) ? m.setup.admitted(q) / m.setup.usersEach(q) : 0;
      if (served === 1) return m;
      if (served > most || most === 0) [best, most] = [m, served];
    }
  }
  return best;
}

/**
 * @param {Knowledge} known
 * @param {PredictCase} c
 */
function leadingRuns(known, c) {
  const { kvBits } = known.names;
  /** @param {Series} s */
  const rank = (s) => [
    Number(c.runtime_version !== "" && s.case.runtime_version !== c.runtime_version),
    Number(s.newcomer === true),
    Math.floor(s.age / (2 * sameAge)),
    Number(s.setup.system.kvBits < 16),
    Number(s.case.backend !== usualBackend(c.device, s.setup.engine)),
  ];
  return known
    .pairOf(c)
    .filter(
      ({ case: o }) =>
        o.quantization.id === c.quantization.id &&
        o.runtime === c.runtime &&
        o.count === c.count &&
        o.speculative === c.speculative &&
        o.power_limit_w === c.power_limit_w &&
        hostLayers(o) === hostLayers(c) &&
        o.cpu_moe_layers === c.cpu_moe_layers &&
        o.backend === (c.backend || o.backend) &&
        o.tensor_parallel === (c.tensor_parallel || o.tensor_parallel) &&
        (o.flash_attention === "off") === (c.flash_attention === "off") &&
        (!c.kv_cache || kvBits(o.kv_cache) === kvBits(c.kv_cache)),
    )
    .sort(
      (a, b) =>
        rank(a)
          .map((value, i) => value - rank(b)[i])
          .find(Boolean) ?? 0,
    )
    .at(0)?.case;
}

/**
 * Takes the settings that a case leaves open from its newest runs.
 * @param {Knowledge} known
 * @param {PredictCase} open
 */
export function likeItsRuns(known, open) {
  const c = { ...open };
  const lead = leadingRuns(known, c);
  if (lead) {
    c.backend = lead.backend;
    c.tensor_parallel = lead.tensor_parallel;
    c.kv_cache ||= lead.kv_cache;
    c.interconnect ||= lead.interconnect;
    c.size_gib ||= lead.size_gib;
    c.ubatch ||= lead.ubatch;
    c.ram_bandwidth_gb_s ||= lead.ram_bandwidth_gb_s;
  } else if (isOffloaded(c)) c.ram_bandwidth_gb_s ||= usual.ramGBs;
  let m = new Machine(known, setupOf(known, c));
  if (!lead && !c.tensor_parallel && m.setup.engine === "server" && c.count > 1) {
    const copies = new Machine(known, setupOf(known, { ...c, tensor_parallel: 1 }));
    const alone = { prompt: 0, output: usual.output, depth: 0, users: 1, batch: false, statistic: "" };
    if (copies.setup.fits(requestsOf(c)) && copies.time(DECODE, alone).value < m.time(DECODE, alone).value) m = copies;
  }
  const leaders = leadersOf(m.own.exact.filter((s) => s.figures.some((f) => f.users > 1)));
  const loaded = leaders.flatMap((s) => s.figures.filter((f) => f.users > 1));
  const has = (/** @type {string} */ statistic) => loaded.some((f) => f.statistic === statistic);
  m.case.load ||= c.concurrency > 1 && loaded.length > 0 && loaded.every((f) => f.batch) ? "batch" : "steady";
  m.case.statistic ||= has("mean") && !has("median") ? "mean" : "median";
  return m;
}

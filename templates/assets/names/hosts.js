/** A host's RAM, and sets of cards, as in internal/catalog/hosts.go. No DOM. */
import { mostCandidates, usualSpeeds } from "go:names";
import { is, leadingNumber, words } from "./words.js";

/** The facts of a device that is no row of the catalog. */
const UNRATED = {
  ...{ vendor: "", family: "", memory_gb: 0, usable_share: 0, fp16_dense_tflops: 0, vector_fp32_tflops: 0 },
  ...{ matrix_units: false, compute_units: 0, power_limit_w: 0, dies: 1 },
};

/**
 * The host's memory, by its kind and speed or else by its processor.
 * @param {string} text
 * @param {CatalogProcessor[]} processors
 * @param {(name: string) => CatalogDevice | undefined} listed
 * @returns {CatalogDevice | undefined}
 */
export function ramIn(text, processors, listed) {
  const [, stated, statedSpeed] = is.ramType.exec(text) ?? [];
  const [, afterLine, alone] = is.processorName.exec(text) ?? [];
  const number = afterLine ?? alone;
  const rows = number
    ? processors.filter((p) => words(p.name).at(-1) === number && (!stated || stated === p.memory_kind))
    : [];
  const host = rows.length === 1 ? rows[0] : undefined;
  const kind = host?.memory_kind ?? stated;
  const speed = leadingNumber(statedSpeed) || host?.mt_s || usualSpeeds[kind];
  if (!speed) return undefined;
  const channels = leadingNumber(is.ramChannels.exec(text)?.[0]) || host?.channels || 2;
  const id = `${kind}-${speed}-${channels}ch`;
  const name = `${kind.toUpperCase()}-${speed}, ${channels} channels`;
  const facts = {
    id,
    name,
    short_name: name,
    memory_type: "ddr",
    bandwidth_gb_s: Math.round(speed * channels * 0.08) / 10,
  };
  return listed(id) ?? listed(id.replace(/-2ch$/, "")) ?? { ...UNRATED, ...facts, kind: "cpu" };
}

/**
 * Unlike cards as one device with all their memory.
 * @param {CatalogDevice[]} members
 * @returns {CatalogDevice}
 */
export function mixOf(members) {
  const { vendor, family, memory_type, form, pcie, matrix_units } = members.reduce((a, b) =>
    b.memory_gb > a.memory_gb ? b : a,
  );
  const memory_gb = members.reduce((sum, d) => sum + d.memory_gb, 0);
  const mean = (/** @type {"bandwidth_gb_s" | "fp16_dense_tflops" | "vector_fp32_tflops"} */ rate) =>
    Math.round((10 * memory_gb) / members.reduce((seconds, d) => seconds + d.memory_gb / d[rate], 0)) / 10;
  const name = members.map((d) => d.short_name).join(" + ");
  return {
    ...{ ...UNRATED, family, memory_type, form, pcie, matrix_units, memory_gb, members, name, short_name: name },
    id: members.map((d) => d.id).join(" + "),
    kind: "gpu",
    vendor: members.every((d) => d.vendor === vendor) ? vendor : "",
    bandwidth_gb_s: mean("bandwidth_gb_s"),
    fp16_dense_tflops: mean("fp16_dense_tflops"),
    vector_fp32_tflops: mean("vector_fp32_tflops"),
  };
}

/**
 * The desktop cards of a size.
 * @param {CatalogDevice[]} devices
 * @param {number} gb
 */
export const cardsOfSize = (devices, gb) =>
  devices
    .filter((d) => d.kind === "gpu" && d.form === "desktop" && d.memory_gb === gb && !is.workstationCard.test(d.id))
    .slice(0, mostCandidates);

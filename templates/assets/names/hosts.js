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

/** Whether some cards differ in kind or in memory. @param {CatalogDevice[]} cards */
export const areUnlike = (cards) => cards.some((d) => d.id !== cards[0].id || d.memory_gb !== cards[0].memory_gb);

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
  const sizeOf = (/** @type {CatalogDevice} */ d) => (d.other_memory_gb?.length ? ` ${d.memory_gb} GB` : "");
  const name = members.map((d) => d.short_name + sizeOf(d)).join(" + ");
  /** @type {CatalogDevice} */
  const mix = {
    ...{ ...UNRATED, family, memory_type, form, pcie, matrix_units, memory_gb, members, name, short_name: name },
    id: members.map((d) => d.id + sizeOf(d)).join(" + "),
    kind: "gpu",
    vendor: members.every((d) => d.vendor === vendor) ? vendor : "",
    bandwidth_gb_s: 0,
  };
  const sizes = members.map((d) => d.memory_gb);
  return paced(mix, sizes, false);
}

/**
 * A mix with the rates of like cards that would do the same work as fast.
 * @param {CatalogDevice} mix
 * @param {number[]} shares Each card's part of the work.
 * @param {boolean} atOnce Then they all wait for the slowest, and else they take turns.
 */
export function paced(mix, shares, atOnce) {
  const pace = (/** @type {"bandwidth_gb_s" | "fp16_dense_tflops" | "vector_fp32_tflops"} */ rate) => {
    const times = (mix.members ?? []).map((card, i) => shares[i] && shares[i] / card[rate]);
    const time = atOnce ? Math.max(...times) * times.length : times.reduce((a, b) => a + b);
    return Math.round((10 * shares.reduce((a, b) => a + b)) / time) / 10;
  };
  return {
    ...mix,
    bandwidth_gb_s: pace("bandwidth_gb_s"),
    fp16_dense_tflops: pace("fp16_dense_tflops"),
    vector_fp32_tflops: pace("vector_fp32_tflops"),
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

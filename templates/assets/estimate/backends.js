/** Backends and links, as in internal/estimate/backends.go. No DOM. */
import { backendWords, linkWords, vendorBackends } from "go:estimate";

const WORDS = new Map(Object.entries(backendWords));
const OWN = new Map(Object.entries(vendorBackends));

/** @param {CatalogDevice} d */
const vendorBackend = (d) => OWN.get(d.vendor.toLowerCase());

/** Finds the backend in "ROCm 7.2", "Vulkan (RADV)" or "BLAS,Metal". @param {string} name */
export function backendNamed(name) {
  const named = name
    .toLowerCase()
    .split(/\P{L}+/u)
    .map((word) => WORDS.get(word));
  return named.find(Boolean) ?? (name.toLowerCase() === "blas" ? "CPU" : name);
}

/**
 * @param {CatalogDevice} d
 * @param {string} engine
 */
export function usualBackend(d, engine) {
  const own = vendorBackend(d);
  if (d.kind === "cpu") return "CPU";
  return !own || (engine === "ggml" && (own === "SYCL" || (own === "ROCm" && d.kind === "unified"))) ? "Vulkan" : own;
}

/**
 * Whether a backend can run on a device.
 * @param {string} backend
 * @param {CatalogDevice} d
 */
export function drives(backend, d) {
  if (backend === "CPU" || d.kind === "cpu") return backend === "CPU" && d.kind === "cpu";
  const own = vendorBackend(d);
  return !own || own === backend || ![...OWN.values()].includes(backend);
}

/** @param {string} name */
export const linkNamed = (name) => linkWords.find(([word]) => name.toLowerCase().includes(word))?.[1] ?? "";

/** @param {CatalogDevice} d */
export function usualLink(d) {
  if (d.kind !== "gpu") return "network";
  return d.memory_type === "hbm" && (d.power_limit_w >= 400 || !d.power_limit_w) ? "NVLink" : "PCIe";
}

/** Whether nobody would buy the device to run a desktop runtime. @param {CatalogDevice} d */
export const isForServers = (d) =>
  d.form === "server" && d.matrix_units && d.memory_gb >= 40 && vendorBackend(d) !== "SYCL";

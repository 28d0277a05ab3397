/** Which files are published, and under what names, as in internal/estimate/files.go. No DOM. */
import { placeholder, usual } from "go:estimate";
import { engineOf } from "./setup.js";
import { MTP } from "./speculation.js";

/** @type {(known: Knowledge, m: CatalogModel) => PublishedModel} */
export const publishes = (known, m) => known.tables.published[m.id] ?? {};

/** @type {(known: Knowledge, runtime: string, q: CatalogQuantization) => boolean} */
export function loads({ names }, runtime, q) {
  const formats = names.runtime(runtime)?.formats;
  return !formats || !q.family || q.family === "?" || formats.includes(q.family) || formats.includes(q.id);
}

/** @type {(known: Knowledge, m: CatalogModel, runtime: string) => PublishedDownload[]} */
function downloadsFor(known, m, runtime) {
  const key = [runtime, engineOf(known.names, runtime)].find((name) => Object.hasOwn(usual.formats, name));
  return (key ? usual.formats[key] : []).flatMap(
    (format) => publishes(known, m).downloads?.filter((d) => d.format === format) ?? [],
  );
}

/** What a GGUF repository or an Ollama tag gives when no quantization is named. @param {CatalogModel} m */
export const bareFile = (m) => (m.expert_bits > 0 ? usual.native[0] : usual.files.ggml[4][0]);

/** What the maker's own repository holds. @param {CatalogModel} m */
export const releasedFile = (m) => (m.expert_bits > 0 ? usual.native[0] : "BF16");

/** @type {(known: Knowledge, d: PublishedDownload, id: string) => string | undefined} */
const listing = (known, d, id) => d.quantizations?.find((name) => known.tables.listed_as[name] === id);

/** @type {(known: Knowledge, m: CatalogModel, runtime: string, id: string, needsHead: boolean) => (PublishedDownload & {listedAs?: string}) | undefined} */
function sourceOf(known, m, runtime, id, needsHead) {
  /** @type {PublishedDownload | undefined} */
  let found;
  for (const d of downloadsFor(known, m, runtime)) {
    if ((needsHead && !d.mtp_head) || (found && d.format !== found.format)) continue;
    const listedAs = listing(known, d, id);
    if (listedAs) return { ...d, listedAs };
    if (!d.quantizations && id === bareFile(m)) found ??= d;
  }
  const name = m.hf_repo;
  const isReleased = name && id === releasedFile(m) && engineOf(known.names, runtime) === "server";
  return (
    found ??
    (isReleased && !publishes(known, m).downloads?.some((d) => d.name === name) ? { name, format: "" } : undefined)
  );
}

/** @type {(known: Knowledge, m: CatalogModel, runtime: string, q: CatalogQuantization) => boolean} */
export const isPublished = (known, m, runtime, q) => Boolean(sourceOf(known, m, runtime, q.id, false));

/** @type {(known: Knowledge, m: CatalogModel, runtime: string) => CatalogQuantization[]} */
export const filesOf = (known, m, runtime) =>
  known.tables.quantizations.filter((q) => loads(known, runtime, q) && isPublished(known, m, runtime, q));

/**
 * The usual file of about so many bits.
 * @type {(known: Knowledge, m: CatalogModel, runtime: string, bits: number) => CatalogQuantization | undefined}
 */
export function fileOfWidth(known, m, runtime, asked) {
  const isNative = m.expert_bits > 0;
  const bits = isNative ? 4 : asked;
  const files = [...(isNative ? usual.native : []), ...(usual.files[engineOf(known.names, runtime)]?.[bits] ?? [])]
    .flatMap((id) => known.names.quantization(id) ?? [])
    .filter((q) => loads(known, runtime, q));
  if (isNative && files[0] && isPublished(known, m, runtime, files[0])) return files[0];
  for (const d of downloadsFor(known, m, runtime)) {
    const listed = files.find((q) => listing(known, d, q.id));
    if (listed) return listed;
  }
  const [least, most] = usual.widths[bits];
  return (
    files[0] ??
    known.tables.quantizations.find(
      (q) => q.bits_per_weight >= least && q.bits_per_weight <= most && loads(known, runtime, q),
    )
  );
}

/**
 * How a command names a setup's weights, under the setting that takes that name.
 * @type {(known: Knowledge, s: import("./setup.js").Setup) => Record<string, string>}
 */
export function weightsOf(known, { case: c, draft }) {
  const needsHead = draft?.name === MTP && publishes(known, c.model).mtp !== "separate";
  const from = sourceOf(known, c.model, c.runtime, c.quantization.id, needsHead);
  if (!from) {
    const file = `${c.model.id || "model"}-${c.quantization.id.replace(/[^\w.-]+/g, "-")}`;
    return {
      model: `${placeholder}${needsHead ? "with-MTP-head/" : ""}${file}${c.runtime === usual.local ? ".gguf" : ""}`,
    };
  }
  if (from.format !== "gguf") return { model: from.name };
  const name = from.listedAs ? `${from.name}:${from.listedAs}` : from.name;
  return c.runtime === usual.local ? { repository: name } : { model: `hf.co/${name}` };
}

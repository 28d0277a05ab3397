/** Reads the names and versions of runtimes, as internal/catalog/runtimes.go does. No DOM. */
import { indexOf, is, plainKey } from "./words.js";

const DAY_MS = 86400000;

/** @param {string} version */
function versionNumber(version) {
  const build = is.buildNumber.exec(version);
  if (build) return Number(build[1] ?? build[2]);
  const [dotted, major, minor, patch = 0] = is.dottedVersion.exec(version) ?? [];
  return dotted ? 1e6 + 1e4 * Number(major) + 100 * Number(minor) + Number(patch) : 0;
}

/**
 * @param {CatalogRuntime[]} runtimes
 * @param {CatalogBuild[]} builds
 */
export function from(runtimes, builds) {
  const known = indexOf(runtimes, plainKey);
  const numbered = builds.map((build) => ({ ...build, number: versionNumber(build.version) }));
  const runtime = (/** @type {string} */ name) =>
    known.get(plainKey(name)) ?? known.get(plainKey(name.toLowerCase().replace(is.versionSuffix, "")));

  /**
   * About when a version was built, as YYYY-MM-DD, or "".
   * @param {string} name
   * @param {string} version
   */
  function buildDate(name, version) {
    const id = runtime(name)?.id;
    const text = version.trim().toLowerCase();
    const number = versionNumber(text);
    const [, commit] = is.commitHash.exec(text) ?? [];
    const own = numbered.filter((b) => b.runtime === id);
    const same = own.find((b) => (b.number === 0 ? commit && b.version.startsWith(commit) : b.number === number));
    if (same) return same.date;
    const ordered = own.filter((b) => b.number > 0).sort((a, b) => a.number - b.number);
    const at = ordered.findIndex((b) => b.number > number);
    if (at < 1) return "";
    const [before, after] = ordered.slice(at - 1);
    const start = Date.parse(before.date);
    const days =
      (((Date.parse(after.date) - start) / DAY_MS) * (number - before.number)) / (after.number - before.number);
    return new Date(start + Math.floor(days) * DAY_MS).toISOString().slice(0, 10);
  }

  return { runtime, buildDate };
}

/** Orders and compares the ages that internal/run/config/age.go gives figures. No DOM. */
import { likeBuildMonths } from "go:fields";

/** @param {PackedAge} packed @returns {Age} */
export const unpack = ([text, date, oldestBuild, newestBuild]) => ({ text, date, oldestBuild, newestBuild });

const monthNumber = (/** @type {string} */ date) => 12 * Number(date.slice(0, 4)) + Number(date.slice(5, 7)) - 1;

/**
 * Orders the newest first, or the oldest. The undated come last either way.
 * @param {Age} a
 * @param {Age} b
 */
export function byAge(a, b, oldestFirst = false) {
  if (a.date === b.date) return 0;
  if (!a.date || !b.date) return a.date ? -1 : 1;
  return a.date < b.date === oldestFirst ? -1 : 1;
}

/** Words a warning for a ranking whose builds lie far apart, or is empty. @param {Age[]} ages */
export function mixedBuilds(ages) {
  const months = ages.flatMap((age) => (age.date ? [age.oldestBuild, age.newestBuild] : [])).sort();
  const [oldest, newest] = [months[0], months[months.length - 1]];
  const isMixed = oldest && monthNumber(newest) - monthNumber(oldest) > likeBuildMonths;
  return isMixed ? `mixes old and new builds, ${oldest} to ${newest}` : "";
}

/** The first months of the half-years that have figures, the newest first. @param {Age[]} ages */
export function halfYears(ages) {
  const dated = ages.filter(({ date }) => date);
  const starts = dated.map(({ date }) => date.slice(0, 5) + (date.slice(5) < "07" ? "01" : "07"));
  return [...new Set(starts)].sort().reverse();
}

/** Fills selects from the catalog. Each picks its data-default, if the catalog has it. */
import * as Physics from "../estimate/physics.js";
import * as Dom from "../lib/dom.js";

const collator = new Intl.Collator("en", { numeric: true });

/**
 * @template {{id: string}} T
 * @param {HTMLSelectElement} select
 * @param {T[]} entries
 * @param {(entry: T) => string} groupOf
 * @param {(entry: T) => string} labelOf
 */
function fill(select, entries, groupOf, labelOf) {
  const groups = [...new Set(entries.map(groupOf))].map((label) => {
    const members = entries
      .filter((entry) => groupOf(entry) === label)
      .sort((a, b) => collator.compare(labelOf(a), labelOf(b)));
    return Dom.make(
      "optgroup",
      { label },
      ...members.map((entry) => Dom.make("option", { value: entry.id }, labelOf(entry))),
    );
  });
  select.prepend(...groups);
  select.selectedIndex = Math.max(
    [...select.options].findIndex((option) => option.value === select.dataset.default),
    0,
  );
}

export const models = (/** @type {HTMLSelectElement} */ select) =>
  fill(
    select,
    PredictorData.models,
    (m) => (Physics.isMoE(m) ? "Mixture of experts" : "Dense"),
    (m) => m.name,
  );

export const quantizations = (/** @type {HTMLSelectElement} */ select) =>
  fill(
    select,
    PredictorData.quantizations,
    (q) => (q.bits_per_weight >= 16 ? "Unquantized" : q.family),
    (q) => q.id,
  );

export const devices = (/** @type {HTMLSelectElement} */ select) =>
  fill(
    select,
    PredictorData.devices,
    (d) => d.vendor || "Other",
    (d) => d.short_name,
  );

/** Shows a prediction on the predictor's page. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pictures from "./pictures.js";

const FIGURES = /** @type {const} */ (["prefill_tps", "decode_tps", "aggregate_tps", "ttft_ms", "total_ms"]);
const LIMITS = new Map(
  Object.entries({
    compute: "compute",
    bandwidth: "memory bandwidth",
    overhead: "fixed overhead",
    interconnect: "the interconnect",
  }),
);
const part = (/** @type {string} */ id) => Dom.get(id, HTMLElement);

/** @param {PredictCase} c */
function titleOf(c) {
  const count = c.count > 1 ? `${c.count}× ` : "";
  return `${c.model.name || "Your model"} ${c.quantization.id} on ${count}${c.device.short_name || "your device"}`;
}

/**
 * @param {string} id
 * @param {PredictEvidence[]} all
 */
function showRuns(id, all) {
  const link = (/** @type {string} */ phase, /** @type {PredictReading | null} */ r) =>
    r ? [Dom.make("a", { class: phase, href: `../runs/${r.run}.html#r${r.result}` }, `${phase} ${r.text}`)] : [];
  part(`${id}-box`).hidden = all.length === 0;
  part(id).replaceChildren(
    ...all.map((e) =>
      Dom.make(
        "li",
        {},
        `${e.title} `,
        Dom.make("small", {}, `by ${e.publisher}`),
        Dom.make("span", { class: "links" }, ...link("prefill", e.prefill), ...link("decode", e.decode)),
      ),
    ),
  );
}

/** @param {Prediction} a */
function showSpeeds(a) {
  const c = a.case;
  for (const name of FIGURES) {
    const range = a[name];
    const needsOutput = name !== "prefill_tps" && name !== "ttft_ms";
    const why =
      needsOutput && c.output_tokens < 1 ? "no output" : c.prompt_tokens < 1 ? "no prompt" : "no TFLOPS figure or run";
    part(name).replaceChildren(
      Dom.make("span", { class: "predicted" }, range?.text ?? "–"),
      Dom.make("small", {}, range?.range_text ?? why),
    );
  }
  part("caveats").hidden = a.caveats.length === 0;
  part("caveats").replaceChildren(...a.caveats.map((caveat) => Dom.make("li", {}, caveat)));

  const simulate = Dom.get("simulate", HTMLAnchorElement);
  simulate.hidden = !a.decode_tps;
  const query = new URLSearchParams({ decode: String(a.decode_tps?.value), label: titleOf(c), predicted: "1" });
  if (a.ttft_ms) query.set("ttft", String(a.ttft_ms.value));
  if (a.ttft_ms) query.set("prompt", String(c.prompt_tokens));
  query.set("output", String(c.output_tokens));
  simulate.href = `../simulate/index.html?${query}`;
}

/** @param {Prediction} a */
function showMemory({ memory: m, fits, case: c }) {
  const gib = (/** @type {string} */ name, /** @type {number} */ size) => ({
    label: `${name} ${Numfmt.text(size)} GiB`,
    size,
  });
  const verdict = fits ? "Fits" : "Does not fit";
  part("fit").textContent =
    fits === null
      ? `Needs ${Numfmt.text(m.needed_gib)} GiB`
      : `${verdict}: ${Numfmt.text(m.needed_gib)} of ${Numfmt.text(m.usable_gib)} usable GiB`;
  part("memory").replaceChildren(
    ...Pictures.bar(
      [gib("Weights", m.weights_gib), gib("KV cache", m.cache_gib), gib("Overhead", m.overhead_gib)],
      "neutral",
      m.usable_gib,
    ),
  );
  const limit = m.longest_context === c.model.max_context ? " (the model’s limit)" : "";
  const room = `Longest context: ${Numfmt.count(m.longest_context)} tokens${limit}. Most users at this context: ${Numfmt.count(m.most_users)}.`;
  part("room").textContent = fits === false ? `Memory capacity is the limit. ${room}` : room;
  part("room").hidden = fits === null;
}

/**
 * @param {string} name
 * @param {PredictSplit | null} split
 */
function showSplit(name, split) {
  const box = part(`${name}-limit`);
  box.hidden = !split;
  if (!split) return;
  const total = split.parts.reduce((sum, { ms }) => sum + ms, 0);
  const shares = split.parts.map(({ label, ms }) => ({
    label: `${label} ${Numfmt.count((100 * ms) / total)}%`,
    size: ms,
  }));
  const ceiling = split.ceiling_tps ? ` The ceiling is ${Numfmt.text(split.ceiling_tps)} tok/s.` : "";
  box.children[0].textContent = `${name === "decode" ? "Decode" : "Prefill"} is limited by ${LIMITS.get(split.limit)}`;
  box.children[1].replaceChildren(
    ...Pictures.bar(shares, name, 0),
    Dom.make("small", {}, `${Numfmt.duration(total)} per token.${ceiling}`),
  );
}

/**
 * @param {Prediction} a
 * @param {NonNullable<PredictAnswer["system"]>} s
 */
function showLimits(a, s) {
  const splits = Object.entries({ decode: a.decode_split, prefill: a.prefill_split });
  for (const [name, split] of splits) showSplit(name, split);
  const phases = splits.flatMap(([name, split]) => (split ? { name, split } : []));
  part("roofline").replaceChildren(
    Pictures.roofline(phases, s.bandwidth() / 1e12, s.count * s.device.fp16_dense_tflops, s.peakFLOPs() / 1e12),
  );
}

let speaking = 0;

/** @param {Prediction | null} a */
export function show(a, /** @type {PredictAnswer["system"]} */ system) {
  part("answer").hidden = !a;
  part("mend").hidden = Boolean(a);
  if (!a) return;
  const answered = Boolean(a.prefill_tps || a.decode_tps);
  part("title").replaceChildren(`${titleOf(a.case)} `, Dom.make("small", {}, `${a.case.runtime}, ${a.case.backend}`));
  part("refusal").textContent = answered ? "" : a.basis;
  part("refusal").hidden = answered;
  part("speeds").hidden = !answered;
  part("limits").hidden = !answered;
  showRuns("measured", a.measured);
  showRuns("nearest", a.nearest);
  showMemory(a);
  if (answered) {
    showSpeeds(a);
    if (system) showLimits(a, system);
  }
  // A screen reader hears the answer once the slider rests.
  clearTimeout(speaking);
  const summary = answered
    ? `Predicted prefill ${a.prefill_tps?.text ?? "none"}, decode ${a.decode_tps?.text ?? "none"}.`
    : a.basis;
  speaking = setTimeout(() => part("spoken").replaceChildren(summary), 700);
}

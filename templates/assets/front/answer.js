/** Words a cell's answer: in one sentence above the grid, and in full when the cell is opened. */
import { addressOf } from "../estimate/inputs.js";
import { commandBox } from "../lib/command-box.js";
import { make } from "../lib/dom.js";
import { figure, runLink } from "../lib/figure.js";
import * as Numfmt from "../lib/numfmt.js";
import { namesOf } from "../lib/whole-machine.js";

/** @typedef {import("./cell.js").Cell} Cell */

/** Joins nodes and texts, as in a sentence. @type {(words: TemplateStringsArray, ...parts: (Node | string)[]) => (Node | string)[]} */
const phrase = (words, ...parts) => words.flatMap((text, i) => [text, parts[i] ?? ""]);

/** @param {PredictRange} range */
const brief = (range) =>
  range.basis === "measured"
    ? make("a", { href: runLink(range) }, make("b", {}, range.text))
    : make("i", {}, range.text);

/** @param {Prediction} prediction */
function howItRuns({ case: c, decode_tps, ttft_ms, offload, queued }) {
  if (!decode_tps || !ttft_ms) return [];
  const each = c.concurrency > 1 ? " for each user" : "";
  const split = offload ? `, with ${Numfmt.text(offload.ram_gib)} GiB of it in RAM` : "";
  const waiting = queued > 0 ? ` ${Numfmt.count(queued)} of the users wait for room.` : "";
  return phrase`${brief(decode_tps)}${each} after a wait of ${brief(ttft_ms)}, as ${c.quantization.id} in ${c.runtime}${split}.${waiting}`;
}

/** @param {Prediction | null} prediction In full, with its remedies. */
function whyNot(prediction) {
  if (!prediction) return "The catalog has no file of that width for it.";
  return (
    prediction.basis +
    (prediction.remedies.length > 0 && !prediction.basis.includes(prediction.remedies[0])
      ? ` It would run with ${prediction.remedies[0]}.`
      : "")
  );
}

/**
 * @param {Knowledge} predictor
 * @param {Cell} cell
 */
export function sentenceOn(predictor, { model, machine, question }) {
  const { prediction } = predictor.predict(question);
  const { name } = namesOf(predictor, machine);
  if (prediction?.decode_tps) return [`On your ${name}, ${model.name} writes `, ...howItRuns(prediction)];
  return [`${model.name} on your ${name}: ${whyNot(prediction)}`];
}

/** @param {ReturnType<typeof import("./cell.js").advise>} advice */
export function sentenceOnAdvice(advice) {
  if (!advice)
    return ["None of these models reaches a readable speed on your machine for this work. Try a smaller one."];
  const { speed, whole, withRAM } = advice;
  return [
    ...(whole
      ? [
          `The best of these that fits your machine and reaches ${speed} tok/s is ${whole.case.model.name}: `,
          ...howItRuns(whole),
          " ",
        ]
      : []),
    ...(withRAM?.decode_tps ? phrase`With RAM, ${withRAM.case.model.name} reaches ${brief(withRAM.decode_tps)}.` : []),
  ];
}

/**
 * @param {string} heading
 * @param {PredictEvidence[]} list
 */
function runs(heading, list) {
  const reading = (/** @type {string} */ phase, /** @type {PredictReading | null} */ r) =>
    r ? [make("a", { href: runLink(r) }, `${phase} ${r.text}`), ". "] : [];
  const items = list.map((e) =>
    make(
      "li",
      {},
      ...reading("decode", e.decode),
      ...reading("prefill", e.prefill),
      make("small", {}, [e.title, e.version, e.publisher, e.dated].filter(Boolean).join(" · ")),
    ),
  );
  return items.length > 0 ? [make("h3", {}, heading), make("ul", {}, ...items)] : [];
}

/** @param {Prediction} p */
function details(p) {
  const { case: c, memory } = p;
  const fact = (/** @type {string} */ name, /** @type {Node | string} */ value) => [
    make("dt", {}, name),
    make("dd", {}, value),
  ];
  const inRAM = p.offload ? `, and ${Numfmt.text(p.offload.ram_gib)} GiB in RAM` : "";
  const room = memory.usable_gib ? ` of ${Numfmt.text(memory.usable_gib)} usable` : "";
  return [
    make(
      "dl",
      { class: "facts" },
      ...fact(c.concurrency > 1 ? "Decode, each user" : "Decode", figure(p.decode_tps)),
      ...(c.concurrency > 1 ? fact("All users together", figure(p.aggregate_tps)) : []),
      ...fact("Prefill", figure(p.prefill_tps)),
      ...fact("First token", figure(p.ttft_ms)),
      ...(p.decode_tps?.basis === "measured"
        ? fact("Decode to expect", `${p.decode_tps.range_text} tok/s, four times in five`)
        : []),
      ...fact("Setup", [c.quantization.id, c.runtime, c.backend, `${c.kv_cache} KV cache`].filter(Boolean).join(", ")),
      ...fact("Memory", `${Numfmt.text(memory.needed_gib)} GiB${room}${inRAM}`),
    ),
    ...(p.command ? [commandBox(p.command)] : []),
    make("p", { class: "muted" }, p.basis),
    ...runs("Its runs, which the figures above pool and adjust to this work", p.measured),
    ...runs("Older runs", p.older),
    ...runs("The nearest runs", p.nearest),
  ];
}

/**
 * The inside of an opened cell. The runs of its model and of its device must be loaded.
 * @param {Knowledge} predictor
 * @param {Cell} cell
 * @param {GridWork} work
 */
export function opened(predictor, cell, work) {
  const { prediction } = predictor.predict(cell.question);
  const { name, size } = namesOf(predictor, cell.machine);
  const ram = cell.machine.ram_gb ? `${cell.machine.ram_gb} GB of RAM` : "";
  return [
    make("form", { method: "dialog" }, make("button", {}, "Close")),
    make("h2", { id: "opened-title" }, `${cell.model.name} on ${name}`),
    make("p", { class: "lead" }, [size, ram, work.about].filter(Boolean).join(" · ")),
    ...(prediction?.decode_tps ? details(prediction) : [make("p", {}, whyNot(prediction))]),
    make("p", {}, make("a", { href: addressOf(cell.question) }, "Change anything in Predict")),
  ];
}

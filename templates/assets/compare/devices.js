/** Compare's answer for machines side by side, at the reader's lengths. */

import { hardwareText, setupText, workText } from "../advice/words.js";
import { ask } from "../lib/estimator.js";
import { figure } from "../lib/figure.js";
import * as Numfmt from "../lib/numfmt.js";
import { wholeMachine } from "../lib/whole-machine.js";
import { HEADS, hardwareHead, headroom, legend, whyNot } from "../tools/cases.js";
import { readMachine, readModel } from "../tools/fields.js";
import {
  address,
  assumed,
  button,
  link,
  links,
  listText,
  note,
  small,
  strong,
  table,
  Unanswerable,
} from "../tools/page.js";

export const SUFFIXES = ["", "2", "3", "4"];
/** Times this close are a tie, however narrow their ranges. */
const TIE = 1.05;

/** @typedef {"ttft_ms" | "prefill_tps" | "decode_tps" | "total_ms"} Key */

/**
 * How many times faster one side is than another, and whether their ranges overlap.
 * @param {Prediction} side
 * @param {Prediction} other
 * @param {Key} key
 */
function lead(side, other, key) {
  const [a, b] = /** @type {PredictRange[]} */ ([side[key], other[key]]);
  const times = key.endsWith("_ms") ? b.value / a.value : a.value / b.value;
  return { times, tie: Math.max(times, 1 / times) < TIE, overlap: a.low <= b.high && b.low <= a.high };
}

const timesText = (/** @type {number} */ times) => `${Numfmt.round(Math.max(times, 1 / times), 2)}×`;

/**
 * @param {Prediction[]} sides
 * @param {Key} key
 */
function cells(sides, key) {
  const base = sides.find((side) => side[key]);
  return sides.map((side) => {
    if (!side[key] || !base || side === base) return figure(side[key]);
    const { times, tie } = lead(side, base, key);
    const words = tie ? "level with" : `about ${timesText(times)} ${times > 1 ? "faster" : "slower"} than`;
    return [figure(side[key]), small(`${words} ${hardwareText(base)}`)];
  });
}

/**
 * Names the side that finishes an answer first.
 * @param {Prediction[]} sides
 * @param {Prediction[]} running The quickest first.
 * @returns {Content[]}
 */
function verdict(sides, running) {
  const stopped = sides.filter((side) => !running.includes(side));
  const excuses = stopped.map((side) => ` ${hardwareText(side)}: ${whyNot(side)}`);
  const able = stopped.every((side) => side.limit === "capacity") ? "has the memory for this" : "can run this";
  const [best, next] = running;
  if (!best) return [strong(`None ${able}.`), ...excuses];
  if (!next)
    return [strong(sides.length > 1 ? `Only ${hardwareText(best)} ${able}.` : "Name a second machine."), ...excuses];
  const { times, tie, overlap } = lead(best, next, "total_ms");
  const [winner, other] = [best, next].map(hardwareText);
  return [
    strong(
      tie
        ? `${winner} and ${other} are level.`
        : `${winner} is ${overlap ? "probably " : ""}faster, about ${timesText(times)}.`,
    ),
    ...[
      "A whole answer takes ",
      figure(best.total_ms),
      ` on ${winner}, against `,
      figure(next.total_ms),
      ` on ${other}.`,
    ],
    overlap && !tie ? " Their ranges overlap." : "",
    ...excuses,
  ];
}

/**
 * Says so when the sides differ in more than their hardware, and offers the setups that all of them can run.
 * @param {Knowledge} known
 * @param {FormState} state
 * @param {Prediction[]} running
 * @param {PredictQuestion[]} questions Those of the running sides.
 * @returns {Content[]}
 */
function unlike(known, state, running, questions) {
  const setups = new Map(
    running.map(({ case: c }) => [
      `${c.quantization.id} in ${c.runtime}`,
      { quantization: c.quantization.id, runtime: c.runtime },
    ]),
  );
  if (setups.size < 2) return [];
  const offers = [...setups]
    .filter(([, setup]) => questions.every((question) => known.figures({ ...question, ...setup }).prediction?.total_ms))
    .map(([text, setup]) => button(`Use ${text} on each`, () => state.set(setup)));
  const each = listText(running.map((side) => `${hardwareText(side)} runs ${setupText(side)}`));
  return [
    " ",
    strong("Not like for like:"),
    ` ${each}, so the software is compared too.`,
    ...(offers.length > 0 ? [links(...offers)] : []),
  ];
}

/** @param {Prediction} side */
function feelIt(side) {
  const { case: c, decode_tps: decode, ttft_ms: wait } = side;
  if (!decode || !wait) return "–";
  const measured = decode.basis === "measured" && wait.basis === "measured";
  const query = {
    decode: Math.min(Math.max(decode.value, 1), 1000),
    ttft: wait.value,
    prompt: c.prompt_tokens,
    label: `${c.model.name} ${c.quantization.id} on ${hardwareText(side)}`,
    ...(measured ? { run: decode.run, result: decode.result } : { predicted: 1 }),
  };
  return link(address("simulate", query), "Watch it stream");
}

/**
 * @param {Knowledge} known
 * @param {FormState} state
 * @returns {Promise<Answer>}
 */
export async function answer(known, state) {
  const { model, remark, question } = readModel(known, state);
  const work = {
    prompt_tokens: state.number("prompt"),
    output_tokens: state.number("output"),
    context_depth: state.number("depth") || 0,
    concurrency: state.number("users"),
  };
  const boxes = SUFFIXES.map((suffix) => `device${suffix}`).filter((name, i) => i === 0 || state.text(name));
  const questions = boxes.map((name) => ({
    ...question,
    ...work,
    ...(wholeMachine(known, state.text(name))?.machine ?? readMachine(known, state, name).question),
  }));
  const sides = (await Promise.all(questions.map(ask))).map(({ prediction, problems }) => {
    if (!prediction) throw new Unanswerable(...problems.map(({ field, message }) => `The ${field} ${message}. `));
    return prediction;
  });
  const running = sides
    .filter((side) => side.total_ms)
    .sort((a, b) => Number(a.total_ms?.value) - Number(b.total_ms?.value));
  const warning = unlike(
    known,
    state,
    running,
    questions.filter((_, i) => sides[i].total_ms),
  );
  const caveats = new Set(running.flatMap((side) => side.caveats));
  return {
    tone: warning.length > 0 ? "warn" : "",
    verdict: [
      ...verdict(sides, running),
      ...warning,
      assumed([remark, warning.length > 0 ? "" : setupText(running[0] ?? sides[0]), workText(work)]),
    ],
    body: [
      table(
        "Machines side by side",
        [model.name, ...sides.map(hardwareHead)],
        [
          [HEADS.wait(), ...cells(sides, "ttft_ms")],
          [HEADS.prefill(), ...cells(sides, "prefill_tps")],
          [HEADS.decode(), ...cells(sides, "decode_tps")],
          [HEADS.total(), ...cells(sides, "total_ms")],
          [HEADS.headroom(), ...sides.map(headroom)],
          ["How it feels", ...sides.map(feelIt)],
        ],
      ),
      note(...legend(sides), ` ${[...caveats].join(" ")}`),
    ],
  };
}

/** Compare's answer for devices side by side, at the reader's lengths. */

import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Measured from "../tools/measured.js";
import * as Outlook from "../tools/outlook.js";
import * as Records from "../tools/records.js";
import * as ToolView from "../tools/view.js";
import * as CompareRuns from "./runs.js";

const { make } = Dom;
const { small, strong, link, address, hardware } = ToolView;
const SUFFIXES = ["", "2", "3", "4"];

/** @typedef {{ asked: Asked, speeds: Speeds }} Side */

/**
 * @param {Side[]} sides
 * @param {"ttft" | "prefill" | "decode" | "e2e"} metric
 */
function row(sides, metric) {
  const base = sides.find(({ speeds }) => speeds[metric]);
  const cells = sides.map((side) => {
    const [known, first] = [side.speeds[metric], base?.speeds[metric]];
    if (!known || !base || !first || side === base) return ToolView.cell(known, metric);
    const guessed = !known.figure || !first.figure;
    const words = CompareRuns.ratioText(
      Measured.ratio(known, first, metric),
      hardware(base.asked),
      guessed ? "too close to call" : "tie",
    );
    return [...ToolView.cell(known, metric), make("small", { class: guessed ? "ratio predicted" : "ratio" }, ...words)];
  });
  return [ToolView.metricHead(metric), ...cells];
}

/**
 * Names the side that finishes an answer first, or that streams fastest where a wait is unknown.
 * @param {Side[]} sides
 * @returns {Content[]}
 */
function verdict(sides) {
  const running = sides.filter(({ speeds }) => speeds.decode);
  const excuses = sides
    .filter((side) => !running.includes(side))
    .map(
      ({ asked, speeds }) =>
        ` ${hardware(asked)}: ${speeds.prediction?.basis ?? "no run is near these lengths, and the catalog lacks the facts to predict."}`,
    );
  const tooSmall = sides.every((side) => running.includes(side) || side.speeds.prediction?.fits === false);
  const able = tooSmall ? "has the memory for this" : "has a figure for this";
  if (running.length === 0) return [strong(`None ${able}.`), ...excuses];
  if (running.length === 1)
    return [
      strong(sides.length > 1 ? `Only ${hardware(running[0].asked)} ${able}.` : "Choose a second device."),
      ...excuses,
    ];

  const metric = running.every(({ speeds }) => speeds.e2e) ? "e2e" : "decode";
  const of = (/** @type {Side} */ side) => /** @type {Known} */ (side.speeds[metric]);
  const [best, next] = running.toSorted((a, b) => (metric === "e2e" ? 1 : -1) * (of(a).value - of(b).value));
  const ratio = Measured.ratio(of(best), of(next), metric);
  const guessed = !of(best).figure || !of(next).figure;
  const [winner, other] = [best, next].map(({ asked }) => hardware(asked));
  const headline = ratio.tie
    ? `${winner} and ${other} are ${guessed ? "predicted to be too close to call" : "tied"}.`
    : `${winner} is ${guessed ? "predicted to be " : ""}faster, about ${Numfmt.round(ratio.value, 2)}×.`;
  const unit = metric === "e2e" ? "" : " tok/s";
  return [
    strong(headline),
    metric === "e2e" ? " A whole answer takes " : " It streams at ",
    ...[
      ToolView.value(of(best), metric),
      `${unit} on ${winner}, against `,
      ToolView.value(of(next), metric),
      `${unit} on ${other}.`,
    ],
    ...excuses,
  ];
}

/** @param {Side} side */
function furtherLinks({ asked, speeds }) {
  if (!speeds.decode) return speeds.prediction ? ToolView.predictLink(asked, "Predictor") : "";
  const rounded = (/** @type {Known | undefined} */ known) => known && Numfmt.round(known.value, 4);
  const { figure } = speeds.decode;
  const query = {
    decode: Math.min(Math.max(Number(rounded(speeds.decode)), 1), 1000),
    ttft: rounded(speeds.ttft),
    prompt: asked.prompt,
    label: ToolView.title(asked),
    ...(figure && speeds.ttft?.figure ? { run: figure.run, result: figure.result } : { predicted: 1 }),
  };
  return [
    link(address("simulate", query), "Feel it"),
    ...(speeds.prediction ? [" · ", ToolView.predictLink(asked, "Predictor")] : []),
  ];
}

/** @param {FormState} state */
export async function answer(state) {
  const model = state.text("model");
  const workload = {
    prompt: state.number("prompt"),
    output: state.number("output"),
    depth: 0,
    users: state.number("users"),
  };
  const chosen = SUFFIXES.map((s) => ({ device: state.text(`device${s}`), count: state.number(`count${s}`) })).filter(
    (d) => d.device,
  );
  const typed = state.text("quantization");
  const subjects = (await Promise.all(chosen.map(({ device }) => Records.of({ model, device })))).flatMap(
    (found) => found.subjects,
  );
  const quantization = Outlook.settled({ model, quantization: typed }, subjects).quantization;
  const sides = chosen.map((device) => {
    const asked = { model, quantization, ...device, ...workload };
    return { asked, speeds: Outlook.of(asked, subjects) };
  });
  const heads = sides.map(({ asked, speeds: { subject, prediction } }) =>
    subject
      ? ToolView.name(subject, hardware(asked))
      : [
          link(`hardware/${asked.device}.html`, hardware(asked)),
          small(prediction ? `${prediction.case.runtime} ${prediction.case.backend}` : ""),
        ],
  );
  const caveats = new Set(
    sides.flatMap(({ speeds }) => (speeds.e2e?.figure ? [] : (speeds.prediction?.caveats ?? []))),
  );
  const corner = [
    `${ToolView.label("models", model)} ${quantization}`,
    small(`${Measured.lengthsText(workload)} · ${Measured.usersText(workload.users)}`),
  ];
  return {
    verdict: verdict(sides),
    body: [
      ToolView.table(
        "Devices side by side",
        [corner, ...heads],
        [
          .../** @type {const} */ (["ttft", "prefill", "decode", "e2e"]).map((metric) => row(sides, metric)),
          [
            ToolView.term("Memory headroom", "memory-headroom"),
            ...sides.map(({ speeds }) => ToolView.memory(speeds.prediction)),
          ],
          ["More", ...sides.map(furtherLinks)],
        ],
      ),
      ToolView.note(
        "A linked figure was measured within 25% of your lengths, in the device's fastest configuration. One marked ~ is predicted, with an ",
        link("accuracy/index.html", "80% range"),
        `. ${[...caveats].join(" ")}`,
      ),
    ],
  };
}

/** Shows the simulator's estimates: each lane's, the scale of speeds and the table of tasks. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";

/**
 * @typedef {Parameters<typeof Pace.wait>[0] &
 *   {name: string, run: string, result: number, predicted: boolean, card: HTMLElement}} Lane
 */

const TASKS = [
  { name: "Chat answer", prompt: 200, output: 150 },
  { name: "E-mail", prompt: 300, output: 350 },
  { name: "Report", prompt: 1000, output: 2000 },
  { name: "Question on a long document", prompt: 30000, output: 300 },
];

const { get, make } = Dom;

/**
 * Whether the lane's wait was found for another prompt length.
 * @param {Lane} lane
 * @param {number} prompt
 */
const isStretched = (lane, prompt) => lane.at > 0 && Math.round(lane.at) !== Math.round(prompt);

/**
 * Says where a lane's figures come from, and how far they are stretched.
 * @param {Lane} lane
 * @param {number} prompt
 */
function provenance(lane, prompt) {
  /** @type {(Node | string)[]} */
  const parts = [];
  if (lane.run)
    parts.push(
      make("a", { href: `../runs/${lane.run}.html${lane.result ? `#r${lane.result}` : ""}` }, `From run ${lane.run}`),
      ". ",
    );
  if (lane.predicted) parts.push("Predicted, not measured. ");
  if (Number.isNaN(Pace.wait(lane, prompt))) parts.push("No wait is stated, so the text starts at once. ");
  else if (isStretched(lane, prompt)) {
    const known = Numfmt.duration(Pace.wait(lane, lane.at));
    parts.push(`The wait is an estimate, from ${known} for ${Numfmt.count(lane.at)} tokens. `);
    if (prompt > 4 * lane.at) {
      parts.push(`After so long a prompt, expect ${lane.halving ? "" : "a longer wait and "}a slower stream.`);
    }
  }
  return parts;
}

/** @param {Lane[]} lanes */
function showTasks(lanes) {
  const head = lanes.map((lane) => lane.name);
  const cell = (/** @type {(Node | string)[]} */ ...parts) => make("td", { class: "num" }, ...parts);
  const rows = TASKS.map(({ name, prompt, output }) => {
    const times = lanes.map((lane) => {
      const { start, end } = Pace.timeline(lane, prompt, output);
      const wait = Number.isNaN(Pace.wait(lane, prompt)) ? "plus the wait" : `${Numfmt.duration(start)} waiting`;
      return cell(`≈${Numfmt.duration(end)}`, make("small", {}, wait));
    });
    const lengths = make("small", {}, `${Numfmt.count(prompt)} in, ${Numfmt.count(output)} out`);
    return make("tr", {}, make("th", { scope: "row" }, name, lengths), ...times);
  });
  const heads = head.map((text) => make("th", { scope: "col", class: "num" }, text));
  get("tasks", HTMLTableElement).replaceChildren(
    make("thead", {}, make("tr", {}, make("th", { scope: "col" }, "Task"), ...heads)),
    make("tbody", {}, ...rows),
  );
}

/** @param {Lane[]} lanes */
function showScale(lanes) {
  const marks = lanes.map((lane, index) => {
    const mark = make("b", {}, lanes.length > 1 ? String(index + 1) : "");
    mark.style.left = `${(100 * Math.min(3, Math.max(0, Math.log10(lane.decode)))) / 3}%`;
    return mark;
  });
  get("marks", HTMLElement).replaceChildren(...marks);
}

/**
 * Returns the lanes as entrants for the race.
 * @param {Lane[]} lanes
 * @param {number} prompt
 * @param {number} output
 */
export function show(lanes, prompt, output) {
  showTasks(lanes);
  showScale(lanes);
  return lanes.map((lane, index) => {
    const line = Pace.timeline(lane, prompt, output);
    const words = Numfmt.text(Pace.units.words.of(lane.decode));
    const about = lane.predicted || isStretched(lane, prompt) ? "≈" : "";
    const numbered = lanes.length > 1 && !lane.name.endsWith(` ${index + 1}`);
    for (const [part, content] of Object.entries({
      name: [numbered ? `${index + 1}. ${lane.name}` : lane.name],
      feel: [`${Numfmt.text(lane.decode)} tok/s is ${words} words a second: ${Pace.feel(lane.decode)}.`],
      wait: [Number.isNaN(Pace.wait(lane, prompt)) ? "not stated" : about + Numfmt.duration(line.start)],
      estimate: [Numfmt.duration(line.end)],
      source: provenance(lane, prompt),
    })) {
      lane.card.querySelector(`[data-show="${part}"]`)?.replaceChildren(...content);
    }
    return { ...lane, line };
  });
}

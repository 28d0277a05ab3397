/** Streams text in the simulator's lanes, by the clock. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";
import * as SampleText from "./sample-text.js";

/** @typedef {{name: string, line: ReturnType<typeof Pace.timeline>, decode: number, card: HTMLElement}} Entrant */
/** @typedef {Entrant & {shown: number, text: Text}} Lane */

const watch = new Pace.Stopwatch(() => performance.now());
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const play = Dom.get("play", HTMLButtonElement);
const status = Dom.get("status", HTMLElement);

/** @type {Lane[]} */
let lanes = [];
let sample = "prose";
let frame = 0;
let timer = 0;

const lastEnd = () => Math.max(0, ...lanes.map((lane) => lane.line.end));
const seconds = (/** @type {number} */ ms) => `${(ms / 1000).toFixed(2)} s`;

/**
 * @param {Lane} lane
 * @param {number} ms
 */
function drawLane(lane, ms) {
  const { line, card } = lane;
  const tokens = Pace.tokensAt(line, ms);
  const phase = ms === 0 ? "Ready" : ms >= line.end ? "Done" : tokens > 0 ? "Writing" : "Waiting";
  const spent = Math.min(ms, line.end);
  card.dataset.phase = phase;
  for (const [part, text] of Object.entries({
    phase,
    elapsed: seconds(spent),
    tokens: `${Numfmt.count(tokens)} of ${Numfmt.count(line.output)}`,
    rate: `${phase === "Writing" && watch.running ? Numfmt.text(lane.decode) : 0} tok/s`,
  })) {
    const cell = card.querySelector(`[data-show="${part}"]`);
    if (cell && cell.textContent !== text) cell.textContent = text;
  }
  card.style.setProperty("--waited", `${(100 * Math.min(spent, line.start)) / lastEnd()}%`);
  card.style.setProperty("--written", `${(100 * Math.max(0, spent - line.start)) / lastEnd()}%`);
  if (tokens > lane.shown) {
    lane.text.appendData(SampleText.between(sample, lane.shown, tokens));
    lane.shown = tokens;
    lane.text.parentElement?.scrollTo({ top: 1e9, behavior: "instant" });
  }
}

function draw() {
  cancelAnimationFrame(frame);
  clearTimeout(timer);
  if (watch.running && watch.elapsed >= lastEnd()) {
    watch.stop(lastEnd());
    const order = [...lanes].sort((a, b) => a.line.end - b.line.end);
    status.textContent = `Finished. ${order.map((l) => `${l.name}: ${Numfmt.duration(l.line.end)}`).join("; ")}.`;
  }
  const ms = watch.elapsed;
  for (const lane of lanes) drawLane(lane, ms);
  play.textContent = watch.running ? "Pause" : ms === 0 ? "Start" : ms < lastEnd() ? "Resume" : "Start again";
  if (!watch.running) return;

  // A hidden tab gets no frames, so a timer wakes it for each lane's first and last token.
  const moments = lanes.flatMap(({ line }) => [line.start, line.end]).filter((moment) => moment >= ms);
  timer = setTimeout(draw, Math.min(1000, Math.ceil(Math.min(...moments) - watch.elapsed)));
  if (!calm.matches) frame = requestAnimationFrame(draw);
}

function reset() {
  watch.stop(0);
  for (const lane of lanes) {
    lane.shown = 0;
    lane.text.data = "";
  }
  status.textContent = "";
  draw();
}

function toggle() {
  if (watch.running) {
    watch.stop(Math.min(watch.elapsed, lastEnd()));
    status.textContent = `Paused at ${seconds(watch.elapsed)}.`;
  } else {
    if (watch.elapsed >= lastEnd()) reset();
    // The buttons stay on screen, with as much of the lanes as fits below them.
    const below = Dom.get("lanes", HTMLElement).getBoundingClientRect().bottom - innerHeight;
    scrollBy(0, Math.max(0, Math.min(below, play.getBoundingClientRect().top - 8)));
    watch.start();
    status.textContent = `Running. It will take ${Numfmt.duration(lastEnd())}.`;
  }
  draw();
}

/**
 * Puts entrants on the start line. With none, nothing can start.
 * @param {Entrant[]} entrants
 * @param {string} kind Of sample text.
 */
export function prepare(entrants, kind) {
  reset();
  sample = kind;
  lanes = entrants.map((entrant) => {
    const text = new Text();
    entrant.card.querySelector(".stream")?.replaceChildren(text);
    entrant.card.dataset.sample = kind;
    return { ...entrant, shown: 0, text };
  });
  play.disabled = lanes.length === 0;
  draw();
}

play.addEventListener("click", toggle);
Dom.get("rewind", HTMLButtonElement).addEventListener("click", reset);
document.addEventListener("visibilitychange", draw);

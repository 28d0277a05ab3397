/** The simulator's page: reads the setups from the form, and lines them up. */
import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Pace from "../lib/pace.js";
import * as SimulatePresets from "./presets.js";
import * as Race from "./race.js";
import * as SimulateView from "./view.js";

// A lane's parameters are these names with its suffix.
const KEYS = ["label", "decode", "prefill", "ttft", "at", "run", "result", "predicted"];
const SUFFIXES = ["", "2", "3", "4"];

const { get } = Dom;
const linked = new URLSearchParams(location.search);
let laneCount = 1 + Math.max(0, ...SUFFIXES.map((suffix, i) => (linked.has(`decode${suffix}`) ? i : 0)));
let promptChosen = linked.has("prompt");
let started = false;

/** @typedef {ReturnType<typeof Form.bind>} State */

/**
 * @param {State} state
 * @param {string} suffix
 * @param {number} index
 */
function readLane(state, suffix, index) {
  const number = (/** @type {string} */ key) => state.number(key + suffix);
  const run = state.text(`run${suffix}`);
  return {
    name: state.text(`label${suffix}`) || `Setup ${index + 1}`,
    decode: number("decode"),
    prefill: number("prefill"),
    ttft: number("ttft"),
    at: number("at"),
    halving: SimulatePresets.halvingOf(run),
    run,
    result: number("result"),
    predicted: state.checked(`predicted${suffix}`),
    card: get(`lane${suffix}`, HTMLElement),
  };
}

/**
 * Returns the other fields that an edit changes: a typed figure is no longer
 * the run's, and the wait is given in one way at a time.
 * @param {State} state
 * @param {string} edited
 * @returns {Record<string, string | number> | undefined}
 */
function consequences(state, edited) {
  const [, key, suffix] = /^(decode|prefill|ttft)(\d?)$/.exec(edited) ?? [];
  if (!key) return undefined;
  const borrowed = state.text(`run${suffix}`) || state.checked(`predicted${suffix}`);
  return withSuffix(suffix, {
    ...(borrowed ? { label: "", run: "", result: "", predicted: "" } : {}),
    ...(key === "prefill" ? { ttft: "", at: "" } : {}),
    ...(key === "ttft" ? { prefill: "", at: state.number("prompt") || "" } : {}),
  });
}

/**
 * @param {string} suffix
 * @param {Record<string, string | number>} values
 */
function withSuffix(suffix, values) {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key + suffix, value]));
}

/** @param {State} state */
function show(state) {
  const suffixes = SUFFIXES.slice(0, laneCount);
  for (const suffix of suffixes.filter((s) => !state.text(`decode${s}`))) {
    state.fail(`decode${suffix}`, "Enter a speed.");
  }
  get("results", HTMLElement).hidden = get("lanes", HTMLElement).hidden = !state.valid;
  if (!state.valid) return Race.prepare([], "");

  const [prompt, output] = [state.number("prompt"), Math.round(state.number("output"))];
  const lanes = suffixes.map((suffix, index) => readLane(state, suffix, index));
  Race.prepare(SimulateView.show(lanes, prompt, output), state.text("sample"));
  // Left out as the default, it would read as a run that states no wait.
  if (lanes[0].run || lanes[0].predicted) Form.remember({ prefill: state.text("prefill") });
}

/**
 * Shows a speed in each unit but the one that the reader is typing.
 * @param {number} decode
 */
function convert(decode) {
  const others = Object.entries(Pace.units).filter(([name]) => name !== document.activeElement?.id);
  converter.set(Object.fromEntries(others.map(([name, unit]) => [name, decode ? Numfmt.text(unit.of(decode)) : ""])));
}

/**
 * @param {State} state
 * @param {string} edited
 */
function change(state, edited) {
  if (!started) return;
  promptChosen ||= edited === "prompt";
  const values = consequences(state, edited);
  if (values) return state.set(values);
  convert(state.number("decode"));
  return show(state);
}

/**
 * @param {number} count
 * @param {Record<string, string | number>} values
 */
function arrange(count, values) {
  laneCount = count;
  SUFFIXES.forEach((suffix, index) => {
    get(`setup${suffix}`, HTMLElement).hidden = get(`lane${suffix}`, HTMLElement).hidden = index >= count;
    get(`remove${suffix}`, HTMLElement).hidden = count === 1;
  });
  get("add", HTMLButtonElement).disabled = count === SUFFIXES.length;
  state.set(values);
  SimulatePresets.offer(
    (preset) => load(preset, 0),
    count < SUFFIXES.length ? (preset) => load(preset, count) : undefined,
  );
}

/** @param {number} index Of a lane; past the last, the values are blank. */
function valuesOf(index) {
  return Object.fromEntries(KEYS.map((key) => [key, index < laneCount ? state.text(key + SUFFIXES[index]) : ""]));
}

/**
 * @param {SimulatePresets.Preset} preset
 * @param {number} index
 */
function load({ label, decode, prefill, ttft, at, run, result }, index) {
  const values = {
    label,
    decode,
    prefill: prefill ?? "",
    ttft: ttft ?? "",
    at: at ?? "",
    run,
    result,
    predicted: "",
  };
  /** @type {Record<string, number>} */
  const lengths = at && !promptChosen && index === 0 ? { prompt: at } : {};
  arrange(Math.max(laneCount, index + 1), { ...withSuffix(SUFFIXES[index], values), ...lengths });
  get("status", HTMLElement).textContent = `Loaded ${label} as setup ${index + 1}.`;
  get("play", HTMLElement).focus();
}

/** Returns what a link leaves unsaid: its wait holds for its prompt, and a run without one has none. */
function implied() {
  /** @type {Record<string, string>} */
  const values = {};
  for (const suffix of SUFFIXES) {
    const sourced = state.text(`run${suffix}`) || state.checked(`predicted${suffix}`);
    if (!sourced && !state.text(`ttft${suffix}`)) continue;
    if (!linked.has(`prefill${suffix}`)) values[`prefill${suffix}`] = "";
    if (!state.text(`at${suffix}`)) values[`at${suffix}`] = state.text("prompt");
  }
  return values;
}

const runID = (/** @type {string} */ text) => (/^[0-9a-f]{12}$/.test(text) ? "" : "That is not a run's id.");
const state = Form.bind(get("simulator", HTMLFormElement), {
  change,
  others: ["machine"],
  checks: Object.fromEntries(SUFFIXES.map((suffix) => [`run${suffix}`, runID])),
});
const converter = Form.bind(get("converter", HTMLFormElement), {
  others: [...linked.keys()],
  change(units, edited) {
    const decode = edited ? Pace.units[edited].toRate(units.number(edited)) : 0;
    if (decode > 0) state.set({ ...consequences(state, "decode"), decode: Numfmt.round(decode, 4) });
  },
});
// A lane that a mangled link left without a speed is dropped.
while (laneCount > 1 && !state.text(`decode${SUFFIXES[laneCount - 1]}`)) laneCount--;
started = true;
arrange(laneCount, implied());

get("add", HTMLButtonElement).addEventListener("click", () => {
  const suffix = SUFFIXES[laneCount];
  arrange(laneCount + 1, withSuffix(suffix, { decode: 30 * 2 ** laneCount, prefill: 1000 }));
  get(`decode${suffix}`, HTMLInputElement).focus();
});
SUFFIXES.forEach((suffix, index) => {
  get(`remove${suffix}`, HTMLButtonElement).addEventListener("click", () => {
    const moved = SUFFIXES.slice(index).map((later, i) => withSuffix(later, valuesOf(index + i + 1)));
    arrange(laneCount - 1, Object.assign({}, ...moved));
    get("add", HTMLButtonElement).focus();
  });
});

/** Ties a sentence to the fields that it fills, keeps the reader's corrections, and shows what was read. */

import * as Sentence from "../advice/sentence.js";
import * as Amount from "../lib/amount.js";
import { get, make } from "../lib/dom.js";
import * as Form from "../lib/form.js";
import { showPickers } from "../lib/picker.js";
import { answer, button, UNANSWERED } from "../tools/page.js";

/** @typedef {ReturnType<typeof Form.bind>} State */

/** @type {Record<string, string>} */
const WORDING = {
  ...{
    speed: "speed # tok/s",
    decode: "decode # tok/s",
    prefill: "prefill # tok/s",
    aggregate: "total # tok/s",
    wait: "first token # s",
  },
  ...{
    model: "model #",
    quantization: "quantization #",
    device: "device #",
    count: "devices #",
    memory: "memory # GB",
    ram: "RAM # GB",
  },
  ...{
    runtime: "runtime #",
    backend: "backend #",
    prompt: "prompt #",
    output: "answer #",
    depth: "context filled #",
    window: "context window #",
    users: "users #",
    kv_cache: "KV cache #",
  },
  ...{
    cache: "cache #",
    sampling: "sampling #",
    warmup: "warm-up #",
    statistic: "statistic #",
    samples: "samples #",
    speculative: "speculation #",
  },
  ...{
    flash_attention: "flash attention #",
    ubatch: "micro-batch #",
    runtime_version: "version #",
    offload: "offload #",
  },
  ...{ power_limit_w: "power limit # W", ram_bandwidth_gb_s: "RAM at # GB/s" },
  ...{ system: "on #", rebar: "Resizable BAR #", flags: "flags #" },
};

/** An edit that takes away more characters than this at once puts another sentence in its place. */
const LONGEST_EDIT = 12;

/** How many characters of a text an edit took away. @param {string} before @param {string} after */
function removed(before, after) {
  let [start, end] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  return before.length - start - end;
}

/** @param {string} field @param {string} value */
function worded(field, value) {
  const shown = (["speculative", "offload"].includes(field) && { 0: "off", 1: "on" }[value]) || value || "not stated";
  const [before, after] = WORDING[field].split("#");
  return before + shown + (value ? after : "");
}

/**
 * @param {Knowledge} known
 * @param {HTMLFormElement} form Its textarea holds the sentence.
 * @param {(stated: Stated, state: State) => Answer | Promise<Answer>} reply
 */
export function bind(known, form, reply) {
  const box = /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
  const fields = Object.keys(WORDING);
  const read = Sentence.reader(known);
  const query = new URLSearchParams(location.search);

  /** @param {string} text */
  function readFields(text) {
    const found = text ? read(text) : { stated: {}, ambiguous: [], unread: [] };
    /** @type {Stated} */
    const stated = { ...found.stated };
    return {
      text,
      values: Object.fromEntries(fields.map((name) => [name, Amount.unambiguous(stated[name] ?? "")])),
      left: [
        ...found.ambiguous.map(({ field, values }) => `${worded(field, values.join(" or "))} (which?)`),
        ...found.unread.map((text) => `“${text.slice(0, 40)}”`),
      ],
    };
  }

  let reading = readFields(query.get(box.name)?.trim().slice(0, box.maxLength) ?? "");
  const isCorrected = (/** @type {State} */ state, /** @type {string} */ name) =>
    state.text(name) !== reading.values[name];

  /** A correction is of one sentence. It stays until the text says something new about its field, or is about another setup. @param {State} state */
  function reread(state) {
    const next = readFields(state.text(box.name));
    const isNew = (/** @type {string} */ name) => next.values[name] && next.values[name] !== reading.values[name];
    const isRenamed = ["model", "device"].some((name) => reading.values[name] && isNew(name));
    const isAnother = !next.text || isRenamed || removed(reading.text, next.text) > LONGEST_EDIT;
    const filled = fields.filter((name) => isAnother || !isCorrected(state, name) || isNew(name));
    reading = next;
    state.set(Object.fromEntries(filled.map((name) => [name, next.values[name]])));
  }

  /** @param {State} state */
  function showReading(state) {
    const hasText = state.text(box.name) !== "";
    const items = fields.flatMap((name) => {
      const yours = hasText && isCorrected(state, name);
      return state.text(name) || yours
        ? [" ", make("span", { class: "tag" }, worded(name, state.text(name)), yours ? " (your correction)" : "")]
        : [];
    });
    const undo = button("Drop my corrections", () => {
      state.set(reading.values);
      box.focus();
    });
    get("read", HTMLElement).replaceChildren(
      ...(items.length > 0 ? ["Read:", ...items] : []),
      ...(hasText && fields.some((name) => isCorrected(state, name)) ? [" ", undo] : []),
    );
    get("unread", HTMLElement).textContent =
      reading.left.length > 0 ? `Not used: ${reading.left.slice(0, 12).join(", ")}.` : "";
  }

  const state = Form.bind(form, {
    others: ["machine"],
    change(state, edited) {
      if (edited === box.name) return reread(state);
      showReading(state);
      if (!state.valid) get("fields", HTMLDetailsElement).open = true;
      const stated = Object.fromEntries([
        ...[...fields, "command"].map((name) => [name, state.text(name)]),
        ...["tail", "start"].map((name) => [name, state.checked(name) ? "1" : ""]),
      ]);
      showPickers(known);
      answer(() => (state.valid ? reply(stated, state) : UNANSWERED));
    },
  });
  if (!fields.some((name) => query.has(name))) state.set(reading.values);
  get("example", HTMLButtonElement).addEventListener("click", () => {
    reading = readFields(box.placeholder);
    state.set({ [box.name]: box.placeholder, ...reading.values });
  });
}

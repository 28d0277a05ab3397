/**
 * Keeps a form's state in the URL and checks its values.
 *
 * The HTML declares the rules. A control's name is its URL parameter, and its
 * value when bound is its default. It holds a number if it has an inputmode of
 * "decimal" or "numeric" (whole), with data-min and data-max; or type="number".
 * A unit such as "ms" may follow the number if the label names it.
 * It may be blank unless it is required. data-local keeps it out of the URL, and
 * data-always in it even at its default, which may be another for another reader. A
 * control that is disabled or inside a hidden element is never at fault. A
 * nameless <input type="range" data-for="NAME"> slides over that number's
 * limits, or its own data-min and data-max, on a logarithmic scale. The form
 * gets an "answer" event whenever its values may have changed.
 */
import * as Amount from "./amount.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/**
 * @typedef {object} State
 * @property {boolean} valid No field is at fault.
 * @property {(name: string) => string} text A checkbox gives "1" or "0".
 * @property {(name: string) => number} number NaN when blank or bad.
 * @property {(name: string) => boolean} checked
 * @property {(values: Record<string, string | number | boolean>) => void} set Also calls change.
 * @property {(name: string, message: string) => void} fail For a fault between fields; call it from change.
 * @property {() => void} reset
 */

/**
 * @typedef {object} Options
 * @property {(state: State, edited: string) => void} change Called at once and after each edit, valid or not,
 *   with the name of the field that the reader edited, or "".
 * @property {Record<string, (text: string) => string>} [checks] By name: a message if a non-blank text is bad.
 * @property {string[]} [others] URL parameters that something else on the page owns.
 */

const TRACKING = /^(utm_.*|fbclid|gclid|ref)$/;
const SLIDER_STEPS = 200;
const ARROWS = new Map(Object.entries({ ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }));

/**
 * Tells the reader something at the top of the page, in the element with id "notice".
 * @param {string} message
 */
export function notice(message) {
  let box = document.getElementById("notice");
  if (!box) {
    box = Object.assign(document.createElement("p"), { id: "notice", className: "notice" });
    box.setAttribute("role", "status");
    const heading = document.querySelector("main h1");
    if (heading) heading.after(box);
    else document.body.prepend(box);
  }
  box.hidden = false;
  box.textContent = `${box.textContent} ${message}`.trim();
}

/** @type {Map<string, string | null>} */
const unwritten = new Map();
let recentWrites = 0;

/**
 * Sets URL parameters, or removes those that are null.
 * @param {Record<string, string | null>} values
 */
export function remember(values) {
  for (const [name, value] of Object.entries(values)) unwritten.set(name, value);
  // Browsers refuse more than about 100 history changes in 30 s, and a slider makes more.
  if (recentWrites >= 30) return;
  const url = new URL(location.href);
  for (const [name, value] of unwritten) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  unwritten.clear();
  if (url.href === location.href) return;
  history.replaceState(history.state, "", url);
  if (recentWrites++ === 0) setTimeout(allowWrite, 450);
}

function allowWrite() {
  if (--recentWrites > 0) setTimeout(allowWrite, 450);
  remember({});
}

/** @param {Control} control */
function limitsOf(control) {
  const bound = (/** @type {string} */ key) => {
    const text = control.dataset[key] ?? control.getAttribute(key);
    return text === null ? undefined : Number(text);
  };
  const whole = control.inputMode === "numeric" || control.getAttribute("step") === "1";
  const numeric = whole || control.inputMode === "decimal" || control.type === "number";
  const label = control.labels?.[0]?.textContent ?? "";
  return numeric ? { min: bound("min"), max: bound("max"), whole, label } : undefined;
}

/** One named value: a control, or a group of radio buttons. */
class Field {
  /**
   * @param {Control[]} controls
   * @param {((text: string) => string) | undefined} check
   */
  constructor(controls, check) {
    this.control = controls[0];
    this.boxes = /** @type {HTMLInputElement[]} */ (controls.filter((c) => /^(radio|checkbox)$/.test(c.type)));
    this.check = check;
    this.limits = limitsOf(this.control);
    this.fallback = this.text;
    /** @type {HTMLElement | undefined} */
    this.message = undefined;
  }

  get text() {
    if (this.control.type === "checkbox") return this.boxes[0].checked ? "1" : "0";
    if (this.control.type === "radio") return this.boxes.find((box) => box.checked)?.value ?? "";
    return this.control.value.trim();
  }

  set text(text) {
    const choice = this.choice(text) ?? text;
    if (this.control.type === "checkbox") this.boxes[0].checked = choice === "1";
    else if (this.control.type === "radio") for (const box of this.boxes) box.checked = box.value === choice;
    else if (this.control.type === "number" && text) this.control.value = this.spell(String(Amount.parse(text)));
    else this.control.value = this.spell(choice);
  }

  /** @param {string} text From a link or a script, where a point is always a decimal point. */
  spell(text) {
    return this.limits && !this.limits.whole && this.fault(text) ? Amount.unambiguous(text) : text;
  }

  /** The values that it offers, if it offers a choice. */
  get choices() {
    if (this.control.type === "checkbox") return ["0", "1"];
    if (this.control instanceof HTMLSelectElement) return [...this.control.options].map((option) => option.value);
    return this.boxes.length > 0 ? this.boxes.map((box) => box.value) : undefined;
  }

  /** @param {string} text */
  choice(text) {
    return this.choices?.find((value) => value.toLowerCase() === text.toLowerCase());
  }

  /** @param {string} text */
  fault(text) {
    if (this.choices && text && this.choice(text) === undefined) return "Choose from the list.";
    if (!text && !this.control.required) return "";
    const message = this.limits ? Amount.fault(text, this.limits) : "";
    return message || (text ? (this.check?.(text) ?? "") : "Fill this in.");
  }

  /** @param {string} message */
  show(message) {
    if (this.control.type === "hidden" || (!message && !this.message)) return;
    if (!this.message) {
      const id = `${this.control.id || this.control.name}-error`;
      this.message = Object.assign(document.createElement("span"), { id, className: "field-error" });
      this.message.setAttribute("role", "alert");
      const described = this.control.getAttribute("aria-describedby") ?? "";
      this.control.setAttribute("aria-describedby", `${described} ${id}`.trim());
      (this.control.closest(".field") ?? this.control.parentElement)?.append(this.message);
    }
    if (this.message.textContent !== message) this.message.textContent = message;
    this.message.hidden = !message;
    this.control.setAttribute("aria-invalid", String(Boolean(message)));
  }
}

/**
 * Ties a slider to a number, and returns the function that moves it there.
 * @param {HTMLInputElement} slider
 * @param {Field} field
 */
function tieSlider(slider, field) {
  const min = Number(slider.dataset.min ?? field.limits?.min ?? 1);
  const max = Number(slider.dataset.max ?? field.limits?.max ?? 1000);
  const shift = min > 0 ? 0 : 1;
  const span = Math.log((max + shift) / (min + shift));
  const positionOf = (/** @type {number} */ value) =>
    (SLIDER_STEPS * Math.log((Math.max(value, min) + shift) / (min + shift))) / span;
  Object.assign(slider, { min: "0", max: String(SLIDER_STEPS), step: "1" });
  const valueAt = (/** @type {number} */ position) => {
    const value = (min + shift) * Math.exp((span * position) / SLIDER_STEPS) - shift;
    const tidy = Number(value.toPrecision(value < 100 ? 2 : 3));
    return Math.min(max, Math.max(min, field.limits?.whole ? Math.round(tidy) : tidy));
  };
  slider.addEventListener("input", () => {
    field.text = String(valueAt(slider.valueAsNumber));
  });
  // Many positions round to one small value. Skip those, so that the key's own step reaches the next value.
  slider.addEventListener("keydown", (event) => {
    const step = ARROWS.get(event.key);
    if (!step) return;
    const now = Amount.parse(field.text);
    let position = slider.valueAsNumber;
    const inRange = () => position + step > 0 && position + step < SLIDER_STEPS;
    while (inRange() && (valueAt(position + step) - now) * step <= 0) position += step;
    slider.value = String(position);
  });
  return (/** @type {EventTarget | null} */ source) => {
    const value = Amount.parse(field.text);
    if (source !== slider && !Number.isNaN(value)) slider.value = String(positionOf(value));
    slider.setAttribute("aria-valuetext", field.text || "none");
  };
}

/**
 * Fills the fields from the URL, and tells the reader what it could not use.
 * @param {Map<string, Field>} fields
 * @param {string[]} others
 */
function restore(fields, others) {
  const ignored = [];
  const query = new URLSearchParams(location.search);
  for (const [name, raw] of query) {
    const field = fields.get(name);
    const text = field?.spell(raw.trim()) ?? raw.trim();
    if (others.includes(name) || (!field && TRACKING.test(name))) continue;
    const offered = !field?.choices || field.choice(text) !== undefined;
    if (field && offered && !field.fault(text) && text.length <= 2000 && raw === query.get(name)) field.text = text;
    else ignored.push(`${name}=${text}`.replace(/^(.{40}).+$/su, "$1…"));
    if (!field) remember({ [name]: null });
  }
  if (ignored.length === 0) return;
  const list = ignored.slice(0, 4).join(", ") + (ignored.length > 4 ? " and more" : "");
  notice(`Part of this link could not be used (${list}), so defaults stand in for it.`);
}

/**
 * Binds a form. Fill its selects first.
 * @param {HTMLFormElement} form
 * @param {Options} options
 * @returns {State}
 */
export function bind(form, { change, checks = {}, others = [] }) {
  const controls = /** @type {Control[]} */ ([...form.querySelectorAll(":is(input, select, textarea)[name]")]);
  /** @type {Map<string, Field>} */
  const fields = new Map();
  for (const { name } of controls) {
    const group = controls.filter((control) => control.name === name);
    if (!fields.has(name)) fields.set(name, new Field(group, checks[name]));
  }
  const named = (/** @type {string} */ name) => {
    const field = fields.get(name);
    if (!field) throw new Error(`the form has no field named ${name}`);
    return field;
  };
  const sliders = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("input[data-for]")]);
  const moveSliders = sliders.map((slider) => tieSlider(slider, named(slider.dataset.for ?? "")));

  /** @type {State} */
  const state = {
    valid: true,
    text: (name) => named(name).text,
    number: (name) => (named(name).fault(named(name).text) ? Number.NaN : Amount.parse(named(name).text)),
    checked: (name) => named(name).text === "1",
    set(values) {
      for (const [name, value] of Object.entries(values)) {
        named(name).text = String(typeof value === "boolean" ? Number(value) : value);
      }
      update(null);
    },
    fail(name, message) {
      named(name).show(message);
      state.valid = false;
    },
    reset: () => state.set(Object.fromEntries([...fields].map(([name, field]) => [name, field.fallback]))),
  };

  /** @param {EventTarget | null} source */
  function update(source) {
    /** @type {Record<string, string | null>} */
    const query = {};
    state.valid = true;
    for (const [name, field] of fields) {
      const { control, text } = field;
      const fault = field.fault(control.validity.badInput ? "?" : text);
      const active = !control.matches(":disabled") && !control.closest("[hidden]");
      field.show(active ? fault : "");
      if (active && fault) state.valid = false;
      const isImplied = text === field.fallback && !(active && "always" in control.dataset);
      if (!fault && !("local" in control.dataset)) query[name] = isImplied ? null : text;
    }
    for (const move of moveSliders) move(source);
    remember(query);
    form.dispatchEvent(new Event("answer"));
    change(state, source instanceof HTMLElement ? (source.getAttribute("name") ?? source.dataset.for ?? "") : "");
  }

  form.noValidate = true;
  form.autocomplete = "off"; // or a browser refills it on reload, and the defaults are lost
  form.addEventListener("input", (event) => update(event.target));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    state.reset();
  });
  restore(fields, others);
  update(null);
  return state;
}

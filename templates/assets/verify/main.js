/** The verify page: gathers chosen or dropped files, and shows the verdicts on them. */
import "../lib/copy.js";
import * as Dom from "../lib/dom.js";
import * as DroppedFiles from "./dropped-files.js";
import * as Signature from "./signature.js";
import * as SignedRun from "./signed-run.js";

const MAX_FILE_BYTES = 16 << 20;
const input = Dom.get("files", HTMLInputElement);
const zone = Dom.get("drop", HTMLElement);
const clear = Dom.get("clear", HTMLButtonElement);
const outcome = Dom.get("outcome", HTMLElement);

/** Files gather over several drops. @type {Map<string, Uint8Array<ArrayBuffer>>} */
const files = new Map();
/** Changes wait their queue, so that a slow one never replaces a later verdict. */
let queue = Promise.resolve();

/** @param {string} state @param {string} text */
const notice = (state, text) => Dom.make("p", { class: `notice ${state}` }, text);

/** @param {ReturnType<typeof SignedRun.read>} run */
function signedFigures({ names, results }) {
  const metrics = Object.entries(SignedRun.METRICS).filter(([key]) => results.some((result) => result[key]));
  const head = Dom.make(
    "tr",
    {},
    Dom.make("th", { scope: "col" }, "Workload"),
    Dom.make("th", { scope: "col" }, "Figures"),
  );
  const rows = results.map((r) => {
    const depth = r.context_depth === "0" ? "" : `, depth ${r.context_depth}`;
    const load = Dom.make("small", {}, `concurrency ${r.concurrency}, ${r.statistic}`);
    const figures = metrics
      .filter(([key]) => r[key])
      .map(([key, label]) => Dom.make("div", {}, `${label}: `, Dom.make("b", {}, r[key])));
    return Dom.make(
      "tr",
      {},
      Dom.make("th", { scope: "row" }, `${r.prompt_tokens} in, ${r.output_tokens} out${depth}`, load),
      Dom.make("td", {}, ...figures),
    );
  });
  const table = Dom.make("table", {}, Dom.make("thead", {}, head), Dom.make("tbody", {}, ...rows));
  const setup = `${names["model.name"]} ${names["model.quantization"]} on ${names["hardware.device"]}, ${names["runtime.name"]}`;
  return [
    Dom.make("p", {}, `The signed figures, for ${setup}:`),
    Dom.make(
      "div",
      { class: "scroll", role: "region", tabindex: "0", "aria-label": `Signed figures for ${setup}` },
      table,
    ),
  ];
}

/** @param {string[]} unread */
async function show(unread) {
  const dropped = [...files].map(([name, bytes]) => ({ name, bytes }));
  const { notes, runs } = await DroppedFiles.judge(dropped, SiteTrust);
  Dom.get("held", HTMLElement).textContent = files.size > 0 ? `Held: ${[...files.keys()].join(", ")}` : "";
  clear.hidden = files.size === 0;
  // A failure comes first, so that it is not missed beneath another file's pass.
  const failed = (/** @type {(typeof runs)[number]} */ { findings }) => Number(findings[0].state === "bad");
  runs.sort((a, b) => failed(b) - failed(a));
  outcome.replaceChildren(
    ...[...unread, ...notes].map((note) => notice("warn", note)),
    ...runs.flatMap(({ name, title, findings, run }) => [
      Dom.make("h2", {}, `${title} `, Dom.make("small", {}, name)),
      ...findings.map(({ state, text }) => notice(state, text)),
      ...(run ? signedFigures(run) : []),
    ]),
  );
}

/** @param {File[]} added */
async function take(added) {
  const unread = [];
  for (const file of added) {
    const buffer = file.size <= MAX_FILE_BYTES && (await file.arrayBuffer().catch(() => undefined));
    if (buffer) files.set(file.name, new Uint8Array(buffer));
    else unread.push(`${file.name} was not read: it must be a file of at most 16 MiB.`);
  }
  await show(unread);
}

/** @param {FileList | null | undefined} list */
function add(list) {
  const added = [...(list ?? [])];
  queue = queue.then(() => take(added));
}

const obstacle = typeof SiteTrust === "undefined" ? "The site's keys did not load." : Signature.unavailable;
if (obstacle) {
  input.disabled = true;
  outcome.append(notice("warn", `${obstacle} Use the command line.`));
}
input.addEventListener("change", () => {
  add(input.files);
  input.value = ""; // so that choosing a mended file again is a change
});
clear.addEventListener("click", () => {
  queue = queue.then(() => {
    files.clear();
    return show([]);
  });
  input.focus();
});
// A file dropped beside the zone would otherwise replace the page.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  if (!input.disabled) add(event.dataTransfer?.files);
});

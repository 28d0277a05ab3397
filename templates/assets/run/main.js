/** The button on a run's page: checks the signature, then the figures shown against the signed bytes. */
import "../lib/copy.js";
import * as Dom from "../lib/dom.js";
import * as Signature from "../verify/signature.js";
import * as SignedRun from "../verify/signed-run.js";

const section = document.getElementById("check"); // a keyless run has none
const { run: encodedRun = "", bundle = "", key = "" } = section?.dataset ?? {};

/** Every marked value, and each number in the results' figure and length cells that no mark covers. */
function shownValues() {
  /** @type {[string, string][]} */
  const shown = [];
  for (const element of document.querySelectorAll("[data-field]")) {
    shown.push([element.getAttribute("data-field") ?? "", element.textContent ?? ""]);
  }
  for (const cell of document.querySelectorAll("table.results td:is(.num, :first-child)")) {
    const rest = /** @type {Element} */ (cell.cloneNode(true));
    for (const marked of rest.querySelectorAll("[data-field]")) marked.remove();
    if (/\d/.test(rest.textContent ?? "")) shown.push(["results", (rest.textContent ?? "").trim()]);
  }
  return shown;
}

/** @returns {Promise<{ good: boolean, lines: string[] }>} */
async function check() {
  const bytes = Signature.fromBase64(encodedRun);
  const pem = `-----BEGIN PUBLIC KEY-----${key}`;
  const { verdict } = await Signature.check(bytes, atob(bundle), [pem]);
  if (verdict !== "valid") return { good: false, lines: [Signature.meanings[verdict]] };

  const run = SignedRun.read(bytes);
  const id = (await Signature.digest(bytes)).slice(0, 12);
  const addressed = /([\da-f]{12})(\.html)?$/.exec(location.pathname)?.[1] ?? id;
  const faults = SignedRun.differences(run, shownValues());
  if (addressed !== id) faults.unshift(`This is the address of run ${addressed}, but the signed file is run ${id}.`);
  const signed = `Run ${id} names ${run.signer} as its signer, and was signed with key ${await Signature.fingerprint(pem)}.`;
  if (faults.length > 0) return { good: false, lines: ["This page differs from the signed file.", ...faults] };
  return {
    good: true,
    lines: [
      "The signature is valid, and the figures shown are the signed ones.",
      signed,
      "Compared: every figure, length, concurrency and statistic under Results, and the model, quantization, device and runtime under Disclosure.",
    ],
  };
}

async function showCheck() {
  const outcome = Dom.get("check-outcome", HTMLElement);
  const { good, lines } = await check().catch((error) => ({
    good: false,
    lines: [Signature.unavailable || `What this page holds of the run is damaged: ${error.message}`],
  }));
  outcome.className = `notice ${good ? "good" : "bad"}`;
  outcome.replaceChildren(
    Dom.make("p", {}, Dom.make("b", {}, good ? "Passed. " : "Failed. "), lines[0]),
    ...lines.slice(1).map((line) => Dom.make("p", {}, line)),
  );
}

if (section) {
  Dom.get("check-button", HTMLButtonElement).addEventListener("click", showCheck);
  section.hidden = false;
}

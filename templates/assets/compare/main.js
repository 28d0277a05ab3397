/** Compare's page: measured runs named by ?with=, or devices side by side. */
import { get } from "../lib/dom.js";
import { ready } from "../lib/estimator.js";
import * as Form from "../lib/form.js";
import * as Fields from "../tools/fields.js";
import * as Page from "../tools/page.js";
import * as Records from "../tools/records.js";
import * as CompareDevices from "./devices.js";
import * as ComparePicker from "./picker.js";
import * as CompareRuns from "./runs.js";

const query = new URLSearchParams(location.search);
const asked = query.get("view")?.trim().toLowerCase();
const view = asked === "runs" || (asked !== "devices" && query.has("with")) ? "runs" : "devices";
if (asked && asked !== view) {
  Form.notice("Part of this link could not be used (view), so a default stands in for it.");
  Form.remember({ view: null });
}
get(`${view}-tab`, HTMLAnchorElement).setAttribute("aria-current", "page");

async function compareDevices() {
  const form = get("devices", HTMLFormElement);
  const known = await ready();
  Fields.fillLists(form, known);
  Fields.defaultToYourMachine(form);
  const [first, second] = ["device", "device2"].map((name) => Fields.control(form, name));
  // The reader's machine is not set against itself.
  if (known.names.findMachine(first.value).device === known.names.findMachine(second.value).device)
    second.value = first.getAttribute("value") ?? "";
  Fields.respell(known, form, CompareDevices.SUFFIXES);
  form.hidden = false;
  Fields.reveal(form);
  Form.bind(form, {
    others: ["view", "machine"],
    change: (state) => Page.answer(() => (state.valid ? CompareDevices.answer(known, state) : Page.UNANSWERED)),
  });
}

function compareRuns() {
  get("runs", HTMLElement).hidden = false;
  /** @param {string[]} ids */
  function choose(ids) {
    Page.answer(async () => {
      const distinct = [...new Set(ids.map((id) => id.trim().toLowerCase()).filter(Boolean))];
      const taken = distinct.slice(0, ComparePicker.MOST);
      const found = await Promise.all(taken.map(Records.find));
      const missing = taken.filter((_, i) => !found[i]).map((id) => id.replace(/^(.{40}).+$/su, "$1…"));
      if (missing.length > 0)
        Form.notice(`Part of this link could not be used: this site has no ${missing.join(" or ")}.`);
      if (distinct.length > taken.length)
        Form.notice(`Up to four can be compared, so the first four of ${distinct.length} are.`);
      const subjects = found.filter((subject) => subject !== undefined);
      return {
        ...(await CompareRuns.answer(subjects)),
        async shown() {
          const pairs = subjects.map(({ id }) => ["with", id]);
          history.replaceState(null, "", `?${new URLSearchParams(pairs.length > 0 ? pairs : { view })}`);
          await showChoice(subjects);
        },
      };
    });
  }

  const showChoice = ComparePicker.bind(choose);
  choose(query.getAll("with"));
}

if (view === "devices") Page.start(compareDevices);
else compareRuns();

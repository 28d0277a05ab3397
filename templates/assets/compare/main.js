/** Compare's page: measured runs named by ?with=, or devices side by side. */

import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Records from "../tools/records.js";
import * as ToolView from "../tools/view.js";
import * as CompareDevices from "./devices.js";
import * as ComparePicker from "./picker.js";
import * as CompareRuns from "./runs.js";

const { get } = Dom;
const query = new URLSearchParams(location.search);
const asked = query.get("view")?.trim().toLowerCase();
const view = asked === "runs" || (asked !== "devices" && query.has("with")) ? "runs" : "devices";
if (asked && asked !== view) {
  Form.notice("Part of this link could not be used (view), so a default stands in for it.");
  Form.remember({ view: null });
}
get(`${view}-tab`, HTMLAnchorElement).setAttribute("aria-current", "page");
get(view, HTMLElement).hidden = false;

function compareDevices() {
  const form = get("devices", HTMLFormElement);
  ToolView.fillLists(form);
  Form.bind(form, {
    others: ["view"],
    change: (state) => ToolView.answer(() => (state.valid ? CompareDevices.answer(state) : ToolView.UNANSWERED)),
  });
  ToolView.unfold(form);
}

function compareRuns() {
  /** @param {string[]} ids */
  function choose(ids) {
    ToolView.answer(async () => {
      const distinct = [...new Set(ids.map((id) => id.trim().toLowerCase()).filter(Boolean))];
      const taken = distinct.slice(0, ComparePicker.MOST);
      const found = await Promise.all(taken.map(Records.find));
      const missing = taken.filter((_, i) => !found[i]).map((id) => id.replace(/^(.{40}).+$/su, "$1…"));
      if (missing.length > 0)
        Form.notice(`Part of this link could not be used: this site has no ${missing.join(" or ")}.`);
      if (distinct.length > taken.length)
        Form.notice(`Up to four can be compared, so the first four of ${distinct.length} are.`);
      const subjects = found.filter((subject) => subject !== undefined);
      const answer = CompareRuns.answer(subjects);
      return {
        ...answer,
        async shown() {
          const pairs = subjects.map(({ id }) => ["with", id]);
          history.replaceState(null, "", `?${new URLSearchParams(pairs.length > 0 ? pairs : { view })}`);
          await Promise.all([showChoice(subjects), answer.shown?.()]);
        },
      };
    });
  }

  const showChoice = ComparePicker.bind(choose);
  choose(query.getAll("with"));
}

if (view === "devices") compareDevices();
else compareRuns();

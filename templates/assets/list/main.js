/** Filters the list of models, or of devices. Until the reader asks for more, it shows the rows that lead. */
import { arrange, get } from "../lib/dom.js";
import * as Form from "../lib/form.js";
import { searchOf } from "../names/search.js";
import { once } from "../names/words.js";

const list = get("list", HTMLTableSectionElement);
const rows = [...list.rows];
const leading = rows.filter((row) => "leads" in row.dataset);
const search = once(() => searchOf(rows, (row) => [[row.cells[0].textContent ?? ""], [row.dataset.words ?? ""]]));

Form.bind(get("filters", HTMLFormElement), {
  change(state) {
    const text = state.text("q");
    const unfiltered = state.checked("all") || leading.length === 0 ? rows : leading;
    const shown = text ? search()(text) : unfiltered;
    arrange(list, shown);
    get("all-label", HTMLElement).hidden = Boolean(text) || leading.length === 0;
    get("count", HTMLElement).textContent = `${shown.length || "None"} of ${rows.length}.`;
  },
});

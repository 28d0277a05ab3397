/** Makes the grid one stop for Tab, within which the arrow keys, Home and End move. */

/** @type {Record<string, [down: number, right: number]>} */
const STEPS = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** @type {(place: number, places: ArrayLike<unknown>) => number} */
const within = (place, places) => Math.min(Math.max(place, 0), places.length - 1);

/**
 * Returns the function to call after the cells have changed.
 * @param {HTMLTableElement} table
 */
export function oneTabStop(table) {
  /** @param {Element | null} [stop] */
  function keep(stop = table.querySelector('a[tabindex="0"]') ?? table.querySelector("tbody td a")) {
    for (const link of table.querySelectorAll('a:not([tabindex="-1"])')) link.setAttribute("tabindex", "-1");
    stop?.setAttribute("tabindex", "0");
  }

  table.addEventListener("focusin", ({ target }) => keep(/** @type {Element} */ (target)));
  table.addEventListener("keydown", (event) => {
    const cell = /** @type {HTMLTableCellElement} */ (/** @type {Element} */ (event.target).closest("td, th"));
    if (!Object.hasOwn(STEPS, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = STEPS[event.key];
    const rows = [...table.rows].filter((row) => row.querySelector("a"));
    const { cells } = rows[within(rows.findIndex((row) => row.contains(cell)) + down, rows)];
    cells[within(cell.cellIndex + right, cells)].querySelector("a")?.focus();
  });
  keep();
  return keep;
}

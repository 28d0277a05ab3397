/** Finds and makes elements. Text goes in as text, never as markup. */

/**
 * The element with that id, which must be of that kind.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function get(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} with id ${id}`);
  return element;
}

/**
 * A new element: make("a", { href }, "text", child).
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * The contents of the JSON script tag with that id.
 * @param {string} id
 */
export function data(id) {
  return JSON.parse(get(id, HTMLScriptElement).text);
}

/**
 * Makes these the children, leaving in place those that already are, so that they need no new layout.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const kept = new Set(children);
  for (const old of [...parent.children]) if (!kept.has(old)) old.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

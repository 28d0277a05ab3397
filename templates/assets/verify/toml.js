/**
 * Reads TOML, so that a page can hold its figures against the signed bytes
 * themselves. Dates stay text. It is not a validator: the build has the strict
 * reader. No DOM.
 */

/** @typedef {Record<string, any>} Table */

const MAX_DEPTH = 8;
const SPACE = /[ \t]*/y;
const BLANK = /(?:\s+|#[^\n]*)*/y;
const LINE_END = /[ \t]*(?:#[^\n]*)?(?:\r?\n|$)/y;
const BARE_KEY = /[\w-]+/y;
const STRING =
  /"""(?:[^"\\]|\\[\s\S]|"{1,2}(?!"))*"{3,5}|'''(?:[^']|'{1,2}(?!'))*'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'/y;
const DATE = /(?:\d{4}-\d\d-\d\d(?:[Tt ]\d\d:[\d:.Zz+-]+)?|\d\d:\d\d[\d:.]*)/y;
const WORD = /[\w.+-]+/y;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|[ \t]*\r?\n\s*|([\s\S]))/g;
/** @type {Record<string, string>} */
const ESCAPED = { b: "\b", t: "\t", n: "\n", f: "\f", r: "\r", e: "\x1b" };

/** A table has no prototype, so no key can mean anything to JavaScript. @returns {Table} */
const newTable = () => Object.create(null);

/** @param {string} token */
function unquote(token) {
  const quotes = /^("""|''')/.test(token) ? 3 : 1;
  const text = token.slice(quotes, -quotes).replace(/^\r?\n/, "");
  if (token[0] === "'") return text;
  return text.replace(ESCAPE, (_, x, u, long, letter = "") => {
    const code = x ?? u ?? long;
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (ESCAPED[letter] ?? letter);
  });
}

class Reader {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  /** @param {string} expected @returns {never} */
  fail(expected) {
    throw new SyntaxError(`line ${this.text.slice(0, this.at).split("\n").length}: expected ${expected}`);
  }

  /** Steps over a text or a sticky pattern, and returns it if it is next. @param {string | RegExp} what */
  take(what) {
    if (what instanceof RegExp) what.lastIndex = this.at;
    const found =
      what instanceof RegExp ? what.exec(this.text)?.[0] : this.text.startsWith(what, this.at) ? what : undefined;
    this.at += found?.length ?? 0;
    return found;
  }

  /** @param {string} text */
  expect(text) {
    if (!this.take(text)) this.fail(text);
  }

  key() {
    const parts = [];
    do {
      this.take(SPACE);
      const quoted = this.take(STRING);
      parts.push(quoted ? unquote(quoted) : (this.take(BARE_KEY) ?? this.fail("a key")));
      this.take(SPACE);
    } while (this.take("."));
    return parts;
  }

  /** The table at a dotted path; in a list of tables, the last. @param {Table} table @param {string[]} path */
  descend(table, path) {
    return path.reduce((outer, part) => {
      outer[part] ??= newTable();
      const inner = Array.isArray(outer[part]) ? outer[part].at(-1) : outer[part];
      return typeof inner === "object" ? inner : this.fail(`${part} to be a table`);
    }, table);
  }

  /** @param {Table} table @param {number} depth */
  assignment(table, depth) {
    const path = this.key();
    const last = path.pop() ?? "";
    const target = this.descend(table, path);
    if (last in target) this.fail(`${last} only once`);
    this.expect("=");
    this.take(SPACE);
    target[last] = this.value(depth);
  }

  /** @param {string} end @param {() => void} item */
  list(end, item) {
    for (this.take(BLANK); !this.take(end); this.take(BLANK)) {
      item();
      this.take(BLANK);
      if (!this.take(",") && !this.text.startsWith(end, this.at)) this.fail(end);
    }
  }

  /** @param {number} depth @returns {unknown} */
  value(depth) {
    if (depth > MAX_DEPTH) this.fail("less nesting");
    if (this.take("[")) {
      /** @type {unknown[]} */
      const items = [];
      this.list("]", () => items.push(this.value(depth + 1)));
      return items;
    }
    if (this.take("{")) {
      const table = newTable();
      this.list("}", () => this.assignment(table, depth + 1));
      return table;
    }
    const quoted = this.take(STRING);
    return quoted ? unquote(quoted) : (this.take(DATE) ?? this.word());
  }

  word() {
    const word = this.take(WORD)?.replaceAll("_", "") ?? "";
    if (word === "true" || word === "false") return word === "true";
    const number = word ? Number(word) : Number.NaN;
    if (!Number.isFinite(number)) this.fail("a value");
    return /^\d+$/.test(word) && !Number.isSafeInteger(number) ? word : number;
  }

  /** @param {Table} top @param {boolean} isList */
  header(top, isList) {
    const path = this.key();
    this.expect(isList ? "]]" : "]");
    if (isList) {
      const parent = this.descend(top, path.slice(0, -1));
      const last = path[path.length - 1];
      parent[last] ??= [];
      if (!Array.isArray(parent[last])) this.fail(`${last} to be a list of tables`);
      parent[last].push(newTable());
    }
    return this.descend(top, path);
  }
}

/** Throws a SyntaxError that names the line. @param {string} text */
export function parse(text) {
  const reader = new Reader(text);
  const top = newTable();
  let table = top;
  for (reader.take(BLANK); reader.at < text.length; reader.take(BLANK)) {
    if (reader.take("[")) table = reader.header(top, reader.take("[") !== undefined);
    else reader.assignment(table, 0);
    if (reader.take(LINE_END) === undefined) reader.fail("the end of the line");
  }
  return top;
}

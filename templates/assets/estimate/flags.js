/** Writes settings as a command and reads one back, by the table of internal/command. No DOM. */
import { commandPatterns, commandTidying, programs } from "go:estimate";

/** @typedef {Record<string, string>} Settings */
/** @typedef {{program: CommandProgram, settings: Settings, unknown: string[]}} Line */

const is = Object.fromEntries(Object.entries(commandPatterns).map(([name, source]) => [name, new RegExp(source)]));

/** @param {string} runtime */
export const programOf = (runtime) => programs.find((p) => p.runtime === runtime);

/** @type {(program: CommandProgram, name: string) => CommandProgram["flags"][number] | undefined} */
const named = (program, name) => program.flags.find(({ names }) => names.includes(name));

/** @param {string} word */
const quoted = (word) => (/^[\w./:,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

/**
 * The line that states the settings, or else the one that the program can't state.
 * @param {CommandProgram} program
 * @param {Settings} settings
 */
export function write({ start, flags }, settings) {
  const left = new Map(Object.entries(settings).filter(([, value]) => value));
  const words = [start.replace("{model}", () => quoted(settings.model ?? ""))];
  if (words[0] !== start) left.delete("model");
  const variables = [];
  for (const { setting, names, means, values } of flags) {
    const value = left.get(setting);
    if (!value || (means && means !== value) || (values && !values.includes(value))) continue;
    if (means) words.push(names[0]);
    else if (names[0].startsWith("-")) words.push(names[0], quoted(value));
    else variables.push(`${names[0]}=${quoted(value)}`);
    left.delete(setting);
  }
  const [refused = ""] = [...left.keys()].sort();
  return { line: refused ? "" : [...variables, ...words].join(" "), refused };
}

const QUOTES = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\([" ])/g;
const WORD = String.raw`(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|\\.|[^\s'"\\;&|<>()])+`;
const TOKEN = new RegExp(String.raw`#.*|\d?[<>]+&?\s*[^\s;&|]*|([;&|\n])|(${WORD})|(\S)`, "g");

/**
 * The words of each command, without their quotes. It expands nothing, and gives nothing if a quote is left open.
 * @param {string} typed
 */
function split(typed) {
  const text = commandTidying.reduce((so, [pattern, by]) => so.replace(new RegExp(pattern, "g"), by), typed);
  /** @type {string[][]} */
  const commands = [[]];
  for (const [, end, word, stray] of text.matchAll(TOKEN)) {
    if (stray) return undefined;
    if (end) commands.push([]);
    if (word)
      commands[commands.length - 1].push(
        word.replace(QUOTES, (_, single, double, escaped) => single ?? double?.replaceAll('\\"', '"') ?? escaped),
      );
  }
  return commands;
}

/** @param {string[]} words */
function programIn(words) {
  /** @type {{program: CommandProgram, rest: string[]} | undefined} */
  let found;
  for (const [i, word] of words.entries()) {
    const isValue = (found && named(found.program, words[i - 1])) || words[i - 1] === "--name";
    const program = programs.find(({ pattern }) => new RegExp(pattern).test(word));
    if (program && !isValue) found = { program, rest: words.slice(i + 1) };
  }
  return found && !["bench", "pull", "ps", "list"].includes(found.rest[0]) ? [found] : [];
}

/** @param {Line} line @param {string[]} words */
function readArguments({ program, settings, unknown }, words) {
  for (let i = 0; i < words.length; i++) {
    if (!is.flag.test(words[i])) {
      if (program.start.includes("{model}") && !settings.model && !is.verb.test(words[i])) settings.model = words[i];
      continue;
    }
    const [name, joined] = words[i].split(/=(.*)/s);
    const flag = named(program, name.replaceAll("_", "-"));
    const value = joined ?? flag?.means ?? (i + 1 < words.length && !is.flag.test(words[i + 1]) ? words[++i] : "on");
    if (!flag) unknown.push(...(unknown.includes(name) ? [] : [name]));
    else if (flag.setting === "tensors_on_host" && settings[flag.setting]) settings[flag.setting] += `,${value}`;
    else settings[flag.setting] = value;
  }
}

/**
 * Finds a server's command in a text, behind any variables, sudo or docker run. A text is the reason why it can't.
 * @param {string} text
 * @returns {Line | string}
 */
export function read(text) {
  const commands = split(text);
  if (!commands) return "has a quote or a bracket that is not closed";
  const found = commands.flatMap(programIn);
  if (found.length === 0) return "starts none of llama-server, ollama, mlx_lm.server, vllm and sglang";
  const { program } = found[0];
  /** @type {Line} */
  const line = { program, settings: {}, unknown: [] };
  for (const word of commands.flat()) {
    const [, name = "", value] = is.variable.exec(word) ?? [];
    line.settings[named(program, name)?.setting ?? ""] = value;
  }
  readArguments(
    line,
    found.flatMap((each) => (each.program === program ? each.rest : [])),
  );
  for (const [setting, pattern] of Object.entries({
    speculative: is.method,
    draft_tokens: is.drafted,
    draft_model: is.drafter,
  })) {
    const [, value] = pattern.exec(line.settings.speculative_config ?? "") ?? [];
    if (value) line.settings[setting] = value;
  }
  delete line.settings[""];
  return line;
}

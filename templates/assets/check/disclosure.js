/** What to ask of a claim that leaves things out. */
import { make } from "../lib/dom.js";

/** The question to ask for each of the ten items of a full disclosure that the claim lacks. @param {Record<string, string>} c */
function questions(c) {
  /** @type {[stated: unknown, question: string][]} */
  const items = [
    [c.model, "Which model exactly, at which size?"],
    [c.device, "On which device, how many of them, and with any CPU offload?"],
    [c.quantization, "In which quantization?"],
    [c.runtime, "Which runtime and version, and with speculative decoding or without?"],
    [
      c.prompt && c.cache,
      c.prompt ? "Was any of the prompt cached?" : "How long was the prompt, and was any of it cached?",
    ],
    [c.output, "How many tokens came out?"],
    [c.sampling, "With which sampling settings?"],
    [
      c.users && (!c.speed || c.users === "1"),
      c.users ? "Is the figure per user, or the total?" : "How many requests ran at once?",
    ],
    [c.warmup, "Was the server warmed up first?"],
    [c.statistic && c.samples, "Is it a mean, a median or the best run, and of how many?"],
  ];
  return items.filter(([stated]) => !stated).map(([, question]) => question);
}

/** @param {Record<string, string>} claim */
export function questionsToAsk(claim) {
  const open = questions(claim);
  if (open.length === 0) return make("p", {}, "It states all 10 items of a full disclosure.");
  const summary = make(
    "summary",
    {},
    `It states ${10 - open.length} of the 10 items of a full disclosure. What to ask`,
  );
  return make("details", { id: "questions" }, summary, make("ul", {}, ...open.map((q) => make("li", {}, q))));
}

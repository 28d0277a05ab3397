/** What an examined figure shows, in the terms by which the table of causes is read. No DOM. */
import { usual } from "go:estimate";

/** @typedef {import("./check.js").Finding} Finding */
/**
 * @typedef {object} Examination
 * @property {Estimates} known
 * @property {Stated} stated
 * @property {Record<string, string>} flags What a command sets, by the setting's name.
 * @property {string[]} unknown Its other flags.
 * @property {PredictQuestion} question At the usual settings.
 * @property {Partial<Inputs>} settings Those that were stated.
 * @property {Prediction} prediction
 * @property {Prediction | null} asSet
 * @property {Finding[]} findings
 * @property {Finding} [lead]
 * @property {number} [asTotal] The users whose total would be the figure.
 */

/** The weights are a judgement. From FITS on, a cause would by itself give the figure. */
export const [CERTAIN, STATED, LIKELY, FITS, POSSIBLE, UNLIKELY] = [100, 90, 75, 55, 40, 20];
/** A setting that costs less than this share of the speed is no cause. */
const NOTABLE = 0.05;
const DEPTHS = [4096, 8192, 16384, 32768, 65536, 131072];

/** @param {Examination} x */
export function symptomsOf(x) {
  const { known, stated, question, prediction: a, findings, lead } = x;
  const of = (/** @type {string} */ metric) => findings.find((f) => f.metric === metric);
  const [decode, prefill, wait] = ["decode", "prefill", "ttft"].map(of);
  const slow = lead?.verdict === "slower" ? lead : undefined;
  const stream = decode?.verdict === "slower" ? decode : undefined;
  const changed = (/** @type {Partial<PredictQuestion>} */ change) =>
    known.figures({ ...question, ...change }).prediction;
  /** @param {Partial<PredictQuestion>} change @param {Finding} f */
  const withChange = (change, f) =>
    changed(change)?.[f.metric === "ttft" ? "ttft_ms" : /** @type {const} */ (`${f.metric}_tps`)];
  const explains = (/** @type {Partial<PredictQuestion>} */ change) => {
    const range = stream && withChange(change, stream);
    return range && stream && range.low <= stream.value && range.value < stream.low;
  };
  const { case: c, memory } = a;
  const room = (Number(stated.window) || c.model.max_context || Infinity) - c.context_depth;
  const wholeRate = a.ttft_ms && a.total_ms ? (1000 * c.output_tokens) / a.total_ms.value : Infinity;
  const runtime = known.tables.runtimes.find(({ name }) => name === c.runtime);
  /** A slow figure on a card that should hold the whole model. */
  const onCard = slow && c.device.kind === "gpu" && !a.offload;
  const windowed =
    onCard && stated.window ? changed({ server_context: Number(stated.window), quantization: c.quantization.id }) : a;
  return {
    ...{ ...x, a, c, slow, stream, runtime, onCard },
    high: lead?.verdict === "faster" || lead?.verdict === "impossible" ? lead : undefined,
    backend: stated.backend || c.backend,
    slowPrefill: prefill?.verdict === "slower",
    soundPrefill: prefill?.verdict === "normal",
    longWait: wait?.verdict === "slower" ? wait : undefined,
    /** The share of the card that the model takes, with any stated window. */
    filled: memory.usable_gib > 0 ? (windowed ?? a).memory.needed_gib / memory.usable_gib : 0,
    /** Under half of what is normal, for one user. */
    farOff:
      slow && c.concurrency === 1 && (slow.metric === "ttft" ? slow.high / slow.value : slow.value / slow.low) <= 0.5,
    mayOffload: slow && c.device.kind !== "cpu" && !a.offload && decode?.verdict !== "normal",
    /** The setup as Ollama would choose it by itself. */
    managed: onCard && c.runtime === usual.managed && !stated.window ? changed({ command: "ollama serve" }) : undefined,
    depth: DEPTHS.find((d) => d <= room && explains({ context_depth: c.context_depth + d })),
    wider: !stated.quantization && ["Q8_0", "F16"].find((quantization) => explains({ quantization })),
    wholeRate:
      stream && wholeRate < stream.low && Math.abs(stream.value / wholeRate - 1) <= 3 * NOTABLE ? wholeRate : 0,
    /** The weight of a stated setting, which grows with what it costs. It must account for much of the gap. */
    cost(/** @type {keyof Inputs} */ name) {
      const range = slow && x.settings[name] && withChange({ [name]: x.settings[name] }, slow);
      if (!range || !slow?.range) return false;
      const [kept, reached] =
        slow.metric === "ttft"
          ? [slow.range.value / range.value, range.high / slow.value]
          : [range.value / slow.range.value, slow.value / range.low];
      return kept < 1 - NOTABLE && reached > 1 / 3 && STATED - kept;
    },
  };
}

/** The planner's answer to "What does it cost?" The site ships no prices. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Cost from "../tools/cost.js";
import * as Measured from "../tools/measured.js";
import * as Outlook from "../tools/outlook.js";
import * as ToolView from "../tools/view.js";

const { make } = Dom;
const { small, strong, note, term, link } = ToolView;
const LISTED = 40;

/**
 * The reader's figures, and where they leave one blank, the run's.
 * @param {FormState} state
 * @param {Asked} asked
 * @param {number} throughput
 * @param {Subject["stated"]} stated
 */
function inputsOf(state, asked, throughput, stated) {
  const own = (/** @type {string} */ name) => state.number(name);
  // A run's price stands in only for a reader who gave none, and a rent replaces a purchase.
  const priced = !Number.isNaN(own("price")) || !Number.isNaN(own("hourly"));
  const borrowed = {
    watts: Number.isNaN(own("watts")) ? stated?.watts : undefined,
    hourly: priced ? undefined : stated?.hourly,
    price: priced || stated?.hourly ? undefined : stated?.price,
  };
  const inputs = {
    throughput,
    prompt: asked.prompt,
    output: asked.output,
    busy: own("busy") / 100,
    success: own("success") / 100,
    price: borrowed.price ?? own("price"),
    years: own("years"),
    hourly: borrowed.hourly ?? own("hourly"),
    watts: borrowed.watts ?? own("watts"),
    idleWatts: own("idle_watts"),
    electricity: own("electricity"),
    apiInput: own("api_input"),
    apiOutput: own("api_output"),
    apiSuccess: own("api_success") / 100,
  };
  return { inputs, borrowed };
}

/** @param {ReturnType<typeof Cost.work>} cost */
function breakEvenText({ breakEven, capacity }) {
  if (Number.isNaN(breakEven)) return "";
  if (breakEven === 0) return "It costs no more than the API from the first task.";
  if (!Number.isFinite(breakEven)) return "It never breaks even: a task's electricity alone costs as much as the API.";
  const tasks = `${Numfmt.text(breakEven)} useful tasks a day`;
  if (breakEven > capacity)
    return `It never breaks even: that would take ${tasks}, and it can do ${Numfmt.text(capacity)}.`;
  return `It breaks even with the API at ${tasks}, which keeps it busy ${Numfmt.text((100 * breakEven) / capacity)}% of the time.`;
}

/** What the figures leave out. @param {Parameters<typeof Cost.work>[0]} x */
function gaps(x) {
  const blank = Number.isNaN;
  return [
    blank(x.price) && blank(x.hourly) ? "the hardware's price" : "",
    blank(x.watts + x.electricity) && blank(x.hourly) ? "electricity" : "",
    blank(x.apiInput) !== blank(x.apiOutput) ? `the API's ${blank(x.apiInput) ? "input" : "output"} price` : "",
  ].filter(Boolean);
}

/**
 * @param {FormState} state
 * @param {Asked} asked Its model and quantization may be empty, for any.
 * @param {{ subjects: Subject[], omitted: number }} found
 * @returns {Answer}
 */
export function answer(state, asked, { subjects }) {
  const measured = subjects
    .map((subject) => Outlook.measured(subject, asked))
    .filter((speeds) => speeds.aggregate || (speeds.decode && speeds.ttft))
    .map((speeds) => Outlook.complete(speeds, Outlook.askedOf(/** @type {Subject} */ (speeds.subject), asked)))
    .sort((a, b) => Number(b.aggregate?.value) - Number(a.aggregate?.value));
  const settled = Outlook.settled(asked, subjects);
  const named = subjects.find((s) => s.id === state.text("setup"));
  const chosen =
    measured.find((speeds) => speeds.subject === named) ??
    (named && Outlook.complete(Outlook.measured(named, asked), Outlook.askedOf(named, asked))) ??
    measured.at(0) ??
    Outlook.of(settled, subjects);
  const { subject, aggregate } = chosen;
  const title = subject ? `${subject.title} (${subject.detail})` : ToolView.title(settled);
  const typed = state.number("throughput");
  const throughput = typed || aggregate?.value;
  const rows = measured.slice(0, LISTED).map((speeds) => {
    const other = /** @type {Subject} */ (speeds.subject);
    const { perMillion } = Cost.work(inputsOf(state, asked, Number(speeds.aggregate?.value), other.stated).inputs);
    return [
      ToolView.name(other),
      ToolView.cell(speeds.aggregate, "aggregate"),
      Number.isNaN(perMillion) ? "–" : make("span", { class: "derived" }, `≈${Numfmt.text(perMillion)}`),
      speeds === chosen && !typed
        ? "shown above"
        : ToolView.button(
            "Use",
            () => state.set({ setup: other.id, throughput: "" }),
            `Use ${other.title}, ${other.detail}`,
          ),
    ];
  });
  const others = rows.some((row) => row[3] !== "shown above")
    ? [
        make("h2", {}, `Setups measured with ${Measured.usersText(asked.users)}`),
        ToolView.table("Setups", ["Setup", ToolView.metricHead("aggregate"), "Per million tokens", "Details"], rows),
      ]
    : [];
  if (!throughput) {
    const why =
      chosen.prediction?.fits === false
        ? chosen.prediction.basis
        : "No run has these lengths and users, and it can't be predicted.";
    return {
      tone: "warn",
      verdict: [strong(`No throughput for ${title}.`), ` ${why} Enter your own throughput, or change the setup.`],
      body: others,
    };
  }

  const { inputs, borrowed } = inputsOf(state, asked, throughput, typed ? undefined : subject?.stated);
  const cost = Cost.work(inputs);
  const guessed = !typed && !aggregate?.figure;
  /** @param {keyof typeof cost} key @param {string} needs @param {string} [unit] @returns {Content[]} */
  const own = (key, needs, unit = "") => {
    if (Number.isNaN(cost[key])) return [make("span", { class: "muted" }, `needs ${needs}`)];
    if (!guessed || !aggregate || key === "perHour")
      return [make("span", { class: "derived" }, `≈${Numfmt.text(cost[key])}${unit}`)];
    const ends = [aggregate.low, aggregate.high]
      .map((speed) => Cost.work({ ...inputs, throughput: speed })[key])
      .sort((a, b) => a - b);
    return [
      make("span", { class: "predicted" }, `~${Numfmt.text(cost[key])}${unit}`),
      small(`predicted, ${ends.map(Numfmt.text).join(" to ")}`),
    ];
  };
  const api = (/** @type {number} */ value) =>
    Number.isNaN(value) ? make("span", { class: "muted" }, "needs an API price") : Numfmt.text(value);
  const stated = subject?.stated;
  const fromRun = [
    borrowed.watts && `${borrowed.watts} W`,
    borrowed.price && `a price of ${borrowed.price} ${stated?.currency}`,
    borrowed.hourly && `${borrowed.hourly} ${stated?.currency} an hour`,
  ].filter(Boolean);
  const missing = gaps(inputs);
  const priced = !Number.isNaN(cost.perMillion);
  return {
    tone: priced ? "" : "warn",
    verdict: [
      strong(
        priced
          ? `${guessed ? "Predicted: about" : "About"} ${Numfmt.text(cost.perMillion)} per million output tokens, and ${Numfmt.text(cost.perTask)} per useful task.`
          : "Enter a price: to buy, to rent or for electricity. This site ships none.",
      ),
      ` ${breakEvenText(cost)} `,
      ...(typed || !aggregate
        ? [`That is at your ${Numfmt.text(throughput)} tok/s.`]
        : [
            `${title} gives ${guessed ? "a predicted " : ""}`,
            ToolView.value(aggregate, "aggregate"),
            " tok/s in all.",
          ]),
      priced && missing.length > 0 ? ` Not counted: ${ToolView.listText(missing)}.` : "",
    ],
    body: [
      ToolView.table(
        "Costs",
        ["In your currency", "Your machine", "The API"],
        [
          [
            ["Per million output tokens", small("their prompts included")],
            own("perMillion", "a price"),
            api(cost.apiPerMillion),
          ],
          [
            [term("Per useful task", "cost-per-useful-task"), small("after retries")],
            own("perTask", "a price"),
            api(cost.apiPerTask),
          ],
          ["Per hour, busy or not", own("perHour", "a price"), ""],
          ["Energy per million output tokens", own("energyPerMillion", "the power", " kWh"), ""],
          ["Energy per useful task", own("energyPerTask", "the power", " Wh"), ""],
          [["Useful tasks a day", small(`busy ${state.text("busy")}% of the time`)], own("tasksADay", ""), ""],
        ],
      ),
      ...(stated && fromRun.length > 0
        ? [
            note(
              `Where you left a blank, this uses ${fromRun.join(" and ")}, as `,
              link(`runs/${stated.run}.html`, "the run"),
              " states. Give your other prices in the same currency.",
            ),
          ]
        : []),
      note(
        "It supposes that the API runs a model that answers as well, in as many tokens. Set the success rates to say otherwise.",
      ),
      ...others,
    ],
  };
}

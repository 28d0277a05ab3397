/** The page that checks a claim from elsewhere. */
(() => {
  const { make, get } = Dom;
  const { small, strong, note, tag, term, table, link, listText } = ToolView;
  const PHASES = /** @type {const} */ (["prefill", "decode", "aggregate"]);
  const LONG_PROMPT = 10000;
  const ANSWER = 500;
  const TEAM = 8;
  /** @type {Record<string, string>} */
  const TONES = { plausible: "good", stated: "good", high: "warn", partly: "warn", "not ruled out": "warn", "does not fit": "bad", impossible: "bad" };

  /** @typedef {Parameters<typeof ClaimRules.score>[0]} Claim */
  /** @typedef {{ phase: (typeof PHASES)[number], value: number, labelled: boolean }} Reading */

  const form = get("claim-form", HTMLFormElement);
  const fields = [...form.querySelectorAll("[name]")].map((control) => control.getAttribute("name") ?? "").filter((name) => name !== "claim");

  /** Each labelled figure, and an unlabelled one read in all three ways. @param {Claim} claim @returns {Reading[]} */
  const readingsOf = (claim) => [
    ...PHASES.filter((phase) => claim[phase]).map((phase) => ({ phase, value: Amount.parse(claim[phase]), labelled: true })),
    ...(claim.speed ? PHASES.map((phase) => ({ phase, value: Amount.parse(claim.speed), labelled: false })) : []),
  ];

  /** @param {Reading} reading @param {Claim} claim @returns {Content[]} */
  function meaning({ phase, value }, claim) {
    const time = (/** @type {number} */ tokens) => Figure.duration((1000 * tokens) / value);
    if (phase === "prefill") {
      const prompt = Amount.parse(claim.prompt) || LONG_PROMPT;
      return [`A ${Figure.count(prompt)}-token prompt waits about ${time(prompt)}. It says nothing of how fast the answer streams.`];
    }
    if (phase === "aggregate") {
      const users = Amount.parse(claim.users) || TEAM;
      return [`${claim.users ? "Shared by" : "If shared by"} ${Measured.usersText(users)}, each gets about ${Figure.text(value / users)} tok/s, waits included.`];
    }
    const output = Amount.parse(claim.output) || ANSWER;
    return [
      `${Figure.text(Pace.units.words.of(value))} words a second, ${time(1)} between tokens: ${Pace.feel(value)}. ${Figure.count(output)} tokens take ${time(output)} after the first. `,
      ...(value >= 1 && value <= 1000 ? [link(ToolView.address("simulate", { decode: value, label: "The claim" }), "Feel it")] : []),
    ];
  }

  /** @param {ReturnType<typeof ClaimRules.judge>} judged @param {Reading} reading @returns {Content[]} */
  function judgement({ standing, range, ceiling, users }, { phase }) {
    return [
      tag(standing, TONES[standing]),
      ...(range ? [make("small", { class: "predicted" }, `predicted ~${range.range_text}${users > 1 ? `, ${Measured.usersText(users)}` : ""}`)] : []),
      ...(ceiling > 0 ? [small(term("ceiling", phase === "prefill" ? "compute" : "memory-bandwidth"), ` ${Figure.text(ceiling)}`)] : []),
    ];
  }

  /**
   * A setup bears the claim out if every labelled figure, and some reading of an unlabelled one, is within reach.
   * @param {Reading[]} readings
   * @param {{ label: string, judged: ReturnType<typeof ClaimRules.judge>[] }[]} setups
   * @returns {[words: string, tone: string]}
   */
  function headline(readings, setups) {
    /** @param {string[]} standings */
    const bearing = (...standings) =>
      setups.flatMap(({ label, judged }) => {
        const holds = (/** @type {Reading} */ r) => standings.includes(judged[readings.indexOf(r)].standing);
        const open = readings.filter((r) => !r.labelled);
        const ways = open.filter(holds).map((r) => r.phase);
        return readings.every((r) => !r.labelled || holds(r)) && (open.length === 0 || ways.length > 0) ? { label, ways } : [];
      });
    /** @param {ReturnType<typeof bearing>} found */
    const where = (found) => {
      const [first] = found;
      const labels = found.filter(({ ways }) => ways.join() === first.ways.join()).map(({ label }) => label);
      const how = first.ways.length > 0 && first.ways.length < PHASES.length ? `, read as ${first.ways.join(" or ")}` : "";
      return `at ${listText(labels).replace(/ bits(?=,| and)/g, "")}${how}`;
    };
    const bare = readings.findIndex((r) => !r.labelled && r.phase === "decode");
    const [plausible, modest] = [bearing("plausible"), bearing("plausible", "low")];
    // A bare figure is usually meant as one user's speed, so that reading failing is the news.
    if (bare >= 0 && setups.every(({ judged }) => ["impossible", "high"].includes(judged[bare].standing))) {
      const beyond = setups.every(({ judged }) => judged[bare].standing === "impossible");
      return [`${beyond ? "Impossible" : "Higher than expected"} as one user's decode speed${modest.length > 0 ? `; possible ${where(modest)}` : ""}`, beyond ? "bad" : "warn"];
    }
    const streaming = plausible.filter(({ ways }) => ways.includes("decode"));
    if (plausible.length > 0) return [`Plausible ${where(streaming.length > 0 ? streaming : plausible)}`, "good"];
    if (modest.length > 0) return [`Believable, and lower than expected ${where(modest)}`, "good"];
    const reachable = ["plausible", "low", "not ruled out"];
    if (bearing(...reachable).length > 0) return ["Above what plain inference gives, which speculation or a cached prompt may explain", "warn"];
    const high = bearing(...reachable, "high");
    if (high.length > 0) return [`Higher than expected, though under the ceiling ${where(high)}`, "warn"];
    if (bearing(...reachable, "high", "unknown").length > 0) return ["Under the ceiling, with no prediction to set it against", "warn"];
    if (bearing(...reachable, "high", "unknown", "does not fit").length > 0) return ["It would not fit in that memory, so it needs CPU offload or a narrower quantization", "warn"];
    return ["Beyond the physical ceiling, unless speculation or a cached prompt went unmentioned", "bad"];
  }

  /** Offers the catalog's names for one that it lacks. @param {FormState} state @returns {Content[]} */
  function unknownNames(state) {
    return /** @type {const} */ ([["model", ClaimNames.models], ["device", ClaimNames.devices]]).flatMap(([field, names]) => {
      const text = state.text(field);
      if (!text || names.find(text)) return [];
      const offers = names.near(text).map(({ name }) => ToolView.button(name, () => state.set({ [field]: name })));
      return ToolView.links(`The catalog has no ${field} “${text}”.${offers.length > 0 ? " Is it one of these?" : ""}`, ...offers);
    });
  }

  /** @param {FormState} state @returns {Answer} */
  function answer(state) {
    const claim = Object.fromEntries(fields.map((name) => [name, state.text(name)]));
    const readings = readingsOf(claim);
    const setups = ClaimRules.setups(claim).map((setup) => ({ ...setup, judged: readings.map((r) => ClaimRules.judge(claim, setup.asked, r.phase, r.value)) }));
    const items = ClaimRules.score(claim);
    const count = (/** @type {string} */ standing) => items.filter((item) => item.standing === standing).length;
    const missing = ClaimRules.missingForRun(claim);
    const [words, tone] = setups.length > 0 ? headline(readings, setups) : ["It can't be judged without a model and hardware that the catalog knows", "warn"];
    const noRun = `${tone === "good" ? ", but no run:" : ". It is no run:"} ${listText(missing)} ${missing.length > 1 ? "are" : "is"} missing.`;
    const scoreText = `It states ${count("stated")} of the 10 disclosure items${count("partly") > 0 ? `, and ${count("partly")} in part` : ""}.`;
    const { ambiguous } = ClaimText.read(state.text("claim"));
    const unclear = ambiguous.filter((name) => !claim[name]);

    const rows = readings.map((reading, i) => [
      [`${Figure.text(reading.value)} tok/s`, small(reading.labelled ? "" : "read as ", term(reading.phase, ToolView.METRICS[reading.phase][1]))],
      ...setups.map(({ judged }) => judgement(judged[i], reading)),
      meaning(reading, claim),
    ]);
    const [first] = setups;
    const basis = first && note(
      `Judged as ${setups.map((s) => s.asked.quantization).join(", ")} at ${Measured.lengthsText(first.asked)}, on ${ToolView.hardware(first.asked)}; what the claim leaves out is assumed. Plausible is not the same as true. `,
      ToolView.predictLink(first.asked),
    );
    const checklist = table("Disclosure", ["Item", "In the claim", "Ask"], items.map((item) => [term(item.name, item.term), tag(item.standing, TONES[item.standing]), item.questions.join(" ")]));
    return {
      tone: readings.length > 0 ? tone : "",
      verdict: [
        readings.length > 0 ? strong(words + (missing.length > 0 ? noRun : ".")) : strong(state.text("claim") ? "No single speed was found in that. Enter one below it." : "Paste a claim, or fill in what it states."),
        readings.length > 0 ? ` ${scoreText}` : "",
        unclear.length > 0 ? ` It gives more than one ${listText(unclear)}, so that is left for you to fill in.` : "",
      ],
      body: [
        ...unknownNames(state),
        ...(rows.length > 0 ? [table("The figures", ["Claimed", ...setups.map((s) => `At ${s.label}`), "What it would mean"], rows), basis ?? ""] : []),
        make("div", { class: "columns" }, make("div", {}, make("h2", {}, "Questions to ask"), checklist), make("div", {}, ...(first ? ToolView.nearestRuns(Outlook.predict(first.asked)) : []))),
        ToolView.links(link("guides/testing-a-claim.html", "How to test a claim"), make("span", { class: "muted" }, "This page's address holds the claim: copy it to share.")),
      ],
    };
  }

  /** @param {FormState} state */
  function fillFromText(state) {
    const { stated } = ClaimText.read(state.text("claim"));
    state.set(Object.fromEntries(fields.map((name) => [name, stated[name] ?? ""])));
  }

  /** @type {[string, string[]][]} */
  const lists = [
    ["models", PredictorData.models.map((m) => m.name)],
    ["devices", PredictorData.devices.map((d) => d.short_name)],
    ["quantizations", PredictorData.quantizations.map((q) => q.id)],
    ["runtimes", [...Cases.ENGINES.keys()]],
  ];
  for (const [id, names] of lists) get(id, HTMLDataListElement).append(...names.map((name) => new Option(name)));

  const query = new URLSearchParams(location.search);
  const state = Form.bind(form, {
    change(state, edited) {
      if (edited === "claim") return fillFromText(state);
      const folded = get("conditions", HTMLDetailsElement);
      folded.open ||= [...folded.querySelectorAll("[name]")].some((c) => state.text(c.getAttribute("name") ?? ""));
      ToolView.answer(() => (state.valid ? answer(state) : ToolView.UNANSWERED));
    },
  });
  if (state.text("claim") && !fields.some((name) => query.has(name))) fillFromText(state);
  const example = get("example", HTMLButtonElement);
  example.addEventListener("click", () => {
    state.set({ claim: get("claim", HTMLTextAreaElement).placeholder });
    fillFromText(state);
  });
})();

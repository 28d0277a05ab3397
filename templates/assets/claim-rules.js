/** Scores a claim's disclosure, and sets its figures against the ceiling and the predicted range. No DOM. */
const ClaimRules = (() => {
  /** The claim form's fields, as typed; empty where not stated. @typedef {Record<string, string>} Claim */
  /** @typedef {"prefill" | "decode" | "aggregate"} Phase */

  /** A figure this far outside the 80% range still counts as inside it. */
  const SLACK = 1.1;
  const ASSUMED = { prompt: 512, output: 128 };
  const BY_BITS = new Map([[2, "Q2_K"], [3, "Q3_K_M"], [4, "Q4_K_M"], [5, "Q5_K_M"], [6, "Q6_K"], [8, "Q8_0"], [16, "F16"]]);

  /** @param {Claim} claim */
  const bitsOf = (claim) => Number(/^(?:q|int)?(\d+)(?:[ -]?bits?|_k)?$/i.exec(claim.quantization)?.[1]);

  /**
   * The ten items of a full disclosure. Each has parts, with the question to ask where one is not stated.
   * @param {Claim} c
   */
  function score(c) {
    const format = ClaimNames.quantizations.find(c.quantization) || (c.quantization && !bitsOf(c));
    const labelled = !c.speed && (c.prefill || c.decode || c.aggregate);
    /** @type {[name: string, term: string, ...parts: [stated: unknown, question: string][]][]} */
    const items = [
      ["Model", "", [c.model, "Which model exactly, at which size and revision?"]],
      ["Hardware", "", [c.device, "On which device, how many of them, and with any CPU offload?"]],
      ["Quantization", "quantization", [c.quantization, "At how many bits are the weights stored?"], [format, "In which format?"]],
      ["Serving engine", "runtime", [c.runtime, "Which runtime and version, and with speculative decoding or without?"]],
      ["Prompt length and cache", "prompt-cache", [c.prompt, "How long was the prompt?"], [c.cache, "Was any of it cached?"]],
      ["Output length", "", [c.output, "How many tokens came out?"]],
      ["Sampling", "sampling", [c.sampling, "With which sampling settings?"]],
      ["Concurrency", "concurrency", [c.users, "How many requests ran at once?"], [!c.users || labelled || c.users === "1", "Is the figure per user, or the total?"]],
      ["Warm-up", "warm-up", [c.warmup, "Was the server warmed up first?"]],
      ["Statistic, samples and window", "statistics", [c.statistic, "Is it a mean, a median or the best run?"], [c.samples, "Of how many requests, over how long?"]],
    ];
    return items.map(([name, term, ...parts]) => {
      const questions = parts.filter(([stated]) => !stated).map(([, question]) => question);
      const some = name === "Concurrency" ? c.users : questions.length < parts.length;
      return { name, term, questions, standing: questions.length === 0 ? "stated" : some ? "partly" : "missing" };
    });
  }

  /** What a run file must state and the claim does not. @param {Claim} c */
  function missingForRun(c) {
    const lengths = c.prompt || c.output ? { "prompt length": c.prompt, "output length": c.output } : { lengths: "" };
    const needed = { model: c.model, hardware: c.device, quantization: c.quantization, runtime: c.runtime, ...lengths, concurrency: c.users, statistic: c.statistic !== "best" && c.statistic };
    return Object.entries(needed).flatMap(([name, stated]) => (stated ? [] : name));
  }

  /**
   * The setups that the claim may mean: its own, or one each at 4, 8 and 16 bits. None if the catalog lacks a name.
   * @param {Claim} c
   * @returns {{ label: string, asked: Asked }[]}
   */
  function setups(c) {
    const [model, device] = [ClaimNames.models.find(c.model), ClaimNames.devices.find(c.device)];
    if (!model || !device) return [];
    const named = ClaimNames.quantizations.find(c.quantization)?.id;
    const widths = BY_BITS.has(bitsOf(c)) ? [bitsOf(c)] : [4, 8, 16];
    const number = (/** @type {string} */ name, /** @type {number} */ otherwise) => Amount.parse(c[name]) || otherwise;
    const asked = {
      model: model.id,
      device: device.id,
      count: number("count", 1),
      runtime: [...Cases.ENGINES.keys()].find((name) => c.runtime.toLowerCase().startsWith(name.toLowerCase())),
      prompt: number("prompt", ASSUMED.prompt),
      output: number("output", ASSUMED.output),
      depth: 0,
      users: number("users", 1),
    };
    return (named ? [[named, named]] : widths.map((bits) => [`${bits} bits`, BY_BITS.get(bits) ?? ""]))
      .filter(([, quantization]) => Outlook.predictor.quantization(quantization))
      .map(([label, quantization]) => ({ label, asked: { ...asked, quantization } }));
  }

  /**
   * Where the users are not stated, a total is judged at the fewest, by doubling, that could reach it.
   * @param {Asked} asked
   * @param {number} total
   */
  function usersFor(asked, total) {
    let users = 1;
    const reach = (/** @type {number} */ load) => Outlook.predict({ ...asked, users: load })?.aggregate_tps?.high;
    while (users < 1024 && Number(reach(users)) < total && reach(2 * users)) users *= 2;
    return users;
  }

  /**
   * The ceiling takes an empty context, so that it errs toward the claim.
   * @param {Claim} c
   * @param {Asked} setup
   * @param {Phase} phase
   * @param {number} value
   */
  function judge(c, setup, phase, value) {
    const open = phase === "aggregate" && !c.users;
    const asked = open ? { ...setup, users: usersFor(setup, value) } : setup;
    const prediction = Outlook.predict(asked);
    if (!prediction) return { standing: "unknown", ceiling: 0, users: asked.users, range: null };
    const system = Cases.system(prediction.case);
    const each = system.decodeCeiling(0, asked.users);
    const ceiling = { prefill: system.prefillCeiling(), decode: each, aggregate: open ? system.prefillCeiling() : asked.users * each }[phase];
    const range = prediction[`${phase}_tps`];
    // The predictor and the ceiling know nothing of speculation, or of a cached prompt.
    const excused = phase === "prefill" ? c.cache === "warm" : c.speculative === "1";
    let standing = "plausible";
    if (ceiling > 0 && value > ceiling && !excused) standing = "impossible";
    else if (prediction.fits === false) standing = "does not fit";
    else if (!range) standing = "unknown";
    else if (value > SLACK * range.high) standing = excused ? "not ruled out" : "high";
    else if (value < range.low / SLACK) standing = "low";
    return { standing, ceiling, users: asked.users, range };
  }

  return { score, missingForRun, setups, judge };
})();

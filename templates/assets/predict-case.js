/** A case's defaults, checks and runtime, as in internal/predict's case.go and engines.go. No DOM. */
const Cases = (() => {
  const ENGINES = new Map([
    ["llama.cpp", "ggml"],
    ["ik_llama.cpp", "ggml"],
    ["Ollama", "ggml"],
    ["LM Studio", "ggml"],
    ["vLLM", "server"],
    ["SGLang", "server"],
    ["TensorRT-LLM", "server"],
    ["TGI", "server"],
    ["MLX", "mlx"],
  ]);
  const FORMAT_RUNTIMES = new Map(Object.entries({ mlx: "MLX", fp8: "vLLM", fp4: "vLLM", int4: "vLLM" }));
  const VENDOR_BACKENDS = new Map(Object.entries({ nvidia: "CUDA", amd: "ROCm", apple: "Metal", intel: "SYCL" }));
  const BACKENDS = ["CUDA", "ROCm", "Vulkan", "Metal", "SYCL", "CPU"];
  const MAX_COUNT = 1024;

  /** @param {string} runtime */
  const engineOf = (runtime) => ENGINES.get(runtime) ?? runtime.toLowerCase();

  /** @param {CatalogQuantization} q */
  const usualRuntime = (q) => FORMAT_RUNTIMES.get(q.family) ?? "llama.cpp";

  /**
   * @param {CatalogDevice} d
   * @param {string} runtime
   */
  function usualBackend(d, runtime) {
    const own = VENDOR_BACKENDS.get(d.vendor.toLowerCase());
    if (d.kind === "cpu") return "CPU";
    return !own || (own === "SYCL" && engineOf(runtime) === "ggml") ? "Vulkan" : own;
  }

  /**
   * Whether a backend can run on a device.
   * @param {string} backend
   * @param {CatalogDevice} d
   */
  function drives(backend, d) {
    if (backend === "CPU" || d.kind === "cpu") return backend === "CPU" && d.kind === "cpu";
    const own = VENDOR_BACKENDS.get(d.vendor.toLowerCase());
    return !own || own === backend || ![...VENDOR_BACKENDS.values()].includes(backend);
  }

  /** @param {PredictCase} c */
  function ageOf(c) {
    if (c.runtime !== "llama.cpp") return "";
    if (c.runtime_version.startsWith("8e672ef")) return "old";
    const build = Number(/^b?(\d{4})( |$)/.exec(c.runtime_version)?.[1] ?? Infinity);
    if (build >= 6500) return "";
    return build < 3400 ? "old" : "aging";
  }

  /**
   * @param {PredictQuestion} q
   * @param {Pick<PredictCase, "model" | "quantization" | "device">} facts
   * @returns {PredictCase}
   */
  function withDefaults(q, facts) {
    const runtime = q.runtime || usualRuntime(facts.quantization);
    return {
      ...facts,
      count: q.count ?? 1,
      memory_gb: q.memory_gb || facts.device.memory_gb,
      size_gib: q.size_gib || 0,
      runtime,
      runtime_version: q.runtime_version ?? "",
      backend: q.backend || usualBackend(facts.device, runtime),
      flash_attention: q.flash_attention ?? "",
      ubatch: q.ubatch || 0,
      kv_cache: (q.kv_cache || "f16").toLowerCase(),
      prompt_tokens: q.prompt_tokens ?? 512,
      output_tokens: q.output_tokens ?? 128,
      context_depth: q.context_depth ?? 0,
      concurrency: q.concurrency ?? 1,
      load: (q.load || "steady").toLowerCase(),
    };
  }

  /**
   * The numbers and settings that make no sense.
   * @param {PredictCase} c
   */
  function check(c) {
    /** @type {[string, number, number, number][]} */
    const bounds = [
      ["count", c.count, 1, MAX_COUNT],
      ["memory_gb", c.memory_gb, 0, 1e6],
      ["size_gib", c.size_gib, 0, 1e6],
      ["ubatch", c.ubatch, 0, Physics.MAX_CONTEXT],
      ["prompt_tokens", c.prompt_tokens, 0, Physics.MAX_CONTEXT],
      ["output_tokens", c.output_tokens, 0, Physics.MAX_CONTEXT],
      ["context_depth", c.context_depth, 0, Physics.MAX_CONTEXT],
      ["concurrency", c.concurrency, 1, Physics.MAX_USERS],
    ];
    const problems = bounds
      .filter(([, value, low, high]) => !(value >= low && value <= high))
      .map(([field, , low, high]) => ({
        field,
        message: `must be between ${Figure.count(low)} and ${Figure.count(high)}`,
      }));
    if (problems.length > 0) return problems;
    if (Math.max(c.prompt_tokens, c.output_tokens) < 1) {
      problems.push({ field: "prompt_tokens", message: "a prompt or an output of at least one token is needed" });
    }
    const bits = (8 * c.size_gib * Physics.GIB) / (c.model.total_params_b * 1e9);
    if (c.size_gib > 0 && (bits < 0.8 || bits > 48)) {
      problems.push({
        field: "size_gib",
        message: `would be ${Figure.text(bits)} bits per weight; give the file's size in GiB`,
      });
    }
    if (Physics.kvBits(c.kv_cache) === 0)
      problems.push({ field: "kv_cache", message: "is no known type; try f16, fp8, q8_0 or q4_0" });
    if (c.load !== "steady" && c.load !== "batch") problems.push({ field: "load", message: "must be steady or batch" });
    return problems;
  }

  /**
   * The most tokens that one user holds.
   * @param {PredictCase} c
   */
  const context = (c) => c.context_depth + c.prompt_tokens + c.output_tokens;

  /**
   * The context half way through the output.
   * @param {PredictCase} c
   */
  const decodeContext = (c) => context(c) - c.output_tokens / 2;

  /** @param {PredictCase} c */
  const system = (c) => new Physics.System(c, engineOf(c.runtime) === "ggml");

  return {
    ENGINES,
    BACKENDS,
    engineOf,
    usualRuntime,
    usualBackend,
    drives,
    ageOf,
    withDefaults,
    check,
    context,
    decodeContext,
    system,
  };
})();

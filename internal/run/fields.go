package run

// Fields has a row for every key of a run, in the order of the disclosure. Every
// list of fields derives from it: the run's page, Compare, what a configuration's
// runs differ in, reproductions, duplicates, evidence and the CSV columns.
var Fields = bindFields([]Field{
	{Key: "format", Label: "Format"},
	{Key: "signer", Label: "Signer"},
	{Key: "date", Label: "Date", Column: "date"},
	{Key: "reproduces", Label: "Reproduces"},
	{Key: "notes", Label: "Notes"},

	{Key: "model.name", Label: "Model", Role: Identity, Item: itemModel, Brief: "name", Name: "model", Column: "model"},
	{Key: "model.revision", Label: "Model revision", Role: Condition, Item: itemModel, Brief: "revision", Follows: []string{"model", "quantization"}},
	{Key: "model.digest", Label: "Model digest", Role: Condition, Item: itemModel, Brief: "digest", PartOf: "revision"},
	{Key: "model.parameters_b", Label: "Parameters", Unit: "B", Item: itemModel, Explains: true},
	{Key: "model.context_limit", Label: "Context limit", Unit: "tokens", Item: itemModel, Explains: true},

	{Key: "hardware.device", Label: "Hardware", Role: Identity, Item: itemHardware, Brief: "device", Name: "hardware", Column: "device"},
	{Key: "hardware.count", Label: "Count", Role: Identity, Item: itemHardware, PartOf: "hardware", Column: "count"},
	{Key: "hardware.memory_gb", Label: "Memory", Unit: "GB", Role: Identity, Item: itemHardware, Name: "memory", Term: "memory-headroom", Follows: withHardware, Column: "memory_gb"},
	{Key: "hardware.peak_memory_gb", Label: "Peak memory use", Unit: "GB", Item: itemHardware, InEvidence: true},
	{Key: "hardware.host", Label: "Host", Role: Condition, Item: itemHardware, Follows: withHardware},
	{Key: "hardware.hosted", Label: "Hosted API", Item: itemHardware, Explains: true},
	{Key: "hardware.cpu_offload", Label: "CPU offload", Role: Identity, Item: itemHardware, Name: "offload", Term: "cpu-offload", Column: "cpu_offload"},
	{Key: "hardware.shared", Label: "Shared machine", Role: Condition, Item: itemHardware},
	{Key: "hardware.interconnect", Label: "Interconnect", Role: Condition, Item: itemHardware, Term: "interconnect", Follows: withHardware},
	{Key: "hardware.power_watts", Label: "Power", Unit: "W", Role: Condition, Item: itemHardware, Name: "power", Follows: withHardware},
	{Key: "hardware.price", Label: "Price", Unit: inCurrency, Item: itemHardware},
	{Key: "hardware.price_per_hour", Label: "Price per hour", Unit: inCurrency, Item: itemHardware},
	{Key: "hardware.currency", Label: "Currency"},

	{Key: "model.quantization", Label: "Quantization", Role: Identity, Item: itemQuantization, Brief: "weights", Term: "quantization", Column: "quantization"},
	{Key: "model.size_gib", Label: "File size", Unit: "GiB", Role: Condition, Item: itemQuantization, Brief: "size", PartOf: "quantization", Column: "size_gib"},
	{Key: "runtime.kv_cache", Label: "KV cache", Role: Identity, Item: itemQuantization, Name: "kv", Term: "kv-cache", Column: "kv_cache", InEvidence: true},

	{Key: "runtime.name", Label: "Runtime", Role: Identity, Item: itemEngine, Brief: "name", Name: "runtime", Term: "runtime", Column: "runtime"},
	{Key: "runtime.version", Label: "Runtime version", Role: Condition, Item: itemEngine, Brief: "version", Follows: withRuntime, Column: "runtime_version"},
	{Key: "runtime.backend", Label: "Backend", Role: Identity, Item: itemEngine, Column: "backend"},
	{Key: "runtime.flash_attention", Label: "Flash attention", Role: Identity, Item: itemEngine, Name: "flash", Term: "flash-attention", Column: "flash_attention", InEvidence: true},
	{Key: "runtime.speculative", Label: "Speculative decoding", Role: Identity, Item: itemEngine, Term: "speculative-decoding", Column: "speculative"},
	{Key: "runtime.draft_acceptance", Label: "Draft acceptance", Item: itemEngine, Explains: true, InEvidence: true},
	{Key: "runtime.batching", Label: "Batching", Role: Condition, Item: itemEngine, Term: "continuous-batching", Follows: withRuntime},
	{Key: "runtime.batch", Label: "Batch", Role: Condition, Item: itemEngine, Follows: withRuntime, InEvidence: true},
	{Key: "runtime.ubatch", Label: "Micro-batch", Role: Condition, Item: itemEngine, Follows: withRuntime, Column: "ubatch", InEvidence: true},
	{Key: "runtime.slots", Label: "Slots", Role: Condition, Item: itemEngine, Follows: withRuntime},
	{Key: "runtime.threads", Label: "Threads", Role: Condition, Item: itemEngine, Follows: withHardware, InEvidence: true},
	{Key: "runtime.gpu_layers", Label: "GPU layers", Role: Condition, Item: itemEngine, PartOf: "offload", InEvidence: true},
	{Key: "runtime.settings", Label: "Other settings", Role: Condition, Item: itemEngine, Follows: withRuntime},
	{Key: "runtime.command", Label: "Server’s command", Item: itemEngine, Brief: "command", Explains: true},

	{Key: "method.prompt_cache", Label: "Prompt cache", Role: Condition, Item: itemPrompt, Name: "cache", Term: "prompt-cache", Column: "prompt_cache"},
	{Key: "result.prompt_tokens", Label: "Prompt tokens", Item: itemPrompt, Column: "prompt_tokens"},
	{Key: "result.context_depth", Label: "Context depth", Item: itemPrompt, Column: "context_depth"},
	{Key: "result.cached_tokens", Label: "Cached tokens", Item: itemPrompt},
	{Key: "method.prompt_type", Label: "Prompt type", Role: Condition, Item: itemPrompt, Name: "prompts"},
	{Key: "method.token_counts", Label: "Tokens counted by", Item: itemPrompt, Explains: true},

	{Key: "result.output_tokens", Label: "Output tokens", Item: itemOutput, Brief: "actual", Column: "output_tokens"},
	{Key: "result.requested_output_tokens", Label: "Requested output tokens", Item: itemOutput, Brief: "requested"},

	{Key: "method.sampling", Label: "Sampling", Role: Condition, Item: itemSampling, Brief: "settings", Term: "sampling"},
	{Key: "method.seed", Label: "Seed", Item: itemSampling},

	{Key: "result.concurrency", Label: "Users", Item: itemConcurrency, Column: "concurrency"},
	{Key: "method.load", Label: "Load pattern", Role: Condition, Item: itemConcurrency, Term: "concurrency"},
	{Key: "result.request_rate", Label: "Request rate", Unit: "per s", Item: itemConcurrency, Column: "request_rate"},

	{Key: "method.warmup", Label: "Warm-up", Role: Condition, Item: itemWarmup, Term: "warm-up"},
	{Key: "cold_start.download_ms", Label: "Download", Unit: "ms", Item: itemWarmup},
	{Key: "cold_start.load_ms", Label: "Model load", Unit: "ms", Item: itemWarmup, InEvidence: true},
	{Key: "cold_start.init_ms", Label: "Initialisation", Unit: "ms", Item: itemWarmup},
	{Key: "cold_start.ttft_ms", Label: "Cold first token", Unit: "ms", Item: itemWarmup},

	{Key: "result.samples", Label: "Samples", Item: itemStatistic, Column: "samples"},
	{Key: "result.statistic", Label: "Statistic", Item: itemStatistic, Column: "statistic"},
	{Key: "result.window_s", Label: "Window", Unit: "s", Item: itemStatistic},
	{Key: "result.failed", Label: "Failed requests", Item: itemStatistic, Column: "failed"},
	{Key: "method.clock", Label: "Clock", Role: Condition, Item: itemStatistic, InEvidence: true},
	{Key: "method.suite", Label: "Suite", Item: itemStatistic},
	{Key: "method.command", Label: "Benchmark’s command", Item: itemStatistic, Brief: "command"},
	{Key: "method.detected", Label: "Detected fields"},

	{Key: "evidence.kind", Label: "Evidence"},
	{Key: "evidence.tool", Label: "Tool", Explains: true, InEvidence: true},
	{Key: "evidence.tool_version", Label: "Tool version"},
	{Key: "evidence.file", Label: "Raw output"},
	{Key: "evidence.sha256", Label: "Raw output’s digest"},
	{Key: "evidence.part", Label: "Part of the raw output"},
	{Key: "evidence.url", Label: "Address", Column: "url"},
	{Key: "evidence.publisher", Label: "Publisher", Column: "publisher"},
	{Key: "evidence.source", Label: "Source", Column: "source"},
	{Key: "evidence.read_from", Label: "Read from"},
	{Key: "evidence.extraction", Label: "Extraction"},
	{Key: "evidence.licence", Label: "Source’s licence"},

	{Key: "result.workload", Label: "Workload’s label"},
	{Key: "result.note", Label: "Note", Column: "note"},
	{Key: "result.prefill_tps", Label: "Prefill", Unit: "tok/s", Term: "prefill", Column: "prefill_tps"},
	{Key: "result.decode_tps", Label: "Decode", Unit: "tok/s", Term: "decode", Column: "decode_tps"},
	{Key: "result.aggregate_tps", Label: "Aggregate", Unit: "tok/s", Term: "aggregate-throughput", Column: "aggregate_tps"},
	{Key: "result.ttft_ms", Label: "TTFT", Unit: "ms", Term: "ttft", Column: "ttft_ms"},
	{Key: "result.tpot_ms", Label: "TPOT", Unit: "ms", Term: "tpot", Column: "tpot_ms"},
	{Key: "result.itl_ms", Label: "ITL", Unit: "ms", Term: "itl", Column: "itl_ms"},
	{Key: "result.e2e_ms", Label: "End-to-end", Unit: "ms", Term: "end-to-end-latency", Column: "e2e_ms"},
	{Key: "result.derived", Label: "Derived metrics"},
	{Key: "result.prefill_stddev", Label: "Spread of prefill", Unit: "tok/s"},
	{Key: "result.decode_stddev", Label: "Spread of decode", Unit: "tok/s"},
	{Key: "result.aggregate_stddev", Label: "Spread of the aggregate", Unit: "tok/s"},
	{Key: "result.ttft_stddev", Label: "Spread of TTFT", Unit: "ms"},
	{Key: "result.tpot_stddev", Label: "Spread of TPOT", Unit: "ms"},
	{Key: "result.itl_stddev", Label: "Spread of ITL", Unit: "ms"},
	{Key: "result.e2e_stddev", Label: "Spread of end-to-end", Unit: "ms"},
	{Key: "result.first_answer_ms", Label: "First answer token", Unit: "ms"},
	{Key: "result.requests_per_s", Label: "Requests completed", Unit: "per s"},
	{Key: "result.burstiness", Label: "Burstiness"},
	{Key: "result.requested_prompt_tokens", Label: "Requested prompt tokens"},
	{Key: "result.timed_out", Label: "Requests timed out"},
})

var (
	withHardware = []string{"hardware"}
	withRuntime  = []string{"runtime"}
)

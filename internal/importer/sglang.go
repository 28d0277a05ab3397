package importer

import (
	"cmp"
	"strings"
)

// SGLang's client appends a line for each benchmark. Newer ones add what the
// server says of itself, of which only a few settings are taken.

var sglangFormat = format{
	name: "sglang", title: "SGLang benchmark.server_traffic, once bench_serving: saved JSONL or console text",
	marks: []string{"total_output_tokens_retokenized", "sharegpt_output_len"}, record: readSGLangRecord,
}

func readSGLangRecord(in *reading, o object) bool {
	if !o.has("completed") || !o.has("total_output_tokens_retokenized") && !o.has("sharegpt_output_len") {
		return false
	}
	s, keys := servingFrom(o)
	if errors := o.get("errors"); errors.length() > 0 && errors.length() >= o.get("completed").count() {
		s.values["num_prompts"] = statedText(float64(errors.length())) // one entry for each request, failed or not
	}
	if server := o.get("server_info").object(); server.has("model_path") {
		s.describeServer(server)
	} else {
		s.suggest("runtime.name", "SGLang")
	}
	s.add(in, keys)
	return true
}

func (s *serving) describeServer(server object) {
	s.Runtime.Name, s.Runtime.Version = "SGLang", server.get("version").text()
	s.servedModel(server.get("model_path").text())
	s.servedModel(server.get("served_model_name").text())
	s.Model.Quantization, s.Model.ContextLimit = server.get("quantization").text(), server.get("context_length").count()
	s.Runtime.Speculative = cmp.Or(strings.ToLower(server.get("speculative_algorithm").text()), "none")
	if cache := server.get("kv_cache_dtype").text(); cache != "auto" {
		s.Runtime.KVCache = cache
	}
	if server.get("cpu_offload_gb").number() > 0 {
		s.Hardware.CPUOffload = new(true)
	}
	devices := server.get("tp_size").number() * server.get("pp_size").or(1)
	if !server.get("enable_dp_attention").isTrue() { // which divides the same devices
		devices *= server.get("dp_size").or(1)
	}
	s.Hardware.Count = count(devices)
	s.Runtime.TensorParallel = server.get("tp_size").count()
	for _, key := range []string{"attention_backend", "chunked_prefill_size", "max_running_requests", "disable_radix_cache"} {
		s.setting(key, server.get(key).text())
	}
}

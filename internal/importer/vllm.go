package importer

// vLLM's client is used against every kind of server, and its backend field
// names only a protocol, so the runtime is no more than a suggestion.

var vllmFormat = format{
	name: "vllm", title: "vLLM bench serve: saved JSON or console text",
	marks: []string{"tokenizer_id", "model_id"}, record: readVLLMRecord,
	text: readServingBlocks, // SGLang's too
}

func readVLLMRecord(in *reading, o object) bool {
	if !o.has("completed") || !o.has("output_throughput") && !o.has("total_output_tokens") {
		return false
	}
	s, keys := servingFrom(o)
	s.Date = o.get("date").date()
	s.servedModel(o.get("model_id").text())
	s.servedModel(o.get("tokenizer_id").text())
	s.suggest("runtime.name", "vLLM")
	s.add(in, keys)
	return true
}

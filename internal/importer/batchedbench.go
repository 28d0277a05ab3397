package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// llama-batched-bench runs B sequences at once. Its decode rate is their total
// once every prompt is read, and its last rate mixes both phases. The same table without B is
// llama-sweep-bench's, where N_KV is the depth. Neither names its model.

var batchedBenchFormat = format{
	name: "llama-batched-bench", title: "llama-batched-bench and llama-sweep-bench: table or JSONL",
	marks: []string{"n_kv_max"}, record: readBatchedRecord, text: readBatchedTables,
}

func readBatchedRecord(in *reading, o object) bool {
	if !o.has("speed_pp", "speed_tg", "pp", "tg") {
		return false
	}
	addBatched(in, o.at, row{table: 1, spans: o.spans()}, invocation{}, func(key string) string { return o.get(key).text() })
	return true
}

var (
	batchedColumns = map[string]string{"pl": "b", "t_pp": "t_pp s", "speed_pp": "s_pp t/s", "speed_tg": "s_tg t/s"}
	batchedFigures = []string{"pp", "tg", "b", "n_kv", "t_pp s", "s_pp t/s", "t_tg s", "s_tg t/s", "t s", "s t/s"}
	assignment     = regexp.MustCompile(`(\w+) = (-?\w+)`)
	loadedName     = regexp.MustCompile(`general\.name\s+(?:str\s+)?= (.+)`)
	loadedType     = regexp.MustCompile(`(?:file type|model ftype)\s+= (.+)`)
)

func isBatchedHeader(columns []string) bool {
	return hasAll(columns, "pp", "tg", "s_pp t/s", "s_tg t/s") && (slices.Contains(columns, "n_kv") || slices.Contains(columns, "b"))
}

func readBatchedTables(in *reading) {
	if !in.holds("S_TG") {
		return
	}
	for table := range in.pipeTables(isBatchedHeader) {
		if !slices.Contains(table.columns, "b") && slices.Contains(table.columns, "s t/s") {
			in.fail("%v: llama-batched-bench's table has lost its column B, without which its rates can't be read", in.line(table.header.from))
			continue
		}
		announced := in.announced(table.before)
		shared := row{table: table.header.to, spans: append(announced.spans, table.header.span), retyped: table.tabbed}
		if !hasAll(table.columns, "n_kv", "t_pp s", "t_tg s") {
			shared.retyped = true
			in.warn("the table was edited after the tool wrote it, so its runs are reported and not measured")
		}
		program := in.programBefore(table)
		shared.spans = append(shared.spans, program.spans...)
		settings := map[string]string{}
		for l := range in.lines(table.before.from) {
			if l.from >= table.before.to {
				break
			}
			if strings.Contains(l.text, "n_kv_max = ") {
				for _, m := range assignment.FindAllStringSubmatch(l.text, -1) {
					settings[m[1]] = m[2]
				}
				shared.spans = append(shared.spans, l.span)
			} else if containsAny(l.text, "general.name", "file type", "model ftype") {
				if m := loadedName.FindStringSubmatch(l.text); m != nil {
					shared.suggest("model.name", strings.TrimSpace(m[1]))
				} else if m := loadedType.FindStringSubmatch(l.text); m != nil {
					shared.suggest("model.quantization", quantizationIn(typeSize.Replace(m[1])))
				}
			}
		}
		rows := slices.Collect(in.rows(table, settings["flash_attn"], strings.Join(announced.of(""), ",")))
		// A shared prompt is in the cache once, and not once for each sequence.
		if slices.ContainsFunc(rows, func(r tableRow) bool {
			pp, tg, b := numberOr(r.get("pp"), 0), numberOr(r.get("tg"), 0), numberOr(r.get("b"), 0)
			return b > 1 && pp > 0 && count(numberOr(r.get("n_kv"), 0)) == count(pp)+count(b*tg)
		}) {
			settings["is_pp_shared"] = "1"
		}
		if len(table.lines) == 0 {
			in.fail("%v: the benchmark failed: the table has a header but no data rows", in.line(table.header.from))
		}
		for _, r := range rows {
			one := shared
			one.openColumns = true
			one.spans = append(slices.Clip(shared.spans), r.span)
			one.useDevices(announced.of(""))
			one.weights(program.file, "", 0, 0)
			for i, column := range r.columns {
				if !slices.Contains(batchedFigures, column) && !isComparison(column) && !isFigureRow(r.cells[i]) {
					one.setting(column, r.cells[i]) // a fork's, or a label that tells rows apart
				}
			}
			addBatched(in, r.from, one, program.invocation, func(key string) string { return cmp.Or(r.get(cmp.Or(batchedColumns[key], key)), settings[key]) })
		}
	}
}

func addBatched(in *reading, at int, r row, how invocation, get func(key string) string) {
	value := func(key string) float64 { return decimal(get(key)) }
	w := workload{Result: run.Result{PromptTokens: value("pp"), OutputTokens: value("tg"), Concurrency: count(value("pl")), Samples: 1}}
	w.state(run.Single, run.Prefill, value("speed_pp"))
	if get("pl") == "" {
		w.Concurrency, w.ContextDepth = 1, count(value("n_kv"))
		r.Evidence.Tool = "llama-sweep-bench"
		r.suggest("runtime.name", "ik_llama.cpp", "llama.cpp")
	} else {
		r.Runtime.Name = "llama.cpp"
		w.state(run.Single, in.decodeTotal(), value("speed_tg"))
		prompts := w.PromptTokens
		if value("is_pp_shared") == 0 {
			prompts *= float64(w.Concurrency)
		}
		// The rate has more digits than the time.
		w.deriveAggregate(run.Single, secondsAt(value("speed_pp"), prompts))
		w.derive(run.Single, run.TTFT, 1000*numberOr(get("t_pp"), 0)) // no sequence starts before the whole batch's prefill ends
	}
	if w.Concurrency == 1 {
		w.state(run.Single, run.Decode, value("speed_tg"))
	}
	if value("is_tg_separate") > 0 { // one sequence after another, each at the full rate
		r.setting("separate_decode", "1")
		w.derive(run.Single, run.Decode, value("speed_tg"))
	}
	w.derive(run.Single, run.Decode, value("speed_tg")/float64(w.Concurrency))
	if r.Results = w.results(); len(r.Results) == 0 {
		in.fail("%v: the row gives no speed", in.line(at))
		return
	}
	r.Method.Clock = run.ClockEngine
	r.Runtime.Batch, r.Runtime.UBatch, r.Runtime.Threads = count(value("n_batch")), count(value("n_ubatch")), count(value("n_threads"))
	r.Runtime.FlashAttention = onOrOff(get("flash_attn"))
	if layers := numberOr(get("n_gpu_layers"), -1); layers >= 0 {
		r.Runtime.GPULayers = new(count(layers))
	}
	if value("is_pp_shared") > 0 {
		r.setting("shared_prompt", "1")
		r.Method.PromptType = "one prompt, processed once and shared by all sequences"
	}
	if r.invoked(how); how.remote {
		in.warnOfRemoteDevices()
	}
	in.add(r)
}

package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// llama-bench times the engine itself, one sequence at a time. A pp test is
// prefill, and a tg test is decode from an empty context or from a depth.

func init() {
	register(format{
		name: "llama-bench", title: "llama-bench: Markdown, JSON, JSONL or CSV",
		marks: []string{"build_commit"}, record: readLlamaBenchRecord,
		text: func(in *reading) { readLlamaBenchCSV(in); readLlamaBenchTables(in) },
	})
}

// llamaBenchTest is one row, whatever its form, under the names of the JSON.
type llamaBenchTest struct {
	tableRow
	row
	devices []string
}

func readLlamaBenchRecord(in *reading, o object) bool {
	if !o.has("avg_ts", "n_prompt", "n_gen") {
		return false
	}
	t := llamaBenchTest{row: row{table: 1, spans: o.spans()}}
	t.from = o.at
	for _, m := range o.members {
		t.columns, t.cells = append(t.columns, m.key), append(t.cells, m.text())
	}
	t.add(in, o.first("samples_ts", "samples_ns").length())
	return true
}

func readLlamaBenchCSV(in *reading) {
	before := len(in.drafts)
	headers := in.csvRows([]string{"avg_ts", "n_prompt", "n_gen"}, func(header line, r tableRow) {
		if _, ok := number(r.get("n_prompt")); !ok {
			return
		}
		t := llamaBenchTest{tableRow: r, row: row{table: 1, spans: []span{header.span, r.span}}}
		// The tool quotes every cell, and a spreadsheet saves them without.
		t.retyped = !strings.Contains(r.text, `","`) || !slices.Contains(r.columns, "build_commit")
		t.add(in, 0)
	})
	if headers > 0 && len(in.drafts) == before && len(in.recorded) == 0 {
		in.fail("the benchmark failed: llama-bench wrote a header but no data rows")
	}
}

var (
	buildLine = regexp.MustCompile(`\bbuild: (\w+) \((\d+)\)`)
	testLabel = regexp.MustCompile(`^(?:pp ?(\d+))?\+?(?:tg ?(\d+))?(@pp(\d+))?(?: ?@ ?d(\d+))?$`)
	// shortColumns gives the JSON's name for each of the table's.
	shortColumns = map[string]string{
		"model": "model_type", "backend": "backends", "ngl": "n_gpu_layers", "threads": "n_threads", "fa": "flash_attn", "sm": "split_mode",
		"mg": "main_gpu", "nkvo": "no_kv_offload", "ts": "tensor_split", "ot": "tensor_buft_overrides", "mmap": "use_mmap", "dio": "use_direct_io",
		"embd": "embeddings", "nopo": "no_op_offload", "noh": "no_host", "dev": "devices", "ncmoe": "n_cpu_moe", "fitt": "fit_target", "fitc": "fit_min_ctx",
	}
)

func isRateColumn(name string) bool { return strings.Contains(name, "t/s") }

func readLlamaBenchTables(in *reading) {
	if !in.holds("t/s", "T/s", "T/S") {
		return
	}
	isLlamaBench := func(columns []string) bool {
		return slices.Contains(columns, "test") && slices.ContainsFunc(columns, isRateColumn) && !isBenchyHeader(columns)
	}
	for table := range in.pipeTables(isLlamaBench) {
		announced := in.announced(table.before)
		spans := append(announced.spans, table.header.span)
		commit, number := "", ""
		if after := in.text[table.after.from:table.after.to]; strings.Contains(after, "build: ") {
			at := table.after.from + strings.Index(after, "build: ")
			if m := buildLine.FindStringSubmatch(in.text[at:min(at+80, table.after.to)]); m != nil {
				commit, number, spans = m[1], m[2], append(spans, span{at, at + len(m[0])})
			}
		}
		if len(table.lines) == 0 {
			in.fail("%v: the benchmark failed: llama-bench wrote a header but no data rows", in.line(table.header.from))
		} else if commit == "" {
			in.warn("%v: no build line follows the table, so the version is not stated and the output may be cut off (truncated)", in.line(table.header.from))
		}
		for r := range in.rows(table, commit, strings.Join(announced.of(""), ",")) {
			t := llamaBenchTest{row: row{table: table.header.to, spans: append(slices.Clip(spans), r.span)}}
			t.line, t.devices = r.line, announced.of(mainBackend(r.get("backend")))
			t.columns, t.cells = []string{"build_commit", "build_number"}, []string{commit, number}
			t.addTableRow(in, r)
		}
	}
}

func (t llamaBenchTest) addTableRow(in *reading, r tableRow) {
	var rates []string
	for i, column := range r.columns {
		if isRateColumn(column) {
			rates = append(rates, column)
		} else if column != "speedup" {
			t.columns, t.cells = append(t.columns, cmp.Or(shortColumns[column], column)), append(t.cells, r.cells[i])
		}
	}
	m := testLabel.FindStringSubmatch(r.get("test"))
	if m == nil || m[1]+m[2] == "" {
		if isFigureRow(r.text) {
			in.warn("%v: left out: %.40q is not one of llama-bench's tests", in.line(r.from), r.get("test"))
		}
		return
	}
	for _, column := range rates {
		mean, spread, ok := meanAndSpread(r.get(column))
		if !ok {
			in.warn("%v: left out: %.40q is not a rate", in.line(r.from), r.get(column))
			continue
		}
		one := t
		one.columns = slices.Concat(t.columns, []string{"n_prompt", "n_gen", "n_depth", "avg_ts", "stddev_ts"})
		one.cells = slices.Concat(t.cells, []string{cmp.Or(m[1], m[4], "0"), cmp.Or(m[2], "0"), m[5], statedText(mean), statedText(spread)})
		if one.retyped = len(rates) > 1 || spread < 0 || !hasAll(r.columns, "model", "backend", "t/s"); len(rates) > 1 {
			one.setting("column", column)
		}
		one.add(in, 0)
	}
}

func (t *llamaBenchTest) number(name string) float64 { return numberOr(t.get(name), 0) }

func (t *llamaBenchTest) add(in *reading, samples int) {
	if t.retyped {
		in.warn("the table was edited after llama-bench wrote it, so its runs are reported and not measured")
	}
	w := workload{Result: run.Result{
		PromptTokens: t.number("n_prompt"), OutputTokens: t.number("n_gen"), ContextDepth: count(t.number("n_depth")), Concurrency: 1, Samples: samples,
	}}
	rate, spread := t.number("avg_ts"), numberOr(t.get("stddev_ts"), -1)
	switch {
	case w.OutputTokens == 0:
		w.state(run.Mean, run.Prefill, rate)
		w.state("std", run.Prefill, spread)
	case w.PromptTokens == 0 || strings.Contains(t.get("test"), "@pp"): // ik_llama.cpp times decode alone after a prompt
		w.state(run.Mean, run.Decode, rate)
		w.state("std", run.Decode, spread)
	default:
		w.Note = "llama-bench -pg: one rate for both phases, " + t.get("avg_ts") + " tokens/s"
		w.state(run.Mean, run.E2E, t.number("avg_ns")/1e6)
		w.derive(run.Mean, run.E2E, 1000*(w.PromptTokens+w.OutputTokens)/rate)
	}
	if t.Results = w.results(); len(t.Results) == 0 {
		in.fail("%v: the test gives no speed: it failed, or made one output token", in.line(t.from))
		return
	}
	t.Date = dateIn(t.get("test_time"))
	t.Method.Clock = run.ClockEngine
	t.weights(t.get("model_filename"), t.get("model_type"),
		cmp.Or(t.number("model_size"), withUnit(t.get("size"))), cmp.Or(t.number("model_n_params"), withUnit(t.get("params"))))
	t.engine()
	t.hardware()
	in.add(t.row)
}

func withUnit(cell string) float64 {
	amount, unit, _ := strings.Cut(cell, " ")
	value, _ := twoPlaces(amount)
	return value * map[string]float64{"MiB": 1 << 20, "GiB": 1 << 30, "M": 1e6, "B": 1e9}[strings.TrimSpace(unit)]
}

var (
	// ownFields are read into fields of the run. Any other column is a setting.
	ownFields = []string{
		"build_commit", "build_number", "cpu_info", "gpu_info", "backends", "model_filename", "model_type", "model_size", "model_n_params", "size", "params",
		"n_batch", "n_ubatch", "n_threads", "type_k", "type_v", "n_gpu_layers", "flash_attn", "n_prompt", "n_gen", "n_depth", "test", "test_time",
		"avg_ns", "stddev_ns", "avg_ts", "stddev_ts", "cuda", "vulkan", "metal", "sycl", "opencl", "kompute", "rpc", "blas", "gpu_blas",
	}
	// usualValues are left out of the settings, as the tool's table leaves them out.
	usualValues = map[string]string{
		"cpu_mask": "0x0", "poll": "50", "split_mode": "layer", "devices": "auto", "tensor_split": "0.00", "tensor_buft_overrides": "none",
		"use_mmap": "1", "load_mode": "mmap",
	}
	forkColumns = []string{"rtr", "fmoe", "mla", "amb", "mqkv", "muge", "ser", "fused_moe", "mla_attn", "attn_max_batch"}
)

func (t *llamaBenchTest) engine() {
	isFork := strings.Contains(t.get("test"), "@pp") || slices.ContainsFunc(forkColumns, func(name string) bool { return slices.Contains(t.columns, name) })
	r := &t.Runtime
	r.Name, r.Version = "llama.cpp", buildVersion(t.get("build_commit"), count(t.number("build_number")), isFork)
	if isFork {
		r.Name = "ik_llama.cpp"
	}
	r.Backend = mainBackend(t.get("backends"))
	if slices.Contains(t.columns, "cuda") { // before there was a list, each backend had a flag
		r.Backend = "CPU"
		for _, backend := range []string{"CUDA", "Vulkan", "Metal", "SYCL", "OpenCL", "Kompute"} {
			if on := onOrOff(t.get(strings.ToLower(backend))); on != nil && *on {
				r.Backend = backend
			}
		}
	}
	r.Batch, r.UBatch, r.Threads = count(t.number("n_batch")), count(t.number("n_ubatch")), count(t.number("n_threads"))
	r.FlashAttention = onOrOff(t.get("flash_attn"))
	if k, v := t.get("type_k"), t.get("type_v"); k+v != "" {
		r.KVCache = strings.Join(slices.Compact([]string{cmp.Or(k, "f16"), cmp.Or(v, "f16")}), "/")
	}
	for i, name := range t.columns {
		value := strings.NewReplacer("true", "1", "false", "0").Replace(t.cells[i])
		if !slices.Contains(ownFields, name) && value != cmp.Or(usualValues[name], "0") && len(r.Settings) < 50 {
			t.setting(name, value)
		}
	}
}

var deviceIndex = regexp.MustCompile(`\d+$`)

func (t *llamaBenchTest) hardware() {
	cpu := t.get("cpu_info")
	cpu = strings.TrimSpace(cpu[strings.LastIndex(cpu, ", ")+1:]) // BLAS libraries are listed first
	if t.Runtime.Backend == "CPU" || t.get("devices") == "none" {
		t.useDevices(slices.DeleteFunc([]string{cpu}, func(name string) bool { return name == "" }))
		return
	}
	if list := t.get("gpu_info"); list != "" {
		if t.devices = strings.Split(list, ", "); len(slices.Compact(strings.Split(list, "/"))) == 1 && strings.Contains(list, "/") {
			t.devices = strings.Split(list, "/")
		}
	}
	t.useDevices(t.usedDevices())
	if cpu != "CPU" && cpu != t.Hardware.Device {
		t.Hardware.Host = cpu
	}
	if t.Runtime.Backend == "Metal" {
		t.suggest("hardware.device", cpu)
	}
	if layers := numberOr(t.get("n_gpu_layers"), -1); layers >= 0 {
		t.Runtime.GPULayers = new(count(layers))
	}
	if t.get("n_gpu_layers") == "0" || t.number("n_cpu_moe") > 0 || strings.Contains(t.get("tensor_buft_overrides"), "=CPU") {
		t.Hardware.CPUOffload = new(true)
	}
}

// usedDevices picks, from all that the machine has, those that the test ran on.
func (t *llamaBenchTest) usedDevices() (used []string) {
	pool := t.devices
	if named := t.get("devices"); named != "" && named != "auto" {
		if strings.Contains(t.Runtime.Backend, ",") {
			return t.devices // each backend counts from 0, so the numbers say nothing
		}
		pool = nil
		for name := range strings.FieldsFuncSeq(named, func(r rune) bool { return r == '/' || r == ',' }) {
			if at := count(numberOr(deviceIndex.FindString(name), 0)); at < len(t.devices) {
				pool = append(pool, t.devices[at])
			}
		}
	}
	if at := count(t.number("main_gpu")); t.get("split_mode") == "none" && at < len(pool) {
		return pool[at : at+1]
	}
	for i, share := range strings.Split(t.get("tensor_split"), "/") {
		if numberOr(share, 0) > 0 && i < len(pool) {
			used = append(used, pool[i])
		}
	}
	if used == nil {
		return pool
	}
	return used
}

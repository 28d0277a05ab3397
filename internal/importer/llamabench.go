package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// llama-bench times the engine itself, one sequence at a time. A pp test is
// prefill, and a tg test is decode from an empty context or from a depth.

var llamaBenchFormat = format{
	name: "llama-bench", title: "llama-bench: Markdown, JSON, JSONL or CSV",
	marks: []string{"build_commit"}, record: readLlamaBenchRecord,
	text: func(in *reading) { readLlamaBenchCSV(in); readLlamaBenchTables(in) },
}

// llamaBenchTest is one row, whatever its form, under the names of the JSON.
type llamaBenchTest struct {
	tableRow
	row
	devices     []string
	how         invocation
	fork        bool    // a test that only ik_llama.cpp has is in the same table
	memoryBytes float64 // of all the devices; 0 if not known
	lookAlike   bool    // another program printed the table
	median      bool    // an edited table says that its rate is one
}

func readLlamaBenchRecord(in *reading, o object) bool {
	if !o.has("avg_ts", "n_prompt", "n_gen") {
		return false
	}
	t := llamaBenchTest{row: row{table: 1, spans: o.spans()}}
	t.followProgram(in, t.spans[0])
	t.from, t.columns, t.cells = o.at, make([]string, len(o.members)), make([]string, len(o.members))
	for i, m := range o.members {
		t.columns[i], t.cells[i] = m.key, m.text()
	}
	t.add(in, o.first("samples_ts", "samples_ns").length())
	return true
}

func (t *llamaBenchTest) followProgram(in *reading, record span) {
	how, spans := in.programOfRecord(record)
	t.how, t.spans = how, append(t.spans, spans...)
}

func readLlamaBenchCSV(in *reading) {
	before := len(in.drafts)
	headers := in.csvRows([]string{"avg_ts", "n_prompt", "n_gen"}, func(header line, r tableRow) {
		if _, ok := number(r.get("n_prompt")); !ok || isSummaryLabel(r.cells[0]) {
			return
		}
		t := llamaBenchTest{tableRow: r, row: row{table: 1, spans: []span{header.span, r.span}}}
		t.followProgram(in, r.span)
		// The tool quotes every cell, and a spreadsheet saves them without.
		t.retyped = strings.Count(r.text, `","`) < len(r.columns)/2 || !slices.Contains(r.columns, "build_commit")
		t.add(in, 0)
	})
	if headers > 0 && len(in.drafts) == before && len(in.recorded) == 0 {
		in.fail("the benchmark failed: llama-bench wrote a header but no data rows")
	}
	if headers == 0 && len(in.drafts) == 0 && resavedRateColumn.MatchString(in.text[:min(len(in.text), 8<<10)]) {
		readResavedLlamaBenchCSV(in)
	}
}

var resavedRateColumn = regexp.MustCompile(`(?i)avg[_ ]ts *"? *[,;\t\n]`)

// readResavedLlamaBenchCSV reads the CSV after a spreadsheet gave it a local
// separator, or a person restyled its header.
func readResavedLlamaBenchCSV(in *reading) {
	sheet, _ := csvfile.Read([]byte(in.text), "avg_ts", "n_prompt", "n_gen")
	if sheet == nil {
		return
	}
	var columns []string
	for _, name := range sheet.Header {
		columns = append(columns, csvfile.Key(name))
	}
	for i := 0; i < len(sheet.Rows) && in.limit == nil; i++ {
		t := llamaBenchTest{row: row{table: 1, retyped: true}, tableRow: tableRow{columns: columns, cells: sheet.Rows[i].Cells}}
		err := sheet.Rows[i].Err
		for at, column := range t.columns {
			value, stated, unread := sheet.Rows[i].Number(column)
			if strings.HasSuffix(column, "_ts") {
				err = cmp.Or(err, unread)
			}
			if stated && unread == nil && !strings.HasPrefix(column, "build") {
				t.cells[at] = numfmt.Exact(value)
			}
		}
		if err != nil {
			in.fail("line %d: %v", sheet.Rows[i].Line, err)
			continue
		}
		t.add(in, 0)
	}
}

var (
	buildLine = regexp.MustCompile(`\bbuild: (\w+) \((\d+)\)`)
	testLabel = regexp.MustCompile(`^(?:pp(\d+))?\+?(?:tg(\d+))?(@pp(\d+))?(?:@d(\d+))?$`)
	// spreadColumns, which people add, describe a rate and are no settings.
	spreadColumns = []string{"±", "± std", "std", "stddev", "sd", "min", "max", "phase"}
	// shortColumns gives the JSON's name for each of the table's.
	shortColumns = map[string]string{
		"model": "model_type", "backend": "backends", "ngl": "n_gpu_layers", "threads": "n_threads", "fa": "flash_attn", "sm": "split_mode",
		"mg": "main_gpu", "nkvo": "no_kv_offload", "ts": "tensor_split", "ot": "tensor_buft_overrides", "mmap": "use_mmap", "dio": "use_direct_io",
		"embd": "embeddings", "nopo": "no_op_offload", "noh": "no_host", "dev": "devices", "ncmoe": "n_cpu_moe", "fitt": "fit_target", "fitc": "fit_min_ctx",
		"lm": "load_mode", "lzm": "lazy_mode",
	}
)

var rateUnits = []string{"t/s", "tok/s", "tokens/s"}

func isRateColumn(name string) bool { return containsAny(name, rateUnits...) && !isComparison(name) }

// rateRemark is what people write after a rate: its unit, or a comparison.
var rateRemark = regexp.MustCompile(`[ *]+(?:t/s|tok/s|tokens/s|\([^()]*[%x×]\))$`)

func readLlamaBenchTables(in *reading) {
	if !in.holds("t/s", "T/s", "T/S", "ok/s", "okens/s") {
		if len(in.drafts) == 0 && in.holds(" GiB |") && in.holds(" pp", " tg") {
			in.fail("these look like llama-bench's rows without their header, which says what each column is; include it")
		}
		return
	}
	isLlamaBench := func(columns []string) bool {
		return slices.Contains(columns, "test") && slices.ContainsFunc(columns, isRateColumn) && !isBenchyHeader(columns)
	}
	for table := range in.pipeTables(isLlamaBench) {
		announced := in.announced(table.before)
		if len(announced.spans) == 0 { // some backends start only when the first model loads
			announced = in.announced(table.opening())
		}
		spans := slices.Concat(announced.spans, []span{table.header.span})
		commit, number := "", ""
		if after := in.text[table.after.from:table.after.to]; strings.Contains(after, "build: ") {
			at := table.after.from + strings.Index(after, "build: ")
			if m := buildLine.FindStringSubmatch(in.text[at:min(at+80, table.after.to)]); m != nil {
				commit, number, spans = m[1], m[2], append(spans, span{at, at + len(m[0])})
			}
		}
		if len(table.lines) == 0 {
			in.fail("%v: the benchmark failed: llama-bench wrote a header but no data rows", in.line(table.header.from))
		} else if commit == "" && !isLookAlike(table.columns) {
			in.warn("%v: no build line follows the table, so the version is not stated and the output may be cut off (truncated)", in.line(table.header.from))
		}
		fork := strings.Contains(in.text[table.header.to:table.after.from], "@pp")
		program, followed := in.programBefore(table), table.header.to
		rows := slices.Collect(in.rows(table, commit, strings.Join(announced.of(""), ",")))
		files := filesByModel(rows, program)
		for _, r := range rows {
			if !in.rules.skipsProgramLog { // with -v, each model's log stands above its rows
				program.file = files[modelOf(r)]
				program.follow(in, span{followed, r.from})
				files[modelOf(r)], followed = program.file, r.to
			}
			t := llamaBenchTest{how: program.invocation, row: row{table: table.header.to, spans: slices.Concat(spans, program.spans, []span{r.span}), retyped: table.tabbed}}
			t.line, t.fork, t.devices = r.line, fork, announced.of(mainBackend(r.get("backend")))
			t.memoryBytes, t.lookAlike = in.memoryBytes(announced), commit == "" && isLookAlike(table.columns)
			t.columns, t.cells = []string{"build_commit", "build_number"}, []string{commit, number}
			t.addTableRow(in, r)
		}
	}
}

// isLookAlike reports whether a table has columns of its own in place of llama-bench's size, as MNN's does.
func isLookAlike(columns []string) bool {
	return !slices.Contains(columns, "size") && hasAll(columns, "model", "backend") && slices.ContainsFunc(columns, func(name string) bool {
		isKnown := shortColumns[name] != "" || slices.Contains(slices.Concat(ownFields, spreadColumns, forkColumns), name)
		return !isKnown && !isRateColumn(name) && !isComparison(name)
	})
}

func modelOf(r tableRow) string { return r.get("model") + " " + r.get("size") }

// filesByModel pairs a table's models with the files that were named, if there are as many.
func filesByModel(rows []tableRow, program programLog) map[string]string {
	named := program.files
	if len(named) < 2 {
		named = []string{program.file}
	}
	files := map[string]string{}
	for _, r := range rows {
		if _, known := files[modelOf(r)]; !known && rowOfTest.MatchString(r.get("test")) {
			if len(files) == len(named) {
				return map[string]string{}
			}
			files[modelOf(r)] = named[len(files)]
		}
	}
	if len(files) < len(named) {
		clear(files)
	}
	return files
}

func (t llamaBenchTest) addTableRow(in *reading, r tableRow) {
	var rates []string
	for i, column := range r.columns {
		if isRateColumn(column) {
			rates = append(rates, column)
		} else if !isComparison(column) && !slices.Contains(spreadColumns, column) {
			t.columns, t.cells = append(t.columns, cmp.Or(shortColumns[column], column)), append(t.cells, r.cells[i])
		}
	}
	m := testLabel.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(r.get("test"), " ", "")))
	if m == nil || m[1]+m[2] == "" {
		if isFigureRow(r.text) {
			in.warn("%v: left out: %.40q is not one of llama-bench's tests", in.line(r.from), r.get("test"))
		}
		return
	}
	for _, column := range rates {
		cell := r.get(column)
		mean, spread, ok := meanAndSpread(cell)
		remarked := !ok
		if remarked {
			mean, spread, ok = meanAndSpread(rateRemark.ReplaceAllString(cell, ""))
		}
		if !ok {
			in.warn("%v: left out: %.40q is not a rate", in.line(r.from), r.get(column))
			continue
		}
		one := t
		one.median = strings.Contains(column, "median")
		one.columns = slices.Concat(t.columns, []string{"n_prompt", "n_gen", "n_depth", "avg_ts", "stddev_ts"})
		one.cells = slices.Concat(t.cells, []string{cmp.Or(m[1], m[4], "0"), cmp.Or(m[2], "0"), m[5], statedText(mean), statedText(spread)})
		if one.retyped = t.retyped || remarked || len(rates) > 1 || spread < 0 || !hasAll(r.columns, "model", "backend", "t/s"); len(rates) > 1 {
			one.setting("column", column)
		}
		one.add(in, 0)
	}
}

func (t *llamaBenchTest) number(name string) float64 { return numberOr(t.get(name), 0) }

func (t *llamaBenchTest) add(in *reading, samples int) {
	if t.lookAlike && !in.rules.skipsServerSettings {
		t.retyped = true
		in.warn("the table has other columns than llama-bench's, so its runs are reported and not measured; state runtime.name")
	} else if t.retyped {
		in.warn("the table was edited after llama-bench wrote it, so its runs are reported and not measured")
	}
	w := workload{Result: run.Result{
		PromptTokens: t.number("n_prompt"), OutputTokens: t.number("n_gen"), ContextDepth: count(t.number("n_depth")), Concurrency: 1, Samples: samples,
	}}
	rate, spread := t.number("avg_ts"), numberOr(t.get("stddev_ts"), -1)
	statistic := run.Mean
	if t.median {
		statistic = run.Median
	}
	switch {
	case w.OutputTokens == 0:
		w.state(statistic, run.Prefill, rate)
		w.state("std", run.Prefill, spread)
	case w.PromptTokens == 0 || strings.Contains(t.get("test"), "@pp"): // ik_llama.cpp times decode alone after a prompt
		w.state(statistic, run.Decode, rate)
		w.state("std", run.Decode, spread)
	default:
		w.Note = "llama-bench -pg: one rate for both phases, " + t.get("avg_ts") + " tokens/s"
		w.state(run.Mean, run.E2E, t.number("avg_ns")/1e6)
		w.derive(statistic, run.E2E, 1000*(w.PromptTokens+w.OutputTokens)/rate)
	}
	if t.Results = w.results(); len(t.Results) == 0 {
		in.fail("%v: the test gives no speed: it failed, or made one output token", in.line(t.from))
		return
	}
	t.Date = dateIn(t.get("test_time"))
	t.describe(in)
	t.openColumns = true
	in.add(t.row)
}

func withUnit(cell string) float64 {
	amount, unit, _ := strings.Cut(cell, " ")
	value, _ := twoPlaces(amount)
	return value * map[string]float64{"MiB": 1 << 20, "GiB": 1 << 30, "M": 1e6, "B": 1e9}[strings.TrimSpace(unit)]
}

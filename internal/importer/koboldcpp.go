package importer

import (
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// KoboldCpp's --benchmark times one request in the engine, whose prompt fills the
// context but for the reply. It names no device.

var koboldFormat = format{
	name: "koboldcpp", title: "KoboldCpp --benchmark: CSV or console text",
	text: func(in *reading) { readKoboldCSV(in); readKoboldBlocks(in) },
}

var (
	koboldColumns = []string{"ProcessingSpeed", "GenerationSpeed", "MaxCtx", "GenAmount"}
	koboldFigures = []string{"processingspeed", "generationspeed", "maxctx", "genamount", "layers"}
	koboldHeader  = regexp.MustCompile(`(?i)generation[ _]?speed *"? *[,;\t|]`)
	koboldLine    = regexp.MustCompile(`^[\s*]*(Flags|Timestamp|Backend|Layers|Model|MaxCtx|GenAmount|ProcessingSpeed|GenerationSpeed):[ *]*(.*?)\s*$`)
	koboldVersion = regexp.MustCompile(`Benchmark Completed - v(\S+)`)
	koboldFlag    = regexp.MustCompile(`(\w+)(?:=|': )('[^']*'|[\w.-]+)`)
	// koboldBackends gives the backend for a word in the library's name.
	koboldBackends = [][2]string{{"cublas", "CUDA"}, {"hipblas", "ROCm"}, {"vulkan", "Vulkan"}, {"clblast", "OpenCL"}, {".dll", "CPU"}}
)

func readKoboldCSV(in *reading) {
	headers := in.csvRows(koboldColumns, func(header line, r tableRow) {
		values := map[string]string{}
		for i, column := range r.columns {
			values[strings.ToLower(column)] = r.cells[i]
		}
		if _, isRow := number(values["maxctx"]); isRow && !isSummaryLabel(r.cells[0]) {
			addKobold(in, r.from, row{spans: []span{header.span, r.span}}, values)
		}
	})
	if len(in.drafts) > 0 || !koboldHeader.MatchString(in.text[:min(len(in.text), 8<<10)]) {
		return
	}
	if headers == 0 {
		readResavedKoboldCSV(in)
	} else if len(in.failures) == 0 {
		in.fail("the benchmark failed: KoboldCpp wrote a header but no data rows")
	}
}

// readResavedKoboldCSV reads the CSV after a spreadsheet or a person restyled it.
func readResavedKoboldCSV(in *reading) {
	sheet, _ := csvfile.Read([]byte(in.text), "processingspeed", "generationspeed")
	if sheet == nil {
		sheet, _ = csvfile.Read([]byte(in.text), "processing_speed", "generation_speed")
	}
	if sheet == nil {
		return
	}
	for _, r := range sheet.Rows {
		values, err := map[string]string{}, r.Err
		for i := 0; err == nil && i < min(len(sheet.Header), len(r.Cells)); i++ {
			column := csvfile.Key(sheet.Header[i])
			key := strings.ReplaceAll(column, "_", "")
			if values[key] = r.Cells[i]; slices.Contains(koboldFigures, key) && !strings.EqualFold(r.Cells[i], "autofit") {
				var value float64
				value, _, err = r.Number(column)
				values[key] = numfmt.Exact(value)
			}
		}
		if err != nil {
			in.fail("line %d: %v", r.Line, err)
		} else if !isSummaryLabel(r.Cells[0]) {
			addKobold(in, 0, row{retyped: true}, values)
		}
	}
}

func readKoboldBlocks(in *reading) {
	if !in.holds("GenerationSpeed:", "ProcessingSpeed:") {
		return
	}
	var block row
	values := map[string]string{}
	for l := range in.lines(0) {
		if m := koboldVersion.FindStringSubmatch(l.text); m != nil {
			block, values = row{spans: []span{l.span}}, map[string]string{}
			block.Runtime.Version = m[1]
		}
		m := koboldLine.FindStringSubmatch(l.text)
		if m == nil || strings.HasSuffix(m[1], "Speed") && !strings.Contains(m[2], "T/s") {
			continue
		}
		values[strings.ToLower(m[1])], block.spans = strings.TrimSuffix(m[2], "T/s"), append(block.spans, l.span)
		if m[1] == "GenerationSpeed" {
			addKobold(in, l.from, block, values)
			block, values = row{}, map[string]string{}
		}
	}
	if values["processingspeed"] != "" {
		in.cutOff(len(in.text), "KoboldCpp's results")
	}
}

func addKobold(in *reading, at int, r row, values map[string]string) {
	given := map[string]string{}
	for _, m := range koboldFlag.FindAllStringSubmatch(values["flags"], -1) {
		if m[2] != "None" {
			given[strings.ToLower(m[1])] = strings.Trim(m[2], "'")
		}
	}
	w := workload{Result: run.Result{PromptTokens: run.Unstated, OutputTokens: numberOr(values["genamount"], run.Unstated), Concurrency: 1, Samples: 1}}
	// With a prompt of the user's own, the tool still reckons with a full context.
	if context := numberOr(values["maxctx"], 0); context > w.OutputTokens && w.OutputTokens >= 0 && given["prompt"] == "" {
		w.PromptTokens = context - w.OutputTokens
	}
	w.state(run.Single, run.Prefill, decimal(values["processingspeed"]))
	w.state(run.Single, run.Decode, decimal(values["generationspeed"]))
	if r.Results = w.results(); len(r.Results) == 0 {
		in.fail("%v: the row gives no speed", in.line(at))
		return
	}
	r.weights(values["model"], "", 0, 0)
	r.Date, r.Method.Clock, r.Runtime.Name = dateIn(values["timestamp"]), run.ClockEngine, "KoboldCpp"
	if at := slices.IndexFunc(koboldBackends, func(b [2]string) bool { return strings.Contains(strings.ToLower(values["backend"]), b[0]) }); at >= 0 {
		r.Runtime.Backend = koboldBackends[at][1]
	}
	if layers := numberOr(values["layers"], -1); layers >= 0 && r.Runtime.Backend != "CPU" {
		if r.Runtime.GPULayers = new(count(layers)); layers == 0 && r.Runtime.Backend != "" {
			r.Hardware.CPUOffload = new(true)
		}
	}
	r.Runtime.Threads, r.Runtime.FlashAttention = count(numberOr(given["threads"], 0)), onOrOff(given["flashattention"])
	if given["draftmodel"] != "" {
		r.Runtime.Speculative = "draft model"
	}
	r.invoked(invocation{cpuMoELayers: count(numberOr(given["moecpu"], 0)), overrides: keptOnTheHost.MatchString(given["overridetensors"])})
	in.add(r)
}

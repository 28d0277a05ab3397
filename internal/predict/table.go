package predict

import (
	"cmp"
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// addedColumns are public interface.
var addedColumns = strings.Fields("prefill_tps prefill_low prefill_high decode_tps decode_low decode_high ttft_ms fits basis ttft_low ttft_high offload")

// WriteTable prints every row of a table of cases with its prediction added,
// and returns how many rows got no speed. An input column with the name of an
// added one gets "input_" before it.
func (p *Predictor) WriteTable(out io.Writer, cases *csvfile.Table) (unanswered int, err error) {
	w := csv.NewWriter(out)
	header := make([]string, len(cases.Header))
	for i, name := range cases.Header {
		if header[i] = cell(name); slices.Contains(addedColumns, csvfile.Key(name)) {
			header[i] = "input_" + csvfile.Key(name)
		}
	}
	err = w.Write(slices.Concat(header, addedColumns))
	for _, row := range cases.Rows {
		if err != nil {
			return unanswered, err
		}
		a := p.predictRow(row)
		if a.Prefill == nil && a.Decode == nil {
			unanswered++
		}
		var record []string
		for _, text := range row.Cells {
			record = append(record, cell(text))
		}
		fits := ""
		if a.Fits != nil {
			fits = strconv.FormatBool(*a.Fits)
		}
		flag := ""
		if a.Offload != nil {
			flag = a.Offload.Flag // made of numbers, and meant to be pasted
		}
		err = w.Write(slices.Concat(record, a.Prefill.cells(), a.Decode.cells(), a.TTFT.cells()[:1], []string{fits, cell(a.Basis)}, a.TTFT.cells()[1:], []string{flag}))
	}
	w.Flush()
	return unanswered, cmp.Or(err, w.Error())
}

func (r *Range) cells() []string {
	if r == nil {
		return make([]string, 3)
	}
	return []string{numfmt.Exact(r.Value), numfmt.Exact(r.Low), numfmt.Exact(r.High)}
}

// cell keeps a spreadsheet from reading text as a formula, and a terminal from obeying it.
func cell(text string) string {
	text = problem.Plain(text)
	if _, err := strconv.ParseFloat(text, 64); err != nil && strings.IndexAny(text, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

// predictRow gives a row that it can't answer a prediction with a basis alone.
func (p *Predictor) predictRow(row csvfile.Row) *Prediction {
	if row.Err != nil {
		return &Prediction{Basis: row.Err.Error()}
	}
	c, problems := readCase(row)
	problems = append(problems, c.Resolve(p.catalog, Names{row.Text("model"), row.Text("quantization"), row.Text("device"), row.Text("ram")})...)
	if problems == nil {
		var a *Prediction
		if a, problems = p.Predict(c); a != nil {
			return a
		}
	}
	reasons := make([]string, len(problems))
	for i, fault := range problems {
		reasons[i] = fault.Field + ": " + strings.TrimSuffix(fault.Message+"; "+fault.Hint, "; ")
	}
	return &Prediction{Basis: strings.Join(reasons, " | ")}
}

func readCase(row csvfile.Row) (c Case, problems []problem.Problem) {
	note := func(column string, err error) {
		if err != nil {
			problems = append(problems, problem.Errorf("predict.value", column, "%v", err))
		}
	}
	number := func(column string, usual float64) float64 {
		value, stated, err := row.Number(column)
		if note(column, err); !stated {
			return usual
		}
		return value
	}
	length := func(column string, usual float64) float64 {
		value, stated, err := row.Count(column)
		if note(column, err); !stated {
			return usual
		}
		problems = append(problems, run.AmbiguousLength(column, value)...)
		return value
	}
	whole := func(column string, usual int) int {
		value, stated, err := row.Int(column)
		if note(column, err); !stated {
			return usual
		}
		return value
	}
	stated := func(column string) string { return when(!tomlfile.IsPlaceholder(row.Text(column)), row.Text(column)) }
	c = Case{
		Count: whole("count", 1), MemoryGB: number("memory_gb", 0), SizeGiB: number("size_gib", 0),
		Runtime: stated("runtime"), RuntimeVersion: row.Text("runtime_version"), Backend: stated("backend"),
		UBatch: whole("ubatch", 0), KVCache: stated("kv_cache"),
		PromptTokens: length("prompt_tokens", UsualPrompt), OutputTokens: length("output_tokens", UsualOutput),
		ContextDepth: length("context_depth", 0), Concurrency: whole("concurrency", 1), Load: row.Text("load"),
		Bits: whole("bits", 0), Speculative: stated("speculative"), PowerLimitW: number("power_limit_w", 0), Statistic: stated("statistic"),
		TensorParallel: whole("tensor_parallel", 0), Interconnect: row.Text("interconnect"),
		CPUMoELayers: whole("cpu_moe_layers", 0), RAMGB: number("ram_gb", 0), RAMBandwidthGBs: number("ram_bandwidth_gb_s", 0),
	}
	if row.Text("gpu_layers") != "" {
		c.GPULayers = new(whole("gpu_layers", 0))
	}
	if !strings.EqualFold(row.Text("flash_attention"), "auto") {
		flash, err := row.Bool("flash_attention")
		if note("flash_attention", err); flash != nil {
			c.FlashAttention = map[bool]string{true: "on", false: "off"}[*flash]
		}
	}
	if offloads, err := row.Bool("cpu_offload"); err == nil && offloads != nil && *offloads && c.RAMGB == 0 {
		c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, usual.RAMGBs)
	}
	return c, problems
}

// columns lists what a table of cases may state, each under its own name and then the others that people give it.
var columns = []string{
	"model model_name llm", "device gpu hardware gpu_name card machine", "quantization quant quantisation precision",
	"count gpus num_gpus n_gpus gpu_count devices device_count cards", "memory_gb memory vram vram_gb", "size_gib", "bits",
	"runtime engine framework", "runtime_version version", "backend", "flash_attention fa flash_attn", "ubatch ub n_ubatch micro_batch",
	"kv_cache kv kv_cache_type kv_cache_dtype cache_type", "speculative speculative_decoding", "power_limit_w power_limit",
	"tensor_parallel tp tp_size tensor_parallel_size tensor_parallelism", "interconnect",
	"gpu_layers ngl n_gpu_layers", "cpu_moe_layers n_cpu_moe ncmoe", "cpu_offload", "ram", "ram_gb system_ram", "ram_bandwidth_gb_s ram_bandwidth",
	"prompt_tokens prompt prompt_length prompt_len input_tokens input_length input_len isl pp n_prompt",
	"output_tokens output output_length output_len osl tg n_gen completion_tokens generated_tokens",
	"context_depth depth n_depth", "concurrency users concurrent_users num_users batch_size streams", "load", "statistic",
}

// ReadTable reads a table of cases. Its warnings name each column that will not be used.
func ReadTable(data []byte) (*csvfile.Table, []problem.Problem) {
	names := csvfile.Names{}
	for _, column := range columns {
		spellings := strings.Fields(column)
		for _, spelling := range spellings {
			names[spelling] = spellings[0]
		}
	}
	cases, problems := names.Read(data, "device", "model")
	if cases == nil {
		return nil, problems
	}
	for _, heading := range cases.Unused(names) {
		unused := problem.Warningf("predict.column", heading, "is copied but not read").At(cases.HeaderLine)
		if near := problem.Near(csvfile.Key(heading), slices.Sorted(maps.Keys(names)), 1); near != nil && !cases.Has(names[near[0]]) {
			unused = unused.Hintf("did you mean %s?", names[near[0]])
		}
		problems = append(problems, unused)
	}
	return cases, problems
}

package predict

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// TableColumns are the columns that a table of cases must have.
var TableColumns = []string{"device", "model"}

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
		PromptTokens: number("prompt_tokens", UsualPrompt), OutputTokens: number("output_tokens", UsualOutput),
		ContextDepth: number("context_depth", 0), Concurrency: whole("concurrency", 1), Load: row.Text("load"),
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

var optionalColumns = strings.Fields(`quantization bits speculative statistic power_limit_w tensor_parallel interconnect
	gpu_layers cpu_moe_layers ram ram_gb ram_bandwidth_gb_s count memory_gb size_gib runtime runtime_version backend flash_attention ubatch kv_cache
	prompt_tokens output_tokens context_depth concurrency load`)

// Misspelt warns of headings that look like a column that the table lacks, since
// their values would be passed over for defaults.
func Misspelt(cases *csvfile.Table) (warnings []problem.Problem) {
	for _, heading := range cases.Header {
		near := problem.Near(csvfile.Key(heading), optionalColumns, 1)
		if near != nil && !cases.Has(near[0]) && !slices.Contains(optionalColumns, csvfile.Key(heading)) {
			warnings = append(warnings, problem.Warningf("predict.column", heading, "is copied but not read").Hintf("did you mean %s?", near[0]).At(cases.HeaderLine))
		}
	}
	return warnings
}

package estimate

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
var addedColumns = strings.Fields("prefill_tps prefill_low prefill_high decode_tps decode_low decode_high ttft_ms fits basis ttft_low ttft_high offload needed_gib command")

// WriteTable prints every row of a table of cases with its prediction added,
// and returns how many rows got no speed. An input column with the name of an
// added one gets "input_" before it.
func (p *Estimator) WriteTable(out io.Writer, cases *csvfile.Table) (unanswered int, err error) {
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
		err = w.Write(slices.Concat(record, a.Prefill.cells(), a.Decode.cells(), a.TTFT.cells()[:1], []string{fits, cell(a.Basis)}, a.TTFT.cells()[1:], []string{flag, when(a.Memory.Needed > 0, numfmt.Exact(a.Memory.Needed)), cell(a.Command)}))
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
func (p *Estimator) predictRow(row csvfile.Row) *Prediction {
	if row.Err != nil {
		return &Prediction{Basis: row.Err.Error()}
	}
	c, problems := readCase(row)
	problems = append(problems, c.Resolve(p.catalog, Names{row.Text("model"), row.Text("quantization"), row.Text("device"), row.Text("ram"), ""})...)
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
	c = NewCase()
	for _, in := range Inputs {
		if text := row.Text(in.Name); tomlfile.IsPlaceholder(text) {
			continue
		} else if in.Kind == Text {
			in.SetText(&c, text)
			continue
		}
		value, err := readNumber(row, in)
		if in.SetNumber(&c, value); err != nil {
			problems = append(problems, problem.Errorf("predict.value", in.Name, "%v", err))
		} else if in.Kind == Length {
			problems = append(problems, run.AmbiguousLength(in.Name, value)...)
		}
	}
	if offloads, err := row.Bool("cpu_offload"); err == nil && offloads != nil && *offloads && c.RAMGB == 0 {
		c.RAMBandwidthGBs = cmp.Or(c.RAMBandwidthGBs, usual.RAMGBs)
	}
	return c, problems
}

func readNumber(row csvfile.Row, in *Input) (value float64, err error) {
	switch in.Kind {
	case Number:
		value, _, err = row.Number(in.Name)
	case Length:
		value, _, err = row.Count(in.Name)
	default:
		var whole int
		whole, _, err = row.Int(in.Name)
		value = float64(whole)
	}
	return value, err
}

// columnNames gives the column that each heading means: its own name, its name in addresses, its label, or one that people use.
func columnNames() csvfile.Names {
	names := csvfile.Names{}
	add := func(column string, others ...string) {
		for _, name := range append(others, column) {
			names[csvfile.Key(strings.ReplaceAll(name, "/", " "))] = column
		}
	}
	for _, in := range Inputs {
		add(in.Name, append(strings.Fields(in.Aliases), in.Param, in.Label, in.Label+" "+in.Unit)...)
	}
	add("model", "model_name", "llm")
	add("device", "gpu", "hardware", "gpu_name", "card", "machine")
	add("quantization", "quant", "quantisation", "precision")
	add("ram")
	add("cpu_offload")
	return names
}

// ReadTable reads a table of cases. Its warnings name each column that will not be used.
func ReadTable(data []byte) (*csvfile.Table, []problem.Problem) {
	names := columnNames()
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

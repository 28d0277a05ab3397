package site

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// resultColumns are public interface: add at the end, and never rename.
var resultColumns = strings.Fields(`id signer evidence url publisher source device count model quantization size_gib
	runtime runtime_version backend flash_attention ubatch speculative kv_cache date
	prompt_tokens output_tokens context_depth concurrency statistic samples
	prefill_tps decode_tps aggregate_tps ttft_ms tpot_ms itl_ms e2e_ms stddev note derived flagged status
	cpu_offload memory_gb prompt_cache configuration`)

func (b *builder) writeResultTables() error {
	return cmp.Or(b.writeResults("data/results.csv", true), b.writeResults("data/withdrawn.csv", false))
}

// writeResults keeps withdrawn runs in a file of their own, so that a script
// that knows nothing of corrections never counts them.
func (b *builder) writeResults(path string, current bool) error {
	return b.stream(path, func(out *bufio.Writer) error {
		table := csv.NewWriter(out)
		err := table.Write(csvHeader())
		row := make([]string, 0, len(csvHeader()))
		for _, e := range b.Set.Entries() {
			if (e.Status() == audit.Current) != current {
				continue
			}
			row = appendRunCells(row[:0], e)
			for i, shared := 0, len(row); i < len(e.Results) && err == nil; i++ {
				row = appendResultCells(row[:shared], e, i)
				row = appendStandingCells(appendFieldCells(row, laterFields, e, i), e, i)
				err = table.Write(appendFieldCells(row, lastFields, e, i))
			}
		}
		table.Flush()
		return err
	})
}

func appendRunCells(row []string, e *audit.Entry) []string {
	s := e.Config
	device, model := e.Hardware.Device, e.Model.Name
	if s.DeviceFacts != nil {
		device = s.Device.ID
	}
	if s.ModelFacts != nil {
		model = s.Model.ID
	}
	return append(row, e.ID, e.Signer, e.Evidence.Kind, textCell(e.Evidence.URL), textCell(e.Evidence.Publisher), textCell(e.Evidence.Source),
		textCell(device), numberCell(s.Count), textCell(model), textCell(s.Quantization.Label), numberCell(e.Model.SizeGiB),
		textCell(s.Runtime.Label), textCell(e.Runtime.Version), textCell(s.Backend.Label), s.FlashAttention, numberCell(e.Runtime.UBatch),
		textCell(e.Runtime.Speculative), textCell(e.Runtime.KVCache), string(e.Date))
}

func appendResultCells(row []string, e *audit.Entry, index int) []string {
	r := &e.Results[index]
	row = append(row, numfmt.Exact(r.PromptTokens), numfmt.Exact(r.OutputTokens), strconv.Itoa(r.ContextDepth), numberCell(r.Concurrency), r.Statistic, numberCell(r.Samples))
	for _, m := range run.Metrics[:run.E2E+1] {
		row = append(row, numberCell(r.Value(m)))
	}
	note := r.Note
	if e.Notes != "" && note != "" {
		note += "; "
	}
	offload := ""
	if e.Hardware.CPUOffload != nil || e.Config.Offloaded {
		offload = strconv.FormatBool(e.Config.Offloaded)
	}
	return append(row, stddevCell(r), textCell(strings.ReplaceAll(note+e.Notes, "\n", "; ")), strings.Join(r.Derived, " "),
		strconv.FormatBool(e.IsFlagged(index)), string(e.Status()), offload, numberCell(e.Hardware.MemoryGB), e.Method.PromptCache, e.Config.Key)
}

// stddevCell is filled only for a result with one rate, to which it then belongs.
func stddevCell(r *run.Result) string {
	var stddev *float64
	rates := 0
	for _, m := range run.Metrics {
		if m.IsRate() && r.Value(m) > 0 {
			rates, stddev = rates+1, r.Stddev(m)
		}
	}
	if rates != 1 || stddev == nil {
		return ""
	}
	return numfmt.Exact(*stddev)
}

func numberCell[N int | float64](value N) string {
	if value == 0 {
		return ""
	}
	return numfmt.Exact(float64(value))
}

// textCell keeps a spreadsheet from reading text as a formula.
func textCell(text string) string {
	if first, _ := utf8.DecodeRuneInString(text); strings.ContainsRune("=+-@\t\r＝＋－＠", first) {
		return "'" + text
	}
	return text
}

// writeRunsJSON writes each run on a line: what the site knows of it, then its
// own fields under their TOML names.
func (b *builder) writeRunsJSON() error {
	return b.stream("data/runs.json", func(out *bufio.Writer) error {
		line := append(tomlfile.AppendQuoted([]byte(`{"licence":`), b.settings.DataLicence), `,"runs":[`...)
		out.Write(line)
		for i, e := range b.Set.Entries() {
			line = line[:0]
			if i > 0 {
				line = append(line, ',')
			}
			line = append(line, "\n{"...)
			for _, field := range [...][2]string{
				{"id", e.ID}, {"sha256", e.SHA256()}, {"path", e.Path}, {"status", string(e.Status())},
				{"standing", e.Reproducibility()}, {"configuration", e.Config.Key}, {"model_id", e.Config.Model.ID}, {"device_id", e.Config.Device.ID},
				{"voice", e.Voter()},
			} {
				line = append(tomlfile.AppendQuoted(append(tomlfile.AppendQuoted(line, field[0]), ':'), field[1]), ',')
			}
			line = append(strconv.AppendBool(append(line, `"established":`...), !e.Newcomer), `,"unconfirmed":[`...)
			for j, doubt := range e.Doubts() {
				if j > 0 {
					line = append(line, ',')
				}
				line = strconv.AppendInt(append(line, `{"result":`...), int64(doubt.Result), 10)
				line = append(tomlfile.AppendQuoted(append(line, `,"reason":`...), doubt.Reason), '}')
			}
			line = append(line, `],"warnings":[`...)
			for j, p := range e.Problems {
				if j > 0 {
					line = append(line, ',')
				}
				line = tomlfile.AppendQuoted(line, p.Field+": "+p.Message)
			}
			line = append(line, ']')
			joint := len(line)
			line = tomlfile.AppendJSON(line, e.Run)
			line[joint] = ',' // the run's own opening brace
			out.Write(line)
		}
		_, err := out.WriteString("\n]}\n")
		return err
	})
}

// laterColumns come next, then standingColumns, and last every other field that has a column.
var (
	laterColumns = strings.Fields(`host ram_gb ram_bandwidth_gb_s interconnect power_w power_limit_w gpu_layers
		cpu_moe_layers tensor_parallel request_rate failed published decode_aggregate_tps`)
	standingColumns = []string{"unconfirmed", "unconfirmed_reason", "voice", "established"}

	laterFields = run.FieldsWhere(func(f *run.Field) bool { return slices.Contains(laterColumns, f.Column) })
	lastFields  = run.FieldsWhere(func(f *run.Field) bool {
		return f.Column != "" && !slices.Contains(resultColumns, f.Column) && !slices.Contains(laterColumns, f.Column)
	})
)

func appendStandingCells(row []string, e *audit.Entry, index int) []string {
	return append(row, strconv.FormatBool(e.IsUnconfirmed(index)), textCell(e.WhyUnconfirmed(index)), textCell(e.Voter()), strconv.FormatBool(!e.Newcomer))
}

func csvHeader() []string {
	header := slices.Concat(resultColumns, laterColumns, standingColumns)
	for _, f := range lastFields {
		header = append(header, f.Column)
	}
	return header
}

func appendFieldCells(row []string, fields []*run.Field, e *audit.Entry, index int) []string {
	for _, f := range fields {
		switch result := &e.Results[index]; {
		case f.OfResult:
			row = append(row, textCell(f.ResultText(result)))
		case f.Key == "hardware.power_watts" && result.PowerWatts > 0:
			row = append(row, numberCell(result.PowerWatts))
		default:
			row = append(row, textCell(f.Text(e.Run)))
		}
	}
	return row
}

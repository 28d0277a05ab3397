package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/run"
	"speedsheet/internal/table"
	"speedsheet/internal/tomlfile"
)

// A spreadsheet has the columns of the site's data/results.csv. It is nobody's
// raw output, so its runs are reported or cited, and one bad cell refuses it all.

func init() {
	register(format{name: "spreadsheet", title: "a spreadsheet saved as CSV, with the columns of data/results.csv", text: readSpreadsheet})
}

// sheetColumns gives each column's key in a run.
var sheetColumns = []struct {
	column, key string
	isNumber    bool
}{
	{"model", "model.name", false}, {"quantization", "model.quantization", false}, {"size_gib", "model.size_gib", true},
	{"device", "hardware.device", false}, {"count", "hardware.count", true}, {"memory_gb", "hardware.memory_gb", true}, {"cpu_offload", "hardware.cpu_offload", false},
	{"runtime", "runtime.name", false}, {"runtime_version", "runtime.version", false}, {"backend", "runtime.backend", false},
	{"flash_attention", "runtime.flash_attention", false}, {"ubatch", "runtime.ubatch", true}, {"speculative", "runtime.speculative", false},
	{"kv_cache", "runtime.kv_cache", false}, {"prompt_cache", "method.prompt_cache", false}, {"date", "date", false},
	{"url", "evidence.url", false}, {"publisher", "evidence.publisher", false}, {"source", "evidence.source", false},
	{"prompt_tokens", "result.prompt_tokens", true}, {"output_tokens", "result.output_tokens", true}, {"context_depth", "result.context_depth", true},
	{"concurrency", "result.concurrency", true}, {"statistic", "result.statistic", false}, {"samples", "result.samples", true},
	{"failed", "result.failed", true}, {"request_rate", "result.request_rate", true}, {"note", "result.note", false},
	{"prefill_tps", "result.prefill_tps", true}, {"decode_tps", "result.decode_tps", true}, {"aggregate_tps", "result.aggregate_tps", true},
	{"ttft_ms", "result.ttft_ms", true}, {"tpot_ms", "result.tpot_ms", true}, {"itl_ms", "result.itl_ms", true}, {"e2e_ms", "result.e2e_ms", true},
}

// otherColumns are read apart, or are the site's own and mean nothing here.
const otherColumns = " evidence stddev derived id signer flagged status configuration "

func readSpreadsheet(in *reading) {
	if len(in.drafts) > 0 {
		return
	}
	metric := firstMetricColumn(in.text)
	if metric == "" {
		return
	}
	sheet, problems := table.Read([]byte(in.text), metric)
	for _, p := range problems {
		in.fail("line %d: %s; %s", p.Line, strings.TrimPrefix(p.Field+": "+p.Message, ": "), p.Hint)
	}
	if sheet == nil {
		return
	}
	if len(sheet.Rows) > maxResults {
		in.limit = errTooMany
		return
	}
	warnOfUnknownColumns(in, sheet)
	order := provenDayOrder(sheet)
	var rows []row
	for _, cells := range sheet.Rows {
		if first := cells.Cells[0]; isSummaryLabel(first) || first != "" && strings.Join(cells.Cells, "") == first && len(cells.Cells) > 2 {
			if strings.Trim(first, "`") != "" {
				in.warn("line %d: left out: %.40q is a total or a remark, not a result", cells.Line, first)
			}
			continue
		}
		r, err := sheetRow(cells, order)
		if err != nil {
			in.fail("line %d: %v", cells.Line, err)
		}
		rows = append(rows, r)
		if strings.EqualFold(cells.Text("evidence"), run.Measured) {
			in.warn("rows marked measured become reported: a spreadsheet is not a tool's raw output")
		}
	}
	if len(rows) == 0 {
		in.fail("the spreadsheet has a header but no data rows")
	}
	for i := 0; i < len(rows) && len(in.failures) == 0; i++ {
		in.add(rows[i])
	}
}

// firstMetricColumn looks for a metric's name as a whole cell, near the top.
func firstMetricColumn(text string) string {
	lines := 0
	for l := range strings.Lines(text[:min(len(text), 64<<10)]) {
		if lines++; lines > 50 {
			break
		}
		cells := strings.FieldsFunc(l, func(r rune) bool { return strings.ContainsRune(",;\t\"\n", r) })
		for _, cell := range cells {
			for _, m := range run.Metrics {
				if table.Key(cell) == m.Key() && len(cells) > 1 && !strings.Contains(l, `":`) {
					return m.Key()
				}
			}
		}
	}
	return ""
}

func warnOfUnknownColumns(in *reading, sheet *table.Table) {
	known := otherColumns
	for _, c := range sheetColumns {
		known += c.column + " "
	}
	for _, name := range sheet.Header {
		if name != "" && !strings.Contains(known, " "+table.Key(name)+" ") {
			in.warn("line %d: the column %.60q is unknown, and was not read", sheet.HeaderLine, name)
		}
	}
}

func sheetRow(cells table.Row, order dayOrder) (r row, err error) {
	r = row{table: 1, retyped: true}
	r.Results = []run.Result{{PromptTokens: run.Unstated, OutputTokens: run.Unstated}}
	if cells.Err != nil {
		return r, cells.Err
	}
	for _, c := range sheetColumns {
		text := cells.Text(c.column)
		if tomlfile.IsPlaceholder(text) {
			continue
		}
		if c.column == "date" {
			text = order.iso(text)
		}
		if c.isNumber {
			value, _, err := cells.Number(c.column)
			if err != nil {
				return r, fmt.Errorf("%s: %w", c.column, err)
			}
			text = strconv.FormatFloat(value, 'f', -1, 64)
		}
		if err := r.Set(c.key, text); err != nil {
			return r, err
		}
	}
	if strings.EqualFold(cells.Text("evidence"), run.Cited) || cells.Text("evidence") == "" && r.Evidence.URL != "" && r.Evidence.Publisher != "" {
		r.Evidence.Kind = run.Cited
	}
	return r, sheetFigures(cells, &r.Results[0])
}

func sheetFigures(cells table.Row, result *run.Result) error {
	result.Statistic, _ = run.CanonicalStatistic(result.Statistic)
	result.Derived = strings.Fields(strings.ToLower(cells.Text("derived")))
	spread, hasSpread, err := cells.Number("stddev")
	if tomlfile.IsPlaceholder(cells.Text("stddev")) {
		hasSpread = false
	} else if err != nil {
		return fmt.Errorf("stddev: %w", err)
	}
	var first *run.Metric
	for _, m := range run.Metrics {
		if result.Value(m) > 0 {
			first = cmp.Or(first, &m)
		}
	}
	if first == nil {
		return fmt.Errorf("the row states no metric, such as %s", run.Decode.Key())
	}
	if hasSpread {
		result.SetStddev(*first, spread)
	}
	return nil
}

func isSummaryLabel(cell string) bool {
	return slices.Contains([]string{"total", "totals", "sum", "average", "grand total"}, strings.ToLower(strings.TrimSuffix(cell, ":")))
}

// A spreadsheet rewrites dates in its own country's order.
var localDate = regexp.MustCompile(`^(\d\d?)[./-](\d\d?)[./-](\d{4})$`)

// dayOrder says which order some date in a sheet can only have.
type dayOrder struct{ dayFirst, monthFirst bool }

func provenDayOrder(sheet *table.Table) (order dayOrder) {
	for _, cells := range sheet.Rows {
		if m := localDate.FindStringSubmatch(cells.Text("date")); m != nil {
			order.dayFirst = order.dayFirst || numberOr(m[1], 0) > 12
			order.monthFirst = order.monthFirst || numberOr(m[2], 0) > 12
		}
	}
	return order
}

// iso leaves a date as it is, to be refused as ambiguous, unless one order is proven.
func (order dayOrder) iso(date string) string {
	m := localDate.FindStringSubmatch(date)
	if m == nil || order.dayFirst == order.monthFirst {
		return date
	}
	if order.dayFirst {
		m[1], m[2] = m[2], m[1]
	}
	return fmt.Sprintf("%s-%02s-%02s", m[3], m[1], m[2])
}

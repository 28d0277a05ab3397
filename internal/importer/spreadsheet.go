package importer

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// A spreadsheet has the columns of the site's data/results.csv. It is nobody's
// raw output, so its runs are reported or cited, and one bad cell refuses it all.

var spreadsheetFormat = format{name: "spreadsheet", title: "a spreadsheet saved as CSV, with the columns of data/results.csv", text: readSpreadsheet}

var sheetColumns = run.FieldsWhere(func(f *run.Field) bool { return f.Column != "" })

// otherColumns are read apart, or are the site's own and mean nothing here.
const otherColumns = " evidence stddev derived second_device draft_tokens id signer flagged status configuration unconfirmed unconfirmed_reason voice established "

func readSpreadsheet(in *reading) {
	if len(in.drafts) > 0 {
		return
	}
	rows := sheetRows(in, readSheet(in))
	for i := 0; i < len(rows) && len(in.failures) == 0; i++ {
		in.add(rows[i].row)
	}
}

// readSheet returns nil unless the text is a sound spreadsheet of results.
func readSheet(in *reading) *csvfile.Table {
	metric := firstMetricColumn(in.text)
	if metric == "" {
		return nil
	}
	sheet, problems := csvfile.Read([]byte(in.text), metric)
	for _, p := range problems {
		in.fail("line %d: %s; %s", p.Line, strings.TrimPrefix(p.Field+": "+p.Message, ": "), p.Hint)
	}
	if sheet != nil && len(sheet.Rows) > maxResults {
		in.limit = errTooMany
		return nil
	}
	return sheet
}

type numberedRow struct {
	row
	line int
}

func sheetRows(in *reading, sheet *csvfile.Table) (rows []numberedRow) {
	if sheet == nil {
		return nil
	}
	warnOfUnknownColumns(in, sheet)
	order := provenDayOrder(sheet)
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
			continue
		}
		if result := &r.Results[0]; isBatchedDecodeTotal(result) {
			result.DecodeAggregateTPS, result.AggregateTPS = result.AggregateTPS, 0
			result.DecodeAggregateStddev, result.AggregateStddev = result.AggregateStddev, nil
			in.warn("llama-batched-bench's total leaves out the first-token waits, so it was read as %s", run.DecodeAggregate.Key())
		}
		rows = append(rows, numberedRow{r, cells.Line})
		if strings.EqualFold(cells.Text("evidence"), run.Measured) {
			in.warn("rows marked measured become reported: a spreadsheet is not a tool's raw output")
		}
	}
	if len(rows) == 0 && len(in.failures) == 0 {
		in.fail("the spreadsheet has a header but no data rows")
	}
	return rows
}

// isBatchedDecodeTotal finds llama-batched-bench's S_TG under aggregate_tps, where the
// first release's data/results.csv had it.
func isBatchedDecodeTotal(r *run.Result) bool {
	return r.AggregateTPS > 0 && r.DecodeAggregateTPS == 0 && strings.Contains(r.Note, "batched-bench") &&
		math.Abs(r.DecodeTPS*float64(r.Concurrency)/r.AggregateTPS-1) < 0.01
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
				if csvfile.Key(cell) == m.Key() && len(cells) > 1 && !strings.Contains(l, `":`) {
					return m.Key()
				}
			}
		}
	}
	return ""
}

func warnOfUnknownColumns(in *reading, sheet *csvfile.Table) {
	known := otherColumns
	for _, c := range sheetColumns {
		known += c.Column + " "
	}
	for _, name := range sheet.Header {
		if name != "" && !strings.Contains(known, " "+csvfile.Key(name)+" ") {
			in.warn("line %d: the column %.60q is unknown, and was not read", sheet.HeaderLine, name)
		}
	}
}

func sheetRow(cells csvfile.Row, order dayOrder) (r row, err error) {
	r = row{table: 1, retyped: true}
	r.Results = []run.Result{{PromptTokens: run.Unstated, OutputTokens: run.Unstated}}
	if cells.Err != nil {
		return r, cells.Err
	}
	for _, c := range sheetColumns {
		text := cells.Text(c.Column)
		if tomlfile.IsPlaceholder(text) {
			continue
		}
		if slices.Contains(dateColumns, c.Column) {
			text = order.iso(text)
		}
		if c.IsNumber {
			read := cells.Number
			if c.IsCount {
				read = cells.Count
			}
			value, _, err := read(c.Column)
			if err != nil {
				return r, fmt.Errorf("%s: %w", c.Column, err)
			}
			text = strconv.FormatFloat(value, 'f', -1, 64)
		}
		if err := r.Set(c.Key, text); err != nil {
			return r, err
		}
	}
	if others := cells.Text("second_device"); !tomlfile.IsPlaceholder(others) {
		r.Hardware.Device += run.DeviceJoint + others
	}
	if length := cells.Text("draft_tokens"); !tomlfile.IsPlaceholder(length) && r.Runtime.Speculates() {
		r.Runtime.Speculative = strings.TrimSuffix(r.Runtime.Speculative, "-"+length) + "-" + length
	}
	if strings.EqualFold(cells.Text("evidence"), run.Cited) || cells.Text("evidence") == "" && r.Evidence.URL != "" && r.Evidence.Publisher != "" {
		r.Evidence.Kind = run.Cited
	}
	return r, sheetFigures(cells, &r.Results[0])
}

func sheetFigures(cells csvfile.Row, result *run.Result) error {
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

var dateColumns = []string{"date", "published"}

// A spreadsheet rewrites dates in its own country's order.
var localDate = regexp.MustCompile(`^(\d\d?)[./-](\d\d?)[./-](\d{4})$`)

// dayOrder says which order some date in a sheet can only have.
type dayOrder struct{ dayFirst, monthFirst bool }

func provenDayOrder(sheet *csvfile.Table) (order dayOrder) {
	for _, cells := range sheet.Rows {
		for _, column := range dateColumns {
			if m := localDate.FindStringSubmatch(cells.Text(column)); m != nil {
				order.dayFirst = order.dayFirst || numberOr(m[1], 0) > 12
				order.monthFirst = order.monthFirst || numberOr(m[2], 0) > 12
			}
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

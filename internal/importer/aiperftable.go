package importer

import (
	"regexp"
	"strings"
)

var (
	labelWithUnit = regexp.MustCompile(`^([A-Za-z ]+?) *(?:\(([^()]*)\))?$`)
	// GenAI-Perf printed its totals below the table in 2024.
	totalBelowTable = regexp.MustCompile(`^\s*(\w[\w ]+ throughput \(per sec\)): (\d+\.\d\d)\s*$`)
	boxSides        = strings.NewReplacer("┃", "|", "│", "|")
)

// readAIPerfTables reads the CSV, whose totals follow in a second table, and the
// console's table, whose labels may wrap.
func readAIPerfTables(in *reading) {
	if !in.holds("Request Latency", "Request latency", "Error Request Count", "Metric,avg", "Metric ┃", "Statistic ┃") {
		return
	}
	separator := profileSeparator(in)
	var p *profile
	var columns []string
	var rows []tableRow
	finish := func() {
		if p != nil && (separator == ',' || p.readResaved(in, rows)) {
			p.addTable(in, rows)
		}
		p, columns, rows = nil, nil, nil
	}
	for l := range in.lines(0) {
		if p == nil && strings.Contains(l.text, "Metric,Value") && in.holdsNear(l.from, "Error Request Count") {
			p = &profile{at: l.from, metrics: map[string]profileMetric{}} // with no successes there is no first table
		}
		if p == nil && !strings.Contains(l.text, "avg") {
			continue
		}
		cells, whole := profileCells(l, separator)
		switch title := strings.Join(cells[:min(2, len(cells))], ","); {
		case len(cells) > 2 && (title == "Metric,avg" || title == "Statistic,avg"):
			finish()
			p, columns = &profile{at: l.from, metrics: map[string]profileMetric{}}, cells
		case p == nil:
			continue
		case strings.Trim(l.text, " \t;,") == "", containsAny(l.text, "━", "──"):
		case len(cells) == 1 && totalBelowTable.MatchString(l.text):
			m := totalBelowTable.FindStringSubmatch(l.text)
			rows = append(rows, tableRow{l, []string{columns[0], "avg"}, m[1:]})
		case title == "Metric,Value":
			columns = append([]string{"Metric", "avg"}, cells[2:]...)
		case len(cells) != len(columns) || len(rows) > 1000 || !whole:
			if !whole && strings.Contains(l.text, "),") {
				in.cutOff(l.from, "a row")
			}
			finish()
			continue
		default:
			rows = append(rows, tableRow{l, columns, cells})
		}
		p.spans = append(p.spans, l.span)
	}
	finish()
}

// profileSeparator is a comma, unless a spreadsheet saved the CSV again.
func profileSeparator(in *reading) rune {
	switch {
	case in.holds("Metric;avg", `"Metric";"avg"`):
		return ';'
	case in.holds("Metric\tavg", "\"Metric\"\t\"avg\""):
		return '\t'
	}
	return ','
}

// profileCells splits a row of either table; whole is false if its last number may be cut.
func profileCells(l line, separator rune) (cells []string, whole bool) {
	if containsAny(l.text, "┃", "│") {
		return splitCells(boxSides.Replace(l.text)), true
	}
	if separator != ',' { // a spreadsheet drops trailing zeros
		return separatedCells(l.text, separator), true
	}
	return csvCells(l.text), !l.isUnended() || endsWithTwoDecimals(l.text)
}

var (
	decimalComma   = regexp.MustCompile(`^[\d. ]+,\d\d?$`)
	unclearNumber  = regexp.MustCompile(`^\d{1,3}[.,]\d{3}$`)
	toDecimalPoint = strings.NewReplacer(".", "", " ", "", ",", ".")
)

// readResaved undoes a spreadsheet's local numbers, and reports whether it could.
// The tool prints two decimals, so a comma before one or two digits is the decimal mark.
func (p *profile) readResaved(in *reading, rows []tableRow) bool {
	for _, r := range rows {
		for i, cell := range r.cells[1:] {
			if unclearNumber.MatchString(cell) {
				in.fail("%v: %q is ambiguous; import the file that the tool wrote", in.line(r.from), cell)
				return false
			}
			if decimalComma.MatchString(cell) {
				r.cells[i+1] = toDecimalPoint.Replace(cell)
			}
		}
	}
	p.retyped = true
	in.warn("the profile was saved again by a spreadsheet, so its run is reported and not measured")
	return true
}

func endsWithTwoDecimals(text string) bool {
	text = strings.TrimRight(text, `" `)
	return strings.LastIndexByte(text, '.') == len(text)-3
}

func (p *profile) addTable(in *reading, rows []tableRow) {
	for i, r := range rows {
		if strings.Contains(r.cells[1], "…") {
			in.fail("%v: a narrow terminal cut the figures short, as in %q; import the profile's JSON or CSV", in.line(r.from), r.cells[1])
			return
		}
		if strings.Contains(r.text, "…") {
			in.warn("%v: left out: figures that a narrow terminal cut short", in.line(p.at))
		}
		label := r.cells[0]
		for next := i + 1; next < len(rows) && strings.Contains(r.text, "│") && rows[next].cells[1] == ""; next++ {
			label += " " + rows[next].cells[0]
		}
		if m := labelWithUnit.FindStringSubmatch(label); m != nil && r.cells[1] != "" {
			p.metrics[strings.ReplaceAll(strings.ToLower(m[1]), " ", "_")] = profileMetric{m[2], r}
		}
		if strings.HasPrefix(label, "Time To ") || strings.HasSuffix(label, "(per sec)") || r.columns[0] == "Statistic" {
			p.Evidence.Tool = "genai-perf"
		}
	}
	_, timed := p.metrics["request_latency"]
	if _, failed := p.metrics["error_request_count"]; !timed && !failed {
		if len(rows) == 0 || !strings.Contains(rows[0].text, "│") { // the console has other tables like it
			in.fail("%v: the profile has no request latency, so it failed or is cut off (truncated)", in.line(p.at))
		}
		return
	}
	if _, whole := p.metrics["request_throughput"]; !whole && timed {
		in.fail("%v: the profile is cut off (truncated) before its totals, which say how many requests failed", in.line(p.at))
		return
	}
	// The console gives a rate of errors, or in older versions only a table of them.
	failed := -1
	if rate := p.mean(-1, "request_error_rate"); rate >= 0 && rate < 100 {
		failed = count(p.mean(0, "request_count") * rate / (100 - rate))
	} else if strings.Contains(rows[0].text, "│") && in.holdsNear(p.at, "Error Summary") {
		in.fail("%v: some requests failed, and the console table does not say how many; import the profile's JSON", in.line(p.at))
		return
	}
	p.add(in, failed)
}

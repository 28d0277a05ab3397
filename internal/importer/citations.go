package importer

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/files"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

// Sources is a table of published documents, by their short names in lower case.
type Sources map[string]source

type source struct {
	evidence run.Evidence
	note     string
}

// ReadSources reads a table with a row for each document that results cite.
func ReadSources(name string, data []byte) (Sources, error) {
	table, problems := csvfile.Read(data, "source", "publisher", "url")
	if table == nil {
		return nil, problem.AsError(name, problems)
	}
	sources := Sources{}
	for _, cells := range table.Rows {
		refuse := func(field, message, hint string) {
			problems = append(problems, problem.Errorf("table.source", field, "%s", message).At(cells.Line).Hintf("%s", hint))
		}
		if cells.Err != nil {
			refuse("", cells.Err.Error(), "put a cell that holds the separator in quotes")
			continue
		}
		for _, column := range []string{"source", "publisher", "url"} {
			if tomlfile.IsPlaceholder(cells.Text(column)) {
				refuse(column, "required, but blank or a placeholder", "state it")
			}
		}
		s := source{note: cells.Text("note"), evidence: run.Evidence{
			Kind: run.Cited, Source: cells.Text("source"), Publisher: cells.Text("publisher"), URL: cells.Text("url"),
			ReadFrom: cells.Text("read_from"), Extraction: cells.Text("extraction"), Licence: cells.Text("licence") + cells.Text("license"),
		}}
		key := strings.ToLower(s.evidence.Source)
		if earlier, twice := sources[key]; twice && earlier != s {
			refuse("source", fmt.Sprintf("%q has an earlier row that differs", s.evidence.Source), "give each document its own name")
		}
		sources[key] = s
	}
	return sources, problem.AsError(name, problems)
}

// ReadCitations reads a spreadsheet whose source column names rows of sources. It
// gives one cited run for each source and configuration, and another wherever a
// workload comes again.
func ReadCitations(data []byte, sources Sources) (*Import, error) {
	text, damage, err := files.Decode(data, nil)
	if err != nil {
		return nil, err
	}
	in := &reading{
		text: clean(text), format: &spreadsheetFormat, inText: true, seed: maphash.MakeSeed(),
		seen: map[uint64]bool{}, open: map[group]*Draft{}, worded: map[string]int{},
	}
	if damage != "" {
		in.warn("%s; %s", damage, files.NameTheEncoding)
	}
	sheet := readSheet(in)
	if sheet == nil && in.limit == nil && len(in.failures) == 0 {
		in.fail("not a spreadsheet of results: no column is named after a metric, such as %s", run.Decode.Key())
	}
	for _, r := range sheetRows(in, sheet) {
		if err := sources.cite(&r.row); err != nil {
			in.fail("line %d: %v", r.line, err)
			continue
		}
		before := in.results
		if in.add(r.row); in.results == before && in.limit == nil {
			in.warn("line %d: left out: it repeats an earlier row", r.line)
		}
	}
	if in.limit != nil {
		return nil, in.limit
	}
	if len(in.failures) > 0 {
		return nil, errors.New(strings.Join(in.failures, "\n  "))
	}
	for _, d := range in.drafts {
		d.Run.Evidence.Tool = "" // a page would credit the figures to it
		liftPower(&d.Run)
	}
	return &Import{Tool: spreadsheetFormat.name, Drafts: in.drafts, Warnings: in.warnings}, nil
}

// cite credits a row to its source. The row's own address and publisher come first.
func (sources Sources) cite(r *row) error {
	s, known := sources[strings.ToLower(r.Evidence.Source)]
	switch {
	case r.Evidence.Source == "":
		return errors.New("source: blank; name a row of the table of sources")
	case !known:
		return fmt.Errorf("source: the table of sources has no %.60q; add a row for it", r.Evidence.Source)
	}
	own := r.Evidence
	r.Evidence = s.evidence
	r.Evidence.Published = own.Published
	if own.URL != "" {
		r.Evidence.URL = own.URL
	}
	if own.Publisher != "" {
		r.Evidence.Publisher = own.Publisher
	}
	if s.note != "" {
		r.Notes = "Source: " + s.note
	}
	if r.Hardware.RAMGB == 0 {
		r.Hardware.RAMGB = statedRAM(r.Hardware.Host)
	}
	result := &r.Results[0]
	if m := powerLimit.FindStringSubmatch(result.Note); m != nil && r.Hardware.PowerLimitW == 0 {
		r.Hardware.PowerLimitW = numberOr(m[1], 0)
	}
	// The draw follows the workload, so it sets no run apart.
	result.PowerWatts, r.Hardware.PowerWatts = r.Hardware.PowerWatts, 0
	if isDecodeWorkedOut(result) && !result.IsDerived(run.Decode) {
		result.Derived = append(result.Derived, run.Decode.Key())
	}
	return nil
}

// liftPower states the draw once, where every result has the same.
func liftPower(r *run.Run) {
	watts := r.Results[0].PowerWatts
	if slices.ContainsFunc(r.Results, func(other run.Result) bool { return other.PowerWatts != watts }) {
		return
	}
	r.Hardware.PowerWatts = watts
	for i := range r.Results {
		r.Results[i].PowerWatts = 0
	}
}

var powerLimit = regexp.MustCompile(`(?i)(?:^|; *)(?:power )?limit (\d+) ?W (?:a|per) (?:card|device|GPU)\b`)

var ramPart = regexp.MustCompile(`(?i)^(?:(\d+) ?[x×] ?)?(\d+) ?GB(?: RAM| (?:LP)?DDR\d\S*)?$`)

// statedRAM reads "laptop, 64 GB RAM" and "2 x 8 GB DDR4-3000". It is 0 unless
// exactly one part of the host's description is a size and no more.
func statedRAM(host string) (gb float64) {
	for part := range strings.SplitSeq(host, ",") {
		if m := ramPart.FindStringSubmatch(strings.TrimSpace(part)); m != nil && gb > 0 {
			return 0
		} else if m != nil {
			gb = numberOr(m[1], 1) * numberOr(m[2], 0)
		}
	}
	return gb
}

// isDecodeWorkedOut reports whether the decode speed is only another figure restated.
func isDecodeWorkedOut(r *run.Result) bool {
	fromTPOT := r.TPOTMs > 0 && math.Abs(r.DecodeTPS*r.TPOTMs/1000-1) < 0.01
	return r.DecodeTPS > 0 && (fromTPOT || slices.ContainsFunc(strings.Split(r.Note, ";"), func(remark string) bool {
		return strings.HasPrefix(strings.TrimSpace(remark), run.Decode.Key()+" computed")
	}))
}

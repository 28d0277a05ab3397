package site

import (
	"html/template"
	"slices"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/site/chart"
	"speedsheet/internal/site/sheet"
)

// contestantLabel tells one of a contest's configurations from the others.
func contestantLabel(c *sheet.Config) string {
	return c.Hardware() + " · " + c.Detail()
}

func decodeAges(configs []*sheet.Config) (ages config.Ages) {
	for _, c := range configs {
		ages.Join(c.Rows[sheet.Short].Decode.Ages)
	}
	return ages
}

// devicesPlot shows prefill and decode across devices, on an axis each.
func devicesPlot(root string, contest *sheet.Contest) (*plot, error) {
	p := &plot{Title: contest.Configs[0].Quantization.Label + " across devices", Note: "Decode: " + contest.Decode.String() + "."}
	var prefills, decodes []chart.Point
	for _, c := range contest.Configs {
		prefill := chart.Point{Label: contestantLabel(c)}
		if f := contest.PrefillOf(c); f != nil {
			prefill.Y = f.Value
		}
		prefills = append(prefills, prefill)
		decodes = append(decodes, chart.Point{Label: prefill.Label, Y: c.Rows[sheet.Short].Decode.Value})
	}
	if contest.Prefill != (run.Band{}) {
		picture, err := chart.Bars(chartTitle(run.Prefill), chart.Prefill, prefills)
		if err != nil {
			return nil, err
		}
		p.Charts, p.Note = append(p.Charts, picture), "Prefill: "+contest.Prefill.String()+". "+p.Note
	}
	if len(p.Charts) > 0 && slices.ContainsFunc(prefills, func(point chart.Point) bool { return point.Y == 0 }) {
		p.Note += " A missing bar was not measured at that length."
	}
	if contest.Omitted > 0 {
		p.Note += " " + numfmt.Plural(contest.Omitted, "slower configuration") + " left out."
	}
	p.Note += mixedBuildsNote(decodeAges(contest.Configs))
	p.Contest = &contestTable{Root: root, Label: p.Title}
	for _, c := range contest.Configs {
		p.Contest.Rows = append(p.Contest.Rows, contestRow{Config: c, Prefill: contestCell(root, contest.PrefillOf(c)), Decode: contestCell(root, c.Rows[sheet.Short].Decode)})
	}
	picture, err := chart.Bars(chartTitle(run.Decode), chart.Decode, decodes)
	p.Charts = append(p.Charts, picture)
	return p, err
}

// bandwidthPlot shows decode against memory bandwidth under its ceiling, or is nil.
func bandwidthPlot(root string, contest *sheet.Contest) (*plot, error) {
	configs := slices.DeleteFunc(slices.Clone(contest.Configs), func(c *sheet.Config) bool { return c.Count > 1 || c.DeviceFacts == nil })
	if len(configs) < 2 {
		return nil, nil
	}
	perToken := bytesPerToken(configs)
	if perToken == 0 {
		return nil, nil
	}
	ceiling := func(bandwidthGBs float64) float64 { return bandwidthGBs * 1e9 / perToken }
	p := &plot{
		Title: configs[0].Quantization.Label + ": decode against memory bandwidth",
		Note: "Each token reads at least " + numfmt.Text(perToken/1e9) + " GB of weights, so bandwidth ÷ that is the ceiling. Single devices; " +
			contest.Decode.String() + "." + mixedBuildsNote(decodeAges(configs)),
	}
	dots := chart.Series{Name: "runs", Dots: true}
	least, most := configs[0].DeviceFacts.BandwidthGBs, 0.0
	p.Contest = &contestTable{Root: root, Label: p.Title, ByBandwidth: true}
	for _, c := range configs {
		bandwidth, decode := c.DeviceFacts.BandwidthGBs, c.Rows[sheet.Short].Decode
		least, most = min(least, bandwidth), max(most, bandwidth)
		dots.Points = append(dots.Points, chart.Point{Label: contestantLabel(c), X: bandwidth, Y: decode.Value})
		p.Contest.Rows = append(p.Contest.Rows, contestRow{Config: c, Decode: contestCell(root, decode), OfCeiling: 100 * decode.Value / ceiling(bandwidth)})
	}
	guide := chart.Series{Name: "ceiling", Guide: true, Points: []chart.Point{{X: least, Y: ceiling(least)}, {X: most, Y: ceiling(most)}}}
	picture, err := chart.Lines(chartTitle(run.Decode), chart.Decode,
		chart.Axis{Name: "memory bandwidth, GB/s", LogBase: 10}, chart.Axis{LogBase: 10}, []chart.Series{dots, guide})
	p.Charts = []chart.Chart{picture}
	return p, err
}

// bytesPerToken returns the least that any of one model's files makes a token
// read, so that the ceiling holds for them all, or 0 if the catalog can't say.
func bytesPerToken(configs []*sheet.Config) (least float64) {
	for _, c := range configs {
		if c.ModelFacts == nil || c.QuantizationFacts == nil {
			return 0
		}
		weights := physics.WeightsOf(c.ModelFacts, c.QuantizationFacts, c.Rows[sheet.Short].Decode.Entry.Model.SizeGiB)
		if bytes := numfmt.Round(weights.StepBytes(1), 6); least == 0 || bytes < least {
			least = bytes
		}
	}
	return least
}

// contestTable is the dot of the "contest" part.
type contestTable struct {
	Root, Label string
	ByBandwidth bool
	Rows        []contestRow
}

type contestRow struct {
	*sheet.Config
	Prefill, Decode template.HTML
	OfCeiling       float64 // in percent
}

func contestCell(root string, f *pool.Figure) template.HTML {
	if f == nil {
		return ""
	}
	return fragment(func(m *markup) {
		m.figureLink(root, f)
		if f.Runs > 1 {
			m.put(` <small>$</small>`, spreadText(f))
		}
		m.put(` <small>$</small> <small>$</small>`, f.Lengths(), ageNote(*f.Origin))
	})
}

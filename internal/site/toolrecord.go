package site

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"sync"

	"speedsheet/internal/audit"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/site/sheet"
	"speedsheet/internal/tomlfile"
)

// maxRecordFigures bounds a record. Those that the most runs back are kept.
const maxRecordFigures = 600

// recorder writes a configuration, or one run, as the JSON that
// webtest/tools.d.ts describes. It runs for every run, so it appends
// by hand.
type recorder struct {
	bands sync.Map // run.Band to its number
}

func (r *recorder) appendRecord(out []byte, id string, c *sheet.Config) []byte {
	entries := c.Entries
	if slices.ContainsFunc(entries, isWithdrawn) && len(c.Figures) > 0 {
		entries = slices.DeleteFunc(slices.Clone(entries), isWithdrawn)
	}
	out = tomlfile.AppendQuoted(append(out, `{"id":`...), id)
	for _, field := range [...][2]string{
		{"title", c.Title()}, {"detail", c.Detail()}, {"model", c.Model.ID}, {"device", c.Device.ID},
		{"status", string(entries[0].Status())}, {"standing", configStanding(c)}, {"publisher", publishersText(entries)},
	} {
		out = tomlfile.AppendQuoted(appendKey(out, field[0]), field[1])
	}
	out = appendNumbers(appendKey(out, "count"), float64(c.Count))
	out = appendNumbers(appendKey(out, "runs"), float64(len(entries)))
	out = appendConditions(appendKey(out, "conditions"), entries)
	out = appendCircumstances(out, entries)

	figures := c.Figures
	if len(figures) > maxRecordFigures {
		figures = slices.SortedStableFunc(slices.Values(figures), func(a, b *pool.Figure) int { return cmp.Compare(b.Runs, a.Runs) })[:maxRecordFigures]
		out = appendNumbers(appendKey(out, "omitted"), float64(len(c.Figures)-len(figures)))
	}
	out = append(appendKey(out, "figures"), '[')
	var ages []config.Ages
	for i, f := range figures {
		if i > 0 {
			out = append(out, ',')
		}
		age := slices.Index(ages, f.Ages)
		if age < 0 {
			age, ages = len(ages), append(ages, f.Ages)
		}
		out = r.appendFigure(out, f, age)
	}
	return append(appendAges(appendKey(append(out, ']'), "ages"), ages), '}')
}

func appendAges(out []byte, ages []config.Ages) []byte {
	out = append(out, '[')
	for i, span := range ages {
		if i > 0 {
			out = append(out, ',')
		}
		separator := byte('[')
		for _, text := range packAges(span) {
			out, separator = tomlfile.AppendQuoted(append(out, separator), text), ','
		}
		out = append(out, ']')
	}
	return append(out, ']')
}

func isWithdrawn(e *audit.Entry) bool { return e.Status() != audit.Current }

func publishersText(entries []*audit.Entry) string {
	first := entries[0].Publisher()
	if slices.ContainsFunc(entries, func(e *audit.Entry) bool { return e.Publisher() != first }) {
		return "several publishers"
	}
	return first
}

// appendConditions leaves out what is not stated, and writes null where runs differ.
func appendConditions(out []byte, entries []*audit.Entry) []byte {
	start := len(out)
	for _, f := range conditions {
		if text, varies := across(f, entries); varies {
			out = append(appendKey(out, f.Name), "null"...)
		} else if text != "" {
			out = tomlfile.AppendQuoted(appendKey(out, f.Name), text)
		}
	}
	out[start] = '{' // in place of the first key's comma; every run names its model
	return append(out, '}')
}

// appendCircumstances gives the sizes, power, prices and start-up times of the
// one run that states the most of them, so that they belong together.
func appendCircumstances(out []byte, entries []*audit.Entry) []byte {
	keys := [...]string{"size", "peak", "watts", "price", "hourly", "download", "load", "init", "first"}
	var best [len(keys)]float64
	var source *audit.Entry
	most := 0
	for _, e := range entries {
		h, cold := &e.Hardware, &e.ColdStart
		values := [...]float64{e.Model.SizeGiB, h.PeakMemoryGB, h.PowerWatts, h.Price, h.PricePerHour, cold.DownloadMs, cold.LoadMs, cold.InitMs, cold.TTFTMs}
		stated := 0
		for _, value := range values {
			if value > 0 {
				stated++
			}
		}
		if stated > most {
			best, source, most = values, e, stated
		}
	}
	if source == nil {
		return out
	}
	out = tomlfile.AppendQuoted(append(out, `,"stated":{"run":`...), source.ID)
	out = tomlfile.AppendQuoted(appendKey(out, "currency"), source.Hardware.Currency)
	for i, value := range best {
		if value > 0 {
			out = appendNumbers(appendKey(out, keys[i]), value)
		}
	}
	return append(out, '}')
}

func (r *recorder) appendFigure(out []byte, f *pool.Figure, age int) []byte {
	marks := int(f.Kinds) << 3
	for i, marked := range [...]bool{f.Derived, f.Flagged, f.Cached} {
		if marked {
			marks |= 1 << i
		}
	}
	if f.SecondHand {
		marks |= 1 << 6
	}
	if f.Unconfirmed {
		marks |= 1 << 7
	}
	if f.Newcomers {
		marks |= 1 << 8
	}
	out = tomlfile.AppendQuoted(append(out, '['), f.Entry.ID)
	out = tomlfile.AppendQuoted(append(out, ','), f.Statistic)
	out = appendNumbers(append(out, ','), float64(f.Result+1), float64(f.Metric), f.Value,
		f.Prompt, f.Output, float64(f.Depth), float64(f.Concurrency), f.Rate, r.bandNumber(f.Band()), float64(marks), float64(age))
	if f.Runs > 1 {
		out = appendNumbers(append(out, ','), 0, float64(f.Runs), f.Low, f.High)
	} else if stddev := f.Stddev(); stddev != nil {
		out = appendNumbers(append(out, ','), *stddev)
	}
	return append(out, ']')
}

// bandNumber is equal for equal bands, in whichever files they are written.
func (r *recorder) bandNumber(band run.Band) float64 {
	number, ok := r.bands.Load(band)
	if !ok {
		number, _ = r.bands.LoadOrStore(band, float64(crc32.ChecksumIEEE([]byte(band.String()))))
	}
	return number.(float64)
}

func appendKey(out []byte, key string) []byte {
	return append(append(append(out, `,"`...), key...), `":`...)
}

func appendNumbers(out []byte, values ...float64) []byte {
	for i, value := range values {
		if i > 0 {
			out = append(out, ',')
		}
		if value < 1e15 && value == float64(int64(value)) {
			out = strconv.AppendInt(out, int64(value), 10)
		} else {
			out = strconv.AppendFloat(out, value, 'g', -1, 64)
		}
	}
	return out
}

package site

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
	"speedsheet/internal/tomlfile"
)

// The tools load records on demand from data/tools/: any run or configuration
// from the shard that its id picks, and a model's or a device's configurations
// from one file. No file grows with the site.

const (
	shardWeight     = 2000    // figures, more or less
	recordWeight    = 6       // what a record weighs beside its figures
	groupBytes      = 400_000 // after which a group's file takes no more records
	maxUncatalogued = 200     // models, and devices, that the tools offer beyond the catalog's
)

// shardOf takes a run id or a configuration key, both of which end in a digest.
func shardOf(id string, shards int) int {
	digits, _ := strconv.ParseUint(id[len(id)-7:], 16, 32)
	return int(digits) % shards
}

func (b *builder) toolShards() int {
	return once(b, "tool shards", func() int {
		weight := 0
		for _, c := range b.sheet.Configs {
			weight += recordWeight + min(len(c.Figures), maxRecordFigures)
			if len(c.Entries) > 1 {
				for _, e := range c.Entries {
					weight += recordWeight + min(2*len(e.Results), maxRecordFigures)
				}
			}
		}
		return weight/shardWeight + 1
	})
}

func (b *builder) writeToolShards() error {
	type shard struct {
		number  int
		configs []*sheet.Config
		entries []*audit.Entry
	}
	shards := make([]shard, b.toolShards())
	for i := range shards {
		shards[i].number = i
	}
	for _, c := range b.sheet.Configs {
		s := &shards[shardOf(c.Key, len(shards))]
		s.configs = append(s.configs, c)
	}
	for _, e := range b.Set.Entries() {
		s := &shards[shardOf(e.ID, len(shards))]
		s.entries = append(s.entries, e)
	}
	var r recorder
	return parallel.Each(shards, func(s shard) error {
		return b.toolFile(strconv.Itoa(s.number), func(out []byte) []byte {
			for _, c := range s.configs {
				out = append(r.appendRecord(out, c.Key, c), ",\n"...)
			}
			for _, e := range s.entries {
				if len(b.sheet.Config(e.Config.Key).Entries) > 1 {
					out = append(r.appendRecord(out, e.ID, sheet.Alone(e)), ",\n"...)
				} else {
					out = append(out, `{"id":"`+e.ID+`","same":"`+e.Config.Key+"\"},\n"...)
				}
			}
			return out
		})
	})
}

// toolFile writes the script that hands a list of records to the page.
func (b *builder) toolFile(name string, appendRecords func([]byte) []byte) error {
	m := pageBuffers.Get().(*markup)
	defer pageBuffers.Put(m)
	m.Reset()
	out := tomlfile.AppendQuoted(append(m.AvailableBuffer(), "Records.receive("...), name)
	m.Write(append(appendRecords(append(out, ",[\n"...)), "]);\n"...))
	return b.file("data/tools/"+name+".js", m.Bytes())
}

// offered returns the catalog's groups, and the most measured of the others.
func offered(groups []*sheet.Group) []*sheet.Group {
	var known, others []*sheet.Group
	for _, g := range groups {
		if g.Model != nil || g.Device != nil {
			known = append(known, g)
		} else if len(g.Configs) > 0 {
			others = append(others, g)
		}
	}
	slices.SortStableFunc(others, func(a, b *sheet.Group) int { return cmp.Compare(len(b.Configs), len(a.Configs)) })
	return append(known, others[:min(len(others), maxUncatalogued)]...)
}

func (b *builder) writeToolGroups() error {
	var r recorder
	write := func(folder string, groups []*sheet.Group, partner func(*sheet.Config) string) error {
		return parallel.Each(offered(groups), func(g *sheet.Group) error {
			if len(g.Configs) == 0 {
				return nil
			}
			return b.toolFile(folder+"/"+g.ID, func(out []byte) []byte {
				for _, c := range roundRobin(g.Configs, partner) {
					if len(out) > groupBytes {
						break
					}
					out = append(r.appendRecord(out, c.Key, c), ",\n"...)
				}
				return out
			})
		})
	}
	return cmp.Or(
		write("models", b.sheet.Models, func(c *sheet.Config) string { return c.Device.ID }),
		write("devices", b.sheet.Devices, func(c *sheet.Config) string { return c.Model.ID }))
}

// roundRobin puts each partner's best-backed configuration first, then each one's
// second and so on, so that a cut spares as many partners as it can.
func roundRobin(configs []*sheet.Config, partner func(*sheet.Config) string) []*sheet.Config {
	var rounds [][]*sheet.Config
	taken := map[string]int{}
	for _, c := range slices.SortedStableFunc(slices.Values(configs), func(a, b *sheet.Config) int { return cmp.Compare(len(b.Entries), len(a.Entries)) }) {
		round := taken[partner(c)]
		if taken[partner(c)]++; round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], c)
	}
	return slices.Concat(rounds...)
}

// toolIndex is what every tool's page holds before it loads anything.
type toolIndex struct {
	Shards     int               `json:"shards"`
	Conditions []*run.Field      `json:"conditions"`
	Current    []string          `json:"current"`    // the models that a device's page answers for
	RAMGB      float64           `json:"ramGB"`      // assumed beside a card
	PriceNotes map[string]string `json:"priceNotes"` // by device, what its price is the price of
	Models     []toolGroup       `json:"models"`
	Devices    []toolGroup       `json:"devices"`
}

type toolGroup struct {
	ID      string `json:"id"`
	Label   string `json:"label"`
	Configs int    `json:"configs"`
	Loaded  int    `json:"loaded"` // those of them measured with several users
}

func (b *builder) toolIndex() toolIndex {
	list := func(groups []*sheet.Group) []toolGroup {
		listed := []toolGroup{}
		for _, g := range offered(groups) {
			entry := toolGroup{ID: g.ID, Label: g.Label, Configs: len(g.Configs)}
			for _, c := range g.Configs {
				if c.Rows[sheet.Many] != nil {
					entry.Loaded++
				}
			}
			listed = append(listed, entry)
		}
		return listed
	}
	notes := map[string]string{}
	for _, d := range b.Catalog.Devices {
		if _, note, ok := strings.Cut(d.PriceSource, " ("); ok {
			notes[d.ID] = strings.TrimSuffix(note, ")")
		}
	}
	current := []string{}
	for _, m := range b.grid.AllModels() {
		current = append(current, m.ID)
	}
	return toolIndex{b.toolShards(), conditions, current, b.grid.RAMGB, notes, list(b.sheet.Models), list(b.sheet.Devices)}
}

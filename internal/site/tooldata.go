package site

import (
	"cmp"
	"slices"
	"strconv"

	"speedsheet/internal/audit"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
	"speedsheet/internal/tomlfile"
)

// Compare and Plan load a named run or configuration from the shard of
// data/tools/ that its id picks. No file grows with the site.

const (
	shardWeight     = 2000 // figures, more or less
	recordWeight    = 6    // what a record weighs beside its figures
	maxUncatalogued = 200  // models, and devices, that the tools know by name alone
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

// uncatalogued lists the most measured of the groups that the catalog lacks.
func uncatalogued(groups []*sheet.Group) []toolGroup {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *sheet.Group) bool { return g.Model != nil || g.Device != nil })
	slices.SortStableFunc(groups, func(a, b *sheet.Group) int { return cmp.Compare(len(b.Configs), len(a.Configs)) })
	listed := []toolGroup{}
	for _, g := range groups[:min(len(groups), maxUncatalogued)] {
		listed = append(listed, toolGroup{g.ID, g.Label})
	}
	return listed
}

// toolIndex is what every tool's page holds before it loads anything.
type toolIndex struct {
	Shards     int          `json:"shards"`
	Conditions []*run.Field `json:"conditions"`
	Models     []toolGroup  `json:"models"`
	Devices    []toolGroup  `json:"devices"`
}

type toolGroup struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

func (b *builder) toolIndex() toolIndex {
	return toolIndex{b.toolShards(), conditions, uncatalogued(b.sheet.Models), uncatalogued(b.sheet.Devices)}
}

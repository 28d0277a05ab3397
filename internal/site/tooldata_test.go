package site

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/synthetic"
)

type toolRecord struct {
	ID, Same   string
	Omitted    int
	Conditions map[string]*string
	Figures    [][]any
}

// toolBuilder has only what the tools' data needs.
func toolBuilder(source *audittest.Site, out Output) *builder {
	b := &builder{Input: Input{Catalog: source.Catalog(), Set: source.Accepted()}, out: out}
	b.sheet = sheet.New(b.pooled(), b.Catalog)
	return b
}

func toolRecords(t *testing.T, built *builtSite, name string) map[string]toolRecord {
	t.Helper()
	list := strings.TrimPrefix(built.files["data/tools/"+name+".js"].String(), `Records.receive("`+name+`",`)
	var records []toolRecord
	if err := json.Unmarshal([]byte(strings.TrimSuffix(list, ",\n]);\n")+"]"), &records); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	byID := map[string]toolRecord{}
	for _, r := range records {
		byID[r.ID] = r
	}
	return byID
}

func TestEveryRunAndConfigurationIsInItsShard(t *testing.T) {
	source, _ := synthetic.Site(t, synthetic.Shape{Runs: 300, Configs: 200})
	built, b := mustBuild(t, source), toolBuilder(source, nil)
	var shards []map[string]toolRecord
	for i := range b.toolShards() {
		shards = append(shards, toolRecords(t, built, strconv.Itoa(i)))
	}
	if len(shards) < 2 {
		t.Fatalf("%d shards", len(shards))
	}
	find := func(id string) toolRecord { return shards[shardOf(id, len(shards))][id] }
	for _, e := range b.Set.Entries() {
		record := find(e.ID)
		if record.Same != "" {
			record = find(record.Same)
		}
		if len(record.Figures) == 0 || record.Figures[0][0] != e.ID || len(find(e.Config.Key).Figures) == 0 {
			t.Fatalf("run %s, or its configuration, has no figures of its own: %+v", e.ID, record)
		}
	}
}

func TestARecordSaysWhereItsRunsDiffer(t *testing.T) {
	source := audittest.New(t)
	for i, version := range []string{"b9000", "b9222", "b1"} {
		r := audittest.Sample("lab", float64(100+i))
		r.Runtime.Version, r.Method.Sampling = version, []string{"greedy", "Greedy", "withdrawn"}[i]
		if id := source.Add(version, r); i == 2 {
			source.Withdraw("lab", id, "", "mistimed")
		}
	}
	key := source.Accepted().Entries()[0].Config.Key
	record := toolRecords(t, mustBuild(t, source), "0")[key]
	version, listed := record.Conditions["version"]
	_, warmup := record.Conditions["warmup"]
	if sampling := record.Conditions["sampling"]; !listed || version != nil || warmup || sampling == nil || !strings.EqualFold(*sampling, "greedy") {
		t.Errorf("conditions are %v", record.Conditions)
	}
}

func TestARecordIsBounded(t *testing.T) {
	source, r := audittest.New(t), audittest.Sample("lab", 100)
	r.Results = nil
	for depth := range maxRecordFigures + 100 {
		r.Results = append(r.Results, run.Result{OutputTokens: 128, ContextDepth: depth, Concurrency: 1, Statistic: run.Mean, DecodeTPS: 100})
	}
	id := source.Add("deep", r)
	records := toolRecords(t, mustBuild(t, source), "0")
	if record := records[records[id].Same]; len(record.Figures) != maxRecordFigures || record.Omitted != 100 {
		t.Errorf("it holds %d figures and omits %d", len(record.Figures), record.Omitted)
	}
}

type discarded struct{}

func (discarded) Create(string) (io.WriteCloser, error) { return nopCloser{io.Discard}, nil }

func BenchmarkToolData(b *testing.B) {
	const runs = 4000
	for _, configs := range []int{runs / 20, runs} {
		b.Run(strconv.Itoa(configs)+" configurations", func(b *testing.B) {
			source, _ := synthetic.Site(b, synthetic.Shape{Runs: runs, Configs: configs})
			site := toolBuilder(source, discarded{})
			for b.Loop() {
				site.written = site.written[:0]
				if site.writeToolShards() != nil {
					b.Fatal("cannot write")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)/runs, "µs/run")
			b.ReportMetric(float64(len(site.written)), "files")
		})
	}
}

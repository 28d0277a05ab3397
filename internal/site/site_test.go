package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/synthetic"
	"speedsheet/internal/tomlfile"
)

// builtSite is a site in memory.
type builtSite struct {
	mu       sync.Mutex
	files    map[string]*bytes.Buffer
	warnings []string
	room     int // files that fit before the disk is full; 0 for no limit
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

var errDiskFull = errors.New("no space left on device")

func (s *builtSite) Create(name string) (io.WriteCloser, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[name] != nil {
		return nil, fs.ErrExist
	}
	if s.room > 0 && len(s.files) >= s.room {
		return nil, errDiskFull
	}
	s.files[name] = new(bytes.Buffer)
	return nopCloser{s.files[name]}, nil
}

func tryBuild(source *audittest.Site, room int) (*builtSite, error) {
	out := &builtSite{files: map[string]*bytes.Buffer{}, room: room}
	summary, err := Build(Input{Files: source.Files, Catalog: source.Catalog(), Set: source.Accepted()}, out)
	out.warnings = summary.Warnings
	return out, err
}

func mustBuild(t *testing.T, source *audittest.Site) *builtSite {
	t.Helper()
	out, err := tryBuild(source, 0)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func (s *builtSite) want(t *testing.T, name string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		absent, negated := strings.CutPrefix(part, "!")
		if s.files[name] == nil || strings.Contains(s.files[name].String(), absent) == negated {
			t.Errorf("%s: want %q", name, part)
		}
	}
}

func csvRows(t *testing.T, data []byte) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestRunPageAndDownloads(t *testing.T) {
	source := audittest.New(t)
	r := audittest.Sample("lab", 123.456)
	r.Evidence = run.Evidence{Kind: run.Cited, URL: "https://example.org/a?b&c", Publisher: "Elsewhere", ReadFrom: "https://example.org/copy"}
	id := source.Add("a", r)
	site := mustBuild(t, source)

	site.want(t, runPath(id), `title="123.456">123<`, `href="https://example.org/a?b&amp;c"`, "Elsewhere did not sign it", "The original was not opened",
		"not stated: warm-up", "2026-01-15, self-declared", "https://speedsheet.example/runs/"+id+".html", "!echarts")
	site.want(t, badgePath(id), "Llama 3.1 8B Q4_K_M on RTX 3090", "Decode 123 tok/s (512 in, 128 out · 1 user · mean)", "Published by Elsewhere")
	site.want(t, "index.html", "runs/"+id+".html#r1", "512 in, 128 out · 1 user · mean", "!echarts")
	site.want(t, "sitemap.xml", "<loc>https://speedsheet.example/runs/"+id+".html</loc>", "!404")
	site.want(t, signerPath("lab"), "BEGIN PUBLIC KEY", id)
	for _, suffix := range []string{".toml", ".toml" + run.BundleSuffix} {
		if !bytes.Equal(site.files["runs/"+id+suffix].Bytes(), source.Files["runs/lab/a"+suffix].Data) {
			t.Errorf("%s is not the signed bytes", suffix)
		}
	}

	var data struct {
		Runs []struct {
			ID, Signer string
			Result     []map[string]any
		}
	}
	if err := json.Unmarshal(site.files["data/runs.json"].Bytes(), &data); err != nil || data.Runs[0].ID != id || data.Runs[0].Result[0]["decode_tps"] != 123.456 {
		t.Errorf("runs.json: %+v, %v", data, err)
	}
}

func TestSumsListEveryOtherFile(t *testing.T) {
	site := mustBuild(t, audittest.New(t))
	for name, data := range site.files {
		if name != "SHA256SUMS" {
			site.want(t, "SHA256SUMS", fmt.Sprintf("%x  %s\n", sha256.Sum256(data.Bytes()), name))
		}
	}
	site.want(t, "index.html", "no runs yet", `class="estimated`)
	site.want(t, "llms.txt", "# Speedsheet", "- Llama 3.1 8B. RTX 3090 24 GB: ~", "](data/cheatsheet.csv)")
}

func TestCorrectedRunsKeepTheirPagesAndLeaveTheTables(t *testing.T) {
	source := audittest.New(t)
	wrong, right := source.Add("wrong", audittest.Sample("lab", 101)), source.Add("right", audittest.Sample("lab", 121))
	stolen := source.Add("stolen", audittest.Sample("other", 111))
	source.Withdraw("lab", wrong, right, "the fan was off")
	source.Revoke("other", "laptop lost")
	site := mustBuild(t, source)

	site.want(t, runPath(wrong), "This run is superseded", "the fan was off", right)
	site.want(t, runPath(stolen), "This run is withdrawn", "laptop lost")
	site.want(t, badgePath(stolen), "WITHDRAWN")
	site.want(t, "corrections/index.html", wrong, stolen, "the fan was off", "laptop lost")
	for _, name := range []string{"index.html", "data/sheet.js", "data/results.csv"} {
		site.want(t, name, right, "!"+wrong, "!"+stolen)
	}
	site.want(t, "data/withdrawn.csv", wrong, stolen)
}

func TestFlagsAndReproductionsShow(t *testing.T) {
	source := audittest.New(t)
	original := source.Add("original", audittest.Sample("lab", 120))
	repeat := audittest.Sample("other", 118)
	repeat.Reproduces = original
	source.Add("repeat", repeat)
	impossible := source.Add("impossible", audittest.Sample("third", 9000))
	site := mustBuild(t, source)
	site.want(t, runPath(original), `<span class="tag good">reproduced</span>`)
	site.want(t, runPath(impossible), "Warning, result[1].decode_tps", "flagged")
	site.want(t, "index.html", "<small>reproduced</small>", "median of 2 runs, 118–120", "!9,000")
}

func TestTextIsNoFormulaPathOrMarkup(t *testing.T) {
	source := audittest.New(t)
	r := audittest.Sample("lab", 50)
	r.Model.Name, r.Hardware.Device, r.Runtime.Version, r.Notes = "=cmd|'/c calc'!A1", "../../<script>x\uFFFF", "+1", "@SUM(A1)"
	id := source.Add("a", r)
	site := mustBuild(t, source)
	row := csvRows(t, site.files["data/results.csv"].Bytes())[0]
	if row["model"] != "'"+r.Model.Name || row["runtime_version"] != "'+1" || row["note"] != "'@SUM(A1)" {
		t.Errorf("got %v", row)
	}
	for name := range site.files {
		if ext := path.Ext(name); ext == ".html" || ext == ".svg" {
			site.want(t, name, "!<script>x")
		}
		if !fs.ValidPath(name) || strings.ContainsAny(name, "<>=|' ") {
			t.Errorf("wrote %q", name)
		}
	}
	if err := xml.Unmarshal(site.files[badgePath(id)].Bytes(), new(struct{})); err != nil {
		t.Errorf("badge: %v", err)
	}
}

func TestNoPageGrowsWithTheSite(t *testing.T) {
	source, _ := synthetic.Site(t, synthetic.Shape{Runs: 900, Configs: 900})
	for i := range 300 {
		source.Add(fmt.Sprint("same-", i), audittest.Sample("busy", 100+float64(i)/100))
	}
	site := mustBuild(t, source)
	for name, data := range site.files {
		if strings.HasSuffix(name, ".html") && data.Len() > 500_000 {
			t.Errorf("%s has %d bytes", name, data.Len())
		}
	}
	site.want(t, "index.html", "15 of 90")
	site.want(t, "configs/index~2.html", `href="index.html" rel="prev"`, `href="index~3.html" rel="next"`)
	site.want(t, "signers/busy/index~2.html", "Page 2 of 2")
	if again := mustBuild(t, source); !maps.EqualFunc(site.files, again.files, func(a, b *bytes.Buffer) bool { return bytes.Equal(a.Bytes(), b.Bytes()) }) {
		t.Error("two builds differ")
	}
}

func TestASitesOwnTemplatesAndSettingsApply(t *testing.T) {
	source := audittest.New(t)
	id := source.Add("a", audittest.Sample("lab", 120))
	source.Put("templates/pages/404.html", []byte("<h1>Lost at {{.Site.Title}}</h1>"))
	source.Put("templates/styles/ours.css", []byte(".ours {}"))
	source.Put(SettingsPath, []byte("\uFEFFtitle = ' Ours '\r\nbase_url = 'https://example.org/speed'\r\nbadges = false"))
	site := mustBuild(t, source)
	site.want(t, NotFoundPath, "Lost at Ours<", `<base href="/speed/">`)
	site.want(t, stylesPath, "--prefill", ".ours {}")
	if site.want(t, runPath(id), "!badges/", "data:image/svg+xml;base64,"); site.files[badgePath(id)] != nil {
		t.Error("wrote a badge")
	}
}

func TestBadSourcesAreNamed(t *testing.T) {
	for says, file := range map[string]struct {
		name string
		fstest.MapFile
	}{
		`did you mean "title"`:   {SettingsPath, fstest.MapFile{Data: []byte(`titel = "x"`)}},
		"site.toml:2: error":     {SettingsPath, fstest.MapFile{Data: []byte("title = 'x'\nrepository_url = 'javascript:alert(1)'")}},
		"pages/run.html":         {"templates/pages/run.html", fstest.MapFile{Data: []byte("{{nothing}}")}},
		"assets/lib/dom.js:2: ":  {"templates/assets/lib/dom.js", fstest.MapFile{Data: []byte("\nexport {")}},
		"link or a special file": {"templates/assets/x.js", fstest.MapFile{Data: []byte("../../content/site.toml"), Mode: fs.ModeSymlink}},
	} {
		source := audittest.New(t)
		source.Add("a", audittest.Sample("lab", 120))
		source.Files[file.name] = &file.MapFile
		if _, err := tryBuild(source, 0); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("want %q, got %v", says, err)
		}
	}
}

func TestAFullDiskFailsTheBuild(t *testing.T) {
	if _, err := tryBuild(audittest.New(t), 100); !errors.Is(err, errDiskFull) {
		t.Errorf("got %v", err)
	}
}

func TestWantedListsTheGridsEstimatesAndStepsThatWork(t *testing.T) {
	source := audittest.New(t)
	source.Put(audittest.GridPath, []byte("models = ['llama-3.1-8b', 'llama-3.3-70b']\n[[group]]\nname = 'Cards'\nmachines = ['rtx-3090', 'rtx-4090']"))
	source.Add("measured", audittest.Sample("lab", 120))
	mustBuild(t, source).want(t, "wanted/index.html", "<dd>RTX 4090</dd>", "!70B", "can’t take runs", "speedsheet init", "!Download")
	source.Put(SettingsPath, []byte("title = 'Ours'\nrepository_url = 'https://example.org/ours'"))
	source.Put(sourcePath, []byte("https://example.org/program.git 0123abc\n"))
	mustBuild(t, source).want(t, "wanted/index.html", "speedsheet share --repository https://example.org/ours<", `"https://example.org/program/releases"`)
}

func TestEveryPageSaysHowRecentItsRunsAre(t *testing.T) {
	source := audittest.New(t)
	for i, date := range []string{"2025-03-01", "2026-01-15", "2025-07-09"} {
		r := audittest.Sample("lab", float64(120+i))
		r.Date = tomlfile.Date(date)
		source.Add(date, r)
	}
	site := mustBuild(t, source)
	for _, path := range []string{"index.html", "predict/index.html", "hardware/rtx-3090.html"} {
		site.want(t, path, "The newest run is from 2026-01-15, and half are from 2025-07 or later.")
	}
}

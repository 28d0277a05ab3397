package importer

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit"
	"speedsheet/internal/tomlfile"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// fixtures lists the project's own files.
func fixtures(t testing.TB) []string { return testkit.Glob(t, "testdata/[rw]*/*") }

var imports sync.Map

// readOnce spares the tests that share a file the pruning of its evidence.
func readOnce(path string, data []byte) (*Import, error) {
	once, _ := imports.LoadOrStore(path, sync.OnceValues(func() (*Import, error) { return Read(data) }))
	return once.(func() (*Import, error))()
}

// eachOutput tests every file that can be imported: the fixtures, then other people's samples.
func eachOutput(t *testing.T, test func(t *testing.T, data []byte, imported *Import)) {
	each := func(t *testing.T, paths []string, mayFail bool) {
		for _, path := range paths {
			data := readFile(t, path)
			if imported, err := readOnce(path, data); err == nil {
				t.Run(filepath.Base(path), func(t *testing.T) { test(t, data, imported) })
			} else if !mayFail {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	each(t, fixtures(t), false)
	t.Run("samples", func(t *testing.T) {
		paths := testkit.Glob(t, testkit.Samples(t, "tool-output"), "*", "*")
		each(t, paths, true)
	})
}

// field returns a key's value in a result or its run, as text.
func field(r *run.Run, result *run.Result, key string) string {
	for _, f := range slices.Concat(tomlfile.Stated(result), r.Stated()) {
		if f.Key == key {
			return f.Text
		}
	}
	return ""
}

func TestOtherPeoplesFilesGiveTheExpectedValues(t *testing.T) {
	folder := testkit.Samples(t, "tool-output")
	rows := strings.Split(strings.TrimSpace(string(readFile(t, filepath.Join(folder, "EXPECTED.tsv")))), "\n")[1:]
	for _, line := range rows {
		cells := strings.Split(line, "\t")
		file, selector, quantity, statistic, want := cells[0], cells[1], cells[2], cells[3], cells[4]
		if quantity == "aggregate_tps" && strings.HasPrefix(file, "llama-benchy") { // its total leaves out the waits
			quantity = "decode_aggregate_tps"
		}
		imported, err := readOnce(filepath.Join(folder, file), readFile(t, filepath.Join(folder, file)))
		if cause, refused := strings.CutPrefix(want, "refuse: "); refused && quantity == "-" {
			if words := strings.Fields(cause); err == nil || !strings.Contains(err.Error(), words[len(words)-1]) {
				t.Errorf("%s: got %v, want %s", file, err, want)
			}
			continue
		} else if err != nil {
			t.Errorf("%s: %v", file, err)
			continue
		}
		var got []float64
		for i, draft := range imported.Drafts {
			for j := range draft.Run.Results {
				r := &draft.Run.Results[j]
				isStatistic := statistic == "-" || r.Statistic == strings.Replace(statistic, "overall", run.Mean, 1)
				if value, ok := number(field(&draft.Run, r, quantity)); ok && isStatistic && selects(selector, i+1, &draft.Run, r) {
					got = append(got, value)
				}
			}
		}
		value, isNumber := number(want)
		if isNumber != slices.ContainsFunc(got, func(v float64) bool { return !isNumber || math.Abs(v-value) <= 2e-6*value }) {
			t.Errorf("%s, %s: %s %s is %v, want %s", file, selector, statistic, quantity, got, want)
		}
		if strings.Contains(selector, "truncation") && !strings.Contains(strings.Join(imported.Warnings, " "), "cut off") {
			t.Errorf("%s: the truncation is not reported", file)
		}
	}
}

func selects(selector string, part int, r *run.Run, result *run.Result) bool {
	if strings.Contains(selector, "flag:") && (result.Failed == nil || *result.Failed == 0) {
		return false
	}
	k, v, _ := strings.Cut(r.Runtime.KVCache+"/"+r.Runtime.KVCache, "/")
	v, _, _ = strings.Cut(v, "/")
	text := func(key string) string { return strings.TrimSuffix(field(r, result, key), ".0") }
	have := map[string]string{
		"table": strconv.Itoa(part), "block": strconv.Itoa(part), "line": strconv.Itoa(part), "run": strconv.Itoa(part), "type_k": k, "type_v": v,
		"n_prompt": text("prompt_tokens"), "pp": text("prompt_tokens"), "n_gen": text("output_tokens"), "tg": text("output_tokens"),
		"n_depth": text("context_depth"), "d": text("context_depth"), "concurrency": text("concurrency"), "c": text("concurrency"), "key": text("concurrency"),
		"n_gpu_layers": text("runtime.gpu_layers"),
	}
	for _, m := range regexp.MustCompile(`\b(pp|tg|d|c)(\d+)|\b(\w+)=(\w+)`).FindAllStringSubmatch(strings.ReplaceAll(selector, "test=", ""), -1) {
		if value, known := have[m[1]+m[3]]; known && value != m[2]+m[4] {
			return false
		}
	}
	return true
}

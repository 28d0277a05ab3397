package tomlfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestLimitsRefuseWhatWouldKillTheParser(t *testing.T) {
	dotted := strings.Repeat("a.", 16_000) + "a"
	for name, c := range map[string]struct{ text, rule string }{
		"size":                 {strings.Repeat("#", MaxBytes+1), "limit.size"},
		"dotted key":           {dotted + " = 1", "limit.key"},
		"dotted header":        {"[" + dotted + "]", "limit.key"},
		"dotted array header":  {"[[" + dotted + "]]", "limit.key"},
		"dotted inline key":    {"x = {y = 1, " + dotted + " = 1}", "limit.key"},
		"dots across lines":    {strings.Repeat("a.\n", 16_000) + "a = 1", "limit.key"},
		"quoted parts":         {strings.Repeat(`"=".`, 8000) + "a = 1", "limit.key"},
		"after two BOMs":       {"\uFEFF\uFEFF" + dotted + " = 1", "limit.key"},
		"after a long string":  {"x = '''\n'''''\n" + dotted + " = 1", "limit.key"},
		"after an escape":      {`x = "\\"` + "\n" + dotted + " = 1", "limit.key"},
		"long table name":      {"[" + strings.Repeat("a", 128_000) + "]", "limit.key"},
		"nested inline tables": {"x = " + strings.Repeat("{a=", 16_000), "limit.key"},
		"nested arrays":        {"x = " + strings.Repeat("[\n", 100_000), "limit.nesting"},
		"parts that add up":    {"[a.b.c]\nd.e = [[{f.g = {h.i = 1}}]]", "limit.key"},
		"many parts":           {strings.Repeat("a.a.a.a.a.a.a.a=1\n", MaxItems/7), "limit.count"},
		"many values":          {"x = [" + strings.Repeat("1,", MaxItems) + "]", "limit.count"},
	} {
		var target struct{}
		if _, problems := Decode([]byte(c.text), &target); !Unreadable(problems) || problems[0].Rule != c.rule || !strings.Contains(problems[0].Message, "limit") {
			t.Errorf("%s: got %.200v", name, problems)
		}
	}
}

func TestTextAndCommentsDoNotCountTowardLimits(t *testing.T) {
	noise := strings.Repeat("[{a.", 50)
	var target struct {
		Notes []string `toml:"notes"`
	}
	text := fmt.Sprintf("# %s\nnotes = [ # %[1]s\n\"\\\"%[1]s\", '%[1]s', \"\"\"\n%[1]s\"\"\"\", '''%[1]s''',\n]\n", noise)
	if _, problems := Decode([]byte(text), &target); len(problems) > 0 || len(target.Notes) != 4 {
		t.Errorf("got %v, %v", target, problems)
	}
}

func TestLines(t *testing.T) {
	lines := LinesOf([]byte("a = '''\nb = 1\n'''\n[t]\n\"k\" = 1\nd.e = 2\n[[r]]\nx = 1\n[[r]]\n\nx = 2\n[u]\nlist = [\n {x = 1},\n {x = 2},\n]\n"))
	for field, want := range map[string]int{
		"a": 1, "b": 1, "t.k": 5, "t.d.e": 6, "t.absent": 4, "r[1].x": 8, "r[2].x": 11, "r[2].absent": 9, "u.list[2].x": 15,
	} {
		if got := lines.Of(field); got != want {
			t.Errorf("%s is on line %d, not %d", field, want, got)
		}
	}
}

// FuzzScan holds the scanner to the parser: no document that it lets through
// has a deeper or longer key than the limits allow.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{"a.b.c.d.e.f.g.h = [[{i.j = '''x'''''}]]", "[['a'.\"b\"]]\nc = \"\"\"\\\n\"\"\" # d\r\n", "a = {\nb = 1, # c\n}", "a.b.c.d.e.f.g.h.i = 1"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		LinesOf(data).Of("a")
		table, refused := parse(data)
		if refused != nil {
			return
		}
		if depth := depthOf(table); depth > MaxDepth+2*MaxKeyParts+2 {
			t.Fatalf("depth %d", depth)
		}
		// Whatever the document, the scanner must still see a bad key after it.
		tail := string(data) + "\n" + strings.Repeat("z.", MaxKeyParts) + "z = 1\n"
		var document any
		if _, err := toml.Decode(tail, &document); err == nil {
			if _, refused := parse([]byte(tail)); refused == nil {
				t.Fatal("the scanner lost its place")
			}
		}
	})
}

func depthOf(value any) (depth int) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			depth = max(depth, depthOf(inner))
		}
	case []any:
		for _, inner := range value {
			depth = max(depth, depthOf(inner))
		}
	case []map[string]any:
		for _, inner := range value {
			depth = max(depth, depthOf(inner))
		}
	}
	return depth + 1
}

package browsertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	defer Shutdown()
	m.Run()
}

// Every page test leans on these faults being seen.
func TestFaultsAreSeen(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "site")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"site/index.html": `<!doctype html><meta http-equiv="Content-Security-Policy" content="style-src 'none'">
			<p style="color:red">x</p><script src="gone.js"></script><script src="../beside.js"></script>
			<script>alert("hello"); undefinedFunction()</script>`,
		"beside.js": "",
	} {
		if err := os.WriteFile(filepath.Join(top, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	BothWays(t, dir, func(t *testing.T, site string) {
		p := Open(t, site, "index.html")
		p.WantText("p", "x")
		faults := strings.Join(p.Faults(), "\n")
		for _, want := range []string{"Content Security Policy", "gone.js", "outside request", "dialog: hello", "undefinedFunction"} {
			if !strings.Contains(faults, want) {
				t.Errorf("no fault names %q:\n%s", want, faults)
			}
		}
	})
}

package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAnEncodingIsNamedAndNeverGuessed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sheet.csv")
	if err := os.WriteFile(path, []byte("decode_tps,note\n50,\xd2\xe5\xf1\xf2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for flag, want := range map[string][]string{"": {"\uFFFD", "line 2 holds bytes", "--encoding"}, "--encoding=cp1251": {`"Тест"`, `"warnings": []`}} {
		var out strings.Builder
		root := (&app{stdout: &out, stderr: io.Discard}).rootCommand()
		root.SetArgs(append([]string{"import", "--preview", path}, strings.Fields(flag)...))
		if err := root.Execute(); err != nil || slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(out.String(), part) }) {
			t.Errorf("with %q: %v\n%s", flag, err, &out)
		}
	}
}

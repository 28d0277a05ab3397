package site

import (
	"strings"
	"testing"

	"speedsheet/internal/testkit/audittest"
)

func TestAnOverrideOfNothingIsNamed(t *testing.T) {
	source := audittest.New(t)
	for _, name := range []string{"pages/cheatsheet.html", "assets/claim.js", "styles/ours.css", "assets/logo.svg"} {
		source.Put("templates/"+name, []byte("/* ours */"))
	}
	if warnings := mustBuild(t, source).warnings; len(warnings) != 2 || !strings.Contains(warnings[1], "templates/pages/cheatsheet.html") {
		t.Errorf("got %q", warnings)
	}
}

func TestABrokenOverrideIsAnErrorThatNamesIt(t *testing.T) {
	for _, broken := range []string{"{{.Data.NoSuchField}}", "{{if}}"} {
		source := audittest.New(t)
		source.Add("a", audittest.Sample("lab", 120))
		source.Put("templates/pages/run.html", []byte(broken))
		if _, err := tryBuild(source, 1<<30); err == nil || !strings.Contains(err.Error(), "pages/run.html") {
			t.Errorf("%s: got %v", broken, err)
		}
	}
}

func TestOwnModulesAreBundledAndLitterIsNot(t *testing.T) {
	source := audittest.New(t)
	source.Put("templates/assets/lib/copy.js", []byte(`document.title = "ours";`))
	source.Put("templates/assets/extra.js", []byte("// as written"))
	for _, name := range []string{"styles/ours.css~", "styles/ours.css.bak", "styles/Thumbs.db", "styles/#ours.css#", "assets/a.js.bak", "assets/Thumbs.db", "parts/a.html~"} {
		source.Put("templates/"+name, []byte("{{litter"))
	}
	site := mustBuild(t, source)
	site.want(t, scriptOf("copy"), `document.title="ours"`)
	site.want(t, "assets/extra.js", "// as written")
	for name, file := range site.files {
		if strings.Contains(file.String(), "{{litter") {
			t.Errorf("%s holds litter", name)
		}
	}
}

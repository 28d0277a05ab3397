package site

import (
	"archive/zip"
	"strings"
	"testing"

	"speedsheet"
	"speedsheet/internal/testkit/audittest"
)

func firstReleaseTemplates(t *testing.T) map[string][]byte {
	t.Helper()
	archive, err := zip.OpenReader("testdata/first-release-templates.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	templates, err := Templates(archive)
	if err != nil || len(templates) < 100 {
		t.Fatalf("%d files, %v", len(templates), err)
	}
	return templates
}

func TestEveryFirstReleaseOverrideAppliesOrNamesItsSuccessor(t *testing.T) {
	builtin, _ := Templates(speedsheet.Builtin)
	source := audittest.New(t)
	source.Add("a", audittest.Sample("lab", 120))
	old := firstReleaseTemplates(t)
	for name, data := range old {
		source.Put("templates/"+name, data)
	}
	warnings := strings.Join(mustBuild(t, source).warnings, "\n")
	for name := range old {
		successor := retired[name]
		switch {
		case (builtin[name] == nil) == (successor == ""):
			t.Errorf("%s must be either built in or retired", name)
		case successor != "" && (builtin[successor] == nil || !strings.Contains(warnings, name+": warning: this override no longer applies; its successor is templates/"+successor)):
			t.Errorf("%s is not led to its successor, %s", name, successor)
		}
	}
}

func TestAnOverrideThatAsksForMissingDataGivesWay(t *testing.T) {
	source := audittest.New(t)
	id := source.Add("a", audittest.Sample("lab", 120))
	source.Put("templates/pages/run.html", []byte("Ours: {{.Data.Run.Setup}}"))
	site := mustBuild(t, source)
	if site.want(t, runPath(id), "!Ours", "Who vouches"); len(site.warnings) != 1 || !strings.Contains(site.warnings[0], "templates/pages/run.html") {
		t.Errorf("got %q", site.warnings)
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

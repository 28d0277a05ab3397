package rebuild_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"

	"speedsheet/internal/site/rebuild"
	"speedsheet/internal/testkit"
)

func TestCompareNamesEachKindOfDifference(t *testing.T) {
	var expected rebuild.Expected
	for _, name := range []string{"same", "edited", "longer", "link", "pipe", "gone"} {
		out, _ := expected.Create(name)
		if _, err := out.Write([]byte("same")); err != nil || out.Close() != nil {
			t.Fatal(err)
		}
	}
	got, err := expected.Compare(fstest.MapFS{
		"same": {Data: []byte("same")}, "edited": {Data: []byte("sane")}, "longer": {Data: []byte("same!")},
		"link": {Data: []byte("same"), Mode: fs.ModeSymlink}, "pipe": {Data: []byte("same"), Mode: fs.ModeNamedPipe},
		"runs/.more.html": {}, ".gitkeep": {}, ".git/HEAD": {},
	}, nil)
	want := []rebuild.Difference{
		{Path: "edited", Kind: rebuild.Differs}, {Path: "gone", Kind: rebuild.Missing}, {Path: "link", Kind: rebuild.Differs},
		{Path: "longer", Kind: rebuild.Differs}, {Path: "pipe", Kind: rebuild.Differs}, {Path: "runs/.more.html", Kind: rebuild.Extra},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func execute(t *testing.T, dir string, env []string, program string, args ...string) {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

func compile(t *testing.T, env ...string) string {
	program := filepath.Join(t.TempDir(), "speedsheet.exe")
	execute(t, testkit.Root(t), env, testkit.Program(t, "go"), "build", "-o", program, "./cmd/speedsheet")
	return program
}

func TestShippedSiteIsTheSameEverywhere(t *testing.T) {
	root, program, built := testkit.Root(t), compile(t), filepath.Join(t.TempDir(), "built")
	execute(t, root, []string{"TZ=UTC", "LC_ALL=C", "GOMAXPROCS=1"}, program, "build", "--out", built)

	t.Run("folder, zone, locale and cores", func(t *testing.T) {
		moved := filepath.Join(t.TempDir(), "bir başka klasör")
		for _, part := range []string{"content", "runs", "trust", "templates"} {
			if err := os.CopyFS(filepath.Join(moved, part), os.DirFS(filepath.Join(root, part))); err != nil {
				t.Fatal(err)
			}
		}
		execute(t, moved, []string{"TZ=Pacific/Kiritimati", "LC_ALL=tr_TR.UTF-8", "GOMAXPROCS=13"}, program, "rebuild", built)
	})
	t.Run("built-in copy", func(t *testing.T) {
		execute(t, t.TempDir(), []string{"TZ=America/St_Johns", "LC_ALL=de_DE.UTF-8"}, program, "rebuild", built)
	})
	t.Run("other processor", func(t *testing.T) {
		arch, emulator := "arm64", "qemu-aarch64"
		if runtime.GOARCH == "arm64" {
			arch, emulator = "amd64", "qemu-x86_64"
		}
		qemu := testkit.Program(t, emulator, emulator+"-static")
		execute(t, root, nil, qemu, compile(t, "GOOS=linux", "GOARCH="+arch, "CGO_ENABLED=0"), "rebuild", built)
	})
}

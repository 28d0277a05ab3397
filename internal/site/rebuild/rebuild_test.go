package rebuild_test

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"

	"speedsheet/internal/run"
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

func compile(t *testing.T, env []string, flags ...string) string {
	program := filepath.Join(t.TempDir(), "speedsheet.exe")
	execute(t, testkit.Root(t), env, testkit.Program(t, "go"), slices.Concat([]string{"build", "-o", program}, flags, []string{"./cmd/speedsheet"})...)
	return program
}

// sampleOfSite copies the shipped site with every eighth run and a small grid, since an emulator is slow.
func sampleOfSite(t *testing.T, name string) string {
	root, sample := testkit.Root(t), filepath.Join(t.TempDir(), name)
	for _, part := range []string{"content", "trust", "templates", "runs/maintainers/evidence"} {
		if err := os.CopyFS(filepath.Join(sample, part), os.DirFS(filepath.Join(root, part))); err != nil {
			t.Fatal(err)
		}
	}
	grid := "models = ['llama-3.1-8b', 'qwen3.6-27b', 'gpt-oss-120b']\nram_gb = 64\n[[group]]\nname = 'Machines'\nmachines = ['rtx-3090', 'gb10', 'h100-sxm']\n"
	if err := os.WriteFile(filepath.Join(sample, "content", "grid.toml"), []byte(grid), 0o644); err != nil {
		t.Fatal(err)
	}
	for i, path := range testkit.Glob(t, root, "runs", "maintainers", "*.toml") {
		if i%8 > 0 {
			continue
		}
		for _, file := range []string{path, path + run.BundleSuffix} {
			data, err := os.ReadFile(file)
			if err = cmp.Or(err, os.WriteFile(filepath.Join(sample, "runs", "maintainers", filepath.Base(file)), data, 0o644)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return sample
}

func TestShippedSiteIsTheSameEverywhere(t *testing.T) {
	program := compile(t, nil)
	root, built := sampleOfSite(t, "site"), filepath.Join(t.TempDir(), "built")
	execute(t, root, []string{"GOMAXPROCS=1", "TZ=UTC", "LC_ALL=C"}, program, "build", "--out", built)

	t.Run("folder, zone, locale and cores", func(t *testing.T) {
		execute(t, sampleOfSite(t, "bir başka klasör"), []string{"TZ=Pacific/Kiritimati", "LC_ALL=tr_TR.UTF-8", "GOMAXPROCS=13"}, program, "rebuild", built)
	})
	t.Run("other processor", func(t *testing.T) {
		arch, emulator := "arm64", "qemu-aarch64"
		if runtime.GOARCH == "arm64" {
			arch, emulator = "amd64", "qemu-x86_64"
		}
		qemu := testkit.Program(t, emulator, emulator+"-static")
		// Optimizing these libraries would take most of the test's time, and none of them computes a figure.
		other := compile(t, []string{"GOOS=linux", "GOARCH=" + arch, "CGO_ENABLED=0"},
			"-gcflags=github.com/...=-N -l -dwarf=false", "-gcflags=google.golang.org/...=-N -l -dwarf=false")
		execute(t, root, nil, qemu, other, "rebuild", built)
	})
}

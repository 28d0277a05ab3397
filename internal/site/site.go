// Package site writes the static site: goldmark and html/template to files. It
// takes only what the gate accepted. Each kind of page has a file here, a
// place in stages, and a template under templates/pages. The same input gives
// the same bytes, and every link is relative.
package site

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/parallel"
	"speedsheet/internal/site/grid"
	"speedsheet/internal/site/sheet"
)

// Input is what a site is made from.
type Input struct {
	Files    fs.FS // the site folder
	Catalog  *catalog.Catalog
	Set      *audit.Set
	BaseURL  string                // replaces the one in site.toml, if set
	Progress func(done, total int) // may be nil
}

// Output receives the site's files, from several goroutines at once.
type Output interface {
	Create(name string) (io.WriteCloser, error)
}

// Summary counts what was built.
type Summary struct {
	Runs, Configs, Files int

	// OutgrewBadges says that badge files were left out for the site's size alone.
	OutgrewBadges bool
	Warnings      []string // sorted
}

// builder is what every stage shares. Stages run in any order, and only read it.
type builder struct {
	Input
	settings Settings
	sheet    *sheet.Sheet
	grid     *grid.Grid
	theme    *theme
	out      Output

	memos    sync.Map // for once
	mu       sync.Mutex
	written  []writtenFile
	warnings map[string]bool
	done     atomic.Int64 // run and configuration pages, for Progress
}

// stages write the site between them. The first makes the fit, and those that wait for it come last.
var stages = []func(*builder) error{
	(*builder).writeAccuracy,
	(*builder).writeRuns,
	(*builder).writeRunsJSON,
	(*builder).writeResultTables,
	(*builder).writeConfigs,
	(*builder).writeToolShards,
	(*builder).writeScripts,
	(*builder).writeSheetData,
	(*builder).writeSigners,
	(*builder).writeConfigList,
	(*builder).writeProse,
	(*builder).writeAssets,
	(*builder).writeCorrections,
	(*builder).writeVerifyPage,
	(*builder).writeCheckInputs,
	(*builder).writeTools,
	(*builder).writePredict,
	(*builder).writeChecks,
	(*builder).writeSimulator,
	(*builder).writeGridData,
	(*builder).writeWanted,
	(*builder).writeGroups,
	(*builder).writePredictorData,
	(*builder).writeFront,
	(*builder).writeLLMsText,
}

// Build writes a whole site.
func Build(in Input, out Output) (Summary, error) {
	b := &builder{Input: in, out: out, warnings: map[string]bool{}}
	var err error
	if b.settings, err = LoadSettings(in.Files, in.BaseURL); err != nil {
		return Summary{}, err
	}
	if b.theme, err = loadTheme(in.Files); err != nil {
		return Summary{}, err
	}
	if b.grid, err = grid.Load(in.Files, in.Catalog); err != nil {
		return Summary{}, err
	}
	for _, name := range b.grid.Unknown {
		b.warnf("%s: warning: %q is not in the catalog, so it is left out", grid.Path, name)
	}
	b.warnOfUnused()
	b.sheet = sheet.New(b.pooled(), in.Catalog)

	// Stages overlap, so that one that can't use every core leaves none idle.
	if err := parallel.Each(stages, func(stage func(*builder) error) error { return stage(b) }); err != nil {
		return Summary{}, err
	}
	if err := b.writeIndexes(); err != nil {
		return Summary{}, err
	}
	return Summary{
		Runs: len(in.Set.Entries()), Configs: len(b.sheet.Configs), Files: len(b.written),
		OutgrewBadges: b.settings.Badges == nil && !b.hasBadgeFiles(), Warnings: slices.Sorted(maps.Keys(b.warnings)),
	}, nil
}

// advance reports one more run or configuration page.
func (b *builder) advance() {
	if b.Progress != nil {
		b.Progress(int(b.done.Add(1)), len(b.Set.Entries())+len(b.sheet.Configs))
	}
}

// once computes something that several stages need, the first time that any asks.
func once[T any](b *builder, name string, compute func() T) T {
	memo, _ := b.memos.LoadOrStore(name, sync.OnceValue(compute))
	return memo.(func() T)()
}

func (b *builder) warnf(format string, args ...any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.warnings[fmt.Sprintf(format, args...)] = true
}

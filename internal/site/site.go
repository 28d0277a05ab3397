// Package site writes the static site: goldmark and html/template to files. It
// takes only what the gate accepted. Each kind of page has a file here that
// registers a stage, and a template under templates/pages. The same input gives
// the same bytes, and every link is relative.
package site

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/sheet"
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
}

// builder is what every stage shares. Stages run in any order, and only read it.
type builder struct {
	Input
	settings Settings
	sheet    *sheet.Sheet
	theme    *theme
	out      Output

	memos   sync.Map // for once
	mu      sync.Mutex
	written []writtenFile
	done    atomic.Int64 // run and configuration pages, for Progress
}

// stages is filled by each kind of page's file.
var stages []func(*builder) error

func register(stage func(*builder) error) { stages = append(stages, stage) }

// Build writes a whole site.
func Build(in Input, out Output) (Summary, error) {
	b := &builder{Input: in, out: out}
	var err error
	if b.settings, err = LoadSettings(in.Files, in.BaseURL); err != nil {
		return Summary{}, err
	}
	if b.theme, err = loadTheme(in.Files); err != nil {
		return Summary{}, err
	}
	b.sheet = sheet.New(in.Set, in.Catalog)

	// Stages overlap, so that one that can't use every core leaves none idle.
	failures := make([]error, len(stages))
	var running sync.WaitGroup
	for i, stage := range stages {
		running.Go(func() { failures[i] = stage(b) })
	}
	running.Wait()
	if err := cmp.Or(failures...); err != nil {
		return Summary{}, err
	}
	if err := b.writeIndexes(); err != nil {
		return Summary{}, err
	}
	return Summary{
		Runs: len(in.Set.Entries()), Configs: len(b.sheet.Configs), Files: len(b.written),
		OutgrewBadges: b.settings.Badges == nil && !b.hasBadgeFiles(),
	}, nil
}

// each calls work for every item, on all cores, and stops at an error.
func each[T any](items []T, work func(T) error) error {
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(context.Background())
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() error {
			for i := next.Add(1) - 1; i < int64(len(items)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if err := work(items[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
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

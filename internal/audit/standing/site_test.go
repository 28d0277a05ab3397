package standing_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/site/sheet"
	"speedsheet/internal/testkit/audittest"
)

// built is what a site shows.
type built struct {
	*sheet.Sheet
	catalog   *catalog.Catalog
	entries   []*audit.Entry
	predictor func() *estimate.Estimator
}

func build(t *testing.T, s *audittest.Site) *built {
	t.Helper()
	report, cat := s.Check(audit.Options{}), s.Catalog()
	set := report.Accepted()
	if set == nil {
		t.Fatal("refused: ", slices.DeleteFunc(report.Entries, (*audit.Entry).OK)[0].Problems)
	}
	return &built{sheet.New(pool.Configs(set.Entries()), cat), cat, set.Entries(), sync.OnceValue(func() *estimate.Estimator { return fit.New(cat, pool.Configs(set.Entries())).Estimator })}
}

func (b *built) Entry(id string) *audit.Entry {
	return b.entries[slices.IndexFunc(b.entries, func(e *audit.Entry) bool { return e.ID == id })]
}

var untouched *built

func before(t *testing.T) *built {
	if untouched == nil {
		untouched = build(t, audittest.Shipped(t))
	}
	return untouched
}

// ask returns the answer for a model on a device, with all else left open.
func (b *built) ask(t *testing.T, model, quantization, device string) *estimate.Prediction {
	t.Helper()
	c := estimate.Case{Count: 1, Concurrency: 1, PromptTokens: estimate.UsualPrompt, OutputTokens: estimate.UsualOutput}
	if problems := c.Resolve(b.catalog, estimate.Names{Model: model, Quantization: quantization, Device: device}); problems != nil {
		t.Fatal(problems)
	}
	prediction, _ := b.predictor().Figures(c)
	return prediction
}

// clone returns a run that says the same, as another signer's own.
func clone(r *run.Run, signer string) *run.Run {
	own := *r
	own.Signer, own.Evidence, own.Results, own.Reproduces = signer, run.Evidence{Kind: run.Reported}, slices.Clone(r.Results), ""
	return &own
}

// llama is the scoreboards' setup: Llama 2 7B Q4_0 in llama.cpp, from an empty context.
func llama(signer, device string, decode float64) *run.Run {
	r := audittest.Sample(signer, decode)
	r.Model, r.Hardware.Device, r.Runtime.FlashAttention = run.Model{Name: "Llama 2 7B", Quantization: "Q4_0"}, device, new(true)
	r.Results[0].PromptTokens, r.Results[0].PrefillTPS = 0, 0
	return r
}

func addAll(s *audittest.Site, runs ...*run.Run) (ids []string) {
	for _, r := range runs {
		ids = append(ids, s.Add(fmt.Sprint("run-", len(s.Files)), r))
	}
	return ids
}

// decodeOf returns the decode figure in the row of a run's configuration.
func (b *built) decodeOf(id string) *pool.Figure {
	return b.Config(b.Entry(id).Config.Key).Row().Decode
}

// marks lists every result of the maintainers that does not count, and every run that is disputed.
func (b *built) marks() []string {
	marks := map[string]bool{}
	for _, e := range b.entries {
		for i := range e.Results {
			if e.Maintainer && (!e.Counts(i) || e.Reproducibility() == "disputed") {
				marks[fmt.Sprint(e.ID, " ", i, " ", e.Mark(i), " ", e.Reproducibility())] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(marks))
}

func (b *built) isUnmeasuredCard(d *catalog.Device) bool {
	return d.Kind == catalog.GPU && d.MemoryGB >= 16 && d.TFLOPS > 0 &&
		!slices.ContainsFunc(b.entries, func(e *audit.Entry) bool { return e.Config.Device.ID == d.ID })
}

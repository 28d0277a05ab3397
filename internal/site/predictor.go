package site

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"speedsheet/internal/advice"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/parallel"
	"speedsheet/internal/pool"
)

const predictorDataPath = "data/predictor.js"

// pooled is the one pool that the tables and the fit both read.
func (b *builder) pooled() []*pool.Config {
	return once(b, "pool", func() []*pool.Config { return pool.Configs(b.Set.Entries()) })
}

func (b *builder) fit() *fit.Fit {
	return once(b, "fit", func() *fit.Fit { return fit.New(b.Catalog, b.pooled()) })
}

func (b *builder) predictor() *estimate.Estimator { return b.fit().Estimator }

// advise runs one piece of the advice.
func advise[T any](b *builder, name string, args ...any) (result T, err error) {
	start := once(b, "advisor", func() func() (*advice.Advisor, error) {
		return sync.OnceValues(func() (*advice.Advisor, error) { return advice.New(b.predictor()) })
	})
	advisor, err := start()
	if err != nil {
		return result, err
	}
	return advice.Call[T](advisor, name, args...)
}

// writePredictorData writes the fit, and the runs of each model and of each family of devices
// in a file of its own, which a page loads when it is asked about them.
func (b *builder) writePredictorData() error {
	for kind, groups := range b.predictor().SeriesFiles() {
		err := parallel.Each(slices.Sorted(maps.Keys(groups)), func(id string) error {
			series, err := json.Marshal(groups[id])
			if err != nil {
				return err
			}
			return b.file("data/estimate/"+kind+"/"+id+".js", fmt.Appendf(nil, "Estimator.receive(%q,%q,%s);\n", kind, id, series))
		})
		if err != nil {
			return err
		}
	}
	return b.script(predictorDataPath, "PredictorData", b.predictor().Script())
}

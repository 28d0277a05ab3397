package site

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"speedsheet/internal/parallel"
	"speedsheet/internal/predict"
)

const predictorDataPath = "data/predictor.js"

// predictor is fitted once for all stages.
func (b *builder) predictor() *predict.Predictor {
	return once(b, "predictor", func() *predict.Predictor { return predict.Fit(b.Catalog, b.Set.Current()) })
}

// writePredictorData writes the fit, and each model's and each device's runs in a
// file of its own, which a page loads when it is asked about them.
func (b *builder) writePredictorData() error {
	p := b.predictor()
	write := func(kind string, groups map[string][]*predict.Series) error {
		return parallel.Each(slices.Sorted(maps.Keys(groups)), func(id string) error {
			series, err := json.Marshal(groups[id])
			if err != nil {
				return err
			}
			return b.file("data/estimate/"+kind+"/"+id+".js", fmt.Appendf(nil, "Estimator.receive(%q,%q,%s);\n", kind, id, series))
		})
	}
	return cmp.Or(b.script(predictorDataPath, "PredictorData", p.Script()), write("model", p.SeriesByModel()), write("device", p.SeriesByDevice()))
}

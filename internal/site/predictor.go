package site

import "speedsheet/internal/predict"

const predictorDataPath = "data/predictor.js"

// predictor is fitted once for all stages.
func (b *builder) predictor() *predict.Predictor {
	return once(b, "predictor", func() *predict.Predictor { return predict.Fit(b.Catalog, b.Set.Current()) })
}

func (b *builder) writePredictorData() error {
	return b.script(predictorDataPath, "PredictorData", b.predictor().Script())
}

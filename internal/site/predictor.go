package site

import "speedsheet/internal/predict"

func init() { register((*builder).writePredictorData) }

const predictorDataPath = "data/predictor.js"

// predictorScripts is what a page loads to call Predictor.from(PredictorData).
var predictorScripts = []string{
	"assets/figure.js", "assets/catalog-names.js", "assets/physics.js", "assets/predict-case.js", "assets/predict-terms.js",
	"assets/predict-evidence.js", "assets/predict-support.js", "assets/predictor.js", predictorDataPath,
}

// predictor is fitted once for all stages.
func (b *builder) predictor() *predict.Predictor {
	return once(b, "predictor", func() *predict.Predictor { return predict.Fit(b.Catalog, b.Set.Current()) })
}

func (b *builder) writePredictorData() error {
	return b.script(predictorDataPath, "PredictorData", b.predictor().Script())
}

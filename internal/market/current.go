package market

import (
	"slices"
	"time"

	"speedsheet/internal/catalog"
)

// These are judgements, set so that the list is about as long as a table that one reads through.
const (
	recentMonths = 15        // before the catalog's newest model, which is the only clock
	popular      = 1_000_000 // downloads in a month, which make an unscored model current
	sameSize     = 1.1       // a model up to this many times as large counts as no larger
)

// Current returns the models worth advising, in the catalog's order. They are recent, and either
// scored or popular. One is dropped where a model that is no larger scores higher and is downloaded more.
func (m *Market) Current(cat *catalog.Catalog) []*catalog.Model {
	newest := ""
	for _, model := range cat.Models {
		newest = max(newest, model.Released)
	}
	oldest := ""
	if month, err := time.Parse("2006-01", newest[:min(len(newest), len("2006-01"))]); err == nil {
		oldest = month.AddDate(0, -recentMonths, 0).Format("2006-01")
	}
	recent := slices.DeleteFunc(slices.Clone(cat.Models), func(model *catalog.Model) bool {
		isScored := slices.ContainsFunc(m.Scores, func(s Score) bool { return s.Model == model.ID })
		return model.Released < oldest || !isScored && model.Downloads < popular
	})
	return slices.DeleteFunc(slices.Clone(recent), func(model *catalog.Model) bool {
		return slices.ContainsFunc(recent, func(rival *catalog.Model) bool { return m.outdoes(rival, model) })
	})
}

func (m *Market) outdoes(rival, model *catalog.Model) bool {
	if rival.TotalParamsB > sameSize*model.TotalParamsB || rival.ActiveParamsB > sameSize*model.ActiveParamsB || rival.Downloads <= model.Downloads {
		return false
	}
	for _, index := range m.Indexes() {
		if theirs, own := m.scoreOn(index, rival.ID), m.scoreOn(index, model.ID); theirs != nil && own != nil {
			return theirs.Value > own.Value
		}
	}
	return false
}

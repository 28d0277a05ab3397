package predict

import (
	"encoding/json"
	"errors"

	"speedsheet/internal/catalog"
)

// snapshot is a fit as it is stored between commands.
type snapshot struct {
	Tables Tables
	Series []*Series
}

// Snapshot returns what Restore needs to answer as p does.
func (p *Predictor) Snapshot() ([]byte, error) { return json.Marshal(snapshot{p.tables, p.series}) }

// Restore returns a predictor, without its Accuracy, from a snapshot that was made with the same catalog.
func Restore(cat *catalog.Catalog, data []byte) (*Predictor, error) {
	var stored struct {
		Tables Tables
		Series []struct {
			Series
			Case struct {
				Case
				Names
			} `json:"case"` // in place of the series' own
		}
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	all := make([]*Series, len(stored.Series))
	for i := range stored.Series {
		s, names := &stored.Series[i].Series, stored.Series[i].Case.Names
		s.Case = stored.Series[i].Case.Case
		s.Case.Model, s.Case.Device, s.Case.Quantization = cat.Model(names.Model), cat.Device(names.Device), cat.QuantizationOrWidth(names.Quantization)
		if s.Case.Model == nil || s.Case.Device == nil || s.Case.Quantization == nil {
			return nil, errors.New("the snapshot is of another catalog")
		}
		s.prepare(cat)
		all[i] = s
	}
	p := newPredictor(cat, all)
	p.tables = stored.Tables
	return p, nil
}

package feeds

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strconv"
)

// listing is an entry of LiteLLM's list. Its prices are for one token.
type listing struct {
	Provider string  `json:"litellm_provider"`
	Mode     string  `json:"mode"`
	Input    float64 `json:"input_cost_per_token"`
	Cached   float64 `json:"cache_read_input_token_cost"`
	Output   float64 `json:"output_cost_per_token"`
	Ends     string  `json:"deprecation_date"`
}

// readAPIs takes each provider's cheapest listing of a model, and then the median of each price.
// That of cached input is among the providers who list one.
func readAPIs(data []byte, r Refresh) (rows [][]string, replaced int, err error) {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		return nil, 0, err
	}
	cheapest := map[string]map[string]listing{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		// The list also holds notes on its own format, which are no listings.
		var l listing
		if json.Unmarshal(entries[name], &l) != nil || l.Mode != "chat" || l.Input <= 0 || l.Output <= 0 || l.Ends != "" && l.Ends < r.Today {
			continue
		}
		found := r.Catalog.FindModel(path.Base(name))
		if found.Model == nil || found.FineTune {
			continue
		}
		if cheapest[found.Model.ID] == nil {
			cheapest[found.Model.ID] = map[string]listing{}
		}
		if other, listed := cheapest[found.Model.ID][l.Provider]; !listed || l.Input+l.Output < other.Input+other.Output {
			cheapest[found.Model.ID][l.Provider] = l
		}
	}
	for model, listings := range cheapest {
		var inputs, cached, outputs []float64
		for _, l := range listings {
			inputs, outputs = append(inputs, 1e6*l.Input), append(outputs, 1e6*l.Output)
			if l.Cached > 0 {
				cached = append(cached, 1e6*l.Cached)
			}
		}
		input := median(inputs)
		rows = append(rows, []string{model, priceText(input), priceText(min(median(cached), input)), priceText(median(outputs)), strconv.Itoa(len(listings)), r.source, r.Today})
	}
	return rows, len(r.Old.APIs), nil
}

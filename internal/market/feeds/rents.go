package feeds

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// The steady provider lists fixed prices for most cards, where the marketplace's lowest is one host's.
const steadyProvider, marketplace = "runpod", "vastai"

// readRents takes each provider's lowest on-demand price for a whole device of its usual size.
// A device's rent is the steady provider's, or else the middle one.
func readRents(data []byte, r Refresh) (rows [][]string, replaced int, err error) {
	var feed struct {
		CollectedAt time.Time `json:"collected_at"`
		Offers      []struct {
			Name      string  `json:"gpu_key"`
			Partition any     `json:"gpu_partition"`
			Pricing   string  `json:"pricing_type"`
			Provider  string  `json:"provider"`
			USD       float64 `json:"price_per_gpu_hr_usd"`
		}
	}
	if err := json.Unmarshal(data, &feed); err != nil {
		return nil, 0, err
	}
	if feed.CollectedAt.IsZero() {
		return nil, 0, errors.New("it has no collected_at")
	}
	lowest := map[string]map[string]float64{}
	for _, offer := range feed.Offers {
		found := r.Catalog.FindMachine(strings.TrimSuffix(offer.Name, " (form unstated)"))
		isUsualSize := found.Device != nil && cmp.Or(found.MemoryGB, found.Device.MemoryGB) == found.Device.MemoryGB
		if !isUsualSize || offer.Partition != nil || offer.Pricing != "on-demand" || offer.Provider == "" || offer.USD <= 0 {
			continue
		}
		if lowest[found.Device.ID] == nil {
			lowest[found.Device.ID] = map[string]float64{}
		}
		prices := lowest[found.Device.ID]
		prices[offer.Provider] = min(cmp.Or(prices[offer.Provider], offer.USD), offer.USD)
	}
	for device, prices := range lowest {
		provider := steadyProvider
		if prices[provider] == 0 {
			byPrice := slices.SortedFunc(maps.Keys(prices), func(a, b string) int { return cmp.Or(cmp.Compare(prices[a], prices[b]), cmp.Compare(a, b)) })
			provider = byPrice[len(byPrice)/2]
		}
		oneHost := map[bool]string{true: "yes"}[provider == marketplace]
		rows = append(rows, []string{device, priceText(prices[provider]), provider, oneHost, r.source, feed.CollectedAt.Format(time.DateOnly)})
	}
	return rows, len(r.Old.Rents), nil
}

// Package market holds the facts that change from month to month: other people's
// scores of models, street prices, rents and API prices. Each has a date and a
// source. They are read from content/market, and only advice and pages use them,
// so no run's acceptance and no estimate depends on them.
package market

import "slices"

// The market's files in a site folder.
const (
	ScoresFile = "content/market/scores.csv"
	PricesFile = "content/market/street-prices.csv"
	RentsFile  = "content/market/rents.csv"
	APIsFile   = "content/market/api-prices.csv"
)

// Fact says where a figure was read, and when.
type Fact struct {
	Source string `json:"-"`
	AsOf   string `json:"as_of"` // a month or a day
}

// Score is a model's place on an index of capability. It says nothing of quantization.
type Score struct {
	Model     string  `json:"model"`
	Index     string  `json:"index"`
	Value     float64 `json:"score"`
	Publisher string  `json:"publisher"`
	ListedAs  string  `json:"-"` // the model's name in the source
	Fact
}

// Price is what one thing sold for in the US, before tax.
type Price struct {
	Device    string  `json:"device"`
	MemoryGB  float64 `json:"memory_gb"`
	Covers    string  `json:"covers"`    // card, machine, memory, or host: a PC without a card
	Condition string  `json:"condition"` // new or used
	USD       float64 `json:"price_usd"`
	SeenAt    string  `json:"seen_at"`
	Product   string  `json:"product,omitempty"`
	Fact
}

// Rent is the on-demand price of one device.
type Rent struct {
	Device     string  `json:"device"`
	USDPerHour float64 `json:"usd_per_hour"`
	Provider   string  `json:"provider"`
	OneHost    bool    `json:"one_host,omitempty"` // a marketplace's lowest offer, which may be gone
	Fact
}

// API is the median of the providers' prices for a model, in dollars per million tokens.
type API struct {
	Model       string  `json:"model"`
	Input       float64 `json:"input"`
	CachedInput float64 `json:"cached_input"` // 0 where no provider lists one
	Output      float64 `json:"output"`
	Providers   float64 `json:"providers"`
	Fact
}

// Market is a site's facts, each list in file order.
type Market struct {
	Scores []Score `json:"scores"`
	Prices []Price `json:"prices"`
	Rents  []Rent  `json:"rents"`
	APIs   []API   `json:"apis"`
}

// Indexes returns the names of the indexes, the preferred one first. A ranking never mixes two.
func (m *Market) Indexes() (names []string) {
	for _, s := range m.Scores {
		if !slices.Contains(names, s.Index) {
			names = append(names, s.Index)
		}
	}
	return names
}

// Score returns a model's score on the preferred index, or nil.
func (m *Market) Score(model string) *Score {
	if len(m.Scores) == 0 {
		return nil
	}
	return m.scoreOn(m.Scores[0].Index, model)
}

func (m *Market) scoreOn(index, model string) *Score {
	if at := slices.IndexFunc(m.Scores, func(s Score) bool { return s.Model == model && s.Index == index }); at >= 0 {
		return &m.Scores[at]
	}
	return nil
}

// Package feeds rewrites the market's files from the public files that they come from.
// It reads bytes and returns bytes: only the refresh command reaches the network.
// A file that is empty, or whose format has changed, is an error and never a shorter list.
package feeds

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"

	"speedsheet/internal/catalog"
	"speedsheet/internal/files"
	"speedsheet/internal/market"
	"speedsheet/internal/numfmt"
)

// MaxBytes is the limit of a public file.
const MaxBytes = 64 << 20

// Feed is a public file, and the market's file that is made from it.
type Feed struct {
	Flag, About, Address, File string

	columns []string
	read    func(data []byte, r Refresh) (rows [][]string, replaced int, err error)
}

// All lists the feeds.
var All = []Feed{
	{"scores", "Epoch AI's CSV of its Capabilities Index", "https://epoch.ai/data/eci_scores.csv", market.ScoresFile, market.ScoreColumns, readScores},
	{"rents", "gpu-price-feed's prices.json", "https://raw.githubusercontent.com/toolshedlabs-hash/gpu-price-feed/main/data/prices.json", market.RentsFile, market.RentColumns, readRents},
	{"api-prices", "LiteLLM's price list", "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json", market.APIsFile, market.APIColumns, readAPIs},
}

// Refresh is what a feed is read against.
type Refresh struct {
	Catalog *catalog.Catalog
	Old     *market.Market
	Today   string // the date of figures whose file states none

	source string
}

// Rewrite returns the new content of the feed's file, and its number of rows.
func (f Feed) Rewrite(data []byte, r Refresh) ([]byte, int, error) {
	text, _, err := files.Decode(data, nil)
	if err != nil {
		return nil, 0, err
	}
	r.source = f.Address
	rows, replaced, err := f.read(text, r)
	if err != nil {
		return nil, 0, fmt.Errorf("this is not %s as it is known here: %w", f.About, err)
	}
	if len(rows) == 0 || 2*len(rows) < replaced {
		return nil, 0, fmt.Errorf("it gives %s in place of %d, so it is cut short or its format has changed; to accept that, first delete the rows of %s", numfmt.Plural(len(rows), "row"), replaced, f.File)
	}
	slices.SortFunc(rows, slices.Compare)
	if f.File == market.ScoresFile {
		rows = append(rows, otherIndexes(r.Old)...)
	}
	var out bytes.Buffer
	err = csv.NewWriter(&out).WriteAll(append([][]string{f.columns}, rows...))
	return out.Bytes(), len(rows), err
}

// median is 0 for no values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// priceText has three digits, and is blank for no price.
func priceText(usd float64) string {
	if usd == 0 {
		return ""
	}
	return numfmt.Exact(numfmt.Round(usd, 3))
}

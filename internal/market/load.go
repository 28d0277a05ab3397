package market

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"speedsheet"
	"speedsheet/internal/catalog"
	"speedsheet/internal/csvfile"
	"speedsheet/internal/files"
	"speedsheet/internal/problem"
)

const maxFileBytes = 4 << 20

// The columns that each file needs.
var (
	ScoreColumns = []string{"model", "index", "score", "publisher", "listed_as", "source", "as_of"}
	PriceColumns = []string{"device", "covers", "condition", "price_usd", "source", "as_of"}
	RentColumns  = []string{"device", "usd_per_hour", "provider", "one_host", "source", "as_of"}
	APIColumns   = []string{"model", "input", "cached_input", "output", "providers", "source", "as_of"}
)

// Load reads a site's market. A file that the site lacks is the built-in one. A row about
// something outside the catalog is left out, so that editing the catalog never stops a build.
func Load(site fs.FS, cat *catalog.Catalog) (*Market, error) {
	m := &Market{}
	var errs [4]error
	m.Scores, errs[0] = readFile(site, ScoresFile, ScoreColumns, func(c *cells) Score {
		return Score{c.model(cat), strings.ToUpper(c.text("index")), c.amount("score"), c.text("publisher"), c.Text("listed_as"), c.fact()}
	})
	m.Prices, errs[1] = readFile(site, PricesFile, PriceColumns, func(c *cells) Price {
		return Price{
			c.device(cat), c.number("memory_gb"), c.choice("covers", "card", "machine", "memory", "host"), c.choice("condition", "new", "used"),
			c.amount("price_usd"), c.Text("seen_at"), c.Text("product"), c.fact(),
		}
	})
	m.Rents, errs[2] = readFile(site, RentsFile, RentColumns, func(c *cells) Rent {
		return Rent{c.device(cat), c.amount("usd_per_hour"), c.text("provider"), c.choice("one_host", "yes", "no", "") == "yes", c.fact()}
	})
	m.APIs, errs[3] = readFile(site, APIsFile, APIColumns, func(c *cells) API {
		return API{c.model(cat), c.amount("input"), c.number("cached_input"), c.amount("output"), c.amount("providers"), c.fact()}
	})
	return m, errors.Join(errs[:]...)
}

func readFile[T any](site fs.FS, path string, columns []string, read func(*cells) T) ([]T, error) {
	data, err := files.ReadRegular(site, path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = speedsheet.Builtin.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	table, problems := csvfile.Read(data, columns...)
	if table == nil {
		return nil, problem.AsError(path, problems)
	}
	entries := []T{}
	for _, row := range table.Rows {
		c := &cells{Row: row}
		if row.Err != nil {
			c.refuse("", row.Err.Error())
		} else if entry := read(c); !c.uncatalogued {
			entries = append(entries, entry)
		}
		problems = append(problems, c.problems...)
	}
	return entries, problem.AsError(path, problems)
}

// cells reads one row, and gathers its faults.
type cells struct {
	csvfile.Row
	problems     []problem.Problem
	uncatalogued bool
}

func (c *cells) refuse(column, message string) {
	c.problems = append(c.problems, problem.Errorf("market.value", column, "%s", message).At(c.Line))
}

func (c *cells) text(column string) string {
	if c.Text(column) == "" {
		c.refuse(column, "is missing; every row needs it")
	}
	return c.Text(column)
}

func (c *cells) choice(column string, choices ...string) string {
	text := strings.ToLower(c.Text(column))
	if !slices.Contains(choices, text) {
		c.refuse(column, "must be one of "+strings.TrimSuffix(strings.Join(choices, ", "), ", "))
	}
	return text
}

// number is 0 for a blank cell.
func (c *cells) number(column string) float64 {
	value, stated, err := c.Number(column)
	if err != nil {
		c.refuse(column, err.Error())
	} else if stated && value <= 0 {
		c.refuse(column, "must be above 0")
	}
	return value
}

// amount is a number that every row needs.
func (c *cells) amount(column string) float64 {
	c.text(column)
	return c.number(column)
}

var monthOrDay = regexp.MustCompile(`^\d{4}-\d\d(-\d\d)?$`)

func (c *cells) fact() Fact {
	if !monthOrDay.MatchString(c.Text("as_of")) {
		c.refuse("as_of", "is no date; write a day as 2026-11-28, or a month as 2026-11")
	}
	return Fact{c.text("source"), c.Text("as_of")}
}

func (c *cells) model(cat *catalog.Catalog) string {
	if m := cat.Model(c.text("model")); m != nil {
		return m.ID
	}
	c.uncatalogued = true
	return ""
}

func (c *cells) device(cat *catalog.Catalog) string {
	if d := cat.Device(c.text("device")); d != nil {
		return d.ID
	}
	c.uncatalogued = true
	return ""
}

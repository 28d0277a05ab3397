package site

import (
	"encoding/json"
	"slices"

	"speedsheet/internal/parallel"
)

// tool is a page that answers a reader's question in the browser, from the
// records under data/tools and the predictor.
type tool struct {
	name, template, title, description string
	data                               []string // the scripts that it needs beside the predictor's
}

const marketPath = "data/market.js"

var tools = []tool{
	{"compare", "comparison", "Compare", "Set two to four machines or measured runs side by side, and see whether the comparison is fair.", []string{gridChoicePath}},
	{"plan", "planner", "Plan", "What should I run, what should I buy, what serves my team, and should I own, rent or use an API?", []string{gridChoicePath, marketPath}},
}

func (b *builder) writeTools() error {
	index, err := json.Marshal(b.toolIndex())
	if err == nil {
		err = b.script(marketPath, "MarketData", b.grid.MarketScript())
	}
	if err != nil {
		return err
	}
	return parallel.Each(tools, func(t tool) error {
		return b.page(page{
			Path: t.name + "/index.html", Template: t.template, Title: t.title, Description: t.description,
			Styles: []string{"assets/tools.css"}, Scripts: slices.Concat([]string{predictorDataPath}, t.data, []string{scriptOf(t.name)}), Data: json.RawMessage(index),
		})
	})
}

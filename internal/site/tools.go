package site

import (
	"cmp"
	"encoding/json"

	"speedsheet/internal/parallel"
)

// tool is a page that answers a reader's question in the browser, from the
// records under data/tools and the predictor.
type tool struct {
	name, title, description string
}

var tools = []tool{
	{"compare", "Compare", "Set two to four devices or measured runs side by side, and see whether the comparison is fair."},
	{"plan", "Plan", "Will it serve my team, what should I buy, what runs on my machine, and what does it cost?"},
}

var toolTemplates = map[string]string{"plan": "planner", "compare": "comparison"}

func (b *builder) writeTools() error {
	index, err := json.Marshal(b.toolIndex())
	if err != nil {
		return err
	}
	return parallel.Each(tools, func(t tool) error {
		return b.page(page{
			Path: t.name + "/index.html", Template: cmp.Or(toolTemplates[t.name], t.name), Title: t.title, Description: t.description,
			Styles: []string{"assets/tools.css"}, Scripts: []string{predictorDataPath, scriptOf(t.name)}, Data: json.RawMessage(index),
		})
	})
}

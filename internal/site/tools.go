package site

import (
	"encoding/json"

	"speedsheet/internal/parallel"
)

// tool is a page that answers a reader's question in the browser, from the
// records under data/tools and the predictor.
type tool struct {
	name, template, title, description string
}

var tools = []tool{
	{"compare", "comparison", "Compare", "Set two to four machines or measured runs side by side, and see whether the comparison is fair."},
	{"plan", "planner", "Plan", "What runs on my machine, what should I buy, what serves my team, and what does it cost?"},
}

func (b *builder) writeTools() error {
	index, err := json.Marshal(b.toolIndex())
	if err != nil {
		return err
	}
	return parallel.Each(tools, func(t tool) error {
		return b.page(page{
			Path: t.name + "/index.html", Template: t.template, Title: t.title, Description: t.description,
			Styles: []string{"assets/tools.css"}, Scripts: []string{predictorDataPath, gridChoicePath, scriptOf(t.name)}, Data: json.RawMessage(index),
		})
	})
}

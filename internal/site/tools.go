package site

import (
	"encoding/json"
	"slices"
)

func init() { register((*builder).writeTools) }

// tool is a page that answers a reader's question in the browser, from the
// records under data/tools and the predictor.
type tool struct {
	name, title, description string
	scripts                  []string // under assets/, after those that all tools share
}

var sharedToolScripts = []string{"dom", "amount", "form", "measured", "records", "outlook", "tool-view"}

var tools = []tool{
	{
		"compare", "Compare", "Set two to four devices or measured runs side by side, and see whether the comparison is fair.",
		[]string{"sheet-query", "cost", "compare-rules", "compare-curves", "compare-runs", "compare-devices", "compare-picker", "compare"},
	},
	{
		"plan", "Plan", "Will it serve my team, what should I buy, what runs on my machine, and what does it cost?",
		[]string{"service", "cost", "plan-team-rows", "plan-team", "plan-ranking", "plan-cost", "plan"},
	},
	{
		"diagnose", "Why is mine slower?", "See whether your tokens per second are normal for your setup, and the likely causes if not.",
		[]string{"diagnosis", "diagnose"},
	},
	{
		"claim", "Check a claim", "Set a speed claim from elsewhere against physics and measured runs, and see what it leaves out.",
		[]string{"pace", "claim-names", "claim-text", "claim-rules", "claim"},
	},
}

func (b *builder) writeTools() error {
	index, err := json.Marshal(b.toolIndex())
	if err != nil {
		return err
	}
	return each(tools, func(t tool) error {
		scripts := slices.Clone(predictorScripts)
		for _, name := range slices.Concat(sharedToolScripts, t.scripts) {
			scripts = append(scripts, "assets/"+name+".js")
		}
		return b.page(page{
			Path: t.name + "/index.html", Template: t.name, Title: t.title, Description: t.description,
			Styles: []string{"assets/tools.css"}, Scripts: scripts, Data: json.RawMessage(index),
		})
	})
}

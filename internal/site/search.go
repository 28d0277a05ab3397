package site

import (
	"cmp"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/site/prose"
	"speedsheet/internal/site/sheet"
)

// maxSearched bounds the models, and the devices, in the search page's index.
const maxSearched = 1000

// searchEntry is one thing that the search finds.
type searchEntry struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Path  string `json:"path"`
	About string `json:"about"`
	Also  string `json:"also,omitempty"` // other words that find it
}

var searchedTools = []searchEntry{
	{"tool", "Predict", "predict/index.html", "How fast a model would run on a device, and whether it fits.", "predictor calculator estimate VRAM memory"},
	{"tool", "Plan", "plan/index.html", "What to buy, how many people it serves and what it costs.", "planner buy team users cost price"},
	{"tool", "Compare", "compare/index.html", "Two to four runs side by side, and whether that is fair.", "comparison versus"},
	{"tool", "Simulate", "simulate/index.html", "What a speed feels like, in streaming text.", "simulator race words per minute"},
	{"tool", "Why is mine slower?", "diagnose/index.html", "Whether your speed is normal, and the likely causes if not.", "diagnose slow"},
	{"tool", "Check a claim", "claim/index.html", "Test a figure that you saw elsewhere.", ""},
	{"tool", "Verify", "verify/index.html", "Check a run's signature in the browser.", "audit"},
}

func (b *builder) writeSearch(library *prose.Library) error {
	entries := slices.Concat(searchedGroups("model", b.sheet.Models, modelPath), searchedGroups("device", b.sheet.Devices, devicePath), searchedTools)
	for _, term := range library.Terms {
		entries = append(entries, searchEntry{"term", term.Title, prose.GlossaryPath + "#" + term.Anchor, term.Definition, term.Anchor})
	}
	for _, p := range library.Pages {
		entries = append(entries, searchEntry{"page", p.Title, p.Path, p.Description, ""})
		for _, section := range p.Sections {
			if strings.HasSuffix(section.Title, "?") {
				entries = append(entries, searchEntry{"question", section.Title, p.Path + "#" + section.Anchor, p.Title, ""})
			}
		}
	}
	return b.page(page{
		Path: "search/index.html", Template: "search", Title: "Search", Description: "Find a model, a device, a term or a guide.",
		Styles:  []string{"assets/prose.css"},
		Scripts: []string{scriptOf("search")},
		Data: struct {
			Entries []searchEntry
			Cut     bool
		}{entries, max(len(b.sheet.Models), len(b.sheet.Devices)) > maxSearched},
	})
}

// searchedGroups keeps the most widely measured, and puts them first.
func searchedGroups(kind string, groups []*sheet.Group, pathOf func(id string) string) []searchEntry {
	groups = slices.SortedStableFunc(slices.Values(groups), func(a, b *sheet.Group) int { return cmp.Compare(len(b.Configs), len(a.Configs)) })
	var entries []searchEntry
	for _, g := range groups[:min(len(groups), maxSearched)] {
		entry := searchEntry{Kind: kind, Name: g.Label, Path: pathOf(g.ID), About: numfmt.Plural(len(g.Configs), "configuration")}
		if len(g.Configs) == 0 {
			entry.About = "No runs yet"
		}
		if g.Model != nil {
			entry.Also = strings.Join(append([]string{g.ID}, g.Model.Aliases...), " ")
		} else if g.Device != nil {
			entry.Also = strings.Join(append([]string{g.ID, g.Device.Vendor, g.Device.Name}, g.Device.Aliases...), " ")
		}
		entries = append(entries, entry)
	}
	return entries
}

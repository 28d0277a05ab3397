package site

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/site/prose"
	"speedsheet/internal/site/sheet"
)

// maxSearched bounds the models, and the devices, in the search page's index.
const maxSearched = 1000

const searchCatalogPath = "data/search/catalog.js"

// searchEntry is one thing that the search finds.
type searchEntry struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Path  string `json:"path"`
	About string `json:"about"`
	Also  string `json:"also,omitempty"` // other words that find it

	ID   string   `json:"id,omitempty"`   // in the catalog, whose resolver then finds it
	With []string `json:"with,omitempty"` // the quantizations and runtimes that a model was measured with
}

var searchedTools = []searchEntry{
	{Kind: "tool", Name: "Predict", Path: "predict/index.html", About: "How fast a model would run on a device, and whether it fits.", Also: "predictor calculator estimate VRAM memory"},
	{Kind: "tool", Name: "Plan", Path: "plan/index.html", About: "What to buy, how many people it serves and what it costs.", Also: "planner buy team users cost price"},
	{Kind: "tool", Name: "Compare", Path: "compare/index.html", About: "Two to four runs side by side, and whether that is fair.", Also: "comparison versus"},
	{Kind: "tool", Name: "Simulate", Path: "simulate/index.html", About: "What a speed feels like, in streaming text.", Also: "simulator race words per minute"},
	{Kind: "tool", Name: "Why is mine slower?", Path: "diagnose/index.html", About: "Whether your speed is normal, and the likely causes if not.", Also: "diagnose slow"},
	{Kind: "tool", Name: "Check a claim", Path: "claim/index.html", About: "Test a figure that you saw elsewhere."},
	{Kind: "tool", Name: "Verify", Path: "verify/index.html", About: "Check a run's signature in the browser.", Also: "audit"},
}

func (b *builder) writeSearch(library *prose.Library) error {
	entries := slices.Concat(searchedGroups("model", b.sheet.Models, modelPath), searchedGroups("device", b.sheet.Devices, devicePath), searchedTools)
	for _, term := range library.Terms {
		entries = append(entries, searchEntry{Kind: "term", Name: term.Title, Path: prose.GlossaryPath + "#" + term.Anchor, About: term.Definition, Also: term.Anchor})
	}
	for _, p := range library.Pages {
		entries = append(entries, searchEntry{Kind: "page", Name: p.Title, Path: p.Path, About: p.Description})
		for _, section := range p.Sections {
			if strings.HasSuffix(section.Title, "?") {
				entries = append(entries, searchEntry{Kind: "question", Name: section.Title, Path: p.Path + "#" + section.Anchor, About: p.Title})
			}
		}
	}
	if err := cmp.Or(b.writeSearchData(), b.writeMissingCredits(library)); err != nil {
		return err
	}
	return b.page(page{
		Path: "search/index.html", Template: "search", Title: "Search", Description: "Find a model, a device, a term or a guide.",
		Styles:  []string{"assets/prose.css"},
		Scripts: []string{searchCatalogPath, scriptOf("search")},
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
		if g.Model != nil || g.Device != nil {
			entry.ID = g.ID
		}
		for _, c := range g.Configs {
			if g.Model != nil {
				entry.With = append(entry.With, c.Quantization.Label, c.Runtime.Label)
			}
		}
		slices.Sort(entry.With)
		entry.With = slices.Compact(entry.With)
		entries = append(entries, entry)
	}
	return entries
}

// writeSearchData writes the catalog, and the runs' titles in a file for each
// first digit of their ids, which the page loads when an id is typed.
func (b *builder) writeSearchData() error {
	err := b.script(searchCatalogPath, "SearchCatalog", b.Catalog.Script())
	for _, digit := range "0123456789abcdef" {
		titles := map[string]string{}
		for _, e := range b.Set.Entries() {
			if rune(e.ID[0]) == digit {
				titles[e.ID] = e.Config.Title()
			}
		}
		err = cmp.Or(err, b.stream("data/search/runs-"+string(digit)+".js", func(out *bufio.Writer) error {
			data, err := json.Marshal(titles)
			fmt.Fprintf(out, "Object.assign(globalThis.SearchRuns ??= {}, %s)\n", data)
			return err
		}))
	}
	return err
}

// deviceWords and modelWords give a list's search the catalog's other names and traits, such as "MacBook" and "moe".
func deviceWords(d *catalog.Device) string {
	if d == nil {
		return ""
	}
	return distinctWords(d.SearchNames(), d.Aliases)
}

func modelWords(m *catalog.Model) string {
	if m == nil {
		return ""
	}
	return distinctWords(m.SearchNames(), m.Aliases)
}

func distinctWords(names, aliases []string) string {
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(strings.Join(slices.Concat(names, aliases), " "))) {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

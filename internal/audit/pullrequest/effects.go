package pullrequest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/trust"
)

// writeEffects says what merging would do to the site.
func writeEffects(text *strings.Builder, before, after *audit.Report) {
	moves, added := figureMoves(before, after)
	merged, fresh := standingChanges(before, after)
	text.WriteString("\n### What it does to the site\n\n")
	writeEffect(text, "Figures that move", moves)
	writeEffect(text, "Merged runs that become flagged, unconfirmed or disputed, or cease to be", merged)
	writeEffect(text, "Keys that are shared", sharedKeys(before, after))
	writeEffect(text, "New runs that don't count in full", fresh)
	fmt.Fprintf(text, "- New figures that count: %d.\n", added)
	if !slices.Equal(fitted(before), fitted(after)) {
		text.WriteString("- It changes the established runs, so every estimate is fitted again.\n")
	}
}

func writeEffect(text *strings.Builder, heading string, items []string) {
	if len(items) == 0 {
		fmt.Fprintf(text, "- %s: none.\n", heading)
		return
	}
	fmt.Fprintf(text, "- **%s: %d.**\n", heading, len(items))
	for _, item := range items[:min(len(items), mostEffects)] {
		text.WriteString("  - " + item + "\n")
	}
	if len(items) > mostEffects {
		fmt.Fprintf(text, "  - and %d more\n", len(items)-mostEffects)
	}
}

// published returns the runs that would be in the tables.
func published(report *audit.Report) []*audit.Entry {
	return slices.DeleteFunc(slices.Clone(report.Entries), func(e *audit.Entry) bool { return !e.OK() || e.Config == nil || e.Status() != audit.Current })
}

func fitted(report *audit.Report) (ids []string) {
	for _, e := range published(report) {
		if !e.Newcomer {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

type figureKey struct {
	config   string
	workload run.Workload
	metric   run.Metric
}

// countedFigures returns the tables' figures that may be ranked.
func countedFigures(report *audit.Report) map[figureKey]*pool.Figure {
	byConfig := map[string][]*audit.Entry{}
	for _, e := range published(report) {
		byConfig[e.Config.Key] = append(byConfig[e.Config.Key], e)
	}
	figures := map[figureKey]*pool.Figure{}
	for key, entries := range byConfig {
		for _, f := range pool.Figures(entries) {
			if f.Counts() {
				figures[figureKey{key, f.Entry.Workload(&f.Entry.Results[f.Result]), f.Metric}] = f
			}
		}
	}
	return figures
}

// figureMoves words the figures that change as shown, the greatest change first, and counts the new ones.
func figureMoves(before, after *audit.Report) (texts []string, added int) {
	type move struct {
		size float64
		text string
	}
	var moves []move
	now := countedFigures(after)
	added = len(now)
	for key, old := range countedFigures(before) {
		m := move{math.Inf(1), "leaves the rankings"}
		if f := now[key]; f != nil {
			if added--; numfmt.Text(f.Value) == numfmt.Text(old.Value) {
				continue
			}
			change := f.Value/old.Value - 1
			m = move{math.Abs(change), fmt.Sprintf("→ **%s** (%+.1f%%)", numfmt.Text(f.Value), 100*change)}
		}
		m.text = fmt.Sprintf("%s; %s: %s %s %s %s", title(old.Entry.Config), key.workload, key.metric.Label(), numfmt.Text(old.Value), key.metric.Unit(), m.text)
		moves = append(moves, m)
	}
	slices.SortFunc(moves, func(a, b move) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.text, b.text)) })
	for _, m := range moves {
		texts = append(texts, m.text)
	}
	return texts, added
}

func title(c *config.Config) string { return escape(c.Title()) + ", " + escape(c.Detail()) }

// standingChanges words the merged runs whose marks change, and the new runs that have any.
func standingChanges(before, after *audit.Report) (merged, fresh []string) {
	was := map[string]string{}
	for _, e := range published(before) {
		was[e.ID] = marks(e)
	}
	for _, e := range published(after) {
		old, isMerged := was[e.ID]
		now := marks(e)
		if now == old {
			continue
		}
		text := fmt.Sprintf("Run %s of %s (%s): ", e.ID, escape(e.Publisher()), title(e.Config))
		if isMerged {
			merged = append(merged, text+cmp.Or(old, "unmarked")+" → **"+cmp.Or(now, "unmarked")+"**"+cause(e))
		} else {
			fresh = append(fresh, text+now+cause(e))
		}
	}
	return merged, fresh
}

// marks words how a run stands, or is empty if all of it counts.
func marks(e *audit.Entry) string {
	counts := map[string]int{}
	for i := range e.Results {
		if mark := e.Mark(i); mark != "" {
			counts[mark]++
		}
	}
	var texts []string
	for _, mark := range slices.Sorted(maps.Keys(counts)) {
		texts = append(texts, numfmt.Plural(counts[mark], "result")+" "+mark)
	}
	if _, disputing := e.Reproduced(); disputing != nil {
		texts = append(texts, "disputed by "+escape(strings.Join(disputing, ", ")))
	}
	return strings.Join(texts, ", ")
}

func cause(e *audit.Entry) string {
	if flags := e.Found("plausibility."); flags != nil {
		return "; " + escape(flags[0].Message)
	}
	if doubts := e.Doubts(); doubts != nil {
		return "; " + escape(doubts[0].Reason)
	}
	return ""
}

// sharedKeys words each key or identity that the change puts in the files of several signers.
func sharedKeys(before, after *audit.Report) (texts []string) {
	old, now := holders(before), holders(after)
	for _, key := range slices.Sorted(maps.Keys(now)) {
		if ids := now[key]; len(ids) > 1 && !slices.Equal(ids, old[key]) {
			texts = append(texts, fmt.Sprintf("%s list %s; the ids that sign with it are one voice", escape(strings.Join(ids, " and ")), escape(key)))
		}
	}
	return texts
}

func holders(report *audit.Report) map[string][]string {
	ids := map[string][]string{}
	for _, file := range report.TrustFiles {
		if file.Path == trust.RootPath {
			continue
		}
		if signer, _ := trust.ParseSigner(signerID(file.Path), file.Bytes); signer != nil {
			for _, credential := range signer.Credentials {
				ids[credential.Name()] = append(ids[credential.Name()], signer.ID)
			}
		}
	}
	return ids
}

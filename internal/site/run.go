package site

import (
	"cmp"
	"html/template"
	"strings"
	"sync"

	"speedsheet/internal/audit"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run"
)

const notStated = "not stated"

// runView is the data of a run's page. Its parts come ready-made: see markup.
type runView struct {
	*audit.Entry
	Heading, Results, Disclosure, Vouching, Check, Citation template.HTML

	// HasNotices says that the page has corrections, warnings or reproductions to show.
	HasNotices bool
}

func (b *builder) writeRuns() error {
	var published sync.Map // evidence digests; several runs may share a file
	return parallel.Each(b.Set.Entries(), func(e *audit.Entry) error {
		defer b.advance()
		signed := "runs/" + e.ID + ".toml"
		if err := cmp.Or(b.file(signed, e.Bytes), b.file(signed+run.BundleSuffix, e.Bundle), b.writeRunPage(e), b.writeBadge(e)); err != nil {
			return err
		}
		if e.EvidencePath == "" {
			return nil
		}
		if _, done := published.LoadOrStore(e.Evidence.SHA256, true); done {
			return nil
		}
		evidence, err := b.Set.Evidence(e)
		if err != nil {
			return err
		}
		return b.file(evidencePath(e), evidence)
	})
}

func (b *builder) writeRunPage(e *audit.Entry) error {
	title, figures := e.Config.Title(), headlineFigures(e)
	headline := setupText(e) + ": " + strings.Join(figures, "; ") + "."
	return b.page(page{
		Path: runPath(e.ID), Template: "run", Title: title + ", run " + e.ID, Description: headline, Scripts: []string{scriptOf("run"), scriptOf("yours")},
		Data: &runView{
			Entry:      e,
			Heading:    fragment(func(m *markup) { m.runHeading(e, title) }),
			Results:    fragment(func(m *markup) { m.runResults(e) }),
			Disclosure: fragment(func(m *markup) { m.disclosure(e) }),
			Vouching:   fragment(func(m *markup) { m.vouching(e) }),
			Check:      fragment(func(m *markup) { m.runCheck(e) }),
			Citation:   fragment(func(m *markup) { b.citation(m, e, headline, figures) }),
			HasNotices: e.Status() != audit.Current || len(e.Problems)+len(e.Doubts())+len(e.Supersedes)+len(e.Reproductions) > 0 || e.Original != nil,
		},
	})
}

func (m *markup) runHeading(e *audit.Entry, title string) {
	s := e.Config
	m.put(`<h1>$</h1>`+"\n"+`<p class="lead">Run <code>$</code> · $ · <a href="../glossary/index.html#age">$</a> · <span class="tag">$</span>`,
		title, e.ID, s.Detail(), e.Age().String(), e.Evidence.Kind)
	if e.IsSecondHand() {
		m.put(` <span class="tag">$</span>`, secondHand)
	}
	m.runTags(e)
	m.put(`</p>`+"\n"+`<p class="links"><a href="../$">This configuration</a> <a href="../$">$</a> <a href="../$">$</a> <a href="../compare/index.html?with=$">Compare</a>`,
		configPath(s.Key), modelPath(s.Model.ID), s.Model.Label, devicePath(s.Device.ID), s.Device.Label, e.ID)
	if address := predictAddress(s); address != "" {
		m.put(` <a href="../$">Predict</a>`, address)
	}
	m.put(`</p>`)
}

// runTags marks a run that was corrected, flagged, unconfirmed, reproduced or disputed.
func (m *markup) runTags(e *audit.Entry) {
	if status := e.Status(); status != audit.Current {
		m.put(` <span class="tag bad">$</span>`, string(status))
	}
	for i := range e.Results {
		if e.IsFlagged(i) {
			m.put(` <span class="tag warn">flagged</span>`)
			break
		}
	}
	if e.Doubts() != nil {
		m.put(` <span class="tag warn">unconfirmed</span>`)
	}
	switch standing := e.Reproducibility(); standing {
	case "":
	case "disputed":
		m.put(` <span class="tag warn">$</span>`, standing)
	default:
		m.put(` <span class="tag good">$</span>`, standing)
	}
}

// disclosure writes the ten items: what the run states of each, then what it doesn't.
func (m *markup) disclosure(e *audit.Entry) {
	m.put(`<dl class="facts disclosure">` + "\n")
	for _, item := range e.Disclosure() {
		m.put(`<dt>$</dt><dd>`, item.Name)
		for _, f := range item.Facts {
			switch {
			case f.Text == "":
			case f.Key == "model.name" || f.Key == "model.quantization" || f.Key == "hardware.device" || f.Key == "runtime.name" || f.Key == "runtime.version":
				m.put(`<span>$ <b data-field="$">$</b></span> `, f.Label, f.Key, f.Text)
			default:
				m.put(`<span>$ <b>$</b></span> `, f.Label, f.Text)
			}
		}
		unstated := 0
		for _, f := range item.Facts {
			if f.Text != "" {
				continue
			}
			if unstated++; unstated == 1 {
				m.put(`<small>not stated: $`, f.Label)
			} else {
				m.put(`, $`, f.Label)
			}
		}
		if unstated > 0 {
			m.put(`</small>`)
		}
		m.put("</dd>\n")
	}
	if e.Notes != "" {
		m.put(`<dt>Notes</dt><dd class="notes">$</dd>`+"\n", e.Notes)
	}
	m.put(`</dl>`)
}

package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/audit"
	"speedsheet/internal/predict"
	"speedsheet/internal/predict/fitcache"
	"speedsheet/internal/predict/verdict"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
	"speedsheet/internal/site"
)

// mostVerdicts keeps a file of many runs from filling the screen.
const mostVerdicts = 3

// printVerdicts ends bench and import. It never fails: the runs are stored by now.
// Where scripts read paths, a table or JSON on standard output, it keeps off that.
func (a *app) printVerdicts(d *drafting, flags *draftFlags, scripted bool, runs ...*run.Run) {
	if flags.noVerdict {
		return
	}
	out := a.stdout
	if scripted || flags.preview || flags.signer != "" {
		out = a.stderr
	}
	judge := verdict.Judge{Catalog: d.Catalog, Predictor: sync.OnceValues(func() (*predict.Predictor, error) { return a.fitWithout(d, flags, runs) })}
	settings, _ := site.LoadSettings(d.site.files, "") // without them, the link is relative
	for _, r := range runs[:min(len(runs), mostVerdicts)] {
		for line := range strings.SplitSeq("\n"+strings.TrimSpace(judge.Of(r).Text(settings.BaseURL)), "\n") {
			fmt.Fprintln(out, problem.Plain(line))
		}
	}
	if len(runs) > mostVerdicts {
		a.notef("\nThese are the first %d of %d runs; --part chooses others.", mostVerdicts, len(runs))
	}
}

// fitWithout fits the predictor so that a run just written into the site is not
// its own peer. A site in mid-work, with runs still unsigned, serves with the rest.
func (a *app) fitWithout(d *drafting, flags *draftFlags, runs []*run.Run) (*predict.Predictor, error) {
	if d.site.dir == "" {
		return a.fitPredictor(d.site)
	}
	if cached := fitcache.For(d.site.files).Load(d.Catalog); cached != nil && flags.signer == "" {
		return cached, nil
	}
	report, err := audit.Check(d.site.files, d.Catalog, audit.Options{})
	if err != nil {
		return nil, err
	}
	var peers []*config.Resolved
	for _, e := range report.Entries {
		isOwn := func(r *run.Run) bool {
			return e.Signer == flags.signer && e.Evidence.SHA256 == r.Evidence.SHA256 && e.Model.Name == r.Model.Name && e.Date == r.Date
		}
		if e.OK() && e.Status() == audit.Current && !slices.ContainsFunc(runs, isOwn) {
			peers = append(peers, &e.Resolved)
		}
	}
	return predict.Fit(d.Catalog, peers), nil
}

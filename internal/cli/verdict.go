package cli

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/advice"
	"speedsheet/internal/audit"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/fit/fitcache"
	"speedsheet/internal/pool"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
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
	advisor := sync.OnceValues(func() (*advice.Advisor, error) {
		estimator, err := a.fitWithout(d, flags, runs)
		if err != nil {
			return nil, err
		}
		return advice.New(estimator)
	})
	settings, _ := site.LoadSettings(d.site.files, "") // Without them, the link is relative.
	for _, r := range runs[:min(len(runs), mostVerdicts)] {
		for line := range strings.SplitSeq("\n"+strings.TrimSpace(verdictOn(advice.StatementOf(d.Catalog, r), advisor, settings.BaseURL)), "\n") {
			fmt.Fprintln(out, problem.Plain(line))
		}
	}
	if len(runs) > mostVerdicts {
		a.notef("\nThese are the first %d of %d runs; --part chooses others.", mostVerdicts, len(runs))
	}
}

// verdictOn starts the advisor only for a run that can be judged, since that takes a fit.
func verdictOn(s *advice.Statement, start func() (*advice.Advisor, error), siteURL string) string {
	if s.Obstacle != "" {
		return s.Text(nil, siteURL)
	}
	advisor, err := start()
	var checked *advice.Checked
	if err == nil {
		checked, err = s.Check(advisor)
	}
	if err != nil {
		s.Obstacle = err.Error()
	}
	return s.Text(checked, siteURL)
}

// fitWithout fits the predictor so that a run just written into the site is not
// its own peer. A site in mid-work, with runs still unsigned, serves with the rest.
func (a *app) fitWithout(d *drafting, flags *draftFlags, runs []*run.Run) (*estimate.Estimator, error) {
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
	var peers []*audit.Entry
	for _, e := range report.Entries {
		isOwn := func(r *run.Run) bool {
			return e.Signer == flags.signer && e.Evidence.SHA256 == r.Evidence.SHA256 && e.Model.Name == r.Model.Name && e.Date == r.Date
		}
		if e.OK() && e.Status() == audit.Current && !slices.ContainsFunc(runs, isOwn) {
			peers = append(peers, e)
		}
	}
	return fit.New(d.Catalog, pool.Configs(peers)).Estimator, nil
}

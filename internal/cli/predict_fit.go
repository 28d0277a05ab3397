package cli

import (
	"errors"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/fit/fitcache"
	"speedsheet/internal/pool"
)

// fitPredictor verifies a site's runs and learns from them, unless it did so
// before for the very same files. Their warnings are no part of the answer, so
// only refusals are shown.
func (a *app) fitPredictor(site siteFolder) (*estimate.Estimator, error) {
	cache := fitcache.For(site.files)
	if cat, err := catalog.Load(site.files); err == nil && cat.Warnings == nil {
		if predictor := cache.Load(cat); predictor != nil {
			return predictor, nil
		}
	}
	report, cat, err := a.check(site, audit.Options{})
	if err != nil {
		return nil, err
	}
	if !report.OK() {
		printFindings(a.stderr, report.Findings(), 0)
		return nil, errors.New(tally(report))
	}
	fitted := fit.New(cat, pool.Configs(report.Accepted().Entries()))
	cache.Store(fitted)
	return fitted.Estimator, nil
}

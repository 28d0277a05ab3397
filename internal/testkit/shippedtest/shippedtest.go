// Package shippedtest gives tests the built-in site's runs and fit, made once.
package shippedtest

import (
	"slices"
	"sync"

	"speedsheet"
	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/fit"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
)

// Catalog is the built-in one.
var Catalog = sync.OnceValue(func() *catalog.Catalog {
	c, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		panic(err)
	}
	return c
})

// Runs are those that the maintainers cite, so that a contributor's run can't fail a test.
var Runs = sync.OnceValue(func() []*audit.Entry {
	report, err := audit.Check(speedsheet.Builtin, Catalog(), audit.Options{})
	if err != nil {
		panic(err)
	}
	return slices.DeleteFunc(slices.Clone(report.Accepted().Entries()), func(e *audit.Entry) bool {
		return !e.Maintainer || e.Evidence.Kind != run.Cited || e.Status() != audit.Current
	})
})

// Fit is fitted on Runs.
var Fit = sync.OnceValue(func() *fit.Fit { return fit.New(Catalog(), pool.Configs(Runs())) })

// Package catalogtest gives tests the built-in catalog. It stands apart from
// testkit, which the catalog's own tests import.
package catalogtest

import (
	"testing"

	"speedsheet"
	"speedsheet/internal/catalog"
)

// Builtin loads a copy of the catalog that the test may change.
func Builtin(t testing.TB) *catalog.Catalog {
	t.Helper()
	c, err := catalog.Load(speedsheet.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

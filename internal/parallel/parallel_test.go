package parallel

import (
	"fmt"
	"slices"
	"testing"
)

func TestEveryIndexIsVisitedOnce(t *testing.T) {
	visits := make([]int, 1000)
	Times(len(visits), func(i int) { visits[i]++ })
	if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Errorf("got %v", visits)
	}
}

func TestTheEarliestFailureIsReported(t *testing.T) {
	err := Limit(8, 1000, func(i int) error {
		if i < 40 {
			return nil
		}
		return fmt.Errorf("item %d", i)
	})
	if fmt.Sprint(err) != "item 40" {
		t.Errorf("got %v", err)
	}
}

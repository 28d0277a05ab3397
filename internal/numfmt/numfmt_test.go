package numfmt

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestVectors(t *testing.T) {
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []struct {
		Value                 float64
		Text, Count, Duration string
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) == 0 {
		t.Fatal(err)
	}
	for _, v := range vectors {
		if got := [3]string{Text(v.Value), Count(v.Value), Duration(v.Value)}; got != [3]string{v.Text, v.Count, v.Duration} {
			t.Errorf("%v: got %q", v.Value, got)
		}
	}
}

func TestRoundStaysCloseAndSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, digits := rapid.Float64Range(1e-9, 1e15).Draw(t, "value"), rapid.IntRange(1, 14).Draw(t, "digits")
		rounded := Round(value, digits)
		if math.Abs(rounded/value-1) > 5.6*math.Pow10(-min(digits, 12)) || Round(rounded, digits) != rounded {
			t.Fatalf("got %v", rounded)
		}
	})
}

func TestTheQuickTextIsTheGeneralOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := float64(rapid.IntRange(990, 10_010).Draw(t, "digits")) * math.Pow10(rapid.IntRange(-4, 9).Draw(t, "power"))
		if Text(value) != anyText(value) {
			t.Fatalf("%s, not %s", Text(value), anyText(value))
		}
	})
}

func TestArithmeticRoundsAsDecimalTextDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		near := float64(rapid.IntRange(1, 20_000_000).Draw(t, "halves")) / 2 * math.Pow10(rapid.IntRange(-12, 9).Draw(t, "power"))
		value := near * (1 + rapid.SampledFrom([]float64{0, 1e-15, -1e-15, -1e-12, -1e-11, -1e-9, 0.013}).Draw(t, "noise"))
		for digits := 1; digits <= 7; digits++ {
			kept, exponent := leadingDecimals(value, digits)
			want, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", kept, exponent-digits+1), 64)
			if got := Round(value, digits); got != want {
				t.Fatalf("%v to %d digits is %v, not %v", value, digits, want, got)
			}
		}
	})
}

package predict

import (
	"cmp"
	"math"
	"slices"

	"speedsheet/internal/numfmt"
)

// Accuracy is how well the predictor does on figures that it was not fitted on.
type Accuracy struct {
	ByPublisher, ByDevice Scheme
	// Points are the trials with each publisher left out, the worst first.
	Points []Point
}

// Scheme is one way of leaving runs out.
type Scheme struct {
	// Folds is less than Groups on a site too large to refit once for each.
	Groups, Folds int
	Scores        []Score // for each of Kinds that has figures
	All           Score
}

// Score sums up |predicted ÷ measured − 1| over some figures, in percent.
type Score struct {
	Kind        string
	Figures     int
	Median, P90 float64
	Held        float64 // how often the 80% range held
	// Roofline is the median error of bandwidth ÷ bytes, or FLOPs ÷ work, with
	// the one factor that suits these very figures.
	Roofline float64
}

// Point is one figure and its prediction.
type Point struct {
	*Observation
	Kind      string
	Predicted Range
	Error     float64 // predicted ÷ measured − 1, in percent
	Held      bool
}

// The kinds of figure that are scored apart.
const (
	DecodeDense  = "Decode, dense"
	DecodeMoE    = "Decode, MoE"
	DecodeShared = "Decode per user, under concurrency"
	PrefillDense = "Prefill, dense"
	PrefillMoE   = "Prefill, MoE"
	PrefillWait  = "Prefill, from one user's TTFT"
)

// Kinds lists the kinds of figure in the order in which they are shown.
var Kinds = []string{DecodeDense, DecodeMoE, DecodeShared, PrefillDense, PrefillMoE, PrefillWait}

func kindOf(o *Observation) string {
	switch moe := o.c.Model.IsMoE(); {
	case o.FromWait:
		return PrefillWait
	case o.Phase == Prefill && moe:
		return PrefillMoE
	case o.Phase == Prefill:
		return PrefillDense
	case o.c.Concurrency > 1:
		return DecodeShared
	case moe:
		return DecodeMoE
	}
	return DecodeDense
}

func (t *training) accuracy(byPublisher *validation) *Accuracy {
	// A publisher's range is calibrated on the other publishers alone.
	a := &Accuracy{Points: byPublisher.points(byPublisher, true)}
	a.ByPublisher = byPublisher.scheme(a.Points)
	byDevice := t.crossValidate(deviceOf)
	a.ByDevice = byDevice.scheme(byDevice.points(byPublisher, false))
	miss := func(p Point) float64 { return math.Max(p.Predicted.Value/p.Rate, p.Rate/p.Predicted.Value) }
	slices.SortStableFunc(a.Points, func(a, b Point) int { return cmp.Compare(miss(b), miss(a)) })
	return a
}

func (v *validation) points(calibration *validation, sameFolds bool) []Point {
	type class struct {
		phase  Phase
		shared bool
		except int
	}
	reaches := map[class][2]float64{}
	points := make([]Point, len(v.trials))
	for i := range v.trials {
		t := &v.trials[i]
		c := class{t.Phase, t.c.Concurrency > 1, noFold}
		if sameFolds {
			c.except = t.fold
		}
		if _, known := reaches[c]; !known {
			reaches[c] = calibration.reach(c.phase, c.shared, c.except)
		}
		predicted := *rateRange(t.rate(reaches[c]))
		points[i] = Point{t.Observation, kindOf(t.Observation), predicted, 100 * (predicted.Value/t.Rate - 1), predicted.Low <= t.Rate && t.Rate <= predicted.High}
	}
	return points
}

func (v *validation) scheme(points []Point) Scheme {
	s := Scheme{Groups: v.groups, Folds: v.folds}
	for _, kind := range Kinds {
		if own := slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.Kind != kind }); len(own) > 0 {
			score := scoreOf(kind, own)
			score.Roofline = rooflineError(own)
			s.Scores = append(s.Scores, score)
		}
	}
	if len(points) > 0 {
		s.All = scoreOf("All", points)
	}
	return s
}

func scoreOf(kind string, points []Point) Score {
	var errors []float64
	held := 0.0
	for _, p := range points {
		errors = append(errors, math.Abs(p.Error))
		if p.Held {
			held++
		}
	}
	return Score{
		Kind: kind, Figures: len(points), Held: numfmt.Round(100*held/float64(len(points)), 4),
		Median: numfmt.Round(percentile(errors, 0.5), 4), P90: numfmt.Round(percentile(errors, 0.9), 4),
	}
}

func rooflineError(points []Point) float64 {
	ratios := make([]float64, len(points))
	for i, p := range points {
		s := p.c.system()
		ratios[i] = ratesOf(&p.c).matrix / s.PromptFLOPs() / p.Rate
		if p.Phase == Decode {
			users := float64(p.c.Concurrency)
			ratios[i] = ratesOf(&p.c).bandwidth / (s.StepBytes(users) + users*s.KVBytes(p.c.decodeContext())) / p.Rate
		}
	}
	factor := percentile(ratios, 0.5)
	for i, ratio := range ratios {
		ratios[i] = 100 * math.Abs(ratio/factor-1)
	}
	return numfmt.Round(roundTo(percentile(ratios, 0.5), 1e6), 4)
}

// percentile sorts the values, and interpolates between the two nearest.
func percentile(values []float64, share float64) float64 {
	slices.Sort(values)
	at, part := math.Modf(share * float64(len(values)-1))
	return values[int(at)]*(1-part) + values[min(int(at)+1, len(values)-1)]*part
}

package timing

import (
	"cmp"
	"math"
	"slices"
)

// samples are values with whole weights. Each product below is converted
// before it is added, which forbids the fused multiply-add of some CPUs.
type samples struct {
	values []weighted
	count  int64
	sorted bool
}

type weighted struct {
	value  float64
	weight int64
}

func (s *samples) add(value float64) { s.addTimes(value, 1) }

func (s *samples) addTimes(value float64, times int) {
	s.values = append(s.values, weighted{value, int64(times)})
	s.count += int64(times)
	s.sorted = false
}

func (s *samples) mean() float64 {
	sum := 0.0
	for _, v := range s.values {
		sum += float64(v.value * float64(v.weight))
	}
	return sum / float64(max(s.count, 1))
}

// stddev is the sample standard deviation; it needs two samples.
func (s *samples) stddev() float64 {
	mean, sum := s.mean(), 0.0
	for _, v := range s.values {
		sum += float64((v.value - mean) * (v.value - mean) * float64(v.weight))
	}
	if deviation := math.Sqrt(sum / float64(s.count-1)); deviation >= 1e-9 {
		return deviation
	}
	return 0 // what rounding left of equal samples
}

// percentile interpolates between the two nearest samples, as NumPy does.
func (s *samples) percentile(rank int64) float64 {
	if s.count == 0 {
		return 0
	}
	position := rank * (s.count - 1) // in hundredths
	below, above := s.at(position/100), s.at((position+99)/100)
	return below + float64((above-below)*float64(position%100)/100)
}

func (s *samples) at(index int64) float64 {
	if !s.sorted {
		slices.SortFunc(s.values, func(a, b weighted) int {
			return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.weight, b.weight))
		})
		s.sorted = true
	}
	for _, v := range s.values {
		if index -= v.weight; index < 0 {
			return v.value
		}
	}
	return 0
}

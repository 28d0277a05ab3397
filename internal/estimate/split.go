package estimate

import "math"

// llama.cpp deals the layers on the cards out in order, with the output table as the last. The first
// layers are light if their experts are in RAM, so equal numbers of layers are not equal loads.

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// loadOf returns the bytes of the first so many layers on the cards. The last one brings the overhead that only one card has.
func (s *setup) loadOf(h held) (load func(layers float64) float64, all float64) {
	w, onCards := &s.system, float64(s.Model.Layers-s.hostLayers())
	heavy := math.Max(math.Min(onCards, float64(s.Model.Layers-s.CPUMoELayers)), 0)
	experts := (1 - w.HostExperts) * w.ExpertBytes
	rest := h.weights + h.cache - experts - w.OutputBytes
	return func(layers float64) float64 {
		if layers > onCards {
			return h.needed() - w.Count*h.eachCard
		}
		return rest*layers/math.Max(onCards, 1) + experts*math.Max(layers-onCards+heavy, 0)/math.Max(heavy, 1)
	}, onCards + 1
}

// layersByCard follows the stated split, or else ends each card's layers where the loads best match the cards' sizes.
func (s *setup) layersByCard(h held) (counts []float64) {
	load, all := s.loadOf(h)
	parts := s.statedShares()
	isStated := parts != nil
	if !isStated {
		parts = s.cardSizes()
	}
	end := 0.0
	for i := range parts {
		start, share := end, sum(parts[:i+1])/sum(parts)
		if isStated {
			end = math.Ceil(RoundTo(share*all, 1e6))
		}
		for due := share*h.needed() - float64(i+1)*h.eachCard; !isStated && end < all && (i == len(parts)-1 || load(end)+load(end+1) < 2*due); {
			end++
		}
		counts = append(counts, end-start)
	}
	return counts
}

// leastSpare is what the fullest card has to spare, as if every card had as little.
func (s *setup) leastSpare(h held) float64 {
	load, _ := s.loadOf(h)
	sizes, least, start := s.cardSizes(), math.Inf(1), 0.0
	for i, count := range s.layersByCard(h) {
		least = math.Min(least, h.usable*sizes[i]/sum(sizes)-h.eachCard-load(start+count)+load(start))
		start += count
	}
	return least * float64(s.Count)
}

package problem

import (
	"cmp"
	"slices"
	"strings"
)

// Near returns up to most of the candidates that word may be a slip for, the
// closest first.
func Near(word string, candidates []string, most int) []string {
	type match struct {
		text     string
		distance int
	}
	word = strings.ToLower(word)
	if word == "" || len(word) > 200 {
		return nil
	}
	var matches []match
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := editDistance([]rune(word), []rune(lower))
		overlaps := min(len(word), len(lower)) >= 3 && (strings.Contains(lower, word) || strings.Contains(word, lower))
		if overlaps || distance <= max(1, (len(word)+1)/3) {
			matches = append(matches, match{candidate, distance})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	var near []string
	for _, m := range matches[:min(most, len(matches))] {
		near = append(near, m.text)
	}
	return near
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}

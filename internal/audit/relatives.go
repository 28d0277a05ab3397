package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"

	"speedsheet/internal/run"
)

// relatives recognises, from raw bytes and at a hundredth of the cost of
// parsing, the runs that could bear on some named ones: duplicates, runs of the
// same id, reproductions, originals and successors. It may let a stranger
// through, but never misses a relative: what it cannot read plainly, it passes.
type relatives struct {
	ids        map[string]bool // of the runs that are wanted themselves
	reproduced [][]byte        // ids whose reproductions are wanted
	figures    [][]probe       // for each named run, figures that a duplicate must state
}

type probe struct {
	key   []byte
	value float64
}

const mostProbes = 4

func relativesOf(named []*Entry, notes []*Correction) *relatives {
	r := &relatives{ids: map[string]bool{}}
	for _, e := range named {
		r.ids[e.ID] = true
		if e.Setup != nil {
			r.ids[e.Reproduces] = true
			r.reproduced = append(r.reproduced, []byte(e.ID))
			r.figures = append(r.figures, probesOf(e.Results))
		}
	}
	// A note takes effect only if its successor is there, and any relative may have a note.
	for _, c := range notes {
		if c.Note != nil && c.SupersededBy != "" {
			r.ids[c.SupersededBy[:idLength]] = true
		}
	}
	return r
}

func probesOf(results []run.Result) (probes []probe) {
	for i := range results {
		for _, m := range run.Metrics {
			if value := results[i].Value(m); value != 0 && len(probes) < mostProbes {
				probes = append(probes, probe{[]byte(m.Key()), value})
			}
		}
	}
	return probes
}

func (r *relatives) mayBe(data []byte) bool {
	sum := sha256.Sum256(data)
	var id [idLength]byte
	hex.Encode(id[:], sum[:idLength/2])
	if r.ids[string(id[:])] || hasLetterEscape(data) {
		return true
	}
	isReproduced := func(id []byte) bool {
		return slices.ContainsFunc(r.reproduced, func(wanted []byte) bool { return bytes.EqualFold(id, wanted) })
	}
	statesAll := func(probes []probe) bool {
		return !slices.ContainsFunc(probes, func(p probe) bool { return !mayAssign(data, p.key, p.mayEqual) })
	}
	return slices.ContainsFunc(r.figures, statesAll) || mayAssign(data, []byte("reproduces"), func(value []byte) bool {
		quoted := len(value) >= idLength+2 && value[0] == '"' && value[idLength+1] == '"' && bytes.IndexByte(value[1:], '"') == idLength
		return !quoted || isReproduced(value[1:idLength+1])
	})
}

// hasLetterEscape reports whether a quoted key could be spelt with escapes.
func hasLetterEscape(data []byte) bool {
	for {
		at := bytes.IndexByte(data, '\\')
		if at < 0 || at+1 == len(data) {
			return false
		}
		if c := data[at+1]; c == 'u' || c == 'U' || c == 'x' {
			return true
		}
		data = data[at+1:]
	}
}

// mayAssign reports whether key is followed somewhere by an equals sign and by
// text that the test passes.
func mayAssign(data, key []byte, test func(rest []byte) bool) bool {
	for {
		_, after, found := bytes.Cut(data, key)
		if !found {
			return false
		}
		data = after
		if rest, assigned := bytes.CutPrefix(bytes.TrimLeft(after, "\"' \t\r\n"), []byte("=")); assigned && test(bytes.TrimLeft(rest, " \t")) {
			return true
		}
	}
}

// mayEqual is false only for a plain decimal of another value.
func (p probe) mayEqual(rest []byte) bool {
	end := 0
	for end < len(rest) && (rest[end] >= '0' && rest[end] <= '9' || rest[end] == '.') {
		end++
	}
	if end < len(rest) && bytes.IndexByte([]byte(" \t\r\n#,}"), rest[end]) < 0 {
		return true
	}
	value, err := strconv.ParseFloat(string(rest[:end]), 64)
	return err != nil || value == p.value
}

package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"sync"

	"speedsheet/internal/run"
	"speedsheet/internal/setup"
	"speedsheet/internal/tomlfile"
)

// relatives recognises, from raw bytes and at a hundredth of the cost of
// parsing, the runs that could bear on some named ones: duplicates, runs of the
// same id, reproductions, originals and successors. It may let a stranger
// through, but never misses a relative: what it cannot read plainly, it passes.
type relatives struct {
	ids        map[string]bool // of the runs that are wanted themselves
	reproduced [][]byte        // ids whose reproductions are wanted
	figures    [][]probe       // for each named run, figures that a duplicate must state

	models, devices nameTest // those of the named runs
}

type probe struct {
	key   []byte
	value float64
}

const mostProbes = 4

func relativesOf(named []*Entry, notes []*Correction, resolver *setup.Resolver) *relatives {
	r := &relatives{ids: map[string]bool{}}
	r.models.idOf = func(name string) string { return resolver.Resolve(&run.Run{Model: run.Model{Name: name}}).Model.ID }
	r.devices.idOf = func(name string) string {
		return resolver.Resolve(&run.Run{Hardware: run.Hardware{Device: name}}).Device.ID
	}
	for _, e := range named {
		r.ids[e.ID] = true
		if e.Setup != nil {
			r.ids[e.Reproduces] = true
			r.models.ids, r.devices.ids = append(r.models.ids, e.Setup.Model.ID), append(r.devices.ids, e.Setup.Device.ID)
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
	return slices.ContainsFunc(r.figures, statesAll) || mayAssign(data, []byte("reproduces"), func(rest []byte) bool {
		id, plain := plainText(rest)
		return !plain || len(id) != idLength || isReproduced(id)
	})
}

// mayBePeer reports whether a run could have a named one's model and device.
func (r *relatives) mayBePeer(data []byte) bool {
	return mayAssign(data, []byte("device"), r.devices.mayPass) && mayAssign(data, []byte("name"), r.models.mayPass)
}

// nameTest recognises the names that lead to some ids, and remembers its answers.
type nameTest struct {
	ids     []string
	idOf    func(name string) string
	answers sync.Map
}

func (t *nameTest) mayPass(rest []byte) bool {
	name, plain := plainText(rest)
	if !plain {
		return true
	}
	answer, known := t.answers.Load(string(name))
	if !known {
		answer = slices.Contains(t.ids, t.idOf(tomlfile.Clean(string(name), false)))
		t.answers.Store(string(name), answer)
	}
	return answer == true
}

// plainText reads a string in double quotes, unless it is empty or has escapes.
func plainText(rest []byte) (text []byte, plain bool) {
	rest, quoted := bytes.CutPrefix(rest, []byte(`"`))
	end := bytes.IndexAny(rest, "\"\\\n")
	if !quoted || end <= 0 || end > tomlfile.MaxText || rest[end] != '"' {
		return nil, false
	}
	return rest[:end], true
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
		if rest, assigned := bytes.CutPrefix(skipSpace(after, true), []byte("=")); assigned && test(skipSpace(rest, false)) {
			return true
		}
	}
}

func skipSpace(text []byte, andQuotes bool) []byte {
	for len(text) > 0 && (text[0] <= ' ' || andQuotes && (text[0] == '"' || text[0] == '\'')) {
		text = text[1:]
	}
	return text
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

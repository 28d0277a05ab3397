package audit

import (
	"cmp"
	"hash/maphash"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// The rules for runs that repeat another's configuration and figures.
const (
	RuleDuplicate = "duplicate.figures"
	// RuleAliasDuplicate is a warning: only the catalog shows that the
	// configurations are one, and no refusal may depend on the catalog.
	RuleAliasDuplicate = "duplicate.alias"
)

// indexByID refuses runs that share an id, withdrawn or not, since they would
// share an address.
func indexByID(entries []*Entry) map[string]*Entry {
	byID := make(map[string]*Entry, len(entries))
	shared := map[string][]*Entry{}
	for _, e := range entries {
		if first := byID[e.ID]; first != nil && shared[e.ID] == nil {
			shared[e.ID] = []*Entry{first, e}
		} else if first != nil {
			shared[e.ID] = append(shared[e.ID], e)
		} else if len(e.Bytes) > 0 {
			byID[e.ID] = e
		}
	}
	for _, group := range shared {
		reportPairs(group, func(e, other *Entry) problem.Problem {
			if e.Digest == other.Digest {
				return problem.Errorf("duplicate.file", "", "a duplicate: the file is byte for byte the same as %s", other.Path).Hintf("keep one")
			}
			return problem.Errorf("duplicate.id", "", "the id %s is also that of %s", e.ID, other.Path).Hintf("add a comment to the newer file and sign it again")
		})
	}
	return byID
}

// reportPairs gives each of a group a problem that names another. Nothing signed says
// which came first, so both sides hear of it, except that a validly signed run
// is not blamed for a copy that nobody vouches for.
func reportPairs(group []*Entry, describe func(e, other *Entry) problem.Problem) {
	signed := slices.DeleteFunc(slices.Clone(group), func(e *Entry) bool { return e.Verdict != Valid })
	if len(signed) == 0 {
		signed = group
	}
	for _, e := range group {
		if at := slices.IndexFunc(signed, func(other *Entry) bool { return other != e }); at >= 0 {
			e.add(describe(e, signed[at]))
		}
	}
}

// checkDuplicates reports runs with the same configuration and figures. Of each
// such group it returns all but the first.
func checkDuplicates(entries []*Entry) (isCopy map[*Entry]bool) {
	seed := maphash.MakeSeed()
	withoutCatalog := config.NewResolver(&catalog.Catalog{})
	asSpelt := func(e *Entry) string { return spelling(withoutCatalog, *e.Run) + settings(*e.Run) }
	asCatalogued := func(e *Entry) string { return e.Config.Key + settings(*e.Run) }
	isCopy = map[*Entry]bool{}
	for _, sameFigures := range repeated(entries, func(e *Entry) uint64 { return hashFigures(seed, e.Results) }) {
		for _, group := range repeated(sameFigures, asCatalogued) {
			for _, e := range group[1:] {
				isCopy[e] = true
			}
			reportPairs(distinct(group, asSpelt), func(_, other *Entry) problem.Problem {
				return problem.Warningf(RuleAliasDuplicate, "", "a duplicate: %s has the same figures, and the catalog says that it is the same configuration; only one of them counts", other.Path).
					Hintf("keep one, or withdraw one with 'speedsheet withdraw'")
			})
		}
		for _, group := range repeated(sameFigures, asSpelt) {
			reportPairs(distinct(group, func(e *Entry) string { return e.ID }), func(_, other *Entry) problem.Problem {
				return problem.Errorf(RuleDuplicate, "", "a duplicate: %s has the same configuration and figures", other.Path).
					Hintf("keep one; to replace a merged run, withdraw it with 'speedsheet withdraw --superseded-by'")
			})
		}
	}
	return isCopy
}

// repeated returns the groups of two or more entries with one key.
func repeated[K comparable](entries []*Entry, key func(*Entry) K) [][]*Entry {
	first := make(map[K]*Entry, len(entries))
	groupOf := map[K]int{}
	var groups [][]*Entry
	for _, e := range entries {
		k := key(e)
		if at, ok := groupOf[k]; ok {
			groups[at] = append(groups[at], e)
		} else if earlier := first[k]; earlier != nil {
			groupOf[k], groups = len(groups), append(groups, []*Entry{earlier, e})
		} else {
			first[k] = e
		}
	}
	return groups
}

// distinct keeps the first entry of each key.
func distinct(entries []*Entry, key func(*Entry) string) []*Entry {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
		k := key(e)
		again := seen[k]
		seen[k] = true
		return again
	})
}

// hashFigures ignores the order of the results, and which figures share one.
func hashFigures(seed maphash.Seed, results []run.Result) (sum uint64) {
	type figure struct {
		prompt, output, value float64
		depth, concurrency    int
		statistic             string
		metric                run.Metric
	}
	for i := range results {
		r := &results[i]
		for _, m := range run.Metrics {
			if value := r.Value(m); value != 0 {
				sum += maphash.Comparable(seed, figure{r.PromptTokens, r.OutputTokens, value, r.ContextDepth, r.Concurrency, r.Statistic, m})
			}
		}
	}
	return sum
}

var runtimeConditions = run.FieldsWhere(func(f *run.Field) bool { return f.Role == run.Condition && strings.HasPrefix(f.Key, "runtime.") })

// settings words the runtime's settings within one configuration, by which two
// honest runs can differ and still print the same figure.
func settings(r run.Run) string {
	r.Runtime.Version = bare(r.Runtime.Version)
	text := ""
	for _, f := range runtimeConditions {
		text += " " + strconv.Quote(f.Text(&r))
	}
	return text
}

// spelling is the key that a run's configuration has in an empty catalog, once
// its names are bare.
func spelling(withoutCatalog *config.Resolver, r run.Run) string {
	if owned := ownedModel.FindStringSubmatch(r.Model.Name); owned != nil {
		r.Model.Name = owned[1]
	}
	r.Model.Name, r.Model.Quantization = bare(r.Model.Name, modelFiller...), bare(r.Model.Quantization)
	r.Hardware.Device = bare(r.Hardware.Device, deviceFiller...)
	return withoutCatalog.Resolve(&r).Key
}

// Words that don't change what a name names. They are not the catalog's lists,
// because a word added here can refuse runs that a site has accepted.
var (
	modelFiller  = []string{"meta", "instruct", "it", "chat", "gguf", "mlx", "hf"}
	deviceFiller = []string{"nvidia", "geforce", "tesla", "amd", "radeon", "instinct", "intel", "apple", "graphics", "gpu", "tm", "r"}
	ownedModel   = regexp.MustCompile(`^[\w.-]+/([\w.-]+)$`)
)

// bare drops a name's letter case, separators and filler words. A break between
// two digits stays, since it tells 1.7B from 17B.
func bare(name string, filler ...string) string {
	isDigit := func(b byte) bool { return b >= '0' && b <= '9' }
	var key []byte
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" -_.:()®™‐‑–—", r) }) {
		if slices.Contains(filler, word) {
			continue
		}
		if len(key) > 0 && isDigit(key[len(key)-1]) && isDigit(word[0]) {
			key = append(key, '.')
		}
		key = append(key, word...)
	}
	return cmp.Or(string(key), strings.ToLower(name))
}

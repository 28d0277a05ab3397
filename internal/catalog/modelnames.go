package catalog

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"speedsheet/internal/problem"
)

// ModelMatch is what a text says of a model.
type ModelMatch struct {
	Model        *Model        // nil where the text is unknown or ambiguous
	FineTune     bool          // the text names other weights of Model's shape
	Quantization *Quantization // nil where the text states none
	Candidates   []*Model      // what the text may mean, where Model is nil
}

// modelText is a name in parts: "qwen 3 coder", "30b" and "a3b".
type modelText struct {
	words        []string
	size, active string
	sizeAt       int // the count of words before the size
}

type modelName struct {
	model *Model
	modelText
	fineTune bool
}

type modelNames struct {
	byStem     map[string][]modelName // by the key of the words
	vocabulary map[*Model][]string    // of its id and name
	known      []string
}

func spaceModel(name string) string {
	return strings.Join(strings.Fields(rewritten(strings.ToLower(name), modelSpacing)), " ")
}

func readModelText(spaced string) (t modelText) {
	for _, storage := range storagePatterns {
		spaced = storage.ReplaceAllString(spaced, " ")
	}
	for _, word := range modelWord.FindAllString(spaced, -1) {
		switch {
		case activeSize.MatchString(word):
			t.active = word
		case !modelSize.MatchString(word):
			t.words = append(t.words, word)
		case t.size == "":
			t.size, t.sizeAt = word, len(t.words)
		}
	}
	return t
}

func (c *Catalog) modelNames() *modelNames {
	c.onceModels.Do(func() {
		x := &c.byModelWords
		x.byStem, x.vocabulary = map[string][]modelName{}, map[*Model][]string{}
		for _, m := range c.Models {
			own := append([]string{m.ID, m.Name, m.OllamaTag, baseName(m.HFRepo)}, m.Aliases...)
			for i, name := range append(own, m.FineTunes...) {
				t := readModelText(spaceModel(name))
				if i < 2 {
					x.vocabulary[m] = slices.Concat(x.vocabulary[m], t.words, []string{t.size, t.active})
					x.known = append(x.known, t.words...)
				}
				if stem := join(t.words); stem != "" {
					x.byStem[stem] = append(x.byStem[stem], modelName{m, t, i >= len(own)})
				}
			}
			if m.IsMoE() {
				x.vocabulary[m] = append(x.vocabulary[m], "moe")
			}
		}
		x.known = distinct(x.known)
	})
	return &c.byModelWords
}

// Model returns the model that a run of that name measured, or nil. A
// fine-tune is not its base.
func (c *Catalog) Model(name string) *Model {
	if m := c.models.find(plainKey(name)); m != nil {
		return m
	}
	if found := c.FindModel(name); !found.FineTune {
		return found.Model
	}
	return nil
}

// FindModel reads a model as people, repositories and files name it, such as
// "llama3.3" or "bartowski/Qwen_Qwen3-8B-GGUF:Q4_K_M".
func (c *Catalog) FindModel(text string) ModelMatch {
	if len(text) > longestName {
		return ModelMatch{}
	}
	lower := strings.ToLower(strings.TrimSpace(text))
	parts := strings.FieldsFunc(strings.ReplaceAll(lower, "--", "/"), func(r rune) bool { return r == '/' || r == '\\' })
	if len(parts) == 0 {
		return ModelMatch{}
	}
	name := parts[len(parts)-1]
	found := ModelMatch{Quantization: c.storageIn(name, lower)}
	if found.Model = cmp.Or(c.models.find(plainKey(text)), c.models.find(plainKey(name))); found.Model != nil {
		return found
	}
	x := c.modelNames()
	// A file or a snapshot may leave the naming to its folder.
	for i := len(parts) - 1; i > 0 && saysNothing(parts[i]); i-- {
		name = parts[i-1]
	}
	typed := readModelText(spaceModel(name))
	found.Model, found.FineTune, found.Candidates = x.match(typed)
	if rest := ownerPrefix.FindStringSubmatch(name); rest != nil && (found.Model == nil || found.FineTune) {
		if m, fineTune, _ := x.match(readModelText(spaceModel(rest[1]))); m != nil && (found.Model == nil || found.Model == m) {
			found.Model, found.FineTune, found.Candidates = m, fineTune, nil
		}
	}
	if found.Model == nil && found.Candidates == nil {
		found.Candidates = c.modelsLike(typed)
	}
	slices.SortStableFunc(found.Candidates, func(a, b *Model) int { return cmp.Compare(b.Downloads, a.Downloads) })
	found.Candidates = found.Candidates[:min(len(found.Candidates), mostCandidates)]
	return found
}

func saysNothing(part string) bool {
	t := readModelText(spaceModel(part))
	return snapshotName.MatchString(part) || t.size == "" && isSubset(t.words, packaging)
}

// storageIn returns the quantization that a name states. A bare width is the
// usual file of that width.
func (c *Catalog) storageIn(name, whole string) *Quantization {
	spaced := spaceModel(name)
	for _, storage := range storagePatterns {
		stated := strings.TrimSpace(storage.FindString(spaced))
		if stated == "" {
			continue
		}
		spellings := []string{stated}
		if width := bareWidth.FindStringSubmatch(stated); width != nil {
			bits := width[1] + width[2]
			switch {
			case strings.Contains(whole, "bnb"):
			case width[2] != "" && (strings.Contains(whole, "mlx") || strings.Contains(name, "-"+stated)):
				spellings = []string{"MLX-" + bits + "bit"}
			default:
				spellings = []string{"Q" + bits + "_K_M", "Q" + bits + "_K", "Q" + bits + "_0", stated}
			}
		}
		for _, spelling := range spellings {
			if q := c.Quantization(spelling); q != nil {
				return q
			}
		}
		return c.QuantizationOrWidth(strings.ToUpper(strings.ReplaceAll(spellings[len(spellings)-1], " ", "_")))
	}
	return nil
}

// match tries the longest run of words first.
func (x *modelNames) match(t modelText) (model *Model, fineTune bool, candidates []*Model) {
	for length := min(len(t.words), longestStem); length > 0; length-- {
		for start := 0; start+length <= len(t.words); start++ {
			end := start + length
			stem := join(t.words[start:end])
			names := x.byStem[stem]
			versionGoesOn := end < len(t.words) && (t.size == "" || end != t.sizeAt) && hasDigit(t.words[end]) && !packagingNumber.MatchString(t.words[end])
			if names == nil || versionGoesOn {
				continue
			}
			names = x.ofSize(names, t, stem)
			var models []*Model
			for _, n := range names {
				models = append(models, n.model)
			}
			if models = distinct(models); len(models) > 1 {
				return nil, false, models
			} else if len(models) == 0 {
				continue
			}
			m := models[0]
			extra := slices.DeleteFunc(slices.Concat(t.words[:start], t.words[end:]), func(word string) bool {
				return slices.Contains(packaging, word) || packagingNumber.MatchString(word) || slices.Contains(x.vocabulary[m], word)
			})
			unsure := t.size == "" && len(extra) > 0 && (names[0].size != "" || !hasDigit(stem) || slices.Contains(extra, "distill"))
			if unsure || slices.ContainsFunc(extra, func(word string) bool { return slices.Contains(otherModelWords, word) }) {
				continue
			}
			return m, len(extra) > 0 || !slices.ContainsFunc(names, func(n modelName) bool { return !n.fineTune }), nil
		}
	}
	return nil, false, nil
}

// ofSize keeps the names that suit the typed size. With no size, a name without
// one comes first, and the start of longer names, as "mistral" is, means none.
func (x *modelNames) ofSize(names []modelName, t modelText, stem string) []modelName {
	keep := func(suits func(n modelName) bool) (kept []modelName) {
		for _, n := range names {
			sameActive := t.active == "" || t.active == n.active || n.active == "" && n.model.IsMoE() && !slices.ContainsFunc(x.vocabulary[n.model], activeSize.MatchString)
			if sameActive && suits(n) {
				kept = append(kept, n)
			}
		}
		return kept
	}
	if t.size != "" {
		if same := keep(func(n modelName) bool { return n.size == t.size }); same != nil {
			return same
		}
		return keep(func(n modelName) bool {
			total := cmp.Or(n.model.TextParamsB, n.model.TotalParamsB)
			return n.size == "" && (math.Abs(billions(t.size)/total-1) < 0.08 || strings.Contains(t.size, "x") && int(leadingNumber(t.size)) == n.model.Experts)
		})
	}
	if bare := keep(func(n modelName) bool { return n.size == "" }); bare != nil {
		return bare
	}
	// "deepseek-v2:16b" names V2 Lite, which "DeepSeek V2" does not.
	sized := keep(func(modelName) bool { return true })
	if len(sized) > 0 && !slices.ContainsFunc(sized, func(n modelName) bool {
		return !slices.ContainsFunc(x.vocabulary[n.model], func(word string) bool {
			return word != "moe" && slices.Contains(otherModelWords, word) && !slices.Contains(t.words, word)
		})
	}) {
		return nil
	}
	if !hasDigit(stem) {
		for longer, others := range x.byStem {
			if len(sized) > 0 && strings.HasPrefix(longer, stem) && slices.ContainsFunc(others, func(n modelName) bool { return n.model != sized[0].model }) {
				return nil
			}
		}
	}
	return sized
}

func billions(size string) float64 {
	return leadingNumber(size) * map[byte]float64{'m': 0.001, 'b': 1, 't': 1000}[size[len(size)-1]]
}

// modelsLike mends slips, and then keeps the models that hold the most words.
func (c *Catalog) modelsLike(t modelText) []*Model {
	x := c.modelNames()
	t.words = slices.Clone(t.words)
	for i, word := range t.words {
		if len(word) >= 4 && !hasDigit(word) && !slices.Contains(x.known, word) && !slices.Contains(packaging, word) {
			t.words[i] = cmp.Or(problem.Slip(word, x.known), word)
		}
	}
	if m, _, several := x.match(t); m != nil {
		return []*Model{m}
	} else if several != nil {
		return several
	}
	var tests []func(*Model) bool
	named := false
	for _, word := range append(t.words, t.size, t.active) {
		if word == "" || slices.Contains(packaging, word) {
			continue
		}
		named = named || len(word) > 1 && !hasDigit(word) && slices.Contains(x.known, word) && !slices.Contains(otherModelWords, word)
		if named {
			tests = append(tests, func(m *Model) bool { return slices.Contains(x.vocabulary[m], word) })
		}
	}
	if !named {
		return nil
	}
	return narrowed(slices.Clone(c.Models), tests...)
}

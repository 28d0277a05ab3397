package estimate

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// What a model may be asked to write.
const (
	prose = "prose"
	code  = "code"
)

// drafter is a method of speculative decoding. A step drafts some tokens cheaply, and the model checks them in one pass.
type drafter struct {
	Name  string   `json:"name"`
	Words []string `json:"words"` // any of these names it
	Usual int      `json:"usual"` // tokens in a draft
	// Accepts is the chance that a drafted token is right if those before it were, by the kind of text.
	// MTP's and DFlash's follow published acceptance at several lengths. The others are judgement.
	Accepts map[string]float64 `json:"accepts"`
	Layers  float64            `json:"layers"`  // its size, in the model's own layers
	AtOnce  bool               `json:"at_once"` // one pass writes the whole draft
	// Spelt gives its name in each engine's command.
	Spelt map[string]string `json:"spelt"`
}

const mtp = "MTP"

var drafters = []*drafter{
	{mtp, []string{"mtp", "nextn"}, 2, map[string]float64{prose: 0.67, "": 0.82, code: 0.86}, 1, false, map[string]string{ggml: "draft-mtp", server: "mtp"}},
	{"EAGLE3", []string{"eagle"}, 3, map[string]float64{prose: 0.55, "": 0.62, code: 0.72}, 2, false, map[string]string{ggml: "draft-eagle3", server: "eagle3"}},
	{"DFlash", []string{"dflash", "dspark"}, 7, map[string]float64{prose: 0.7, "": 0.8, code: 0.88}, 5, true, map[string]string{server: "dflash"}},
	{"ngram", []string{"gram", "lookup", "suffix"}, 4, map[string]float64{prose: 0.05, "": 0.1, code: 0.25}, 0, true, map[string]string{ggml: "ngram-mod", server: "ngram"}},
	{"draft", []string{"draft", "medusa"}, 4, map[string]float64{prose: 0.55, "": 0.65, code: 0.78}, 3, false, map[string]string{ggml: "draft-simple", server: "draft_model"}},
}

var draftLength = regexp.MustCompile(`[- ](\d{1,2})$`)

// draftOf reads a text such as "MTP-2". The method is nil if the text names none.
func draftOf(text string) (method *drafter, tokens float64) {
	text = strings.ToLower(text)
	for _, d := range drafters {
		if slices.ContainsFunc(d.Words, func(word string) bool { return strings.Contains(text, word) }) {
			stated := 0
			if found := draftLength.FindStringSubmatch(text); found != nil {
				stated, _ = strconv.Atoi(found[1])
			}
			return d, float64(cmp.Or(stated, d.Usual))
		}
	}
	return nil, 0
}

// stepYield is the tokens that a step gives: the model's own, and the drafted ones up to the first wrong one.
func (s *setup) stepYield() float64 {
	switch {
	case s.drafter == nil:
		return 1
	case s.AcceptanceRate > 0:
		return 1 + s.drafted*s.AcceptanceRate
	}
	a := s.drafter.Accepts[s.PromptKind]
	return (1 - math.Pow(a, s.drafted+1)) / (1 - a)
}

// draftPasses is how often a step runs the drafter.
func (s *setup) draftPasses() float64 {
	if s.drafter.AtOnce {
		return math.Min(s.drafter.Layers, 1)
	}
	return s.drafted
}

// drafterBytes is the drafter's weights, with a share of the experts if it is one of the model's own layers.
func (s *setup) drafterBytes(expertShare float64) float64 {
	w := &s.system
	return s.drafter.Layers * (w.SharedBytes + penalty(s.drafter.Name == mtp)*expertShare*w.ExpertBytes) / float64(s.Model.Layers)
}

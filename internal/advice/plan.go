package advice

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"speedsheet/internal/problem"
	"speedsheet/internal/site/grid"
)

// Answer is what `plan` and `check` print. The script decides the fields of its JSON, and a terminal shows these.
type Answer struct {
	Answer           string
	Details, Assumed []string
	Command, Measure string
	Tips             []struct{ Text, Command string }
	Options          []Option
	Verdict          string
	Causes           []Cause

	// Problem names the parameter that left the question without an answer.
	Problem *problem.Problem
	JSON    json.RawMessage `json:"-"`
}

// Option is a row of a plan.
type Option struct {
	Model, Hardware, Setup, Way, Verdict, Why string

	DecodeTPS   float64 `json:"decode_tps"`
	TTFTP95Ms   float64 `json:"ttft_p95_ms"`
	Score       float64
	PriceUSD    float64 `json:"price_usd"`
	PriceDate   string  `json:"price_date"`
	USDPerHour  float64 `json:"usd_per_hour"`
	USDPerMonth float64 `json:"usd_per_month"`
}

// Cause is a reason why a speed is not normal.
type Cause struct{ Cause, Why, Test, Advice string }

func (a *Advisor) answer(name string, args ...any) (*Answer, error) {
	text, err := Call[json.RawMessage](a, name, args...)
	if err != nil {
		return nil, err
	}
	answer := &Answer{JSON: text}
	return answer, json.Unmarshal(text, answer)
}

// Plan answers one of the Questions. A parameter that is not given has the page's default.
func (a *Advisor) Plan(g *grid.Grid, question string, given map[string]string) (*Answer, error) {
	stated := map[string]string{}
	for _, p := range Parameters {
		value, isGiven := given[p.Name]
		usual, applies := p.Defaults()[question]
		if value = strings.TrimSpace(value); p.Choices != nil {
			value = strings.ToLower(value)
		}
		switch {
		case !applies:
		case !isGiven || value == "" && p.IsRequired():
			stated[p.Name] = usual
		case p.Offers(value):
			stated[p.Name] = value
		default:
			return &Answer{Problem: &problem.Problem{Field: p.Name, Message: fmt.Sprintf("%q is none of %s", value, p.ChoiceText())}}, nil
		}
	}
	numbers := slices.DeleteFunc(slices.Clone(Parameters), func(p Parameter) bool { return p.Max == 0 })
	return a.answer("plan", g.MarketScript(), question, stated, numbers)
}

// CheckSentence says whether the speed in a sentence is normal. The server's command line may be empty.
func (a *Advisor) CheckSentence(sentence, command string) (*Answer, error) {
	return a.answer("checkSentence", sentence, command)
}

// ChoiceText lists the values that it takes.
func (p Parameter) ChoiceText() string {
	var values []string
	for _, c := range p.Choices {
		if c.Value != "" {
			values = append(values, c.Value)
		}
	}
	return strings.Join(values, ", ")
}

// Help describes it to someone who can't see the page.
func (p Parameter) Help() string {
	var questions []string
	defaults := p.Defaults()
	for _, question := range slices.Sorted(maps.Keys(defaults)) {
		questions = append(questions, strings.TrimSuffix(question+": "+defaults[question], ": "))
	}
	return fmt.Sprintf("%s [%s]", strings.TrimSuffix(p.Label+": "+p.ChoiceText(), ": "), strings.Join(questions, ", "))
}

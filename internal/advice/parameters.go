package advice

import (
	"slices"
	"strings"

	"speedsheet/internal/site/grid"
)

// Questions are Plan's, in the order of its tabs.
var Questions = []struct{ Name, Title string }{
	{"machine", "What should I run?"}, {"buy", "What should I buy?"}, {"team", "What serves my team?"}, {"cost", "Own, rent or API?"},
}

// Where the page shows a parameter.
const (
	first  = "first"
	folded = "folded" // under "More settings"
	rare   = "rare"   // there too, but only if the address uses it
	unseen = "unseen" // the answer's own controls set it
)

// Parameter is one of Plan's. The page's field and address, the command's flag and the MCP tool's property all derive from it.
type Parameter struct {
	Name      string   `json:"name"`
	Label     string   `json:"label"`
	Min       float64  `json:"min"`
	Max       float64  `json:"max"` // 0 for a text
	Whole     bool     `json:"whole"`
	Choices   []Choice `json:"-"`
	Place     string   `json:"-"`
	Term      string   `json:"-"` // its anchor in the glossary
	Blank     string   `json:"-"` // what leaving it blank means
	Questions string   `json:"-"` // those that read it, each with any default as question=value
}

// Choice is one value of a list.
type Choice struct{ Value, Label string }

// Defaults returns the default of each question that reads the parameter.
func (p Parameter) Defaults() map[string]string {
	defaults := map[string]string{}
	for item := range strings.FieldsSeq(p.Questions) {
		question, value, _ := strings.Cut(item, "=")
		defaults[question] = value
	}
	return defaults
}

// IsRequired reports whether it has a default, and no meaning when blank.
func (p Parameter) IsRequired() bool { return p.Blank == "" && strings.Contains(p.Questions, "=") }

// Offers reports whether a value is among the choices, if there are any.
func (p Parameter) Offers(value string) bool {
	return p.Choices == nil || slices.ContainsFunc(p.Choices, func(c Choice) bool { return c.Value == value })
}

const everyQuestion = "machine buy team cost"

var statistics = []Choice{{"typical", "typical"}, {"mean", "mean"}, {"median", "median"}, {"p90", "p90"}, {"p95", "p95"}, {"p99", "p99"}}

// works are the front page's kinds of work. Here the number of users is a parameter of its own.
func works() (choices []Choice) {
	for _, work := range grid.Works {
		if work.Users > 1 {
			work.Label = "Longer chat"
		}
		choices = append(choices, Choice{work.ID, work.Label})
	}
	return choices
}

// Parameters lists them in the page's order.
var Parameters = []Parameter{
	{Name: "device", Label: "Machine", Place: first, Blank: "any, or as “2× 3090”", Questions: "machine team cost"},
	{Name: "model", Label: "Model", Place: first, Blank: "the cheatsheet’s best", Questions: "buy team cost"},
	{Name: "budget", Label: "Budget, $", Min: 1, Max: 1e8, Place: first, Blank: "any", Questions: "buy=4000"},
	{Name: "requests", Label: "Requests a day", Min: 1, Max: 1e10, Place: first, Blank: "10,000", Questions: "cost"},
	{Name: "users", Label: "People", Min: 1, Max: 1e5, Whole: true, Place: first, Term: "concurrency", Blank: "none", Questions: "machine=1 buy=1 team=8 cost"},
	{Name: "think", Label: "Pause each, s", Max: 1e5, Place: first, Blank: "none", Questions: "team=30 cost=30"},
	{Name: "rate", Label: "Or requests/minute", Min: 0.01, Max: 1e6, Place: first, Blank: "by people", Questions: "team cost"},
	{Name: "work", Label: "Work", Choices: works(), Place: first, Questions: "machine=chat buy=chat team=team cost=team"},
	{Name: "min_speed", Label: "At least, tok/s", Min: 0.1, Max: 1e5, Place: first, Blank: "30, or else 10", Questions: "machine buy=10"},
	{Name: "context", Label: "Context, tokens", Min: 1, Max: 1e7, Whole: true, Place: first, Term: "context-depth", Blank: "as the work", Questions: everyQuestion},
	{Name: "speed", Label: "Speed each, tok/s", Min: 0.1, Max: 1e5, Place: first, Term: "per-user-throughput", Blank: "any", Questions: "team=30 cost=10"},
	{Name: "wait", Label: "First token, s", Min: 0.001, Max: 1e5, Place: first, Term: "ttft", Blank: "any", Questions: "team=2 cost=30"},
	{Name: "host", Label: "PC, $ (0: have one)", Max: 1e8, Place: first, Blank: "street price", Questions: "buy team cost"},

	{Name: "quantization", Label: "Quantization", Place: folded, Term: "quantization", Blank: "usual", Questions: everyQuestion},
	{Name: "runtime", Label: "Runtime", Place: folded, Term: "runtime", Blank: "usual", Questions: everyQuestion},
	{Name: "prompt", Label: "Prompt, tokens", Min: 1, Max: 1e7, Whole: true, Place: folded, Blank: "as the work", Questions: everyQuestion},
	{Name: "cached", Label: "Of it cached, %", Max: 100, Place: folded, Term: "prompt-cache", Blank: "none", Questions: everyQuestion},
	{Name: "output", Label: "Answer, tokens", Min: 2, Max: 1e6, Whole: true, Place: folded, Blank: "as the work", Questions: everyQuestion},
	{Name: "order", Label: "Rank by", Choices: []Choice{{"", "Usual"}, {"decode", "Speed"}, {"wait", "First token"}, {"total", "Total time"}, {"size", "Size"}}, Place: folded, Questions: "machine buy"},
	{Name: "kind", Label: "Kind", Choices: []Choice{{"", "Any"}, {"gpu", "Cards"}, {"unified", "Unified"}, {"cpu", "CPUs"}}, Place: folded, Questions: "buy"},
	{Name: "condition", Label: "Condition", Choices: []Choice{{"", "New or used"}, {"new", "New"}, {"used", "Used"}}, Place: folded, Questions: "buy team cost"},
	{Name: "ram", Label: "RAM you have, GB", Min: 1, Max: 1e5, Place: folded, Term: "cpu-offload", Questions: "machine buy"},
	{Name: "wait_at", Label: "Wait statistic", Choices: statistics, Place: folded, Term: "statistics", Questions: "team=p95 cost=p95"},
	{Name: "total", Label: "Whole answer, s", Min: 0.001, Max: 1e5, Place: folded, Term: "end-to-end-latency", Blank: "any", Questions: "team cost"},
	{Name: "years", Label: "Years in use", Min: 0.1, Max: 50, Place: folded, Questions: "cost=3"},
	{Name: "watts", Label: "Power busy, W", Min: 0.1, Max: 1e7, Place: folded, Blank: "its limit", Questions: "cost"},
	// US homes paid 18.16 cents in August 2026, by the Energy Information Administration.
	{Name: "electricity", Label: "$ a kWh (US, 2026-08)", Max: 1e6, Place: folded, Questions: "cost=0.18"},
	{Name: "success", Label: "Success rate, %", Min: 0.1, Max: 100, Place: folded, Questions: "cost=100"},
	{Name: "api_success", Label: "API success, %", Min: 0.1, Max: 100, Place: folded, Questions: "cost=100"},
	{Name: "throughput", Label: "Your total, tok/s", Min: 0.01, Max: 1e8, Place: folded, Term: "aggregate-throughput", Questions: "cost"},

	{Name: "cards", Label: "Number of cards", Min: 1, Max: 1024, Whole: true, Place: rare, Blank: "any", Questions: "buy"},
	{Name: "speed_at", Label: "Speed statistic", Choices: statistics, Place: rare, Questions: "team=typical cost=typical"},
	{Name: "total_at", Label: "Time statistic", Choices: statistics, Place: rare, Questions: "team=typical cost=typical"},
	{Name: "price", Label: "Price to buy, $", Max: 1e12, Place: rare, Questions: "cost"},
	{Name: "hourly", Label: "Rent, $ an hour", Max: 1e9, Place: rare, Questions: "cost"},
	{Name: "api_input", Label: "API, $ per 1M in", Max: 1e9, Place: rare, Questions: "cost"},
	{Name: "api_cached", Label: "API, $ per 1M cached", Max: 1e9, Place: rare, Questions: "cost"},
	{Name: "api_output", Label: "API, $ per 1M out", Max: 1e9, Place: rare, Questions: "cost"},
	{Name: "idle_watts", Label: "Power idle, W", Max: 1e7, Place: rare, Questions: "cost"},
	{Name: "busy", Label: "Time busy, %", Min: 0.01, Max: 100, Place: rare, Blank: "by requests", Questions: "cost"},
	{Name: "tensor_parallel", Label: "Cards to a copy", Min: 1, Max: 1024, Whole: true, Place: rare, Blank: "usual", Questions: "cost"},
	{Name: "backend", Label: "Backend", Place: rare, Questions: "buy team cost"},
	{Name: "speculative", Label: "Speculation", Place: rare, Term: "speculative-decoding", Questions: "buy team cost"},

	{Name: "count", Label: "Number of the named device", Min: 1, Max: 1024, Whole: true, Place: unseen, Questions: "machine team cost"},
	{Name: "memory", Label: "Memory of each, GB", Min: 1, Max: 1e5, Place: unseen, Questions: "machine team cost"},
	{Name: "prices", Label: "Your own prices and scores, as rtx-3090:700,rent_h200:3", Place: unseen, Questions: everyQuestion},
	{Name: "all", Label: "List every model or machine", Choices: []Choice{{"", "no"}, {"0", "no"}, {"1", "yes"}}, Place: unseen, Questions: "machine buy team"},
}

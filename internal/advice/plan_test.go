package advice_test

import (
	"encoding/json"
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"

	"speedsheet"
	"speedsheet/internal/advice"
	"speedsheet/internal/site/grid"
	"speedsheet/internal/testkit/shippedtest"
)

func shippedAdvisor(t *testing.T) *advice.Advisor {
	t.Helper()
	advisor, err := advice.New(shippedtest.Fit().Estimator)
	if err != nil {
		t.Fatal(err)
	}
	return advisor
}

// option has the fields of `plan --json` that the tests read.
type option struct {
	advice.Option
	Device, Quantization, Command string
	Count, Machines               int
	RAMGB                         float64 `json:"ram_gb"`
	BreakEven                     float64 `json:"break_even_requests"`
}

type plan struct {
	Answer, Measure string
	Details         []string
	Options         []option
}

// planner asks a question as the page's address would. The figures that decide a test are given
// as the reader's own, so that refreshing the market can't fail it.
func planner(t *testing.T) func(question, query string) plan {
	t.Helper()
	advisor := shippedAdvisor(t)
	g, err := grid.Load(speedsheet.Builtin, shippedtest.Catalog())
	if err != nil {
		t.Fatal(err)
	}
	return func(question, query string) (p plan) {
		t.Helper()
		values, _ := url.ParseQuery(query)
		given := map[string]string{}
		for name := range values {
			given[name] = values.Get(name)
		}
		answer, err := advisor.Plan(g, question, given)
		if err != nil || answer.Problem != nil || json.Unmarshal(answer.JSON, &p) != nil || len(p.Options) == 0 {
			t.Fatalf("%s?%s: %v, %+v", question, query, err, answer)
		}
		return p
	}
}

func TestAdviceOnUnlikeCardsNamesTheMachineAndTheCardInUse(t *testing.T) {
	t.Parallel()
	p := planner(t)("machine", "device=3060 %2B 3090&prices=score_qwen3.8-27b:900")
	if !strings.HasPrefix(p.Answer, "On RTX 3060 + RTX 3090") || !strings.Contains(p.Answer, "on the RTX 3090 alone") || !strings.Contains(p.Options[0].Command, " -ts 0,1 ") {
		t.Errorf("%s\n%s", p.Answer, p.Options[0].Command)
	}
	if p = planner(t)("team", "device=3060 %2B 3090&model=qwen3-8b&users=2"); !strings.HasPrefix(p.Answer, "RTX 3060 + RTX 3090 serve 2 people") {
		t.Error(p.Answer)
	}
}

func TestWhatToRunGoesByScoreAndThenByTheWidestFile(t *testing.T) {
	t.Parallel()
	ask := planner(t)
	const card = "device=RTX 3090, 32 GB RAM&prices=score_qwen3.8-27b:900&"
	p := ask("machine", card)
	if best := p.Options[0]; best.Model != "qwen3.8-27b" || best.DecodeTPS < 30 || !strings.Contains(best.Command, "-hf ") {
		t.Errorf("%s\n%+v", p.Answer, best)
	}
	if !slices.IsSortedFunc(p.Options, func(a, b option) int { return int(math.Ceil(b.Score) - math.Ceil(a.Score)) }) || p.Options[len(p.Options)-1].Score != 0 {
		t.Errorf("the best score must lead, and the unscored follow: %+v", p.Options)
	}
	bits := func(query string) float64 {
		return shippedtest.Catalog().Quantization(ask("machine", query).Options[0].Quantization).BitsPerWeight
	}
	const large = "device=RTX PRO 6000, 32 GB RAM&prices=score_qwen3.8-27b:900&"
	if slow, fast := bits(large+"min_speed=20"), bits(large+"min_speed=65"); slow < 8 || fast >= slow {
		t.Errorf("a lower speed must allow a wider file: %v and %v bits", slow, fast)
	}
	if short, long := bits(card+"min_speed=10"), bits(card+"min_speed=10&context=100000"); long >= short {
		t.Errorf("a long context must take room from the file: %v and %v bits", short, long)
	}
}

func TestWhatToBuyCountsThePCAndTheRAM(t *testing.T) {
	t.Parallel()
	ask := planner(t)
	find := func(query, device string) option {
		options := ask("buy", query).Options
		if at := slices.IndexFunc(options, func(o option) bool { return o.Device == device && o.Count == 1 }); at >= 0 {
			return options[at]
		}
		return option{}
	}
	const small = "model=llama-3.1-8b&budget=&prices=rtx-3090:1000"
	own, dear, usual := find(small+"&host=0", "rtx-3090"), find(small+"&host=700", "rtx-3090"), find(small, "rtx-3090")
	if own.PriceUSD != 1000 || dear.PriceUSD != 1700 || usual.PriceUSD <= 1000 {
		t.Errorf("got %v, %v and %v", own.PriceUSD, dear.PriceUSD, usual.PriceUSD)
	}
	if unsold, priced := find(small, "rtx-5090-d"), find(small+",rtx-5090-d:3000", "rtx-5090-d"); unsold.Device != "" || priced.Device == "" {
		t.Error("a device with no price is ranked once the reader prices it, and not before")
	}
	const large = "model=gpt-oss-120b&budget=&host=0&prices=rtx-3090:1000,ram_64:500,ram_128:500"
	if bought, owned := find(large, "rtx-3090"), find(large+"&ram=128", "rtx-3090"); bought.RAMGB < 64 || bought.PriceUSD != 1500 || owned.PriceUSD != 1000 {
		t.Errorf("got %+v and %+v", bought, owned)
	}
	for _, o := range ask("buy", "budget=3000").Options {
		if o.PriceUSD > 3000 || o.PriceDate == "" || o.Command == "" {
			t.Errorf("got %+v", o)
		}
	}
}

func TestATeamIsSizedByItsLoad(t *testing.T) {
	t.Parallel()
	ask := planner(t)
	const team = "model=qwen3.8-27b&device=h100-sxm&"
	if pausing, tireless := ask("team", team+"users=200&think=120").Options[0], ask("team", team+"users=200&think=0").Options[0]; pausing.Count >= tireless.Count && tireless.Verdict != "fail" {
		t.Errorf("people who pause must need less: %+v and %+v", pausing, tireless)
	}
	wait := func(query string) float64 {
		return ask("team", team+"speed=1&wait=1000&prompt=4000&"+query).Options[0].TTFTP95Ms
	}
	if light, heavy, cached := wait("rate=3"), wait("rate=40"), wait("rate=40&cached=90"); light >= heavy || cached >= heavy {
		t.Errorf("the wait must follow the load and the cache: %v, %v and %v ms", light, heavy, cached)
	}
	over := ask("team", "model=qwen3.8-27b&device=gb10&rate=600")
	if over.Options[0].Verdict != "fail" || !strings.Contains(over.Details[0], "past its capacity") {
		t.Errorf("got %+v", over)
	}
	unsure := ask("team", team+"think=0&speed_at=p95")
	if unsure.Options[0].Verdict != "" || !strings.HasSuffix(unsure.Measure, "--concurrency 8") {
		t.Errorf("got %+v", unsure)
	}
	for _, o := range ask("team", "model=gpt-oss-120b&users=50").Options {
		if o.Command == "" {
			t.Errorf("it advises what does not start: %+v", o)
		}
	}
}

func TestOwnedRentedAndAPIStandSideBySide(t *testing.T) {
	t.Parallel()
	ask := planner(t)
	ways := func(query string) (plan, map[string]option) {
		p, byWay := ask("cost", query), map[string]option{}
		for _, o := range p.Options {
			byWay[o.Way] = o
		}
		return p, byWay
	}
	// A day costs 24 to own or 48 to rent, and 12 of electricity if busy throughout. It has room for 43,200 useful requests.
	const own = "model=gpt-oss-20b&device=rtx-5090&throughput=1000&prompt=2000&output=1000&price=8766&years=1&hourly=2&watts=1000&electricity=0.5&success=50&api_input=0.25&api_output=0.5&api_success=80&"
	p, half := ways(own + "busy=50")
	if half["api"].USDPerMonth != 821.8 || half["owned"].USDPerMonth != 913.1 || half["rented"].USDPerMonth != 1461 || half["owned"].BreakEven != 25000 || half["rented"].BreakEven != 38000 {
		t.Errorf("got %+v", half)
	}
	if !strings.Contains(p.Answer, "the API is cheapest") || !strings.Contains(p.Answer, "breaks even with the API at about 25,000") || !strings.Contains(strings.Join(p.Details, " "), "after about 6.9 months") {
		t.Errorf("%s %q", p.Answer, p.Details)
	}
	if p, many := ways(own + "requests=80k"); p.Options[0].Way != "owned" || many["owned"].Machines != 2 {
		t.Errorf("got %+v", p)
	}

	const agent = "model=qwen3.8-27b&work=agent&requests=1000&api_input=1&api_output=1&"
	_, free := ways(agent + "api_cached=0")
	if _, paid := ways(agent + "api_cached=0.1"); math.Abs(paid["api"].USDPerMonth/free["api"].USDPerMonth-(1+3276.8/2560)) > 0.01 {
		t.Errorf("cached input must cost: %v against %v", paid["api"].USDPerMonth, free["api"].USDPerMonth)
	}
	if p, slow := ways("model=llama-3.3-70b&device=RTX 3060, 64 GB RAM&price=1&electricity=0&requests=100"); slow["owned"].Verdict != "fail" || p.Options[0].Way == "owned" {
		t.Errorf("a machine that is too slow can't win: %+v", p)
	}
}

func TestAPlanSaysWhatToDoBeforeItsCommandIsRun(t *testing.T) {
	t.Parallel()
	ask := planner(t)
	for query, step := range map[string]string{
		"device=RTX 3090&runtime=Ollama": "Quit any running Ollama",
		"device=3090 %2B 3060":           "Give -ts in the order",
	} {
		if p := ask("machine", query); !strings.Contains(strings.Join(p.Details, " "), step) {
			t.Errorf("%s: %q lacks %q", query, p.Details, step)
		}
	}
}

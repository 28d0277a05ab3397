package importer

import (
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/command"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// llama.cpp's programs time each request in the engine. The prompt's count leaves
// out what was cached, which is therefore the depth. A server counts the tokens of
// the reply; the others count runs of the model, of which the first token needs none.

var llamaTimingsFormat = format{
	name: "llama.cpp-timings", title: "llama-server, llama-cli and llama-completion: timing lines, or a reply's timings",
	record: readTimingsRecord, text: readTimingLines, timesAServer: true,
}

// timedRequest is one request's figures.
type timedRequest struct {
	row
	workload
	at int
}

func newTimedRequest(at int) *timedRequest {
	return &timedRequest{row: row{table: 1}, at: at, workload: workload{Result: run.Result{PromptTokens: run.Unstated, OutputTokens: run.Unstated, Concurrency: 1, Samples: 1}}}
}

func readTimingsRecord(in *reading, o object) bool {
	if !o.has("prompt_n", "prompt_ms", "predicted_n", "predicted_ms") {
		return false
	}
	t := newTimedRequest(o.at)
	t.spans, t.Runtime.Name, t.ContextDepth = o.spans(), "llama.cpp", o.get("cache_n").count()
	t.phase(run.Prefill, o.get("prompt_n").number(), o.get("prompt_ms").number(), o.get("prompt_per_second").number())
	t.phase(run.Decode, o.get("predicted_n").number(), o.get("predicted_ms").number(), o.get("predicted_per_second").number())
	if drafted := o.get("draft_n").number(); drafted > 0 {
		t.speculated(o.get("draft_n_accepted").number() / drafted)
	}
	t.add(in)
	return true
}

// phase states a rate, unless one token or a stalled clock leaves it no meaning.
func (t *timedRequest) phase(m run.Metric, tokens, ms, rate float64) {
	if m == run.Prefill {
		t.PromptTokens = tokens
	} else {
		t.OutputTokens = tokens
	}
	if tokens > 1 && ms > 0.01 {
		t.state(run.Single, m, rate)
		t.derive(run.Single, m, 1000*tokens/ms)
	}
}

func (t *timedRequest) speculated(acceptance float64) {
	t.Runtime.Speculative, t.Runtime.DraftAcceptance = unnamedSpeculation, numfmt.Round(min(1, max(0, acceptance)), 4)
}

func (t *timedRequest) add(in *reading) {
	if t.Results = t.results(); len(t.Results) == 0 {
		in.fail("%v: the request gives no speed: it has too few tokens", in.line(t.at))
	}
	t.Method.Clock = run.ClockEngine
	in.add(t.row)
}

var (
	timingLine  = regexp.MustCompile(`(?i)(prompt |generation )?eval time\s*=\s*([\d.,]+) ms\s*/\s*(\d+) (tokens|runs)\s*\([^()]*?(?:([\d.,]+) tokens per second)?\s*\)`)
	chatFooter  = regexp.MustCompile(`\[ Prompt: ([\d.,]+) t/s \| Generation: ([\d.,]+) t/s \]`)
	draftLine   = regexp.MustCompile(`draft acceptance(?: rate)?\s*=\s*([\d.]+)`)
	releaseLine = regexp.MustCompile(`stop processing: n_(?:tokens|past) = (\d+),`)
	bannerBuild = regexp.MustCompile(`\bbuild(?:_info)? *[:=] b?(\d+)(?: \(|-)(\w{7,})`)
)

// oldTimingPrefix is a wording that llama.cpp has dropped, and its fork has kept.
const oldTimingPrefix = "llama_print_timings"

// timingLog is the state of a program's log between its requests.
type timingLog struct {
	in       *reading
	program  programLog
	startup  startup
	devices  []string
	followed int // how far the program and its devices are known
	build    []string

	request  *timedRequest // the one whose lines are being read
	inFlight int
	overlap  bool // requests have shared the server since it was last idle
}

// readTimingLines stands back for any other reader, since benchmarks print these lines too.
func readTimingLines(in *reading) {
	if len(in.drafts)+len(in.failures) > 0 || !in.holds("eval time", "[ Prompt: ") {
		return
	}
	log := timingLog{in: in, startup: startup{settings: command.Settings{}}}
	for l := range in.lines(0) {
		if containsAny(l.text, "eval time", "[ Prompt: ", "draft acceptance", "processing", "build") {
			log.read(l)
		}
	}
	log.finish()
}

func (g *timingLog) read(l line) {
	keepFrom := func(at int) { g.in.spans = append(g.in.spans, span{l.from + at, l.to}) }
	if m := timingLine.FindStringSubmatch(l.text); m != nil {
		g.readPhase(l, m)
		from := strings.Index(l.text, oldTimingPrefix) // a reply's last words may share the line
		if from < 0 {
			from = strings.Index(l.text, m[0])
		}
		keepFrom(from)
	} else if m := chatFooter.FindStringSubmatch(l.text); m != nil {
		g.begin(l)
		g.request.table = 0
		g.request.state(run.Single, run.Prefill, decimal(m[1]))
		g.request.state(run.Single, run.Decode, decimal(m[2]))
		keepFrom(strings.Index(l.text, m[0]))
	} else if m := draftLine.FindStringSubmatch(l.text); m != nil && g.request != nil {
		g.request.speculated(numberOr(m[1], 0))
		keepFrom(0)
	} else if m := releaseLine.FindStringSubmatch(l.text); m != nil {
		g.release(numberOr(m[1], 0))
		keepFrom(0)
	} else if m := bannerBuild.FindStringSubmatch(l.text); m != nil {
		g.finish()
		g.build, g.inFlight, g.overlap = m, 0, false
		keepFrom(0)
	} else if strings.Contains(l.text, "| processing task") {
		g.inFlight++
		g.overlap = g.overlap || g.inFlight > 1
		keepFrom(0)
	} else if strings.Contains(l.text, "eval time") {
		g.warnOfUnread(l)
	}
}

func (g *timingLog) warnOfUnread(l line) {
	if l.isUnended() {
		g.in.cutOff(l.from, "a timing line")
	} else if strings.Contains(l.text, " ms /") {
		g.in.warn("%v: left out: the timing line is not as llama.cpp words it", g.in.line(l.from))
	}
}

func (g *timingLog) readPhase(l line, m []string) {
	metric := run.Decode
	if strings.EqualFold(m[1], "prompt ") {
		metric = run.Prefill
	}
	if g.request == nil || metric == run.Prefill || g.request.OutputTokens >= 0 {
		g.begin(l)
	}
	g.request.phase(metric, numberOr(m[3], 0), decimal(m[2]), decimal(m[5]))
	if m[4] == "runs" && m[1] == "" {
		g.request.OutputTokens++
	}
}

func (g *timingLog) begin(l line) {
	g.finish()
	since := span{g.followed, l.from}
	g.followed = l.from
	g.program.follow(g.in, since)
	g.startup.follow(g.in, span{since.from, l.to})
	announced := g.in.announced(since)
	if len(announced.spans) > 0 {
		g.devices = announced.of("")
	}
	g.in.spans = append(g.in.spans, slices.Concat(announced.spans, g.program.spans)...)
	g.program.spans = nil

	t := newTimedRequest(l.from)
	t.spans = []span{{l.from, l.from}} // Its lines are marked as they are read.
	if t.useDevices(g.devices); g.program.choseDevices && len(g.devices) > 1 {
		t.askForDevices()
	}
	g.startup.describeDevices(&t.row)
	if strings.Contains(l.text, oldTimingPrefix) {
		t.suggest("runtime.name", "llama.cpp", ikRuntime)
	} else {
		t.Runtime.Name = "llama.cpp"
	}
	t.weights(g.program.file, "", 0, 0)
	if t.invoked(g.program.invocation); g.program.remote {
		g.in.warnOfRemoteDevices()
	}
	if g.build != nil {
		t.Runtime.Version = buildVersion(g.build[2], count(numberOr(g.build[1], 0)), t.Runtime.Name != "llama.cpp")
	}
	g.startup.describe(&t.row)
	if g.overlap {
		t.Concurrency = 0
		g.in.warn("requests overlapped on the server, and the log does not say how many ran at once; state result.concurrency")
	}
	g.request = t
}

// release takes the tokens that the slot holds, which lack the reply's last one.
func (g *timingLog) release(held float64) {
	if t := g.request; t != nil && t.PromptTokens >= 0 && t.OutputTokens >= 0 {
		if depth := count(held + 1 - t.PromptTokens - t.OutputTokens); depth > 1 {
			t.ContextDepth = depth
		}
	}
	g.finish()
	g.inFlight = max(0, g.inFlight-1)
	g.overlap = g.overlap && g.inFlight > 0
}

func (g *timingLog) finish() {
	if g.request != nil {
		g.request.add(g.in)
		g.request = nil
	}
}

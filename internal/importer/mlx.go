package importer

import (
	"cmp"
	"regexp"
	"strings"

	"speedsheet/internal/run"
)

// mlx-lm names neither model nor machine, and MLX also runs on other hardware
// than Apple's. With a batch, its rates are totals, each over its own phase.

var mlxFormat = format{
	name: "mlx-lm", title: "mlx-lm: benchmark, or the figures after generate",
	timesAServer: true,
	text:         func(in *reading) { readMLXBenchmarks(in); readMLXFooters(in) },
}

var (
	mlxTiming   = regexp.MustCompile(`Timing with prompt_tokens=(\d+), generation_tokens=(\d+)(?:, batch_size=(\d+))?`)
	mlxTrial    = regexp.MustCompile(`(?:Trial (\d+)|Averages):\s+prompt_tps=([\d.]+), generation_tps=([\d.]+), peak_memory=([\d.]*)`)
	mlxCommand  = regexp.MustCompile(`mlx[_-]lm[. /]benchmark(?:\.py)?\s`)
	joinedValue = regexp.MustCompile(`(\s-[bgpn])(\d)`)
	mlxFooter   = regexp.MustCompile(`^[\s#*]*(\[batch_generate\] )?(Prompt|Generation|Peak memory): (?:(\d+) tokens, )?([\d.]+) (?:tokens-per-sec|GB)`)
)

// mlxBenchmark is the lines from one "Timing with" to its averages.
type mlxBenchmark struct {
	row
	workload
	prefills, decodes float64 // sums over the trials
	trials            int
}

func readMLXBenchmarks(in *reading) {
	if !in.holds("generation_tps=", "Timing with prompt_tokens=") {
		return
	}
	var b *mlxBenchmark
	cutShort := func() {
		if b != nil && b.trials > 0 {
			in.cutOff(b.spans[len(b.spans)-1].to, "mlx-lm's trials, before their averages")
			b.add(in, b.prefills/float64(b.trials), b.decodes/float64(b.trials), b.derive)
		} else if b != nil {
			in.fail("%v: the benchmark failed before its first trial ended", in.line(b.spans[0].from))
		}
	}
	var command line
	for l := range in.lines(0) {
		if strings.Contains(l.text, "benchmark") && mlxCommand.MatchString(l.text) {
			command = in.command(l)
		}
		if !containsAny(l.text, "prompt_tokens=", "prompt_tps=") {
			continue
		}
		if m := mlxTiming.FindStringSubmatch(l.text); m != nil {
			cutShort()
			b = &mlxBenchmark{row: row{spans: []span{l.span}}}
			b.PromptTokens, b.OutputTokens, b.Concurrency = numberOr(m[1], run.Unstated), numberOr(m[2], run.Unstated), count(numberOr(m[3], 1))
			continue
		}
		m := mlxTrial.FindStringSubmatch(l.text)
		if m == nil {
			continue
		}
		if b == nil {
			b = mlxBenchmarkFrom(in, command)
		}
		b.spans = append(b.spans, l.span)
		prefill, decode := numberOr(m[2], 0), numberOr(m[3], 0)
		if m[1] != "" {
			b.prefills, b.decodes, b.trials, b.Samples = b.prefills+prefill, b.decodes+decode, b.trials+1, count(numberOr(m[1], 0))
			continue
		}
		if !l.isUnended() || strings.Contains(m[4], ".") {
			b.Hardware.PeakMemoryGB = numberOr(m[4], 0)
		}
		b.add(in, prefill, decode, b.state)
		b, command = nil, line{}
	}
	cutShort()
}

// mlxBenchmarkFrom begins a benchmark whose "Timing with" line is lost, from its command if that is there.
func mlxBenchmarkFrom(in *reading, command line) *mlxBenchmark {
	b := &mlxBenchmark{workload: workload{Result: run.Result{PromptTokens: run.Unstated, OutputTokens: run.Unstated}}}
	given := flagsOf(joinedValue.ReplaceAllString(command.text, "$1 $2"))
	batch := count(numberOr(cmp.Or(given.last("-b", "--batch-size", "--batch"), "1"), 0))
	if command.text == "" || batch == 0 || in.rules.ignoresMLXBatch {
		in.warn(`the size of the batch is not stated, so the rates are read as one user's; for a batch, include the command or the line "Timing with"`)
		b.doubtResults("result.decode_tps", "mlx-lm gives a batch's total, which the run states as one user's decode", func(_ *run.Run, r *run.Result) bool {
			return r.DecodeTPS > 0 && max(r.Concurrency, batch) > 1
		})
		return b
	}
	b.spans, b.Concurrency = []span{command.span}, batch
	b.PromptTokens = numberOr(given.last("-p", "--prompt-tokens"), run.Unstated)
	b.OutputTokens = numberOr(given.last("-g", "--generation-tokens"), run.Unstated)
	b.servedModel(given.last("--model"))
	return b
}

func (b *mlxBenchmark) add(in *reading, prefill, decode float64, state func(string, run.Metric, float64)) {
	state(run.Mean, run.Prefill, prefill)
	if b.Concurrency > 1 {
		state(run.Mean, in.decodeTotal(), decode)
		b.deriveAggregate(run.Mean, secondsAt(prefill, b.PromptTokens*float64(b.Concurrency)))
		b.derive(run.Mean, run.Decode, decode/float64(b.Concurrency))
	} else {
		state(run.Mean, run.Decode, decode)
	}
	b.Results = b.results()
	b.Runtime.Name, b.Method.Clock, b.Method.PromptType = "MLX", run.ClockEngine, "random token ids"
	in.add(b.row)
}

func readMLXFooters(in *reading) {
	if !in.holds("tokens-per-sec") {
		return
	}
	var r row
	var w workload
	finish := func() {
		if r.spans != nil && len(w.figures) > 0 {
			if w.result(run.Single).DecodeTPS == 0 {
				in.cutOff(r.spans[0].to, "mlx-lm's figures")
			}
			r.Results, r.Runtime.Name, r.Method.Clock = w.results(), "MLX", run.ClockEngine
			in.add(r)
		}
		r, w = row{}, workload{Result: run.Result{PromptTokens: run.Unstated, OutputTokens: run.Unstated, Concurrency: 1, Samples: 1}}
	}
	finish()
	for l := range in.lines(0) {
		if !containsAny(l.text, "tokens-per-sec", "Peak memory") {
			continue
		}
		switch m := mlxFooter.FindStringSubmatch(l.text); {
		case m == nil:
			continue
		case m[1] != "":
			in.fail("batch_generate prints totals, and not the size of the batch; use mlx_lm.benchmark --batch-size")
			continue
		case m[2] == "Prompt":
			finish()
			w.PromptTokens = numberOr(m[3], run.Unstated)
			w.state(run.Single, run.Prefill, numberOr(m[4], 0))
		case m[2] == "Generation":
			if w.result(run.Single).DecodeTPS > 0 {
				finish()
			}
			w.OutputTokens = numberOr(m[3], run.Unstated)
			w.state(run.Single, run.Decode, numberOr(m[4], 0))
		default:
			r.Hardware.PeakMemoryGB = numberOr(m[4], 0)
		}
		r.spans = append(r.spans, l.span)
	}
	finish()
}

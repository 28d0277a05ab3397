package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// What the command line and the loader's log say of a llama.cpp program, which its
// own figures leave out.

const ikRuntime = "ik_llama.cpp"

// invocation is what is known of the program when it printed a figure.
type invocation struct {
	file          string // the model's
	runtime       string // a fork that surely ran
	maybeRuntime  string // one that the text mentions
	overrides     bool   // tensors were placed on the CPU by name
	partial       bool   // the loader left layers on the CPU
	cpuMoELayers  int
	remote        bool // RPC servers took part
	spread        bool // and so did the local devices
	choseDevices  bool
	loadsOtherOne bool // the log is now of a draft model
}

// programLog follows the invocation through a text.
type programLog struct {
	invocation
	files []string // all that the command names
	spans []span
}

var (
	llamaProgram  = regexp.MustCompile(`(?i)(?:llama[-_](?:batched-bench|sweep-bench|bench|cli|server|completion)|/main|/server)(?:\.exe)?["']?\s+[-\\^` + "`]")
	otherRuntime  = regexp.MustCompile(`(?i)\b(?:ik[-_]?llama|[a-z][\w-]*llama[._-]?cpp|bitnet\.cpp|llamafile\b(?: [^=]|[^ ]|$))`)
	ikBanner      = regexp.MustCompile(`HAVE_FANCY_SIMD|=== Repacked \d+ tensors`)
	ikType        = regexp.MustCompile(`(?i)^IQ\d_(K|BN)|_R(4|8|16)$`)
	layersLoaded  = regexp.MustCompile(`offloaded (\d+)/(\d+) layers`)
	fileLoaded    = regexp.MustCompile(`(?:tensors from|loading model|^model +:) '?(.+?\.gguf)`)
	keptOnTheHost = regexp.MustCompile(`(?i)(?:=|overridd?en to )(?:CPU|\w+_Host)`)
	shellWord     = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'])+`)
	ikFlags       = []string{"-fmoe", "-no-fmoe", "-rtr", "-mla", "-amb", "-ser", "-muge", "-mqkv", "--run-time-repack"}
)

// programBefore reads what stands above a table, which the first release passed over.
func (in *reading) programBefore(t *pipeTable) (p programLog) {
	if !in.rules.skipsProgramLog {
		p.follow(in, t.before)
	}
	return p
}

// programOfRecord reads what stands above a JSON record or a CSV row, whose own
// fields say all but which fork ran, and whether it had remote devices.
func (in *reading) programOfRecord(record span) (invocation, []span) {
	if gap := (span{in.followed, record.from}); !in.rules.skipsProgramLog && gap.from < gap.to && isText(in.text[gap.from:gap.to]) {
		in.program.follow(in, gap)
	}
	in.followed = record.to
	p := in.program
	return invocation{runtime: p.runtime, remote: p.remote}, p.spans
}

// follow reads a further part of the text.
func (p *programLog) follow(in *reading, within span) {
	for l := range in.lines(within.from) {
		if l.from >= within.to {
			break
		}
		before := p.invocation
		if at := programEnd(l.text); at >= 0 {
			command := in.command(l)
			*p = programLog{invocation: invocation{maybeRuntime: p.maybeRuntime}}
			p.readCommand(command.text[:at], flagsOf(command.text[at:]))
			p.spans = append(p.spans, command.span)
		} else if p.readLog(l.text); p.invocation != before && len(p.spans) < 100 {
			p.spans = append(slices.Clip(p.spans), l.span)
		}
	}
}

// programEnd returns where a llama.cpp program's flags start in a line, or -1.
func programEnd(text string) int {
	if containsAny(text, "llama-", "llama_bench", "/main ", "/server ") {
		if at := llamaProgram.FindStringIndex(text); at != nil {
			return at[1] - 1
		}
	}
	return -1
}

// command returns a line with those that continue it.
func (in *reading) command(first line) line {
	whole := first
	for l := range in.lines(first.to) {
		text := strings.TrimRight(whole.text, " ")
		if l.from != whole.to || len(text) > maxLineBytes || strings.TrimRight(text, "\\^`") == text || strings.HasPrefix(strings.TrimSpace(l.text), "|") {
			break
		}
		whole.text, whole.to = text[:len(text)-1]+" "+l.text, l.to
	}
	return whole
}

// flags holds each flag's values, which are empty for a switch.
type flags map[string][]string

func flagsOf(arguments string) flags {
	found := flags{}
	words := shellWord.FindAllString(arguments, -1)
	for i, word := range words {
		if !strings.HasPrefix(word, "-") {
			continue
		}
		name, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			value = words[i+1]
		}
		name = strings.ReplaceAll(strings.TrimRight(name, "`"), "_", "-")
		found[name] = append(found[name], strings.Trim(value, "\"'`"))
	}
	return found
}

func (f flags) all(names ...string) (values []string) {
	for _, name := range names {
		values = append(values, f[name]...)
	}
	return values
}

// last returns the value that holds of a flag with several names, or "".
func (f flags) last(names ...string) string {
	values := append([]string{""}, f.all(names...)...)
	return values[len(values)-1]
}

func (p *programLog) readCommand(program string, given flags) {
	if p.mention(program); isIK(program) || len(given.all(ikFlags...)) > 0 {
		p.runtime = ikRuntime
	}
	for _, list := range given.all("-m", "--model", "-hf", "-hfr", "--hf-repo") {
		p.files = append(p.files, strings.Split(strings.Replace(list, "-GGUF:", "-", 1), ",")...)
	}
	if strings.Contains(strings.Join(p.files, ""), "$") { // a shell's variable names nothing
		p.files = nil
	}
	if len(p.files) == 1 {
		p.file = p.files[0]
	}
	p.overrides = slices.ContainsFunc(given.all("-ot", "--override-tensor"), keptOnTheHost.MatchString) || len(given.all("-cmoe", "--cpu-moe")) > 0
	p.cpuMoELayers = count(numberOr(given.last("-ncmoe", "--n-cpu-moe"), 0))
	p.remote = given.last("-rpc", "--rpc") != ""
	p.choseDevices = len(given.all("-dev", "--device", "-ts", "--tensor-split", "-sm", "--split-mode")) > 0
	p.spread = p.remote && !p.choseDevices
}

func isIK(text string) bool {
	return containsAny(strings.ToLower(text), "ik_llama", "ik-llama", "ikllama")
}

// mention notes the runtime that a heading, a folder or a remark names.
func (p *programLog) mention(text string) {
	switch lower := strings.ToLower(text); {
	case !containsAny(lower, "llama", "bitnet"):
	case isIK(text):
		p.maybeRuntime = ikRuntime
	case strings.Contains(lower, "llama.cpp") && !otherRuntime.MatchString(text):
		p.maybeRuntime = ""
	case containsAny(lower, "cpp", "llamafile"):
		p.maybeRuntime = cmp.Or(strings.Trim(otherRuntime.FindString(text), " /\\-"), p.maybeRuntime)
	}
}

func (p *programLog) readLog(text string) {
	switch {
	case strings.Contains(text, "loading draft model"):
		p.loadsOtherOne = true
	case p.loadsOtherOne:
		p.loadsOtherOne = !containsAny(text, "listening", "eval time")
	case strings.Contains(text, ".gguf"):
		if m := fileLoaded.FindStringSubmatch(text); m != nil {
			p.file = m[1]
		}
	case strings.Contains(text, "offloaded "):
		if m := layersLoaded.FindStringSubmatch(text); m != nil {
			p.partial = numberOr(m[1], 0) < numberOr(m[2], 0)
		}
	case strings.Contains(text, "buffer type overrid"):
		p.overrides = p.overrides || keptOnTheHost.MatchString(text)
	case strings.Contains(text, "RPC") && containsAny(text, "buffer size", "using device"):
		p.remote = true
	case containsAny(text, "FANCY", "Repacked") && ikBanner.MatchString(text):
		p.runtime = ikRuntime
	case !strings.HasPrefix(text, "|") && len(text) < 300:
		p.mention(text)
	}
}

// invoked states what the invocation adds to a row that is otherwise complete.
func (r *row) invoked(how invocation) {
	if how.runtime != "" {
		r.Runtime.Name = how.runtime
		r.doubtFact("runtime.name", "llama.cpp", "the output is "+how.runtime+"'s, but the run is filed under llama.cpp")
	} else if how.maybeRuntime != "" && r.Runtime.Name != ikRuntime {
		r.Runtime.Name = ""
		r.suggest("runtime.name", how.maybeRuntime, "llama.cpp")
	}
	if (how.overrides || how.partial && r.Runtime.Backend+r.Hardware.Device != "" || how.cpuMoELayers > 0) && r.Runtime.Backend != "CPU" {
		r.Hardware.CPUOffload = new(true)
		if how.cpuMoELayers > 0 {
			r.Runtime.CPUMoELayers = &how.cpuMoELayers
		}
		r.doubtResults("hardware.cpu_offload", "the command or the log shows that part of the model ran on the CPU, and the run does not say so", func(stated *run.Run, _ *run.Result) bool {
			if said := stated.Hardware.CPUOffload; said != nil {
				return !*said
			}
			return how.overrides || how.cpuMoELayers > 0 || stated.Runtime.GPULayers == nil
		})
	}
	if how.remote {
		if local := r.Hardware; local.Device != "" && r.Runtime.Backend != "RPC" {
			r.doubtResults("hardware.count", "the model was spread over other machines by RPC, but the run is filed under the local devices alone; hardware.device and hardware.count must cover them all", func(stated *run.Run, _ *run.Result) bool {
				namesOneKind := !containsAny(stated.Hardware.Device, "+", ",", " and ")
				return how.spread && namesOneKind && stated.Hardware.Count <= local.Count
			})
		}
		r.doubtFact("runtime.backend", "CPU", "the model ran on other machines by RPC, but the run is filed under the local CPU")
		r.Hardware.Interconnect = "RPC"
		r.askForDevices()
	}
}

// askForDevices turns the devices that were found into a hint.
func (r *row) askForDevices() {
	r.suggest("hardware.device", r.Hardware.Device)
	r.Hardware.Device, r.Hardware.Count = "", 0
}

func (in *reading) warnOfRemoteDevices() {
	in.warn("RPC servers may have taken part, and the output does not name their devices; state all of them with hardware.device and hardware.count")
}

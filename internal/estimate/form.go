package estimate

// Phase is one of the three times that are estimated.
type Phase int

// The phases. Each builds on those before it.
const (
	Prefill Phase = iota
	Decode
	Wait // for the first token
	Phases
)

func (p Phase) String() string { return [...]string{"prefill", "decode", "wait"}[p] }

// What can limit a speed.
const (
	Compute      = "compute"
	Bandwidth    = "bandwidth"
	Capacity     = "capacity"
	Overhead     = "overhead"
	Interconnect = "interconnect"
	Host         = "host"
)

// Term is one part of a phase's time. terms.go has its arithmetic.
type Term struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Limit string `json:"limit"`
}

// MaxTerms is the most terms of a phase. As a term's index, it stands for the whole time.
const MaxTerms = 20

// Terms lists each phase's terms: those of one prompt token, of one decode step, and of the wait under load.
var Terms = [Phases][]Term{
	Prefill: {
		multiply:        {"multiply", "Multiplying by weights", Compute},
		padExperts:      {"experts", "Multiplying by weights", Compute},
		attendPrompt:    {"attention", "Attention", Compute},
		scanState:       {"state", "Attention", Compute},
		spillScores:     {"scores", "Memory traffic", Bandwidth},
		streamWeights:   {"weights", "Memory traffic", Bandwidth},
		moveActivations: {"activations", "Memory traffic", Bandwidth},
		launchBatches:   {"layers", "Fixed overhead", Overhead},
		passLayers:      {"tokens", "Fixed overhead", Overhead},
		exchangeBatches: {"exchange", "Between devices", Interconnect},
		sendWeights:     {"send", "Weights in system RAM", Host},
		promptOnHost:    {"cpu", "Weights in system RAM", Host},
	},
	Decode: {
		readWeights:    {"weights", "Reading weights", Bandwidth},
		readExperts:    {"experts", "Reading weights", Bandwidth},
		readCache:      {"cache", "Reading the KV cache", Bandwidth},
		unpack:         {"unpack", "Arithmetic", Compute},
		attend:         {"attention", "Arithmetic", Compute},
		multiplyBatch:  {"batch", "Arithmetic", Compute},
		widenBatch:     {"narrow", "Arithmetic", Compute},
		launchLayers:   {"layers", "Fixed overhead", Overhead},
		serveUsers:     {"users", "Fixed overhead", Overhead},
		pickToken:      {"token", "Fixed overhead", Overhead},
		exchange:       {"exchange", "Between devices", Interconnect},
		exchangeBytes:  {"link", "Between devices", Interconnect},
		readHost:       {"ram", "Weights in system RAM", Host},
		multiplyOnHost: {"cpu", "Weights in system RAM", Host},
		visitHost:      {"visit", "Weights in system RAM", Host},
		readDrafter:    {"drafter", "Drafting", Bandwidth},
		launchDrafts:   {"drafts", "Drafting", Overhead},
		checkDraft:     {"check", "Checking drafts", Compute},
		launchCheck:    {"rollback", "Checking drafts", Overhead},
		readPrompts:    {"prompts", "Other users' prompts", Compute},
	},
	Wait: {
		ownPrompt: {Name: "own"}, startRequest: {Name: "start"}, finishStep: {Name: "step"},
		wholeBatch: {Name: "batch"}, awaitRoom: {Name: "room"}, admitUsers: {Name: "admit"},
		awaitFew: {Name: "few"}, awaitAll: {Name: "wave"}, skewFew: {Name: "few-mean"}, skewAll: {Name: "wave-mean"},
		tailFew: {Name: "few-tail"}, tailAll: {Name: "wave-tail"},
	},
}

// Form is what the fit found of one phase. Its time is a sum of terms, each scaled by the factors of the effects that bear on a setup.
type Form struct {
	Effects []Effect `json:"effects"`
	// Coefficients gives each factor's logarithm and its variance, by key. One that is absent is 0, with its effect's deviation.
	Coefficients map[string][2]float64 `json:"coefficients"`
	Noise        float64               `json:"noise"` // the scatter of log time that nothing explains
}

// Effect gives a term one factor for each combination of some traits.
type Effect struct {
	Term      int      `json:"term"` // MaxTerms for the whole time
	Traits    []string `json:"traits"`
	Measure   string   `json:"measure,omitempty"` // makes the factor a power of this size
	Deviation float64  `json:"deviation"`         // of the factor's logarithm, before any run
}

// TermName names a term, or the whole time, in a coefficient's key.
func TermName(phase Phase, term int) string {
	if term == MaxTerms {
		return "all"
	}
	return Terms[phase][term].Name
}

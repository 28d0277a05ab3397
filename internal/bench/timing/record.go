// Package timing is the evidence that 'speedsheet bench' leaves, and the
// figures that follow from it. bench writes a Record; the importer turns it
// into results, both when a run is drafted and when it is verified.
//
// Signed runs point to these records for ever. So within one Format no field
// changes its meaning and no figure changes its formula, and the arithmetic
// gives the same digits on every CPU. A record holds times and counts: no
// text of a prompt, reply or error, no address and no key.
package timing

import (
	"cmp"
	"slices"
	"time"
)

// Format is the newest version of the record and of the formulas applied to it.
// Format 2 added Request.Hidden, Unsent and Miscounted. Without them the
// formulas are those of format 1, whose faults Record.Doubts names.
const Format = 2

// Marker is the key that holds the Format, by which a record is recognised.
const Marker = "speedsheet_timing"

// Tool is the evidence.tool of a run that has a Record as its evidence.
const Tool = "speedsheet"

// Record is one session against one server. Times are microseconds.
type Record struct {
	Format      int       `json:"speedsheet_timing"`
	ToolVersion string    `json:"tool_version"`
	Started     time.Time `json:"started"`
	Model       string    `json:"model,omitempty"` // as requested, without any folders
	Suite       string    `json:"suite,omitempty"`
	Prompts     string    `json:"prompt_writer"` // its version
	Seed        int       `json:"seed"`
	// Repeated is the cached-prompt mode: a workload sends one prompt throughout.
	Repeated bool `json:"repeated,omitempty"`
	// Options are the optional request fields that the server accepted.
	Options []string `json:"options"`
	// TemplateTokens estimates what the chat template adds to each prompt. A
	// cache may serve those however fresh the prompt is.
	TemplateTokens int `json:"template_tokens"`
	// Detected holds run fields, such as runtime.version, as the server or
	// the machine stated them.
	Detected    map[string]string `json:"detected,omitempty"`
	Interrupted bool              `json:"interrupted,omitempty"`
	// Warmup holds the requests that are in no result, the cold one first.
	Warmup    []Request  `json:"warmup"`
	Workloads []Workload `json:"workloads"`
}

// Plan is what a workload asks of a server.
type Plan struct {
	Name         string `json:"name,omitempty"`
	PromptTokens int    `json:"prompt_tokens"`
	OutputTokens int    `json:"output_tokens"`
	ContextDepth int    `json:"context_depth,omitempty"`
	// Concurrency streams each send Repetitions requests back to back. With a
	// RequestRate it is 1, and the requests go out on a schedule instead.
	Concurrency int     `json:"concurrency"`
	Repetitions int     `json:"repetitions"`
	RequestRate float64 `json:"request_rate,omitempty"` // per second
	// Burstiness is the gamma shape of the gaps: 1 is Poisson, less is burstier.
	Burstiness float64 `json:"burstiness,omitempty"`
}

// Workload is a plan and what happened.
type Workload struct {
	Plan
	// ClientLag is how late the client's own timers ran, at the 90th
	// percentile, and ClientBusy the percentage of its cores that it used.
	ClientLag  int64     `json:"client_lag_us"`
	ClientBusy int       `json:"client_busy_percent"`
	Requests   []Request `json:"requests"`
}

// Request is one streamed completion. A chunk is an event that carries
// generated text, be it reasoning or answer.
type Request struct {
	Sent int64 `json:"sent_us"` // since Record.Started
	// Gaps has the time from Sent to the first chunk, then between chunks.
	Gaps []int64 `json:"gaps_us,omitempty"`
	// Tokens has each chunk's tokens; it is left out when all hold one.
	Tokens []int `json:"chunk_tokens,omitempty"`
	// Reasoning counts the chunks before the first one of the answer.
	Reasoning int   `json:"reasoning_chunks,omitempty"`
	Ended     int64 `json:"ended_us"` // since Sent

	PromptTokens int  `json:"prompt_tokens"` // the context and cached ones included
	CachedTokens *int `json:"cached_tokens,omitempty"`
	// OutputTokens can exceed the chunks' tokens: an end mark and hidden
	// reasoning are counted but never streamed.
	OutputTokens int `json:"output_tokens"`
	// Hidden of them came before the first chunk, and Unsent after the last.
	Hidden int `json:"hidden_tokens,omitempty"`
	Unsent int `json:"unsent_tokens,omitempty"`
	// Miscounted says that the streamed text does not bear the count out, and
	// that nothing shows when the other tokens were generated.
	Miscounted bool `json:"miscounted,omitempty"`
	// The server gave no such count, and the client's estimate stands in.
	PromptEstimated bool `json:"prompt_estimated,omitempty"`
	OutputEstimated bool `json:"output_estimated,omitempty"`

	Finish string  `json:"finish,omitempty"`
	Error  Fault   `json:"error,omitempty"`
	Status int     `json:"status,omitempty"` // HTTP, where it was not 200
	Engine *Engine `json:"engine,omitempty"`
}

// Engine is what a server says of its own work. No metric is taken from it.
type Engine struct {
	PrefillMs     float64 `json:"prefill_ms"`
	DecodeMs      float64 `json:"decode_ms"`
	Drafted       int     `json:"drafted,omitempty"`
	DraftAccepted int     `json:"draft_accepted,omitempty"`
}

// Fault says why a request failed. Readers accept values beyond these.
type Fault string

// The faults.
const (
	Unreachable  Fault = "unreachable"
	WrongPath    Fault = "wrong-path"
	Unauthorized Fault = "unauthorized"
	RateLimited  Fault = "rate-limited"
	ServerError  Fault = "server-error"
	UnknownModel Fault = "unknown-model"
	TooLong      Fault = "too-long"
	Rejected     Fault = "rejected"
	NotAStream   Fault = "not-a-stream"
	TimedOut     Fault = "timed-out"
	Cut          Fault = "cut"
	Empty        Fault = "empty"
	Overrun      Fault = "overrun"
)

// Succeeded reports whether the request counts towards the figures.
func (r *Request) Succeeded() bool { return r.Error == "" && len(r.Gaps) > 0 }

// delivered returns the output tokens up to the last chunk.
func (r *Request) delivered() int { return r.OutputTokens - r.Unsent }

func (r *Request) tokensIn(chunk int) int {
	if len(r.Tokens) == 0 {
		return 1
	}
	return r.Tokens[chunk]
}

// arrival returns the time from sending to a chunk.
func (r *Request) arrival(chunk int) (at int64) {
	for _, gap := range r.Gaps[:chunk+1] {
		at += gap
	}
	return at
}

func (r *Request) lastArrival() int64 { return r.arrival(len(r.Gaps) - 1) }

func (r *Request) cached() int {
	if r.CachedTokens == nil {
		return 0
	}
	return *r.CachedTokens
}

// successes returns the requests that succeeded, in the order of sending.
func (w *Workload) successes() []*Request {
	var good []*Request
	for i := range w.Requests {
		if w.Requests[i].Succeeded() {
			good = append(good, &w.Requests[i])
		}
	}
	slices.SortStableFunc(good, func(a, b *Request) int { return cmp.Compare(a.Sent, b.Sent) })
	return good
}

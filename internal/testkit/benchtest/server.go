// Package benchtest is an OpenAI-compatible server of known pace, with the
// quirks and faults of real ones. Only tests import it.
package benchtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// TemplateTokens is what the server adds to each prompt's count.
const TemplateTokens = 20

// Server streams " tok" on a schedule. Its zero value is quick and well-behaved.
type Server struct {
	TTFT, Gap time.Duration // Gap is per token

	PerChunk, InFirstChunk int           // tokens; default 1, and PerChunk
	Reasoning              int           // leading chunks sent as reasoning
	StopAfter              int           // tokens
	Unsent                 int           // last tokens that are generated and counted, but never streamed
	PerPromptToken         time.Duration // adds to TTFT
	NoUsage                bool          // whatever the request asks
	Fingerprint            string
	PrefixCache            bool
	Slots                  int                     // requests served at once; default all
	Count                  func(prompt string) int // default: one token a word, and the template
	Pages                  map[string]string       // answers to GET, by path
	// Intercept may answer a request itself, and then returns true.
	Intercept func(w http.ResponseWriter, r *Request) bool

	mu       sync.Mutex
	requests []*Request
	slots    chan struct{}
}

// Request is a completion request as the server got it.
type Request struct {
	*http.Request
	Number    int // from 1
	Fields    map[string]any
	Prompt    string
	MaxTokens int
	Arrived   time.Time
}

// Start serves on loopback until the test ends, and returns the /v1 address.
func (s *Server) Start(t testing.TB) string {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// Requests returns the completion requests so far.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if page := cmp.Or(s.Pages[request.URL.RequestURI()], s.Pages[request.URL.Path]); page != "" {
		fmt.Fprint(w, page)
		return
	}
	r := &Request{Request: request, Arrived: time.Now()}
	if request.URL.Path != "/v1/chat/completions" || json.NewDecoder(request.Body).Decode(&r.Fields) != nil {
		http.NotFound(w, request)
		return
	}
	messages, _ := r.Fields["messages"].([]any)
	for _, message := range messages {
		fields, _ := message.(map[string]any)
		r.Prompt += text(fields["content"])
	}
	limit, _ := cmp.Or(r.Fields["max_tokens"], r.Fields["max_completion_tokens"]).(float64)
	r.MaxTokens = int(limit)

	s.mu.Lock()
	if s.slots == nil {
		s.slots = make(chan struct{}, cmp.Or(s.Slots, 1<<20))
	}
	earlier := s.requests
	s.requests = append(s.requests, r)
	r.Number = len(s.requests)
	s.mu.Unlock()
	if s.Intercept == nil || !s.Intercept(w, r) {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
		s.stream(w, r, earlier)
	}
}

// text reads a message's content, whether it is a string or a list of parts.
func text(content any) (all string) {
	parts, _ := content.([]any)
	for _, part := range parts {
		fields, _ := part.(map[string]any)
		all += text(fields["text"])
	}
	plain, _ := content.(string)
	return all + plain
}

// Send writes events at once.
func Send(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
	_ = http.NewResponseController(w).Flush() // the client may have left
}

// Delta returns an event that carries text in the named field.
func Delta(field, text string) string {
	return fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion.chunk","model":"paced","choices":[{"index":0,"delta":{%q:%q},"finish_reason":null}]}`, field, text)
}

// Finish returns the event that ends a reply.
func Finish(reason string) string {
	return fmt.Sprintf(`{"id":"chatcmpl-1","choices":[{"index":0,"delta":{},"finish_reason":%q}]}`, reason)
}

func (s *Server) stream(w http.ResponseWriter, r *Request, earlier []*Request) {
	if r.Fields["stream"] != true { // other clients warm up so
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, s.usage(r, 1, earlier))
		return
	}
	start := time.Now().Add(s.PerPromptToken * time.Duration(len(strings.Fields(r.Prompt))+TemplateTokens))
	options, _ := r.Fields["stream_options"].(map[string]any)
	Send(w, fmt.Sprintf(`%s,"system_fingerprint":%q}`, strings.TrimSuffix(Delta("role", "assistant"), "}"), s.Fingerprint))
	total, finish := r.MaxTokens, "length"
	if s.StopAfter > 0 && s.StopAfter < total {
		total, finish = s.StopAfter, "stop"
	}
	streamed := total
	if s.Unsent > 0 && s.Unsent < total {
		if streamed -= s.Unsent; r.Fields["ignore_eos"] != true {
			total, finish = streamed, "stop"
		}
	}
	perChunk := cmp.Or(s.PerChunk, 1)
	first := min(total, cmp.Or(s.InFirstChunk, perChunk))
	for chunk, sent, size := 0, 0, first; sent < total && r.Context().Err() == nil; chunk, size = chunk+1, min(perChunk, total-sent) {
		sent += size
		time.Sleep(time.Until(start.Add(s.TTFT + time.Duration(sent-first)*cmp.Or(s.Gap, time.Millisecond))))
		field := "content"
		if chunk < s.Reasoning {
			field = "reasoning_content"
		}
		event := Delta(field, strings.Repeat(" tok", size))
		if options["continuous_usage_stats"] == true {
			event = fmt.Sprintf(`%s,"usage":{"completion_tokens":%d}}`, strings.TrimSuffix(event, "}"), sent)
		}
		if sent <= streamed {
			Send(w, event)
		}
	}
	Send(w, Finish(finish))
	if !s.NoUsage && r.Fields["stream_options"] != nil {
		Send(w, s.usage(r, total, earlier))
	}
	Send(w, "[DONE]")
}

func (s *Server) usage(r *Request, output int, earlier []*Request) string {
	prompt := len(strings.Fields(r.Prompt)) + TemplateTokens
	if s.Count != nil {
		prompt = s.Count(r.Prompt)
	}
	details := ""
	if s.PrefixCache {
		shared := 0
		for _, other := range earlier {
			shared = max(shared, SharedWords(r.Prompt, other.Prompt))
		}
		details = fmt.Sprintf(`,"prompt_tokens_details":{"cached_tokens":%d}`, min(prompt-1, shared+TemplateTokens))
	}
	return fmt.Sprintf(`{"id":"chatcmpl-1","choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d%s}}`, prompt, output, prompt+output, details)
}

// SharedWords counts the words with which both texts begin.
func SharedWords(a, b string) (shared int) {
	ours, theirs := strings.Fields(a), strings.Fields(b)
	for shared < min(len(ours), len(theirs)) && ours[shared] == theirs[shared] {
		shared++
	}
	return shared
}

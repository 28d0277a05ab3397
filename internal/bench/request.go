package bench

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"time"

	"speedsheet/internal/bench/timing"
)

// Request fields that a server may refuse, by the names that it would use.
const (
	optionContinuousUsage = "continuous_usage_stats" // vLLM and SGLang: a count with every chunk
	optionNoCache         = "cache_prompt"           // llama-server: false spares not even the template
	optionIgnoreEOS       = "ignore_eos"
	optionUsage           = "stream_options"
	optionTemperature     = "temperature"
	optionMaxTokens       = "max_tokens" // else max_completion_tokens
)

// closingWait is how long a finished reply's usage and end mark may take.
const closingWait = 2 * time.Second

var errSilence = errors.New("silence")

// completion is one request to send.
type completion struct {
	prompt    string
	maxTokens int
	options   []string
}

func (c completion) body(model string) []byte {
	body := map[string]any{"model": model, "stream": true, "messages": []map[string]string{{"role": "user", "content": c.prompt}}}
	has := func(option string) bool { return slices.Contains(c.options, option) }
	for option, value := range map[string]any{optionNoCache: false, optionIgnoreEOS: true, optionTemperature: 0, optionMaxTokens: c.maxTokens} {
		if has(option) {
			body[option] = value
		}
	}
	if !has(optionMaxTokens) {
		body["max_completion_tokens"] = c.maxTokens
	}
	if has(optionUsage) {
		usage := map[string]bool{"include_usage": true}
		if has(optionContinuousUsage) {
			usage[optionContinuousUsage] = true
		}
		body[optionUsage] = usage
	}
	data, _ := json.Marshal(body) // strings and whole numbers always encode
	return data
}

// complete sends one request and times its reply against the session's start.
func (s *Server) complete(ctx context.Context, c completion, start time.Time) (timing.Request, *Failure) {
	body := c.body(s.Model)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.Timeout, func() { cancel(errSilence) })
	defer watchdog.Stop()

	sent, connected := time.Now(), false
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { sent, connected = time.Now(), true }}
	response, err := s.do(httptrace.WithClientTrace(ctx, trace), "chat/completions", body)

	// A reply far longer than was asked for may never end.
	got := reply{maxChunks: 4*c.maxTokens + 4096}
	var failure *Failure
	switch {
	case err != nil && !connected:
		failure = s.unreachable(err)
	case err != nil:
		failure = s.unfinished(&got, context.Cause(ctx))
	default:
		defer response.Body.Close()
		failure = s.receive(ctx, response, &got, watchdog)
	}

	request := got.request(sent, c.prompt)
	request.Sent = sent.Sub(start).Microseconds()
	if failure != nil {
		request.Error, request.Status = failure.Fault, failure.Status
	}
	return request, failure
}

func (s *Server) receive(ctx context.Context, response *http.Response, got *reply, watchdog *time.Timer) *Failure {
	stall := min(s.Timeout, s.StallTimeout)
	if response.StatusCode != http.StatusOK {
		watchdog.Reset(stall)
		body, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10)) // the status says enough without it
		return s.refused(response, body)
	}
	got.read(response.Body, func() {
		if got.finish != "" {
			watchdog.Reset(min(stall, closingWait))
		} else {
			watchdog.Reset(stall)
		}
	})
	failure := s.unfinished(got, context.Cause(ctx))
	if failure == nil {
		s.servedBy.note(response.Header, got)
	}
	return failure
}

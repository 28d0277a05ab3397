package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"speedsheet/internal/bench/timing"
)

// Failure says why a request failed and what to do about it. The record keeps
// only its Fault and Status, since a server's own words may echo a key.
type Failure struct {
	Fault  timing.Fault
	Status int
	cause  string
	said   string // the server's words
	remedy string
	wait   time.Duration // what Retry-After asks for
}

func (f *Failure) Error() string {
	text := f.cause
	if f.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", f.Status)
	}
	if f.said != "" {
		text += fmt.Sprintf(": %.300q", f.said)
	}
	return text + "; " + f.remedy
}

// mayPass reports whether another request might fare better.
func (f *Failure) mayPass() bool {
	switch f.Fault {
	case timing.RateLimited, timing.ServerError, timing.TimedOut, timing.Cut, timing.Empty:
		return true
	}
	return false
}

var (
	saysTooLong      = regexp.MustCompile(`(?i)context[ _](size|length|window|limit)|too long|too many tokens|max(imum)?[ _](model[ _])?len|exceeds?.*context|exceed max_(num_tokens|seq_len|input_len)|cannot truncate prompt`)
	saysTooFewTokens = regexp.MustCompile(`(?i)(max_\w*tokens|output limit|budget).*(at least|minimum|greater than|>|too (low|small)|higher|reached)|(at least|minimum|higher|increase|raise).*max_\w*tokens`)
	saysUnknownModel = regexp.MustCompile(`(?i)model.{0,200}(not[ _]found|not exist|unknown|not loaded)|(unknown|invalid|no such)[ _]model`)
)

func (s *Server) failure(fault timing.Fault, said, cause, remedy string) *Failure {
	return &Failure{Fault: fault, cause: cause, said: strings.Join(strings.Fields(s.withoutKeys(said)), " "), remedy: remedy}
}

// keyPiece is the length from which a piece of a key is hidden, since servers echo keys cut short, escaped or starred out.
const keyPiece = 6

// withoutKeys hides the API key, and the values in the address's query, which may be keys too.
func (s *Server) withoutKeys(text string) string {
	keys := []string{s.APIKey}
	for _, values := range s.base.Query() {
		keys = append(keys, slices.DeleteFunc(values, func(value string) bool { return len(value) < keyPiece })...)
	}
	for _, key := range keys {
		if key == "" {
			continue
		}
		var shown strings.Builder
		for at := 0; at < len(text); {
			length := 0
			for at+length < len(text) && strings.Contains(key, text[at:at+length+1]) {
				length++
			}
			if length >= min(keyPiece, len(key)) {
				shown.WriteString("[key]")
				at += length
			} else {
				shown.WriteByte(text[at])
				at++
			}
		}
		text = shown.String()
	}
	return text
}

func (s *Server) unreachable(err error) *Failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the address's query
	}
	return s.failure(timing.Unreachable, "", fmt.Sprintf("cannot connect to %s: %s", s.Address(), s.withoutKeys(err.Error())),
		"check that the server is running, and its scheme, host and port")
}

// refused explains a status other than 200.
func (s *Server) refused(response *http.Response, body []byte) *Failure {
	f := s.explain(response.StatusCode, errorText(body))
	f.wait = retryAfter(response.Header.Get("Retry-After"))
	switch f.Status = response.StatusCode; {
	case f.Status/100 == 3:
		target, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		f = s.failure(timing.WrongPath, target, "the server redirects elsewhere, which is never followed", "give --url the final address")
		f.Status = response.StatusCode
	case f.Fault == timing.RateLimited && response.Header.Get("Retry-After") != "":
		f.remedy += fmt.Sprintf(" (Retry-After: %.40s)", s.withoutKeys(response.Header.Get("Retry-After")))
	}
	return f
}

// retryAfter reads that header, which holds seconds or a date.
func retryAfter(header string) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	wait, _ := time.ParseDuration(header + "s") // else no wait
	return wait
}

// explain goes by the status, or by the words where servers disagree on that.
func (s *Server) explain(status int, said string) *Failure {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		cause := "the server refused the API key"
		if s.APIKey == "" {
			cause = "the server wants an API key"
		}
		return s.failure(timing.Unauthorized, said, cause, "put a valid one in SPEEDSHEET_API_KEY; OPENAI_API_KEY is sent to OpenAI alone")
	case status == http.StatusPaymentRequired:
		return s.failure(timing.Rejected, said, "the provider wants payment: the account is out of credit, or the model is not in its plan", "add credit there, or measure another model")
	case status == http.StatusTooManyRequests:
		return s.failure(timing.RateLimited, said, "the server's rate limit was reached", "wait, or lower --concurrency or --request-rate")
	case status == http.StatusRequestEntityTooLarge || saysTooLong.MatchString(said):
		return s.tooLong(said)
	case saysUnknownModel.MatchString(said):
		return s.failure(timing.UnknownModel, said, fmt.Sprintf("the server does not know the model %q", s.Model), "give --model a name that it serves")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented:
		return s.failure(timing.WrongPath, said, "nothing answers at "+s.Address()+"/chat/completions", "check the path in --url, which usually ends in /v1")
	case status/100 == 4:
		return s.failure(timing.Rejected, said, "the server rejected the request", "see its log")
	}
	return s.failure(timing.ServerError, said, "the server failed", "see its log")
}

func (s *Server) tooLong(said string) *Failure {
	return s.failure(timing.TooLong, said, "the prompt is too long for the server's context",
		"lower --prompt-tokens, --context-depth or --output-tokens, or give the server a larger context")
}

// unfinished says what is wrong with a stream that has ended, if anything.
func (s *Server) unfinished(got *reply, stopped error) *Failure {
	chunks := len(got.chunks)
	switch {
	case got.complaint != "":
		return s.explain(0, got.complaint)
	case got.finish == "error" || got.finish == "abort":
		return s.explain(0, "finish reason "+got.finish)
	case got.garbled:
		return s.failure(timing.NotAStream, "", "the stream holds an event that is not JSON", "check that --url is an OpenAI-compatible API")
	case chunks > got.maxChunks:
		return s.failure(timing.Overrun, "", fmt.Sprintf("the reply ran on past %d chunks", got.maxChunks), "the server must honour max_tokens")
	case (got.finish != "" || got.done) && chunks == 0:
		return s.failure(timing.Empty, "", "the reply was empty, with no generated text", "check the model's chat template, or raise --output-tokens if it reasons unseen")
	case got.finish != "" || got.done:
		return nil
	case errors.Is(stopped, errSilence) && chunks == 0:
		return s.failure(timing.TimedOut, "", fmt.Sprintf("timed out: no token came within %v", s.Timeout), "raise --timeout if the server is only slow")
	case errors.Is(stopped, errSilence):
		return s.failure(timing.TimedOut, "", fmt.Sprintf("timed out: the stream stalled for %v after %d chunks", min(s.Timeout, s.StallTimeout), chunks),
			"raise --stall-timeout if the server is only slow")
	case got.events == 0 && got.other:
		return s.failure(timing.NotAStream, "", "the server answered, but not with a stream of events", "check that --url is an OpenAI-compatible API that can stream")
	}
	return s.failure(timing.Cut, "", fmt.Sprintf("the stream was cut after %d chunks, before it finished", chunks), "see the server's log")
}

// errorText finds the message in the error bodies that servers send.
func errorText(body []byte) string {
	var flat struct{ Error, Message, Detail string }
	var nested struct {
		Error struct{ Message, Code string }
	}
	// Each shape reads the fields that it can; what is neither is shown as it is.
	_, _ = json.Unmarshal(body, &flat), json.Unmarshal(body, &nested)
	text := cmp.Or(nested.Error.Message, flat.Error, flat.Message, flat.Detail, string(body))
	if nested.Error.Message != "" && nested.Error.Code != "" {
		text += " (" + nested.Error.Code + ")"
	}
	return text
}

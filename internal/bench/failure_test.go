package bench

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/testkit/benchtest"
)

type responder func(http.ResponseWriter, *benchtest.Request)

func status(code int, body string) responder {
	return func(w http.ResponseWriter, _ *benchtest.Request) { http.Error(w, body, code) }
}

func events(list ...string) responder {
	return func(w http.ResponseWriter, _ *benchtest.Request) { benchtest.Send(w, list...) }
}

// stall sends the events and then only keep-alives.
func stall(list ...string) responder {
	return func(w http.ResponseWriter, r *benchtest.Request) {
		for benchtest.Send(w, list...); r.Context().Err() == nil; time.Sleep(time.Second) {
			fmt.Fprint(w, ": ping\n\n")
			benchtest.Send(w)
		}
	}
}

const secret = "sk-only-for-tests"

var faults = map[string]struct {
	respond responder
	fault   timing.Fault
	message string
}{
	"wrong path":    {status(404, "404 page not found"), timing.WrongPath, "usually ends in /v1"},
	"401":           {status(401, `{"error":{"message":"bad key `+secret+`"}}`), timing.Unauthorized, "SPEEDSHEET_API_KEY"},
	"402":           {status(402, `{"error":{"message":"Too many tokens for your balance"}}`), timing.Rejected, "out of credit"},
	"429":           {status(429, `{"detail":"slow down"}`), timing.RateLimited, `rate limit was reached (HTTP 429): "slow down"`},
	"500":           {status(500, "\x1b[2Jout of memory"), timing.ServerError, `(HTTP 500): "\x1b[2Jout of memory"`},
	"unknown model": {status(404, `{"error":{"message":"model 'paced' not found"}}`), timing.UnknownModel, `does not know the model "paced"`},
	"too long":      {status(400, `{"error":{"code":400,"message":"request exceeds the available context size"}}`), timing.TooLong, "too long"},
	"rejected":      {status(422, "no"), timing.Rejected, "rejected the request (HTTP 422)"},
	"not a stream":  {status(200, `{"choices":[{"message":{"content":"a"}}]}`), timing.NotAStream, "not with a stream"},
	"not JSON":      {events("<html>"), timing.NotAStream, "not JSON"},
	"silence":       {stall(), timing.TimedOut, "no token came within 5m0s"},
	"stall":         {stall(say("a"), say("b")), timing.TimedOut, "stalled for 30s after 2 chunks"},
	"cut":           {events(say("a"), say("b")), timing.Cut, "cut after 2 chunks"},
	"error event":   {events(say("a"), `{"error":{"message":"engine died"}}`, "[DONE]"), timing.ServerError, "engine died"},
	"empty":         {events(benchtest.Delta("role", "assistant"), benchtest.Finish("stop"), counts(0, ""), "[DONE]"), timing.Empty, "empty"},
	"endless": {func(w http.ResponseWriter, r *benchtest.Request) {
		for r.Context().Err() == nil {
			benchtest.Send(w, say("a"))
		}
	}, timing.Overrun, "max_tokens"},
}

func failing(when func(*benchtest.Request) bool, respond responder, plans ...timing.Plan) *rig {
	r := paced(&benchtest.Server{Intercept: func(w http.ResponseWriter, r *benchtest.Request) bool {
		fails := when(r)
		if fails {
			respond(w, r)
		}
		return fails
	}}, plans...)
	r.client = func(s *Server) { s.APIKey = secret }
	return r
}

func TestEachFaultHasItsMessage(t *testing.T) {
	for name, test := range faults {
		r := failing(func(*benchtest.Request) bool { return true }, test.respond).measure(t)
		if failure, ok := errors.AsType[*Failure](r.err); r.record != nil || !ok || failure.Fault != test.fault {
			t.Errorf("%s: %v", name, r.err)
		}
		wantText(t, r.err, test.message)
		if strings.Contains(fmt.Sprint(r.err, r.notices), secret) {
			t.Errorf("%s: the key is shown", name)
		}
	}
}

func TestFailuresAreCountedNotRetriedOrAveraged(t *testing.T) {
	for name, test := range faults {
		r := failing(func(r *benchtest.Request) bool { return r.Number == 5 }, test.respond)
		got := r.mean(t)
		if *got.Failed != 1 || got.Samples != 3 || len(r.Requests()) != 3+4 || (*got.TimedOut == 1) != (test.fault == timing.TimedOut) {
			t.Errorf("%s: %d failed, %d timed out, %d samples, %d sent", name, *got.Failed, *got.TimedOut, got.Samples, len(r.Requests()))
		}
		wantNear(t, name+": ttft", got.TTFTMs, 200)
		wantNear(t, name+": aggregate", got.AggregateTPS, 64/1.46)
		wantText(t, r.notices, "1 of 4 requests failed", test.message)
		if wantText(t, r.evidence, `"error":"`+string(test.fault)); strings.Contains(r.evidence, secret) {
			t.Errorf("%s: the key is in the evidence", name)
		}
	}
}

func TestFailedWarmUpIsToldAndIsNoColdStart(t *testing.T) {
	r := failing(func(r *benchtest.Request) bool { return r.Number == 1 }, status(503, "loading"))
	if got := r.mean(t); *got.Failed != 0 || r.run.ColdStart.TTFTMs != 0 || r.record.Warmup[0].Status != 503 {
		t.Error(r.evidence)
	}
	wantText(t, r.notices, "warm-up request failed", "503")
}

func TestOneFailedWorkloadKeepsTheOthers(t *testing.T) {
	long := with(func(p *timing.Plan) { p.PromptTokens = 9000 })
	r := failing(func(r *benchtest.Request) bool { return len(r.Prompt) > 9000 }, faults["too long"].respond, long, chat)
	if got := r.mean(t); got.PromptTokens != 400 || !errors.Is(r.err, ErrIncomplete) {
		t.Errorf("%v: %+v", r.err, got)
	}
	wantText(t, r.run.Notes, "No result for 9000 in")
}

func TestRefusedFieldsAreDropped(t *testing.T) {
	for _, field := range []string{optionIgnoreEOS, optionUsage, optionTemperature, optionMaxTokens} {
		for _, message := range []string{"Unknown parameter: " + field, "bad request"} {
			if field == optionMaxTokens && message == "bad request" {
				continue // it is given up only by name
			}
			r := failing(func(r *benchtest.Request) bool { return r.Fields[field] != nil }, status(400, message))
			wantNear(t, field+": output", r.mean(t).OutputTokens, 64)
			wantNear(t, field+": cold ttft", r.run.ColdStart.TTFTMs, 200)
			wantText(t, r.notices, "without the field "+field)
		}
	}
}

func TestRefusedConnection(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	server, _ := NewServer(closed.URL + "/v1?key=" + secret)
	_, err := Detect(t.Context(), server, nil)
	if wantText(t, err, "cannot connect to "+closed.URL+"/v1:", "server is running"); strings.Contains(err.Error(), secret) {
		t.Error(err)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	other := &benchtest.Server{}
	redirecting := httptest.NewServer(http.RedirectHandler(other.Start(t)+"/chat/completions", http.StatusTemporaryRedirect))
	defer redirecting.Close()
	server, _ := NewServer(redirecting.URL)
	_, failure := server.complete(t.Context(), completion{prompt: "a", maxTokens: 1}, time.Now())
	if wantText(t, failure, "redirects elsewhere"); len(other.Requests()) > 0 {
		t.Error("the other server was contacted")
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"http://localhost:8080/v1/":                "http://localhost:8080/v1",
		"localhost:8080":                           "http://localhost:8080/v1",
		"https://x.test/api/v1/chat/completions":   "https://x.test/api/v1",
		"ftp://x.test/v1":                          "not a web address",
		"http://user:" + secret + "@localhost/v1/": "SPEEDSHEET_API_KEY",
	} {
		if server, err := NewServer(address); err != nil {
			wantText(t, err, want)
		} else if server.Address() != want || server.IsLocal() != strings.Contains(want, "localhost") {
			t.Errorf("%s: %s, local %v", address, server.Address(), server.IsLocal())
		}
	}
}

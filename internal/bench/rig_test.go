package bench

import (
	"context"
	"fmt"
	"math"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/benchtest"
)

// The usual pace of these tests: 200 ms to the first token, then 50 tok/s.
const (
	ttft = 200 * time.Millisecond
	gap  = 20 * time.Millisecond
)

var chat = timing.Plan{PromptTokens: 400, OutputTokens: 64, Concurrency: 1, Repetitions: 4}

// rig measures a paced server over pipes, on a simulated clock, so that every
// figure is exact however busy the machine is.
type rig struct {
	*benchtest.Server
	Options
	client    func(*Server)
	machine   *Machine
	interrupt time.Duration

	evidence string
	record   *timing.Record
	run      *run.Run
	notices  string
	took     time.Duration
	err      error
}

func paced(s *benchtest.Server, plans ...timing.Plan) *rig {
	s.TTFT, s.Gap = ttft, gap
	if len(plans) == 0 {
		plans = []timing.Plan{chat}
	}
	return &rig{Server: s, Options: Options{Suite: Suite{Plans: plans}, Seed: 1}}
}

type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (r *rig) measure(t *testing.T) *rig {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		listener, host := make(pipes), &http.Server{Handler: r.Server}
		go func() { _ = host.Serve(listener) }()
		defer time.Sleep(time.Hour) // for handlers to notice
		defer host.Close()
		server, _ := NewServer("http://127.0.0.1/v1")
		server.Model = "paced"
		server.client.Transport.(*http.Transport).DialContext = func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			listener <- theirs
			time.Sleep(time.Microsecond)
			return ours, nil
		}
		if r.client != nil {
			r.client(server)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if r.interrupt > 0 {
			time.AfterFunc(r.interrupt, cancel)
		}
		r.Now, r.Progress, r.Loaded = time.Now, func(int, int) {}, func() error { return nil }
		r.Notify = func(format string, args ...any) { r.notices += fmt.Sprintf(format+"\n", args...) }
		var facts *Facts
		if facts, r.err = Detect(ctx, server, r.machine); r.err == nil {
			start := time.Now()
			r.record, r.err = Measure(ctx, server, facts, r.Options)
			r.took = time.Since(start)
		}
	})
	if r.record == nil {
		return r
	}
	// Every record must read back, and give a run that the format accepts.
	data, err := r.record.Encode()
	if err == nil {
		r.record, err = timing.Parse(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	r.evidence, r.run = string(data), r.record.Run()
	_, problems := run.Parse(run.Encode(r.run))
	for _, p := range problems {
		if p.Rule != "disclosure.missing" {
			t.Error(p.In("run"))
		}
	}
	return r
}

// mean returns the first workload's first result.
func (r *rig) mean(t *testing.T) *run.Result {
	t.Helper()
	if r.measure(t).run == nil {
		t.Fatalf("no run: %v\n%s", r.err, r.notices)
	}
	return &r.run.Results[0]
}

func wantNear(t *testing.T, name string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > want/1000 {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func wantText(t *testing.T, got any, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is not in: %v", part, got)
		}
	}
}

// script answers every request with the events, the first after ttft and then one a gap.
func script(events ...string) *benchtest.Server {
	return &benchtest.Server{Intercept: func(w http.ResponseWriter, _ *benchtest.Request) bool {
		time.Sleep(ttft - gap)
		for _, event := range events {
			time.Sleep(gap)
			benchtest.Send(w, event)
		}
		return true
	}}
}

func say(text string) string { return benchtest.Delta("content", text) }

func counts(output int, more string) string {
	return fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":400,"completion_tokens":%d%s}}`, output, more)
}

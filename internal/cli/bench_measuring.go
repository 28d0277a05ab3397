package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"speedsheet/internal/bench"
	"speedsheet/internal/bench/timing"
	"speedsheet/internal/draft"
	"speedsheet/internal/files"
	"speedsheet/internal/importer"
	"speedsheet/internal/run"
)

// measureFlags are the flags of both commands that measure a server.
type measureFlags struct {
	draftFlags
	url, model           string
	timeout, stall       seconds
	remote, cachedPrompt bool
	seed                 int
}

func (f *measureFlags) register(command *cobra.Command) {
	f.draftFlags.register(command)
	f.timeout, f.stall = seconds(bench.DefaultTimeout), seconds(bench.DefaultStallTimeout)
	flags := command.Flags()
	flags.StringVar(&f.url, "url", "", "the server's `address`, ending in /v1")
	flags.StringVar(&f.model, "model", "", "the model's `name` on the server (default: the only one that it lists)")
	flags.Var(&f.timeout, "timeout", "fail a request that brings no token for this long")
	flags.Var(&f.stall, "stall-timeout", "the same once tokens have begun, if it is shorter")
	flags.BoolVar(&f.remote, "remote", false, "the address is a tunnel or a proxy: don't detect this machine's hardware")
}

// seconds is a duration flag that also takes a bare number.
type seconds time.Duration

func (s *seconds) String() string { return time.Duration(*s).String() }
func (s *seconds) Type() string   { return "duration" }

func (s *seconds) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("give a time above zero, such as 30s or 5m")
	}
	*s = seconds(duration)
	return nil
}

// measuring takes a suite from a server to a table, a preview or a saved run.
type measuring struct {
	*app
	drafts *draft.Session
	flags  *measureFlags
	server *bench.Server
	// original is the run being repeated, and likelyModels its model's names.
	original     *run.Run
	likelyModels []string

	imported   *importer.Import
	run        run.Run // as measured, with the declared facts
	incomplete error
}

func (a *app) startMeasuring(flags *measureFlags) (*measuring, error) {
	switch {
	case flags.url == "":
		return nil, usagef("give --url, such as http://localhost:8080/v1")
	case flags.seed < 0 || flags.seed > math.MaxInt32:
		return nil, usagef("--seed must be from 1 to %d", math.MaxInt32)
	}
	server, err := bench.NewServer(flags.url)
	if err != nil {
		return nil, usagef("--url: %w", err)
	}
	server.Model, server.Timeout, server.StallTimeout = strings.TrimSpace(flags.model), time.Duration(flags.timeout), time.Duration(flags.stall)
	server.APIKey = strings.TrimSpace(cmp.Or(os.Getenv("SPEEDSHEET_API_KEY"), os.Getenv("OPENAI_API_KEY")))

	// With no signer there is only the table, which needs as little as a preview.
	drafts := flags.draftFlags
	drafts.preview = drafts.preview || drafts.signer == "" && drafts.key == ""
	d, err := a.startDrafting(&drafts)
	if err != nil {
		return nil, err
	}
	if drafts.preview && !flags.preview {
		a.notef("Without --signer, nothing is saved.")
	}
	return &measuring{app: a, drafts: d, flags: flags, server: server}, nil
}

// declare states a fact that --set may override.
func (m *measuring) declare(key, value string) {
	m.drafts.Facts = slices.Insert(m.drafts.Facts, 0, draft.Fact{Key: key, Value: value})
}

// gatherFacts detects what it can and asks for the rest, before any measuring.
func (m *measuring) gatherFacts(ctx context.Context) (*bench.Facts, error) {
	var machine *bench.Machine
	if m.server.IsLocal() && !m.flags.remote {
		machine = bench.ThisMachine(ctx)
	}
	facts, err := bench.Detect(ctx, m.server, machine, m.likelyModels...)
	if err != nil {
		return nil, err
	}
	for _, warning := range facts.Warnings {
		m.notef("warning: %s", warning)
	}
	for _, fact := range m.drafts.Facts {
		facts.Declare(fact.Key, fact.Value)
	}
	planned := timing.Facts(facts.Fields)
	if planned.Model.Name == "" {
		m.declare("model.name", m.server.ModelName())
	}
	var detected []string
	for _, key := range []string{"model.name", "model.quantization", "runtime.name", "runtime.version", "hardware.device"} {
		if value := facts.Fields[key]; value != "" {
			detected = append(detected, key+"="+value)
		}
	}
	if len(detected) > 0 {
		m.notef("Detected %s; --set corrects any.", strings.Join(detected, ", "))
	}
	if m.original != nil {
		for _, field := range m.original.Stated() {
			facts.Suggestions[field.Key] = append(facts.Suggestions[field.Key], field.Text)
		}
	}
	return facts, m.drafts.AskAhead(planned, facts.Suggestions)
}

// measure runs the suite and prints the table. It fails if there is no result.
func (m *measuring) measure(ctx context.Context, suite bench.Suite) error {
	facts, err := m.gatherFacts(ctx)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	progress, finish := m.progress("Measuring")
	record, err := bench.Measure(ctx, m.server, facts, bench.Options{
		Suite: suite, Seed: cmp.Or(m.flags.seed, 1+rand.IntN(math.MaxInt32)), Repeated: m.flags.cachedPrompt,
		Version: programVersion(), Now: m.now, Progress: progress, Loaded: func() error { return nil },
		Notify: func(format string, args ...any) {
			if isTerminal(m.stderr) {
				fmt.Fprint(m.stderr, "\r\x1b[K") // over the bar, which is drawn again
			}
			m.notef(format, args...)
		},
	})
	finish()
	stop()
	switch {
	case record == nil && errors.Is(err, context.Canceled):
		return errors.New("interrupted before any workload had finished; nothing was written")
	case record == nil:
		return err
	}
	if m.incomplete = err; errors.Is(err, context.Canceled) {
		m.incomplete = errors.New("interrupted before the last workload had finished")
	}

	// The figures come by the way that verify will take.
	evidence, err := record.Encode()
	if err == nil {
		m.imported, err = importer.Read(evidence)
	}
	if err != nil {
		return m.rescue(evidence, err)
	}
	m.run = m.imported.Drafts[0].Run
	m.run.Hardware.Count = 1 // as a file that omits it is read
	printMeasured(m.tables(), &m.run)
	return draft.ApplyTo(&m.run, m.drafts.Facts)
}

// tables is standard output, unless a preview needs that for its JSON.
func (m *measuring) tables() io.Writer {
	if m.flags.preview {
		return m.stderr
	}
	return m.stdout
}

// finish previews or saves the run.
func (m *measuring) finish() error {
	if m.drafts.Folder == nil && !m.flags.preview {
		for _, warning := range m.imported.Warnings {
			m.notef("warning: %s", warning)
		}
	} else if err := m.drafts.Finish(draft.Source{Name: "bench", Imported: m.imported}); err != nil {
		return m.rescue(m.imported.Evidence, err)
	}
	if m.flags.preview {
		return nil
	}
	return m.incomplete
}

// rescue keeps a measurement that could not be saved as a run.
func (m *measuring) rescue(evidence []byte, cause error) error {
	path := filepath.Join(os.TempDir(), "speedsheet-"+run.ID(evidence)+".json")
	if m.drafts.Folder == nil || files.Create(path, evidence, 0o600) != nil {
		return cause
	}
	return fmt.Errorf("%w\nThe timings are kept: 'speedsheet import %s' makes the run from them", cause, path)
}

// Package measure takes a suite from a server to a table and a run: it gathers
// the facts, has bench time the server, and hands the record to draft.
package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"speedsheet/internal/bench"
	"speedsheet/internal/bench/timing"
	"speedsheet/internal/catalog"
	"speedsheet/internal/draft"
	"speedsheet/internal/files"
	"speedsheet/internal/importer"
	"speedsheet/internal/run"
)

// Job is one measurement.
type Job struct {
	Server  *bench.Server
	Remote  bool // the address is a tunnel or a proxy
	Drafts  *draft.Session
	Options bench.Options // but for Suite, Progress and Loaded
	Tables  io.Writer
	// Progress starts a display of the work, and returns its reporter and its end.
	Progress func() (report func(done, total int), finish func())
	// Original is the run being repeated, and LikelyModels its model's names.
	Original     *run.Run
	LikelyModels []string

	Run run.Run // as measured, with the declared facts

	imported   *importer.Import
	incomplete error
}

// Declare states a fact that the user's own may override.
func (j *Job) Declare(key, value string) {
	j.Drafts.Facts = slices.Insert(j.Drafts.Facts, 0, draft.Fact{Key: key, Value: value})
}

func (j *Job) detect(ctx context.Context) (*bench.Facts, *bench.Machine, error) {
	var machine *bench.Machine
	if j.Server.IsLocal() && !j.Remote {
		machine = bench.ThisMachine(ctx)
	}
	facts, err := bench.Detect(ctx, j.Server, machine, j.LikelyModels...)
	if which, ok := errors.AsType[bench.WhichModel](err); ok && len(which.Models) > 0 && j.Drafts.Person() != nil {
		if j.Server.Model, err = j.Drafts.Person().Choose("model to measure", which.Models); err == nil {
			facts, err = bench.Detect(ctx, j.Server, machine)
		}
	}
	return facts, machine, err
}

// gatherFacts detects what it can and asks for the rest, before any measuring.
func (j *Job) gatherFacts(ctx context.Context) (*bench.Facts, error) {
	facts, machine, err := j.detect(ctx)
	if err != nil {
		return nil, err
	}
	if err := j.Drafts.CheckAgainst(timing.Facts(facts.Fields)); err != nil {
		return nil, err
	}
	if machine != nil {
		if warning := machine.OtherWork(ctx); warning != "" {
			facts.Warnings = append(facts.Warnings, warning)
		}
	}
	for _, warning := range facts.Warnings {
		j.Drafts.Notef("warning: %s", warning)
	}
	for _, fact := range j.Drafts.Facts {
		if fact.Key == "hardware.device" {
			j.declareDevice(facts, machine, fact.Value)
		}
	}
	planned := timing.Facts(facts.Fields)
	if planned.Model.Name == "" {
		j.Declare("model.name", j.Server.ModelName())
	}
	var detected []string
	for _, key := range []string{"model.name", "model.quantization", "runtime.name", "runtime.version", "hardware.device"} {
		if value := facts.Fields[key]; value != "" {
			detected = append(detected, key+"="+value)
		}
	}
	if len(detected) > 0 {
		j.Drafts.Notef("Detected %s.", strings.Join(detected, ", "))
	}
	if j.Original != nil {
		for _, field := range j.Original.Stated() {
			facts.Suggestions[field.Key] = append(facts.Suggestions[field.Key], field.Text)
		}
	}
	return facts, j.Drafts.AskAhead(planned, facts.Suggestions)
}

// declareDevice keeps what was detected of the device only if it is the declared one.
func (j *Job) declareDevice(facts *bench.Facts, machine *bench.Machine, name string) {
	cat := j.Drafts.Catalog
	device := cat.Device(name)
	if device != nil && device == cat.Device(facts.Fields["hardware.device"]) {
		return
	}
	// A container may hide a GPU, so seeing none contradicts nothing.
	if device != nil && device.Kind != catalog.CPU && machine != nil && machine.OnlyCPU {
		j.Drafts.Notef("warning: hardware.device=%s is stated, but only %s is visible here; if the server runs elsewhere, give --remote.", name, machine.CPU)
	}
	facts.Declare("hardware.device", name)
}

// Measure runs the suite and prints the table. It fails if there is no result.
func (j *Job) Measure(ctx context.Context, suite bench.Suite) error {
	facts, err := j.gatherFacts(ctx)
	if err != nil {
		return err
	}
	options := j.Options
	options.Suite, options.Loaded = suite, func() error { return j.Drafts.CheckAgainst(timing.Facts(facts.Fields)) }
	ctx, stop := untilStopped(ctx)
	var finish func()
	options.Progress, finish = j.Progress()
	record, err := bench.Measure(ctx, j.Server, facts, options)
	finish()
	stop()
	switch {
	case record == nil && errors.Is(err, context.Canceled):
		return errors.New("interrupted before any workload had finished; nothing was written")
	case record == nil:
		return err
	}
	if j.incomplete = err; errors.Is(err, context.Canceled) {
		j.incomplete = errors.New("interrupted before the last workload had finished")
	}

	// The figures come by the way that verify will take.
	evidence, err := record.Encode()
	if err == nil {
		j.imported, err = importer.Read(evidence)
	}
	if err != nil {
		return j.rescue(evidence, err)
	}
	j.Run = j.imported.Drafts[0].Run
	j.Run.Hardware.Count = max(j.Run.Hardware.Count, 1) // as a file that omits it is read
	printTable(j.Tables, &j.Run)
	return draft.ApplyTo(&j.Run, j.Drafts.Facts)
}

// untilStopped ends a context on Ctrl-C, a request to stop, or a closed terminal.
// After the last, neither a second hangup nor a broken pipe may end the program
// before it has saved its work, so those two stay caught.
func untilStopped(ctx context.Context) (context.Context, func()) {
	stops := []os.Signal{os.Interrupt, syscall.SIGTERM}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		stops = append(stops, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, stops...)
}

// Finish previews, keeps or saves the run. Failing to keep one is only a
// warning, since the figures are what was asked for.
func (j *Job) Finish() error {
	err := j.Drafts.Finish(draft.Source{Name: "bench", Imported: j.imported})
	switch {
	case j.Drafts.Previews():
		return err
	case err != nil && j.Drafts.Kept != nil:
		j.Drafts.Notef("warning: the run is not ready to share: %v", j.rescue(j.imported.Evidence, err))
	case err != nil:
		return j.rescue(j.imported.Evidence, err)
	}
	return j.incomplete
}

// rescue keeps a measurement that could not be saved as a run.
func (j *Job) rescue(evidence []byte, cause error) error {
	path := filepath.Join(os.TempDir(), "speedsheet-"+run.ID(evidence)+".json")
	if kept := j.Drafts.Kept; kept != nil && kept.Dir != "" && kept.KeepTimings(evidence) == nil {
		path = kept.TimingsPath(evidence)
	} else if j.Drafts.Previews() || files.Create(path, evidence, 0o600) != nil {
		return cause
	}
	return fmt.Errorf("%w\nThe timings are kept: 'speedsheet import %s' makes the run from them, given the facts with --set", cause, path)
}

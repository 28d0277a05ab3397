package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"speedsheet/internal/bench"
	"speedsheet/internal/bench/measure"
	"speedsheet/internal/draft"
)

// measureFlags are the flags of both commands that measure a server.
type measureFlags struct {
	draftFlags
	url, model                    string
	timeout, stall                seconds
	remote, cachedPrompt, heedEOS bool
	seed                          int
}

func (f *measureFlags) register(command *cobra.Command) {
	f.draftFlags.register(command)
	f.timeout, f.stall = seconds(bench.DefaultTimeout), seconds(bench.DefaultStallTimeout)
	flags := command.Flags()
	flags.StringVar(&f.url, "url", "", "the server's `address`, ending in /v1")
	flags.StringVar(&f.model, "model", "", "the model's `name` on the server (default: the only one that it lists or has loaded)")
	flags.Var(&f.timeout, "timeout", "fail a request that brings no token for this long")
	flags.Var(&f.stall, "stall-timeout", "the same once tokens have begun, if it is shorter")
	flags.BoolVar(&f.heedEOS, "no-ignore-eos", false, "let the model end its replies, for a server that counts tokens which it never streams")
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

// startMeasuring does all that can fail before a server is asked anything but its models.
func (a *app) startMeasuring(ctx context.Context, flags *measureFlags) (*measure.Job, *drafting, error) {
	if flags.seed < 0 || flags.seed > math.MaxInt32 {
		return nil, nil, usagef("--seed must be from 1 to %d", math.MaxInt32)
	}
	d, err := a.startDrafting(&flags.draftFlags)
	if err != nil {
		return nil, nil, err
	}
	server, err := a.chooseServer(ctx, flags)
	if err != nil {
		return nil, nil, err
	}
	server.Model, server.Timeout, server.StallTimeout = strings.TrimSpace(flags.model), time.Duration(flags.timeout), time.Duration(flags.stall)
	if flags.url != "" && flags.signer == "" || flags.preview {
		d.Person = func() *draft.Asker { return nil } // scripts expect a table, not a question
	}
	job := &measure.Job{
		Server: server, Remote: flags.remote, Drafts: d.Session, Tables: a.stdout,
		Progress: func() (func(done, total int), func()) { return a.progress("Measuring") },
		Options: bench.Options{
			Seed: cmp.Or(flags.seed, 1+rand.IntN(math.MaxInt32)), Repeated: flags.cachedPrompt, HeedEOS: flags.heedEOS,
			Version: programVersion(), Now: a.now, Notify: a.noteOverProgress,
		},
	}
	if flags.preview {
		job.Tables = a.stderr // standard output is for the JSON
	}
	return job, d, a.openFolder(d, &flags.draftFlags)
}

// chooseServer takes the one that --url names, or else looks for one.
func (a *app) chooseServer(ctx context.Context, flags *measureFlags) (*bench.Server, error) {
	key := strings.TrimSpace(os.Getenv("SPEEDSHEET_API_KEY"))
	if flags.url != "" {
		server, err := bench.NewServer(flags.url)
		if err != nil {
			return nil, usagef("--url: %w", err)
		}
		if server.APIKey = key; server.IsOpenAI() {
			server.APIKey = cmp.Or(key, strings.TrimSpace(os.Getenv("OPENAI_API_KEY")))
		}
		return server, nil
	}
	list, replaced := os.LookupEnv(bench.ServersVariable)
	if !replaced {
		list = bench.UsualServers
	}
	candidates, err := bench.ParseServers(list)
	if err != nil {
		return nil, usageError{err}
	}
	for _, server := range candidates {
		server.APIKey = key
	}
	found, err := bench.Find(ctx, candidates, strings.TrimSpace(flags.model))
	if err != nil {
		return nil, err
	}
	a.notef("Found a server at %s.", found[0].Address())
	for _, other := range found[1:] {
		a.notef("There is another: --url %s", other.Address())
	}
	return found[0], nil
}

func (a *app) noteOverProgress(format string, args ...any) {
	if isTerminal(a.stderr) {
		fmt.Fprint(a.stderr, "\r\x1b[K") // the bar is drawn again
	}
	a.notef(format, args...)
}

// Package share sends kept runs to a site's repository, as a branch for a pull
// request. It signs them in a fresh clone, checks them there as the gate will, and
// changes nothing outside that clone until the user has agreed. It reaches other
// hosts only through git and gh.
package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"speedsheet/internal/draft"
	"speedsheet/internal/trust"
)

// Request says what to share, and how to talk to the user.
type Request struct {
	Kept draft.Kept
	// Repository and Signer replace the remembered ones.
	Repository, Signer string
	// DefaultRepository serves where none is given or remembered.
	DefaultRepository string
	Fork              string            // the user's own copy, to push to
	Key               *trust.PrivateKey // nil for the one in the config folder
	AddKey            bool              // to a signer that exists

	Show  func(text string) // displays all that will be public
	Out   io.Writer         // for the link
	Notef func(format string, args ...any)
	// AskSigner is nil where nobody can answer. Confirm returns nil on a yes.
	AskSigner func() (string, error)
	Confirm   func() error
}

type sharing struct {
	Request
	profile *profile
	ledger  *ledger
	clone   clone
	login   string // gh's, if it has one
}

// Share sends the kept runs that have not gone to the repository yet. It first
// finishes what an earlier call left half done.
func Share(ctx context.Context, request Request) (err error) {
	s := &sharing{Request: request}
	if s.profile, err = loadProfile(); err != nil {
		return err
	}
	kept, err := s.keptRuns()
	if err != nil {
		return err
	}
	if s.Repository = address(cmp.Or(s.Repository, s.profile.Repository, s.DefaultRepository)); s.Repository == "" {
		return draft.Usagef("give --repository, the git address of the site that is to get the runs; it is remembered")
	}
	if s.ledger, err = openLedger(s.Kept.Dir); err != nil {
		return err
	}
	defer s.ledger.close()
	if s.clone.dir, err = os.MkdirTemp("", "speedsheet-share-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.clone.dir)

	if err := s.resume(ctx); err != nil {
		return err
	}
	fresh := slices.DeleteFunc(kept, func(r keptRun) bool { return s.ledger.holds(s.Repository, r.name) })
	if len(fresh) == 0 {
		s.Notef("Nothing new to share: every kept run has been sent to %s.", shown(s.Repository))
		for _, b := range s.ledger.of(s.Repository) {
			s.Notef("  %s", cmp.Or(b.Link, "branch "+b.Branch))
		}
		return nil
	}
	if err := s.chooseSigner(ctx); err != nil {
		return err
	}
	return s.send(ctx, fresh)
}

func (s *sharing) chooseSigner(ctx context.Context) (err error) {
	s.login = s.clone.login(ctx)
	if s.Signer = cmp.Or(s.Signer, s.profile.Signer, s.login); s.Signer == "" {
		if s.AskSigner == nil {
			return draft.Usagef("give --signer, your GitHub login in lower case; it is remembered")
		}
		if s.Signer, err = s.AskSigner(); err != nil {
			return err
		}
	}
	s.Signer = strings.ToLower(s.Signer)
	if err := trust.CheckSignerID(s.Signer); err != nil {
		return draft.Usagef("--signer: %w", err)
	}
	return nil
}

func (s *sharing) send(ctx context.Context, runs []keptRun) error {
	if err := s.clone.fetch(ctx, s.Repository); err != nil {
		return err
	}
	p, err := s.propose(runs)
	if err != nil {
		return err
	}
	if len(p.runs) == 0 {
		s.Notef("Nothing new to share: %s holds every kept run.", shown(s.Repository))
		return nil
	}
	s.Show(s.describe(p))
	if err := s.Confirm(); err != nil {
		return err
	}
	// The key comes first: a listed key that nobody holds would be worse than a
	// held key that is not listed.
	if err := s.profile.save(s.Repository, s.Signer, s.Notef); err != nil {
		return err
	}
	if err := s.clone.commit(ctx, p.Title, s.Signer, s.email(), p.paths); err != nil {
		return err
	}
	s.ledger.Batches = append(s.ledger.Batches, &p.batch)
	if err := s.push(ctx, &p.batch); err != nil {
		return err
	}
	return s.requestPull(ctx, &p.batch, false)
}

// email keeps the address in the user's git settings out of the commit.
func (s *sharing) email() string {
	if gitHubName(s.Repository) != "" && s.login == s.Signer {
		return s.Signer + "@users.noreply.github.com"
	}
	return s.Signer + "@signer.invalid"
}

// push tries the repository itself, and then a fork.
func (s *sharing) push(ctx context.Context, b *batch) error {
	to := func(remote string) error {
		b.Remote = remote
		if err := s.ledger.save(); err != nil {
			return err
		}
		if pushed, err := s.clone.hasBranch(ctx, remote, b.Branch); pushed || err != nil {
			return err
		}
		return s.clone.push(ctx, remote, b.Branch)
	}
	err := to(cmp.Or(address(s.Fork), s.Repository))
	if err != nil && s.Fork == "" && s.login != "" && ctx.Err() == nil {
		s.Notef("The repository took no push, so the branch goes to your fork.")
		fork, forkErr := s.clone.fork(ctx)
		if forkErr == nil {
			forkErr = whileForkIsMade(ctx, func() error { return to(fork) })
		}
		if forkErr == nil {
			return nil
		}
		err = errors.Join(err, forkErr)
	}
	if err != nil {
		return fmt.Errorf("cannot push; the runs are still kept\n%w\n    hint: without the right to push, you need a fork: "+
			"install gh and run 'gh auth login', or fork the repository on its page and add --fork ADDRESS", err)
	}
	return nil
}

// resume asks after each branch that was sent. It opens a pull request that is missing, and forgets
// a branch that is gone, so that its runs are offered again unless they were merged.
func (s *sharing) resume(ctx context.Context) error {
	for _, b := range s.ledger.of(s.Repository) {
		pushed, err := s.clone.hasBranch(ctx, s.asGiven(b.Remote), b.Branch)
		switch {
		case b.Done && (pushed || err != nil):
			continue
		case pushed:
			if err := s.requestPull(ctx, b, true); err != nil {
				return err
			}
			continue
		case err != nil:
			s.Notef("warning: cannot tell whether the branch %s reached %s, so its runs are offered again: %v", b.Branch, shown(b.Remote), err)
		case b.Done:
			s.Notef("The branch %s was deleted, so any of its runs that were not merged are offered again.", b.Branch)
		}
		s.ledger.forget(b)
	}
	return s.ledger.save()
}

// asGiven returns a remembered address as the user gave it this time, with any token.
func (s *sharing) asGiven(remembered string) string {
	for _, given := range []string{s.Repository, address(s.Fork)} {
		if shown(given) == remembered {
			return given
		}
	}
	return remembered
}

func (s *sharing) requestPull(ctx context.Context, b *batch, mayExist bool) error {
	link, err := s.clone.pullRequest(ctx, b, mayExist)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		s.Notef("The pull request is open. If it is your first there, its check waits until a maintainer approves it.")
	case comparePage(b) != "":
		link = comparePage(b)
		s.Notef("The branch %s is pushed, but %v\nOpen this link to finish:", b.Branch, err)
	default:
		s.Notef("The branch %s is pushed to %s, but %v\nAsk the maintainers to merge that branch into %s.", b.Branch, shown(b.Remote), err, b.Base)
	}
	fmt.Fprintln(s.Out, cmp.Or(link, b.Branch))
	b.Link, b.Done = link, true
	return s.ledger.save()
}

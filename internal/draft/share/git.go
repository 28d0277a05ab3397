package share

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// clone is a temporary copy of the repository.
type clone struct {
	dir  string
	base string // the default branch
	// throughGH says that gh is logged in, and can give git its credentials.
	throughGH bool
}

// callersRepository are the variables by which a git hook would point us at its own.
var callersRepository = regexp.MustCompile(`^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR)=`)

// run returns a program's output. Its error holds the program's own words.
func (c *clone) run(ctx context.Context, variables []string, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	var said bytes.Buffer
	command.Dir, command.Stderr = c.dir, &said
	command.Env = append(slices.DeleteFunc(os.Environ(), callersRepository.MatchString), variables...)
	output, err := command.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = fmt.Errorf("%s is not installed", program)
	case err != nil:
		err = fmt.Errorf("%s failed (%w): %.1000s", program, err, shown(strings.TrimSpace(said.String())))
	}
	return strings.TrimSpace(string(output)), err
}

// withoutHelpers empties git's list of credential helpers. Git hands a credential
// that worked to every helper on it, and one of those may write it to a file.
var withoutHelpers = []string{"-c", "credential.helper="}

// git uses one source of credentials at a time: the address, else gh, else the user's own helpers.
func (c *clone) git(ctx context.Context, args ...string) (string, error) {
	if slices.ContainsFunc(args, credentials.MatchString) {
		return c.run(ctx, nil, "git", slices.Concat(withoutHelpers, args)...)
	}
	if c.throughGH {
		onlyGH := slices.Concat(withoutHelpers, []string{"-c", "credential.helper=!gh auth git-credential"}, args)
		output, err := c.run(ctx, []string{"GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, "git", onlyGH...)
		if err == nil || !strings.Contains(err.Error(), "terminal prompts disabled") { // Else gh has nothing for this host.
			return output, err
		}
	}
	return c.run(ctx, nil, "git", args...)
}

// fetch clones so that files keep their bytes, and no link leads out of the folder.
func (c *clone) fetch(ctx context.Context, repository string) (err error) {
	if _, err = c.git(ctx, "clone", "--quiet", "--single-branch", "--origin=origin",
		"--config=core.autocrlf=false", "--config=core.symlinks=false", "--", repository, "."); err != nil {
		return fmt.Errorf("cannot fetch %s: %w", shown(repository), err)
	}
	if _, err = c.git(ctx, "remote", "set-url", "origin", shown(repository)); err != nil { // A killed share leaves the clone behind.
		return err
	}
	c.base, err = c.git(ctx, "symbolic-ref", "--short", "HEAD")
	return err
}

func (c *clone) commit(ctx context.Context, message, name, email string, paths []string) error {
	if _, err := c.git(ctx, append([]string{"add", "--force", "--"}, paths...)...); err != nil {
		return err
	}
	author := []string{"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email, "GIT_COMMITTER_NAME=" + name, "GIT_COMMITTER_EMAIL=" + email, "TZ=UTC"}
	_, err := c.run(ctx, author, "git", "commit", "--quiet", "--no-gpg-sign", "--message", message)
	return err
}

func (c *clone) push(ctx context.Context, remote, branch string) error {
	_, err := c.git(ctx, "push", "--quiet", "--", remote, "HEAD:refs/heads/"+branch)
	return err
}

func (c *clone) hasBranch(ctx context.Context, remote, branch string) (bool, error) {
	found, err := c.git(ctx, "ls-remote", "--heads", "--", remote, "refs/heads/"+branch)
	return found != "", err
}

// address makes a folder's path absolute, since git runs elsewhere.
func address(repository string) string {
	if _, err := os.Stat(repository); err == nil {
		if absolute, err := filepath.Abs(repository); err == nil {
			return absolute
		}
	}
	return strings.TrimRight(strings.TrimSpace(repository), "/")
}

// identity is the same for every spelling of one repository.
func identity(repository string) string {
	if name := gitHubName(repository); name != "" {
		return strings.ToLower(name)
	}
	return strings.TrimSuffix(strings.TrimPrefix(shown(repository), "file://"), ".git")
}

var credentials = regexp.MustCompile(`(?i)(https?://)[^/\s"]+@`)

// shown leaves out any token that an address holds.
func shown(text string) string { return credentials.ReplaceAllString(text, "$1") }

package share

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"speedsheet/internal/trust"
)

var (
	gitHubAddress = regexp.MustCompile(`(?i)^(?:\w+://)?(?:[^/@]+@)?(?:www\.)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?$`)
	pullLink      = regexp.MustCompile(`https?://\S+/pull/\d+`)
)

// gitHubName returns owner/name, or "" for a repository elsewhere.
func gitHubName(repository string) string {
	if found := gitHubAddress.FindStringSubmatch(repository); found != nil {
		return found[1]
	}
	return ""
}

func (c *clone) gh(ctx context.Context, args ...string) (string, error) {
	return c.run(ctx, []string{"GH_PROMPT_DISABLED=1"}, "gh", args...)
}

// login returns gh's user as a signer's id, or "" if there is none.
func (c *clone) login(ctx context.Context) string {
	login, err := c.gh(ctx, "api", "user", "--jq", ".login")
	if login = strings.ToLower(login); err != nil || trust.CheckSignerID(login) != nil {
		return ""
	}
	c.throughGH = true
	return login
}

// fork makes the user's fork, or finds it, and returns its address.
func (c *clone) fork(ctx context.Context) (string, error) {
	if _, err := c.gh(ctx, "repo", "fork", "--remote", "--remote-name", "fork"); err != nil {
		return "", err
	}
	return c.git(ctx, "remote", "get-url", "fork")
}

// whileForkIsMade tries again, since GitHub answers before a new fork is ready.
func whileForkIsMade(ctx context.Context, try func() error) error {
	err := try()
	for wait := time.Second; err != nil && wait < 10*time.Second && ctx.Err() == nil; wait *= 2 {
		time.Sleep(wait)
		err = try()
	}
	return err
}

// head names the batch's branch as a pull request does.
func (b *batch) head() string {
	if owner, _, ok := strings.Cut(gitHubName(b.Remote), "/"); ok && identity(b.Remote) != identity(b.Repository) {
		return owner + ":" + b.Branch
	}
	return b.Branch
}

// pullRequest opens the batch's pull request, unless there is one, and returns its link.
func (c *clone) pullRequest(ctx context.Context, b *batch, mayExist bool) (string, error) {
	repository := cmp.Or(gitHubName(b.Repository), shown(b.Repository))
	if mayExist {
		listed, _ := c.gh(ctx, "pr", "list", "--repo", repository, "--head", b.Branch, "--state", "all", "--json", "url", "--jq", ".[].url")
		if link := pullLink.FindString(listed); link != "" {
			return link, nil
		}
	}
	said, err := c.gh(ctx, "pr", "create", "--repo", repository, "--base", b.Base, "--head", b.head(), "--title", b.Title, "--body", b.Body)
	if err != nil && pullLink.MatchString(err.Error()) { // it exists already
		return pullLink.FindString(err.Error()), nil
	}
	return cmp.Or(pullLink.FindString(said), said), err
}

// comparePage is where a person opens the pull request, or "" if that is not known.
func comparePage(b *batch) string {
	if name := gitHubName(b.Repository); name != "" {
		return "https://github.com/" + name + "/compare/" + b.Base + "..." + b.head() + "?expand=1"
	}
	return ""
}

package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"speedsheet/internal/draft"
	"speedsheet/internal/draft/share"
	"speedsheet/internal/site"
)

func (a *app) shareCommand() *cobra.Command {
	var (
		request share.Request
		keyPath string
		yes     bool
	)
	command := &cobra.Command{
		Use:   "share",
		Short: "Sign the runs that bench and import kept, and send them as a pull request",
		Long: `Show exactly what will be public, ask once, then sign the kept runs and push them as
a branch. With gh installed, it forks the repository if need be and opens the pull
request; without, it prints the link. Repeating it adds nothing.

The first use makes a key in your config folder, which only you can read, and
remembers the signer and the repository. It needs git.`,
		Example: `  speedsheet share
  speedsheet share --repository https://github.com/OWNER/SITE --signer my-login --yes`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := a.nearestSite()
			if err != nil {
				return err
			}
			settings, err := site.LoadSettings(folder.files, "")
			if err != nil {
				return err
			}
			if request.DefaultRepository = settings.RepositoryURL; folder.dir != "" && request.Repository == "" {
				request.Repository = settings.RepositoryURL
			}
			if keyPath != "" {
				if request.Key, err = a.unlockKey(keyPath); err != nil {
					return err
				}
			}
			request.Kept, request.Out, request.Notef = draft.FindKept(), a.stdout, a.notef
			a.askToShare(&request, yes)
			return share.Share(command.Context(), request)
		},
	}
	flags := command.Flags()
	flags.StringVar(&request.Repository, "repository", "", "the git `address` of the site (default: this site's, or the one last used)")
	flags.StringVar(&request.Signer, "signer", "", "your `id` on the site (default: the one last used, or gh's login)")
	flags.BoolVarP(&yes, "yes", "y", false, "don't ask before sending")
	flags.StringVar(&request.Fork, "fork", "", "push to this git `address`, your fork of the site")
	flags.StringVar(&keyPath, "key", "", "sign with this key `file`, not the one in your config folder")
	flags.BoolVar(&request.AddKey, "add-key", false, "propose this key for a signer that exists")
	return command
}

func (a *app) askToShare(request *share.Request, yes bool) {
	answers := bufio.NewReader(a.stdin)
	ask := func(question string) string {
		fmt.Fprint(a.stderr, question)
		answer, err := answers.ReadString('\n')
		if err != nil || !isTerminal(a.stdin) {
			fmt.Fprintln(a.stderr)
		}
		return strings.ToLower(strings.TrimSpace(answer))
	}
	if isTerminal(a.stdin) && !yes {
		request.AskSigner = func() (string, error) { return ask("Your GitHub login, which becomes your id on the site: "), nil }
	}
	request.Show = func(text string) {
		if yes || !isTerminal(a.stdin) || !isTerminal(a.stdout) || len(text) < screenful || a.page(text) != nil {
			fmt.Fprint(a.stdout, text)
		}
	}
	request.Confirm = func() error {
		if yes {
			return nil
		}
		if answer := ask("Publish this? [y/N] "); answer == "y" || answer == "yes" {
			return nil
		}
		return errors.New("nothing was sent, and the runs are still kept; answer y, or give --yes")
	}
}

// screenful is about as many bytes of a run's short lines as a terminal shows at once.
const screenful = 1000

// page shows text in the user's pager, and leaves its end on the screen.
func (a *app) page(text string) error {
	words := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("PAGER")), "less -FX"))
	pager := exec.Command(words[0], words[1:]...)
	pager.Stdin, pager.Stdout, pager.Stderr = strings.NewReader(text), a.stdout, a.stderr
	return pager.Run()
}

package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// longestSentence is the limit of the page's box.
const longestSentence = 2000

func (a *app) checkCommand() *cobra.Command {
	var line string
	var asJSON bool
	command := &cobra.Command{
		Use:   "check SENTENCE",
		Short: "Say whether a speed is normal, and why not",
		Long: `Read a sentence that names a model, a machine and a speed, and set it against the
site's estimate, as the Check page does. A speed that is not normal gets its likely
causes, each with a test and a remedy. The exit status is 0 whatever the verdict.`,
		Example: `  speedsheet check "Llama 3.1 8B on my RTX 3060 gives 12 tok/s in Ollama"
  speedsheet check "20 tok/s on a 3090" --command "llama-server -m Qwen3-8B-Q4_K_M.gguf -ngl 20"`,
		Annotations: map[string]string{errorsAsJSON: "yes"},
		RunE: func(_ *cobra.Command, args []string) error {
			sentence := strings.TrimSpace(strings.Join(args, " "))
			if sentence == "" {
				return usagef(`give a sentence, such as "Llama 3.1 8B on my RTX 3060 gives 12 tok/s"`)
			}
			if max(len([]rune(sentence)), len([]rune(line))) > longestSentence {
				return usagef("the text is longer than the limit of %d characters; keep the part about one setup", longestSentence)
			}
			_, _, advisor, err := a.startAdvisor()
			if err != nil {
				return err
			}
			answer, err := advisor.CheckSentence(sentence, line)
			if err != nil {
				return err
			}
			return a.printAnswer(answer, asJSON)
		},
	}
	command.Flags().StringVar(&line, "command", "", "the server's command `line`, as typed")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

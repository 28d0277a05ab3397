//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/benchtest"
)

// report is what a client made of a server, as means, and what that cost.
type report struct {
	decodeTPS, ttftMs     float64
	headlineTPS           float64 // the client's own per-user speed, where that is another figure
	cpuSeconds, megabytes float64
}

// client runs one benchmark program as its users would.
type client struct {
	name    string
	measure func(b *testing.B, url string, plan timing.Plan) report
}

var clients = []client{{"speedsheet", runSpeedsheet}, {"llama-benchy", runLlamaBenchy}, {"guidellm", runGuideLLM}}

// execute runs a command line in a new folder, and reads the result.json that
// it writes, or else its output. The memory is that of its largest process.
func execute(b *testing.B, program, arguments string, result any) report {
	command := exec.Command(program, strings.Fields(arguments)...)
	command.Dir = b.TempDir()
	command.Env = append(os.Environ(), "HOME="+command.Dir, "HF_HUB_OFFLINE=1")
	var messages strings.Builder
	command.Stderr = &messages
	output, err := command.Output()
	if saved, missing := os.ReadFile(filepath.Join(command.Dir, "result.json")); missing == nil {
		output = saved
	}
	if err == nil {
		err = json.Unmarshal(output, result)
	}
	if err != nil {
		b.Fatalf("%v\n%.2000s\n%s", err, output, &messages)
	}
	state := command.ProcessState
	return report{cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(), megabytes: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1000}
}

func runSpeedsheet(b *testing.B, url string, plan timing.Plan) report {
	program := filepath.Join(b.TempDir(), "speedsheet")
	if output, err := exec.Command("go", "build", "-o", program, "speedsheet/cmd/speedsheet").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	var preview struct {
		Warnings []string
		Runs     []struct {
			Result []struct {
				Decode float64 `json:"decode_tps"`
				TTFT   float64 `json:"ttft_ms"`
			}
		}
	}
	r := execute(b, program, fmt.Sprintf("bench --preview --url %s --model m --prompt-tokens %d --output-tokens %d --concurrency %d --repetitions %d",
		url, plan.PromptTokens, plan.OutputTokens, plan.Concurrency, plan.Repetitions), &preview)
	for _, warning := range preview.Warnings {
		b.Log(warning)
	}
	r.decodeTPS, r.ttftMs = preview.Runs[0].Result[0].Decode, preview.Runs[0].Result[0].TTFT
	return r
}

func tokenizerFolder(b *testing.B) string {
	folder := filepath.Join(filepath.Dir(os.Getenv("SPEEDSHEET_MODEL")), "tokenizer")
	if _, err := os.Stat(folder); err != nil {
		testkit.Missing(b, "set SPEEDSHEET_MODEL to a file that .ci/make-model.py wrote")
	}
	return folder
}

type average struct{ Mean float64 }

func runLlamaBenchy(b *testing.B, url string, plan timing.Plan) report {
	// It would download a book to cut its prompts from.
	book := (&benchtest.Server{Pages: map[string]string{"/v1": newAuthor(1).context()(50_000)}}).Start(b)
	var result struct {
		Benchmarks []struct {
			Decode average `json:"tg_req_throughput"`
			TTFT   average `json:"e2e_ttft"`
		}
	}
	r := execute(b, testkit.Program(b, "llama-benchy"), fmt.Sprintf(
		"--base-url %s --model m --tokenizer %s --book-url %s --pp %d --tg %d --concurrency %d --runs %d --exact-tg --no-cache --skip-coherence --format json --save-result result.json",
		url, tokenizerFolder(b), book, plan.PromptTokens, plan.OutputTokens, plan.Concurrency, plan.Repetitions), &result)
	r.decodeTPS, r.ttftMs = result.Benchmarks[0].Decode.Mean, result.Benchmarks[0].TTFT.Mean
	return r
}

func runGuideLLM(b *testing.B, url string, plan timing.Plan) report {
	var result struct {
		Benchmarks []struct {
			Metrics struct {
				ITL  struct{ Successful average } `json:"inter_token_latency_ms"`
				TPOT struct{ Successful average } `json:"time_per_output_token_ms"`
				TTFT struct{ Successful average } `json:"time_to_first_token_ms"`
			}
		}
	}
	r := execute(b, testkit.Program(b, "guidellm"), fmt.Sprintf(
		"run --backend kind=openai_http,target=%s,model=m,validate_backend=false --tokenizer kind=huggingface_auto,model=%s "+
			"--data kind=synthetic_text,prompt_tokens=%d,output_tokens=%d --profile kind=concurrent,streams=%d --constraint kind=max_requests,count=%d "+
			"--output kind=json,path=result.json --disable-console",
		strings.TrimSuffix(url, "/v1"), tokenizerFolder(b), plan.PromptTokens, plan.OutputTokens, plan.Concurrency, requestsOf(plan)), &result)
	metrics := result.Benchmarks[0].Metrics
	r.decodeTPS, r.headlineTPS, r.ttftMs = 1000/metrics.ITL.Successful.Mean, 1000/metrics.TPOT.Successful.Mean, metrics.TTFT.Successful.Mean
	return r
}

package importer

import (
	"strings"
	"testing"

	"speedsheet/internal/run"
)

func TestEvidenceAndRunsHoldNothingPrivate(t *testing.T) {
	const around = "me@rack-7:~/bench$ HF_TOKEN=not-a-real-key ./bench.sh /home/me/data\nscheduled on rack-7 and on tower\n"
	for _, name := range []string{
		"written/vllm.json", "written/vllm-console.txt", "written/sglang.jsonl", "written/mlx-lm.txt", "written/genai-perf.json",
		"real/ollama-verbose.txt", "real/ollama-chat.jsonl", "real/guidellm.json", "real/llama-bench.csv",
	} {
		imported, err := Read([]byte(around+strings.ReplaceAll(fixture(t, name), `"models/`, `"/home/me/models/`)), "tower")
		if err != nil {
			t.Fatal(err)
		}
		published := string(imported.Evidence) + string(run.Encode(&imported.Drafts[0].Run))
		for _, private := range []string{"/home/me", "rack-7", "tower", "not-a-real-key", "private reply", "Amazon", "Lake", "software development"} {
			if strings.Contains(published, private) {
				t.Errorf("%s: %q is published", name, private)
			}
		}
	}
}

func TestEvidenceIsItsOwnEvidence(t *testing.T) {
	eachOutput(t, func(t *testing.T, _ []byte, imported *Import) {
		if again := mustRead(t, string(imported.Evidence)); string(again.Evidence) != string(imported.Evidence) {
			t.Error("importing the evidence gives other evidence")
		}
	})
}

func TestOutputWithNothingPrivateIsStoredAsItIs(t *testing.T) {
	for _, name := range []string{"real/llama-bench.json", "real/llama-bench.md", "real/llm-speed.json", "real/aiperf.json", "written/llmperf.json", "written/sglang-console.txt"} {
		if text := fixture(t, name); string(mustRead(t, text).Evidence) != text {
			t.Errorf("%s was changed", name)
		}
	}
}

func TestALargeLogIsCutDownToWhatWasRead(t *testing.T) {
	noise := strings.Repeat("loading tensor 12 of 300\n", wholeLogBytes/20)
	eachOutput(t, func(t *testing.T, data []byte, want *Import) {
		in, err := read(data)
		if err != nil {
			t.Fatal(err)
		}
		for i, draft := range mustRead(t, in.excerpt()).Drafts {
			if got, want := run.Encode(&draft.Run), run.Encode(&want.Drafts[i].Run); string(got) != string(want) {
				t.Errorf("from the excerpt:\n%s\nfrom the whole:\n%s", got, want)
			}
		}
	})
	if evidence := mustRead(t, noise+fixture(t, "written/llama-bench-gpus.md")+noise).Evidence; len(evidence) > 2000 {
		t.Errorf("the evidence has %d bytes", len(evidence))
	}
}

func TestAHostNamedLikeAColumnBreaksNothing(t *testing.T) {
	if imported, err := Read([]byte(fixture(t, "real/llama-bench.md")), "test"); err != nil || len(imported.Drafts[0].Run.Results) != 6 {
		t.Error(err)
	}
}

package importer

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"speedsheet/internal/run"
)

// stored is all that an import would write.
func stored(imported *Import) string {
	text := string(imported.Evidence)
	for _, d := range imported.Drafts {
		text += string(run.Encode(&d.Run))
	}
	return text
}

// hidingPlaces put a marker, written %s, at a place that a pattern matches.
var hidingPlaces = []struct{ at, with string }{
	{`(?m)^`, "export TOKEN=%s\n"},
	{`(?m)^`, "%s "},
	{`(?m)$`, " %s"},
	{`\{\s*()"`, `"%s": "a", `},
	{`\{\s*()"`, `"owner": "%s", `},
	{`\{\s*()"`, `"env": {"list": ["%s"]}, `},
	{`(?:llama-[\w-]+|bench serve|bench_serving|ollama run|\.benchmark)() `, " --api-key %s"},
	{`Namespace\(()`, "header='%s', "},
	{`[ "']()[\w.-]+\.gguf`, "/media/%s/"},
	{`/()[\w.-]+\.gguf`, "%s/"},
	{`://()`, "%s."},
}

func TestAMarkerInAnUnreadPlaceIsNeverStored(t *testing.T) {
	eachOutput(t, func(t *testing.T, data []byte, _ *Import) {
		t.Parallel()
		clean, _ := read(data)
		random := rand.New(rand.NewPCG(19, uint64(len(data))))
		text := "ssh Zq0123abcd\n" + clean.text
		for range 60 {
			place := hidingPlaces[random.IntN(len(hidingPlaces))]
			found := regexp.MustCompile(place.at).FindAllStringSubmatchIndex(text, 300)
			if found == nil {
				continue
			}
			match := found[random.IntN(len(found))]
			at := match[len(match)-1]
			with := text[:at] + fmt.Sprintf(place.with, fmt.Sprintf("Zq%x", random.Uint64())) + text[at:]
			// A place is unread if the marker changes no run.
			if in, err := read([]byte(with)); err == nil && len(in.drafts) == len(clean.drafts) && fingerprint(in) == fingerprint(clean) {
				text = with
			}
		}
		leak := regexp.MustCompile(`.{0,60}Zq[0-9a-f]{8}.{0,40}`).FindString(stored(mustRead(t, text)))
		if leak != "" {
			t.Errorf("this is stored: %s", leak)
		}
	})
}

func TestPrivateLinesAboveAResultAreNotStored(t *testing.T) {
	secret := regexp.MustCompile(`Zq7f|jdoe|Doe|gpubox|203\.0\.113|22041`)
	lines := string(readFile(t, "../private/testdata/private-lines.txt")) + `vllm bench serve --num-prompts 50 --api-key Zq7f --host gpubox
C:\Users\Jane Doe\ik_llama.cpp\llama-bench.exe -m "C:\Users\Jane Doe\Qwen3-8B-Q4_K_M.gguf" --rpc gpubox:22041,203.0.113.57:22041 -p "Zq7f"
`
	for line := range strings.Lines(lines) {
		for _, name := range []string{"written/vllm-console.txt", "written/vllm.json", "cases/timings-llama-server.txt", "real/llama-bench.md"} {
			if text := stored(mustRead(t, line+fixture(t, name))); secret.MatchString(text) {
				t.Errorf("%s under %s is stored as:\n%s", name, line, text)
			}
		}
	}
}

func TestSettingsLoseTheirAddresses(t *testing.T) {
	text := strings.ReplaceAll(fixture(t, "real/llama-bench.jsonl"), `"devices": "auto"`, `"devices": "RPC[203.0.113.57:50052]", "hostname": "gpubox"`)
	if text := stored(mustRead(t, text)); strings.Contains(text, "203.0") || strings.Contains(text, "gpubox") || !strings.Contains(text, `interconnect = "RPC"`) {
		t.Error(text)
	}
}

func TestEvidenceGivesItsRunsAgain(t *testing.T) {
	eachOutput(t, func(t *testing.T, data []byte, imported *Import) {
		original, _ := read(data)
		if again, err := read(imported.Evidence); imported.Evidence != nil && (err != nil || fingerprint(again) != fingerprint(original)) {
			t.Errorf("the evidence gives other runs: %v", err)
		}
	})
}

func TestALargeLogIsCutDownToWhatWasRead(t *testing.T) {
	noise := strings.Repeat("loading tensor 12 of 300\n", 50_000)
	if evidence := mustRead(t, noise+fixture(t, "written/llama-bench-gpus.md")+noise).Evidence; len(evidence) > 2000 {
		t.Errorf("the evidence has %d bytes", len(evidence))
	}
}

package private

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestNothingPrivateIsLeftOfACommandOrOfProse(t *testing.T) {
	lines, err := os.ReadFile("testdata/private-lines.txt")
	if err != nil {
		t.Fatal(err)
	}
	secret := regexp.MustCompile(`Zq7f|jdoe|Doe|gpubox|203\.0\.113`)
	for line := range strings.Lines(string(lines) + "ls /home/jdoe\nllama-cli -p Zq7f --model=http://gpubox/a.gguf\n") {
		if kept := Command(line) + " | " + Text(line); secret.MatchString(kept) {
			t.Errorf("%s is kept as %s", line, kept)
		}
	}
}

func TestACommandKeepsWhatBearsOnSpeed(t *testing.T) {
	for line, want := range map[string]string{
		"HF_TOKEN=x CUDA_VISIBLE_DEVICES=0,1 ./bin/llama-server -m /data/a-Q4_0.gguf \\\n --port 80 -c 8192 -fa on": "CUDA_VISIBLE_DEVICES=0,1 llama-server -m a-Q4_0.gguf -c 8192 -fa on",
		"vllm serve Qwen/Qwen3-8B --api-key a b --max_model_len=4096 --enforce-eager":                               "vllm serve Qwen/Qwen3-8B --max_model_len=4096 --enforce-eager",
		`llama-server.exe -m "C:\Users\A B\a.gguf" -ot "blk\.\d+\.ffn=CPU" -hf org/a-GGUF:Q4_0`:                     `llama-server.exe -m a.gguf -ot 'blk\.\d+\.ffn=CPU' -hf org/a-GGUF:Q4_0`,
	} {
		if got := Command(line); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"It's warm here:  41 tok/s, and it didn't drop with -fa on.", "Ryzen 9 7950X, 64 GB DDR5-6000", "Qwen/Qwen3-8B", "qwen3:8b", "q8_0/q4_0",
		"CUDA0/CUDA1/CUDA2", "1.00/2.00/1.00", "temperature=0.7, top_p=0.9", "vllm/vllm-openai:v0.9.2", "unsloth/Qwen3-8B-GGUF@a1b2c3d",
	} {
		if got := Text(text); got != text {
			t.Errorf("%s is kept as %s", text, got)
		}
	}
}

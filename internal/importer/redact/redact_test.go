package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestPrivateTextIsRemoved(t *testing.T) {
	key := strings.Repeat("aB3", 8)
	for text, want := range map[string]string{
		`"/home/me/m/a.gguf" /Users/me/b /root/c /mnt/nfs/home/me`:   `"~/m/a.gguf" ~/b ~/c ~`,
		`"C:\\Users\\My Name\\a.gguf" D:/Users/me /mnt/c/Users/me/x`: `"~\\a.gguf" ~ ~/x`,
		`"\/home\/me\/a.gguf"`: `"~\/a.gguf"`,
		`base_url='https://me:pw@box.example.org:8000/v1', host='box'`: `base_url='https://R@R:8000/v1', host='R'`,
		`{"host": "box", "urls": ["box:80"], "hostname":"box"}`:        `{"host": "R", "urls": ["R:80"], "hostname":"R"}`,
		"Hostname: box":                                            "Hostname: R",
		"bench --host box --port 80":                               "bench --host R --port 80",
		"Cannot connect to host box:8000 ssl:default":              "Cannot connect to host R:8000 ssl:default",
		"me@box:~/x$ ls":                                           "R:~/x$ ls",
		"[me@box x]$ ls":                                           "[R x]$ ls",
		"me@box ~ % ls":                                            "R ~ % ls",
		"Linux box 6.8.0-1 x86_64":                                 "Linux R 6.8.0-1 x86_64",
		"Mar  1 10:15:00 box ollama[12]: up":                       "Mar  1 10:15:00 R ollama[12]: up",
		"from 192.168.1.20:51000 and box.local":                    "from R:51000 and R",
		`{"api_key": "abc", "admin_api_key": "d", "hf_token":"e"}`: `{"api_key": "R", "admin_api_key": "R", "hf_token":"R"}`,
		`{"api_key": "12345", "password": "two words"}`:            `{"api_key": "R", "password": "R"}`,
		"OPENAI_API_KEY=abc run --api-key 'def' --hf-token ghi":    "OPENAI_API_KEY=R run --api-key 'R' --hf-token R",
		`header=['Authorization=Bearer abc'] -H "x-api-key: d"`:    `header=['Authorization=Bearer R'] -H "x-api-key: R"`,
		"using sk-" + key + " and hf_" + key:                       "using R and R",
		`request 1: prompt: 'it\'s mine', params: x`:               `request 1: prompt: 'R', params: x`,
	} {
		if got, _ := Text(text); got != strings.ReplaceAll(want, "R", Mark) {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestOrdinaryOutputIsKept(t *testing.T) {
	for _, text := range []string{
		"| llama 8B | tg64@pp128 | pp512 @ d8192 | 10.25 ± 0.10 |",
		`{"api_key": null, "no_host": false, "host": "0.0.0.0", "time_to_first_token": {"avg": 1}, "ms_per_token": 12.3456789, "fit_target": 0}`,
		"Namespace(base_url='http://127.0.0.1:8000', api_key=None, tokenizer='a/b', hf_output_len=None, prompt_suffix='')",
		"Mean time per token: 12.50, driver 10.0.26100.1, CUDA 12.4.1.003, see https://huggingface.co/models",
		"---------------Inter-token Latency----------------",
		"Host: AMD Ryzen 9 7950X",
		"Prompt: 14 tokens, 95.250 tokens-per-sec",
		"hf_overrides_for_Qwen3 task-specific-Benchmark-2026-run /opt/homebrew/bin/llama-bench",
	} {
		if got, _ := Text(text); got != text {
			t.Errorf("%s\n got %s", text, got)
		}
	}
}

func TestAFoundHostIsRemovedWhereverItStandsAlone(t *testing.T) {
	text, hosts := Text("http://rack-7/ on rack-7, not rack-70; http://vllm/ runs vllm")
	if got := Words(text, hosts); got != "http://REDACTED/ on REDACTED, not rack-70; http://REDACTED/ runs vllm" {
		t.Error(got)
	}
}

func FuzzText(f *testing.F) {
	f.Add("api_key", `C:\Users\me\a "b" http://me@box/ prompt: 'x'`)
	f.Fuzz(func(t *testing.T, key, value string) {
		record, _ := json.Marshal(map[string]any{key: value, key + "_token": 1.5})
		if got, _ := Text(string(record) + "\n"); !json.Valid([]byte(got)) || strings.Count(got, "\n") != 1 {
			t.Errorf("%s became %s", record, got)
		}
	})
}

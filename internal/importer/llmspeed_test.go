package importer

import (
	"crypto/ed25519"
	"encoding/base64"
	"strings"
	"testing"
)

const tokenHeader = `{"alg":"Ed25519","typ":"llm-speed+json","jwk":{"kty":"OKP","crv":"Ed25519","x":"KEY"}}`

func signedResult(header, payload string) string {
	public, private, _ := ed25519.GenerateKey(nil)
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(strings.Replace(header, "KEY", encode(public), 1))) + "." + encode([]byte(payload))
	return `{"jws": "` + signed + "." + encode(ed25519.Sign(private, []byte(signed))) + `"}`
}

func payloadWith(result string) string {
	return `{"suite_version":"suite-v1","started_at":"2026-03-01T10:15:00Z",
		"fingerprint":{"cpu_model":"Ryzen 9","gpus":[{"name":"RTX 3060","kind":"nvidia","memory_gb":16}],"accelerator_summary":"RTX 3060 (12GB) + Ryzen 9 (16c) + 64GB"},
		"results":[{"backend":"vllm","model":{"name":"Qwen3-8B"},"prompt_tokens":1000,"output_tokens":256,"ttft_ms":500,"decode_tps":40,` + result + `}]}`
}

func TestLLMSpeedCurvesBecomeResults(t *testing.T) {
	const burst = `"extras":{"concurrency_curve":[{"batch":1,"per_stream_tps":40},{"batch":4,"aggregate_tps":90,"per_stream_tps":31,"p95_ms":60,"n_success":3,"n_failures":1,"total_output_tokens":600}]}`
	const depths = `"extras":{"context_curve":[{"ctx":32000,"prompt_tokens_actual":23872,"output_tokens":200,"decode_tps":22},{"ctx":64000,"skipped":true,"error":"too long"}]}`
	for _, c := range []struct {
		fields        string
		results, look int
		want          string
	}{
		{burst, 2, 2, "hardware.device=RTX 3060; hardware.memory_gb=12; concurrency=4; output_tokens=200; failed=1; aggregate_tps=90; decode_tps=31; itl_ms="},
		{burst + `,"flags":["no-real-concurrency"]`, 1, 1, "concurrency=1"},
		{depths, 1, 1, "prompt_tokens=23872; decode_tps=22"},
		{`"extras":{"per_turn":[{"turn_idx":1,"prompt_tokens":800,"output_tokens":50,"ttft_ms":10,"prefill_tps":80000}]}`, 1, 1, "ttft_ms=10; prefill_tps="},
		{`"extras":{"llama_server_args":"-m /home/me/x.gguf"}`, 1, 1, "evidence.kind=measured; runtime.settings.llama_server_args=-m x.gguf"},
	} {
		draft := mustRead(t, signedResult(tokenHeader, payloadWith(c.fields))).Drafts[0]
		if checkFields(t, c.fields, draft, c.look, c.want); len(draft.Run.Results) != c.results {
			t.Errorf("%s: %d results", c.fields, len(draft.Run.Results))
		}
	}
	hosted := strings.Replace(payloadWith(`"error":null`), `"vllm"`, `"hosted-api"`, 1)
	checkFields(t, "hosted", mustRead(t, signedResult(tokenHeader, hosted)).Drafts[0], 1, "hardware.device=; hardware.hosted=true")
}

func TestLLMSpeedSignatureIsCheckedFirst(t *testing.T) {
	payload := payloadWith(`"error":null`)
	parts := strings.Split(signedResult(tokenHeader, payload), ".")
	parts[1] = base64.RawURLEncoding.EncodeToString([]byte(strings.Replace(payload, "40", "400", 1)))
	header := func(old, with string) string {
		return signedResult(strings.Replace(tokenHeader, old, with, 1), payload)
	}
	for text, want := range map[string]string{
		strings.Join(parts, "."): "does not match",
		payload:                  "no signature",
		header(`"alg":"Ed25519"`, `"alg":"none"`):                  "not by an Ed25519 key",
		header("KEY", "AAAA"):                                      "not by an Ed25519 key",
		header(`"typ"`, `"crit":[],"typ"`):                         "header",
		header(`"kty"`, `"d":"AAAA","kty"`):                        "private key",
		signedResult(tokenHeader, payloadWith(`"decode_tps":400`)): "repeats a key",
		signedResult(tokenHeader, payloadWith(`"wall_ms":NaN`)):    "not finite",
		signedResult(tokenHeader, payloadWith(`"error":"no GPU"`)): "no GPU",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

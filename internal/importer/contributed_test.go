package importer

import (
	"strings"
	"testing"
)

// Small files in layouts that the tools' sources and published outputs show.

const (
	agenticResult = `{"hw":"gb200","framework":"vllm","conc":8,"num_requests_total":100,"num_requests_successful":38,` +
		`"request_accounting":{"records_warmup_dropped":60,"records_error_dropped":3},` +
		`"request_metrics":{"throughput":{"output":{"tokens_per_second":160}},"tokens":{"input":{"mean":900},"output_actual":{"mean":70}}},`
	batchedHeader = "| PP | TG | B | N_KV | T_PP s | S_PP t/s | T_TG s | S_TG t/s | T s | S t/s |\n|--|--|--|--|--|--|--|--|--|--|\n"
	narrowProfile = "┃ Statistic ┃ avg ┃ p99 ┃\n┡━━━╇━━━╇━━━┩\n│ Request Latency (ms) │ 12,… │ 99.50 │\n│ Request Throughput (per sec) │ 1.50 │ N/A │\n"
)

func TestContributedLayouts(t *testing.T) {
	const resaved = "Metric;avg;p99\nRequest Latency (ms);2.500,5;3000\nInter Token Latency (ms);12,5;14,25\n;;\nMetric;Value;\nRequest Throughput (requests/sec);0,4;\nRequest Count;8;"
	for _, c := range []struct{ name, text, want string }{
		{"warm-up is no failure", agenticResult + `"tp":4,"pp":1,"pcp_size":2}`, "samples=38; failed=2; hardware.count=8; prompt_tokens=900; output_tokens=70"},
		{"several workers", agenticResult + `"tp":12,"num_prefill_gpu":16,"num_decode_gpu":8}`, "hardware.count=24; aggregate_tps=160"},
		{
			"not streamed",
			`{"completed":2,"duration":9,"total_output_tokens":200,"output_throughput":22.2,"mean_ttft_ms":4000,"mean_tpot_ms":0.5,"mean_itl_ms":0.0}`,
			"aggregate_tps=22.2; ttft_ms=4000; tpot_ms=; decode_tps=",
		},
		{
			"sequences decoded in turn",
			"n_kv_max = 4096, is_tg_separate = 1\n" + batchedHeader + "| 100 | 50 | 4 | 600 | 1.000 | 400.00 | 4.000 | 50.00 | 5.000 | 120.00 |\n",
			"decode_tps=50; decode_aggregate_tps=50; aggregate_tps=40; runtime.settings.separate_decode=1",
		},
		{
			"batched, with columns deleted and added",
			"| card | PP | TG | B | S_PP t/s | S_TG t/s |\n|--|--|--|--|--|--|\n| left | 100 | 50 | 4 | 400.00 | 50.00 |\n",
			"evidence.kind=reported; decode_tps=12.5; runtime.settings.card=left",
		},
		{
			"device announced below the header",
			"| model | backend | test | t/s |\n|--|--|--|--|\nVulkan0: Arc A750 (Mesa) | uma: 0 | fp16: 1 | warp size: 32\n| x 1B Q8_0 | Vulkan | tg128 | 40.50 ± 0.10 |\n",
			"evidence.kind=measured; hardware.device=Arc A750; decode_tps=40.5",
		},
		{
			"a fork's test names the whole table",
			"| model | backend | test | t/s |\n|--|--|--|--|\n| x | CPU | pp8 | 90.50 ± 0.10 |\n| x | CPU | tg4@pp8 | 9.50 ± 0.10 |\nbuild: abc123 (3600)\n",
			"runtime.name=ik_llama.cpp; runtime.version=abc123; prefill_tps=90.5",
		},
		{"renamed rate", "| test | tok/s (median) | ± std |\n|--|--|--|\n| tg128 | **51.25** | 0.5 |\n", "evidence.kind=reported; statistic=median; decode_tps=51.25"},
		{"a difference is no rate", "| test | Δ t/s | t/s |\n|--|--|--|\n| tg128 | 2.50 | 51.25 ± 0.50 (+5%) |\n", "evidence.kind=reported; decode_tps=51.25"},
		{"restyled header", "Build Commit,N Prompt,N Gen,Flash Attn,Avg Ts\nabc,0,128,1.0,88.5\n", "evidence.kind=reported; runtime.flash_attention=true; decode_tps=88.5"},
		{"profile with semicolons", resaved, "evidence.kind=reported; e2e_ms=2500.5; tpot_ms=12.5; samples=8"},
		{"profile with tabs", strings.ReplaceAll(resaved, ";", "\t"), "evidence.kind=reported; e2e_ms=2500.5; decode_tps=80"},
		{
			"totals below the table",
			"┃ Statistic ┃ avg ┃ p99 ┃\n│ Request latency (ns) │ 2,000,000 │ 3,000,000 │\n└──┴──┴──┘\nOutput token throughput (per sec): 450.25\nRequest throughput (per sec): 4.50\n",
			"evidence.tool=genai-perf; e2e_ms=2; aggregate_tps=450.25",
		},
	} {
		checkFields(t, c.name, mustRead(t, c.text).Drafts[0], 1, c.want)
	}
}

func TestContributedRefusals(t *testing.T) {
	for text, want := range map[string]string{
		narrowProfile: "narrow terminal",
		"Metric;avg;p99\nRequest Latency (ms);2.500;3000\n":           "ambiguous",
		"Successful requests: 4\nMean TTFT (ms): 12.50\n":             "include the whole block",
		strings.Replace(batchedHeader, " B |", "", 1):                 "column B",
		"model,decode_tps\n" + strings.Repeat("a,12\n", maxResults+1): "limit of 2000 runs",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %.300v, want %q", text, err, want)
		}
	}
}

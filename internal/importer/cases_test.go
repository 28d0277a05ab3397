package importer

import (
	"slices"
	"strings"
	"testing"

	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/catalogtest"
)

// checkCase holds an import to a row of testdata/cases/EXPECTED.tsv.
func checkCase(t *testing.T, name, text, key, right string) {
	t.Helper()
	imported, err := Read([]byte(text))
	if (err != nil) != (right == "refused") {
		t.Errorf("%s: got %.200v, want %s", name, err, right)
	}
	if err != nil {
		return
	}
	var got []string
	for _, draft := range imported.Drafts {
		for i := range draft.Run.Results {
			got = append(got, strings.TrimSuffix(field(&draft.Run, &draft.Run.Results[i], key), ".0"))
		}
	}
	wrong, isNot := strings.CutPrefix(right, "not ")
	if right == "warned" && len(imported.Warnings) == 0 || right != "warned" && slices.Contains(got, wrong) == isNot {
		t.Errorf("%s: %s is %q, want %s", name, key, got, right)
	}
}

func TestOrdinaryPastes(t *testing.T) {
	for _, row := range strings.Split(strings.TrimSpace(fixture(t, "cases/EXPECTED.tsv")), "\n")[1:] {
		cells := strings.Split(row, "\t")
		text := fixture(t, "cases/"+cells[0])
		checkCase(t, cells[0], text, cells[1], cells[2])
		checkCase(t, cells[0]+", quoted", "My numbers:\r\n```\r\n> "+strings.ReplaceAll(text, "\n", "\r\n> ")+"\r\n```\r\n", cells[1], cells[2])
	}
}

func TestSettingsAreTakenFromWhatIsPastedBesideTheFigures(t *testing.T) {
	cat := catalogtest.Builtin(t)
	for _, row := range strings.Split(strings.TrimSpace(fixture(t, "cases/settings/EXPECTED.tsv")), "\n")[1:] {
		cells := strings.Split(row, "\t")
		text, key, right := fixture(t, "cases/settings/"+cells[0]), cells[1], cells[2]
		r := &mustRead(t, text).Drafts[0].Run
		switch {
		case key == "model.name" && cat.Model(r.Model.Name) == cat.Model(right):
		case key == "hardware.device" && cat.Device(r.Hardware.Device) == cat.Device(right):
		case right == "disclosed" && r.Runtime.Speculates():
		default:
			checkCase(t, cells[0], text, key, strings.TrimSuffix(right, ".0"))
		}
	}
}

func TestAStoredRunThatItsCommandSpeaksAgainstIsFlaggedAndANewOneRefused(t *testing.T) {
	for file, edit := range map[string]func(*run.Run){
		"server-command.txt":      func(r *run.Run) { r.Runtime.KVCache = "f16" },
		"../look-alike-table.txt": func(r *run.Run) { r.Runtime.Name = "llama.cpp" },
		"mlx-draft.txt":           func(*run.Run) {},
		"ollama-ps.txt":           func(*run.Run) {},
		"ollama-server-log.txt":   func(*run.Run) {},
	} {
		data := []byte(fixture(t, "cases/settings/"+file))
		stored := completed(t, secondRules.sources(data).drafts[0])
		edit(stored)
		if found := ReadEvidence(data).Judge(stored); problem.Refused(found.Problems) || found.Misread == nil {
			t.Errorf("%s, stored: %+v", file, found)
		}
		if !problem.Refused(ReadEvidence(data).Recompute(stored)) {
			t.Errorf("%s may be imported so", file)
		}
	}
}

func TestOtherPastesOfTheSameKinds(t *testing.T) {
	const (
		offload = "offload-flag-llama-bench.txt"
		cluster = "rpc-cluster-count.txt"
		label   = "quant-label-over-file-ud.txt"
		fork    = "runtime-fork-plain-table.txt"
		batch   = "mlx-batch-averages-only.txt"
		served  = "settings/server-command.txt"
		failed  = "sglang-900-failed.txt"
		divider = "| ------------------ | -----: | ------------: |"
	)
	for _, c := range []struct{ file, old, new, key, right string }{
		{offload, `-ot "exps=CPU"`, "\\\n  --override-tensor='blk\\.(1|2)\\.ffn=CPU'", "hardware.cpu_offload", "true"},
		{offload, `-ot "exps=CPU"`, "--cpu-moe", "hardware.cpu_offload", "true"},
		{offload, `-ot "exps=CPU"`, "--n-cpu-moe 30", "runtime.cpu_moe_layers", "30"},
		{offload, `-ot "exps=CPU"`, "\nload_tensors: offloaded 20/95 layers to GPU", "hardware.cpu_offload", "true"},
		{offload, `-ot "exps=CPU"`, "\nTensor blk.3.ffn_up_exps.weight buffer type overriden to CPU", "hardware.cpu_offload", "true"}, //nolint:misspell // as the fork prints it
		{offload, `-ot "exps=CPU"`, "-ncmoe 0 -ot exps=CUDA0\nload_tensors: offloaded 95/95 layers to GPU", "hardware.cpu_offload", "not true"},
		{cluster, "--rpc 192.0.2.11:50052", "", "hardware.count", "not 1"},
		{cluster, "(8120)", "(5000)", "hardware.device", ""},
		{label, "| CUDA    |", "| CUDA,RPC |", "hardware.device", ""},
		{"../written/llama-bench-gpus.md", "| CUDA ", "| CUDA,RPC ", "hardware.count", "2"}, // older downloads list RPC always
		{"rpc-backend-as-cpu.txt", "(7004)", "(5000)", "runtime.backend", ""},
		{label, "./llama-bench -m /models/gemma-3-12b-it-UD-Q5_K_XL.gguf", `.\llama-bench.exe --model "D:\my models\gemma-3-12b-it-Q5_K_L.gguf"`, "model.quantization", "Q5_K_L"},
		{label, "-m /models/gemma-3-12b-it-UD-Q5_K_XL.gguf", "-hf unsloth/gemma-3-12b-it-GGUF:UD-Q5_K_XL", "model.name", "gemma-3-12b-it"},
		{label, ".gguf", ".gguf -m other-8b-Q8_0.gguf", "model.quantization", "Q5_K_M"},
		{label, "UD-Q5_K_XL", "Q5_K", "model.quantization", "Q5_K_M"},
		{label, "UD-Q5_K_XL", "Q8_0", "model.quantization", "Q5_K_M"}, // another run's command
		{"llama-bench-new-columns.json", "[\n {", "$ ik_llama.cpp/build/bin/llama-bench -o json\n[\n {", "runtime.name", "ik_llama.cpp"},
		{"quant-name-cut-iq1.txt", "IQ1_BN", "IQ2_BN_R4", "model.quantization", "IQ2_BN_R4"},
		{"quant-name-cut-iq1.txt", "IQ1_BN", "Q2_0_TINY", "model.quantization", "Q2_0_TINY"},
		{fork, "~/ik_llama.cpp/build", "me@box:~/src/ik_llama.cpp$ ./build", "runtime.name", "ik_llama.cpp"},
		{fork, "~/ik_llama.cpp/build", "## With ik_llama.cpp\n./build", "runtime.name", ""},
		{fork, "~/ik_llama.cpp/build", "Before ik_llama.cpp:\n~/llama.cpp/build", "runtime.name", "llama.cpp"},
		{fork, "ik_llama.cpp", "turbo-llama.cpp", "runtime.name", ""},
		{batch, "mlx_lm.benchmark", "python -m mlx_lm benchmark", "decode_aggregate_tps", "240.8"},
		{batch, "-b 8", "\\\n --batch-size=4", "decode_tps", "60.2"},
		{batch, "-b 8", "", "decode_tps", "240.8"},
		{batch, "mlx_lm.benchmark", "", "-", "warned"},
		{"rows-after-divider-a.txt", divider, "| **second file** | | | |\n|--|--|--|--|", "decode_tps", "15.08"},
		{"rows-after-divider-a.txt", divider, "| a | b | c | d |\n|--|--|--|--|", "-", "warned"},
		{failed, "TrafficArgs(", "BenchSettings(", "-", "refused"},
		{failed, "num_prompts=1000", "num_prompts=110", "failed", "10"},
		{"../written/sglang-console.txt", "====", "python -m sglang.benchmark.server_traffic --num-prompts 9000\n====", "-", "refused"},
		{"ollama-cached-prompt.json", "25000000", "1000000000", "prefill_tps", "2000"},
		{"ollama-cached-prompt.json", "25000000", "20000000", "prefill_tps", ""},
		{"timings-llama-server.txt", ".00 ", ",00 ", "prefill_tps", "1500"},
		{"timings-llama-server.txt", "0.60000", "0.5", "runtime.draft_acceptance", "0.5"},
		{"koboldcpp-benchmark.csv", ",", ";", "prompt_tokens", "3996"},
		{"trtllm-bench.txt", "6144.0000\n", "6144.0000", "runtime.tensor_parallel", "2"},
		{served, "-ctv q8_0", "", "runtime.kv_cache", "q8_0/f16"},
		{served, "-np 2", "-np 2 -kvu", "model.context_limit", "24576"},
		{served, "$ ./build", "(venv) [me@box ~]$ ./build", "model.context_limit", "12288"},
		{served, "--port 8091", "\\\n --spec-type draft-mtp --spec-draft-n-max 2", "runtime.speculative", "MTP-2"},
		{served, "./build/bin/llama-server", "docker run --gpus all -t ghcr.io/ggml-org/llama.cpp:server-cuda", "model.quantization", "Q5_K_M"},
		{served, "$ ./build/bin/llama-server", "vllm serve", "runtime.kv_cache", ""}, // another program's command
		{"settings/server-banner.txt", "0.02.731.052", "srv load_model: loading draft model\nllama_context: n_ubatch = 64\n", "runtime.ubatch", "2048"},
		{"settings/vllm-serve.txt", "vllm serve Qwen/Qwen3-32B-FP8", "llama-server -m Qwen3-8B-Q4_0.gguf -ncmoe 8", "hardware.cpu_offload", "true"},
		{"settings/vllm-serve.txt", "--max-num-seqs 48", `-pp 2 --speculative-config '{"method": "mtp", "num_speculative_tokens": 3}'`, "hardware.count", "4"},
		{"settings/ollama-ps.txt", "19%/81% CPU/GPU    32768", "100% CPU", "runtime.backend", "CPU"},
		{"settings/ollama-ps.txt", "$ ollama run", "$ OLLAMA_KV_CACHE_TYPE=q8_0 ollama serve\n$ ollama run", "runtime.kv_cache", "q8_0"},
		{"settings/ollama-ps.txt", "$ ollama run", "$ OLLAMA_KV_CACHE_TYPE=q8_0 ollama run", "runtime.kv_cache", ""}, // only the server heeds it
		{"settings/ollama-ps-other-model.txt", "$ ollama run gemma3:4b", "", "model.name", ""},
		{"settings/fit-target.txt", "11873", "24000", "hardware.cpu_offload", "not true"},
		{"look-alike-table.txt", "MNN", "MNN", "runtime.name", ""},
		{"look-alike-table.txt", "modelSize", "weights", "evidence.kind", "reported"},
		{"../written/omlx.txt", "4.540   253.7", "4.540   253.7", "decode_aggregate_tps", "not 82"},
		{"../written/omlx.txt", "9.767", "9.767", "output_tokens", "64"},
		{"../written/omlx.txt", "7.200", "8.000", "aggregate_tps", "32"},
		{"llama-bench-new-columns.json", `"repack": true`, `"repack": false`, "runtime.settings.repack", "0"},
	} {
		text, times := fixture(t, "cases/"+c.file), -1
		if c.old == "====" {
			times = 1
		}
		if !strings.Contains(text, c.old) {
			t.Fatalf("%s lacks %q", c.file, c.old)
		}
		checkCase(t, c.file+" with "+c.new, strings.Replace(text, c.old, c.new, times), c.key, c.right)
	}
}

func TestNewDefaultsAreNoSettings(t *testing.T) {
	if settings := mustRead(t, fixture(t, "cases/llama-bench-new-columns.json")).Drafts[0].Run.Runtime.Settings; settings != nil {
		t.Errorf("got %v", settings)
	}
}

func TestTimingLinesInEveryWording(t *testing.T) {
	const request = "prompt eval time = 100.00 ms / 50 tokens ( 2.00 ms per token, 500.00 tokens per second)\neval time = 1000.00 ms / 20 tokens ( 50.00 ms per token, 20.00 tokens per second)\n"
	const launch = "slot launch_slot_: id 0 | task 1 | processing task\n"
	for text, want := range map[string]string{
		"llama_print_timings: prompt eval time = 500.00 ms / 10 tokens ( 50.00 ms per token)\nllama_print_timings: eval time = 1000.00 ms / 40 runs ( 25.00 ms per token)\n": "runtime.name=; prefill_tps=20; decode_tps=40; output_tokens=41",
		"build: 6000 (abcdef12) with cc\n./llama-cli -m Qwen3-8B-Q8_0.gguf -ncmoe 4\n" + request:                                                                             "runtime.version=b6000; model.name=Qwen3-8B; runtime.cpu_moe_layers=4; concurrency=1",
		launch + launch + request: "concurrency=; decode_tps=20",
		`{"content":"x","timings":{"cache_n":900,"prompt_n":100,"prompt_ms":50,"predicted_n":10,"predicted_ms":100,"predicted_per_second":100}}`: "context_depth=900; prefill_tps=2000; decode_tps=100",
	} {
		checkFields(t, text, mustRead(t, text).Drafts[0], 1, want)
	}
}

func TestANewRunMayNotRepeatAMistake(t *testing.T) {
	imported := mustRead(t, strings.ReplaceAll(fixture(t, "cases/mlx-batch-averages-only.txt"), "mlx_lm.benchmark", ""))
	for users, refused := range map[int]bool{1: false, 8: true} {
		r := completed(t, imported.Drafts[0])
		r.Results[0].Concurrency = users
		if problems := ReadEvidence(imported.Evidence).Recompute(r); (problems != nil) != refused {
			t.Errorf("%d users: %v", users, problems)
		}
	}
}

func TestAClusterIsNotSignedAsOneMachine(t *testing.T) {
	imported := mustRead(t, fixture(t, "cases/rpc-cluster-count.txt"))
	for devices, refused := range map[int]bool{1: true, 2: false} {
		r := completed(t, imported.Drafts[0])
		r.Hardware.Device, r.Hardware.Count = "DGX Spark", devices
		if problems := ReadEvidence(imported.Evidence).Recompute(r); (problems != nil) != refused {
			t.Errorf("%d devices: %v", devices, problems)
		}
	}
}

func TestAPromptInTheCommandIsNotKept(t *testing.T) {
	imported := mustRead(t, `./llama-completion -p "my \"secret\" plan" -m Qwen3-8B-Q8_0.gguf`+"\nA secret reply.\n"+fixture(t, "real/llama-completion.txt"))
	if strings.Contains(string(imported.Evidence), "secret") || imported.Drafts[0].Run.Model.Name != "Qwen3-8B" {
		t.Errorf("%s", imported.Evidence)
	}
}

func TestTheFirstRulesNeverYieldAnAggregate(t *testing.T) {
	evidence := []byte(fixture(t, "real/llama-batched-bench.txt"))
	r := completed(t, firstRules.sources(evidence).drafts[0])
	r.Results[2].Derived = append(r.Results[2].Derived, run.Aggregate.Key()) // as if worked out by today's
	if found := ReadEvidence(evidence).Judge(r); found.Corrected == nil || found.Corrected.Results[2].AggregateTPS != 0 {
		t.Errorf("got %+v", found)
	}
	if today := completed(t, mustRead(t, string(evidence)).Drafts[0]); ReadEvidence(evidence).Judge(today).Corrected != nil || Relabelled(today) != nil {
		t.Error("a true aggregate was moved")
	}
}

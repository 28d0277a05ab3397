package bench

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
)

// unnamedSpeculation stands for a method that the server does not name.
const unnamedSpeculation = "drafted tokens"

// engineSettings are the launch settings that vLLM and SGLang state, under SGLang's names.
type engineSettings struct {
	Version      string
	Path         string `json:"model_path"`
	Speculative  string `json:"speculative_algorithm"`
	Quantization string
	KVCache      string `json:"kv_cache_dtype"`
	Tensor       int    `json:"tp_size"`
	Pipeline     int    `json:"pp_size"`
	Data         int    `json:"dp_size"`
	// DataWithinTensor says that the data-parallel ranks are the tensor-parallel ones.
	DataWithinTensor bool `json:"enable_dp_attention"`
}

// quantizationMethods name a loader, which reads several formats.
var quantizationMethods = []string{"", "none", "compressed-tensors", "modelopt", "gguf", "bitsandbytes", "quark", "torchao", "moe_wna16"}

func (f *Facts) setEngine(e engineSettings) {
	f.set("runtime.version", e.Version)
	f.set("runtime.speculative", e.Speculative)
	if method := strings.ToLower(e.Quantization); !slices.Contains(quantizationMethods, method) {
		f.set("model.quantization", strings.ToUpper(strings.NewReplacer("_marlin", "", "modelopt_fp4", "nvfp4", "modelopt_", "").Replace(method)))
	}
	if e.KVCache != "auto" {
		f.set("runtime.kv_cache", e.KVCache)
	}
	if e.DataWithinTensor {
		e.Data = 1
	}
	if e.Tensor > 1 {
		f.setCount("runtime.tensor_parallel", e.Tensor)
	}
	f.setCount("hardware.count", e.Tensor*max(e.Pipeline, 1)*max(e.Data, 1))
}

func (f *Facts) readSGLang(ctx context.Context, s *Server, listed listedModel) {
	f.options, f.cacheReportFlag = []string{optionContinuousUsage}, "--enable-cache-report"
	f.set("runtime.name", "SGLang")
	settings := answer[engineSettings](ctx, s, "../server_info")
	if settings == (engineSettings{}) {
		settings = answer[engineSettings](ctx, s, "../get_server_info") // its older name
	}
	if settings.Tensor > 0 {
		settings.Speculative = cmp.Or(settings.Speculative, "none")
	}
	f.setModel(cmp.Or(settings.Path, listed.Root, listed.ID))
	f.setEngine(settings)
}

// readVLLM reads /server_info, which vLLM serves only in its development mode,
// and /metrics, which has counters of drafts only on a server that speculates.
func (f *Facts) readVLLM(ctx context.Context, s *Server, listed listedModel) {
	f.options, f.cacheReportFlag = []string{optionContinuousUsage}, "--enable-prompt-tokens-details"
	f.set("runtime.name", "vLLM")
	f.setModel(cmp.Or(listed.Root, listed.ID))
	metrics, _ := s.fetch(ctx, "../metrics") // the server has been reached
	stated := answer[struct {
		Config string `json:"vllm_config"`
	}](ctx, s, "../server_info").Config + "\n" + string(metrics)
	value := func(key string) string {
		if found := regexp.MustCompile(`\b` + key + `=['"]?([\w.-]+)`).FindStringSubmatch(stated); found != nil {
			return found[1]
		}
		return ""
	}
	settings := engineSettings{
		Version:     answer[struct{ Version string }](ctx, s, "../version").Version,
		Speculative: value(`SpeculativeConfig\(method`), Quantization: value("quantization"), KVCache: value("(?:kv_)?cache_dtype"),
		Tensor: int(amount(value("tensor_parallel_size"))), Pipeline: int(amount(value("pipeline_parallel_size"))), Data: int(amount(value("data_parallel_size"))),
	}
	switch config := value("speculative_config"); {
	case config == "None":
		settings.Speculative = "none"
	case config != "" || strings.Contains(stated, "vllm:spec_decode_"):
		settings.Speculative = cmp.Or(settings.Speculative, unnamedSpeculation)
	}
	f.setEngine(settings)
}

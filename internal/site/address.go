package site

import (
	"net/url"
	"strconv"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/pool"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

// Addresses from the site's top. They are public interface.

func runPath(id string) string      { return "runs/" + id + ".html" }
func badgePath(id string) string    { return "badges/" + id + ".svg" }
func configPath(key string) string  { return "configs/" + key + ".html" }
func modelPath(id string) string    { return "models/" + id + ".html" }
func devicePath(id string) string   { return "hardware/" + id + ".html" }
func signerPath(id string) string   { return "signers/" + id + "/index.html" }
func resultAnchor(index int) string { return "r" + strconv.Itoa(index+1) }

// evidencePath ends in .txt whatever the file's own name, so that no host
// serves a stranger's bytes as a page.
func evidencePath(e *audit.Entry) string { return "evidence/" + e.Evidence.SHA256 + ".txt" }

// figureAddress leads to the result behind a figure.
func figureAddress(f *pool.Figure) string { return runPath(f.Entry.ID) + "#" + resultAnchor(f.Result) }

// predictAddress opens the predictor on a configuration, or is empty when the
// catalog lacks a part of it.
func predictAddress(s *config.Config) string {
	if s.ModelFacts == nil || s.DeviceFacts == nil || s.QuantizationFacts == nil {
		return ""
	}
	address := "predict/index.html?model=" + url.QueryEscape(s.Model.ID) + "&quantization=" + url.QueryEscape(s.Quantization.Label) + "&device=" + url.QueryEscape(s.Device.ID)
	if s.Count > 1 {
		address += "&count=" + strconv.Itoa(s.Count)
	}
	return address
}

// simulateAddress plays a result's decode speed, after the wait that its run
// states for the same workload. It is empty when there is no speed to play.
func simulateAddress(e *audit.Entry, index int) string {
	result := &e.Results[index]
	if result.DecodeTPS == 0 {
		return ""
	}
	number := func(value float64) string { return numfmt.Exact(numfmt.Round(value, 4)) }
	address := "simulate/index.html?decode=" + number(result.DecodeTPS)
	if wait := waitBeside(e.Run, result); wait.TTFTMs > 0 {
		address += "&ttft=" + number(wait.TTFTMs) + "&prompt=" + strconv.Itoa(int(wait.PromptTokens))
	} else if wait.PrefillTPS > 0 {
		address += "&prefill=" + number(wait.PrefillTPS) + "&prompt=" + strconv.Itoa(int(wait.PromptTokens))
	}
	return address + "&label=" + url.QueryEscape(e.Config.Title()) + "&run=" + e.ID + "&result=" + strconv.Itoa(index+1)
}

// waitBeside finds the result that says how long the wait before a decode was:
// itself, another statistic of its workload, or llama-bench's separate prefill test.
func waitBeside(r *run.Run, decode *run.Result) *run.Result {
	hasWait := func(x *run.Result) bool { return x.TTFTMs > 0 || x.PrefillTPS > 0 }
	for i := 0; i < len(r.Results) && !hasWait(decode); i++ {
		other := &r.Results[i]
		if hasWait(other) && other.IsCentral() && other.Concurrency == decode.Concurrency && other.ContextDepth == decode.ContextDepth &&
			other.RequestRate == decode.RequestRate && (other.PromptTokens == decode.PromptTokens || decode.PromptTokens == 0) {
			return other
		}
	}
	return decode
}

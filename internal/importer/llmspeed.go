package importer

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// llm-speed saves a JSON Web Signature. The token carries its own key, so its
// signature shows only that the bytes are as the client left them. A row is one
// pass; its curves hold the real points, and the row only repeats one of them.

var llmSpeedFormat = format{
	name: "llm-speed", title: "llm-speed: the signed result of bench --json",
	record: readLLMSpeedRecord,
	text: func(in *reading) {
		if len(in.drafts) == 0 && len(in.failures) == 0 && in.holds(`"jws"`) {
			in.cutOff(len(in.text), "llm-speed's token")
		}
	},
}

// checkedPayload is the key under which evidence holds a token's payload, once its signature has been checked.
const checkedPayload = "llm_speed_payload"

func readLLMSpeedRecord(in *reading, o object) bool {
	if o.has("suite_version", "fingerprint", "results") {
		in.fail("this llm-speed result has no signature; save one with 'llm-speed bench --json FILE'")
		return true
	}
	payload := o.get(checkedPayload).object()
	if o.has("jws") {
		text, err := openToken(o.get("jws").text())
		if err != nil {
			in.fail("llm-speed's signed result is refused: %v", err)
			return true
		}
		payload = value{raw: text}.object()
		in.opened[o.raw] = `{"` + checkedPayload + `": ` + text + "}"
	} else if payload.raw == "" {
		return false
	}
	shared := row{table: o.at + 1, spans: o.spans()}
	shared.Date, shared.Evidence.ToolVersion = payload.get("started_at").date(), payload.get("cli_version").text()
	shared.Method.Suite, shared.Method.Clock = payload.get("suite_version").text(), run.ClockClient
	for item := range payload.get("results").items() {
		result := item.object()
		if cause := result.get("error").text(); cause != "" {
			in.fail("the workload %.40s failed: %.200s", result.get("workload").text(), cause)
			continue
		}
		r := shared
		r.describeLLMSpeed(result, payload.get("fingerprint").object())
		r.Results = llmSpeedResults(in, o.at, result)
		in.add(r)
	}
	if payload.get("results").length() == 0 {
		in.fail("the signed result holds no workloads")
	}
	return true
}

// openToken checks a compact JWS against the key in its header, and returns its payload.
func openToken(token string) (string, error) {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 {
		return "", errors.New("the token does not have three parts, so it has no signature")
	}
	var decoded [3][]byte
	for i, part := range parts {
		var err error
		if decoded[i], err = base64.RawURLEncoding.Strict().DecodeString(part); err != nil {
			return "", errors.New("the token is not base64url, so its signature can't be checked")
		}
	}
	header := value{raw: string(decoded[0])}.object()
	jwk := header.get("jwk").object()
	key, _ := base64.RawURLEncoding.Strict().DecodeString(jwk.get("x").text()) // a bad one has the wrong length
	switch algorithm := header.get("alg").text(); {
	case !json.Valid(decoded[0]) || repeatsKey(header.value, 0) || header.get("typ").text() != "llm-speed+json" || header.has("crit"):
		return "", errors.New("the signature's header is not llm-speed's")
	case algorithm != "EdDSA" && algorithm != "Ed25519", jwk.get("kty").text() != "OKP", jwk.get("crv").text() != "Ed25519", len(key) != ed25519.PublicKeySize:
		return "", errors.New("the signature is not by an Ed25519 key")
	case jwk.has("d"):
		return "", errors.New("the signature's header holds the private key, which must not be published")
	case !ed25519.Verify(key, []byte(parts[0]+"."+parts[1]), decoded[2]):
		return "", errors.New("its signature does not match, so it was changed after the client saved it")
	}
	payload := string(decoded[1])
	if !json.Valid(decoded[1]) || (value{raw: payload}).object().cut || repeatsKey(value{raw: payload}, 0) {
		return "", errors.New("its payload is not plain JSON: it repeats a key, nests too deeply or holds a number that is not finite")
	}
	return payload, nil
}

func repeatsKey(v value, depth int) bool {
	const deepestRead = 8
	if depth > deepestRead {
		return false
	}
	for item := range v.items() {
		if repeatsKey(item, depth+1) {
			return true
		}
	}
	members := v.object().members
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	for i, m := range members {
		if i > 0 && members[i-1].key == m.key || repeatsKey(m.value, depth+1) {
			return true
		}
	}
	return false
}

// The summary has the true sizes; the fields beside it are rounded to 8 GB.
var summaryMemory = regexp.MustCompile(`^[^+]*\((\d+) ?GB\)|\+ (\d+) ?GB unified`)

func (r *row) describeLLMSpeed(result, machine object) {
	model, extras := result.get("model").object(), result.get("extras").object()
	r.servedModel(model.first("name", "identifier").text())
	r.Model.Quantization, r.Model.Revision = model.get("quant").text(), model.get("identifier").text()
	r.Model.SizeGiB = numfmt.Round(extras.get("model_file_bytes").number()/(1<<30), 4)
	backend := result.get("backend").text()
	if backend == "hosted-api" { // the machine is only the client's
		r.Hardware.Hosted = new(true)
		return
	}
	r.Runtime.Name, r.Runtime.Version = backend, cmp.Or(extras.get("llama_cpp_commit").text(), result.get("backend_version").text())
	if build := extras.get("llama_cpp_build").count(); build > 0 {
		r.Runtime.Version = buildVersion(r.Runtime.Version, build, false)
	}
	r.setting("llama_server_args", extras.get("llama_server_args").text())
	var devices []string
	for gpu := range machine.get("gpus").items() {
		if gpu.object().get("kind").text() != "cpu" {
			devices = append(devices, gpu.object().get("name").text())
		}
	}
	summary := machine.get("accelerator_summary").text()
	if devices == nil {
		devices = []string{machine.get("cpu_model").text()}
	} else if m := summaryMemory.FindStringSubmatch(summary); m != nil {
		r.Hardware.MemoryGB = numberOr(m[1]+m[2], 0)
	}
	r.useDevices(devices)
	r.Hardware.Host = strings.Trim(summary+", "+machine.get("os_name").text(), ", ")
}

func llmSpeedResults(in *reading, at int, result object) (results []run.Result) {
	extras := result.get("extras").object()
	points := slices.Collect(extras.first("context_curve", "concurrency_curve", "per_turn").items())
	if points == nil {
		points = []value{result.value}
	}
	for _, item := range points {
		point := item.object()
		w := workload{Result: run.Result{Workload: result.get("workload").text(), Concurrency: max(1, point.first("batch", "batch_size").count()), Samples: 1}}
		switch {
		case point.get("skipped").isTrue() || point.get("error").text() != "":
			in.fail("a point of %.40s failed or was skipped: %.200s", w.Workload, point.get("error").text())
			continue
		case w.Concurrency > 1 && strings.Contains(result.get("flags").raw, `"no-real-concurrency"`):
			in.fail("the points of %.40s above one stream, since the backend served them one after another", w.Workload)
			continue
		}
		// These counts are 0 when unknown.
		w.PromptTokens = positive(cmp.Or(point.get("prompt_tokens_actual").number(), point.get("prompt_tokens").number()))
		w.OutputTokens = positive(point.get("output_tokens").number())
		w.RequestedOutputTokens = extras.get("target_output_tokens").count()
		if point.has("per_stream_tps") {
			w.PromptTokens = positive(cmp.Or(point.get("prompt_tokens").number(), result.get("prompt_tokens").number()))
			w.llmSpeedBurst(in, at, point)
		} else {
			w.llmSpeedPass(point)
		}
		results = append(results, w.results()...)
	}
	return results
}

func (w *workload) llmSpeedBurst(in *reading, at int, point object) {
	failed := point.get("n_failures").count()
	if !w.requests(in, at, count(point.get("n_success").or(float64(w.Concurrency-failed))), failed) {
		return
	}
	w.OutputTokens = meanLength(point.get("total_output_tokens").or(run.Unstated), w.Samples)
	w.Note = "every stream sent the same prompt"
	w.state(run.Mean, run.Aggregate, point.get("aggregate_tps").number())
	w.state(run.Mean, run.Decode, point.get("per_stream_tps").number())
	w.state(run.Median, run.TTFT, point.get("ttft_ms").number())
}

func (w *workload) llmSpeedPass(point object) {
	ttft, prefill := point.get("ttft_ms").number(), point.get("prefill_tps").number()
	cached := point.get("extras", "backend_extras", "usage", "prompt_tokens_details", "cached_tokens").or(run.Unstated)
	if share := point.get("prefix_cache_hit_rate").or(-1); cached < 0 && share >= 0 && w.PromptTokens > 0 {
		cached = twoDecimals(min(1, share) * w.PromptTokens)
	}
	if cached >= 0 {
		w.CachedTokens = &cached
	}
	// Unless the backend gave a rate, prefill is the whole prompt ÷ TTFT, cached or not.
	switch fromTTFT := ttft > 0 && numfmt.Round(prefill*ttft/1000, 6) == numfmt.Round(w.PromptTokens, 6); {
	case point.has("turn_idx"), fromTTFT && cached > 0:
	case fromTTFT:
		w.derive(run.Single, run.Prefill, prefill)
	default:
		w.state(run.Single, run.Prefill, prefill)
	}
	w.state(run.Single, run.Decode, point.get("decode_tps").number())
	w.state(run.Single, run.TTFT, ttft)
	w.state(run.Median, run.ITL, point.first("decode_p50_latency_ms", "p50_ms").number())
	w.state("p95", run.ITL, point.first("decode_p95_latency_ms", "p95_ms").number())
}

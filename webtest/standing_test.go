package webtest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"speedsheet/internal/estimate"
	"speedsheet/internal/fit"
	"speedsheet/internal/pool"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
)

func TestNewcomersBearAlikeInThePageAndInGo(t *testing.T) {
	s := audittest.New(t)
	add := func(signer, device string, prompt, decode, wait float64) string {
		r := audittest.Sample(signer, decode)
		r.Hardware.Device, r.Results[0].PromptTokens, r.Results[0].TTFTMs = device, prompt, wait
		if signer != "maintainers" {
			r.Runtime.Version, r.Date = "b99999", "2026-12-01"
		}
		return s.Add(fmt.Sprint(len(s.Files)), r)
	}
	add("maintainers", "RTX 3090", 512, 120, 0)
	add("near", "RTX 3090", 512, 112, 400)
	add("nearer", "RTX 3090", 512, 116, 0)
	add("beside", "RTX 3090", 256, 90, 0)
	add("longer", "RTX 3090", 6000, 80, 0)
	add("first", "RTX 4080", 512, 90, 0)
	far := add("far", "RTX 3090", 512, 85, 0)
	built, cat := buildSite(t, s.Dir()), s.Catalog()
	predictor := fit.New(cat, pool.Configs(s.Accepted().Entries())).Estimator

	var questions []map[string]any
	for _, device := range []string{"RTX 3090", "RTX 4080"} {
		for _, prompt := range []int{512, 256, 6000} {
			questions = append(questions, map[string]any{"model": "Llama 3.1 8B", "device": device, "prompt_tokens": prompt})
		}
	}
	p := browsertest.Open(t, browsertest.Disk(built), "guides/index.html")
	expose(t, p, "Estimates", "lib/estimator.js")
	speeds := browsertest.Eval[[]float64](p, `async (questions) =>
		(await Promise.all(questions.map(Estimates.ask))).map(({prediction}) => prediction.decode_tps.value)`, questions)
	for i, q := range questions {
		text, _ := json.Marshal(q)
		c, _, _ := estimate.ReadQuestion(cat, text)
		if want, _ := predictor.Predict(c); speeds[i] != want.Decode.Value {
			t.Errorf("%v: the page gives %v, and Go %v", q, speeds[i], want.Decode.Value)
		}
	}

	const reason = "decode_tps is 85.0, against the established 120 tok/s for this setup, and only a newcomer says so"
	for file, want := range map[string]string{
		"runs/" + far + ".html": reason,
		"data/results.csv":      `,true,"` + reason + `",signer far,false`,
		"data/runs.json":        `"voice":"signer far","established":false,"unconfirmed":[{"result":1,"reason":"` + reason + `"}]`,
	} {
		if data, err := os.ReadFile(filepath.Join(built, file)); err != nil || !strings.Contains(string(data), want) {
			t.Errorf("%s lacks %q (%v)", file, want, err)
		}
	}
}

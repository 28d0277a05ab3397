package webtest

import (
	"os"
	"path/filepath"
	"testing"

	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/browsertest"
)

func TestPredictorPageAnswersAndKeepsItsState(t *testing.T) {
	p := openShipped(t, "predict/index.html?model=llama2:7b&quantization=q4_0&device=GeForce+RTX+3090")
	p.WantText("#measured", "162 tok/s at 0 in, 128 out")
	p.WantText("#decode-limit", "limited by memory bandwidth")
	p.WantText("#fit", "Fits")

	p.Choose("#model", "llama-3.3-70b")
	p.WantText("#refusal", "does not fit", "2 of these devices")
	if !browsertest.Eval[bool](p, `document.getElementById("speeds").hidden`) {
		t.Error("a setup that does not fit shows a speed")
	}
	p.Type("#count", "2")
	p.WantText("#caveats", "Several devices")
	decode := p.Text("#decode_tps")
	p.Reload()
	p.WantText("#decode_tps", decode)

	p.Type("#prompt", "-5")
	p.WantText("#prompt-error", "whole number")
	p.Type("#prompt", "0")
	p.Type("#output", "0")
	p.WantText("#prompt-error", "at least one token")

	p.Go("predict/index.html?device=M4+Max")
	p.WantText("#notice", "M4 Max (32-core GPU) or M4 Max (40-core GPU)")
}

func TestPredictorPageTakesAPastedConfigAndATypedDevice(t *testing.T) {
	config, err := os.ReadFile(filepath.Join(testkit.Root(t), "internal/catalog/hfconfig/testdata/gpt-oss-20b.json"))
	if err != nil {
		t.Fatal(err)
	}
	p := openShipped(t, "predict/index.html?model=other&device=other&memory_gb=16&quantization=MXFP4")
	p.Type("#config", "{nonsense")
	p.WantText("#config-error", "not a JSON object")
	p.Type("#config", string(config[:len(config)-1]))
	p.WantText("#fit", "Fits: 11.")
	p.WantText("#caveats", "judged by its shape", "others of its architecture")
	decode := p.Text("#decode_tps")
	p.Reload()
	p.WantText("#decode_tps", decode)
	wantNoSidewaysScroll(t, p)
	wantAccessible(t, p)
}

func TestAccuracyPageScoresBothWays(t *testing.T) {
	p := openShipped(t, "accuracy/index.html")
	p.WantText("#by-publisher", "Decode, dense", "Prefill, MoE")
	p.WantText("#by-device", "under concurrency")
	if misses := p.Texts("#misses tbody a"); len(misses) != 20 {
		t.Errorf("%d worst misses", len(misses))
	}
}

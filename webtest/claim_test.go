package webtest

import (
	"net/url"
	"testing"

	"speedsheet/internal/testkit/browsertest"
)

func TestClaimVerdicts(t *testing.T) {
	t.Parallel()
	p := openSite(t, siteWithDoubts(t))
	ask(p, "claim/index.html")
	const setup = "Llama 3.1 8B Q4_K_M on a 3090, "
	for claim, want := range map[string]string{
		setup + "124 output tokens per second":                            "124 tok/s is plausible.",
		setup + "decode 185 tok/s":                                        "higher than expected",
		setup + "decode 20 tok/s":                                         "believable, and lower than expected",
		setup + "1,000,000 tok/s with MTP":                                "is impossible",
		"a 3090 gives 120 tok/s and a 4090 gives 150 tok/s with Qwen3-8B": "No single speed",
	} {
		p.Type("#claim", claim)
		wantVerdict(p, want)
	}
	ask(p, "claim/index.html?model=Llama+3.1+8B&device=RTX+3090&quantization=Q4_K_M&runtime=llama.cpp&decode=120&prompt=512&output=128"+
		"&users=1&count=1&cache=cold&sampling=greedy&warmup=none&statistic=mean&samples=5")
	wantVerdict(p, "is plausible.")
	p.WantText("#answer", "all 10 items", "The nearest run", "decode 120 tok/s")

	// A correction outlives edits of the text and a reload, but not the next claim.
	const text = "Qwen3-8B at 70 tok/s on my M4 Max"
	ask(p, "claim/index.html?claim="+url.QueryEscape(text))
	wantVerdict(p, "Which machine is “M4 Max”?")
	p.Click("#verdict button")
	p.Reload()
	p.Wait(isAnswered)
	p.Do(`document.querySelector("#claim").focus()`)
	p.Do(`text => void document.querySelector("#claim").setSelectionRange(text.length, text.length)`, text)
	p.Press(", capped at 60 W")
	wantVerdict(p, "on M4 Max (")
	p.WantText("#read", "model Qwen3-8B", "(your correction)")
	p.WantText("#unread", "“60 W”")
	p.SetView(browsertest.View{Width: 375})
	wantSoundAnswer(t, p)
	wantAccessible(t, p)
	p.Click("#fields summary")
	p.Type("#users", "8")
	wantVerdict(p, "8 users")
	p.Type("#claim", "Qwen3-8B at 70 tok/s on my 4090")
	wantVerdict(p, "on RTX 4090", "1 user")
}

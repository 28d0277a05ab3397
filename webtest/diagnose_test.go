package webtest

import (
	"strings"
	"testing"

	"speedsheet/internal/testkit/audittest"
)

func TestDiagnosisOrdersCausesBySymptom(t *testing.T) {
	t.Parallel()
	s := audittest.New(t)
	s.Add("usual", audittest.Sample("lab", 120))
	s.Add("flagged", audittest.Sample("other", 9000))
	s.Withdraw("lab", s.Add("gone", audittest.Sample("lab", 11)), "", "offloaded")
	p := openSite(t, s)
	for _, c := range []struct{ query, verdict, cause string }{
		{"", "is normally 102 to 138 tok/s", ""},
		{"decode=105", "is normal.", ""},
		{"decode=150", "faster than normal", ""},
		{"decode=4000", "beyond the physical ceiling", ""},
		{"decode=11", "slower than normal", "Part of the model is running on the CPU"},
		{"decode=85", "slower than normal", "The context is deeper"},
		{"decode=4&model=llama-3.3-70b", "here it does not", "Part of the model is running on the CPU"},
		{"decode=30&prompt=8000&output=100", "slower than normal", "The clock includes the wait"},
		{"decode=120&wait=9", "Your 9.00 s is slower", "The model was still loading"},
		{"decode=120&wait=0.4", "slower than normal", "The prompt is longer"},
		{"decode=120&prefill=1500", "Your 1,500 tok/s is slower", "Prefill lacks compute"},
		{"decode=70&count=2", "slower than normal", "The link between the devices"},
		{"wait=30&users=8", "slower than normal", "Requests are queueing"},
		{"decode=120&tail=1", "is normal.", "Bursts"},
		{"start=1", "Enter your speed", "Cold starts"},
	} {
		t.Log(c.query)
		ask(p, "diagnose/index.html?device=rtx-3090&"+c.query)
		wantVerdict(p, c.verdict)
		if causes := strings.Join(p.Texts("#causes strong"), "; "); !strings.HasPrefix(causes, c.cause) || (causes == "") != (c.cause == "") {
			t.Errorf("%s: the causes are %q, want %q first", c.query, causes, c.cause)
		}
	}
}

package audit_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"speedsheet/internal/audit"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
)

// respellings are ways to write a run that its parser reads alike.
var respellings = [][2]string{
	{"", ""}, {"\n", "\r\n"}, {" = ", "="}, {" = ", "\t=\t"},
	{"= 135\n", "= 135.00 # tok/s\n"}, {"= 135\n", "= 1.35e2\n"}, {"= 135\n", "= 1_35\n"}, {"= 135\n", "= 0x87\n"}, {"= 135\n", "= +135\n"}, {"= 135\n", "= ' 135'\n"},
	{"decode_tps", `"decode_tps"`}, {"decode_tps", `'decode_tps'`}, {"decode_tps", `"d\u0065code_tps"`}, {"reproduces = \"", "reproduces = \" "},
	{`"RTX 3090"`, `'rtx-3090'`}, {`"RTX 3090"`, `"""RTX 3090"""`}, {`"RTX 3090"`, `" NVIDIA  GeForce RTX 3090"`}, {`"Llama 3.1 8B"`, `"llama3.1:8b-q4_K_M"`},
}

func TestNamedRunIsJudgedAsInTheWholeSite(t *testing.T) {
	cat := audittest.New(t).Catalog()
	rapid.Check(t, func(r *rapid.T) {
		s := audittest.New(t)
		var ids []string
		for i := range rapid.IntRange(2, 7).Draw(r, "runs") {
			signer := rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(r, "signer")
			made := sample(signer, rapid.SampledFrom([]float64{135, 135, 130, 128, 40}).Draw(r, "decode"))
			made.Hardware.Device = rapid.SampledFrom([]string{"RTX 3090", "RTX 3090", "RTX 3090", "RTX 4090"}).Draw(r, "device")
			if i > 0 && rapid.Bool().Draw(r, "reproduces") {
				made.Reproduces = rapid.SampledFrom(ids).Draw(r, "original")
			}
			spelling := rapid.SampledFrom(respellings).Draw(r, "spelling")
			ids = append(ids, s.AddBytes(signer, fmt.Sprint("run-", i), []byte(strings.ReplaceAll(string(run.Encode(made)), spelling[0], spelling[1]))))
			if i > 0 && rapid.IntRange(0, 4).Draw(r, "withdraws") == 0 {
				s.Withdraw("maintainers", ids[i-1], rapid.SampledFrom([]string{"", ids[i]}).Draw(r, "successor"), "A mistake.")
			}
		}
		all, _ := audit.Check(s.Files, cat, audit.Options{})
		for _, e := range all.Entries {
			for _, options := range []audit.Options{{Paths: []string{e.Path}}, {IDs: []string{e.ID}}} {
				part, err := audit.Check(s.Files, cat, options)
				if err != nil || part.Accepted() != nil {
					r.Fatalf("%v; a part of a site must give no set", err)
				}
				for _, named := range part.Entries {
					// Warnings may differ while the site is refused, since refused runs are nobody's peers.
					same := !all.OK() || reflect.DeepEqual(named.Problems, e.Problems) && reflect.DeepEqual(named.Answers(), e.Answers())
					if named.Path == e.Path && (!same || named.OK() != e.OK() || named.Status() != e.Status()) {
						r.Fatalf("%s alone: %v %v\nin the site: %v %v", e.Path, named.Problems, named.Answers(), e.Problems, e.Answers())
					}
				}
			}
		}
	})
}

func TestNamedPathsReportOnlyWhatLiesThere(t *testing.T) {
	s := audittest.New(t)
	s.Add("a", sample("lab", 135))
	s.Put("runs/lab/gone.toml"+run.BundleSuffix, nil)
	s.Put("runs/lab-2/b.toml", nil)
	s.Put("trust/signers/lab-2.toml", []byte("title = 1"))
	for path, lines := range map[string][]string{
		runPath: nil, bundlePath: nil,
		"runs/lab": {"runs/lab/gone.toml.sigstore.json error bundle.orphan"},
		"trust":    {"trust/signers/lab-2.toml error key.unknown"},
	} {
		want(t, s.Check(audit.Options{Paths: []string{path}}), lines...)
	}
	for _, options := range []audit.Options{{IDs: []string{"000000000000"}}, {Paths: []string{"runs/nobody"}}} {
		if _, err := audit.Check(s.Files, s.Catalog(), options); err == nil {
			t.Errorf("%+v names nothing, but passed", options)
		}
	}
}

package audit_test

import (
	"slices"
	"testing"

	"speedsheet/internal/audit"
	"speedsheet/internal/run"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/trust"
)

func TestWhoMayWithdraw(t *testing.T) {
	for signer, may := range map[string]bool{"lab": true, "maintainers": true, "rival": false} {
		s := audittest.New(t)
		id := s.Add("a", sample("lab", 135))
		s.Withdraw(signer, id, "", "The fan had stopped.")
		if !may {
			want(t, whole(s), "runs/rival/corrections/"+id+".toml error correction.authority")
			continue
		}
		set := s.Accepted()
		if e := set.Entries()[0]; e.Status() != audit.Withdrawn || len(set.Current()) != 0 || set.Corrections()[0].Target != e {
			t.Errorf("by %s: the run is %s", signer, e.Status())
		}
	}
}

func TestSuccessorMayRepeatTheFigures(t *testing.T) {
	s := audittest.New(t)
	old := s.Add("a", sample("lab", 135))
	fuller := sample("lab", 135)
	fuller.Notes = "Power-limited to 280 W."
	s.Withdraw("lab", old, s.Add("b", fuller), "It left out the power limit.")
	entries := s.Accepted().Entries()
	if entries[0].Status() != audit.Superseded || entries[0].Successor() != entries[1] || entries[1].Supersedes[0] != entries[0] || entries[1].IsFlagged(0) {
		t.Errorf("the old run is %s, and the new one %s", entries[0].Status(), entries[1].Status())
	}
}

func TestNoteMustBeSignedAndHaveItsRun(t *testing.T) {
	s := audittest.New(t)
	id := s.Add("a", sample("lab", 135))
	s.Withdraw("lab", id, "", "The fan had stopped.")
	note := "runs/lab/corrections/" + id + ".toml"
	bundle := s.Files[note+run.BundleSuffix]
	delete(s.Files, note+run.BundleSuffix)
	report := whole(s)
	if want(t, report, note+" error signature.missing"); report.Entries[0].Status() != audit.Current {
		t.Error("an unsigned note withdrew a run")
	}
	s.Files[note+run.BundleSuffix] = bundle
	s.Add("a", sample("lab", 136))
	want(t, whole(s), note+" error correction.target")
}

func TestRevocation(t *testing.T) {
	s := audittest.New(t)
	s.Add("a", sample("lab", 135))
	kept := s.Add("kept", sample("lab", 130))
	s.Withdraw("lab", kept, "", "Written by the thief.")
	s.Revoke("lab", "The laptop was stolen.", kept)
	want(t, whole(s), "runs/lab/corrections/"+kept+".toml warning signature.revoked", runPath+" warning signature.revoked")
	set := s.Accepted()
	if current := set.Current(); len(current) != 1 || current[0].ID != kept || set.Entries()[0].Status() != audit.Withdrawn || len(set.Corrections()) != 0 {
		t.Errorf("%d runs stand; only the kept one should", len(current))
	}
}

func TestReproductions(t *testing.T) {
	for name, c := range map[string]struct {
		signer string
		decode float64
		change func(*audittest.Site, *run.Run)
		want   string
	}{
		"agrees":         {"other", 130, nil, "reproduced"},
		"differs":        {"other", 100, nil, "disputed"},
		"same signer":    {"lab", 130, nil, ""},
		"other device":   {"other", 100, func(_ *audittest.Site, r *run.Run) { r.Hardware.Device = "RTX 4090" }, ""},
		"other workload": {"other", 100, func(_ *audittest.Site, r *run.Run) { r.Results[0].ContextDepth = 30000; r.Results[0].PrefillTPS = 0 }, ""},
		"other spelling": {"other", 130, func(_ *audittest.Site, r *run.Run) { r.Hardware.Device = "rtx-3090" }, "reproduced"},
		"revoked":        {"other", 100, func(s *audittest.Site, _ *run.Run) { s.Key("other"); s.Revoke("other", "Stolen.") }, ""},
		"same key": {"other", 130, func(s *audittest.Site, _ *run.Run) {
			s.Put(trust.SignerPath("lab"), trust.AppendKey(s.Files[trust.SignerPath("lab")].Data, s.Key("other").Public))
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := audittest.New(t)
			repeat := sample(c.signer, c.decode)
			if repeat.Reproduces = s.Add("a", sample("lab", 135)); c.change != nil {
				c.change(s, repeat)
			}
			s.Add("b", repeat)
			original := s.Accepted().Entries()[0]
			if got := original.Reproducibility(); got != c.want || (original.Reproductions[0].Uncounted == "") != (c.want != "") {
				t.Errorf("got %q, uncounted as %q; want %q", got, original.Reproductions[0].Uncounted, c.want)
			}
		})
	}
}

func TestEachReproducingSignerCountsOnce(t *testing.T) {
	s := audittest.New(t)
	id := s.Add("a", sample("lab", 135))
	for name, r := range map[string]*run.Run{"b": sample("one", 130), "c": sample("one", 131), "d": sample("two", 90)} {
		r.Reproduces = id
		s.Add(name, r)
	}
	original := s.Accepted().Entries()[0]
	if agreeing, disputing := original.Reproduced(); !slices.Equal(agreeing, []string{"one"}) || !slices.Equal(disputing, []string{"two"}) || original.Reproducibility() != "disputed" {
		t.Errorf("agreeing %q, disputing %q", agreeing, disputing)
	}
}

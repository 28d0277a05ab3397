package importer

import (
	"testing"

	"speedsheet/internal/run"
)

func TestRAMIsReadOnlyWhereAHostPlainlyStatesIt(t *testing.T) {
	for host, want := range map[string]float64{
		"laptop, 64 GB RAM": 64, "128 GB": 128, "Core i5-7600K, 2 x 8 GB DDR4-3000": 16, "Core i5, 64 GB DDR5-6000, dual channel": 64,
		"EPYC 7713, 8 x DDR4-2933": 0, "RTX 3090 24 GB": 0, "512 GB SSD": 0, "32 GB, 512 GB": 0, "": 0,
	} {
		if got := statedRAM(host); got != want {
			t.Errorf("%q gives %v", host, got)
		}
	}
}

func TestCitedRowsKeepTheirPowerAndTheirTotals(t *testing.T) {
	sources, err := ReadSources("sources.csv", []byte("source,publisher,url\ns,P,https://example.org\n"))
	if err != nil {
		t.Fatal(err)
	}
	imported, err := ReadCitations([]byte(`source,concurrency,decode_tps,tpot_ms,aggregate_tps,power_w,note
s,1,50,20,,200,limit 220 W a card
s,4,40,,160,210,llama-batched-bench; limit 220 W a card
s,4,40,,160,210,llama-batched-bench; limit 220 W a card
s,4,45,,170,300,limit 320 W a card
`), sources)
	if err != nil || len(imported.Drafts) != 2 || len(imported.Warnings) != 2 {
		t.Fatalf("got %+v, %v", imported, err)
	}
	low, high := imported.Drafts[0].Run, imported.Drafts[1].Run
	if one, four := low.Results[0], low.Results[1]; low.Hardware.PowerLimitW != 220 || low.Hardware.PowerWatts != 0 || four.PowerWatts != 210 ||
		!one.IsDerived(run.Decode) || four.IsDerived(run.Decode) || four.AggregateTPS != 0 || four.DecodeAggregateTPS != 160 {
		t.Errorf("got %s", run.Encode(&low))
	}
	if high.Hardware.PowerLimitW != 320 || high.Hardware.PowerWatts != 300 || high.Results[0].AggregateTPS != 170 {
		t.Errorf("got %s", run.Encode(&high))
	}
}

func TestACitedRowNamesItsOtherCardsAndItsDraftLength(t *testing.T) {
	sources, _ := ReadSources("sources.csv", []byte("source,publisher,url\ns,P,https://example.org\n"))
	imported, err := ReadCitations([]byte("source,device,second_device,speculative,draft_tokens,decode_tps\ns,rtx-3090,rtx-3060,MTP,2,50\n"), sources)
	if err != nil {
		t.Fatal(err)
	}
	if r := imported.Drafts[0].Run; r.Hardware.Device != "rtx-3090 + rtx-3060" || r.Runtime.Speculative != "MTP-2" {
		t.Errorf("got %s", run.Encode(&r))
	}
}

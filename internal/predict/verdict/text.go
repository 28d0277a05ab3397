package verdict

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/predict"
	"speedsheet/internal/run"
)

var phases = map[run.Metric]string{run.Decode: "decode", run.Prefill: "prefill"}

// Text words the verdict for a terminal, with a link below the site's address and lines for a forum.
func (v *Verdict) Text(siteURL string) string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	if v.Standing == "" {
		say("No verdict: %s.", v.Why)
	} else {
		say("Verdict: %s for %s.", v.Standing, v.config.Title())
		for _, f := range v.Findings {
			if f.Expected != nil {
				say("  %s %s tok/s is %s: expected %s, and %s to %s is normal", phases[f.Metric], numfmt.Text(f.Value), f.Standing, f.Expected.Text, rough(f.Low), rough(f.High))
				say("    %s", f.grounds())
			}
		}
	}
	if v.Cause.Reason != "" {
		say("Likeliest cause: %s.", v.Cause.Reason)
	}
	if v.Cause.Try != "" {
		say("Try: %s", v.Cause.Try)
	}
	if len(v.Findings) == 0 || v.run.Model.Name == "" && v.run.Hardware.Device == "" {
		return text.String()
	}
	link := v.Link(siteURL)
	if link != "" {
		say("On the site: %s", link)
	}
	say("\nTo paste in a forum:\n")
	for _, line := range v.forumLines() {
		say("    %s", line)
	}
	if link != "" {
		say("    %s", link)
	}
	return text.String()
}

func rough(value float64) string {
	if value = numfmt.Round(value, 2); value < 10 {
		return numfmt.Exact(value)
	}
	return numfmt.Count(value)
}

// grounds names the peers behind a finding.
func (f *Finding) grounds() string {
	var peers []string
	for _, peer := range f.prediction.Measured {
		if reading := map[run.Metric]*predict.Reading{run.Decode: peer.Decode, run.Prefill: peer.Prefill}[f.Metric]; reading != nil {
			peers = append(peers, fmt.Sprintf("%s (%s, run %s)", reading.Text, peer.Publisher, reading.Run))
		}
	}
	switch {
	case f.prediction.Offload != nil:
		return "it does not fit on the card, so this is for the best split, " + f.prediction.Offload.Flag
	case peers == nil:
		return "no peer has measured this very setup, so this is an estimate"
	}
	return "peers: " + strings.Join(peers, "; ")
}

func (v *Verdict) forumLines() []string {
	r := v.run
	device := cmp.Or(r.Hardware.Device, "an unnamed device")
	if r.Hardware.Count > 1 {
		device = fmt.Sprintf("%d × %s", r.Hardware.Count, device)
	}
	setup := []string{strings.TrimSpace(cmp.Or(r.Runtime.Name, "an unnamed runtime") + " " + r.Runtime.Version + " " + r.Runtime.Backend)}
	lines := []string{
		strings.TrimSpace(cmp.Or(r.Model.Name, "An unnamed model")+" "+r.Model.Quantization) + " on " + device,
		strings.Join(append(setup, v.config.Variants...), ", "),
	}
	for _, f := range v.Findings {
		result := &r.Results[f.index]
		line := fmt.Sprintf("%s %s tok/s at %s in, %s out", phases[f.Metric], numfmt.Text(f.Value), numfmt.Count(result.PromptTokens), numfmt.Count(result.OutputTokens))
		if result.ContextDepth > 0 {
			line += ", depth " + numfmt.Count(float64(result.ContextDepth))
		}
		if result.Concurrency > 1 {
			line += fmt.Sprintf(", %d users", result.Concurrency)
		}
		if f.Expected != nil {
			line += fmt.Sprintf(": %s, expected %s", f.Standing, f.Expected.Text)
		}
		lines = append(lines, line)
	}
	return lines
}

// Link opens the figures on the page "Why is mine slower?". It is empty if that page can't name the setup.
func (v *Verdict) Link(siteURL string) string {
	c := v.config
	if len(v.Findings) == 0 || c.ModelFacts == nil || c.DeviceFacts == nil {
		return ""
	}
	query := url.Values{"model": {c.ModelFacts.ID}, "device": {c.DeviceFacts.ID}}
	number := func(name string, value, least float64) {
		if value >= least {
			query.Set(name, strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
	if c.QuantizationFacts != nil {
		query.Set("quantization", c.QuantizationFacts.ID)
	}
	if v.run.Runtime.Name != "" {
		query.Set("runtime", c.Runtime.Label)
	}
	number("count", float64(c.Count), 2)
	if c.MemoryGB != c.DeviceFacts.MemoryGB {
		number("memory", c.MemoryGB, 1)
	}
	// The page has one workload: the first finding's, with prefill's prompt.
	first := &v.run.Results[v.Findings[0].index]
	number("output", math.Round(first.OutputTokens), 2)
	number("depth", float64(first.ContextDepth), 1)
	number("users", float64(first.Concurrency), 2)
	for _, f := range v.Findings {
		number(phases[f.Metric], numfmt.Round(f.Value, 4), 0)
		number("prompt", math.Round(v.run.Results[f.index].PromptTokens), 1)
	}
	return siteURL + "diagnose/index.html?" + query.Encode()
}

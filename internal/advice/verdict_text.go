package advice

import (
	"cmp"
	"fmt"
	"strings"

	"speedsheet/internal/estimate"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/run"
)

// terminalWords are the verdicts as bench and import word them.
var terminalWords = map[string]string{"normal": "normal", "slower": "slow", "faster": "fast", "impossible": "impossible"}

// Text words a verdict for a terminal, with a link below the site's address and lines for a forum. With an obstacle, checked is nil.
func (s *Statement) Text(checked *Checked, siteURL string) string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	remarks := map[string]string{}
	switch {
	case checked == nil:
		say("No verdict: %s.", s.Obstacle)
	case checked.Prediction == nil:
		say("No verdict: the site has no estimate for this setup.")
	case terminalWords[checked.Verdict] == "":
		say("No verdict: the site has no estimate for this setup. %s", checked.Prediction.Basis)
	default:
		say("Verdict: %s for %s.", terminalWords[checked.Verdict], s.config.Title())
		for _, f := range checked.Findings {
			if f.Range != nil {
				say("  %s %s tok/s is %s: expected %s, and %s to %s is normal", f.Metric, numfmt.Text(f.Value), terminalWords[f.Verdict], f.Range.Text, rough(f.Low), rough(f.High))
				say("    %s", checked.grounds(f.Metric))
				remarks[f.Metric] = fmt.Sprintf(": %s, expected %s", terminalWords[f.Verdict], f.Range.Text)
			}
		}
		if len(checked.Causes) > 0 {
			c := checked.Causes[0]
			say("%s", strings.TrimSpace("Likeliest cause: "+strings.ToLower(c.Cause[:1])+c.Cause[1:]+". "+c.Why))
			say("Test: %s", c.Test)
			say("Try: %s", c.Advice)
		}
	}
	if len(s.results) == 0 || s.run.Model.Name == "" && s.run.Hardware.Device == "" {
		return text.String()
	}
	link := s.Link(siteURL)
	if link != "" {
		say("On the site: %s", link)
	}
	say("\nTo paste in a forum:\n")
	for _, line := range append(s.forumLines(remarks), link) {
		say("    %s", line)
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
func (c *Checked) grounds(metric string) string {
	var peers []string
	for _, peer := range c.Prediction.Measured {
		if reading := map[string]*estimate.Reading{"decode": peer.Decode, "prefill": peer.Prefill}[metric]; reading != nil {
			peers = append(peers, fmt.Sprintf("%s (%s, run %s)", reading.Text, peer.Publisher, reading.Run))
		}
	}
	switch {
	case c.Prediction.Offload != nil:
		return "it does not fit on the card, so this is for the best split, " + c.Prediction.Offload.Flag
	case peers == nil:
		return "no peer has measured this very setup lately, so this is an estimate"
	}
	return "peers: " + strings.Join(peers, "; ")
}

func (s *Statement) forumLines(remarks map[string]string) []string {
	r := s.run
	device := cmp.Or(r.Hardware.Device, "an unnamed device")
	if r.Hardware.Count > 1 {
		device = fmt.Sprintf("%d × %s", r.Hardware.Count, device)
	}
	setup := []string{strings.TrimSpace(cmp.Or(r.Runtime.Name, "an unnamed runtime") + " " + r.Runtime.Version + " " + r.Runtime.Backend)}
	lines := []string{
		strings.TrimSpace(cmp.Or(r.Model.Name, "An unnamed model")+" "+r.Model.Quantization) + " on " + device,
		strings.Join(append(setup, s.config.Variants...), ", "),
	}
	for _, metric := range []run.Metric{run.Decode, run.Prefill} {
		if result := s.results[metric]; result != nil {
			lines = append(lines, fmt.Sprintf("%s %s tok/s at %s%s", metricNames[metric], numfmt.Text(result.Value(metric)), estimate.RequestsOf(r, result).Workload(), remarks[metricNames[metric]]))
		}
	}
	return lines
}

package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"speedsheet/internal/audit"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
)

// The object that verify --json prints. Its names are public interface.
type (
	verifyJSON struct {
		OK    bool       `json:"ok"`
		Runs  []runJSON  `json:"runs"`
		Files []fileJSON `json:"files,omitempty"` // other files with problems
		Error string     `json:"error,omitempty"` // why nothing could be judged
	}
	runJSON struct {
		Path        string            `json:"path"`
		ID          string            `json:"id"`
		Signer      string            `json:"signer"`
		Signature   audit.Verdict     `json:"signature"`
		OK          bool              `json:"ok"`
		Problems    []problem.Problem `json:"problems"`
		Status      audit.Status      `json:"status,omitempty"` // left out while the run is current
		Unconfirmed []config.Doubt    `json:"unconfirmed,omitempty"`
		Verdicts    []audit.Answer    `json:"verdicts,omitempty"`
	}
	fileJSON struct {
		Path     string            `json:"path"`
		OK       bool              `json:"ok"`
		Problems []problem.Problem `json:"problems"`
	}
)

func printJSON(out io.Writer, report *audit.Report, withVerdicts bool) error {
	object := verifyJSON{OK: report.OK(), Runs: make([]runJSON, len(report.Entries))}
	for i, e := range report.Entries {
		r := runJSON{Path: e.Path, ID: e.ID, Signer: e.Folder, Signature: e.Verdict, OK: e.OK(), Problems: append([]problem.Problem{}, e.Problems...)}
		if status := e.Status(); status != audit.Current {
			r.Status = status
		}
		r.Unconfirmed = e.Doubts()
		if withVerdicts {
			r.Verdicts = e.Answers()
		}
		object.Runs[i] = r
	}
	for _, file := range report.Others {
		object.Files = append(object.Files, fileJSON{file.File, !problem.Refused(file.Problems), file.Problems})
	}
	return encodeJSON(out, object)
}

func encodeJSON(out io.Writer, object verifyJSON) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object)
}

// printVerdicts ends a report for people: each run's six verdicts if they are
// wanted, then the tally.
func printVerdicts(out io.Writer, report *audit.Report, oneByOne bool) {
	line := func(format string, args ...any) { fmt.Fprintln(out, problem.Plain(fmt.Sprintf(format, args...))) }
	if oneByOne && len(report.Entries) > 0 {
		if len(report.Findings()) > 0 {
			line("")
		}
		for _, e := range report.Entries {
			line("Run %s, %s", e.ID, e.Path)
			if e.Config != nil {
				line("%s", e.Config.Title())
			}
			for _, c := range e.Corrections {
				line("%s", describeCorrection(c))
			}
			for _, answer := range e.Answers() {
				line("  %-33s %-11s  %s", answer.Question+":", answer.Value, answer.Detail)
			}
			if e.Downloaded && e.Status() == audit.Current {
				line("  Whether the run has been withdrawn since shows on its page, and in the site's source.")
			}
			line("")
		}
		fmt.Fprintf(out, "%s\n\n", audit.NotProven)
	}
	line("%s", tally(report))
}

func describeCorrection(c *audit.Correction) string {
	text := fmt.Sprintf("Withdrawn by %s on %s", c.Signer, c.Date)
	if c.SupersededBy != "" {
		text += fmt.Sprintf(", and superseded by run %.12s", c.SupersededBy)
	}
	return text + ": " + c.Reason
}

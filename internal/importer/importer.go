// Package importer reads the output of benchmark tools into draft runs, and
// reads it again for the audit. Each tool has one file, which declares a
// format and maps the tool's figures by their formulas, never by their names.
//
// A fact that the output does not state stays missing. Signed runs are checked
// against these readers for ever, so a reader that is mended keeps its first
// reading too (mended.go): testdata/frozen holds it to that.
package importer

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// Limits of an import.
const (
	MaxInputBytes    = 64 << 20
	MaxEvidenceBytes = 16 << 20
	MaxRuns          = 2000
	maxResults       = 20_000
)

// Import is what one file holds.
type Import struct {
	Tool        string // of the first draft
	Drafts      []*Draft
	Warnings    []string
	InputSHA256 string // of the whole output
	Evidence    []byte // what was read of the output; nil if no draft is measured
}

// Draft is a run that may still lack required facts.
type Draft struct {
	Run run.Run
	// Suggestions holds, by key, what the file hints at but does not state.
	Suggestions map[string][]string

	doubts      []doubt
	openColumns bool
}

// format reads one tool's output, through either or both of its functions.
type format struct {
	name  string // as evidence.tool states it
	title string // in the list of formats

	// record is offered each JSON object in the file, outermost first, and
	// reports whether it was the tool's.
	record func(*reading, object) bool
	// marks are keys by which a record that is cut off is known as the tool's.
	marks []string
	// readsCutRecords says that record can use the whole items of such a record.
	readsCutRecords bool

	// timesAServer says that a server's command above the figures is of the same program.
	// That holds for any client too.
	timesAServer bool

	// text looks through the whole file for the tool's tables or lines.
	text func(*reading)
}

// formats is every reader, in the order in which they try a file. Evidence names
// its runs by their place in that order, so it is never changed.
var formats = []*format{
	&aiperfFormat,
	&genAIPerfFormat,
	&guideLLMFormat,
	&inferenceXFormat,
	&batchedBenchFormat,
	&llamaBenchFormat,
	&llamaBenchyFormat,
	&llmSpeedFormat,
	&llmPerfFormat,
	&mlxFormat,
	&ollamaFormat,
	&sglangFormat,
	&timingRecordFormat,
	&spreadsheetFormat,
	&vllmFormat,
	&koboldFormat,
	&trtllmFormat,
	&llamaTimingsFormat,
	&omlxFormat,
}

// formats returns the readers that a version had.
func (v rules) formats() []*format {
	if v.lacksLaterFormats {
		return formats[:slices.Index(formats, &vllmFormat)+1]
	}
	return formats
}

// Formats lists what Read understands, one tool a line.
func Formats() string {
	var lines []string
	for _, f := range formats {
		lines = append(lines, "  "+f.title)
	}
	return strings.Join(lines, "\n")
}

// Read recognises a tool's output by its content.
func Read(data []byte) (*Import, error) {
	if len(data) > MaxInputBytes {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB; split it", MaxInputBytes>>20)
	}
	in, err := read(data)
	if err != nil {
		return nil, err
	}
	imported := &Import{Tool: in.drafts[0].Run.Evidence.Tool, Drafts: in.drafts, Warnings: in.warnings, InputSHA256: fmt.Sprintf("%x", sha256.Sum256(data))}
	if slices.ContainsFunc(in.drafts, (*Draft).isMeasured) {
		evidence := in.evidence()
		if len(evidence) > MaxEvidenceBytes {
			return nil, fmt.Errorf("the evidence would be larger than the limit of %d MiB; import fewer benchmarks at once", MaxEvidenceBytes>>20)
		}
		imported.Evidence = []byte(evidence)
	}
	// The measured runs are taken from the evidence, so that they hold no more than it does.
	fromEvidence := todaysRules.sources(imported.Evidence).drafts
	for _, d := range imported.Drafts {
		if d.isMeasured() && len(fromEvidence) > 0 {
			d.Run, fromEvidence = fromEvidence[0].Run, fromEvidence[1:]
		}
		d.Run = published(d.Run)
	}
	return imported, nil
}

func (d *Draft) isMeasured() bool { return d.Run.Evidence.Kind == run.Measured }

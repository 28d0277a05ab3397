// Package draft takes what the importer read to files in a signer's folder: it
// adds the facts that the contributor gives, asks for those still missing,
// checks the result as the audit will, and stores it with its evidence. It
// never overwrites a file, and never stores the same measurement twice.
package draft

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/importer"
	"speedsheet/internal/run"
)

// Draft is one run on its way to a file.
type Draft struct {
	importer.Draft
	Source string // the file that it came from, for messages
	Number int    // among that file's runs, from 1

	evidence *evidence // nil unless the run is measured
	// identity is a digest of the run as it was read, before any fact was added.
	identity string
	// inputSHA256 finds a stored run whose evidence is the whole output, as earlier releases kept it.
	inputSHA256 string
}

// evidence is shared by the drafts of one file.
type evidence struct {
	data   []byte
	parsed func() *importer.Evidence // reads it when first needed
}

// From returns the drafts of one imported file.
func From(source string, imported *importer.Import) []*Draft {
	shared := &evidence{imported.Evidence, sync.OnceValue(func() *importer.Evidence { return importer.ReadEvidence(imported.Evidence) })}
	digest := hexDigest(imported.Evidence)
	extension := ".txt"
	if json.Valid(imported.Evidence) {
		extension = ".json"
	}
	var drafts []*Draft
	for i, read := range imported.Drafts {
		d := &Draft{Draft: *read, Source: source, Number: i + 1, inputSHA256: imported.InputSHA256}
		measurement := d.Run
		measurement.Evidence = run.Evidence{}
		d.identity = hexDigest(run.Encode(&measurement))[:10]
		if d.Run.Evidence.Kind == run.Measured {
			d.evidence = shared
			d.Run.Evidence.SHA256 = digest
			d.Run.Evidence.File = "evidence/" + imported.Tool + "-" + digest[:12] + extension
		}
		drafts = append(drafts, d)
	}
	return drafts
}

func hexDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// fileName is plain on every disk, and ends in the draft's identity.
func (d *Draft) fileName() string {
	const maxStem = 80
	name := strings.ToLower(d.Run.Evidence.Source + " " + path.Base(d.Run.Model.Name) + " " + d.Run.Model.Quantization + " " + d.Run.Hardware.Device)
	stem := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	return strings.TrimPrefix(strings.TrimSuffix(stem[:min(len(stem), maxStem)], "-")+"-"+d.identity+".toml", "-")
}

// Label names the draft in a message.
func (d *Draft) Label() string { return fmt.Sprintf("%s, run %d", d.Source, d.Number) }

// Preview writes the drafts as one JSON object, under the run format's names.
func Preview(out io.Writer, tool string, warnings []string, drafts []*Draft) error {
	preview := struct {
		Tool     string            `json:"tool"`
		Warnings []string          `json:"warnings"`
		Runs     []json.RawMessage `json:"runs"`
	}{tool, append([]string{}, warnings...), []json.RawMessage{}}
	for _, d := range drafts {
		stated, err := json.Marshal(d.Run)
		if err != nil {
			return err
		}
		missing, err := json.Marshal(append([]string{}, d.Run.Missing()...))
		if err != nil {
			return err
		}
		preview.Runs = append(preview.Runs, slices.Concat(stated[:len(stated)-1], []byte(`,"missing":`), missing, []byte("}")))
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(preview)
}

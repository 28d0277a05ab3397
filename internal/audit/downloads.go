package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path"
	"strings"

	"speedsheet/internal/audit/plausible"
	"speedsheet/internal/catalog"
	"speedsheet/internal/importer"
	"speedsheet/internal/parallel"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/run/correction"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

// Download is a file outside any site folder, such as one saved from a run's page.
type Download struct {
	Name  string // as its owner calls it
	Files fs.FS  // reaches its neighbours too, up to the folder above its own
	Path  string
}

// Authority is what downloads are judged by: a key, or else a folder. The zero
// Authority knows no signer.
type Authority struct {
	Key *trust.PublicKey

	// Folder holds signers' files at its top, and Root is the trusted root's file.
	Folder fs.FS
	Root   []byte
}

// EvidenceAddress returns where a built site publishes a run's raw output. The
// ending keeps a host from serving it as a page.
func EvidenceAddress(r *run.Run) string { return evidenceDir + "/" + r.Evidence.SHA256 + ".txt" }

// CheckDownloads judges each run by itself, at a cost that depends on no site's
// size. Bundles, evidence and notes are found beside a run as a site lays them
// out, and bundles and evidence also by content among the extras.
func CheckDownloads(runs, extras []Download, by Authority, cat *catalog.Catalog) *Report {
	d := &downloads{gate: newGate(cat), judges: newJudges(by), extras: extras}
	report := &Report{Entries: make([]*Entry, len(runs))}
	notes := make([][]*Correction, len(runs))
	parallel.Times(len(runs), func(i int) { report.Entries[i], notes[i] = d.check(runs[i]) })
	report.Others = d.judges.findings()
	for i := range notes {
		for _, c := range notes[i] {
			if len(c.Problems) > 0 {
				report.Others = append(report.Others, problem.FileError{File: c.Path, Problems: c.Problems})
			}
		}
	}
	return report
}

type downloads struct {
	*gate
	judges *judges
	extras []Download
}

func (d *downloads) check(at Download) (*Entry, []*Correction) {
	e := d.parse(d.readSigned(at))
	e.Downloaded = true
	if e.Revoked() {
		// No site has accepted this file, so it may well be the thief's.
		for i := range e.Problems {
			if e.Problems[i].Rule == RuleRevoked {
				e.Problems[i].Severity = problem.Error
			}
		}
	}
	if e.Config == nil {
		return e, nil
	}
	e.add(plausible.CheckRun(&e.Resolved)...)
	d.checkEvidence(e, at)
	notes := d.applyNotes(e, at)
	tomlfile.Sorted(e.Problems)
	return e, notes
}

// readSigned takes the signer from the file, since no folder names one.
func (d *downloads) readSigned(at Download) File {
	f := File{Path: at.Name, Verdict: Missing}
	if f.Bytes, f.Problems = at.read(at.Path, tomlfile.MaxBytes); f.Bytes == nil {
		return f
	}
	f.Digest = sha256.Sum256(f.Bytes)
	if bundle := at.Path + run.BundleSuffix; at.has(bundle) {
		var unreadable []problem.Problem
		f.Verdict = Invalid
		f.Bundle, unreadable = at.read(bundle, trust.MaxBundleBytes)
		f.addBundleFaults(unreadable)
	} else if f.Bundle = d.bundleAmongExtras(f.Digest); f.Bundle != nil {
		f.Verdict = Invalid
	}
	var stated struct {
		Signer string `toml:"signer"`
	}
	tomlfile.Decode(f.Bytes, &stated) // the full reading reports the problems
	f.Folder = strings.ToLower(stated.Signer)
	signer, unknown := d.judges.signer(f.Folder)
	f.add(unknown...)
	f.judge(signer, d.judges.root)
	return f
}

// bundleAmongExtras prefers a bundle for these bytes, and else takes any, so
// that an edited file is called edited and not unsigned.
func (d *downloads) bundleAmongExtras(digest [sha256.Size]byte) (found []byte) {
	for _, extra := range d.extras {
		data, _ := extra.read(extra.Path, trust.MaxBundleBytes) // what cannot be read is no bundle
		if bundle, _ := trust.ParseBundle(data); bundle != nil && bundle.Covers(digest) {
			return data
		} else if bundle != nil {
			found = data
		}
	}
	return found
}

func (d *downloads) checkEvidence(e *Entry, at Download) {
	if e.Evidence.File == "" {
		return
	}
	for _, extra := range d.extras {
		data, _ := extra.read(extra.Path, importer.MaxEvidenceBytes) // what cannot be read is not the evidence
		if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) == e.Evidence.SHA256 {
			judgeEvidence(extra.Name, data, []*Entry{e})
			return
		}
	}
	published, stored := EvidenceAddress(e.Run), path.Base(strings.ReplaceAll(e.Evidence.File, `\`, "/"))
	for _, name := range []string{path.Base(published), "../" + published, published, stored, evidenceDir + "/" + stored} {
		if near := path.Join(path.Dir(at.Path), name); at.has(near) {
			data, unreadable := at.read(near, importer.MaxEvidenceBytes)
			if e.addEvidenceFaults(name, unreadable); unreadable == nil {
				judgeEvidence(name, data, []*Entry{e})
			}
			return
		}
	}
	e.add(problem.Warningf(RuleEvidenceAbsent, "evidence.file", "no file with the evidence's digest was given or lies beside the run, so no figure was recomputed").
		Hintf("download the evidence from the run's page, and name it on the command line too"))
}

// RuleEvidenceAbsent marks a download whose evidence was not downloaded with it.
const RuleEvidenceAbsent = "evidence.absent"

// applyNotes looks for the run's notes where a built site has them.
func (d *downloads) applyNotes(e *Entry, at Download) (notes []*Correction) {
	folder, err := fs.Sub(at.Files, path.Join(path.Dir(at.Path), "..", correction.Dir))
	if err != nil {
		return nil
	}
	names, _ := fs.Glob(folder, e.ID+"-*.toml") // the pattern is well formed
	for _, name := range names {
		c := parseNote(d.readSigned(Download{Name: correction.Dir + "/" + name, Files: folder, Path: name}))
		if notes = append(notes, c); c.Note == nil || c.SignedBy == nil || c.Revoked() || c.Withdraws != e.SHA256() {
			continue
		}
		if c.add(MayCorrect(c.SignedBy, e)...); c.OK() {
			c.Target, e.Corrections = e, append(e.Corrections, c)
		}
	}
	sortNotes(e.Corrections)
	return notes
}

func (d Download) has(path string) bool {
	_, err := fs.Stat(d.Files, path)
	return err == nil
}

// read follows links, since the files are their reader's own, but never opens a pipe.
func (d Download) read(path string, limit int) ([]byte, []problem.Problem) {
	if info, err := fs.Stat(d.Files, path); err == nil && !info.Mode().IsRegular() {
		return nil, []problem.Problem{irregular(info.Mode())}
	}
	return readFile(d.Files, path, limit)
}

package draft

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"speedsheet/internal/files"
	"speedsheet/internal/importer"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
	"speedsheet/internal/trust"
)

// Folder is a signer's folder of runs.
type Folder struct {
	dir, signer string
	key         *trust.PrivateKey // nil to leave runs unsigned
	stored      map[string]Stored // by identity, and by evidence and part
	alike       map[string]Stored // by roundedFigures
	cited       map[string]Stored // by citationKeys
}

// Stored is a run file in the folder.
type Stored struct {
	Path string
	data []byte
}

// OpenFolder notes what the signer's folder in a site holds already.
func OpenFolder(siteDir, signer string, key *trust.PrivateKey) (*Folder, error) {
	f := &Folder{dir: filepath.Join(siteDir, "runs", signer), signer: signer, key: key, stored: map[string]Stored{}, alike: map[string]Stored{}, cited: map[string]Stored{}}
	for _, dir := range []string{filepath.Dir(f.dir), f.dir, filepath.Join(f.dir, "evidence")} {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is a link or a file, where a folder must be; remove it", dir)
		}
	}
	entries, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		stem, isRun := strings.CutSuffix(entry.Name(), ".toml")
		if info, err := entry.Info(); !isRun || err != nil || !info.Mode().IsRegular() || info.Size() > tomlfile.MaxBytes {
			continue
		}
		file := Stored{Path: filepath.Join(f.dir, entry.Name())}
		if file.data, err = os.ReadFile(file.Path); err != nil {
			return nil, err
		}
		f.stored[stem[strings.LastIndexByte(stem, '-')+1:]] = file
		if r, _ := run.Parse(file.data); r != nil {
			f.stored[measurementKey(r)], f.alike[roundedFigures(r)] = file, file
			for _, key := range citationKeys(r) {
				f.cited[key] = file
			}
		}
	}
	return f, nil
}

// measurementKey finds a run again after its file was renamed.
func measurementKey(r *run.Run) string {
	if r.Evidence.SHA256 != "" {
		return fmt.Sprint(r.Evidence.SHA256, " ", r.Evidence.Part)
	}
	return hexDigest(run.Encode(&run.Run{Date: r.Date, Model: r.Model, Hardware: run.Hardware{Device: r.Hardware.Device}, Runtime: r.Runtime, Results: r.Results}))
}

// Find returns the file that holds the draft's measurement already.
func (f *Folder) Find(d *Draft) (Stored, bool) {
	if file, ok := f.stored[d.identity]; ok {
		return file, true
	}
	if d.Run.Evidence.Kind == run.Cited {
		return f.findCited(d)
	}
	file, ok := f.stored[measurementKey(&d.Run)]
	if !ok {
		file, ok = f.stored[fmt.Sprint(d.inputSHA256, " ", d.Run.Evidence.Part)]
	}
	return file, ok && !f.isMisread(file)
}

// isMisread reports whether a stored run misread its evidence, so that a new import may supersede it.
func (f *Folder) isMisread(file Stored) bool {
	stored, _ := run.Parse(file.data)
	if stored == nil || stored.Evidence.File == "" {
		return false
	}
	evidence, err := files.ReadRegular(files.Open(f.dir), stored.Evidence.File, importer.MaxEvidenceBytes)
	return err == nil && importer.ReadEvidence(evidence).Judge(stored).Misread != nil
}

// FindAlike returns a stored run whose figures round to the draft's, as they do
// when one benchmark is imported from its JSON and from its console text.
func (f *Folder) FindAlike(d *Draft) (Stored, bool) {
	figures := roundedFigures(&d.Run)
	file, ok := f.alike[figures]
	return file, ok && figures != ""
}

// roundedFigures is what every form of a tool's output states, to the two decimals
// that tables keep. It is empty for a single figure, which may recur by chance.
func roundedFigures(r *run.Run) string {
	var figures []string
	for i := range r.Results {
		result := &r.Results[i]
		for _, m := range []run.Metric{run.Prefill, run.Decode, run.Aggregate, run.TTFT} {
			if value := result.Value(m); value > 0 && !result.IsDerived(m) && (result.Statistic == run.Mean || result.Statistic == run.Single) {
				figures = append(figures, fmt.Sprintf("%.0f %.0f %s %.2f", result.PromptTokens, result.OutputTokens, m.Key(), value))
			}
		}
	}
	if len(figures) < 2 {
		return ""
	}
	return strings.Join(figures, ",")
}

// Contradicts returns the key of a fact that the stored run states otherwise, or "".
func (s Stored) Contradicts(facts []Fact) string {
	before, _ := run.Parse(s.data)
	after, _ := run.Parse(s.data)
	if before == nil || ApplyTo(after, facts) != nil {
		return ""
	}
	for _, fact := range facts {
		if !strings.EqualFold(stated(before, fact.Key), stated(after, fact.Key)) {
			return fact.Key
		}
	}
	return ""
}

// Check finishes a draft, and reports what would refuse it.
func (f *Folder) Check(d *Draft) error {
	d.Run.Signer = f.signer
	f.dropCited(d)
	if e := &d.Run.Evidence; !strings.EqualFold(e.Kind, run.Measured) {
		d.evidence, e.File, e.SHA256, e.Part = nil, "", "", 0
	}
	written, problems := run.Parse(run.Encode(&d.Run))
	if written != nil && d.evidence != nil {
		for _, p := range d.evidence.parsed().Recompute(written) {
			problems = append(problems, p.Hintf("--set adds what the tool does not state, and can't change what it does"))
		}
	}
	for i := range problems {
		problems[i].Line = 0 // of a file that does not exist
	}
	return problem.AsError(d.Label(), slices.DeleteFunc(problems, func(p problem.Problem) bool { return p.Severity != problem.Error }))
}

// Save writes a checked draft. Evidence comes first and the signature last, so
// that after a kill the same import completes the work.
func (f *Folder) Save(d *Draft) (Stored, error) {
	if d.evidence != nil {
		if err := createOnce(filepath.Join(f.dir, filepath.FromSlash(d.Run.Evidence.File)), d.evidence.data); err != nil {
			return Stored{}, err
		}
	}
	file := Stored{Path: filepath.Join(f.dir, d.fileName()), data: run.Encode(&d.Run)}
	if err := createOnce(file.Path, file.data); err != nil {
		return Stored{}, err
	}
	f.stored[d.identity], f.alike[roundedFigures(&d.Run)] = file, file
	_, err := f.SignIfUnsigned(d, file)
	return file, err
}

// SignIfUnsigned signs a stored run that has no bundle, if it is exactly the draft.
func (f *Folder) SignIfUnsigned(d *Draft, file Stored) (signed bool, err error) {
	if d.Run.Signer = f.signer; f.key == nil || file.IsSigned() || !bytes.Equal(file.data, run.Encode(&d.Run)) {
		return false, nil
	}
	bundle, err := f.key.Sign(file.data)
	if err != nil {
		return false, err
	}
	if err := files.Create(file.Path+run.BundleSuffix, bundle, 0o644); err != nil && !errors.Is(err, fs.ErrExist) {
		return false, err
	}
	return true, nil
}

// IsSigned reports whether a bundle stands beside the run.
func (s Stored) IsSigned() bool {
	_, err := os.Lstat(s.Path + run.BundleSuffix)
	return err == nil
}

// createOnce accepts a file that is there already only if it holds the same bytes.
func createOnce(path string, data []byte) error {
	info, err := os.Lstat(path)
	if err != nil {
		if err = files.Create(path, data, 0o644); !errors.Is(err, fs.ErrExist) {
			return err
		}
		info, err = os.Lstat(path) // another import got there first
	}
	if err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
		if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, data) {
			return nil
		}
	}
	return fmt.Errorf("%s exists with other content, and is never overwritten; move it away", path)
}

package estimate

import (
	"cmp"
	"slices"
	"strings"

	"speedsheet/internal/catalog"
)

// placeholder starts the name of weights that are not known to be published.
const placeholder = "PATH/TO/"

// source is where a file is downloaded from.
type source struct {
	catalog.Download
	listedAs string // the quantization as the repository spells it, or "" if only the name is known
}

// downloadsFor lists what a runtime can download of a model, the best first.
func (p *Estimator) downloadsFor(m *catalog.Model, runtime string) (all []catalog.Download) {
	formats, ok := usual.Formats[runtime]
	if !ok {
		formats = usual.Formats[engineOf(p.catalog, runtime)]
	}
	for _, format := range formats {
		for _, d := range p.catalog.Publishes(m).Downloads {
			if d.Format == format {
				all = append(all, d)
			}
		}
	}
	return all
}

// bareFile is what a GGUF repository or an Ollama tag gives when no quantization is named.
func bareFile(m *catalog.Model) string {
	return cmp.Or(when(m.ExpertBits > 0, usual.Native[0]), usual.Files[ggml][4][0])
}

// releasedFile is what the maker's own repository holds, unless the list of downloads says otherwise.
func releasedFile(m *catalog.Model) string {
	return cmp.Or(when(m.ExpertBits > 0, usual.Native[0]), "BF16")
}

func (p *Estimator) listing(d catalog.Download, id string) string {
	for _, name := range d.Quantizations {
		if p.catalog.ListedAs[name] == id {
			return name
		}
	}
	return ""
}

// sourceOf finds a file of a model: in a repository that lists it, else in one that gives it by default, else in the maker's.
func (p *Estimator) sourceOf(m *catalog.Model, runtime, id string, needsHead bool) (found source, ok bool) {
	for _, d := range p.downloadsFor(m, runtime) {
		if needsHead && !d.MTPHead || ok && d.Format != found.Format {
			continue
		}
		if name := p.listing(d, id); name != "" {
			return source{d, name}, true
		}
		if !ok && d.Quantizations == nil && id == bareFile(m) {
			found, ok = source{Download: d}, true
		}
	}
	isListed := func(d catalog.Download) bool { return d.Name == m.HFRepo }
	if !ok && m.HFRepo != "" && id == releasedFile(m) && engineOf(p.catalog, runtime) == server && !slices.ContainsFunc(p.catalog.Publishes(m).Downloads, isListed) {
		return source{Download: catalog.Download{Name: m.HFRepo}}, true
	}
	return found, ok
}

func (p *Estimator) isPublished(m *catalog.Model, runtime string, q *catalog.Quantization) bool {
	_, ok := p.sourceOf(m, runtime, q.ID, false)
	return ok
}

// Files lists the quantizations that are published of a model for a runtime, in the catalog's order.
func (p *Estimator) Files(m *catalog.Model, runtime string) []*catalog.Quantization {
	return slices.DeleteFunc(slices.Clone(p.catalog.Quantizations), func(q *catalog.Quantization) bool {
		return !p.loads(runtime, q) || !p.isPublished(m, runtime, q)
	})
}

// fileOfWidth returns the usual file of about so many bits: from the best repository that lists one,
// and else the most common kind. It is nil if the runtime loads none of that width.
func (p *Estimator) fileOfWidth(m *catalog.Model, runtime string, bits int) *catalog.Quantization {
	var native []string
	if m.ExpertBits > 0 { // No file of it has wider experts.
		bits, native = 4, usual.Native
	}
	ids := slices.Concat(native, usual.Files[engineOf(p.catalog, runtime)][bits])
	var files []*catalog.Quantization
	for _, id := range ids {
		if q := p.catalog.Quantization(id); q != nil && p.loads(runtime, q) {
			files = append(files, q)
		}
	}
	if native != nil && files != nil && p.isPublished(m, runtime, files[0]) {
		return files[0]
	}
	for _, d := range p.downloadsFor(m, runtime) {
		if at := slices.IndexFunc(files, func(q *catalog.Quantization) bool { return p.listing(d, q.ID) != "" }); at >= 0 {
			return files[at]
		}
	}
	for _, q := range p.catalog.Quantizations {
		if files == nil && q.BitsPerWeight >= usual.Widths[bits][0] && q.BitsPerWeight <= usual.Widths[bits][1] && p.loads(runtime, q) {
			return q
		}
	}
	return cmp.Or(files...)
}

// weightsOf returns how a command names a setup's weights, under the setting that takes that name.
func (p *Estimator) weightsOf(s *setup) (setting, name string) {
	needsHead := s.drafter != nil && s.drafter.Name == mtp && p.catalog.Publishes(s.Model).MTP != "separate"
	from, ok := p.sourceOf(s.Model, s.Runtime, s.Quantization.ID, needsHead)
	switch {
	case !ok:
		file := cmp.Or(s.Model.ID, "model") + "-" + unsafeInName.ReplaceAllString(s.Quantization.ID, "-")
		return "model", placeholder + when(needsHead, "with-MTP-head/") + file + when(s.Runtime == usual.Local, ".gguf")
	case from.Format != "gguf":
		return "model", from.Name
	}
	name = strings.TrimSuffix(from.Name+":"+from.listedAs, ":")
	if s.Runtime == usual.Local {
		return "repository", name
	}
	return "model", "hf.co/" + name
}

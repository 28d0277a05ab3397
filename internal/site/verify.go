package site

import (
	"cmp"
	"path"
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/trust"
)

// siteTrust is what the verify page judges dropped files by.
type siteTrust struct {
	Signers   map[string]signerKeys   `json:"signers"`
	Corrected map[string]audit.Status `json:"corrected"` // by run id
	Reasons   map[string]string       `json:"reasons"`   // of the latest note, by run id
	// Relabelled holds, by run id, the results whose aggregate_tps is a decode total.
	Relabelled map[string][]int `json:"relabelled"`
}

type signerKeys struct {
	Name string     `json:"name"`
	Keys []keyState `json:"keys"`
}

type keyState struct {
	PEM     string   `json:"pem"`
	Revoked string   `json:"revoked,omitempty"`
	Kept    []string `json:"kept,omitempty"`
}

func (b *builder) writeVerifyPage() error {
	data := siteTrust{Signers: map[string]signerKeys{}, Corrected: map[string]audit.Status{}, Reasons: map[string]string{}, Relabelled: map[string][]int{}}
	for _, signer := range b.Set.Signers() {
		keys := []keyState{}
		for _, c := range signer.Credentials {
			if c.Key != nil {
				keys = append(keys, keyState{c.Key.PEM, c.Revoked, c.Kept})
			}
		}
		data.Signers[signer.ID] = signerKeys{signer.Name, keys}
	}
	for _, e := range b.Set.Entries() {
		if status := e.Status(); status != audit.Current {
			data.Corrected[e.ID] = status
		}
		for _, note := range e.Corrections {
			data.Reasons[e.ID] = note.Reason
		}
		if indexes := e.Relabelled(); indexes != nil {
			data.Relabelled[e.ID] = indexes
		}
	}
	// The list grows with the signers, so it stays out of the page.
	return cmp.Or(b.script("verify/trust.js", "SiteTrust", data), b.page(page{
		Path: "verify/index.html", Template: "verify", Title: "Verify a run",
		Description: "Check a run’s signature in your browser, and learn how to check it without trusting this site.",
		Styles:      []string{"assets/verify.css"},
		Scripts:     []string{"verify/trust.js", scriptOf("verify")},
	}))
}

// writeCheckInputs puts what the commands on run pages need beside the runs, so
// that they work both among downloads and in a copy of the site's runs/.
func (b *builder) writeCheckInputs() error {
	files := map[string][]byte{}
	for _, signer := range b.Set.Signers() {
		for _, c := range signer.Credentials {
			if c.Key != nil {
				files[c.Key.FileName] = []byte(c.Key.PEM)
			}
		}
	}
	isKeyless := func(e *audit.Entry) bool { return e.Signature.Key == nil }
	for _, f := range b.Set.TrustFiles() {
		if f.Path == trust.RootPath && slices.ContainsFunc(b.Set.Entries(), isKeyless) {
			files[path.Base(f.Path)] = f.Bytes
		}
	}
	for name, data := range files {
		if err := b.file("runs/"+name, data); err != nil {
			return err
		}
	}
	return nil
}

package site

import (
	"cmp"
	"html/template"
	"slices"

	"speedsheet/internal/audit"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/parallel"
	"speedsheet/internal/run"
	"speedsheet/internal/trust"
)

type signerView struct {
	*trust.Signer
	Entries []*audit.Entry
	Runs    template.HTML
	Pager   pager
}

func (b *builder) writeSigners() error {
	for _, f := range b.Set.TrustFiles() {
		if err := b.file(f.Path, f.Bytes); err != nil {
			return err
		}
	}
	bySigner := map[string][]*audit.Entry{}
	for _, e := range b.Set.Entries() {
		bySigner[e.Signer] = append(bySigner[e.Signer], e)
	}
	var views []signerView
	for _, signer := range b.Set.Signers() {
		views = append(views, signerView{Signer: signer, Entries: bySigner[signer.ID]})
	}
	return cmp.Or(parallel.Each(views, b.writeSigner),
		paged("signers/index.html", views, 500, func(path string, views []signerView, at pager) error {
			return b.page(page{Path: path, Template: "signers", Title: "Signers", Description: "Who vouches for the runs on this site, and their keys.", Data: struct {
				Signers []signerView
				Pager   pager
			}{views, at}})
		}))
}

func (b *builder) writeSigner(view signerView) error {
	return paged(signerPath(view.ID), newestRunsFirst(view.Entries), runsPerPage, func(path string, entries []*audit.Entry, at pager) error {
		view.Runs, view.Pager = runTable("../../", entries, true), at
		return b.page(page{
			Path: path, Template: "signer", Title: view.Name + ", signer", Data: view,
			Description: "The keys of " + view.Name + ", and the " + numfmt.Plural(len(view.Entries), "run") + " that they signed.",
		})
	})
}

func (b *builder) writeCorrections() error {
	for _, c := range b.Set.Corrections() {
		if err := cmp.Or(b.file(c.Address(), c.Bytes), b.file(c.Address()+run.BundleSuffix, c.Bundle)); err != nil {
			return err
		}
	}
	corrected := slices.DeleteFunc(slices.Clone(b.Set.Entries()), func(e *audit.Entry) bool { return e.Status() == audit.Current })
	return paged("corrections/index.html", corrected, 100, func(path string, entries []*audit.Entry, at pager) error {
		return b.page(page{Path: path, Template: "corrections", Title: "Corrections", Description: "Every run that was withdrawn or superseded, with the reason.", Data: struct {
			Entries []*audit.Entry
			Pager   pager
		}{entries, at}})
	})
}

package webtest

import (
	"bytes"
	"net/url"
	"path"
	"path/filepath"
	"testing"

	"speedsheet/internal/testkit/browsertest"
)

// Every tool gets senseless and extreme values in each of its number fields,
// typed and in the URL.
func TestEveryToolSurvivesBadValues(t *testing.T) {
	dir := shippedSite(t)
	pages, site := crawl(t, dir), browsertest.Loopback(t, dir)
	for _, name := range pageKinds(pages) {
		if !bytes.Contains(readFile(t, filepath.Join(dir, name)), []byte(`<div class="field`)) {
			continue
		}
		t.Run(path.Dir(name), func(t *testing.T) {
			t.Parallel()
			p := browsertest.Open(t, site, name)
			if notice := p.Texts("#notice, .field-error"); len(notice) > 0 {
				t.Errorf("the defaults bring a message: %q", notice)
			}
			for _, fault := range browsertest.Eval[[]string](p, tryNumberFields) {
				t.Error(fault)
			}

			mangled := url.Values{"nonsense": {"%"}}
			for _, field := range browsertest.Eval[[]string](p, `[...document.querySelectorAll("main [name]")].map(e => e.name)`) {
				mangled.Set(field, `"><img src=x onerror=alert(1)>`)
			}
			p.Go(name + "?" + mangled.Encode())
			p.Wait(`document.querySelector("#notice") !== null`)
			p.WantText("#notice", "could not be used")
			if found := browsertest.Eval[string](p, leakedValue); found != "" {
				t.Errorf("a mangled URL shows %q", found)
			}
			wantNoSidewaysScroll(t, p)
		})
	}
}

const leakedValue = `(document.body.innerText.match(/.{0,30}(\bNaN\b|\bundefined\b|Infinity|\[object ).{0,30}/)?.[0] ?? "")`

const tryNumberFields = `(() => {
	const faults = [];
	for (const details of document.querySelectorAll("form details")) details.open = true;
	for (const field of document.querySelectorAll("main input:is([inputmode=numeric], [inputmode=decimal])[name]")) {
		if (!field.checkVisibility() || field.disabled) continue;
		const original = field.value;
		const enter = text => { field.value = text; field.dispatchEvent(new Event("input", {bubbles: true})); };
		for (const text of ["abc", "-1", "", "0", field.dataset.min ?? "1e-9", field.dataset.max ?? "1e300"]) {
			field.focus();
			enter(text);
			const leaked = ` + leakedValue + `;
			if (leaked) faults.push(field.name + "=" + text + " shows " + leaked);
			if ((text === "abc" || (text === "-1" && !(field.dataset.min < 0))) && field.getAttribute("aria-invalid") !== "true") faults.push(field.name + "=" + text + " gets no message");
		}
		enter(original);
	}
	return faults;
})()`

package webtest

import (
	"bytes"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/html"
)

// document is what the crawl keeps of one page.
type document struct {
	size     int
	title    string
	meta     map[string]string // content by name, property or http-equiv
	ids      map[string]bool
	links    []string // followed when a reader asks
	loads    []string // fetched with the page
	headings int      // of the first level
	faults   []string
}

var crawled sync.Map // by folder, since tests share the shipped site

// crawl reads every page of a built site, once.
func crawl(t testing.TB, dir string) map[string]*document {
	t.Helper()
	if pages, done := crawled.Load(dir); done {
		return pages.(map[string]*document)
	}
	site, pages := os.DirFS(dir), map[string]*document{}
	err := fs.WalkDir(site, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".html" {
			return err
		}
		data, err := fs.ReadFile(site, name)
		if err != nil {
			return err
		}
		tree, err := html.Parse(bytes.NewReader(data))
		if err != nil {
			return err
		}
		d := &document{size: len(data), meta: map[string]string{}, ids: map[string]bool{}}
		for node := range tree.Descendants() {
			if node.Type == html.ElementNode {
				d.note(node)
			}
		}
		pages[name] = d
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	crawled.Store(dir, pages)
	return pages
}

func (d *document) note(node *html.Node) {
	attributes := map[string]string{}
	for _, a := range node.Attr {
		attributes[a.Key] = a.Val
		switch {
		case a.Key == "id" && d.ids[a.Val]:
			d.faults = append(d.faults, "two elements have the id "+a.Val)
		case a.Key == "id":
			d.ids[a.Val] = true
		case a.Key == "style", strings.HasPrefix(a.Key, "on"):
			d.faults = append(d.faults, "an inline "+a.Key+" attribute")
		case a.Key == "src", a.Key == "href" && node.Data == "link" && !isCanonical(node):
			d.loads = append(d.loads, a.Val)
		case a.Key == "action", a.Key == "href" && node.Data == "a":
			d.links = append(d.links, a.Val)
		}
	}
	switch {
	case node.Data == "meta":
		d.meta[attributes["name"]+attributes["property"]+attributes["http-equiv"]] = attributes["content"]
	case node.Data == "h1":
		d.headings++
	case node.Data == "title" && node.Namespace == "" && node.FirstChild != nil:
		d.title = node.FirstChild.Data
	}
}

func isCanonical(link *html.Node) bool {
	for _, a := range link.Attr {
		if a.Key == "rel" {
			return a.Val == "canonical"
		}
	}
	return false
}

// follow returns the file and anchor that an address on a page leads to, and
// no file for an address on another site.
func follow(page, address string) (file, anchor string, ok bool) {
	target, err := url.Parse(address)
	switch {
	case err != nil:
		return "", "", false
	case target.Scheme != "":
		return "", "", target.Scheme == "https" || target.Scheme == "http" || target.Scheme == "mailto" || target.Scheme == "data"
	case target.Path == "":
		return page, target.Fragment, true
	}
	return path.Join(path.Dir(page), target.Path), target.Fragment, !path.IsAbs(target.Path)
}

// checkLinks wants every link to name a file and an anchor that exist. A link
// to a folder counts as broken, since it shows a listing on disk.
func checkLinks(t *testing.T, dir string) {
	t.Helper()
	pages, isFile, reported := crawl(t, dir), map[string]bool{}, map[string]bool{}
	broken := func(page, address, cause string) {
		if kind := strings.Split(address, "?")[0]; !reported[kind] && len(reported) < 40 {
			reported[kind] = true
			t.Errorf("%s: %s %s", page, address, cause)
		}
	}
	for name, page := range pages {
		for i, address := range append(page.loads, page.links...) {
			file, anchor, ok := follow(name, address)
			if _, known := isFile[file]; !known {
				info, err := fs.Stat(os.DirFS(dir), file)
				isFile[file] = err == nil && info.Mode().IsRegular()
			}
			switch {
			case !ok:
				broken(name, address, "is not a relative or a web address")
			case file == "" && i < len(page.loads) && !strings.HasPrefix(address, "data:"):
				broken(name, address, "is loaded from another host")
			case file != "" && !isFile[file]:
				broken(name, address, "is no file of the site")
			case anchor != "" && pages[file] != nil && !pages[file].ids[anchor]:
				broken(name, address, "has no such anchor")
			}
		}
	}
}

func TestEveryLinkAndAnchorExists(t *testing.T) { checkLinks(t, shippedSite(t)) }

func TestEveryPageDescribesItselfAndHasThePolicy(t *testing.T) {
	reported := map[string]bool{}
	for name, page := range crawl(t, shippedSite(t)) {
		faults := page.faults
		for _, key := range []string{"description", "og:title", "og:description", "viewport"} {
			if page.meta[key] == "" {
				faults = append(faults, "no "+key)
			}
		}
		if page.title == "" || page.headings != 1 {
			faults = append(faults, "no title, or not exactly one h1")
		}
		policy := page.meta["Content-Security-Policy"]
		if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe-") || strings.Contains(policy, "*") {
			faults = append(faults, "a loose Content-Security-Policy: "+policy)
		}
		for _, fault := range faults {
			if kind := path.Dir(name) + fault; !reported[kind] {
				reported[kind] = true
				t.Errorf("%s has %s", name, fault)
			}
		}
	}
}

package browsertest

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"speedsheet/internal/testkit"
)

// Visit is a page to open in Firefox, and a selector that has text once it has answered.
type Visit struct{ Path, Answer string }

// Seen is what Firefox showed on a visit.
type Seen struct{ Answer, Errors string }

// firefoxPrefs send everything but loopback to a proxy, which is the test's own server and refuses it.
const firefoxPrefs = `user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", %[1]d);
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", %[1]d);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.aboutwelcome.enabled", false);
`

// probe runs first in each page, and reports by going to /seen once the answer is there or time is up.
const probe = `{
const errors = [], start = Date.now();
addEventListener("error", (e) => errors.push(e.message ?? "not loaded: " + (e.target.src ?? e.target.href)), true);
addEventListener("unhandledrejection", (e) => errors.push(String(e.reason)));
addEventListener("securitypolicyviolation", (e) => errors.push("refused: " + e.violatedDirective));
const timer = setInterval(() => {
	const answer = document.querySelector(%q)?.innerText.slice(0, 500) ?? "";
	const done = answer && document.readyState === "complete" && !document.querySelector("[aria-busy=true]");
	if (!done && Date.now() - start < 20000) return;
	clearInterval(timer);
	location.href = "/seen?" + new URLSearchParams({ answer: done ? answer : "", errors: errors.join("; ") });
}, 100);
}`

// InFirefox opens pages of a built site in turn in headless Firefox. It needs no
// driver: the server adds a script to each page, which reports what it saw.
func InFirefox(t testing.TB, dir string, visits []Visit) []Seen {
	t.Helper()
	program := testkit.Program(t, "firefox-esr", "firefox")
	files, reports := os.DirFS(dir), make(chan Seen, len(visits))
	current := func() Visit { return visits[min(len(reports), len(visits)-1)] }
	finished := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		switch name := strings.TrimPrefix(r.URL.Path, "/"); {
		case r.URL.Host != "" || len(reports) == len(visits):
			w.WriteHeader(http.StatusForbidden)
		case name == "probe.js":
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = fmt.Fprintf(w, probe, current().Answer)
		case name == "seen":
			reports <- Seen{r.FormValue("answer"), r.FormValue("errors")}
			if len(reports) == len(visits) {
				close(finished)
			}
			http.Redirect(w, r, "/"+current().Path, http.StatusSeeOther)
		case strings.HasSuffix(name, ".html"):
			page, _ := fs.ReadFile(files, name)
			_, _ = w.Write(bytes.Replace(page, []byte("<title>"), []byte(`<script src="/probe.js"></script><title>`), 1))
		default:
			http.ServeFileFS(w, r, files, name)
		}
	}))
	defer server.Close()

	profile := t.TempDir()
	prefs := fmt.Appendf(nil, firefoxPrefs, server.Listener.Addr().(*net.TCPAddr).Port)
	if err := os.WriteFile(filepath.Join(profile, "user.js"), prefs, 0o600); err != nil {
		t.Fatal(err)
	}
	firefox := exec.Command(program, "--headless", "--no-remote", "--profile", profile, server.URL+"/"+visits[0].Path)
	firefox.Env = append(os.Environ(), "HOME="+profile)
	if err := firefox.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = firefox.Process.Kill()
		_ = firefox.Wait()
	}()
	select {
	case <-finished:
	case <-time.After(3 * patience):
		t.Fatalf("Firefox did not report on %s", current().Path)
	}
	server.Close()
	seen := make([]Seen, len(visits))
	for i := range seen {
		seen[i] = <-reports
	}
	return seen
}

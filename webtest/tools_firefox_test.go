package webtest

import (
	"fmt"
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

// reportVerdict sends a page's verdict, or its first error, to the test, which answers with the next page.
const reportVerdict = `const report = (text) => location.replace("/report?text=" + encodeURIComponent(text));
addEventListener("error", (event) => report(event.message));
addEventListener("unhandledrejection", (event) => report(event.reason));
const poll = setInterval(() => {
	if (document.querySelector("#answer")?.getAttribute("aria-busy") !== "false") return;
	clearInterval(poll);
	report(document.querySelector("#verdict").textContent);
}, 20);`

// firefoxPrefs send whatever Firefox asks of other hosts to the test's own server.
const firefoxPrefs = `user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.http_port", %[1]d);
user_pref("network.proxy.ssl_port", %[1]d);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
`

func TestPlanAndCompareAnswerInFirefox(t *testing.T) {
	t.Parallel()
	firefox := testkit.Program(t, "firefox-esr", "firefox")
	s, sweep := mixedSite(t)
	built := buildSite(t, s.Dir())
	pages := [][2]string{
		{sweptTeam, "One RTX 3090 serves 8 users"}, {"plan/index.html?question=buy", "For $2,000"},
		{"plan/index.html?question=machine", "On RTX 3090"}, {"plan/index.html?question=cost", "a month"},
		{"compare/index.html", "A whole answer takes"}, {"compare/index.html?with=" + sweep, "Add another"},
	}
	reports, next := make(chan string, len(pages)), make(chan string, len(pages))
	for _, page := range pages[1:] {
		next <- page[0]
	}
	close(next)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case !strings.HasPrefix(r.Host, "127.0.0.1:"):
			http.Error(w, "loopback only", http.StatusForbidden)
		case path == "/report.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, reportVerdict)
		case path == "/report":
			reports <- r.FormValue("text")
			if page, more := <-next; more {
				http.Redirect(w, r, "/"+page, http.StatusFound)
			}
		case strings.HasSuffix(path, "/index.html"):
			page, _ := os.ReadFile(filepath.Join(built, path))
			fmt.Fprint(w, strings.Replace(string(page), "<script", `<script src="/report.js"></script><script`, 1))
		default:
			http.ServeFile(w, r, filepath.Join(built, path))
		}
	}))
	defer server.Close()

	profile, err := os.MkdirTemp("", "speedsheet-firefox-") // its helpers may still write as the test ends
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(profile)
	prefs := fmt.Appendf(nil, firefoxPrefs, server.Listener.Addr().(*net.TCPAddr).Port)
	if err := os.WriteFile(filepath.Join(profile, "user.js"), prefs, 0o644); err != nil {
		t.Fatal(err)
	}
	browser := exec.CommandContext(t.Context(), firefox, "--headless", "--no-remote", "--profile", profile, server.URL+"/"+pages[0][0])
	browser.Env = append(os.Environ(), "HOME="+profile)
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = browser.Process.Kill(), browser.Wait() }()
	for _, page := range pages {
		select {
		case verdict := <-reports:
			if !strings.Contains(verdict, page[1]) {
				t.Errorf("%s says %q, want %q", page[0], verdict, page[1])
			}
		case <-time.After(2 * time.Minute):
			t.Fatalf("%s gave no answer", page[0])
		}
	}
}

package cli

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"speedsheet/internal/testkit"
)

func init() {
	// git-server VARIABLE PASSWORD: serves the script's repositories on loopback.
	scriptCommands["git-server"] = func(ts *testscript.TestScript, _ bool, args []string) {
		git := &cgi.Handler{
			Path: testkit.Program(ts.Value(testKey{}).(testing.TB), "git"), Args: []string{"http-backend"},
			Env: []string{"GIT_PROJECT_ROOT=" + ts.MkAbs("."), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=me"},
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != args[1] {
				w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			git.ServeHTTP(w, r)
		}))
		ts.Defer(server.Close)
		ts.Setenv(args[0], server.Listener.Addr().String())
	}
}

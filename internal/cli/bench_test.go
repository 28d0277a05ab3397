package cli

import (
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"speedsheet/internal/testkit/benchtest"
)

func init() {
	scriptCommands["paced-server"] = pacedServer
	// llama-server VARIABLE: the real one.
	scriptCommands["llama-server"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], benchtest.LlamaServer(ts.Value(testKey{}).(testing.TB), "--threads", "1", "--ctx-size", "2048"))
	}
	// await-file FILE: wait until it exists.
	scriptCommands["await-file"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
				return
			}
		}
		ts.Fatalf("%s never came", args[0])
	}
	// replace-text FILE OLD NEW: once.
	scriptCommands["replace-text"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(ts.ReadFile(args[0]), args[1], args[2], 1)), 0o600))
	}
	// hang-up: SIGHUP to the last command in the background.
	scriptCommands["hang-up"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		commands := ts.BackgroundCmds()
		ts.Check(commands[len(commands)-1].Process.Signal(syscall.SIGHUP))
	}
	// only-file VARIABLE PATTERN: the one file that matches.
	scriptCommands["only-file"] = func(ts *testscript.TestScript, _ bool, args []string) {
		found, _ := filepath.Glob(ts.MkAbs(args[1]))
		if len(found) != 1 {
			ts.Fatalf("%s matches %q", args[1], found)
		}
		ts.Setenv(args[0], found[0])
	}
}

// pacedServer is "paced-server VARIABLE [flags]". The server makes the file
// VARIABLE.asked at its first completion, and VARIABLE.hung when it hangs.
func pacedServer(ts *testscript.TestScript, _ bool, args []string) {
	server := &benchtest.Server{TTFT: 10 * time.Millisecond}
	flags := flag.NewFlagSet("paced-server", flag.ContinueOnError)
	flags.DurationVar(&server.Gap, "gap", 2*time.Millisecond, "between tokens")
	key := flags.String("key", "", "the API key to demand")
	hang := flags.Int("hang-from", 1<<30, "the first request to leave unanswered")
	file := flags.String("gguf", "", "answer as a llama-server with this file of 135M parameters")
	ts.Check(flags.Parse(args[1:]))
	if *file != "" {
		server.Pages = map[string]string{
			"/v1/models": `{"data":[{"id":"paced","owned_by":"llamacpp","meta":{"n_params":134515008}}]}`,
			"/props":     `{"build_info":"b9222","model_path":"/models/` + *file + `"}`,
		}
	}
	marks := ts.MkAbs(args[0])
	server.Intercept = func(w http.ResponseWriter, r *benchtest.Request) bool {
		_ = os.WriteFile(marks+".asked", nil, 0o600)
		switch {
		case r.Fields["model"] != "paced":
			http.Error(w, `{"error":"model not found"}`, http.StatusNotFound)
		case strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") != *key:
			http.Error(w, "", http.StatusUnauthorized)
		case r.Number >= *hang:
			_ = os.WriteFile(marks+".hung", nil, 0o600)
			<-r.Context().Done()
		default:
			return false
		}
		return true
	}
	ts.Setenv(args[0], server.Start(ts.Value(testKey{}).(testing.TB)))
}

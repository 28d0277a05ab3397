package cli

import (
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"speedsheet/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"speedsheet": func() { os.Exit(Main(os.Args[1:])) },
	})
}

// scriptCommands are the commands that scripts have beyond testscript's own.
// Other test files add theirs.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// status N COMMAND...: the command exits with exactly that status.
	"status": func(ts *testscript.TestScript, _ bool, args []string) {
		got := 0
		if err := ts.Exec(args[1], args[2:]...); err != nil {
			exit, ok := err.(interface{ ExitCode() int })
			if !ok {
				ts.Fatalf("%v", err)
			}
			got = exit.ExitCode()
		}
		if strconv.Itoa(got) != args[0] {
			ts.Fatalf("exit status %d, want %s", got, args[0])
		}
	},
	// needs PROGRAM: skip without it.
	"needs": func(ts *testscript.TestScript, _ bool, args []string) {
		testkit.Program(ts.Value(testKey{}).(testing.TB), args[0])
	},
}

type testKey struct{}

func TestScripts(t *testing.T) {
	root := testkit.Root(t)
	if signal.Ignored(syscall.SIGHUP) { // under nohup, commands would inherit that
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/script",
		Cmds: scriptCommands,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			env.Setenv("REPO", root)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("SPEEDSHEET_SERVERS", "") // so that no test finds the machine's own
			env.Setenv("SPEEDSHEET_PASSWORD", "only for tests")
			return nil
		},
	})
}

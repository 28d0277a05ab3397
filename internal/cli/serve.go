package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/site"
	"speedsheet/internal/site/preview"
)

func (a *app) serveCommand() *cobra.Command {
	var port uint16
	command := &cobra.Command{
		Use:   "serve",
		Short: "Preview the site on this machine, rebuilding on change",
		Long: `Build the site in a temporary folder and serve it on loopback until Ctrl-C.

A change to runs, trust, content or templates rebuilds it; reload the page to
see it. While a change is refused, the last good site stays up.`,
		Example: `  speedsheet serve
  speedsheet serve --port 9000`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := a.readableSite()
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
			if err != nil && !command.Flags().Changed("port") {
				listener, err = net.Listen("tcp", "127.0.0.1:0")
			}
			if err != nil {
				return fmt.Errorf("%w; choose another --port", err)
			}
			defer listener.Close()
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if err := a.serve(ctx, folder, listener); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		},
	}
	command.Flags().Uint16Var(&port, "port", 4173, "the `port` to listen on; 0 takes any free one")
	return command
}

func (a *app) serve(ctx context.Context, folder siteFolder, listener net.Listener) error {
	temporary, err := os.MkdirTemp("", "speedsheet-serve-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporary)
	out := filepath.Join(temporary, "public")

	// The built-in site never changes.
	waitForChange := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	if folder.dir != "" {
		watcher, err := preview.Watch(folder.dir, sourceFolders)
		if err != nil {
			return fmt.Errorf("cannot watch %s: %w", folder.dir, err)
		}
		defer watcher.Close()
		waitForChange = watcher.Wait
	}
	if _, err := a.build(folder, out, ""); err != nil {
		return err
	}

	server := &http.Server{Handler: preview.Handler(out, site.NotFoundPath), ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	go server.Serve(listener) //nolint:errcheck // it returns only when closed
	fmt.Fprintf(a.stdout, "http://%s/\n", listener.Addr())
	a.notef("Serving the site; Ctrl-C stops.")
	for {
		if err := waitForChange(ctx); err != nil {
			return err
		}
		summary, err := a.build(folder, out, "")
		if err == nil {
			a.notef("Rebuilt from %s.", numfmt.Plural(summary.Runs, "run"))
			continue
		}
		if !errors.Is(err, errReported) {
			a.notef("%v", err)
		}
		a.notef("Still serving the last good site.")
	}
}

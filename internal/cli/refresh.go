package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"speedsheet/internal/catalog"
	"speedsheet/internal/files"
	"speedsheet/internal/market"
	"speedsheet/internal/market/feeds"
	"speedsheet/internal/numfmt"
)

const downloadTimeout = 2 * time.Minute

func (a *app) refreshCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "refresh",
		Short: "Rewrite the site's scores, rents and API prices from their public files",
		Long: `Rewrite the scores, rents and API prices under content/market from their public files.

With no flag it downloads all three. With flags it reads only those, each from a
path or an address. If any is empty or in a changed format, nothing is written.`,
		Example: `  speedsheet refresh
  speedsheet refresh --scores eci_scores.csv`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			chosen := slices.DeleteFunc(slices.Clone(feeds.All), func(f feeds.Feed) bool { return !command.Flags().Changed(f.Flag) })
			if len(chosen) == 0 {
				chosen = feeds.All
			}
			return a.refresh(command, chosen)
		},
	}
	for _, f := range feeds.All {
		command.Flags().String(f.Flag, f.Address, "the `path` or address of "+f.About)
	}
	return command
}

func (a *app) refresh(command *cobra.Command, chosen []feeds.Feed) error {
	site, err := a.writableSite()
	if err != nil {
		return err
	}
	r := feeds.Refresh{Today: a.now().UTC().Format(time.DateOnly)}
	if r.Catalog, err = catalog.Load(site.files); err != nil {
		return err
	}
	if r.Old, err = market.Load(site.files, r.Catalog); err != nil {
		return err
	}
	contents, rows := make([][]byte, len(chosen)), make([]int, len(chosen))
	for i, f := range chosen {
		place := command.Flag(f.Flag).Value.String()
		data, err := a.readFeed(command.Context(), place)
		if err == nil {
			contents[i], rows[i], err = f.Rewrite(data, r)
		}
		if err != nil {
			return fmt.Errorf("--%s %s: %w\nNothing was changed", f.Flag, place, err)
		}
	}
	for i, f := range chosen {
		if err := files.Replace(filepath.Join(site.dir, f.File), contents[i], 0o644); err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "%s: %s\n", f.File, numfmt.Plural(rows[i], "row"))
	}
	return nil
}

func (a *app) readFeed(ctx context.Context, place string) (data []byte, err error) {
	if strings.HasPrefix(place, "https://") || strings.HasPrefix(place, "http://") {
		data, err = download(ctx, place, feeds.MaxBytes+1)
	} else {
		data, err = a.readUpTo(place, feeds.MaxBytes+1)
	}
	if len(data) > feeds.MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", feeds.MaxBytes>>20)
	}
	return data, files.Cause(err)
}

func download(ctx context.Context, address string, limit int64) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New("the server answered " + response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, limit))
}

package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/problem"
	"speedsheet/internal/run/config"
)

// listed is one line of a list.
type listed struct {
	ids   []string // of the model and the device that it is about
	names []string // that words are matched against
	cells []string
	json  any
}

type listKind struct {
	headings string
	rows     func(*audit.Set, *catalog.Catalog) []listed
}

var listKinds = map[string]listKind{
	"runs":    {"ID\tDATE\tRUN\tSETUP\tEVIDENCE\tSTATUS", listRuns},
	"models":  {"ID\tNAME\tBILLION PARAMETERS\tACTIVE\tRUNS", listModels},
	"devices": {"ID\tNAME\tGB\tGB/S\tRUNS", listDevices},
}

func (a *app) listCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list runs|models|devices [WORD...]",
		Short: "List the site's runs, models or devices",
		Long: `List the site's runs, models or devices, or those that the words name.

Words may be unfinished, or a name as a tool prints it. A run is also found by its
id, quantization, runtime, signer or publisher.`,
		Example: `  speedsheet list devices mac mini
  speedsheet list models qwen moe
  speedsheet list runs 3090 gpt-oss --json`,
		ValidArgs: []string{"runs", "models", "devices"},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("say what to list: runs, models or devices")
			}
			what := strings.TrimSuffix(strings.ToLower(args[0]), "s") + "s"
			kind, ok := listKinds[what]
			if !ok {
				return usagef("%q can't be listed; name runs, models or devices", args[0])
			}
			site, err := a.readableSite()
			if err != nil {
				return err
			}
			set, cat, err := a.gate(site)
			if err != nil {
				return err
			}
			text := strings.Join(args[1:], " ")
			rows := a.matching(kind.rows(set, cat), cat, what, text)
			if len(rows) == 0 {
				a.notef("No %s match.", what)
			}
			return a.printList(kind.headings, rows, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return command
}

// matching keeps the rows that hold every word, or else those that the resolver
// takes the text for.
func (a *app) matching(rows []listed, cat *catalog.Catalog, what, text string) []listed {
	keep := func(wanted func(listed) bool) []listed {
		return slices.DeleteFunc(slices.Clone(rows), func(row listed) bool { return !wanted(row) })
	}
	holds := catalog.Holding(text)
	if found := keep(func(row listed) bool { return holds(row.names) }); len(found) > 0 {
		return found
	}
	var models, devices []string
	model, machine := cat.FindModel(text), cat.FindMachine(text)
	for _, m := range append(model.Candidates, model.Model) {
		if m != nil && what != "devices" {
			models = append(models, m.ID)
		}
	}
	for _, d := range append(machine.Candidates, machine.Device) {
		if d != nil && what != "models" && (d == machine.Device || models == nil) {
			devices = append(devices, d.ID)
		}
	}
	if models == nil && devices == nil {
		return nil
	}
	a.notef("Nothing holds every word, so the words are taken for %s.", strings.Join(slices.Concat(models, devices), ", "))
	return keep(func(row listed) bool {
		among := func(ids []string) bool {
			return ids == nil || slices.ContainsFunc(ids, func(id string) bool { return slices.Contains(row.ids, id) })
		}
		return among(models) && among(devices)
	})
}

func (a *app) printList(headings string, rows []listed, asJSON bool) error {
	if asJSON {
		objects := make([]any, len(rows))
		for i, row := range rows {
			objects[i] = row.json
		}
		return writeJSON(a.stdout, objects)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	if len(rows) > 0 {
		fmt.Fprintln(table, headings)
	}
	for _, row := range rows {
		for i, cell := range row.cells {
			row.cells[i] = problem.Plain(cell)
		}
		fmt.Fprintln(table, strings.Join(row.cells, "\t"))
	}
	return table.Flush()
}

func listRuns(set *audit.Set, _ *catalog.Catalog) (rows []listed) {
	for _, e := range set.Entries() {
		c, age := e.Config, e.Age()
		object := struct {
			ID            string       `json:"id"`
			Path          string       `json:"path"`
			Date          string       `json:"date"`
			Model         string       `json:"model"`
			Quantization  string       `json:"quantization"`
			Device        string       `json:"device"`
			Count         int          `json:"count"`
			Runtime       string       `json:"runtime"`
			Backend       string       `json:"backend"`
			Configuration string       `json:"configuration"`
			Signer        string       `json:"signer"`
			Publisher     string       `json:"publisher"`
			Evidence      string       `json:"evidence"`
			Status        audit.Status `json:"status"`
			Results       int          `json:"results"`
		}{
			e.ID, e.Path, string(e.Date), idOrName(c.Model, c.ModelFacts != nil), c.Quantization.Label, idOrName(c.Device, c.DeviceFacts != nil), c.Count,
			c.Runtime.Label, c.Backend.Label, c.Key, e.Signer, e.Publisher(), e.Evidence.Kind, e.Status(), len(e.Results),
		}
		rows = append(rows, listed{
			ids: []string{c.Model.ID, c.Device.ID}, json: object,
			names: slices.Concat(
				[]string{c.Model.Label, c.Hardware(), c.Quantization.Label, catalog.Whole(c.Runtime.Label), c.Backend.Label},
				[]string{catalog.Whole(e.ID), catalog.Whole(e.Signer), catalog.Whole(e.Publisher())}, c.ModelFacts.SearchNames(), c.DeviceFacts.SearchNames()),
			cells: []string{e.ID, ageCell(age), c.Title(), c.Detail(), object.Evidence, string(e.Status())},
		})
	}
	return rows
}

// ageCell marks a month that is inferred from a build or a publication.
func ageCell(age config.Age) string {
	if age.Date == "" || age.Basis == config.Stated {
		return cmp.Or(age.Date, config.Undated)
	}
	return "≈" + age.Date
}

func idOrName(name config.Name, known bool) string {
	if known {
		return name.ID
	}
	return name.Label
}

// countRuns counts the current runs by an id, and returns the names outside the catalog.
func countRuns(set *audit.Set, of func(*config.Config) (name config.Name, known bool)) (counts map[string]int, outside []listed) {
	counts = map[string]int{}
	var others []config.Name
	for _, r := range set.Current() {
		name, known := of(r.Config)
		if counts[name.ID]++; !known && counts[name.ID] == 1 {
			others = append(others, name)
		}
	}
	for _, name := range others {
		outside = append(outside, listed{
			ids: []string{name.ID}, names: []string{name.Label}, cells: []string{name.ID, name.Label, "", "", fmt.Sprint(counts[name.ID])},
			json: map[string]any{"id": name.ID, "name": name.Label, "runs": counts[name.ID]},
		})
	}
	return counts, outside
}

func listModels(set *audit.Set, cat *catalog.Catalog) (rows []listed) {
	counts, outside := countRuns(set, func(c *config.Config) (config.Name, bool) { return c.Model, c.ModelFacts != nil })
	for _, m := range cat.Models {
		rows = append(rows, listed{
			ids: []string{m.ID}, names: m.SearchNames(),
			cells: []string{m.ID, m.Name, numfmt.Text(m.TotalParamsB), numfmt.Text(m.ActiveParamsB), fmt.Sprint(counts[m.ID])},
			json: struct {
				*catalog.Model
				Runs int `json:"runs"`
			}{m, counts[m.ID]},
		})
	}
	return append(rows, outside...)
}

func listDevices(set *audit.Set, cat *catalog.Catalog) (rows []listed) {
	counts, outside := countRuns(set, func(c *config.Config) (config.Name, bool) { return c.Device, c.DeviceFacts != nil })
	for _, d := range cat.Devices {
		var sizes []string
		for _, gb := range slices.Sorted(slices.Values(d.Sizes())) {
			if gb > 0 {
				sizes = append(sizes, numfmt.Exact(gb))
			}
		}
		rows = append(rows, listed{
			ids: []string{d.ID}, names: d.SearchNames(),
			cells: []string{d.ID, d.ShortName, strings.Join(sizes, "/"), numfmt.Count(d.BandwidthGBs), fmt.Sprint(counts[d.ID])},
			json: struct {
				*catalog.Device
				Runs int `json:"runs"`
			}{d, counts[d.ID]},
		})
	}
	return append(rows, outside...)
}

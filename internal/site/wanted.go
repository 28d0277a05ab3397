package site

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/files"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
	"speedsheet/internal/run"
	"speedsheet/internal/tomlfile"
)

const (
	wantedPath    = "content/wanted.toml"
	maxWanted     = 30 // models, and devices
	wantedContext = 4096
)

// wantedList is content/wanted.toml.
type wantedList struct {
	Quantization string   `toml:"quantization"`
	Models       []string `toml:"models"`
	Devices      []string `toml:"devices"`
}

type wantedModel struct {
	*catalog.Model
	Devices map[string][]string // their names, by why they are wanted
}

type wantedView struct {
	Releases, Quantization string
	Models                 []wantedModel
	Unknown                []string // names that the catalog lacks
}

func (b *builder) writeWanted() error {
	var list wantedList
	data, err := files.ReadRegular(b.Files, wantedPath, tomlfile.MaxBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines, problems := tomlfile.Decode(data, &list)
	if max(len(list.Models), len(list.Devices)) > maxWanted {
		problems = append(problems, problem.Errorf("limit.count", "models", "more than %d models or devices, which is the limit", maxWanted).Hintf("list the most popular ones"))
	}
	if err := problem.AsError(wantedPath, lines.Place(problems)); err != nil {
		return err
	}
	view := b.wanted(list)
	if view.Quantization = list.Quantization; b.settings.RepositoryURL != "" {
		view.Releases = strings.TrimSuffix(strings.TrimRight(b.settings.RepositoryURL, "/"), ".git") + "/releases"
	}
	return b.page(page{
		Path: "wanted/index.html", Template: "wanted", Title: "Send a run", Scripts: []string{scriptOf("copy")}, Data: view,
		Description: "Measure your machine and share the run in two commands, and see which runs are most wanted.",
	})
}

func (b *builder) wanted(list wantedList) (view wantedView) {
	quantization := b.Catalog.Quantization(list.Quantization)
	if quantization == nil {
		return wantedView{Unknown: []string{cmp.Or(list.Quantization, "(no quantization)")}}
	}
	why := b.wantedReasons()
	for _, name := range list.Devices {
		if b.Catalog.Device(name) == nil {
			view.Unknown = append(view.Unknown, name)
		}
	}
	for _, name := range list.Models {
		model := wantedModel{b.Catalog.Model(name), map[string][]string{}}
		if model.Model == nil {
			view.Unknown = append(view.Unknown, name)
			continue
		}
		for _, name := range list.Devices {
			device := b.Catalog.Device(name)
			if device == nil {
				continue
			}
			system := physics.System{Weights: physics.WeightsOf(model.Model, quantization, 0), Device: device, Count: 1, MemoryGB: device.MemoryGB, KVBits: 16}
			if reason := why(model.ID, device.ID); reason != "" && system.Holds(wantedContext) {
				model.Devices[reason] = append(model.Devices[reason], device.ShortName)
			}
		}
		view.Models = append(view.Models, model)
	}
	view.Models = slices.DeleteFunc(view.Models, func(m wantedModel) bool { return len(m.Devices) == 0 })
	return view
}

// wantedReasons returns a function that says why a pair needs a run, if it
// does. A build has no clock, so "old" is a year before the site's newest run.
func (b *builder) wantedReasons() func(model, device string) string {
	type coverage struct {
		firstHand bool
		newest    tomlfile.Date
	}
	pairs, newest := map[[2]string]coverage{}, tomlfile.Date("")
	for _, e := range b.Set.Entries() {
		if e.Status() != audit.Current {
			continue
		}
		pair := [2]string{e.Config.Model.ID, e.Config.Device.ID}
		covered := pairs[pair]
		if e.Evidence.Kind != run.Cited {
			covered = coverage{true, max(covered.newest, e.Date)}
		}
		pairs[pair], newest = covered, max(newest, e.Date)
	}
	var old tomlfile.Date
	if day, err := time.Parse(time.DateOnly, string(newest)); err == nil {
		old = tomlfile.DateOf(day.AddDate(-1, 0, 0))
	}
	return func(model, device string) string {
		switch covered, ok := pairs[[2]string{model, device}]; {
		case !ok:
			return "no run"
		case !covered.firstHand:
			return "only cited runs"
		case covered.newest < old:
			return "only old runs"
		}
		return ""
	}
}

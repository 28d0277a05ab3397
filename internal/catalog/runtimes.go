package catalog

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"speedsheet"
	"speedsheet/internal/problem"
)

// Runtime is a program that runs models. A field's JSON name is its column in
// runtimes.csv.
type Runtime struct {
	ID      string   `json:"id" column:"required"`
	Name    string   `json:"name" column:"required"`
	Aliases []string `json:"aliases,omitempty"`
	Engine  string   `json:"engine" column:"required"` // kin share kernels and scheduling
	Formats []string `json:"formats,omitempty"`        // families of quantizations that it loads, or single ids
	Vendors []string `json:"vendors,omitempty"`        // lower case; none means any
	Source  string   `json:"source,omitempty"`
}

// Loads reports whether the runtime reads weights stored that way.
func (r *Runtime) Loads(q *Quantization) bool {
	return len(r.Formats) == 0 || slices.Contains(r.Formats, q.Family) || slices.Contains(r.Formats, q.ID)
}

// Build dates one version or commit of a runtime: a row of builds.csv.
type Build struct {
	Runtime string `json:"runtime" column:"required"`
	Version string `json:"version" column:"required"`
	Date    string `json:"date" column:"required"`
	Source  string `json:"source,omitempty"`

	number float64 // 0 for a commit
	day    time.Time
}

var (
	versionSuffix = pattern("versionSuffix", `(?:[\s@=:/_-]+[vb]?\d|\s*\(|\s+(?:build|version|nightly|main|master|latest|server)\b).*$`)
	buildNumber   = pattern("buildNumber", `^(?:build:? *|version:? *)?b?(\d{3,5})(?:$|[^\w.])|\(b?(\d{3,5})\)`)
	dottedVersion = pattern("dottedVersion", `(?:^|\s)v?(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?`)
	commitHash    = pattern("commitHash", `\bg?([0-9a-f]{7})[0-9a-f]*\b`)
)

func (c *Catalog) admitRuntime(r *Runtime) []problem.Problem {
	r.Engine = strings.ToLower(r.Engine)
	for i, vendor := range r.Vendors {
		if problems := checkVendor("vendors", vendor); problems != nil {
			return problems
		}
		r.Vendors[i] = strings.ToLower(vendor)
	}
	return c.runtimes.register(r, plainKey, pageID, append([]string{r.ID, r.Name}, r.Aliases...))
}

func (c *Catalog) admitBuild(b *Build) []problem.Problem {
	var err error
	if b.day, err = time.Parse(time.DateOnly, strings.ReplaceAll(b.Date, "/", "-")); err != nil {
		return []problem.Problem{invalid("date", "%q is no day", b.Date).Hintf("write it as 2026-01-31")}
	}
	if r := c.Runtime(b.Runtime); r != nil {
		b.Runtime = r.ID
	}
	b.Date, b.Version = b.day.Format(time.DateOnly), strings.ToLower(b.Version)
	c.NewestBuild = max(c.NewestBuild, b.Date)
	b.number = versionNumber(b.Version)
	return nil
}

// Runtime returns the runtime with that id, name or alias, or nil. It sees
// through a version, as in "vLLM 0.21".
func (c *Catalog) Runtime(name string) *Runtime {
	if c.runtimes.entries == nil {
		c = builtinRuntimes()
	}
	// Every estimate asks several times, by the catalog's own spelling.
	if at := slices.IndexFunc(c.Runtimes, func(r *Runtime) bool { return r.Name == name }); at >= 0 {
		return c.Runtimes[at]
	}
	if r := c.runtimes.find(plainKey(name)); r != nil {
		return r
	}
	return c.runtimes.find(plainKey(versionSuffix.ReplaceAllString(strings.ToLower(name), "")))
}

// builtinRuntimes lets even an empty catalog tell a runtime's spellings apart.
var builtinRuntimes = sync.OnceValue(func() *Catalog {
	c := &Catalog{}
	c.Runtimes, _ = readFile(c, speedsheet.Builtin, RuntimesFile, c.admitRuntime) // tests read the built-in file
	return c
})

// BuildDate returns about when a version was built, as YYYY-MM-DD, or "". A
// number between two known ones is interpolated; one outside them has no date.
func (c *Catalog) BuildDate(runtime, version string) string {
	key := [2]string{runtime, version}
	date, known := c.buildDates.Load(key)
	if !known {
		date, _ = c.buildDates.LoadOrStore(key, c.findBuildDate(runtime, version))
	}
	return date.(string)
}

func (c *Catalog) findBuildDate(runtime, version string) string {
	r := c.Runtime(runtime)
	if r == nil || version == "" {
		return ""
	}
	version = strings.ToLower(strings.TrimSpace(version))
	number, commit := versionNumber(version), commitHash.FindStringSubmatch(version)
	var before, after *Build
	for _, b := range c.Builds {
		switch {
		case b.Runtime != r.ID:
		case b.number == 0:
			if commit != nil && strings.HasPrefix(b.Version, commit[1]) {
				return b.Date
			}
		case b.number == number:
			return b.Date
		case b.number < number && (before == nil || b.number > before.number):
			before = b
		case b.number > number && (after == nil || b.number < after.number):
			after = b
		}
	}
	if before == nil || after == nil {
		return ""
	}
	days := after.day.Sub(before.day).Hours() / 24 * (number - before.number) / (after.number - before.number)
	return before.day.AddDate(0, 0, int(math.Floor(days))).Format(time.DateOnly)
}

// versionNumber orders versions. Dotted ones lie above every build number, so
// that a wrapper's 0.3.16 is not taken for a build of what it wraps.
func versionNumber(version string) float64 {
	number := func(digits string) float64 { n, _ := strconv.ParseFloat(digits, 64); return n }
	if parts := buildNumber.FindStringSubmatch(version); parts != nil {
		return number(parts[1] + parts[2])
	}
	if parts := dottedVersion.FindStringSubmatch(version); parts != nil {
		return 1e6 + 1e4*number(parts[1]) + 100*number(parts[2]) + number(parts[3])
	}
	return 0
}

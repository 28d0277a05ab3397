package draft

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/run"
	"speedsheet/internal/run/config"
)

const (
	// sizeSlack allows for names that leave out embeddings or a vision tower.
	sizeSlack   = 1.35
	amountSlack = 0.1
)

// unnumberedBuild is what llama.cpp calls itself when it was built without its history.
var unnumberedBuild = regexp.MustCompile(`^b[01]-`)

var sizeInName = regexp.MustCompile(`(?i)(?:^|[-_ :/])(\d+(?:\.\d+)?)b(?:$|[-_ :])`)

// CheckAgainst refuses stated facts that contradict what a program detected of a
// run. Another spelling, or a name that the catalog can't judge, is no contradiction.
func (s *Session) CheckAgainst(r *run.Run) error {
	detected := &run.Run{}
	for _, key := range r.Method.Detected {
		_ = detected.Set(key, stated(r, key)) // a value that a run holds is valid
	}
	var found, flags []string
	for i, fact := range s.Facts {
		if slices.Contains(s.Overruled, fact.Key) || slices.ContainsFunc(s.Facts[i+1:], func(later Fact) bool { return later.Key == fact.Key }) {
			continue
		}
		if key := contradicted(s.Catalog, detected, fact); key != "" {
			found = append(found, fmt.Sprintf("  %s=%s is stated, but %s=%s was detected", fact.Key, fact.Value, key, stated(detected, key)))
			flags = append(flags, fact.Key)
		}
	}
	if found == nil {
		return nil
	}
	return fmt.Errorf("a stated fact contradicts a detected one; nothing was written\n%s\n"+
		"Serve what you state, or leave that --set out. If the detection is wrong, add: --overrule %s", strings.Join(found, "\n"), strings.Join(flags, ","))
}

// contradicted returns the key of the detected fact that a stated one can't stand beside, or "".
func contradicted(cat *catalog.Catalog, detected *run.Run, fact Fact) string {
	declared := &run.Run{}
	if declared.Set(fact.Key, fact.Value) != nil {
		return ""
	}
	if fact.Key == "model.name" && !hasSize(cat, fact.Value, detected.Model.ParametersB) {
		return "model.parameters_b"
	}
	ours, theirs := strings.ToLower(stated(declared, fact.Key)), strings.ToLower(stated(detected, fact.Key))
	if ours == "" || theirs == "" || ours == theirs {
		return ""
	}
	var differs bool
	switch fact.Key {
	case "model.name":
		differs = differ(cat.Model(ours), cat.Model(theirs))
	case "model.quantization":
		differs = differ(cat.Quantization(ours), cat.Quantization(theirs))
	case "hardware.device":
		// A server may leave the machine's GPU unused.
		device := cat.Device(ours)
		differs = differ(device, cat.Device(theirs)) && device.Kind != catalog.CPU
	case "runtime.name":
		// A fork, or an app around llama.cpp, answers as llama.cpp does.
		resolver := config.NewResolver(cat)
		a, b := resolver.Resolve(declared).Runtime, resolver.Resolve(detected).Runtime
		differs = a.ID != b.ID && !strings.Contains(ours, theirs) && (theirs != "llama.cpp" || slices.Contains([]string{"vllm", "sglang", "ollama"}, ours))
	case "runtime.speculative":
		differs = declared.Runtime.Speculates() != detected.Runtime.Speculates()
	case "runtime.version":
		differs = !strings.Contains(ours, theirs) && !strings.Contains(theirs, ours) && !unnumberedBuild.MatchString(theirs)
	case "runtime.kv_cache", "runtime.backend", "hardware.cpu_offload", "model.digest":
		differs = !strings.Contains(ours, theirs) && !strings.Contains(theirs, ours)
	default:
		a, errA := strconv.ParseFloat(ours, 64)
		b, errB := strconv.ParseFloat(theirs, 64)
		differs = cmp.Or(errA, errB) == nil && math.Abs(a-b) > amountSlack*b
	}
	if differs {
		return fact.Key
	}
	return ""
}

func differ[T any](a, b *T) bool { return a != nil && b != nil && a != b }

// hasSize reports whether a model of that name may have so many parameters.
func hasSize(cat *catalog.Catalog, name string, billions float64) bool {
	named := 0.0
	if model := cat.Model(name); model != nil {
		named = model.TotalParamsB
	} else if size := sizeInName.FindStringSubmatch(name); size != nil {
		named, _ = strconv.ParseFloat(size[1], 64) // the pattern holds a number
		if billions > named {
			return true // the name may give the active parameters
		}
	}
	return named == 0 || billions == 0 || max(named, billions) <= sizeSlack*min(named, billions)
}

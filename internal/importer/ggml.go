package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/numfmt"
)

// What llama.cpp's programs have in common: how they announce devices, and
// how they word builds, backends and quantizations.

var (
	cudaDevice   = regexp.MustCompile(`\bDevice (\d+): (.+?), (?:compute capability|gfx)`)
	vulkanDevice = regexp.MustCompile(`\b(?:ggml_vulkan: |Vulkan)(\d+)(?: =|:) (.+?) \| uma`)
	metalDevice  = regexp.MustCompile(`ggml_metal_\w*init: (?:GPU name|picking default device):()\s+(?:MTL\d+ \((.+)\)|(Apple .+|AMD .+))`)
	driverSuffix = regexp.MustCompile(`( \([^()]*(\([^()]*\))?[^()]*\))+$`)
)

// announcement is the devices that a log names, by their backend.
type announcement struct {
	devices map[string][]string
	spans   []span
}

func (in *reading) announced(within span) announcement {
	a := announcement{devices: map[string][]string{}}
	latest := map[string][]span{}
	for l := range in.lines(within.from) {
		if l.from >= within.to {
			break
		}
		for _, kind := range []struct {
			backend, hint string
			pattern       *regexp.Regexp
		}{{"CUDA", "Device ", cudaDevice}, {"Vulkan", "| uma", vulkanDevice}, {"Metal", "GPU name", metalDevice}, {"Metal", "picking default", metalDevice}} {
			if !strings.Contains(l.text, kind.hint) {
				continue
			}
			if m := kind.pattern.FindStringSubmatch(l.text); m != nil && len(a.devices[kind.backend]) < 1000 {
				if m[1] == "" || m[1] == "0" { // a new program has started
					a.devices[kind.backend], latest[kind.backend] = nil, nil
				}
				a.devices[kind.backend] = append(a.devices[kind.backend], strings.Join(m[2:], ""))
				latest[kind.backend] = append(latest[kind.backend], l.span)
			}
		}
	}
	a.spans = slices.Concat(latest["CUDA"], latest["Vulkan"], latest["Metal"])
	return a
}

var deviceMemory = regexp.MustCompile(`, VRAM: (\d+) MiB`)

// memoryBytes is that of all the devices together, or 0 if the log does not say.
func (in *reading) memoryBytes(a announcement) (total float64) {
	for _, s := range a.spans {
		if m := deviceMemory.FindStringSubmatch(in.text[s.from:s.to]); m != nil {
			total += numberOr(m[1], 0) * (1 << 20)
		}
	}
	return total
}

// of returns a backend's devices; with no backend, all of them.
func (a announcement) of(backend string) (devices []string) {
	for _, announcer := range []string{"CUDA", "Vulkan", "Metal"} {
		if backend == "" || strings.Contains(backend, announcer) || announcer == "CUDA" && containsAny(backend, "ROCm", "HIP") {
			devices = append(devices, a.devices[announcer]...)
		}
	}
	return devices
}

// useDevices states the hardware if the devices are all of one kind.
func (r *row) useDevices(devices []string) {
	var kinds []string
	for _, device := range devices {
		if device = driverSuffix.ReplaceAllString(strings.TrimSpace(device), ""); !slices.Contains(kinds, device) {
			kinds = append(kinds, device)
		}
	}
	switch {
	case len(kinds) > 1:
		r.suggest("hardware.device", append(kinds, strings.Join(kinds, " + "))...)
		r.setting("devices_found", strings.Join(kinds, ", "))
	case len(kinds) == 1 && !slices.Contains([]string{"CPU", "MTL0", "Metal"}, kinds[0]):
		r.Hardware.Device, r.Hardware.Count = kinds[0], len(devices)
	}
}

const firstWithBenchmarks = 1000

// buildVersion prefers the release number. A shallow clone counts only its own
// commits, and a fork has numbers of its own.
func buildVersion(commit string, number int, isFork bool) string {
	if number >= firstWithBenchmarks && !isFork {
		return "b" + strconv.Itoa(number)
	}
	if commit == "unknown" {
		return ""
	}
	return commit
}

// mainBackend drops the helpers from a list such as "MTL,BLAS".
func mainBackend(list string) string {
	var main []string
	for backend := range strings.SplitSeq(strings.ReplaceAll(list, "+", ","), ",") {
		if backend = strings.Replace(strings.TrimSpace(backend), "MTL", "Metal", 1); !slices.Contains([]string{"BLAS", "GPU BLAS", "RPC", "CPU", ""}, backend) {
			main = append(main, backend)
		}
	}
	if len(main) == 0 && list != "" && list != "GPU BLAS" {
		return "CPU"
	}
	return strings.Join(main, ",")
}

var (
	typeSize   = strings.NewReplacer(" - Small", "_S", " - Medium", "_M", " - Large", "_L", "Q2_K - Medium", "Q2_K", "IQ3_S mix", "IQ3_M")
	leadDigit  = regexp.MustCompile(`\d+`)
	sizeInName = regexp.MustCompile(`(?i)(\d+x)?[ae]?\d+(\.\d+)?[bm]($|[-_.])|[a-z]-?\d`)
	typeEnding = regexp.MustCompile(`^_\w+`)
	// firstKnownType is as much of a type's name as the first release read.
	firstKnownType = regexp.MustCompile(`(?i)^(.+?(?:_(?:\d|K|XXS|XS|XL|S|M|L|NL|R\d|KS|KSS|KT|KL))*)(?:_|$)`)
	shard          = regexp.MustCompile(`-\d{5}-of-\d{5}$`)
)

// weights states what llama-bench knows of the model. Its label gives only a
// family and a size class ("llama 7B" is also Llama 3.1 8B), so it names no model.
// It returns the quantization in that label, over which the file's name wins.
func (r *row) weights(file, label string, bytes, parameters float64) (labelled string) {
	r.Model.SizeGiB, r.Model.ParametersB = numfmt.Round(bytes/(1<<30), 4), numfmt.Round(parameters/1e9, 4)
	labelled = quantizationIn(typeSize.Replace(label))
	if at := strings.LastIndex(label, labelled); labelled != "" && at >= 0 { // in a label, any ending belongs to the type
		labelled += typeEnding.FindString(label[at+len(labelled):])
	}
	if strings.Contains(label, "guessed") {
		labelled = ""
	}
	quantization := labelled
	if r.Model.Revision = baseName(file); file != "" {
		name := shard.ReplaceAllString(strings.TrimSuffix(r.Model.Revision, ".gguf"), "")
		if named := quantizationIn(name); named != "" {
			quantization = strings.ToUpper(named)
			name = strings.Trim(name[:strings.LastIndex(name, named)], "-_. ")
		}
		if sizeInName.MatchString(name) && !containsAny(strings.ToLower(name), "ggml-model", "sha256") && !isDigest(name) && !strings.HasPrefix(name, "model") {
			r.Model.Name = name
		}
	}
	if label != "" && r.Model.Name == "" {
		r.Notes = "llama-bench's label for the model: " + label
		family, _, _ := strings.Cut(label, " ")
		if parameters > 0 {
			r.suggest("model.name", family+" "+numfmt.Exact(numfmt.Round(parameters/1e9, 3))+"B")
		}
	}
	// A mix of types is labelled as whichever its maker chose.
	if file == "" && isOtherWidth(quantization, bytes, parameters) {
		r.suggest("model.quantization", quantization)
		return labelled
	}
	r.Model.Quantization = quantization
	if m := firstKnownType.FindStringSubmatch(quantization); m != nil && m[1] != quantization {
		r.doubtFact("model.quantization", m[1], "the output names the quantization "+quantization+", which the run cuts short")
	}
	return labelled
}

// isOtherWidth reports whether a model's size speaks against the bits in a quantization's name.
func isOtherWidth(quantization string, bytes, parameters float64) bool {
	nominal, bits := numberOr(leadDigit.FindString(quantization), 0), 8*bytes/parameters
	return bytes > 0 && parameters > 0 && (bits < nominal-1 || bits > nominal+4.5)
}

func isDigest(name string) bool {
	return len(name) >= 32 && strings.Trim(name, "0123456789abcdef") == ""
}

// onOrOff reads a switch, which is nil when it is left to the engine.
func onOrOff(text string) *bool {
	switch strings.ToLower(text) {
	case "1", "1.0", "true", "on", "enabled":
		return new(true)
	case "0", "0.0", "false", "off", "disabled":
		return new(false)
	}
	return nil
}

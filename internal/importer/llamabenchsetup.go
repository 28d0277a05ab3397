package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/run"
)

// The configuration of a llama-bench test.

var (
	// ownFields are read into fields of the run. Any other column is a setting.
	ownFields = []string{
		"build_commit", "build_number", "cpu_info", "gpu_info", "backends", "model_filename", "model_type", "model_size", "model_n_params", "size", "params",
		"n_batch", "n_ubatch", "n_threads", "type_k", "type_v", "n_gpu_layers", "flash_attn", "n_prompt", "n_gen", "n_depth", "test", "test_time",
		"avg_ns", "stddev_ns", "avg_ts", "stddev_ts", "cuda", "vulkan", "metal", "sycl", "opencl", "kompute", "rpc", "blas", "gpu_blas",
	}
	figureFields = []string{"n_prompt", "n_gen", "n_depth", "test", "test_time", "avg_ns", "stddev_ns", "avg_ts", "stddev_ts"}
	// usualValues are left out of the settings, as the tool's table leaves them out.
	usualValues = map[string]string{
		"cpu_mask": "0x0", "poll": "50", "split_mode": "layer", "devices": "auto", "tensor_split": "0.00", "tensor_buft_overrides": "none",
		"use_mmap": "1", "load_mode": "mmap",
	}
	// textSettings are the known columns whose values are not numbers.
	textSettings = []string{"cpu_mask", "split_mode", "devices", "devices_found", "tensor_split", "tensor_buft_overrides", "load_mode", "lazy_mode", "numa", "repack", "ser"}
	forkColumns  = []string{"rtr", "fmoe", "mla", "amb", "mqkv", "muge", "ser", "fused_moe", "mla_attn", "attn_max_batch"}
)

// describe states the configuration, which it takes from the last test if that
// had the same: an audit reads thousands of these files.
func (t *llamaBenchTest) describe(in *reading) {
	last := &in.lastTest
	t.fork = t.fork || strings.Contains(t.get("test"), "@pp")
	if t.hasSettingsOf(last) {
		t.Model, t.Hardware, t.Runtime, t.Method, t.Notes = last.Model, last.Hardware, last.Runtime, last.Method, last.Notes
		t.suggestions, t.doubts, t.encoded = last.suggestions, last.doubts, last.encoded
		return
	}
	t.Method.Clock = run.ClockEngine
	labelled := t.model()
	how := t.invocation(labelled)
	t.engine(how, in.rules)
	t.hardware()
	if fitted := t.number("fit_target") > 0; fitted && t.memoryBytes > 0 && t.Model.SizeGiB*(1<<30) > t.memoryBytes {
		how.overrides = true
	} else if fitted {
		in.warn("with --fit-target, llama-bench may leave part of the model on the CPU without saying so; if it did, state hardware.cpu_offload")
	}
	t.invoked(how)
	if t.lookAlike {
		t.Runtime.Name, t.Notes = "", ""
		t.suggest("model.name", t.get("model_type"))
		if !t.retyped && slices.Contains(t.columns, "modelsize") {
			t.doubtFact("runtime.name", "llama.cpp", "the table is MNN's, but the run is filed under llama.cpp")
		}
	}
	if how.remote || t.mayBeRemote() {
		in.warnOfRemoteDevices()
		t.askForDevices()
	}
	t.settingsText()
	*last = *t
}

// model states the weights, and returns the quantization in the table's label.
func (t *llamaBenchTest) model() (labelled string) {
	label := t.get("model_type")
	bytes, parameters := cmp.Or(t.number("model_size"), withUnit(t.get("size"))), cmp.Or(t.number("model_n_params"), withUnit(t.get("params")))
	file := t.how.file
	if named := quantizationIn(baseName(file)); named != "" && isOtherWidth(named, bytes, parameters) {
		file = "" // the command above the table is not the one that made it
	}
	labelled = t.weights(cmp.Or(t.get("model_filename"), file), label, bytes, parameters)
	switch named := strings.Replace(t.Model.Quantization, "FP", "F", 1); {
	case file == "" || labelled == "":
	case strings.HasPrefix(strings.Replace(labelled, "FP", "F", 1), named): // the same type, or the name is the coarser
		t.Model.Quantization = labelled
	default:
		t.doubtFact("model.quantization", labelled, "the model's file is "+t.Model.Quantization+", but the run states the table's coarser label")
	}
	return labelled
}

func (t *llamaBenchTest) hasSettingsOf(other *llamaBenchTest) bool {
	if t.retyped || t.table != other.table || t.fork != other.fork || t.how != other.how || !slices.Equal(t.columns, other.columns) {
		return false
	}
	for i, cell := range t.cells {
		if cell != other.cells[i] && !slices.Contains(figureFields, t.columns[i]) {
			return false
		}
	}
	return !other.retyped
}

// firstHidingIdleRPC is a build by which RPC is listed only when it has devices.
// Earlier downloads list it always, and some earlier builds left the local devices idle.
const firstHidingIdleRPC = 6800

// invocation weighs what stood above the table against the row's own columns, which win.
func (t *llamaBenchTest) invocation(labelled string) invocation {
	how := t.how
	if slices.Contains(t.columns, "tensor_buft_overrides") {
		how.overrides = keptOnTheHost.MatchString(t.get("tensor_buft_overrides"))
	}
	if slices.Contains(t.columns, "n_cpu_moe") {
		how.cpuMoELayers = count(t.number("n_cpu_moe"))
	}
	if ikType.MatchString(labelled) {
		how.runtime = ikRuntime
	}
	how.remote = how.remote || t.listsRPC() && t.number("build_number") >= firstHidingIdleRPC || strings.Contains(t.get("rpc"), ":")
	build := t.number("build_number")
	how.spread = how.remote && !how.choseDevices && t.get("split_mode") != "none" && (build < firstWithBenchmarks || build >= firstHidingIdleRPC)
	if named := t.get("devices"); named != "" && named != "auto" {
		how.remote = strings.Contains(named, "RPC")
		how.spread = how.remote && strings.Contains(named, "/")
	}
	how.remote = how.remote && t.get("n_gpu_layers") != "0"
	return how
}

func (t *llamaBenchTest) listsRPC() bool { return strings.Contains(t.get("backends"), "RPC") }

// mayBeRemote reports whether RPC is listed by a build of unknown age, or with no other GPU.
func (t *llamaBenchTest) mayBeRemote() bool {
	isChosen := !slices.Contains([]string{"", "auto"}, t.get("devices")) || t.get("n_gpu_layers") == "0"
	return t.listsRPC() && !isChosen && (t.number("build_number") < firstWithBenchmarks || mainBackend(t.get("backends")) == "CPU")
}

// isUsual reports whether a setting has its default, which sets no run apart.
func isUsual(name, value string, isFork bool, version rules) bool {
	usual := cmp.Or(usualValues[name], "0")
	switch {
	case version.keepsDefaultSettings:
	case name == "repack" && !isFork: // the fork's is another, which is off by default
		return value == "1" || value == "on"
	case value == "auto" && (name == "load_mode" || name == "lazy_mode"):
		return true
	}
	return value == usual || numberOr(value, -1) == numberOr(usual, -2)
}

func (t *llamaBenchTest) engine(how invocation, version rules) {
	isFork := t.fork || how.runtime != "" || slices.ContainsFunc(forkColumns, func(name string) bool { return slices.Contains(t.columns, name) })
	r := &t.Runtime
	r.Name, r.Version = "llama.cpp", buildVersion(t.get("build_commit"), count(t.number("build_number")), isFork)
	if isFork {
		r.Name = ikRuntime
	}
	r.Backend = mainBackend(t.get("backends"))
	if slices.Contains(t.columns, "cuda") { // before there was a list, each backend had a flag
		r.Backend = "CPU"
		for _, backend := range []string{"CUDA", "Vulkan", "Metal", "SYCL", "OpenCL", "Kompute"} {
			if on := onOrOff(t.get(strings.ToLower(backend))); on != nil && *on {
				r.Backend = backend
			}
		}
	}
	if r.Backend == "CPU" && how.remote {
		r.Backend = "RPC"
	} else if r.Backend == "CPU" && t.mayBeRemote() {
		r.Backend = ""
	}
	r.Batch, r.UBatch, r.Threads = count(t.number("n_batch")), count(t.number("n_ubatch")), count(t.number("n_threads"))
	r.FlashAttention = onOrOff(t.get("flash_attn"))
	if k, v := t.get("type_k"), t.get("type_v"); k+v != "" {
		r.KVCache = strings.Join(slices.Compact([]string{cmp.Or(k, "f16"), cmp.Or(v, "f16")}), "/")
	}
	for i, name := range t.columns {
		value := t.cells[i]
		switch value {
		case "true":
			value = "1"
		case "false":
			value = "0"
		}
		if !slices.Contains(ownFields, name) && !isUsual(name, value, isFork, version) && len(r.Settings) < 50 {
			t.setting(name, value)
		}
	}
}

var deviceIndex = regexp.MustCompile(`\d+$`)

func (t *llamaBenchTest) hardware() {
	cpu := t.get("cpu_info")
	cpu = strings.TrimSpace(cpu[strings.LastIndex(cpu, ", ")+1:]) // BLAS libraries are listed first
	if t.Runtime.Backend == "CPU" || t.get("devices") == "none" {
		t.useDevices(slices.DeleteFunc([]string{cpu}, func(name string) bool { return name == "" }))
		return
	}
	if list := t.get("gpu_info"); list != "" {
		if t.devices = strings.Split(list, ", "); len(slices.Compact(strings.Split(list, "/"))) == 1 && strings.Contains(list, "/") {
			t.devices = strings.Split(list, "/")
		}
	}
	t.useDevices(t.usedDevices())
	if cpu != "CPU" && cpu != t.Hardware.Device {
		t.Hardware.Host = cpu
	}
	if t.Runtime.Backend == "Metal" {
		t.suggest("hardware.device", cpu)
	}
	if layers := numberOr(t.get("n_gpu_layers"), -1); layers >= 0 {
		t.Runtime.GPULayers = new(count(layers))
	}
	if t.Hardware.Count > 1 && slices.Contains([]string{"tensor", "graph"}, t.get("split_mode")) {
		t.Runtime.TensorParallel = t.Hardware.Count
	}
	if t.get("n_gpu_layers") == "0" {
		t.Hardware.CPUOffload = new(true)
	}
}

// usedDevices picks, from all that the machine has, those that the test ran on.
func (t *llamaBenchTest) usedDevices() (used []string) {
	pool := t.devices
	if named := t.get("devices"); named != "" && named != "auto" {
		if strings.Contains(t.Runtime.Backend, ",") {
			return t.devices // each backend counts from 0, so the numbers say nothing
		}
		pool = nil
		for name := range strings.FieldsFuncSeq(named, func(r rune) bool { return r == '/' || r == ',' }) {
			if at := count(numberOr(deviceIndex.FindString(name), 0)); at < len(t.devices) {
				pool = append(pool, t.devices[at])
			}
		}
	}
	if at := count(t.number("main_gpu")); t.get("split_mode") == "none" && at < len(pool) {
		return pool[at : at+1]
	}
	for i, share := range strings.Split(t.get("tensor_split"), "/") {
		if numberOr(share, 0) > 0 && i < len(pool) {
			used = append(used, pool[i])
		}
	}
	if used == nil {
		return pool
	}
	return used
}

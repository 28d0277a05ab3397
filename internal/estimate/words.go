package estimate

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/problem"
)

// SeenIn lists what the runs cover, all of them and not only those in the fit.
func SeenIn(all []*Series) map[string]bool {
	seen := map[string]bool{}
	for _, series := range all {
		s := series.setup
		loaded := slices.ContainsFunc(series.Figures, func(f Figure) bool { return f.Users > 1 })
		for _, key := range []string{
			"runs", "kin=" + series.family, "device=" + s.Device.ID, "family=" + s.Device.Family, "model=" + s.Model.ID, "runtime=" + s.Runtime,
			"engine=" + s.engine + " backend=" + s.Backend, when(s.drafter != nil, "speculation"), when(s.drafter != nil && s.drafter.Name == mtp, "MTP model="+s.Model.ID),
			when(s.engine == ggml && s.TensorParallel > 1, "sharded model="+s.Model.ID), when(loaded, "users family="+s.Device.Family+" engine="+s.engine),
		} {
			seen[key] = true
		}
	}
	delete(seen, "")
	return seen
}

func (c *Case) deviceName() string { return cmp.Or(c.Device.ShortName, "this device") }

// sentences keeps the texts that are not empty.
func sentences(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// assumed words the defaults that decide the answer.
func assumed(asked *Case, m *corrected) []string {
	parallelism := "each layer split across " + strconv.Itoa(m.TensorParallel) + " devices"
	if m.replicas > 1 {
		parallelism = numfmt.Count(m.replicas) + " copies of the model"
	} else if m.stages > 1 {
		parallelism = "the layers dealt out among the devices"
	}
	return sentences(
		when(asked.Quantization == nil, m.Quantization.ID), when(asked.Runtime == "", m.Runtime),
		when(asked.Backend == "" && m.engine == ggml && m.Device.Kind != catalog.CPU && m.Backend != "CUDA" && m.Backend != "Metal", "a "+m.Backend+" build"),
		when(asked.MemoryGB == 0 && m.Device.MemoryGB == 0 && m.MemoryGB > 0, numfmt.Exact(m.MemoryGB)+" GB of RAM"),
		when(asked.MemoryGB == 0 && len(m.Device.OtherMemoryGB) > 0, "the "+numfmt.Exact(m.MemoryGB)+" GB version"),
		when(asked.TensorSplit == "" && m.hasIdleCards(), "the "+m.deviceName()+" alone, since more cards gain little or nothing"),
		when(asked.TensorParallel == 0 && m.Count > 1, parallelism), when(asked.Interconnect == "" && m.TensorParallel > 1, "a link of "+m.Interconnect+" speed"),
		when(m.IsOffloaded() && m.RAMBandwidthGBs == usual.RAMGBs, "RAM between DDR4-3200 and DDR5-6000"),
		when(m.drafter != nil && m.PromptKind == "" && m.AcceptanceRate == 0, "a mix of prose and code"),
	)
}

// fastCaches are the types for which llama.cpp's default CUDA builds have flash attention.
var fastCaches = []string{"f16", "q8_0", "q4_0"}

// caveats says where the evidence is thin, which is where the range is wider.
func (p *Estimator) caveats(m *corrected, a *Prediction) []string {
	seen, d, q := p.tables.Seen, m.Device, m.requests()
	unmeasured := seen["runs"] && m.ownRuns() == nil
	refused := p.command(m.setup).refused
	ofFamily := d.Family != "" && seen["family="+d.Family]
	return sentences(
		when(!seen["runs"], "This site has no usable runs, so these figures rest on the stated priors alone."),
		when(unmeasured && !seen["device="+d.ID] && ofFamily, "No run uses "+m.deviceName()+"; it is judged by others of its architecture."),
		when(unmeasured && !seen["device="+d.ID] && !ofFamily, "No run uses "+m.deviceName()+" or its architecture, so the range is wide."),
		when(unmeasured && !seen["model="+m.Model.ID], "No run uses this model; it is judged by its shape."),
		when(unmeasured && !seen["runtime="+m.Runtime], "No run uses "+m.Runtime+"; it is judged by runtimes like it."),
		when(unmeasured && !seen["engine="+m.engine+" backend="+m.Backend], "No run uses "+m.Backend+" with a runtime like this one."),
		when(q.Users > 1 && !seen["users family="+d.Family+" engine="+m.engine], "Batching is not measured on a device like this one with such a runtime."),
		when(m.stages > 1, "Several devices take the layers in turn, which adds memory but no decode speed."),
		when(m.drafter != nil && !seen["speculation"], "No run uses speculation, so its gain is a prior."),
		when(m.ServerContext > 0 && a.Memory.Context < math.Min(usual.Context, modelLimit(m.Model)), "Each conversation can hold only "+numfmt.Count(a.Memory.Context)+" tokens."),
		when(m.engine == ggml && m.Backend == "CUDA" && m.FlashAttention == "on" && !slices.Contains(fastCaches, m.KVCache), "Default CUDA builds have no flash attention for this cache type, and are then far slower."),
		when(refused != "", "No command is given, since "+m.Runtime+" has no flag for this: "+strings.ReplaceAll(refused, "_", " ")+"."),
		when(len(m.unknownFlags) > 0, "These flags are not known, and were left out: "+problem.Plain(strings.Join(m.unknownFlags, " "))+"."),
		when(m.MemoryGB == 0, "The device's memory is not known, so the fit was not checked."),
		when(m.Quantization.Assumed, "The catalog lacks "+m.Quantization.ID+", so its width is taken from its name."),
		when(a.Memory.Context > modelLimit(m.Model), "The context is longer than the model's limit of "+numfmt.Count(modelLimit(m.Model))+" tokens."),
		when(unmeasured && slices.Contains(d.Unverified, "bandwidth_gb_s"), "The catalog's bandwidth for this device is unverified."),
	)
}

// preparations says what to do before the command is run.
func preparations(m *corrected, a *Prediction) []string {
	return sentences(
		when(a.Memory.Tight, m.tightness()),
		when(m.Device.Members != nil && m.TensorSplit != "" || m.hasIdleCards(), "Give -ts in the order in which llama-server --list-devices shows the cards"+
			when(m.hasIdleCards(), ", with 0 for each that stays idle")+"."),
		when(strings.Contains(a.Command, placeholder), "No download of this file is known, so put its path in place of "+placeholder+"."),
		when(a.Command != "" && m.Runtime == usual.Managed, "Quit any running Ollama first, or it keeps its own settings."),
	)
}

// tightness says what may push a setup over that only just fits.
func (s *setup) tightness() string {
	if s.system.WithheldBytes() == 0 {
		return "Memory is tight: a desktop or another program on the same device may push it over."
	}
	limit := strconv.Itoa(int(s.system.UsableBytes() / s.system.Count / (1 << 20)))
	return "Memory is tight: close other programs, and on an older macOS first run “sudo sysctl iogpu.wired_limit_mb=" + limit + "”."
}

// tooBig words the shortfall with as many digits as it takes to show it.
func tooBig(a *Prediction, m *corrected) string {
	q, h := m.requests(), m.weigh(m.requests())
	needed, usable := numfmt.Text(h.needed()/physics.GiB), numfmt.Text(h.usable/physics.GiB)
	lack := "it needs " + when(needed == usable, "just over ") + needed + " GiB, and " + usable + " GiB is usable" + when(m.replicas > 1, " for each copy")
	switch {
	case m.holds(q):
		lack = "it needs " + numfmt.Count(math.Ceil(a.Offload.RAMGiB+limits.SystemRAM)) + " GB of system RAM"
	case h.needed() <= h.usable && m.engine == server:
		lack = "it needs " + needed + " GiB, and the server takes " + numfmt.Exact(m.GPUMemoryUtilization) + " of " + usable + " GiB"
	case h.needed() <= h.usable:
		lack = "one of the cards gets more than it holds"
	}
	return "It does not fit: " + lack + "." + when(len(a.Remedies) > 0, " It would fit with "+strings.Join(a.Remedies, ", or ")+".") + assuming(a)
}

// queueing leads an answer in which users wait for a slot or for memory.
func queueing(a *Prediction) string {
	users := float64(a.Case.Concurrency)
	return when(a.Queued > 0, "Only "+numfmt.Count(users-a.Queued)+" of the "+numfmt.Count(users)+" users can be served at once, so the others queue.")
}

func assuming(a *Prediction) string {
	return when(len(a.Assumed) > 0, " Assumed: "+strings.Join(a.Assumed, ", ")+".")
}

// basis says in one line what the figures rest on, and why any is missing.
func basis(a *Prediction) string {
	lead := cmp.Or(a.Decode, a.Prefill)
	text := "Predicted from physics and other setups' runs."
	switch {
	case lead.Basis == Measured:
		text = "Measured in run " + lead.Run + " (" + lead.Dated + ")."
	case lead.Basis == Anchored:
		text = "Predicted; this setup is measured in run " + lead.Run + " (" + lead.Dated + "), under other conditions."
	case len(a.Nearest) > 0:
		text = "Predicted; the nearest run is " + cmp.Or(a.Nearest[0].Decode, a.Nearest[0].Prefill).Run + "."
	}
	if o := a.Offload; o != nil {
		text += " With " + o.Flag + ", " + numfmt.Text(o.RAMGiB) + " GiB lies in system RAM."
	}
	var older []string
	for _, e := range a.Older {
		older = append(older, cmp.Or(e.Version, "an unstated version")+" ("+e.Dated+") gave "+e.Decode.Text)
	}
	return strings.Join(append(sentences(queueing(a), text+assuming(a), when(older != nil, "Old or lone runs of this setup: "+strings.Join(older, "; ")+"."),
		when(a.Prefill == nil, "No prefill without a prompt."), when(a.Decode == nil, "No decode without an output.")), a.Caveats...), " ")
}

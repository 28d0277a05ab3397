package estimate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
)

// SeenIn lists what the runs cover, all of them and not only those in the fit.
func SeenIn(all []*Series) map[string]bool {
	seen := map[string]bool{}
	for _, series := range all {
		s := series.setup
		loaded := slices.ContainsFunc(series.Figures, func(f Figure) bool { return f.Users > 1 })
		for _, key := range []string{
			"runs", "kin=" + series.family, "device=" + s.Device.ID, "family=" + s.Device.Family, "model=" + s.Model.ID, "runtime=" + s.Runtime,
			"engine=" + s.engine + " backend=" + s.Backend, when(s.Speculative != "", "speculation"), when(loaded, "users family="+s.Device.Family+" engine="+s.engine),
		} {
			seen[key] = true
		}
	}
	delete(seen, "")
	return seen
}

func (c *Case) deviceName() string { return cmp.Or(c.Device.ShortName, "this device") }

// declined says why nothing supports a figure, or nothing if something does.
func (p *Estimator) declined(s *corrected) string {
	switch {
	case s.ownRuns() != nil:
	case !p.loads(s.Runtime, s.Quantization):
		open := s.Case
		open.Runtime, open.GPULayers, open.CPUMoELayers = "", nil, 0
		return fmt.Sprintf("%s can't load %s weights; use %s, or leave the quantization open.", s.Runtime, s.Quantization.ID, p.runtimesFor(&open)[0])
	case !p.runsOn(s.Runtime, s.Device):
		return fmt.Sprintf("%s does not run on %s.", s.Runtime, s.deviceName())
	case !drives(s.Backend, s.Device):
		return fmt.Sprintf("The %s backend does not run on %s.", s.Backend, s.deviceName())
	case p.catalog.Runtime(s.Runtime) == nil && !p.tables.Seen["runtime="+s.Runtime]:
		return fmt.Sprintf("No run uses the runtime %s or one like it; try llama.cpp, Ollama, vLLM, SGLang or MLX.", s.Runtime)
	case !slices.Contains(backends, s.Backend) && !p.tables.Seen["engine="+s.engine+" backend="+s.Backend]:
		return fmt.Sprintf("No run uses the backend %s; try CUDA, ROCm, Vulkan, Metal, SYCL or CPU.", s.Backend)
	case s.IsOffloaded() && s.engine != ggml:
		return fmt.Sprintf("Offload is estimated only for llama.cpp and its kin, not for %s.", s.Runtime)
	}
	return ""
}

// sentences keeps the texts that are not empty.
func sentences(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// assumed words the defaults that decide the answer.
func assumed(asked *Case, m *corrected) []string {
	parallelism := "each layer split across " + strconv.Itoa(m.TensorParallel) + " devices"
	if m.replicas > 1 {
		parallelism = "a copy of the model on each device"
	} else if m.stages > 1 {
		parallelism = "the layers dealt out among the devices"
	}
	return sentences(
		when(asked.Quantization == nil, m.Quantization.ID), when(asked.Runtime == "", m.Runtime),
		when(asked.MemoryGB == 0 && len(m.Device.OtherMemoryGB) > 0, "the "+numfmt.Exact(m.MemoryGB)+" GB version"),
		when(asked.TensorParallel == 0 && m.Count > 1, parallelism), when(asked.Interconnect == "" && m.TensorParallel > 1, "a link of "+m.Interconnect+" speed"),
		when(asked.RAMBandwidthGBs == 0 && m.IsOffloaded() && m.RAMBandwidthGBs == usual.RAMGBs, usual.RAMName+" ("+numfmt.Exact(usual.RAMGBs)+" GB/s)"),
	)
}

// caveats says where the evidence is thin, which is where the range is wider.
func (p *Estimator) caveats(m *corrected, a *Prediction) []string {
	seen, d, q := p.tables.Seen, m.Device, m.requests()
	unmeasured := seen["runs"] && m.ownRuns() == nil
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
		when(a.Queued > 0, "The KV cache holds "+numfmt.Count(q.Users-a.Queued)+" of the "+numfmt.Count(q.Users)+" users at once, so the others queue."),
		when(m.Speculative != "" && m.ownRuns() == nil && seen["speculation"], "Speculation's gain is that of the runs that used it, and depends on the text."),
		when(m.Speculative != "" && !seen["speculation"], "No run uses speculation, so its gain is a prior."),
		when(m.IsOffloaded() && !m.holds(q), "By the arithmetic, this split leaves too much on the card."),
		when(a.Offload != nil && m.RAMGB > 0 && m.hostBytes(q) > m.RAMGB*physics.GiB, "This split needs more RAM than there is, and reading from disk is far slower."),
		when(m.MemoryGB == 0, "The device's memory is not known, so the fit was not checked."),
		when(m.Quantization.Assumed, "The catalog lacks "+m.Quantization.ID+", so its width is taken from its name."),
		when(m.Model.MaxContext > 0 && q.context() > float64(m.Model.MaxContext), "The context is longer than the model's limit of "+numfmt.Count(float64(m.Model.MaxContext))+" tokens."),
		when(unmeasured && slices.Contains(d.Unverified, "bandwidth_gb_s"), "The catalog's bandwidth for this device is unverified."),
	)
}

// tooBig words the shortfall with as many digits as it takes to show it.
func tooBig(a *Prediction, m *corrected) string {
	memory := m.system.Memory(m.requests().context(), 1)
	needed, usable := numfmt.Text(memory.Needed()/physics.GiB), numfmt.Text(memory.Usable/physics.GiB)
	if needed == usable {
		needed = "just over " + needed
	}
	return "It does not fit: it needs " + needed + " GiB, and " + usable + " GiB is usable" + when(m.replicas > 1, " for each copy") +
		". It would fit with " + strings.Join(a.Remedies, ", or ") + "." + assuming(a)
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
	return strings.Join(append(sentences(text+assuming(a), when(older != nil, "Old or lone runs of this setup: "+strings.Join(older, "; ")+"."),
		when(a.Prefill == nil, "No prefill without a prompt."), when(a.Decode == nil, "No decode without an output.")), a.Caveats...), " ")
}

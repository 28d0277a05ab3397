package plausible

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"speedsheet/internal/audit/standing"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/physics"
	"speedsheet/internal/run"
)

// A setup that nobody else ran is judged by its efficiency: the time that one
// device would need at its rated speeds, over the time that it took.
const (
	// What each layer costs on any device, in seconds, for a token and for a prompt.
	layerStep, layerPass = 40e-6, 400e-6
	unratedPerByte       = 20  // operations, where the catalog has no compute figure
	worthACard           = 2e9 // the fewest bytes of a step for which one more card helps
	// From longContext, attention decides the speed, and runtimes differ far more.
	longContext, longLeeway = 8000, 4
	// roughLeeway is for a prefill worked out from a wait, or judged without a compute figure.
	roughLeeway   = 2
	shortestTimed = 256 // the shortest prompt whose wait is mostly prefill
	// fewestWitnesses is how many voices must have run a device for it to be judged apart from its kind.
	fewestWitnesses = 3
)

// How many times more, or less, efficient than every other voice a figure may be.
var (
	aboveAll = [...]float64{run.Prefill: 3, run.Decode: 1.5}
	belowAll = [...]float64{run.Prefill: 4, run.Decode: 3}
)

// likeWork is figures whose efficiencies can be compared, on a device or on a kind of device.
type likeWork struct {
	device, kind string
	metric       run.Metric
}

// efficiency is one figure's.
type efficiency struct {
	likeWork
	index      int
	share      float64
	gain, loss float64 // the factors that more cards, a heavy workload or a rough basis explain
}

func (w likeWork) ofKind() likeWork {
	w.device = ""
	return w
}

// efficiencies yields those of the run's results that count.
func (f *findings) efficiencies(yield func(efficiency) bool) {
	r, s := f.run, f.system
	if s == nil || r.Config.Offloaded {
		return
	}
	d, step, layers := s.Device, s.StepBytes(1), float64(s.Model.Layers)
	bandwidth := d.BandwidthGBs * 1e9
	compute := cmp.Or(d.TFLOPS*1e12, d.VectorTFLOPS*1e12, bandwidth*unratedPerByte)
	for i := range r.Results {
		result := &r.Results[i]
		if !r.Counts(i) || !result.IsCentral() {
			continue
		}
		depth, prompt, loss := float64(result.ContextDepth), result.PromptTokens, float64(result.Concurrency)
		if depth+prompt >= longContext {
			loss *= longLeeway
		}
		if rate := result.Shown(run.Decode); rate > 0 && r.Config.Speculative == "" {
			seconds := (step+s.KVBytes(depth+prompt))/bandwidth + layers*layerStep
			gain := math.Pow(max(min(s.Count, step/worthACard), 1), 0.8)
			if !yield(efficiency{likeWork{d.ID, d.Kind, run.Decode}, i, rate * seconds, gain, loss}) {
				return
			}
		}
		rate, gain := result.PrefillTPS, s.Count
		if rate == 0 && result.Concurrency == 1 && result.RequestRate == 0 && prompt >= shortestTimed {
			rate, loss = perSecond(prompt, result.TTFTMs), loss*roughLeeway
		}
		if d.TFLOPS+d.VectorTFLOPS == 0 {
			gain, loss = gain*roughLeeway, loss*roughLeeway
		}
		if rate > 0 && prompt > 0 && !r.IsCached(result) {
			seconds := (s.PromptFLOPs()+physics.AttentionFLOPs(s.Model, depth, depth+prompt))/compute + (s.StepBytes(prompt)/bandwidth+layers*layerPass)/prompt
			if !yield(efficiency{likeWork{d.ID, d.Kind, run.Prefill}, i, rate * seconds, gain, loss}) {
				return
			}
		}
	}
}

// witnesses holds each established voice's median efficiency, in ascending order.
type witnesses []standing.Ballot

func gatherWitnesses(all []findings) map[likeWork]witnesses {
	shares := map[likeWork]map[string][]float64{}
	for i := range all {
		r := all[i].run
		if r.Newcomer || r.Config.Count > 1 {
			continue
		}
		voice := r.Voter()
		for e := range all[i].efficiencies {
			if e.loss > 1 {
				continue
			}
			for _, work := range [...]likeWork{e.likeWork, e.ofKind()} {
				if shares[work] == nil {
					shares[work] = map[string][]float64{}
				}
				shares[work][voice] = append(shares[work][voice], e.share)
			}
		}
	}
	found := make(map[likeWork]witnesses, len(shares))
	for work, byVoice := range shares {
		for voice, own := range byVoice {
			slices.Sort(own)
			found[work] = append(found[work], standing.Ballot{Voice: voice, Value: standing.Median(own)})
		}
		slices.SortFunc(found[work], func(a, b standing.Ballot) int {
			return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Voice, b.Voice))
		})
	}
	return found
}

// span returns the least and the greatest efficiency of the other voices, and whether they are enough to judge by.
func (w witnesses) span(except string) (low, high float64, enough bool) {
	if len(w) > 0 && w[0].Voice == except {
		w = w[1:]
	} else if len(w) > 0 && w[len(w)-1].Voice == except {
		w = w[:len(w)-1]
	}
	if len(w) == 0 {
		return math.Inf(1), 0, false
	}
	return w[0].Value, w[len(w)-1].Value, len(w) >= fewestWitnesses
}

// doubtFar marks figures whose efficiency is far from that of every other
// established voice. Newcomers who agree with each other are no support.
func doubtFar(all []findings) {
	known := gatherWitnesses(all)
	for i := range all {
		f, voice := &all[i], all[i].run.Voter()
		for e := range f.efficiencies {
			low, high, enough := known[e.likeWork].span(voice)
			where := "this device"
			if !enough {
				kindLow, kindHigh, kindEnough := known[e.ofKind()].span(voice)
				low, high, enough, where = min(low, kindLow), max(high, kindHigh), kindEnough, "devices of this kind"
			}
			far := func(times float64, how string) {
				f.doubt(e.index, fmt.Sprintf("for the model's size, its %s is %s times %s than any other established publisher's on %s",
					words[e.metric], numfmt.Text(times), how, where))
			}
			switch {
			case !enough:
			case e.share > aboveAll[e.metric]*e.gain*high:
				far(e.share/high, "faster")
			case belowAll[e.metric]*e.loss*e.share < low:
				far(low/e.share, "slower")
			}
		}
	}
}

var words = [...]string{run.Prefill: "prefill", run.Decode: "decode"}

package predict

import (
	"cmp"
	"math"
	"slices"
)

// shortContext is the context below which one user's decode barely depends on it.
const shortContext = 1024

// distance says how far apart two requests are for a phase, in factors of e.
func distance(phase Phase, a, b requests) float64 {
	apart := func(x, y, floor float64) float64 { return math.Abs(math.Log((x + floor) / (y + floor))) }
	users := apart(a.Users, b.Users, 0)
	if phase == Decode && a.Users == 1 {
		return users + apart(a.decodeContext(), b.decodeContext(), shortContext)
	}
	d := users + apart(a.Prompt, b.Prompt, 16)/2 + apart(a.Depth+a.Prompt, b.Depth+b.Prompt, shortContext)/2
	if a.Users > 1 {
		d += apart(a.Output, b.Output, 16) / 2
	}
	if phase == Wait && a.Statistic != b.Statistic {
		d += 0.3
	}
	return d
}

// nearest returns the anchor closest to some requests, and whether it measures them.
func nearest(phase Phase, anchors []anchor, q requests) (best *anchor, apart float64, same bool) {
	for i := range anchors {
		if d := roundTo(distance(phase, q, anchors[i].requests), 1e6); best == nil || d < apart {
			best, apart = &anchors[i], d
		}
	}
	bothShort := phase == Decode && q.Users == 1 && best.Users == 1 && math.Max(q.decodeContext(), best.decodeContext()) < shortContext
	return best, apart, best.exact && (apart <= 0.02 || bothShort)
}

// byCloseness moves the form by its anchors' departures from it, the nearest most.
func byCloseness(phase Phase, anchors []anchor, q requests, form float64) float64 {
	var sum, total float64
	for _, a := range anchors {
		weight := math.Pow(distance(phase, q, a.requests)+1e-4, -3)
		sum, total = sum+weight*(a.time-a.form), total+weight
	}
	return form + sum/total
}

// fading is how much of an anchor's departure from the form is left far from it: at
// other lengths, and in the time that further users add.
var fading = struct {
	Lengths float64 `json:"lengths"`
	Users   float64 `json:"users"`
}{Lengths: 0.3, Users: 0.6}

// beyond returns to the form so slowly that the time still rises with it.
func beyond(a anchor, form float64) float64 {
	departure := a.time - a.form
	left := math.Exp(-math.Abs(form-a.form) / math.Max(math.Abs(departure), 1))
	return form + departure*(fading.Lengths+(1-fading.Lengths)*left)
}

// alongForm gives the time among anchors of one number of users, sorted by the
// form's time. Between two it goes from one to the other as the form does, and
// beyond them the last one's departure fades. So it falls only where they do.
func alongForm(level []anchor, form float64) float64 {
	after := slices.IndexFunc(level, func(a anchor) bool { return a.form > form })
	switch after {
	case 0:
		return beyond(level[0], form)
	case -1:
		return beyond(level[len(level)-1], form)
	}
	a, b := level[after-1], level[after]
	return a.time + (b.time-a.time)*(form-a.form)/(b.form-a.form)
}

// decodeAmong gives a decode time from anchors sorted by users: along the form at
// each number of users that was measured, and then between those.
func (m *machine) decodeAmong(anchors []anchor, q requests) float64 {
	var levels [][]anchor
	for start, end := 0, 0; start < len(anchors); start = end {
		for end < len(anchors) && anchors[end].Users == anchors[start].Users {
			end++
		}
		level := slices.Clone(anchors[start:end])
		slices.SortStableFunc(level, func(a, b anchor) int { return cmp.Compare(roundTo(a.form, 1e9), roundTo(b.form, 1e9)) })
		levels = append(levels, level)
	}
	formAt := func(q requests, users float64) float64 {
		q.Users = users
		return math.Log(m.estimate(Decode, q).seconds)
	}
	above := slices.IndexFunc(levels, func(level []anchor) bool { return level[0].Users >= q.Users })
	if above >= 0 {
		levels = levels[:above+1]
	}
	// More users are no faster than fewer, by more than their own runs show.
	times := make([]float64, len(levels))
	for i, level := range levels {
		times[i] = alongForm(level, formAt(q, level[0].Users))
		if i == 0 {
			continue
		}
		shown := 0.0
		for _, a := range level {
			shown = math.Max(shown, alongForm(levels[i-1], formAt(a.requests, levels[i-1][0].Users))-a.time)
		}
		times[i] = math.Max(times[i], times[i-1]-shown)
	}
	last := len(levels) - 1
	// Beyond them the form has one departure at any lengths, or a longer context could come out faster.
	edge, asked := levels[last][0], formAt(q, q.Users)
	switch scale := edge.time - edge.form; {
	case above < 0:
		return math.Log(math.Exp(times[last]) + math.Exp(fading.Users*scale)*(math.Exp(asked)-math.Exp(formAt(q, edge.Users))))
	case edge.Users == q.Users:
		return times[last]
	case above == 0:
		return math.Min(asked+scale, times[last])
	}
	// The share is taken at an anchor's lengths, so that it does not move with the asked ones.
	from := formAt(edge.requests, levels[last-1][0].Users)
	share := 1.0
	if edge.form-from > 1e-9 {
		share = (formAt(edge.requests, q.Users) - from) / (edge.form - from)
	}
	return times[last-1] + (times[last]-times[last-1])*share
}

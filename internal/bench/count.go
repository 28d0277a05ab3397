package bench

import (
	"math"
	"time"

	"speedsheet/internal/bench/timing"
)

// A server's count of output tokens need not be of the tokens that it streamed.
// These limits say when the text and the clock bear a count out.
const (
	// mostTokensPerWord is well above any tokenizer's rate for English.
	mostTokensPerWord = 1.5
	// longestWord, in bytes, tells text with spaces from text without.
	longestWord = 12
	// headerTokens may open a reply unseen, as a channel's name does.
	headerTokens = 8
)

// place works out when the counted tokens were generated: before the first
// chunk, in each chunk, or after the last. It returns those of each chunk.
func (r *reply) place(request *timing.Request) []int {
	request.OutputTokens, request.Hidden = r.withReasoning(request.OutputTokens)
	if tokens := r.runningCounts(request.OutputTokens); tokens != nil {
		if unseen := tokens[0] - wordsOf(r.chunks[0]); tokens[0] > int(r.chunks[0].bytes)/2+headerTokens {
			request.Hidden, tokens[0] = unseen, tokens[0]-unseen
		}
		request.Hidden = min(request.Hidden, request.OutputTokens-sum(tokens))
		if after := request.OutputTokens - request.Hidden - sum(tokens); after > 1 {
			request.Unsent = after
		}
		return tokens
	}
	streamed, least := request.OutputTokens-request.Hidden, r.sizes(wordsOf)
	if r.finish == "stop" && streamed == len(r.chunks)+1 && sum(least) != streamed {
		streamed-- // the end-of-text token has no text
	}
	missing := streamed - sum(least)
	silence, explained := r.closingSilence(missing, sum(least[1:]))
	switch {
	case missing > 1 && explained:
		request.Unsent = missing
		return least
	case missing > 1 && silence, streamed > r.capacity(), streamed < r.words*4/5-2:
		request.Miscounted = true
	}
	return r.split(streamed)
}

// withReasoning returns all the output tokens, whether or not the server counts
// reasoning among them, and how many were reasoning that it did not stream.
func (r *reply) withReasoning(counted int) (total, hidden int) {
	u := &r.usage
	beyond := count(u.Total - u.Prompt - u.Output)
	reasoning := count(max(u.OutputDetails.Reasoning, u.Reasoning))
	if reasoning == 0 && u.Prompt > 0 && u.Output > 0 && u.cached() == nil {
		reasoning = beyond // some state it only through the total
	}
	least, streamed := sum(r.sizes(wordsOf)), r.reasoning > 0
	switch apart := beyond >= reasoning || reasoning > counted; {
	case reasoning == 0:
		return counted, 0
	case streamed && (apart || counted+reasoning/2 < least):
		return count(float64(counted + reasoning)), 0
	case streamed:
		return counted, 0
	case !apart && counted-reasoning >= least:
		return counted, reasoning
	case !apart && u.Total > 0:
		return counted, 0 // the reasoning came as plain content
	}
	total = count(float64(counted + reasoning))
	return total, total - counted
}

// runningCounts returns each chunk's tokens, if the server counts as it goes.
func (r *reply) runningCounts(total int) []int {
	counts, before, rises := make([]int, len(r.chunks)), 0, 0
	for i, c := range r.chunks {
		if int(c.counted) > total {
			return nil
		}
		if int(c.counted) > before { // two chunks may come of one step
			counts[i], before, rises = int(c.counted)-before, int(c.counted), rises+1
		}
	}
	if counts[0] == 0 || 2*rises <= len(counts) {
		return nil
	}
	return counts
}

// closingSilence reports whether the reply stayed open long after its last text,
// and whether for as long as the missing tokens take at the pace of the timed ones.
func (r *reply) closingSilence(missing, timed int) (long, explained bool) {
	last := r.chunks[len(r.chunks)-1].at
	span, silence := last.Sub(r.chunks[0].at), r.closed.Sub(last)
	if span < time.Millisecond {
		return false, false
	}
	silentTokens := float64(timed) * silence.Seconds() / span.Seconds()
	long = silence > span/10 && silence > 3*span/time.Duration(len(r.chunks)-1)
	return long, math.Abs(silentTokens-float64(missing)) <= 1+float64(missing)/4
}

// capacity is the most tokens that the streamed text could well hold.
func (r *reply) capacity() int {
	bytes := sum(r.sizes(func(c chunk) int { return int(c.bytes) }))
	most := int(mostTokensPerWord*float64(sum(r.sizes(wordsOf)))) + 2
	if r.words < 2 || bytes > longestWord*r.words {
		return max(most, bytes/2)
	}
	return most
}

package bench

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"time"

	"speedsheet/internal/bench/timing"
)

// tokensPerWord is typical of English under today's tokenizers. It stands in
// only where a server counts nothing.
const tokensPerWord = 1.2

var plainWord = regexp.MustCompile(`^[A-Za-z_-]{0,32}$`)

// request turns a reply into evidence. The counts are the server's where it
// gives any, and never the lengths that were asked for.
func (r *reply) request(sent time.Time, prompt string) timing.Request {
	request := timing.Request{Reasoning: r.reasoning, Finish: "other"}
	if plainWord.MatchString(r.finish) {
		request.Finish = r.finish
	}
	var before int64
	for _, c := range r.chunks {
		at := max(1, c.at.Sub(sent).Microseconds())
		request.Gaps, before = append(request.Gaps, at-before), at
	}
	request.Ended = max(before, time.Since(sent).Microseconds())

	request.PromptTokens, request.OutputTokens = count(r.usage.Prompt), count(r.usage.Output)
	cached := r.usage.cached()
	if t := r.timings; t != nil {
		cached = cmp.Or(cached, t.Cached)
		request.PromptTokens = cmp.Or(request.PromptTokens, count(t.Uncached+*cmp.Or(t.Cached, new(0.0))))
		request.OutputTokens = cmp.Or(request.OutputTokens, count(t.Output))
		request.Engine = &timing.Engine{
			PrefillMs: t.PrefillMs, DecodeMs: t.DecodeMs, Drafted: count(t.Drafted), DraftAccepted: count(min(t.DraftAccepted, t.Drafted)),
		}
	}
	if cached != nil && request.PromptTokens > 0 {
		request.CachedTokens = new(count(*cached))
		if *request.CachedTokens > request.PromptTokens { // this server counts the two apart
			request.PromptTokens = count(*cached + float64(request.PromptTokens))
		}
	}
	if len(r.chunks) == 0 {
		return request
	}
	if request.PromptTokens == 0 {
		request.PromptTokens, request.PromptEstimated = count(math.Round(float64(countWords(prompt))*tokensPerWord)), true
	}
	var tokens []int
	if request.OutputTokens == 0 {
		// Each chunk holds a token at least, and so does each word.
		tokens = r.sizes(wordsOf)
		request.OutputTokens, request.OutputEstimated = count(float64(sum(tokens))), true
	} else {
		tokens = r.place(&request)
	}
	if slices.ContainsFunc(tokens, func(n int) bool { return n != 1 }) {
		request.Tokens = tokens
	}
	return request
}

// split shares a reply's tokens among its chunks, by their sizes.
func (r *reply) split(total int) []int {
	words, lengths := r.sizes(wordsOf), r.sizes(func(c chunk) int { return int(c.bytes) })
	ones := slices.Repeat([]int{1}, len(words))
	switch {
	case total < len(words):
		tokens := share(total-1, ones[1:])
		return append([]int{1}, tokens...)
	case total == len(words):
		return ones
	case sum(words) == total:
		return words
	case sum(lengths)%total == 0 && !slices.ContainsFunc(lengths, func(n int) bool { return n%(sum(lengths)/total) != 0 }):
		return share(total, lengths) // tokens of one length
	}
	// Every chunk holds one token. The rest go to those with further words,
	// or, in text without spaces, to the longer ones.
	weights := r.sizes(func(c chunk) int { return wordsOf(c) - 1 })
	if 2*sum(weights) < total-len(words) {
		weights = lengths
	}
	tokens := share(total-len(words), weights)
	for i := range tokens {
		tokens[i]++
	}
	return tokens
}

func (r *reply) sizes(of func(chunk) int) []int {
	sizes := make([]int, len(r.chunks))
	for i, c := range r.chunks {
		sizes[i] = of(c)
	}
	return sizes
}

func wordsOf(c chunk) int { return max(1, int(c.words)) }

// share divides total in proportion to weights, in whole parts that add up.
func share(total int, weights []int) []int {
	parts, all := make([]int, len(weights)), float64(sum(weights))
	weighed, given := 0, 0
	for i, weight := range weights {
		weighed += weight
		parts[i] = int(math.Round(float64(total)*float64(weighed)/all)) - given
		given += parts[i]
	}
	return parts
}

func sum(values []int) (total int) {
	for _, value := range values {
		total += value
	}
	return total
}

// count brings a server's number into the range that a record allows.
func count(value float64) int { return int(min(max(value, 0), timing.MaxTokens)) }

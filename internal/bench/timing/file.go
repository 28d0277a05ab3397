package timing

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Limits on a record, well above real use. They keep a stranger's file from
// overflowing the arithmetic or exhausting memory.
const (
	MaxWorkloads   = 200
	MaxRequests    = 100_000
	MaxConcurrency = 4096
	MaxTokens      = 10_000_000

	maxMicroseconds = 30 * 24 * 3600 * 1_000_000
)

// Encode returns the record as JSON, with a line to each request.
func (rec *Record) Encode() ([]byte, error) {
	data, err := json.Marshal(rec)
	// A bare quote can't stand inside a JSON string, so only the key matches.
	return append(bytes.ReplaceAll(data, []byte(`{"sent_us":`), []byte("\n"+`{"sent_us":`)), '\n'), err
}

// Parse reads a record, and refuses one from which no sound figure can follow.
func Parse(data []byte) (*Record, error) {
	if listEntries(data) > 2*MaxRequests { // warm-up requests' chunks count too
		return nil, fmt.Errorf("it holds more than the limit of %d requests", MaxRequests)
	}
	var rec Record
	err := json.Unmarshal(data, &rec)
	switch {
	case rec.Format > Format:
		return nil, fmt.Errorf("it is in timing format %d, and this program reads format %d; update speedsheet", rec.Format, Format)
	case err != nil:
		return nil, err
	case rec.Format < 1:
		return nil, fmt.Errorf("%s is not from 1 to %d", Marker, Format)
	case len(rec.Workloads) > MaxWorkloads:
		return nil, fmt.Errorf("it holds more than the limit of %d workloads", MaxWorkloads)
	case rec.Seed < 0 || !isCount(rec.TemplateTokens):
		return nil, errors.New("seed or template_tokens is out of range")
	}
	if err := rec.checkRequests(rec.Warmup); err != nil {
		return nil, fmt.Errorf("warm-up: %w", err)
	}
	for i, w := range rec.Workloads {
		if err := errors.Join(w.Check(), rec.checkRequests(w.Requests)); err != nil {
			return nil, fmt.Errorf("workload %d: %w", i+1, err)
		}
	}
	return &rec, nil
}

// listEntries counts the entries of the lists that hold workloads and requests,
// before they are decoded: each costs fifty times its shortest spelling. Those
// lists are nested at most four deep, and a measured request's own are deeper.
func listEntries(data []byte) (entries int) {
	var isList [5]bool
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > 0 && depth < len(isList) {
				isList[depth] = c == '['
			}
		case c == ']' || c == '}':
			depth--
		case c == ',' && depth > 0 && depth < len(isList) && isList[depth]:
			entries++
		}
	}
	return entries
}

// Check says what is out of range in a plan.
func (p Plan) Check() error {
	for _, limit := range []struct {
		name              string
		value, low, upper int
	}{
		{"prompt tokens", p.PromptTokens, 1, MaxTokens},
		{"output tokens", p.OutputTokens, 1, MaxTokens},
		{"context depth", p.ContextDepth, 0, MaxTokens},
		{"concurrency", p.Concurrency, 1, MaxConcurrency},
		{"repetitions", p.Repetitions, 1, MaxRequests},
	} {
		if limit.value < limit.low || limit.value > limit.upper {
			return fmt.Errorf("%s must be from %d to %d, not %d", limit.name, limit.low, limit.upper, limit.value)
		}
	}
	switch {
	case p.RequestRate == 0 && p.Burstiness == 0:
	case !(p.RequestRate >= 0.001 && p.RequestRate <= 100_000):
		return fmt.Errorf("request rate must be from 0.001 to 100000 a second, not %v", p.RequestRate)
	case !(p.Burstiness >= 0.01 && p.Burstiness <= 1000):
		return fmt.Errorf("burstiness must be from 0.01 to 1000, not %v", p.Burstiness)
	}
	return nil
}

func (rec *Record) checkRequests(requests []Request) error {
	for i := range requests {
		if r := &requests[i]; rec.Format == 1 {
			r.Hidden, r.Unsent, r.Miscounted = 0, 0, false // that format has no such keys
		}
		if err := requests[i].check(); err != nil {
			return fmt.Errorf("request %d: %w", i+1, err)
		}
	}
	return nil
}

func (r *Request) check() error {
	if len(r.Tokens) != 0 && len(r.Tokens) != len(r.Gaps) {
		return errors.New("chunk_tokens and gaps_us differ in length")
	}
	var last int64
	streamed := 0
	for i, gap := range r.Gaps {
		last, streamed = last+gap, streamed+r.tokensIn(i)
		if !isTime(gap) || !isTime(last) || !isCount(r.tokensIn(i)) || !isCount(streamed) {
			return fmt.Errorf("chunk %d has a time or a token count out of range", i+1)
		}
	}
	switch {
	case !isTime(r.Sent) || !isTime(r.Ended) || r.Ended < last:
		return errors.New("sent_us or ended_us is out of range")
	case !areCounts(r.PromptTokens, r.OutputTokens, r.Hidden, r.Unsent, r.cached()) || r.cached() > r.PromptTokens:
		return errors.New("a token count is out of range")
	case r.Reasoning < 0 || r.Reasoning > len(r.Gaps):
		return errors.New("reasoning_chunks is out of range")
	case r.Engine != nil && (!isCount(r.Engine.Drafted) || r.Engine.DraftAccepted < 0 || r.Engine.DraftAccepted > r.Engine.Drafted):
		return errors.New("a count of drafted tokens is out of range")
	case !r.Succeeded():
	case r.Gaps[0] == 0 || r.tokensIn(0) == 0:
		return errors.New("the first chunk took no time or holds no token")
	case r.Hidden+streamed+r.Unsent > r.OutputTokens:
		return errors.New("the chunks hold more tokens than output_tokens")
	}
	return nil
}

func areCounts(tokens ...int) bool { return slices.Min(tokens) >= 0 && slices.Max(tokens) <= MaxTokens }

func isTime(us int64) bool    { return us >= 0 && us <= maxMicroseconds }
func isCount(tokens int) bool { return tokens >= 0 && tokens <= MaxTokens }

package timing

import "fmt"

// Doubts says where the rules of an older Format may have given this record
// wrong figures. Those figures still verify; each sentence is for a flag on the run.
func (rec *Record) Doubts() []string {
	if rec.Format > 1 {
		return nil // the results' own notes say what can't be trusted
	}
	var doubts []string
	for _, doubt := range []struct {
		applies func(*Workload, *Request) bool
		text    string
	}{
		{fellSilent, "the server counted tokens that it never streamed, so the decode and aggregate speeds may be too high"},
		{countedOutsideChunks, "the server counted tokens outside the stream, such as hidden reasoning, so the prefill speed may be too low or the aggregate too high"},
		{countedTooFew, "the server counted fewer tokens than it sent chunks, as when it leaves reasoning out, so the decode speed may be too low"},
		{rec.mayHaveSpeculated, "each chunk was credited with several tokens, so the server either speculated, which was not detected, or counted tokens that it never streamed"},
	} {
		found, all := 0, 0
		for i := range rec.Workloads {
			for _, r := range rec.Workloads[i].successes() {
				if all++; doubt.applies(&rec.Workloads[i], r) {
					found++
				}
			}
		}
		if found > 0 {
			doubts = append(doubts, fmt.Sprintf("in %d of %d replies %s", found, all, doubt.text))
		}
	}
	return doubts
}

func (r *Request) streamed() (tokens int) {
	for i := range r.Gaps {
		tokens += r.tokensIn(i)
	}
	return tokens
}

// fellSilent finds a reply whose chunks were given more tokens than one each,
// and which stayed open long after the last.
func fellSilent(_ *Workload, r *Request) bool {
	chunks, last := len(r.Gaps), r.lastArrival()
	span, silence := last-r.Gaps[0], r.Ended-last
	return chunks > 1 && r.streamed() > chunks+chunks/10+1 && silence > span/10 && silence > 3*span/int64(chunks-1)
}

func countedOutsideChunks(_ *Workload, r *Request) bool {
	return r.OutputTokens-r.streamed() > max(4, r.OutputTokens/10)
}

func countedTooFew(_ *Workload, r *Request) bool {
	return len(r.Gaps)-r.streamed() > max(2, len(r.Gaps)/10)
}

// mayHaveSpeculated is about the engines that send a lone stream one token a chunk.
func (rec *Record) mayHaveSpeculated(w *Workload, r *Request) bool {
	name := rec.Detected["runtime.name"]
	return (name == "vLLM" || name == "SGLang") && w.Concurrency == 1 && w.RequestRate == 0 && 2*r.streamed() > 3*len(r.Gaps) && !fellSilent(w, r)
}

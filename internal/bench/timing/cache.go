package timing

import (
	"slices"

	"speedsheet/internal/run"
)

// cacheBlock is the grain in which servers commonly cache a prefix.
const cacheBlock = 16

// heldContext reports whether the server is known to have had the context in
// its cache, so that the first-token wait was for the prompt alone.
func (w *Workload) heldContext(r *Request) bool {
	return w.ContextDepth == 0 || r.cached() > 0 && r.cached() >= w.ContextDepth-w.ContextDepth/10-cacheBlock
}

// isWarm reports whether a cache served a real part of the prompt. Where the
// server does not say, a fresh prompt can't have been cached and a repeated
// one is taken to be.
func (rec *Record) isWarm(w *Workload, r *Request) bool {
	if r.CachedTokens == nil {
		return rec.Repeated
	}
	prompt, served := r.PromptTokens-w.ContextDepth, r.cached()-w.ContextDepth
	if rec.Repeated && served > prompt/2 {
		return true
	}
	return served > rec.TemplateTokens+max(cacheBlock, prompt/10)+w.ContextDepth/50
}

// unmixed keeps cold and cached requests out of one statistic: if there are
// both, it returns those of the kind that was meant.
func (rec *Record) unmixed(w *Workload, good []*Request) []*Request {
	meant := slices.DeleteFunc(slices.Clone(good), func(r *Request) bool { return rec.isWarm(w, r) != rec.Repeated })
	if len(meant) == 0 {
		return good
	}
	return meant
}

// promptCache returns the cache state of the requests behind the results.
func (rec *Record) promptCache() string {
	seen := map[bool]bool{}
	for i := range rec.Workloads {
		w := &rec.Workloads[i]
		if kept := rec.unmixed(w, w.successes()); len(kept) > 0 {
			seen[rec.isWarm(w, kept[0])] = true
		}
	}
	switch {
	case seen[true] && seen[false]:
		return run.CacheMixed
	case seen[true]:
		return run.CacheWarm
	}
	return run.CacheCold
}

package bench

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A gateway may hand each request to another provider, or even another model.
// Figures pooled over those describe no one setup, so the session is refused.

// providerHeaders are where gateways name the provider, if they don't in the stream as OpenRouter does.
var providerHeaders = []string{"X-Inference-Provider", "X-Litellm-Model-Id"}

// providers collects who served a server's requests. It is safe for concurrent use.
type providers struct {
	mu            sync.Mutex
	names, models []string
	fingerprint   string // the latest by which the server described itself
}

func (p *providers) note(header http.Header, got *reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fingerprint = cmp.Or(got.fingerprint, p.fingerprint)
	name := got.provider
	for _, key := range providerHeaders {
		name = cmp.Or(name, header.Get(key))
	}
	if name != "" && !slices.Contains(p.names, name) {
		p.names = append(p.names, name)
	}
	if got.model != "" && !slices.Contains(p.models, got.model) {
		p.models = append(p.models, got.model)
	}
}

// only returns the one provider that was named, if any, or an error if the requests went to several.
func (p *providers) only() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	several, kind := p.names, "providers"
	if len(several) < 2 {
		several, kind = p.models, "models"
	}
	if len(several) > 1 {
		return "", fmt.Errorf("the gateway sent the requests to different %s (%.200q), whose speeds can't be pooled; nothing was written\n"+
			"    hint: allow only one in the gateway's settings, or give --url that provider's own address", kind, strings.Join(several, ", "))
	}
	return strings.Join(p.names, ""), nil
}

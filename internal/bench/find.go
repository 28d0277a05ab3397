package bench

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// ServersVariable names the environment variable that replaces UsualServers.
const ServersVariable = "SPEEDSHEET_SERVERS"

// UsualServers are the default ports of llama-server and mlx_lm.server, Ollama, LM Studio, vLLM and SGLang.
const UsualServers = "8080,11434,1234,8000,30000"

// ParseServers reads a list of addresses, in which a bare port is on loopback.
func ParseServers(list string) (servers []*Server, err error) {
	for _, address := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) }) {
		if _, err := strconv.Atoi(strings.TrimPrefix(address, ":")); err == nil {
			address = "127.0.0.1:" + strings.TrimPrefix(address, ":")
		}
		server, err := NewServer(address)
		if err != nil {
			return nil, fmt.Errorf("%s, entry %d: %w", ServersVariable, len(servers)+1, err)
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// Find returns the candidates that list a model, best first: one with the wanted
// model, then one with any model in memory, then by their order.
func Find(ctx context.Context, candidates []*Server, model string) ([]*Server, error) {
	ranks := make([]int, len(candidates))
	var asking sync.WaitGroup
	for i, s := range candidates {
		asking.Go(func() {
			listed := answer[modelList](ctx, s, "models").Data
			switch {
			case len(listed) == 0:
			case slices.ContainsFunc(listed, func(m listedModel) bool { return m.isNamed(model) }):
				ranks[i] = 1
			case len(loadedModels(ctx, s, listed)) > 0:
				ranks[i] = 2
			default:
				ranks[i] = 3
			}
		})
	}
	asking.Wait()
	var found []*Server
	var tried []string
	for rank := 1; rank <= 3; rank++ {
		for i, s := range candidates {
			if ranks[i] == rank {
				found = append(found, s)
			}
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	for _, s := range candidates {
		tried = append(tried, s.base.Host)
	}
	return nil, fmt.Errorf("no server lists a model at [%s]; start llama-server, Ollama, LM Studio, mlx_lm.server, vLLM or SGLang and let it load one, or give --url\n"+
		"    hint: %s replaces these addresses, and a server that wants a key gets it from SPEEDSHEET_API_KEY", strings.Join(tried, " "), ServersVariable)
}

// loadedModels returns the listed models that are in memory, and can chat.
func loadedModels(ctx context.Context, s *Server, listed []listedModel) (loaded []string) {
	for _, m := range listed {
		if m.Status.Value == "loaded" || m.Status.Value == "" && slices.Contains([]string{"llamacpp", "vllm", "sglang"}, m.Owner) {
			loaded = append(loaded, m.ID)
		}
	}
	if loaded != nil {
		return loaded
	}
	for _, m := range answer[struct{ Models []ollamaModel }](ctx, s, "../api/ps").Models {
		loaded = append(loaded, m.Name)
	}
	for _, m := range studioModels(ctx, s) {
		if m.State == "loaded" && m.Type != "embeddings" {
			loaded = append(loaded, m.ID)
		}
	}
	return slices.DeleteFunc(loaded, isEmbedder)
}

func isEmbedder(name string) bool { return strings.Contains(strings.ToLower(name), "embed") }

// WhichModel is the error of a server that offers no one model.
type WhichModel struct{ Models []string }

func (w WhichModel) Error() string {
	if len(w.Models) == 0 {
		return "give --model; the server lists none"
	}
	return fmt.Sprintf("give --model; the server lists %.500s", strings.Join(w.Models, ", "))
}

package bench

import (
	"context"
	"strings"
)

// studioModel is an entry of LM Studio's own list of models.
type studioModel struct {
	ID, Type, State, Quantization string
	Format                        string `json:"compatibility_type"`
	Context                       int    `json:"loaded_context_length"`
}

func studioModels(ctx context.Context, s *Server) []studioModel {
	return answer[struct{ Data []studioModel }](ctx, s, "../api/v0/models").Data
}

// readLMStudio reports whether the server is LM Studio, and takes its facts.
func (f *Facts) readLMStudio(ctx context.Context, s *Server) bool {
	for _, model := range studioModels(ctx, s) {
		if model.Format == "" || !strings.EqualFold(model.ID, s.Model) {
			continue
		}
		name, _, _ := strings.Cut(model.ID, "@") // a variant follows
		f.set("runtime.name", "LM Studio")
		f.setModel(name)
		f.set("model.quantization", model.Quantization)
		f.setCount("model.context_limit", model.Context)
		f.afterLoading = func(ctx context.Context) { f.readLMStudio(ctx, s) }
		return true
	}
	return false
}

package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"speedsheet/internal/bench/timing"
	"speedsheet/internal/numfmt"
	"speedsheet/internal/tomlfile"
)

const (
	questionTimeout = 3 * time.Second
	maxAnswerBytes  = 8 << 20
)

// Facts is what a server, and the machine if the server is on it, say of
// themselves. Nothing in it is a guess.
type Facts struct {
	Fields      map[string]string   // run fields, by key
	Suggestions map[string][]string // what is likely, for the user to confirm
	Warnings    []string

	models          []string // that the server lists
	options         []string // request fields that only this kind of server knows
	machine         *Machine // nil unless the server runs here
	cacheReportFlag string   // makes the server state its cached tokens
	// afterLoading takes what the server knows only once the model is in memory.
	afterLoading func(context.Context)
}

// Detect asks the server about itself without running the model, so that the
// first request is still cold. machine is nil for a server that runs elsewhere.
// It fails only if the server can't be reached. If s has no Model, it gets the
// first of the likely ones that is listed, or else the only one listed or loaded,
// or else the first likely one.
func Detect(ctx context.Context, s *Server, machine *Machine, likely ...string) (*Facts, error) {
	f := &Facts{Fields: map[string]string{}, Suggestions: map[string][]string{}, machine: machine, afterLoading: func(context.Context) {}}
	var list modelList
	if err := s.ask(ctx, "models", &list); err != nil {
		return nil, err
	}
	for _, model := range list.Data {
		f.models = append(f.models, model.ID)
	}
	if s.Model = cmp.Or(s.Model, f.chooseModel(likely)); s.Model == "" {
		loaded := loadedModels(ctx, s, list.Data)
		if len(loaded) != 1 {
			return nil, WhichModel{f.models}
		}
		s.Model = loaded[0]
	}
	listed := list.find(s.Model)
	if listed.ID == "" && len(list.Data) == 1 && list.Data[0].Owner == "llamacpp" && list.Data[0].Status.Value == "" {
		listed = list.Data[0] // llama-server answers to any name
		f.Warnings = append(f.Warnings, fmt.Sprintf("The server's only model is %q, not %q: that one is measured and named.", listed.ID, s.Model))
	} else if listed.ID == "" && len(list.Data) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("The server does not list the model %q.", s.Model))
	}
	f.setCount("model.context_limit", listed.MaxLength)
	switch {
	case listed.Owner == "vllm":
		f.readVLLM(ctx, s, listed)
	case listed.Owner == "sglang":
		f.readSGLang(ctx, s, listed)
	case f.readLlamaServer(ctx, s, listed), f.readOllama(ctx, s, listed), f.readLMStudio(ctx, s):
	default:
		f.setModel(cmp.Or(listed.Root, listed.ID))
		f.afterLoading = func(context.Context) { f.readMLX(s.servedBy.fingerprint) }
	}
	f.addMachine()
	return f, ctx.Err()
}

func (f *Facts) chooseModel(likely []string) string {
	for _, name := range likely {
		if slices.Contains(f.models, name) {
			return name
		}
	}
	if len(f.models) == 1 {
		return f.models[0]
	}
	if chatting := slices.DeleteFunc(slices.Clone(f.models), isEmbedder); len(chatting) == 1 {
		return chatting[0]
	}
	return cmp.Or(likely...)
}

// listedModel is an entry of /v1/models, with what some servers add to it.
type listedModel struct {
	ID        string
	Owner     string `json:"owned_by"`
	Root      string
	MaxLength int `json:"max_model_len"`
	Meta      struct {
		Bytes      float64 `json:"size"`
		Parameters float64 `json:"n_params"`
	}
	// Status is stated by llama-server as a router of several models.
	Status struct {
		Value string
		Args  []string
	}
}

func (m listedModel) isNamed(name string) bool {
	return strings.EqualFold(m.ID, name) || strings.EqualFold(m.ID, name+":latest")
}

type modelList struct{ Data []listedModel }

func (l modelList) find(name string) listedModel {
	if at := slices.IndexFunc(l.Data, func(m listedModel) bool { return m.isNamed(name) }); at >= 0 {
		return l.Data[at]
	}
	return listedModel{}
}

// fetch returns a page, or nil if there is none. Servers differ in what they
// offer, so only a failure to connect is an error.
func (s *Server) fetch(ctx context.Context, path string) (page []byte, _ error) {
	ctx, cancel := context.WithTimeout(ctx, questionTimeout)
	defer cancel()
	response, err := s.do(ctx, path, nil)
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" && !failed.Timeout() {
		return nil, s.unreachable(err)
	}
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK {
			page, _ = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
		}
	}
	return page, nil
}

// ask reads a JSON answer into v, as far as it suits v.
func (s *Server) ask(ctx context.Context, path string, v any) error {
	page, err := s.fetch(ctx, path)
	_ = json.Unmarshal(page, v)
	return err
}

// answer is ask for a server that has been reached already.
func answer[T any](ctx context.Context, s *Server, path string) (v T) {
	_ = s.ask(ctx, path, &v)
	return v
}

func (f *Facts) set(key, value string) {
	if value = strings.TrimSpace(value); value != "" && len(value) <= 200 && !tomlfile.IsPlaceholder(value) {
		f.Fields[key] = value
	}
}

func (f *Facts) setCount(key string, value int) {
	if value > 0 {
		f.set(key, strconv.Itoa(value))
	}
}

func (f *Facts) setAmount(key string, value float64) {
	if value > 0 {
		f.set(key, numfmt.Exact(numfmt.Round(value, 4)))
	}
}

// withModels adds the server's own names to a complaint about the model.
func (f *Facts) withModels(err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Fault == timing.UnknownModel && len(f.models) > 0 {
		names := f.models[:min(len(f.models), 10)]
		failure.remedy += fmt.Sprintf(": %.500s", strings.Join(names, ", "))
	}
	return err
}

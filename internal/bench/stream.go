package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
)

const maxEventBytes = 1 << 20

// reply is what a stream has brought so far. It keeps no generated text.
type reply struct {
	maxChunks int

	chunks          []chunk
	reasoning       int  // chunks before the answer's first
	thinking        bool // inside a <think> tag in the content
	words           int  // in all the text, of which a chunk may hold part of one
	inWord          bool
	closed          time.Time // when the finish reason or the last count came
	events          int
	finish          string
	done            bool
	complaint       string // an error that the server sent in the stream
	garbled         bool
	other           bool   // it holds lines that no stream of events would
	provider, model string // as a gateway names them
	fingerprint     string
	usage           usage
	timings         *engineTimings
}

// chunk is an event that carried generated text.
type chunk struct {
	at           time.Time
	bytes, words int32
	counted      int32 // the server's running count of output tokens, or 0
}

type event struct {
	Choices []struct {
		Delta  delta
		Text   string
		Finish string `json:"finish_reason"`
	}
	Provider, Model string
	Fingerprint     string `json:"system_fingerprint"`
	Usage           *usage
	Timings         *engineTimings
	Error           any
}

type usage struct {
	Prompt        float64 `json:"prompt_tokens"`
	Output        float64 `json:"completion_tokens"`
	Total         float64 `json:"total_tokens"`
	Reasoning     float64 `json:"reasoning_tokens"` // SGLang's place for it
	PromptDetails struct {
		Cached *float64 `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	CacheHits     *float64 `json:"prompt_cache_hit_tokens"` // DeepSeek's name for the same
	OutputDetails struct {
		Reasoning float64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

func (u *usage) cached() *float64 { return cmp.Or(u.PromptDetails.Cached, u.CacheHits) }

// engineTimings is llama-server's account of a request.
type engineTimings struct {
	Cached        *float64 `json:"cache_n"`
	Uncached      float64  `json:"prompt_n"`
	PrefillMs     float64  `json:"prompt_ms"`
	Output        float64  `json:"predicted_n"`
	DecodeMs      float64  `json:"predicted_ms"`
	Drafted       float64  `json:"draft_n"`
	DraftAccepted float64  `json:"draft_n_accepted"`
}

// stampedReader notes when bytes came, so that parsing time is in no figure.
type stampedReader struct {
	io.Reader
	at time.Time
}

func (r *stampedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.at = time.Now()
	return n, err
}

// read takes in server-sent events until the stream ends, however it ends. It
// calls advanced for each token or finish reason, but not for keep-alives.
func (r *reply) read(body io.Reader, advanced func()) {
	source := &stampedReader{Reader: body}
	lines := bufio.NewScanner(source)
	lines.Buffer(nil, maxEventBytes)
	var data []byte // an event may run over several data lines
	for !r.done && r.complaint == "" && !r.garbled && len(r.chunks) <= r.maxChunks && lines.Scan() {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch {
		case len(line) == 0:
			r.garbled = len(data) > 0
		case string(name) == "error":
			r.complaint = cmp.Or(errorText(value), "error")
		case string(name) == `{"error"`: // a plain JSON error under status 200
			r.complaint = cmp.Or(errorText(line), "error")
		case string(name) != "data" || len(value) == 0:
			r.other = r.other || !slices.Contains([]string{"", "data", "event", "id", "retry"}, string(name))
		case string(value) == "[DONE]":
			r.done = true
		default:
			data = append(data, value...)
			chunks, finish := len(r.chunks), r.finish
			if r.take(data, source.at) {
				data = data[:0]
			}
			r.garbled = len(data) > maxEventBytes
			if len(r.chunks) > chunks || r.finish != finish {
				advanced()
			}
		}
	}
}

// take reads one event, and reports whether it was whole JSON.
func (r *reply) take(data []byte, at time.Time) bool {
	var e event
	if err := json.Unmarshal(data, &e); err != nil {
		// A field of an unforeseen type is skipped, and the others are still read.
		if _, ok := errors.AsType[*json.UnmarshalTypeError](err); !ok {
			return false
		}
	}
	r.events++
	r.fingerprint = cmp.Or(e.Fingerprint, r.fingerprint)
	r.provider, r.model = cmp.Or(e.Provider, r.provider), cmp.Or(e.Model, r.model)
	if e.Error != nil {
		r.complaint = cmp.Or(errorText(data), "error")
	}
	if e.Timings != nil {
		r.timings = e.Timings
	}
	counted := 0
	if e.Usage != nil {
		e.Usage.Prompt = cmp.Or(e.Usage.Prompt, r.usage.Prompt)
		r.usage, counted = *e.Usage, count(e.Usage.Output)
		r.closed = at
	}
	if len(e.Choices) == 0 {
		return true
	}
	choice := &e.Choices[0]
	if choice.Finish != "" {
		r.finish, r.closed = choice.Finish, at
	}
	thought, answer := choice.Delta.text(r.events == 1)
	if answer = cmp.Or(answer, choice.Text); thought == "" && answer == "" {
		return true
	}
	if len(r.chunks) == 0 && strings.HasPrefix(answer, "<think>") {
		r.thinking = true
	}
	if r.reasoning == len(r.chunks) && (answer == "" || r.thinking) {
		r.reasoning++
	}
	r.thinking = r.thinking && !strings.Contains(answer, "</think>")
	text := thought + answer
	for _, letter := range text {
		inWord := !unicode.IsSpace(letter)
		if inWord && !r.inWord {
			r.words++
		}
		r.inWord = inWord
	}
	r.chunks = append(r.chunks, chunk{at: at, bytes: int32(len(text)), words: int32(countWords(text)), counted: int32(counted)})
	return true
}

func countWords(text string) (words int) {
	for range strings.FieldsSeq(text) {
		words++
	}
	return words
}

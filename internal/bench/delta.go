package bench

import (
	"maps"
	"slices"
	"strings"
)

// delta is what one event adds to a reply. Servers keep inventing fields for
// generated text, so it is read by exclusion.
type delta map[string]any

var (
	// labels are the keys, at any depth, whose text no model wrote.
	labels = []string{"role", "type", "id", "format", "signature", "data", "channel", "status", "model", "object", "extra_content", "finish_reason"}
	// answerFields are known to hold an answer.
	answerFields = []string{"content", "tool_calls", "function_call", "refusal"}
)

func namesThought(key string) bool {
	return strings.Contains(key, "reason") || strings.Contains(key, "think") || strings.Contains(key, "thought")
}

// text returns the reasoning and the answer. In a stream's opening event, an
// unknown field beside the role is taken for another label.
func (d delta) text(opening bool) (thought, answer string) {
	for _, key := range slices.Sorted(maps.Keys(d)) {
		if opening && d["role"] != nil && !namesThought(key) && !slices.Contains(answerFields, key) {
			continue
		}
		thinks, says := textIn(key, d[key], false)
		if len(thinks) > len(thought) { // gateways send one thought under several names
			thought = thinks
		}
		answer += says
	}
	return thought, answer
}

func textIn(key string, value any, thinking bool) (thought, answer string) {
	if slices.Contains(labels, key) || strings.HasSuffix(key, "_id") {
		return "", ""
	}
	thinking = thinking || namesThought(key)
	add := func(thinks, says string) { thought, answer = thought+thinks, answer+says }
	switch value := value.(type) {
	case string:
		if thinking {
			return value, ""
		}
		return "", value
	case []any:
		for _, part := range value {
			add(textIn(key, part, thinking))
		}
	case map[string]any:
		kind, _ := value["type"].(string)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			add(textIn(key, value[key], thinking || namesThought(kind)))
		}
	}
	return thought, answer
}

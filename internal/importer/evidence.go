package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/importer/redact"
)

// wholeLogBytes is the size up to which evidence keeps the log around the figures.
const wholeLogBytes = 1 << 20

const omission = "[omitted]\n"

// evidence returns the text to store. With everywhere, host names are also
// removed where nothing marks them as such.
func (in *reading) evidence(private []string, everywhere bool) string {
	text := in.text
	if len(text) > wholeLogBytes || slices.ContainsFunc(in.used, func(f *format) bool { return f.mixesInReplies || f.sealed }) {
		text = in.excerpt()
	}
	if len(in.used) == 1 && in.used[0].sealed {
		return text
	}
	var bulk []string
	for _, f := range in.used {
		if len(text) > wholeLogBytes {
			bulk = append(bulk, f.bulk...)
		}
	}
	text = blankValues(text, bulk)
	if slices.Contains(in.used, &llamaTimingsFormat) {
		text = promptFlag.ReplaceAllString(text, `$1"`+redact.Mark+`"`)
	}
	if len(text) > MaxEvidenceBytes {
		return text // refused by the caller
	}
	text, found := redact.Text(text)
	if everywhere {
		text = redact.Words(text, slices.DeleteFunc(append(found, private...), in.namesSomething))
	}
	return text
}

// namesSomething reports whether a host is called after its model or device.
func (in *reading) namesSomething(host string) bool {
	return slices.ContainsFunc(in.drafts, func(d *Draft) bool {
		r := &d.Run
		return strings.Contains(strings.ToLower(r.Model.Name+" "+r.Hardware.Device+" "+r.Runtime.Name+" "+r.Runtime.Backend), strings.ToLower(host))
	})
}

// excerpt returns only the text that the runs rest on, and marks the gaps.
func (in *reading) excerpt() string {
	slices.SortFunc(in.spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var kept strings.Builder
	at := 0
	skipTo := func(next int) {
		gap := in.text[at:next]
		if len(gap) < 100 && !isText(gap) {
			kept.WriteString(gap)
			return
		}
		if at > 0 && in.text[at-1] != '\n' {
			kept.WriteByte('\n')
		}
		kept.WriteString(omission)
	}
	for _, s := range in.spans {
		if s.to > at {
			skipTo(max(at, s.from))
			kept.WriteString(in.text[max(at, s.from):s.to])
			at = s.to
		}
	}
	skipTo(len(in.text))
	return kept.String()
}

// promptFlag finds the prompt in the command of a llama.cpp program.
var promptFlag = regexp.MustCompile(`( (?:-p|--prompt|-sys|--system-prompt)[ =])(?:"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|\S+)`)

// textKeys hold prompts and replies, as words or as token ids.
var textKeys = []string{
	"content", "context", "generated_text", "generated_texts", "images", "logprobs", "messages", "output", "output_text", "outputs",
	"prompt", "prompts", "reasoning", "reasoning_content", "reasoning_output", "request_args", "response", "system", "text", "thinking", "tool_calls",
}

// blank is the empty value of each kind, by its first byte.
var blank = map[byte]string{'"': `"` + redact.Mark + `"`, '[': "[]", '{': "{}"}

// blankValues empties the JSON strings and lists under textKeys, whatever is
// under the bulk keys, and lists of request headers.
func blankValues(text string, bulk []string) string {
	var kept strings.Builder
	copied := 0
	for at := 0; ; {
		next := strings.Index(text[at:], `":`)
		if next < 0 {
			break
		}
		before := text[max(at, at+next-40) : at+next]
		key := before[strings.LastIndexByte(before, '"')+1:]
		if at = skipSpace(text, at+next+2); at == len(text) {
			break
		}
		isText := slices.Contains(textKeys, key) && text[at] != '{'
		if !isText && !slices.Contains(bulk, key) && !strings.HasSuffix(key, "headers") || blank[text[at]] == "" {
			continue
		}
		end, _ := skipValue(text, at, 0)
		if end-at > 2 {
			kept.WriteString(text[copied:at])
			kept.WriteString(blank[text[at]])
			copied = end
		}
		at = end
	}
	if copied == 0 {
		return text
	}
	kept.WriteString(text[copied:])
	return kept.String()
}

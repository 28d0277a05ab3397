package importer

import (
	"errors"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync"

	"speedsheet/internal/files"
)

const maxWarnings = 50

// reading is one pass of every format over one file.
type reading struct {
	rules    rules
	text     string
	drafts   []*Draft
	warnings []string
	failures []string       // why benchmarks in the file gave no run
	worded   map[string]int // times that each message was, since each counts the file's lines
	limit    error          // stops every reader

	format  *format           // the one now reading
	used    []*format         // those that gave a run
	spans   []span            // the text that the runs rest on
	opened  map[string]string // what to keep in place of a signed token, which can't be pruned
	results int

	seed     maphash.Seed
	seen     map[uint64]bool
	open     map[group]*Draft // the run that takes further rows
	lastTest llamaBenchTest   // whose settings the next one most likely has
	program  programLog       // of llama-bench's records, as far as followed
	followed int
	commands func() []pastedCommand // in the order of the text
	loaded   func() []loadedModel   // the rows of ollama ps
	recorded map[headline]bool      // headline figures that were read from JSON
	inText   bool
}

// span is a range of bytes in the text.
type span struct{ from, to int }

func read(data []byte) (*reading, error) { return todaysRules.read(data) }

func (v rules) read(data []byte) (*reading, error) {
	text, damage, err := files.Decode(data, nil)
	if err != nil {
		return nil, err
	}
	in := &reading{rules: v, text: clean(text), seed: maphash.MakeSeed(), seen: map[uint64]bool{}, open: map[group]*Draft{}, recorded: map[headline]bool{}, worded: map[string]int{}, opened: map[string]string{}}
	in.commands, in.loaded = sync.OnceValue(in.findCommands), sync.OnceValue(in.findLoadedModels)
	if damage != "" {
		in.warn("%s; %s", damage, files.NameTheEncoding)
	}
	in.inText = in.readRecords()
	for _, f := range v.formats() {
		if in.format = f; f.text != nil && in.inText && in.limit == nil {
			f.text(in)
		}
	}
	switch {
	case in.limit != nil:
		return nil, in.limit
	case len(in.drafts) == 0:
		return nil, in.refusal()
	}
	for _, cause := range in.failures {
		in.warn("left out: %s", cause)
	}
	return in, nil
}

// isRepeat reports whether the same texts were met before. Readers ask before
// they parse, which keeps a log that repeats itself cheap.
func (in *reading) isRepeat(texts ...string) bool {
	var hash maphash.Hash
	hash.SetSeed(in.seed)
	for _, text := range texts {
		_, _ = hash.WriteString(text)
		_ = hash.WriteByte(0)
	}
	repeat := in.seen[hash.Sum64()]
	in.seen[hash.Sum64()] = true
	return repeat
}

func (in *reading) warn(format string, args ...any) { in.note(&in.warnings, format, args) }

// fail records why a benchmark gives no run. The file is refused if none does.
func (in *reading) fail(format string, args ...any) { in.note(&in.failures, format, args) }

func (in *reading) note(list *[]string, format string, args []any) {
	if len(*list) >= maxWarnings || in.worded[format] >= maxWarnings {
		return
	}
	in.worded[format]++
	if text := fmt.Sprintf(format, args...); !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// lineAt is a place in the text. It prints as its line number, which is only
// counted if a message is worded.
type lineAt struct {
	text string
	at   int
}

func (l lineAt) String() string {
	return fmt.Sprint("line ", 1+strings.Count(l.text[:min(l.at, len(l.text))], "\n"))
}

func (in *reading) line(at int) lineAt { return lineAt{in.text, at} }

// cutOff says that the output stops inside something.
func (in *reading) cutOff(at int, what string) {
	in.warn("%v: the output is cut off (truncated) in %s; only what is complete was read", in.line(at), what)
}

var errorLine = regexp.MustCompile(`(?im)(\w*error\b"?:|\w*exception:|out of memory|failed to (load|allocate|create)|segmentation fault).*$`)

func (in *reading) refusal() error {
	const tail = 256 << 10
	cause := ""
	if found := errorLine.FindAllString(in.text[max(0, len(in.text)-tail):], -1); len(found) > 0 {
		cause = fmt.Sprintf("%.300s", strings.Join(found[max(0, len(found)-2):], "; "))
	}
	switch reasons := strings.Join(slices.Concat(in.failures, in.warnings), "\n  "); {
	case reasons != "" && cause != "" && !strings.Contains(reasons, cause):
		return fmt.Errorf("%s\n  the output says: %s", reasons, cause)
	case reasons != "":
		return errors.New(reasons)
	case cause != "":
		return fmt.Errorf("no statistics were found, and the benchmark seems to have failed: %s\nThe formats are:\n%s", cause, Formats())
	case strings.TrimSpace(in.text) == "":
		return errors.New("the file is empty; some tools print their results to standard error, so try 2>&1")
	}
	return fmt.Errorf("not recognised as a benchmark's output. The formats are:\n%s", Formats())
}

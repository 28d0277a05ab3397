// Package private cuts free text down to what may be published with a run. Of a
// command it keeps the program's name and the flags that are known to bear on
// speed. A path is cut to its file's name, and an address is dropped.
package private

import (
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/command"
)

var (
	// proseWord keeps a quoted phrase, or a Windows path with spaces in its folders, in one piece. No shell could parse prose.
	proseWord  = regexp.MustCompile(`[A-Za-z]:\\(?:[^\\>"'\n:]*[\\>])*\S*|\\ |(?:"[^"]*"|\B'[^']*'|\\ |\S)+`)
	flagName   = regexp.MustCompile(`^--?[A-Za-z]`)
	assignment = regexp.MustCompile(`^(?:\$env:)?([A-Za-z_]\w*)=`)
	address    = regexp.MustCompile(`://|^[^/]*[\w.]@\w|\b\d{1,3}(\.\d{1,3}){3}\b|[A-Za-z][\w.-]*:\d{4,5}\b|[0-9a-f]*::[0-9a-f]|\w\.(com|org|net|io|local|lan|internal|corp)\b`)
	path       = regexp.MustCompile(`^["'(]?([/~]|\.+[/\\]|\$\{?\w+\}?/|[A-Za-z]:[\\/]|\\\\)|[/\\].*\.(gguf|safetensors|json|jsonl|py|exe)\b|\w/[\w.-]*[a-z][\w.-]*/[\w.-]*[A-Za-z]{2}`)
	homeFolder = regexp.MustCompile(`(?i)(^~|[/\\](home|users|media)[/\\][^/\\>]*)[/\\]?(>.*)?$`)
	sentence   = regexp.MustCompile(`[.,;]$`)
)

// Command returns a command line with only its program and its known flags and variables.
func Command(line string) string {
	var kept []string
	words := commandWords(line)
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch name := fileName(word); {
		case flagName.MatchString(word):
			flag, length := flagAt(words[i:])
			kept, i = append(kept, flag...), i+length-1
		case assignment.MatchString(word):
			if isKnownVariable(word) {
				kept = append(kept, Word(word))
			}
		case isProgram(name), slices.Contains(subcommands, word):
			kept = append(kept, name)
		case len(kept) > 0 && slices.Contains(takeAModel, kept[len(kept)-1]) && slices.Contains(takeAModel, words[i-1]):
			kept = append(kept, Word(word))
		}
	}
	return joined(kept)
}

// backslashStandIn hides a backslash from the splitter, which would take one in a pattern for a Windows path's.
const backslashStandIn = "\uE000"

var innerBackslash = regexp.MustCompile(`\\([\w.])`)

// commandWords splits a line as a shell would, and quotes the words that need it. It is empty if no shell could.
func commandWords(line string) []string {
	commands, _ := command.Split(innerBackslash.ReplaceAllString(line, backslashStandIn+"$1"))
	words := slices.Concat(commands...)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, backslashStandIn, `\`)
		if strings.ContainsAny(words[i], ` "\|*()`) && !flagName.MatchString(word) && !assignment.MatchString(word) {
			words[i] = "'" + words[i] + "'"
		}
	}
	return words
}

func isKnownVariable(assigned string) bool {
	return known[assignment.FindStringSubmatch(assigned)[1]] != nil
}

// flagAt reads the flag that starts the words. It returns what may be published
// of it, and how many words it took.
func flagAt(words []string) (kept []string, length int) {
	name, value, isJoined := strings.Cut(words[0], "=")
	takesValue, isKnown := known[strings.ReplaceAll(name, "_", "-")]
	switch {
	case !isKnown:
		return nil, 1
	case isJoined && Word(value) != "":
		return []string{name + "=" + Word(value)}, 1
	case isJoined:
		return nil, 1
	case takesValue == nil || len(words) == 1 || flagName.MatchString(words[1]):
		return []string{name}, 1
	case takesValue.MatchString(words[1]) && Word(words[1]) != "":
		return []string{name, Word(words[1])}, 2
	}
	return nil, 2
}

// Text returns prose without its addresses, its folders, and the parts of any
// command in it that Command would drop.
func Text(text string) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, proseLine(line))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func proseLine(line string) string {
	var kept []string
	words := proseWord.FindAllString(line, -1)
	inUnknownFlag := false // Its values run to the next flag, or to the end of the phrase.
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case flagName.MatchString(word):
			flag, length := flagAt(words[i:])
			kept, i, inUnknownFlag = append(kept, flag...), i+length-1, flag == nil
		case inUnknownFlag:
			inUnknownFlag = !sentence.MatchString(word)
		case assignment.MatchString(word) && !isKnownVariable(word) && !number.MatchString(word[strings.IndexByte(word, '=')+1:]):
		default:
			kept = append(kept, Word(word))
		}
	}
	if slices.Equal(kept, words) {
		return line
	}
	return joined(kept)
}

// Word returns "" for an address, the file's name for a path, and any other word as it is.
func Word(word string) string {
	if name, value, ok := strings.Cut(word, "="); ok && assignment.MatchString(word) && Word(value) != value {
		return name + "=" + Word(value)
	}
	switch {
	case strings.Contains(word, "://"), homeFolder.MatchString(strings.Trim(word, `"'`)):
		return ""
	case path.MatchString(word):
		word = fileName(word)
	}
	if address.MatchString(word) {
		return ""
	}
	return word
}

func fileName(path string) string {
	path = strings.TrimRight(strings.Trim(path, `"'`), `/\`)
	return path[strings.LastIndexAny(path, `/\>`)+1:]
}

func joined(words []string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

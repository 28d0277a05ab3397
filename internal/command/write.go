package command

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Settings are a command's values as they are written, by the names in the table.
type Settings map[string]string

var plainWord = regexp.MustCompile(`^[\w./:,+-]+$`)

// quoted keeps a word from meaning anything to a shell.
func quoted(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

// Write returns the line that states the settings, of which it skips the empty ones.
// If the program has no way to state one, it returns that setting's name and no line.
func (p *Program) Write(settings Settings) (line, refused string) {
	left := maps.Clone(settings)
	maps.DeleteFunc(left, func(_, value string) bool { return value == "" })
	words := []string{strings.Replace(p.Start, "{model}", quoted(left["model"]), 1)}
	if words[0] != p.Start {
		delete(left, "model")
	}
	var variables []string
	for _, f := range p.Flags {
		switch value := left[f.Setting]; {
		case value == "", f.Means != "" && f.Means != value, f.Values != nil && !slices.Contains(f.Values, value):
			continue
		case f.Means != "":
			words = append(words, f.Names[0])
		case strings.HasPrefix(f.Names[0], "-"):
			words = append(words, f.Names[0], quoted(value))
		default:
			variables = append(variables, f.Names[0]+"="+quoted(value))
		}
		delete(left, f.Setting)
	}
	if len(left) > 0 {
		return "", slices.Min(slices.Collect(maps.Keys(left)))
	}
	return strings.Join(append(variables, words...), " "), ""
}

package command

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Line is what a typed command states.
type Line struct {
	*Program
	Settings Settings
	// Unknown names the flags that the table lacks. Their values are left out, since one may be a key.
	Unknown []string
}

// The ways in which a line can't be read.
var (
	ErrUnfinished = errors.New("has a quote or a bracket that is not closed")
	ErrNoProgram  = errors.New("starts none of llama-server, ollama, mlx_lm.server, vllm and sglang")
)

// Tidying turns what was copied from Windows, a web page or a terminal into what a POSIX shell would read.
var Tidying = [][2]string{
	{"[ \t]*[\\\\^`][ \t]*\r?\n", " "}, // continued lines
	{`\r?\n\s*-`, " -"},                // flags on lines of their own
	{`[“”]`, `"`}, {`[‘’]`, "'"}, {` [–—]`, " --"}, {`\r`, ""},
	{`\\(\w)`, "/$1"},                          // Windows paths
	{`(^|\n)\s*(?:[$%>&]|PS [^>\n]*>) `, "$1"}, // prompts
}

// Patterns are shared with the browser.
var Patterns = map[string]string{
	"variable": `(?:^|[:=])([A-Z][A-Z_]+)=(.*)$`, // also after $env: and --env=
	"flag":     `^--?[a-zA-Z]`,
	"verb":     `^(serve|run|server|generate|chat|start)$`,
	"method":   `method\W+(\w+)`,
	"drafted":  `num_speculative_tokens\W+(\d+)`,
	"drafter":  `\bmodel["']?\s*:\s*["']([^"']+)`,
}

var is = func() map[string]*regexp.Regexp {
	all := map[string]*regexp.Regexp{}
	for name, source := range Patterns {
		all[name] = regexp.MustCompile(source)
	}
	for _, rule := range Tidying {
		all[rule[0]] = regexp.MustCompile(rule[0])
	}
	return all
}()

// Split returns the words of each command in a text, without their quotes. It expands nothing.
func Split(text string) (commands [][]string, err error) {
	for _, rule := range Tidying {
		text = is[rule[0]].ReplaceAllString(text, rule[1])
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, ErrUnfinished
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		var words []string
		for _, assign := range call.Assigns {
			if assign.Value != nil {
				words = append(words, assign.Name.Value+"="+literal(text, assign.Value.Parts))
			}
		}
		for _, word := range call.Args {
			words = append(words, literal(text, word.Parts))
		}
		commands = append(commands, words)
		return false
	})
	return commands, nil
}

var escapes = strings.NewReplacer(`\"`, `"`, `\ `, " ")

func literal(source string, parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			word += part.Value
		case *syntax.DblQuoted:
			word += literal(source, part.Parts)
		default:
			word += escapes.Replace(source[part.Pos().Offset():part.End().Offset()])
		}
	}
	return word
}

// Read finds a server's command in a text, behind any variables, sudo or docker run.
func Read(text string) (*Line, error) {
	commands, err := Split(text)
	if err != nil {
		return nil, err
	}
	line := &Line{Settings: Settings{}}
	var arguments []string
	for _, words := range commands {
		if p, rest := programIn(words); p != nil && (line.Program == nil || line.Program == p) {
			line.Program, arguments = p, append(arguments, rest...)
		}
	}
	if line.Program == nil {
		return nil, ErrNoProgram
	}
	for _, word := range slices.Concat(commands...) {
		if parts := is["variable"].FindStringSubmatch(word); parts != nil && line.Named(parts[1]) != nil {
			line.Settings[line.Named(parts[1]).Setting] = parts[2]
		}
	}
	line.readArguments(arguments)
	for setting, pattern := range map[string]string{"speculative": "method", "draft_tokens": "drafted", "draft_model": "drafter"} {
		if found := is[pattern].FindStringSubmatch(line.Settings["speculative_config"]); found != nil {
			line.Settings[setting] = found[1]
		}
	}
	delete(line.Settings, "")
	return line, nil
}

// programIn takes the last word that names a program, since a container's name and its image come before it.
func programIn(words []string) (program *Program, arguments []string) {
	for i, word := range words {
		isValue := i > 0 && (program != nil && program.Named(words[i-1]) != nil || words[i-1] == "--name")
		at := slices.IndexFunc(Programs, func(p *Program) bool { return p.pattern.MatchString(word) })
		if at >= 0 && !isValue {
			program, arguments = Programs[at], words[i+1:]
		}
	}
	// These are a benchmark's client, or fetch or list models.
	if len(arguments) > 0 && slices.Contains([]string{"bench", "pull", "ps", "list"}, arguments[0]) {
		return nil, nil
	}
	return program, arguments
}

func (l *Line) readArguments(words []string) {
	for i := 0; i < len(words); i++ {
		if !is["flag"].MatchString(words[i]) {
			if strings.Contains(l.Start, "{model}") && l.Settings["model"] == "" && !is["verb"].MatchString(words[i]) {
				l.Settings["model"] = words[i]
			}
			continue
		}
		name, value, isJoined := strings.Cut(words[i], "=")
		f := l.Named(strings.ReplaceAll(name, "_", "-"))
		switch {
		case isJoined:
		case f != nil && f.Means != "":
			value = f.Means
		case i+1 < len(words) && !is["flag"].MatchString(words[i+1]):
			i++
			value = words[i]
		default:
			value = "on" // as -fa was written before it took a value
		}
		switch {
		case f == nil && !slices.Contains(l.Unknown, name):
			l.Unknown = append(l.Unknown, name)
		case f != nil && f.Setting == "tensors_on_host" && l.Settings[f.Setting] != "":
			l.Settings[f.Setting] += "," + value
		case f != nil:
			l.Settings[f.Setting] = value
		}
	}
}

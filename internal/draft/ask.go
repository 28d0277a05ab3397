package draft

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"speedsheet/internal/catalog"
	"speedsheet/internal/problem"
	"speedsheet/internal/tomlfile"
)

// Question is a fact that some drafts lack. They are those of one file that
// hint at the same answers.
type Question struct {
	Key         string
	Drafts      []*Draft
	Suggestions []string
}

// wordings say what a key means, and show a value.
var wordings = map[string]struct{ meaning, example string }{
	"model.name":           {"the model, such as Llama 3.1 8B", "NAME"},
	"model.quantization":   {"how the weights are stored, such as Q4_K_M, FP8 or BF16", "TYPE"},
	"hardware.device":      {"what ran the model, such as RTX 3090, or the API's provider", "NAME"},
	"runtime.name":         {"the engine that served it, such as llama.cpp or vLLM", "NAME"},
	"evidence.url":         {"where the figures were published", "URL"},
	"evidence.publisher":   {"who published the figures", "NAME"},
	"result.prompt_tokens": {"the mean length of a prompt, in tokens", "N"},
	"result.output_tokens": {"the mean length of a reply, in tokens", "N"},
	"result.concurrency":   {"how many requests were in flight at once", "N"},
	"result.statistic":     {"mean, median, pNN or single", "STATISTIC"},
	"date":                 {"the day of the measurement, as YYYY-MM-DD; Enter leaves it out", "DAY"},
}

// Questions lists the required facts that the drafts lack.
func Questions(drafts []*Draft) []Question {
	var questions []Question
	places := map[string]int{}
	for _, d := range drafts {
		for _, key := range d.Run.Missing() {
			same := strings.Join(append([]string{d.Source, key}, d.Suggestions[key]...), "\x00")
			if _, asked := places[same]; !asked {
				places[same] = len(questions)
				questions = append(questions, Question{Key: key, Suggestions: d.Suggestions[key]})
			}
			questions[places[same]].Drafts = append(questions[places[same]].Drafts, d)
		}
	}
	return questions
}

// subject names the drafts, as in "bench.txt, runs 1-3, 7".
func (q Question) subject() string {
	switch {
	case q.Drafts[0].Number == 0:
		return q.Drafts[0].Source
	case len(q.Drafts) == 1:
		return q.Drafts[0].Label()
	}
	var ranges []string
	for i := 0; i < len(q.Drafts); i++ {
		first := i
		for i+1 < len(q.Drafts) && q.Drafts[i+1].Number == q.Drafts[i].Number+1 {
			i++
		}
		ranges = append(ranges, strconv.Itoa(q.Drafts[first].Number))
		if i > first {
			ranges[len(ranges)-1] += "-" + strconv.Itoa(q.Drafts[i].Number)
		}
	}
	return q.Drafts[0].Source + ", runs " + strings.Join(ranges, ", ")
}

// MissingError words the questions for where nobody can answer them.
func MissingError(questions []Question) error {
	var lines, flags []string
	differ := false
	for _, q := range questions {
		line := fmt.Sprintf("  %s: %s is missing: %s", q.subject(), q.Key, wordings[q.Key].meaning)
		if len(q.Suggestions) > 0 {
			line += "; the output suggests " + strings.Join(q.Suggestions, " or ")
		}
		lines = append(lines, line)
		flag := "--set " + q.Key + "=" + wordings[q.Key].example
		if slices.Contains(flags, flag) {
			differ = true
		} else {
			flags = append(flags, flag)
		}
	}
	lines = append(lines, "Add: "+strings.Join(flags, " "))
	if differ {
		lines = append(lines, "--set applies to every run. Where they need different values, import one file at a time, and choose its runs with --part.")
	}
	return errors.New("required facts are not stated, and are never guessed; nothing was written\n" + strings.Join(lines, "\n"))
}

// Asker puts questions to a person.
type Asker struct {
	In      *bufio.Reader
	Out     io.Writer
	Catalog *catalog.Catalog
}

// Ask repeats a question until it has a valid answer, which it gives to the drafts.
func (a Asker) Ask(q Question) (Fact, error) {
	a.say("")
	a.say("%s: %s is %s", q.subject(), q.Key, wordings[q.Key].meaning)
	choices := a.choices(q)
	for unknown := ""; ; {
		answer, err := a.read(q.Key, choices)
		if err != nil || answer == "" && q.Key == "date" {
			return Fact{}, err
		}
		if tomlfile.IsPlaceholder(answer) {
			a.say("This fact is required. Ctrl-C stops, and writes nothing.")
			continue
		}
		if known, near := a.lookUp(q.Key, answer); known == "" && len(near) > 0 && answer != unknown {
			a.say("The catalog has no %q. Choose a near match, or the last to keep it.", answer)
			choices, unknown = slices.Concat(near, []string{answer}), answer
			continue
		}
		fact, err := ParseFact(q.Key + "=" + answer)
		if err == nil {
			err = fact.Apply(q.Drafts)
		}
		if err == nil && !slices.Contains(q.Drafts[0].Run.Missing(), q.Key) {
			return fact, nil
		}
		a.say("%v", errors.Join(err, errors.New("try again")))
	}
}

func (a Asker) say(format string, args ...any) {
	fmt.Fprintln(a.Out, problem.Plain(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "; ")))
}

// read offers the choices by letter, since an answer may be a number.
func (a Asker) read(key string, choices []string) (string, error) {
	for i, choice := range choices {
		a.say("  %c) %s", 'a'+i, choice)
	}
	fmt.Fprint(a.Out, key+": ")
	answer, err := a.In.ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.Out)
		return "", fmt.Errorf("no answer for %s; nothing was written", key)
	}
	if answer = strings.TrimSpace(answer); len(answer) == 1 && int(answer[0]-'a') < len(choices) {
		return choices[answer[0]-'a'], nil
	}
	return answer, nil
}

const maxChoices = 9

// choices are the file's hints, each as the catalog knows it or with its near matches.
func (a Asker) choices(q Question) (choices []string) {
	if sized := a.modelsOfSize(q); sized != nil {
		return sized[:min(len(sized), maxChoices)]
	}
	for _, suggestion := range q.Suggestions {
		known, near := a.lookUp(q.Key, suggestion)
		if known == "" {
			known = suggestion
		}
		for _, choice := range append([]string{known}, near...) {
			if !slices.Contains(choices, choice) {
				choices = append(choices, choice)
			}
		}
	}
	return choices[:min(len(choices), maxChoices)]
}

// modelsOfSize lists the catalog's models with the number of parameters that the
// tool counted, those of the family that it suggests first.
func (a Asker) modelsOfSize(q Question) []string {
	size := q.Drafts[0].Run.Model.ParametersB
	if q.Key != "model.name" || len(q.Suggestions) == 0 {
		return nil
	}
	label, _, _ := strings.Cut(q.Suggestions[0], " ")
	var family, others []string
	for _, m := range a.Catalog.Models {
		switch {
		case math.Abs(m.TotalParamsB-size) > 0.03*size:
		case strings.HasPrefix(strings.ReplaceAll(m.ID, "-", ""), strings.TrimSuffix(strings.ReplaceAll(label, "-", ""), "moe")):
			family = append(family, m.ID)
		default:
			others = append(others, m.ID)
		}
	}
	return append(family, others...)
}

// lookUp returns the name if the catalog knows it, or else the near ones.
func (a Asker) lookUp(key, name string) (known string, near []string) {
	switch c := a.Catalog; {
	case key == "model.name" && c.Model(name) == nil:
		return "", c.NearModels(name)
	case key == "model.quantization" && c.Quantization(name) == nil:
		return "", c.NearQuantizations(name)
	case key == "hardware.device" && c.Device(name) == nil:
		return "", c.NearDevices(name)
	}
	return name, nil
}

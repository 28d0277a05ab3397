package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"speedsheet/internal/estimate"
	"speedsheet/internal/run"
)

// inputFlag states one input of a case.
type inputFlag struct {
	*estimate.Input
	of *estimate.Case
}

func registerInputs(flags *pflag.FlagSet, c *estimate.Case) {
	for _, in := range estimate.Inputs {
		help := in.Help
		if in.Choices != nil {
			help += ": " + strings.Join(in.Choices, " or ")
		}
		flags.Var(inputFlag{in, c}, strings.ReplaceAll(in.Name, "_", "-"), help)
	}
}

func (f inputFlag) String() string { return f.Text(f.of) }

func (f inputFlag) Type() string {
	if f.Kind == estimate.Text {
		return "text"
	}
	return "number"
}

func (f inputFlag) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	_, notWhole := strconv.Atoi(text)
	switch {
	case f.Kind == estimate.Text:
	case err != nil:
		return errors.New("write digits alone, with no unit or thousands separator")
	case f.Kind != estimate.Number && notWhole != nil && (f.Kind != estimate.Length || run.AmbiguousLength(f.Name, value) != nil || strings.LastIndexByte(text, '.') == len(text)-4):
		return errors.New("write a whole number, with no thousands separator")
	}
	f.SetText(f.of, text)
	return nil
}

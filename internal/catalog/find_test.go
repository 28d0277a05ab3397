package catalog

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func idOf(d *Device) string {
	if d == nil {
		return ""
	}
	return d.ID
}

func modelID(m *Model) string {
	if m == nil {
		return ""
	}
	return m.ID
}

// typedNames reads lines of "text => reading". The browser's test reads the same texts.
func typedNames(t *testing.T, path string, read func(text string) []string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		text, want, _ := strings.Cut(line, " =>")
		got := strings.Join(strings.Fields(strings.Join(read(text), " ")), " ")
		want = strings.TrimSpace(want)
		if start, open := strings.CutSuffix(want, "..."); got != want && (!open || !strings.HasPrefix(got+" ", start)) {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

func TestMachinesAsPeopleWriteThem(t *testing.T) {
	c := builtin(t)
	typedNames(t, "testdata/machines.txt", func(text string) []string {
		m := c.FindMachine(text)
		if m.Device == nil {
			reading := []string{"?"}
			for _, d := range m.Candidates {
				reading = append(reading, d.ID)
			}
			return reading
		}
		reading := []string{m.Device.ID}
		if m.Count > 1 {
			reading = append(reading, fmt.Sprint("x", m.Count))
		}
		if m.MemoryGB > 0 {
			reading = append(reading, fmt.Sprint(m.MemoryGB, "GB"))
		}
		if m.RAMGB > 0 {
			reading = append(reading, fmt.Sprint("ram", m.RAMGB))
		}
		return append(reading, idOf(m.RAM))
	})
}

func TestModelsAsPeopleWriteThem(t *testing.T) {
	c := builtin(t)
	typedNames(t, "testdata/models.txt", func(text string) []string {
		m := c.FindModel(text)
		if m.Model == nil {
			reading := []string{"?"}
			for _, other := range m.Candidates {
				reading = append(reading, other.ID)
			}
			return reading
		}
		reading := []string{m.Model.ID}
		if m.FineTune {
			reading = append(reading, "tuned")
		}
		if m.Quantization != nil {
			reading = append(reading, m.Quantization.ID)
		}
		if (c.Model(text) == nil) != m.FineTune {
			t.Errorf("a run of %q must keep its own name exactly if it is a fine-tune", text)
		}
		return reading
	})
}

func TestEveryEntryIsFoundAmongOtherWords(t *testing.T) {
	c := builtin(t)
	for _, d := range c.Devices {
		if m := c.FindMachine("2x " + d.ShortName); d.Kind != CPU && (m.Device != d || m.Count != 2) {
			t.Errorf("2x %s reads as %d of %q", d.ShortName, m.Count, idOf(m.Device))
		}
	}
	for _, m := range c.Models {
		for _, name := range append([]string{m.Name}, m.Aliases...) {
			if got := c.Model("someone/" + name + "-Q4_K_M.gguf"); got != m {
				t.Errorf("a file of %s reads as %q", name, modelID(got))
			}
		}
		for _, name := range m.FineTunes {
			if got := c.FindModel(name); got.Model != m || !got.FineTune {
				t.Errorf("%s reads as %q, fine-tune %v", name, modelID(got.Model), got.FineTune)
			}
		}
	}
}

func BenchmarkFindMachine(b *testing.B) {
	c := builtin(b)
	for b.Loop() {
		c.FindMachine("2x NVIDIA GeForce RTX 3060 12GB with 64 GB DDR5-6000")
	}
}

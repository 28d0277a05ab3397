package catalog

import (
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/problem"
)

// Download is a name under which a model's weights are published: a row of weights.csv.
type Download struct {
	Model  string `json:"model,omitempty" column:"required"`
	Format string `json:"format" column:"required"`
	Name   string `json:"name" column:"required"` // a Hugging Face repository, or an Ollama tag
	// Quantizations are spelt as the repository spells them. With none, only the name is known.
	Quantizations []string `json:"quantizations,omitempty"`
	MTPHead       bool     `json:"mtp_head,omitempty"` // the files are known to keep it
	Note          string   `json:"note,omitempty"`
	Source        string   `json:"source,omitempty"`
	AsOf          string   `json:"as_of,omitempty"`
}

// Drafting is what can draft tokens for a model: a row of speculation.csv.
type Drafting struct {
	Model       string   `json:"model,omitempty" column:"required"`
	MTP         string   `json:"mtp,omitempty"` // built-in, separate, or empty for none
	DraftModels []string `json:"draft_models,omitempty"`
	Note        string   `json:"note,omitempty"`
	Source      string   `json:"source,omitempty"`
	AsOf        string   `json:"as_of,omitempty"`
}

// Published is what can be downloaded of one model.
type Published struct {
	Downloads   []Download `json:"downloads,omitempty"` // the best first
	MTP         string     `json:"mtp,omitempty"`
	DraftModels []string   `json:"draft_models,omitempty"`
}

// A name goes into commands, so it can't look like a flag or a path.
var downloadName = regexp.MustCompile(`^\w[\w.-]*([/:][\w.-]+)?$`)

func checkNames(field string, names ...string) []problem.Problem {
	if at := slices.IndexFunc(names, func(name string) bool { return !downloadName.MatchString(name) }); at >= 0 {
		return []problem.Problem{invalid(field, "%q is no repository or tag", names[at]).Hintf("write owner/name, or name:tag for Ollama")}
	}
	return nil
}

func checkChoice(field string, value *string, choices ...string) []problem.Problem {
	if *value = strings.ToLower(*value); *value != "" && !slices.Contains(choices, *value) {
		return []problem.Problem{invalid(field, "%q is not known", *value).Hintf("write %s", strings.Join(choices, " or "))}
	}
	return nil
}

// publishedOf skips the rows of models that the catalog lacks, since the built-in lists also serve sites with catalogs of their own.
func (c *Catalog) publishedOf(name string) *Published {
	m := c.models.find(plainKey(name))
	if m == nil {
		return &Published{}
	}
	if c.Published[m.ID] == nil {
		c.Published[m.ID] = &Published{}
	}
	return c.Published[m.ID]
}

func (c *Catalog) admitDownload(d *Download) []problem.Problem {
	problems := append(checkNames("name", d.Name), checkChoice("format", &d.Format, "gguf", "ollama", "mlx", "safetensors")...)
	for _, name := range d.Quantizations {
		if q := c.Quantization(name); q != nil && downloadName.MatchString(name) {
			c.ListedAs[name] = q.ID
		}
	}
	of := c.publishedOf(d.Model)
	of.Downloads = append(of.Downloads, Download{Format: d.Format, Name: d.Name, Quantizations: d.Quantizations, MTPHead: d.MTPHead})
	return problems
}

func (c *Catalog) admitDrafting(d *Drafting) []problem.Problem {
	problems := append(checkNames("draft_models", d.DraftModels...), checkChoice("mtp", &d.MTP, "built-in", "separate")...)
	of := c.publishedOf(d.Model)
	of.MTP, of.DraftModels = d.MTP, d.DraftModels
	return problems
}

// Publishes returns what is known to exist of a model, which may be nothing.
func (c *Catalog) Publishes(m *Model) Published {
	if of := c.Published[m.ID]; of != nil {
		return *of
	}
	return Published{}
}

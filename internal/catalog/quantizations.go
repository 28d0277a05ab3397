package catalog

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// KVType is one way to store the KV cache: a row of kv_types.csv.
type KVType struct {
	ID      string   `json:"id" column:"required"`
	Aliases []string `json:"aliases,omitempty"`
	Bits    float64  `json:"bits" column:"required"`
	Note    string   `json:"note,omitempty"`
}

// File is the size of one real set of weights: a row of files.csv.
type File struct {
	Model        string  `json:"model" column:"required"`
	Quantization string  `json:"quantization" column:"required"`
	SizeGiB      float64 `json:"size_gib" column:"required"`
	Source       string  `json:"source,omitempty"`
	Name         string  `json:"file,omitempty"`
	Note         string  `json:"note,omitempty"`
}

// KVBits returns the bits per cached value of one type, or of "K/V" types, or
// 0 if a type is unknown.
func (c *Catalog) KVBits(kv string) float64 {
	keys, values, differ := strings.Cut(kv, "/")
	if !differ {
		values = keys
	}
	k, v := c.kvTypes.find(plainKey(keys)), c.kvTypes.find(plainKey(values))
	if k == nil || v == nil {
		return 0
	}
	return (k.Bits + v.Bits) / 2
}

// KVSpelling returns the ids of one type or of "K/V" types, or the text itself if a type is unknown.
func (c *Catalog) KVSpelling(kv string) string {
	var ids []string
	for name := range strings.SplitSeq(kv, "/") {
		t := c.kvTypes.find(plainKey(name))
		if t == nil {
			return kv
		}
		ids = append(ids, t.ID)
	}
	return strings.Join(slices.Compact(ids), "/")
}

// FileSize returns the median size of real files in GiB, or 0 if none is known.
func (c *Catalog) FileSize(m *Model, q *Quantization) float64 {
	if m == nil || q == nil {
		return 0
	}
	return m.Files[q.ID]
}

// attachFiles skips rows of entries that the catalog lacks, since the built-in
// list also serves sites with catalogs of their own.
func (c *Catalog) attachFiles() {
	type weights struct {
		model        *Model
		quantization *Quantization
	}
	sizes := map[weights][]float64{}
	for _, f := range c.Files {
		if w := (weights{c.models.find(plainKey(f.Model)), c.Quantization(f.Quantization)}); w.model != nil && w.quantization != nil {
			sizes[w] = append(sizes[w], f.SizeGiB)
		}
	}
	for w, list := range sizes {
		slices.Sort(list)
		if w.model.Files == nil {
			w.model.Files = map[string]float64{}
		}
		w.model.Files[w.quantization.ID] = math.Round(500*(list[(len(list)-1)/2]+list[len(list)/2])) / 1000
	}
}

// Quantization returns the quantization with that id or alias, or nil.
func (c *Catalog) Quantization(name string) *Quantization {
	return c.quantizations.find(plainKey(name))
}

// A widthRule gives the family of the names that it matches, and the bits that
// scales add to the width that they state.
type widthRule struct {
	Pattern    string  `json:"pattern"`
	Family     string  `json:"family"`
	ScaleBits  float64 `json:"scale_bits"`
	OutputBits float64 `json:"output_bits"`
}

// The first rule that matches counts. Names are in lower case, with spaces between words.
var (
	widthRules = []widthRule{
		{`\bexl[23]?\b`, "exl", 0, 6},
		{`\b(mlx|dwq|oq\d)`, "mlx", 0.5, 0},
		{`\b[it]q\d`, "i-quant", 0.4, 5.5},
		{`\bq\d k`, "k-quant", 0.7, 6.56},
		{`\bq\d [01]\b`, "block", 0.5, 6.56},
		{`\bq\d|gguf`, "k-quant", 0.7, 6.56},
		{`\b(nv|mx)?fp4`, "fp4", 0.5, 16},
		{`\b(mx)?fp8|\bw8a8`, "fp8", 0, 16},
		{`bpw`, "exl", 0, 6},
		{`\bbf16`, "bfloat", 0, 0},
		{`\bfp?(16|32)|16 ?bit`, "float", 0, 0},
		{``, "int4", 0.2, 16},
	}
	widthMatchers = func() (matchers []*regexp.Regexp) {
		for _, rule := range widthRules {
			matchers = append(matchers, regexp.MustCompile(rule.Pattern))
		}
		return matchers
	}()
	exactWidth   = pattern("exactWidth", `\b(\d{1,2}(?:\.\d+)?) ?bpw|\bexl[23] (\d(?:\.\d+)?)(?: |$)`)
	nominalWidth = pattern("nominalWidth", `\b(\d{1,2}(?:\.\d+)?) ?bits?\b|\b(?:[ito]?q|u?int|(?:nv|mx)?fp|nf|bf|f)(\d{1,2})\b|\bw(\d)(?:a|g)\d`)
	widthBreaks  = pattern("widthBreaks", `[^a-z0-9.]+`)
)

// QuantizationOrWidth is Quantization, but makes an Assumed one from an unknown
// name that states its width, such as "EXL3-3.5bpw" or "UD-IQ2_XS".
func (c *Catalog) QuantizationOrWidth(name string) *Quantization {
	if q := c.Quantization(name); q != nil || len(name) > longestName {
		return q
	}
	name = strings.TrimSpace(name)
	text := widthBreaks.ReplaceAllString(strings.ToLower(name), " ")
	stated := exactWidth.FindStringSubmatch(text)
	exact := stated != nil
	if !exact {
		// A maker's mark around a known GGUF type leaves about that type's width.
		for parts := strings.Fields(text); len(parts) > 2; parts = parts[1:] {
			if like := c.Quantization(strings.Join(parts[1:], " ")); like != nil {
				return &Quantization{ID: name, Family: like.Family, BitsPerWeight: like.BitsPerWeight, OutputBits: like.OutputBits, SharedBits: like.SharedBits, Assumed: true}
			}
		}
		stated = nominalWidth.FindStringSubmatch(text)
	}
	if stated == nil {
		return nil
	}
	bits, _ := strconv.ParseFloat(cmp.Or(stated[1:]...), 64)
	if bits < 1 || bits > 32 {
		return nil
	}
	rule := widthRules[slices.IndexFunc(widthMatchers, func(m *regexp.Regexp) bool { return m.MatchString(text) })]
	if !exact && bits < 16 {
		bits = math.Round(100*(bits+rule.ScaleBits)) / 100
	}
	q := &Quantization{ID: name, Family: rule.Family, BitsPerWeight: bits, Assumed: true}
	if rule.OutputBits > bits {
		q.OutputBits = rule.OutputBits
	}
	return q
}

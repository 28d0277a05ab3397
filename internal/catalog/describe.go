package catalog

import (
	"bytes"
	"encoding/csv"
	"maps"
	"reflect"
	"slices"

	"speedsheet/internal/csvfile"
	"speedsheet/internal/problem"
)

// Facts are texts under the names of the catalog's columns.
type Facts map[string]string

// DescribeDevice makes a device outside the catalog. It takes the facts that
// are not given from a device that it is like, which may be nil.
func DescribeDevice(like *Device, facts Facts) (*Device, []problem.Problem) {
	d := &Device{Kind: GPU, MatrixUnits: true}
	if like != nil {
		*d = *like
		d.ID, d.Name, d.ShortName, d.Aliases, d.OtherMemoryGB, d.Unverified, d.Source, d.Note = "", "", "", nil, nil, nil, "", ""
		d.Released, d.SoldIn, d.Variants = "", nil, nil
	}
	problems := setFacts(d, facts)
	if like != nil && d.TFLOPS != like.TFLOPS && facts["vector_fp32_tflops"] == "" {
		d.VectorTFLOPS, d.PowerLimitW = 0, 0
		if like.TFLOPS > 0 {
			d.VectorTFLOPS = like.VectorTFLOPS * d.TFLOPS / like.TFLOPS
		}
	}
	if problems != nil {
		return nil, problems
	}
	if d.BandwidthGBs == 0 {
		return nil, []problem.Problem{invalid("bandwidth_gb_s", "is needed")}
	}
	return d, d.complete()
}

// DescribeModel makes a model outside the catalog, from the facts of a
// config.json, which may be none, and any others.
func DescribeModel(m Model, facts Facts) (*Model, []problem.Problem) {
	problems := setFacts(&m, facts)
	if problems != nil {
		return nil, problems
	}
	for _, need := range []struct {
		field, why string
		missing    bool
	}{
		{"total_params_b", "", m.TotalParamsB == 0},
		{"layers", "", m.Layers == 0},
		{"kv_heads", ", or latent_dim", m.KVHeads == 0 && m.LatentDim == 0},
		{"head_dim", ", or latent_dim", m.HeadDim == 0 && m.LatentDim == 0},
		{"experts", " where so few parameters are active", !m.IsMoE() && m.ActiveParamsB > 0 && m.ActiveParamsB < 0.4*m.TotalParamsB},
		{"active_params_b", " with experts", m.IsMoE() && m.ActiveParamsB == 0},
	} {
		if need.missing {
			problems = append(problems, invalid(need.field, "is needed%s", need.why))
		}
	}
	if problems != nil {
		return nil, problems
	}
	return &m, m.complete()
}

// setFacts reads the facts as one row of a catalog file would be read.
func setFacts[T any](entry *T, facts Facts) (problems []problem.Problem) {
	var known []string
	fields := map[string]int{}
	for _, c := range columnsOf[T]() {
		if c.name != "id" { // an id would borrow another entry's runs
			known, fields[c.name] = append(known, c.name), c.field
		}
	}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		field, ok := fields[name]
		if !ok {
			p := invalid(name, "is no fact that the catalog holds").Hintf("see the columns under content/catalog")
			if near := problem.Near(name, known, 1); near != nil {
				p = p.Hintf("did you mean %s?", near[0])
			}
			problems = append(problems, p)
			continue
		}
		var file bytes.Buffer
		_ = csv.NewWriter(&file).WriteAll([][]string{{"id", name}, {"given", facts[name]}}) // a buffer takes anything
		rows, _ := csvfile.Read(file.Bytes(), "id", name)
		if rows == nil || len(rows.Rows) != 1 {
			problems = append(problems, invalid(name, "can't be read"))
		} else if err := readCell(reflect.ValueOf(entry).Elem().Field(field).Addr().Interface(), rows.Rows[0], name); err != nil {
			problems = append(problems, invalid(name, "%v", err))
		}
	}
	return problems
}

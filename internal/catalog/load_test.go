package catalog

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func loadFile(path, text string) (*Catalog, error) {
	return Load(fstest.MapFS{path: {Data: []byte(text)}})
}

func TestShippedFactsKeepTheirSourcesAndDoubts(t *testing.T) {
	c := builtin(t)
	for _, d := range c.Devices {
		if d.Source == "" || strings.Contains(d.Note, "unverified") && len(d.Unverified) == 0 {
			t.Errorf("%s: source %q, note %q, unverified %v", d.ID, d.Source, d.Note, d.Unverified)
		}
	}
	for _, m := range c.Models {
		if m.Source == "" {
			t.Errorf("%s has no source", m.ID)
		}
	}
	if chip := c.Device("m4-pro"); !slices.Equal(chip.Variants, []string{"m4-pro-20c", "m4-pro-16c"}) {
		t.Errorf("m4-pro has the variants %v", chip.Variants)
	}
	if d := c.Device("rx-9070"); !slices.Equal(d.Unverified, []string{"fp16_dense_tflops"}) {
		t.Errorf("rx-9070 has unverified %v", d.Unverified)
	}
}

func TestASpreadsheetsFileReadsLikeACleanOne(t *testing.T) {
	clean, err := loadFile(DevicesFile, "id,name,kind,bandwidth_gb_s,matrix_units\nbox,Box One,gpu,204.8,yes\n")
	if err != nil {
		t.Fatal(err)
	}
	saved, err := loadFile(DevicesFile, "\ufeffID;Name;Kind;Bandwidth GB s;Matrix Units;Price\r\n\r\nbox; Box One ;GPU;204,8;TRUE;12")
	if err != nil || !reflect.DeepEqual(saved.Devices, clean.Devices) {
		t.Errorf("got %v, %v", saved, err)
	}
}

func TestFaultsNameTheirFileLineAndField(t *testing.T) {
	const devices, models = "id,name,kind,bandwidth_gb_s\n", "id,name,total_params_b,active_params_b,layers\n"
	for _, c := range []struct{ path, text, want string }{
		{DevicesFile, devices + "a,A,gpu,fast\n", "hardware.csv:2: error: bandwidth_gb_s:"},
		{DevicesFile, devices + "a,A,gpu,-5\n", "-5 is not between"},
		{DevicesFile, devices + "a,A,gpu,\n", "bandwidth_gb_s: is missing"},
		{DevicesFile, devices + "a,A,gpu,\"1,024\"\n", "bandwidth_gb_s:"},
		{DevicesFile, devices + "a,A,npu,5\n", "write gpu, unified or cpu"},
		{DevicesFile, devices + "../a,A,gpu,5\n", "can't be part of an address"},
		{DevicesFile, devices + "a,RTX 1,gpu,5\nb,rtx-1,gpu,5\n", `hardware.csv:3: error: "rtx-1" also names a`},
		{DevicesFile, "id,name,kind,bandwidth_gb_s,memroy_gb\na,A,gpu,5,8\n", "did you mean memory_gb?"},
		{ModelsFile, models + "m,M,8,9,32\n", "active_params_b: is more than total_params_b"},
		{ModelsFile, models + "m,M,8000000,,32\n", "billions"},
		{ModelsFile, models + "m,M,30,3,48\n", "models.csv:2: error: experts: is needed"},
		{ModelsFile, "id,name,total_params_b,layers,experts,experts_per_token\nm,M,30,48,128,8\n", "active_params_b: must be less"},
		{ModelsFile, "id,name,total_params_b,layers,experts_per_token\nm,M,30,48,8\n", "experts: is needed with"},
		{ModelsFile, "id,name,total_params_b,active_params_b,layers,experts,experts_per_token,expert_params_b\nm,M,30,3,48,128,8,2.9\n", "expert_params_b: does not account"},
		{ModelsFile, "id,name,total_params_b,layers,attention_heads,kv_heads\nm,M,8,32,8,32\n", "kv_heads: is more"},
		{DevicesFile, "id,name,kind,bandwidth_gb_s,vendor\na,A,gpu,5,NVIDA\n", `hardware.csv:2: error: vendor: "NVIDA" is no known vendor`},
	} {
		if _, err := loadFile(c.path, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestADescribedDeviceBorrowsItsArchitectureButNotItsRuns(t *testing.T) {
	like := builtin(t).Device("rtx-4070")
	d, problems := DescribeDevice(like, Facts{"fp16_dense_tflops": "29"})
	if problems != nil || d.ID != "" || d.Family != like.Family || d.VectorTFLOPS != like.VectorTFLOPS/2 || like.TFLOPS != 58 {
		t.Errorf("got %+v, %v", d, problems)
	}
	if _, problems := DescribeDevice(nil, Facts{"id": "rtx-4090", "bandwidth_gb_s": "NaN"}); len(problems) != 2 {
		t.Errorf("got %v", problems)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("id,name,aliases,kind,bandwidth_gb_s,other_memory_gb\na,A 1,b|c,gpu,5,8|16\n", "A 1 (16 GB)")
	f.Add("id,name,total_params_b,layers,experts\nm,M,8,32,0\n", "x/M-GGUF")
	f.Fuzz(func(t *testing.T, text, name string) {
		for _, path := range []string{DevicesFile, ModelsFile, QuantizationsFile} {
			c, err := loadFile(path, text)
			if err != nil {
				continue
			}
			for _, id := range c.NearDevices(name) {
				if d := c.Device(id); d != nil && d.ID != id {
					t.Errorf("%q finds %s", id, d.ID)
				}
			}
			if m := c.Model(name); m != nil && (m.Layers < 1 || m.ActiveParamsB <= 0) {
				t.Errorf("accepted %+v", m)
			}
		}
	})
}

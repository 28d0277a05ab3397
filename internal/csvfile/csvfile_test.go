package csvfile

import (
	"errors"
	"strings"
	"testing"
)

func TestSpreadsheetsReadAlike(t *testing.T) {
	for name, text := range map[string]string{
		"plain":           "device,decode_tps\nRTX 3090,1234.5\n",
		"semicolons":      "\ufeffDevice;Decode TPS;;\r\nRTX 3090;1.234,5;;\r\n;;;\r\n",
		"title and sep":   "sep=;\nMy runs;\n\ndevice;decode_tps\n RTX 3090 ;1\u00a0234,5",
		"tabs":            "note\tdevice\tdecode_tps\n\tRTX 3090\t1,234.5\n",
		"quoted":          `"device", "decode_tps"` + "\n" + `"RTX 3090", "1,234.50"`,
		"repeated header": "device,decode_tps\ndevice,decode_tps\nRTX 3090,1.2345E+03\n",
		"quote in a cell": "device,decode_tps,note\n\nRTX 3090,1234.5,14\" case\n",
	} {
		table, problems := Read([]byte(text), "device")
		if table == nil || len(table.Rows) != 1 {
			t.Errorf("%s: %v, %v", name, table, problems)
			continue
		}
		row := table.Rows[0]
		if value, _, err := row.Number("decode_tps"); row.Text("device") != "RTX 3090" || value != 1234.5 || err != nil {
			t.Errorf("%s: %q, %v, %v", name, row.Cells, value, err)
		}
	}
}

func TestThreeDigitsAfterAMarkNeedProof(t *testing.T) {
	for text, want := range map[string]float64{
		"a;b\n1,024;2,5":   1.024,
		"a;b\n1,024;2.5":   1024,
		"a;b\n1.024;2,5":   1024,
		"a,b\n1.024,2":     1.024,
		"a;b\n0,024;2":     0.024,
		"a;b\n1,024;2":     0,
		"a;b\n1.024;2":     0,
		"a,b\n\"1,024\",2": 0,
	} {
		table, _ := Read([]byte(text), "a")
		if got, _, err := table.Rows[0].Number("a"); got != want || errors.Is(err, ErrAmbiguous) != (want == 0) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestNonsenseIsNoNumber(t *testing.T) {
	for _, cell := range []string{"NaN", "Inf", "1e999", "0x10", "12 ms", "1,2,3", "-", "1_000"} {
		table, _ := Read([]byte("a;b\n"+cell+";1"), "a")
		if got, _, err := table.Rows[0].Number("a"); err == nil {
			t.Errorf("%q read as %v", cell, got)
		}
	}
}

func TestRowsKeepTheirLines(t *testing.T) {
	table, _ := Read([]byte("title\na,b\n\"two\nlines\",1\n\nx,1,5\n"), "a", "b")
	if first, second := table.Rows[0], table.Rows[1]; first.Line != 3 || second.Line != 6 || first.Err != nil || second.Err == nil {
		t.Errorf("%+v", table.Rows)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"devcie,model\n1,2":          `if "devcie" is that column`,
		"device,model,Model\n1,2,3":  "two columns",
		"device,model\n\"1,2\n3,4\n": "t.csv:2: error: a quoted cell",
		"":                           "no header row",
		"PK\x03\x04":                 "save the sheet as CSV",
	} {
		if _, problems := Read([]byte(text), "device", "model"); len(problems) != 1 || !strings.Contains(problems[0].In("t.csv"), want) {
			t.Errorf("%q: %v", text, problems)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("title\na;b\n\"x\"\"\";1.024,5\n1\",2"))
	f.Fuzz(func(t *testing.T, data []byte) {
		table, problems := Read(data, "a")
		if (table == nil) == (len(problems) == 0) {
			t.Fatalf("%v with %v", table, problems)
		}
		for i := 0; table != nil && i < len(table.Rows); i++ {
			_, _, _ = table.Rows[i].Number("a")
		}
	})
}

func TestARowIsAppendedAsTheFileWritesItsOwn(t *testing.T) {
	for before, want := range map[string]string{
		"id,size\na,1.5\n":           "id,size\na,1.5\n\"b,c\",7.615\n",
		"Models\r\nSize;ID\r\n1,5;a": "Models\r\nSize;ID\r\n1,5;a\r\n7,615;b,c\r\n",
		"id;note;size\na;;1\n":       "id;note;size\na;;1\nb,c;;7.6150\n",
	} {
		table, _ := Read([]byte(before), "id", "size")
		if got, err := table.Append([]byte(before), map[string]any{"id": "b,c", "size": 7.615}); string(got) != want {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

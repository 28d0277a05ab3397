package draft

import (
	"os"
	"path/filepath"
	"testing"

	"speedsheet/internal/importer"
	"speedsheet/internal/testkit"
)

func TestOnlyAMisreadRunIsImportedAgain(t *testing.T) {
	site := filepath.Join(testkit.Root(t), "internal", "audit", "testdata", "first-release")
	for signer, wantStored := range map[string]bool{"offload": false, "coarse-label": false, "batched": true, "new-columns": true} {
		output, err := os.ReadFile(testkit.Glob(t, site, "runs", signer, "evidence", "*")[0])
		if err != nil {
			t.Fatal(err)
		}
		imported, err := importer.Read(output)
		if err != nil {
			t.Fatal(err)
		}
		folder, err := OpenFolder(site, signer, nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, stored := folder.Find(From("output", imported)[0]); stored != wantStored {
			t.Errorf("%s: found %t, want %t", signer, stored, wantStored)
		}
	}
}

package webtest

import (
	"bytes"
	"encoding/base64"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"speedsheet/internal/run"
	"speedsheet/internal/testkit"
	"speedsheet/internal/testkit/audittest"
	"speedsheet/internal/testkit/browsertest"
	"speedsheet/internal/trust"
)

// typedRun uses the spellings that TOML and the run format allow.
const typedRun = "\ufeff# typed by hand\r\n" + `format = 1
signer = ' LAB '
date = 2026-01-15T10:00:00Z
notes = """
Two "quoted" lines, \
   with [[result]] and decode_tps = 999 inside.""""
model.name = "Llama\u00203.1  8B"
model."quantization" = '''Q4_K_M'''
hardware = { device = "RTX 3090", count = 1 }
result = [
  { prompt_tokens = 1_024, output_tokens = 127.55, concurrency = 0x2, statistic = "P50", decode_tps = "112.5", prefill_tps = 4.0155e3, decode_stddev = 0.125 }, # one
  { prompt_tokens = 0, output_tokens = 128, context_depth = 32768, concurrency = 1, statistic = 'p99.90', itl_ms = +12.25, ttft_ms = "n/a" },
]
[runtime]
name = "llama.cpp"
version = 9222
[ evidence ]
kind = "reported"`

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func saveFile(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, name)
}

func pressCheck(p *browsertest.Page) {
	p.Click("#check-button")
	p.Wait(`document.querySelector("#check-outcome p") !== null`)
}

func TestRunPageChecksItself(t *testing.T) {
	s := audittest.New(t)
	id, typed := s.Add("a", audittest.Sample("lab", 135)), s.AddBytes("lab", "typed", []byte(typedRun))
	stranger := s.Key("other")
	built := buildSite(t, s.Dir())
	browsertest.BothWays(t, built, func(t *testing.T, site string) {
		for _, id := range []string{id, typed} {
			p := browsertest.Open(t, site, "runs/"+id+".html")
			pressCheck(p)
			p.WantText("#check-outcome", "Passed", id, s.Key("lab").Public.Fingerprint)
		}
	})

	page, signed := string(readFile(t, built, "runs", id+".html")), s.Files["runs/lab/a.toml"].Data
	encode := base64.StdEncoding.EncodeToString
	p := browsertest.New(t, browsertest.Disk(built))
	for name, c := range map[string]struct{ old, new, says string }{
		"figure":       {">135<", ">185<", "result[1].decode_tps: the page shows 185, but 135 was signed"},
		"length":       {`prompt_tokens">512<`, `prompt_tokens">8,192<`, "the page shows 8,192, but 512 was signed"},
		"device":       {`hardware.device">RTX 3090`, `hardware.device">RTX 3060`, "hardware.device"},
		"unmarked":     {`data-field="result[1].decode_tps"`, "", "135 was signed, but the page does not show it"},
		"digit beside": {"135</b>", "135</b>0", "which was not signed"},
		"bytes":        {encode(signed), encode(bytes.Replace(signed, []byte("135"), []byte("185"), 1)), "changed after signing"},
		"key":          {s.Key("lab").Public.Base64, stranger.Public.Base64, "not made over these bytes"},
		"damaged":      {encode(signed), "!", "damaged"},
	} {
		if !strings.Contains(page, c.old) {
			t.Fatalf("%s: the page lacks %q", name, c.old)
		}
		file := "runs/" + strings.ReplaceAll(name, " ", "-") + ".html"
		saveFile(t, built, file, []byte(strings.Replace(page, c.old, c.new, 1)))
		p.Go(file)
		pressCheck(p)
		p.WantText("#check-outcome", "Failed", c.says)
	}
	saveFile(t, built, "runs/0123456789ab.html", []byte(page))
	p.Go("runs/0123456789ab.html")
	pressCheck(p)
	p.WantText("#check-outcome", "Failed", "address of run 0123456789ab")
}

func TestDecodeTotalSignedAsTheAggregateIsShownAsWhatItIs(t *testing.T) {
	root := audittest.New(t).Dir()
	if err := os.CopyFS(root, os.DirFS(filepath.Join(testkit.Root(t), "internal", "audit", "testdata", "first-release"))); err != nil {
		t.Fatal(err)
	}
	built := buildSite(t, root)
	p := browsertest.New(t, browsertest.Disk(built))
	for _, signer := range []string{"batched", "batched-edited", "benchy", "mlx-batch"} {
		file := testkit.Glob(t, root, "runs", signer, "*.toml")[0]
		for _, open := range []func(){
			func() {
				p.Go("runs/" + run.ID(readFile(t, file)) + ".html")
				pressCheck(p)
				p.WantText("#check-outcome", "Passed")
			},
			func() {
				p.Go("verify/index.html")
				p.Upload("#files", file, file+run.BundleSuffix)
				p.Wait(`document.querySelector("#outcome table") !== null`)
			},
		} {
			open()
			if heads := strings.Join(p.Texts("table.results th, #outcome td"), " "); !strings.Contains(heads, "Decode total") || strings.Contains(heads, "Aggregate") {
				t.Errorf("%s, %s: the columns are %s", signer, p.Path(), heads)
			}
		}
	}
}

// The script's reading and rounding must agree with Go's on every real run.
func TestEveryShippedRunPagePassesItsCheck(t *testing.T) {
	paths := testkit.Glob(t, shippedSite(t), "runs", "*.html")
	embedded := regexp.MustCompile(`data-key="([^"]*)" data-run="([^"]*)" data-bundle="([^"]*)"`)
	marked := regexp.MustCompile(`data-field="([^"]*)"[^>]*>([^<]*)`)
	var pages [][]any
	for _, path := range paths {
		page := string(readFile(t, path))
		var shown [][]string
		for _, mark := range marked.FindAllStringSubmatch(page, -1) {
			shown = append(shown, []string{mark[1], html.UnescapeString(mark[2])})
		}
		if parts := embedded.FindStringSubmatch(page); parts != nil {
			pages = append(pages, []any{parts[1], parts[2], parts[3], shown})
		}
	}
	p := openShipped(t, "verify/index.html")
	expose(t, p, "Signature", "verify/signature.js")
	expose(t, p, "SignedRun", "verify/signed-run.js")
	faults := browsertest.Eval[[]string](p, `async (pages) => {
		const faults = [];
		for (const [key, run, bundle, shown] of pages) {
			const bytes = Signature.fromBase64(run);
			const { verdict } = await Signature.check(bytes, atob(bundle), ["-----BEGIN PUBLIC KEY-----" + key]);
			faults.push(...(verdict === "valid" ? SignedRun.differences(SignedRun.read(bytes), shown) : [verdict]));
		}
		return faults;
	}`, pages)
	if len(pages) == 0 || len(faults) > 0 {
		t.Errorf("%d pages, with the faults %q", len(pages), faults)
	}
}

func TestVerifyPageJudgesFiles(t *testing.T) {
	s := audittest.New(t)
	s.Add("a", audittest.Sample("lab", 135))
	s.Add("b", audittest.Sample("robbed", 130))
	s.Revoke("robbed", "<b>Stolen.</b>")
	withdrawn := s.Add("c", audittest.Sample("lab", 120))
	s.Withdraw("lab", withdrawn, "", "A mistake.")
	built, dir := buildSite(t, s.Dir()), t.TempDir()

	outsider, _ := trust.GenerateKey()
	signed := s.Files["runs/lab/a.toml"].Data
	foreign, _ := outsider.Sign(signed)
	file := func(name string, data []byte) string { return saveFile(t, dir, name, data) }
	pair := func(path string) []string {
		name := filepath.Base(path)
		return []string{file(name, s.Files[path].Data), file(name+".sigstore (1).json", s.Files[path+run.BundleSuffix].Data)}
	}
	good, foreignBundle := pair("runs/lab/a.toml"), file("foreign.json", foreign)
	bundleWith := func(name, old, new string) string {
		return file(name, bytes.Replace(readFile(t, good[1]), []byte(old), []byte(new), 1))
	}
	note := pair("runs/lab/corrections/" + withdrawn + ".toml")
	cases := []struct {
		files []string
		says  []string
	}{
		{good, []string{"Passed", run.ID(signed), "this site lists for lab", "4,000", "135"}},
		{good[:1], []string{"add its bundle"}},
		{good[1:], []string{"Add the run’s file"}},
		{[]string{file("edited.toml", bytes.Replace(signed, []byte("135"), []byte("185"), 1)), good[1]}, []string{"Failed", "changed after signing"}},
		{[]string{good[0], foreignBundle}, []string{"Failed", "not signed with a key that this site lists"}},
		{[]string{good[0], foreignBundle, file("key.pub", []byte(outsider.Public.PEM))}, []string{"Passed", "a key that you gave"}},
		{append(good, file("robbed.toml", s.Files[trust.SignerPath("robbed")].Data)), []string{"Failed", "not signed with a key that you gave"}},
		{pair("runs/robbed/b.toml"), []string{"Failed", "revoked: <b>Stolen.</b>"}},
		{note, []string{"Correction note", "Passed", "withdraws run " + withdrawn + ": A mistake.", "lists that run as withdrawn"}},
		{[]string{file("note.toml", bytes.Replace(readFile(t, note[0]), []byte("mistake"), []byte("lie"), 1)), note[1]}, []string{"Failed", "changed after signing"}},
		{pair("runs/lab/c.toml"), []string{"Passed", "lists the run as withdrawn: A mistake."}},
		{[]string{good[0], good[1], file("copy.toml", bytes.Replace(signed, []byte("135"), []byte("185"), 1))}, []string{"Failed", "differs from a.toml", "Passed"}},
		{[]string{good[0], bundleWith("keyless.json", `"publicKey":{"hint"`, `"certificate":{"rawBytes"`)}, []string{"Not checked", "command line"}},
		{[]string{good[0], bundleWith("cut.json", "}}\n", "")}, []string{"Failed", "cut short"}},
		{[]string{file("deep.toml", []byte("a = "+strings.Repeat("[", 100_000)))}, []string{"Failed", "not TOML: line 1"}},
	}
	browsertest.BothWays(t, built, func(t *testing.T, site string) {
		p := browsertest.Open(t, site, "verify/index.html")
		p.WantText("main", "convenience")
		for _, c := range cases {
			p.Upload("#files", c.files...)
			p.Wait(`document.querySelector("#outcome p") !== null`)
			p.WantText("#outcome", c.says...)
			p.Click("#clear")
			p.Wait(`document.querySelector("#outcome p") === null`)
		}
		// Dropped one by one, the files add up.
		for _, path := range good {
			p.Do(`(name, text) => {
				const dataTransfer = new DataTransfer();
				dataTransfer.items.add(new File([text], name));
				document.querySelector("#drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
			}`, filepath.Base(path), string(readFile(t, path)))
		}
		p.Wait(`document.querySelector("#outcome .good") !== null`)
		wantOnScreen(t, p, "#outcome")
	})
}

func TestRunPageCommandsWorkAsPrinted(t *testing.T) {
	s := audittest.New(t)
	id := s.Add("a", audittest.Sample("lab", 135))
	built := buildSite(t, s.Dir())
	p := browsertest.Open(t, browsertest.Disk(built), "runs/"+id+".html")
	downloads := browsertest.Eval[[]string](p, `[...document.querySelector("#with-cosign").previousElementSibling.querySelectorAll("a")].map((a) => a.getAttribute("href"))`)
	for _, tool := range []string{"cosign", "openssl"} {
		t.Run(tool, func(t *testing.T) {
			testkit.Program(t, tool)
			for _, spoil := range []struct {
				name string
				data []byte
			}{
				{"nothing", nil},
				{id + ".toml", run.Encode(audittest.Sample("lab", 185))},
				{s.Key("lab").Public.FileName, []byte(s.Key("other").Public.PEM)},
			} {
				dir := t.TempDir()
				for _, name := range downloads {
					saveFile(t, dir, name, readFile(t, built, "runs", name))
				}
				saveFile(t, dir, spoil.name, spoil.data)
				shell := exec.Command("sh", "-c", p.Text("#with-"+tool+" code"))
				shell.Dir = dir
				if out, err := shell.CombinedOutput(); (err == nil && bytes.Contains(out, []byte("Verified OK"))) != (spoil.data == nil) {
					t.Errorf("with %s changed: %v\n%s", spoil.name, err, out)
				}
			}
		})
	}
}

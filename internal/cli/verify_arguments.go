package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"speedsheet/internal/audit"
	"speedsheet/internal/catalog"
	"speedsheet/internal/files"
	"speedsheet/internal/run"
	"speedsheet/internal/trust"
)

var runIDPattern = regexp.MustCompile(`^(?i:[0-9a-f]{12})$`)

// namedRuns is a command's arguments, sorted by what they name.
type namedRuns struct {
	inSite    audit.Options
	downloads []string // runs outside the site's runs/
	extras    []string // their bundles and evidence
	hasFolder bool
}

// sortArguments reads paths from the current folder or else from the site's. With
// asDownloads, even the site's own files are taken as downloads.
func sortArguments(site siteFolder, args []string, asDownloads bool) (named namedRuns, err error) {
	for _, arg := range args {
		within, inSite := site.locate(arg)
		info, statErr := os.Lstat(arg)
		if statErr != nil {
			within = path.Clean(filepath.ToSlash(arg))
			if info, err = fs.Lstat(site.files, within); err == nil && (site.dir != "" || !asDownloads) {
				arg, inSite, statErr = filepath.Join(site.dir, within), true, nil
			}
		}
		top, _, _ := strings.Cut(within, "/")
		switch {
		case statErr != nil && runIDPattern.MatchString(arg) && !asDownloads:
			named.inSite.IDs = append(named.inSite.IDs, strings.ToLower(arg))
		case statErr != nil && runIDPattern.MatchString(arg):
			return named, usagef("--trust and --public-key judge files; name %s.toml where you saved it", arg)
		case statErr != nil:
			return named, fmt.Errorf("%s: %w; name a run's file, a folder or a run id of 12 hex digits", arg, files.Cause(statErr))
		case inSite && !asDownloads && (top == "." || top == audit.RunsDir || top == "trust"):
			named.inSite.Paths = append(named.inSite.Paths, within)
			named.hasFolder = named.hasFolder || info.IsDir()
		default:
			if err := named.addDownload(arg); err != nil {
				return named, err
			}
		}
	}
	if len(named.extras) > 0 && len(named.downloads) == 0 {
		return named, fmt.Errorf("%s is not a run: a run's file name ends in .toml", named.extras[0])
	}
	return named, nil
}

func (n *namedRuns) addDownload(arg string) error {
	signed := strings.TrimSuffix(arg, run.BundleSuffix)
	info, err := os.Stat(signed)
	switch {
	case err == nil && info.IsDir():
		return n.addDownloadFolder(arg)
	case err != nil || !strings.HasSuffix(signed, ".toml") && !fileExists(signed+run.BundleSuffix):
		n.extras = append(n.extras, arg)
	case !slices.Contains(n.downloads, signed):
		n.downloads = append(n.downloads, signed)
	}
	return nil
}

// addDownloadFolder takes the runs of a folder, or of the built site that it is.
func (n *namedRuns) addDownloadFolder(dir string) error {
	n.hasFolder = true
	before := len(n.downloads)
	for _, folder := range []string{filepath.Join(dir, audit.RunsDir), dir} {
		entries, _ := os.ReadDir(folder) // finding no run is reported below
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".toml") {
				n.downloads = append(n.downloads, filepath.Join(folder, entry.Name()))
			}
		}
		if len(n.downloads) > before {
			return nil
		}
	}
	return fmt.Errorf("%s holds no run; if it is another site's folder, give it as --root", dir)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (a *app) checkDownloads(site siteFolder, named namedRuns, flags verifyFlags) (*audit.Report, error) {
	by, err := a.authority(site, flags)
	if err != nil {
		return nil, err
	}
	cat, err := catalog.Load(site.files)
	if err != nil {
		return nil, err
	}
	return audit.CheckDownloads(asDownloads(named.downloads), asDownloads(named.extras), by, cat), nil
}

func asDownloads(paths []string) []audit.Download {
	downloads := make([]audit.Download, len(paths))
	for i, name := range paths {
		absolute, _ := filepath.Abs(name) // it has been found already
		above := filepath.Dir(filepath.Dir(absolute))
		within, _ := filepath.Rel(above, absolute)
		downloads[i] = audit.Download{Name: filepath.ToSlash(name), Files: os.DirFS(above), Path: filepath.ToSlash(within)}
	}
	return downloads
}

func (a *app) authority(site siteFolder, flags verifyFlags) (audit.Authority, error) {
	if flags.publicKey != "" {
		text, err := readKeyFile(flags.publicKey)
		if err != nil {
			return audit.Authority{}, err
		}
		key, err := trust.ParsePublicKey(string(text))
		if err != nil {
			return audit.Authority{}, fmt.Errorf("%s: %w", flags.publicKey, err)
		}
		return audit.Authority{Key: key}, nil
	}
	if flags.trust == "" {
		a.notef("Judging files from outside runs/ by this site's signers; --trust or --public-key names others.")
		return trustFolder(site.files)
	}
	if info, err := os.Stat(flags.trust); err != nil || !info.IsDir() {
		return audit.Authority{}, fmt.Errorf("--trust %s is not a folder; give a site's trust folder, or the folder that holds the signer's file", flags.trust)
	}
	return trustFolder(os.DirFS(flags.trust))
}

// trustFolder takes a site, its trust/, or any folder of signers' files.
func trustFolder(files fs.FS) (by audit.Authority, err error) {
	for _, dir := range []string{"trust", "signers"} {
		if root := path.Base(trust.RootPath); by.Root == nil {
			if by.Root, err = fs.ReadFile(files, root); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return by, err
			}
		}
		if info, err := fs.Stat(files, dir); err == nil && info.IsDir() {
			if files, err = fs.Sub(files, dir); err != nil {
				return by, err
			}
		}
	}
	by.Folder = files
	return by, nil
}

package share

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"speedsheet/internal/files"
	"speedsheet/internal/trust"
)

// profile is what the user's config folder remembers, beside the key.
type profile struct {
	Repository string `json:"repository"`
	Signer     string `json:"signer"`

	dir    string
	newKey *trust.PrivateKey // not yet on disk
}

func loadProfile() (*profile, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("there is no config folder to keep a key in: %w", err)
	}
	p := &profile{dir: filepath.Join(dir, "speedsheet")}
	return p, readJSON(p.path(), p)
}

func (p *profile) path() string    { return filepath.Join(p.dir, "share.json") }
func (p *profile) keyPath() string { return filepath.Join(p.dir, "share.key") }

// key returns the user's key, or a new one that save will write. Its password is
// empty: like an SSH key, it is guarded by its file's permissions.
func (p *profile) key() (*trust.PrivateKey, error) {
	data, err := os.ReadFile(p.keyPath())
	if errors.Is(err, fs.ErrNotExist) {
		p.newKey, err = trust.GenerateKey()
		return p.newKey, err
	}
	var locked trust.LockedKey
	var key *trust.PrivateKey
	if err == nil {
		locked, err = trust.ParseKeyFile(data)
	}
	if err == nil {
		key, err = locked.Unlock(nil)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the key %s: %w; give a key that has a password with --key", p.keyPath(), files.Cause(err))
	}
	return key, nil
}

func (p *profile) save(repository, signer string, notef func(string, ...any)) error {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	if p.newKey != nil {
		data, err := p.newKey.KeyFile(nil)
		if err == nil {
			err = files.Create(p.keyPath(), data, 0o600)
		}
		if err != nil {
			return err
		}
		notef("Made your key, %s, which only you can read. Keep a copy: later runs and corrections need it.", p.keyPath())
	}
	p.Repository, p.Signer = repository, signer
	return writeJSON(p.path(), p)
}

// readJSON leaves v alone if there is no such file.
func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w; mend it, or delete it", path, files.Cause(err))
	}
	return nil
}

// writeJSON leaves out the token of any address.
func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return files.Replace(path, []byte(shown(string(data))+"\n"), 0o600)
}

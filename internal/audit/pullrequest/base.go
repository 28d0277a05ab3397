// Package pullrequest judges what a change does to a site, given the gate's
// report on the changed site and the commit that it started from. New runs and
// newcomers pass; whatever rewrites the record, or changes who may sign for
// whom, needs a maintainer. It asks git only for committed objects and compares
// them with the bytes that the gate read, so no filter, attribute or index
// entry in a stranger's branch has a say.
package pullrequest

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // git names objects by it
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Base is a site's runs/ and trust/ at the commit that a change started from.
type Base struct {
	Commit string
	Prefix string // the site's folder within the repository, with a last slash, or empty

	dir   string
	blobs map[string]string // path to object name
}

// ReadBase finds where the checkout in dir branched from ref, so that what has
// been merged since does not look deleted.
func ReadBase(dir, ref string) (*Base, error) {
	b := &Base{dir: dir, blobs: map[string]string{}}
	prefix, err := b.git("rev-parse", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("--base needs the site to be in a git repository: %w", err)
	}
	b.Prefix = strings.TrimSuffix(string(prefix), "\n")
	tip, err := b.git("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git knows no commit %q here; fetch it first, in a workflow with fetch-depth: 0", ref)
	}
	b.Commit = strings.TrimSpace(string(tip))
	// A shallow clone may lack the fork. The tip is then the stricter base.
	if fork, err := b.git("merge-base", b.Commit, "HEAD"); err == nil {
		b.Commit = strings.TrimSpace(string(fork))
	}
	tree, err := b.git("ls-tree", "-r", "-z", b.Commit, "--", "runs", "trust")
	if err != nil {
		return nil, err
	}
	for record := range strings.SplitSeq(string(tree), "\x00") {
		about, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" {
			b.blobs[path] = fields[2]
		}
	}
	return b, nil
}

func (b *Base) has(path string) bool { return b.blobs[path] != "" }

// holds reports whether the base has exactly data at path.
func (b *Base) holds(path string, data []byte) bool {
	object := b.blobs[path]
	hash := sha256.New()
	if len(object) == 2*sha1.Size {
		hash = sha1.New() //nolint:gosec // as above
	}
	fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil)) == object
}

func (b *Base) read(path string) ([]byte, error) { return b.git("cat-file", "blob", b.blobs[path]) }

func (b *Base) git(args ...string) ([]byte, error) { return b.gitWith("", args...) }

func (b *Base) gitWith(input string, args ...string) ([]byte, error) {
	command := exec.Command("git", append([]string{"--no-replace-objects", "-C", b.dir}, args...)...)
	command.Stdin = strings.NewReader(input)
	out, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(failed.Stderr))
	}
	return out, err
}

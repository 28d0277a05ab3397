package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"speedsheet/internal/audit"
	"speedsheet/internal/files"
	"speedsheet/internal/problem"
	"speedsheet/internal/trust"
)

type keygenFlags struct {
	signer, key, name string
	maintainer        bool
}

func (a *app) keygenCommand() *cobra.Command {
	var flags keygenFlags
	command := &cobra.Command{
		Use:   "keygen --signer ID --key FILE",
		Short: "Make a signing key, and list it under trust/signers/",
		Long: `Make an encrypted ECDSA P-256 key in cosign's format, and list its public half
in trust/signers/ID.toml. For a signer that exists, the key is added to the others.

The key file must lie outside the site, and is never overwritten. Its password
comes from SPEEDSHEET_PASSWORD, COSIGN_PASSWORD or a prompt. If the file holds a
key that no signer lists, as a killed keygen leaves it, that key is listed.`,
		Example: `  speedsheet keygen --signer my-lab --key ~/my-lab.key --name "My Lab"
  speedsheet keygen --signer editors --key ~/editors.key --maintainer`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.keygen(flags) },
	}
	command.Flags().StringVar(&flags.signer, "signer", "", "the signer's `id`: lower-case letters, digits and hyphens")
	command.Flags().StringVar(&flags.key, "key", "", "the `file` to write the private key to")
	command.Flags().StringVar(&flags.name, "name", "", "a new signer's `name` on the site (default: the id)")
	command.Flags().BoolVar(&flags.maintainer, "maintainer", false, "let a new signer withdraw anybody's run")
	return command
}

func (a *app) keygen(flags keygenFlags) error {
	if flags.signer == "" || flags.key == "" {
		return usagef("give both --signer and --key")
	}
	if err := trust.CheckSignerID(flags.signer); err != nil {
		return usageError{err}
	}
	site, err := a.writableSite()
	if err != nil {
		return err
	}
	if _, inside := site.locate(flags.key); inside {
		return fmt.Errorf("%s is inside the site, from where it could be committed or published; give --key a file outside %s", flags.key, site.dir)
	}
	if _, err := os.Lstat(flags.key); err == nil {
		return a.finishKeygen(site, flags)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: %w", flags.key, files.Cause(err))
	}
	key, err := trust.GenerateKey()
	if err != nil {
		return err
	}
	// Whatever can be refused is refused before the password is asked for.
	if _, _, err := signerFileWith(site, key.Public, flags); err != nil {
		return err
	}
	password, err := a.newPassword()
	if err != nil {
		return err
	}
	keyFile, err := key.KeyFile(password)
	if err != nil {
		return err
	}
	// The key comes first: a listed key that nobody holds would be worse than a
	// held key that is not listed.
	if err := os.MkdirAll(filepath.Dir(flags.key), 0o700); err != nil {
		return err
	}
	if err := files.Create(flags.key, keyFile, 0o600); err != nil {
		return err
	}
	existed, err := listKey(site, key.Public, flags)
	if err != nil {
		return errors.Join(err, os.Remove(flags.key))
	}

	fmt.Fprintln(a.stdout, trust.SignerPath(flags.signer))
	a.notef("Wrote the private key to %s. Keep it secret, and keep a copy.", flags.key)
	if len(password) == 0 {
		a.notef("Its password is empty: anybody who can read the file can sign as you.")
	}
	if existed {
		a.notef("Added it to the existing signer %s. In a pull request, a maintainer must accept that.", flags.signer)
	}
	return nil
}

// finishKeygen lists a key that a killed keygen wrote. The password shows that it is the user's.
func (a *app) finishKeygen(site siteFolder, flags keygenFlags) error {
	exists := fmt.Errorf("%s already exists, and a key is never overwritten; give --key another name", flags.key)
	if info, err := os.Stat(flags.key); err != nil || !info.Mode().IsRegular() {
		return exists
	}
	key, err := a.unlockKey(flags.key)
	if err != nil {
		return errors.Join(exists, err)
	}
	signerFiles, _ := fs.Glob(site.files, trust.SignerPath("*")) // the pattern is sound
	for _, file := range signerFiles {
		signer, _, err := audit.ReadSigner(site.files, strings.TrimSuffix(path.Base(file), ".toml"))
		if err != nil || signer != nil && signer.Credential(key.Public) != nil {
			return errors.Join(exists, err)
		}
	}
	if _, err := listKey(site, key.Public, flags); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, trust.SignerPath(flags.signer))
	a.notef("%s held a key that was not listed. It is unchanged, and is now a key of %s.", flags.key, flags.signer)
	return nil
}

// listKey adds a key to its signer's file, under a lock so that of two keys made
// at once neither is lost.
func listKey(site siteFolder, key *trust.PublicKey, flags keygenFlags) (existed bool, err error) {
	lock := flock.New(filepath.Join(site.dir, "content", "site.toml"), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return false, err
	}
	defer func() { _ = lock.Unlock() }() // the lock ends with the process anyway
	file, existed, err := signerFileWith(site, key, flags)
	if err != nil {
		return false, err
	}
	return existed, files.Replace(filepath.Join(site.dir, trust.SignerPath(flags.signer)), file, 0o644)
}

// signerFileWith returns what the signer's file will hold.
func signerFileWith(site siteFolder, key *trust.PublicKey, flags keygenFlags) (file []byte, existed bool, err error) {
	path := trust.SignerPath(flags.signer)
	signer, file, err := audit.ReadSigner(site.files, flags.signer)
	switch {
	case err != nil:
		return nil, false, err
	case signer == nil:
		file = trust.NewSignerFile(cmp.Or(flags.name, flags.signer), flags.maintainer)
	case flags.maintainer && !signer.Maintainer, flags.name != "" && flags.name != signer.Name:
		return nil, true, fmt.Errorf("the signer %s exists, and --name and --maintainer are for a new one; choose another id, or edit %s", signer.ID, path)
	}
	file = trust.AppendKey(file, key)
	_, problems := trust.ParseSigner(flags.signer, file)
	return file, signer != nil, problem.AsError(path, problems)
}

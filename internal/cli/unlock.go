package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"speedsheet/internal/audit"
	"speedsheet/internal/files"
	"speedsheet/internal/problem"
	"speedsheet/internal/trust"
)

const (
	maxKeyFileBytes  = 64 << 10
	passwordAttempts = 3
)

// passwordVariables are read in this order. One that is set but empty gives the
// empty password, as it does for cosign.
var passwordVariables = []string{"SPEEDSHEET_PASSWORD", "COSIGN_PASSWORD"}

// signingKey unlocks a key and checks that the site takes it as that signer's.
func (a *app) signingKey(site siteFolder, signerID, path string) (*trust.PrivateKey, error) {
	signer, err := listedSigner(site, signerID)
	if err != nil {
		return nil, err
	}
	key, err := a.unlockKey(path)
	if err != nil {
		return nil, err
	}
	return key, checkKeyIsSigners(key, path, signer)
}

func listedSigner(site siteFolder, id string) (*trust.Signer, error) {
	signer, _, err := audit.ReadSigner(site.files, id)
	if err == nil && signer == nil {
		err = fmt.Errorf("the site has no signer %q; 'speedsheet keygen --signer ID --key FILE' adds one", id)
	}
	return signer, err
}

func checkKeyIsSigners(key *trust.PrivateKey, path string, signer *trust.Signer) error {
	switch credential := signer.Credential(key.Public); {
	case credential == nil:
		return fmt.Errorf("%s is not a key of the signer %s; use a key listed in %s", path, signer.ID, trust.SignerPath(signer.ID))
	case credential.Revoked != "":
		return fmt.Errorf("%s was revoked (%s); 'speedsheet keygen' adds a new key", path, problem.Plain(credential.Revoked))
	}
	return nil
}

// unlockKey reads a key file and decrypts it, with a password from the
// environment or the terminal.
func (a *app) unlockKey(path string) (*trust.PrivateKey, error) {
	data, err := readKeyFile(path)
	if err != nil {
		return nil, err
	}
	locked, err := trust.ParseKeyFile(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if password, variable := passwordFromEnvironment(); variable != "" {
		key, err := locked.Unlock(password)
		if err != nil {
			return nil, fmt.Errorf("cannot unlock %s with the password in %s: %w", path, variable, err)
		}
		return key, nil
	}
	for attempt := 1; ; attempt++ {
		password, err := a.askPassword("Password for the key: ")
		if err != nil {
			return nil, err
		}
		key, err := locked.Unlock(password)
		if err == nil {
			return key, nil
		}
		if !errors.Is(err, trust.ErrPassword) || attempt == passwordAttempts {
			return nil, fmt.Errorf("cannot unlock %s: %w", path, err)
		}
		a.notef("Wrong password.")
	}
}

// readKeyFile also reads a pipe, so that a key need never touch a disk.
func readKeyFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key %s: %w", path, files.Cause(err))
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxKeyFileBytes))
	if err != nil {
		return nil, fmt.Errorf("cannot read the key %s: %w", path, files.Cause(err))
	}
	return data, nil
}

// newPassword gets the password for a new key.
func (a *app) newPassword() ([]byte, error) {
	if password, variable := passwordFromEnvironment(); variable != "" {
		return password, nil
	}
	password, err := a.askPassword("Password for the new key: ")
	if err != nil {
		return nil, err
	}
	again, err := a.askPassword("The same again: ")
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(password, again) {
		return nil, errors.New("the two passwords differ; nothing was written")
	}
	return password, nil
}

func passwordFromEnvironment() (password []byte, variable string) {
	for _, name := range passwordVariables {
		value, set := os.LookupEnv(name)
		if value != "" {
			return []byte(value), name
		}
		if set {
			variable = name
		}
	}
	return nil, variable
}

func (a *app) askPassword(prompt string) ([]byte, error) {
	terminal := a.stdin
	if !isTerminal(terminal) {
		// Standard input may carry a benchmark's output while a person watches.
		controlling, err := os.Open("/dev/tty")
		if err != nil || !isTerminal(a.stderr) {
			return nil, errors.New("no terminal to ask for the key's password on; set SPEEDSHEET_PASSWORD")
		}
		defer controlling.Close()
		terminal = controlling
	}
	fmt.Fprint(a.stderr, prompt)
	defer fmt.Fprintln(a.stderr)
	return term.ReadPassword(int(terminal.Fd()))
}

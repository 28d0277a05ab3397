package trust

import (
	"encoding/base64"
	"path"
	"strings"
)

// JudgeFile names the file that the commands below judge by: the public key, or
// for a keyless signature the trusted root.
func (s *Signature) JudgeFile() string {
	if s.Key == nil {
		return path.Base(RootPath)
	}
	return s.Key.FileName
}

// CosignCommand returns the POSIX shell command by which cosign 3 checks the
// signature offline. Both forms give --trusted-root: without it, cosign fetches
// one, and takes a legacy bundle's own key in place of the one that it is given.
func (s *Signature) CosignCommand(file, bundleFile string) string {
	files := "--bundle " + shellWord(bundleFile) + " " + shellWord(file)
	if s.Key != nil {
		return "cosign trusted-root create | cosign verify-blob --trusted-root /dev/stdin --insecure-ignore-tlog --key " + s.JudgeFile() + " " + files
	}
	if s.timestamped {
		files = "--use-signed-timestamps " + files
	}
	return "cosign verify-blob --trusted-root " + s.JudgeFile() +
		" --certificate-identity=" + shellWord(s.Subject) + " --certificate-oidc-issuer=" + shellWord(s.Issuer) + " " + files
}

// OpenSSLCommand returns the command by which openssl checks a key signature.
func (s *Signature) OpenSSLCommand(file string) string {
	return "echo " + base64.StdEncoding.EncodeToString(s.der) +
		" | openssl base64 -d -A | openssl dgst -sha256 -signature /dev/stdin -verify " + s.JudgeFile() + " " + shellWord(file)
}

// shellWord quotes a stranger's text so that a shell reads it as one word. Every
// quote and backslash stands outside the quotes, where fish reads them as sh does.
func shellWord(text string) string {
	isSafe := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("._-/:@", r)
	}
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isSafe(r) }) {
		return text
	}
	return "'" + quoted.Replace(text) + "'"
}

var quoted = strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`)

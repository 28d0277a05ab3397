package config

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Slug turns any name into one that is safe in a path or an address. Names
// that differ only in case, spaces, hyphens and underscores share a slug, and
// its digest keeps all others apart, and apart from the catalog's ids.
func Slug(name string) string {
	folded := fold(name)
	return withDigest(folded, folded, 48)
}

func fold(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || unicode.Is(unicode.Dash, r)
	}), "-")
}

// withDigest returns the plain characters of readable, then a digest of identity.
func withDigest(readable, identity string, most int) string {
	plain := strings.Join(strings.FieldsFunc(strings.ToLower(readable), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
	sum := sha256.Sum256([]byte(identity))
	return strings.TrimLeft(strings.TrimRight(plain[:min(len(plain), most)], "-")+"-"+hex.EncodeToString(sum[:5]), "-")
}

// Package redact removes what is private from a log before it is published:
// home folders, host names and addresses, credentials, and logged prompts. It
// works by patterns, so it can miss; it keeps JSON valid and lines in place.
package redact

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// Mark stands where something was removed.
const Mark = "REDACTED"

// rule replaces the group of its pattern that is named x.
type rule struct {
	hints   []string // lower-case; the pattern is only tried near one of them
	pattern *regexp.Regexp
	with    string
	isHost  bool
	spares  func(found string) bool
}

const (
	quote      = `(?:\\?["'])`
	assigned   = quote + `?\s*[:=]\s*\[?\s*` + quote + `?`
	secret     = `(?P<x>[^\s"'\\,;&)\]}\[{]+)`
	host       = `(?P<x>\[[0-9a-f:]+\]|[a-z0-9][\w.-]*)`
	secretName = `(?:api[_-]?keys?|secret(?:_access)?(?:_key)?|passw(?:or)?d|credentials?|(?:hf|hub|auth|access|api|github|session)[_-]?token|\btoken|authorization)`
	user       = `[^/\\\s"',;:|)]+`
)

func newRule(with, pattern string, hints ...string) rule {
	return rule{hints: hints, pattern: regexp.MustCompile("(?i)" + pattern), with: with, spares: isEmptyValue}
}

func hostRule(pattern string, hints ...string) rule {
	r := newRule(Mark, pattern, hints...)
	r.isHost, r.spares = true, isPublicHost
	return r
}

var secretHints = []string{"key", "secret", "passw", "credential", `token"`, "token'", "token=", "token:", "authorization"}

var rules = []rule{
	newRule(Mark, `\b(?:prompt|generated text|output|text|response)\s*[:=]\s*'(?P<x>(?:[^'\\]|\\.)+)'`, ": '", "='"),
	newRule(Mark, `\b(?:prompt|generated text|output|text|response)\s*[:=]\s*"(?P<x>(?:[^"\\]|\\.)+)"`, `prompt: "`, `prompt="`, `text: "`, `text="`, `output: "`, `response: "`),
	newRule(Mark, `^\s*(?:generated text|generated|response|completion): (?P<x>.*[a-z].*)`, "generated", "response: ", "completion: "),

	newRule(Mark, `\b(?:bearer|authorization`+assigned+`(?:basic|token))\s+`+secret, "bearer", "authorization"),
	{hints: secretHints, with: Mark, spares: isPlaceholder, pattern: regexp.MustCompile(`(?i)` + secretName + `"\s*:\s*\[?\s*"(?P<x>(?:[^"\\]|\\.)+)"`)},
	newRule(Mark, secretName+assigned+secret, secretHints...),
	newRule(Mark, `(?:^|[^\w-])--(?:\w+[-_])*(?:api[_-]?key|secret|password|token)\s+`+quote+`?`+secret, "key ", "secret ", "password ", "token "),
	newRule(Mark, `\b(?P<x>(?:sk-|hf_|gsk_|nvapi-|xai-|gh[pousr]_|github_pat_|AIza|AKIA)[\w-]*[a-z0-9]{16}[\w-]*)`, "sk-", "hf_", "gsk_", "nvapi-", "xai-", "ghp_", "gho_", "ghs_", "github_pat_", "aiza", "akia"),
	newRule(Mark, `://(?P<x>[^/\s"'@]+)@`, "@"),

	hostRule(`\b(?:https?|wss?|tcp|grpc|ssh):(?:\\?/){2}(?:`+Mark+`@)?`+host, "://", `:\/\/`),
	hostRule(`(?:\b|_)(?:host|host_?name|node_?name|node|machine|addr|address|urls?|target|u)`+assigned+host+`(?:$|[:"'\\,;)/]|\s+(?:$|[^a-z0-9(\s]|\w+=))`, "host", "node", "machine", "addr", "url", "target", `"u"`),
	hostRule(`(?:--(?:host|hostname|url|base-url|target|rpc)|\s-u)[ =]`+quote+`?`+host, "--host", "--url", "--base-url", "--target", "--rpc", " -u "),
	hostRule(`\bhost `+host+`:\d`, "host "),
	hostRule(`\b(?:Linux|Darwin) `+host+` \d+\.\d+`, "linux ", "darwin "),
	hostRule(`^(?:[a-z]{3} [ \d]\d |\d{4}-\d\d-\d\dT)\d\d:\d\d:\d\d\S* `+host+` [\w.-]+\[\d+\]:`, "]:"),
	hostRule(`(?:^|[\s\[(<])(?P<x>[a-z_][\w.-]*@[a-z0-9][\w.-]*)(?::[~/]|:? +[~/]|[ :][^\s$#%]*\]? ?[$#%]|[>)]|\.[a-z]{2,}\b)`, "@"),
	hostRule(`\b(?P<x>[a-z0-9][\w.-]*\.(?:local|lan|internal|corp|localdomain|home\.arpa|ts\.net))(?:$|[^\w.(])`, ".local", ".lan", ".internal", ".corp", ".arpa", ".ts.net"),
	{hints: []string{"10.", "192.168.", "172.", "100."}, with: Mark, spares: isPublicHost,
		pattern: regexp.MustCompile(`(?:^|[^\w.+-])(?P<x>(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.\d{2,3})\.\d{1,3}\.\d{1,3})(?:$|[^\w.])`)},

	newRule("~", `(?P<x>[a-z]:[\\/]+Users[\\/]+(?:[^/\\"',;:|]+?\b|`+user+`))[\\/]`, `users\`, "users/"),
	newRule("~", `(?P<x>[a-z]:[\\/]+Users[\\/]+`+user+`)`, `users\`, "users/"),
	newRule("~", `(?P<x>(?:/[\w.-]+)*\\?/(?:homes?\d?|Users)\\?/`+user+`)`, "home", "users"),
	newRule("~", `(?:^|[^\w.~/-])(?P<x>/root)\b`, "/root"),
}

var (
	emptyValues = []string{"", "none", "null", "true", "false", "empty", "bearer", "basic", strings.ToLower(Mark)}
	publicHosts = []string{"localhost", "http", "https", "huggingface.co", "hf.co", "github.com", "ollama.com", "pytorch.org", "docs.vllm.ai"}
)

func isPlaceholder(found string) bool { return slices.Contains(emptyValues, strings.ToLower(found)) }

// isEmptyValue also spares numbers, as in "ms per token: 12.5".
func isEmptyValue(found string) bool {
	return isPlaceholder(found) || strings.Trim(found, "0123456789.-") == ""
}

func isPublicHost(found string) bool {
	if address, err := netip.ParseAddr(strings.Trim(found, "[]")); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return isEmptyValue(found) || slices.Contains(publicHosts, strings.ToLower(found))
}

// Text returns text without what is private, and the host names that it found
// and that are unlikely to be ordinary words.
func Text(text string) (redacted string, hosts []string) {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		isJSON := startsAsJSON.MatchString(line[:min(len(line), 300)])
		for _, piece := range pieces(line) {
			lower := strings.ToLower(piece)
			for i := range rules {
				if r := &rules[i]; slices.ContainsFunc(r.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
					piece = r.apply(piece, isJSON, &hosts)
				}
			}
			out.WriteString(piece)
		}
		if ended {
			out.WriteByte('\n')
		}
	}
	return out.String(), hosts
}

const maxHosts = 20

func (r *rule) apply(text string, isJSON bool, hosts *[]string) string {
	group := 2 * r.pattern.SubexpIndex("x")
	var out strings.Builder
	copied := 0
	quotes := quoteTracker{text: text}
	for _, match := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
		from, to := match[group], match[group+1]
		found := text[from:to]
		if r.spares(found) {
			continue
		}
		if isJSON {
			if from, to = quotes.withinString(from, to); from >= to {
				continue
			}
		}
		out.WriteString(text[copied:from])
		out.WriteString(r.with)
		copied = to
		name := found[strings.IndexByte(found, '@')+1:]
		if r.isHost && strings.ContainsAny(name, "0123456789.-") && len(*hosts) < maxHosts && !slices.Contains(*hosts, name) {
			*hosts = append(*hosts, name)
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Words removes each host name or home folder wherever it stands alone. Very short ones stay.
func Words(text string, words []string) string {
	for _, word := range words {
		if len(word) < 4 || isPublicHost(word) {
			continue
		}
		with := Mark
		if word[0] == '/' {
			with = "~"
		}
		parts := strings.Split(text, word)
		var out strings.Builder
		for i, part := range parts[:len(parts)-1] {
			out.WriteString(part)
			if next := parts[i+1]; part != "" && isNameByte(part[len(part)-1]) || next != "" && isNameByte(next[0]) {
				out.WriteString(word)
			} else {
				out.WriteString(with)
			}
		}
		text = out.String() + parts[len(parts)-1]
	}
	return text
}

func isNameByte(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' }

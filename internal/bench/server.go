// Package bench times an OpenAI-compatible server. It is the only package that
// opens outgoing connections, and it opens them to the named server alone, or
// else to the usual loopback ports: it uses no proxy and follows no redirect. It sends the workloads and fills a
// timing.Record; every figure is then worked out from that record, by timing.
// No request is ever sent again unless the record and the user are told.
package bench

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Defaults for a Server's time limits.
const (
	DefaultTimeout      = 5 * time.Minute // a first request may load the model
	DefaultStallTimeout = 30 * time.Second

	connectTimeout = 10 * time.Second
)

// Server is one model on one server.
type Server struct {
	Model  string
	APIKey string
	// Timeout limits the wait for a first token, and StallTimeout for each next one.
	Timeout, StallTimeout time.Duration

	base     *url.URL
	client   *http.Client
	servedBy providers
}

// NewServer checks an address such as http://localhost:8080/v1.
func NewServer(address string) (*Server, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	switch {
	case err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("it is not a web address; give one such as http://localhost:8080/v1")
	case base.User != nil:
		return nil, errors.New("it holds a user name or password; put the API key in SPEEDSHEET_API_KEY instead")
	}
	base.Path, base.RawPath = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), ""
	if base.Path == "" {
		base.Path = "/v1"
	}
	// Each request has its own connection, opened before its clock starts. On
	// a reused one, delayed acknowledgements can add 40 ms to a first token,
	// and net/http may resend a request unseen.
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(0)},
		DisableKeepAlives:   true,
		DisableCompression:  true,
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Server{
		Timeout: DefaultTimeout, StallTimeout: DefaultStallTimeout,
		base: base, client: &http.Client{Transport: transport, CheckRedirect: stay},
	}, nil
}

// IsLocal reports whether the address is this machine's loopback.
func (s *Server) IsLocal() bool {
	host := s.base.Hostname()
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// IsOpenAI reports whether the address is OpenAI's own, the only one that may get OpenAI's key.
func (s *Server) IsOpenAI() bool {
	return s.base.Scheme == "https" && strings.EqualFold(strings.TrimSuffix(s.base.Host, ":443"), "api.openai.com")
}

// Address is the address without its query, which may hold a key.
func (s *Server) Address() string {
	return fmt.Sprintf("%s://%s%s", s.base.Scheme, s.base.Host, s.base.Path)
}

// do sends a GET, or a POST of body, to a path relative to the base address.
func (s *Server) do(ctx context.Context, path string, body []byte) (*http.Response, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	path, query, _ := strings.Cut(path, "?")
	address := s.base.JoinPath(path)
	address.RawQuery = strings.Trim(address.RawQuery+"&"+query, "&")
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "speedsheet")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if s.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+s.APIKey)
	}
	return s.client.Do(request)
}

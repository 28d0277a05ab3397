package bench

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"speedsheet/internal/testkit/benchtest"
)

func TestOnlyOpenAIsOwnAddressIsOpenAI(t *testing.T) {
	for address, want := range map[string]bool{
		"https://api.openai.com/v1": true, "https://API.openai.com:443": true, "http://api.openai.com/v1": false, "api.openai.com": false,
		"https://api.openai.com.example/v1": false, "https://example.org/api.openai.com": false, "https://api.openai.com:8443": false, "localhost:8080": false,
	} {
		if server, _ := NewServer(address); server.IsOpenAI() != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestAnEchoedKeyIsHiddenInEveryForm(t *testing.T) {
	server, _ := NewServer("http://127.0.0.1/v1?key=Query9f3c91ab")
	server.APIKey = "sk-Zq7f3c91/ab55de0277aa41"
	for _, said := range []string{"bad key sk-Zq7f3c91/ab55de0277aa41", "sk-Zq7f3c91****77aa41", `sk-Zq7f3c91\/ab55de0277aa41`, "sk-Zq7f3c91%2Fab55de0277aa41", "/v1?key=Query9f3c91ab"} {
		if shown := server.explain(http.StatusUnauthorized, said).Error(); strings.Contains(shown, "3c91") || strings.Contains(shown, "aa41") {
			t.Error(shown)
		}
	}
}

func TestAGatewaysProvidersAreNeverPooled(t *testing.T) {
	for field, names := range map[string][]string{"provider": {"Alpha", "Beta"}, "model": {"a-8b", "b-70b"}, "header": {"Alpha", "Beta"}, "one": {"Alpha"}} {
		r := paced(&benchtest.Server{Intercept: func(w http.ResponseWriter, r *benchtest.Request) bool {
			if name := names[r.Number%len(names)]; field == "header" || field == "one" {
				w.Header().Set("X-Inference-Provider", name)
			} else {
				benchtest.Send(w, fmt.Sprintf(`{%q: %q, "choices": []}`, field, name), `{"choices":[{"delta":{"content":"a"},"finish_reason":"length"}]}`, "[DONE]")
				return true
			}
			return false
		}}).measure(t)
		if field == "one" && (r.err != nil || r.run.Runtime.Backend != "Alpha") {
			t.Errorf("one provider is not stated: %v", r.err)
		} else if field != "one" && (r.record != nil || !strings.Contains(fmt.Sprint(r.err), "can't be pooled")) {
			t.Errorf("%s: %v", field, r.err)
		}
	}
}

package admin

import (
	"context"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func startServer(t *testing.T, o Options) *Server {
	t.Helper()
	o.Addr, o.BuildReport = "127.0.0.1:0", func() *report.Report { return new(report.Collector).BuildReport(report.RunInfo{}) }
	s, err := Listen(o)
	testenv.RequireNoError(t, err)
	t.Cleanup(func() { s.Close(context.Background()) })
	return s
}

// sendRequest sends a GET request. headers alternates names and values.
func sendRequest(t *testing.T, url string, headers ...string) *http.Response {
	t.Helper()
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	r.Host, r.Close = r.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(r)
	testenv.RequireNoError(t, err)
	return response
}

func fetchBody(t *testing.T, url string, headers ...string) (int, string) {
	t.Helper()
	response := sendRequest(t, url, headers...)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func TestServerAccessControl(t *testing.T) {
	metrics := map[string]http.Handler{"/metrics": newHealthHandler(nil)}
	publicURL := startServer(t, Options{Handlers: metrics}).GetURL()
	protectedURL := startServer(t, Options{Handlers: metrics, Token: "right", CheckReady: func() error { return errors.New("draining") }}).GetURL()
	for _, c := range []struct {
		url      string
		headers  []string
		expected int
	}{
		{publicURL + "/api/status", nil, 200},
		{publicURL + "/readyz", nil, 200},
		{publicURL + "/nothing", nil, 404},
		{publicURL + "/metrics", []string{"Host", "LOCALHOST:1"}, 200},
		{publicURL + "/metrics", []string{"Host", "[::1]:1"}, 200},
		{publicURL + "/", []string{"Host", "site.example"}, 403},
		{publicURL + "/api/status", []string{"Host", "localhost.site.example"}, 403},
		{publicURL + "/api/status", []string{"Origin", publicURL}, 200},
		{publicURL + "/api/status", []string{"Origin", "http://127.0.0.1:1"}, 403},
		{publicURL + "/api/feed", []string{"Origin", "null"}, 403},
		{protectedURL + "/", nil, 200},
		{protectedURL + "/healthz", nil, 200},
		{protectedURL + "/readyz", nil, 503},
		{protectedURL + "/metrics", nil, 401},
		{protectedURL + "/api/feed", nil, 401},
		{protectedURL + "/api/findings", nil, 401},
		{protectedURL + "/api/exchanges/a", nil, 401},
		{protectedURL + "/api/exchanges", []string{"Authorization", "Basic right"}, 401},
		{protectedURL + "/api/status", []string{"Authorization", "Bearer wrong"}, 401},
		{protectedURL + "/metrics", []string{"Authorization", "bearer right", "Host", "probe.example"}, 200},
		{protectedURL + "/metrics", []string{"Authorization", "Bearer right", "Origin", "http://site.example"}, 403},
	} {
		if actual, _ := fetchBody(t, c.url, c.headers...); actual != c.expected {
			t.Errorf("%s %q: status %d, expected %d", c.url, c.headers, actual, c.expected)
		}
	}
}

func TestListenRequiresTokenOnAllInterfaces(t *testing.T) {
	if _, err := Listen(Options{Addr: ":0"}); !errors.Is(err, ErrTokenRequired) {
		t.Errorf("actual %v", err)
	}
}

func TestServerSetsStrictContentSecurityPolicy(t *testing.T) {
	response := sendRequest(t, startServer(t, Options{}).GetURL())
	defer response.Body.Close()
	policy := response.Header.Get("Content-Security-Policy")
	if !strings.HasPrefix(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestFeedOverTLS(t *testing.T) {
	tlsServer := httptest.NewUnstartedServer(nil)
	tlsServer.EnableHTTP2 = true
	tlsServer.StartTLS()
	defer tlsServer.Close()
	response, err := tlsServer.Client().Get(startServer(t, Options{TLS: tlsServer.TLS}).GetURL() + "/api/feed")
	testenv.RequireNoError(t, err)
	defer response.Body.Close()
	if _, firstBatch := newSubscriber(t, response.Body).readBatch(); response.ProtoMajor != 2 || firstBatch.Started.IsZero() {
		t.Errorf("protocol %s, first batch %+v", response.Proto, firstBatch)
	}
}

func TestSearchIncludesHistory(t *testing.T) {
	history := memory.New()
	s := startServer(t, Options{History: history})
	addExchange := func(id string, minute int, rule string, to ...finding.Sink) {
		at := time.Date(2027, 1, 2, 3, minute, 0, 0, time.UTC)
		finding.Sinks(to).OnFinding(&finding.Finding{Rule: rule, Route: "GET /" + id, Evidence: finding.Evidence{Exchange: id, At: at, ResponseID: "r" + id}})
		finding.Sinks(to).OnExchangeEnd(&finding.Exchange{ID: id, Start: at, Route: "GET /" + id, ResponseID: "r" + id, Ending: traffic.Complete})
	}
	addExchange("old", 1, "a", history)
	addExchange("both", 2, "b", history, s)
	addExchange("new", 3, "a", s)
	for query, expected := range map[string]string{
		"": "new both old", "history=false": "new both", "limit=2": "new both", "rule=a": "new old", "route=GET+/old": "old",
		"response_id=rboth": "both", "since=2027-01-02T03:02:00Z&until=2027-01-02T04:02:00%2B01:00": "both", "severity=warning": "",
	} {
		var exchanges api.Exchanges
		var findings api.Findings
		for path, into := range map[string]any{"/api/exchanges?": &exchanges, "/api/findings?": &findings} {
			if _, body := fetchBody(t, s.GetURL()+path+query); json.Unmarshal([]byte(body), into) != nil {
				t.Fatalf("%s%s: %s", path, query, body)
			}
		}
		var ids []string
		for _, x := range exchanges.Exchanges {
			ids = append(ids, x.ID)
		}
		if actual := [2]string{strings.Join(ids, " "), strings.Join(listExchangeIDs(findings.Findings), " ")}; actual != [2]string{expected, expected} {
			t.Errorf("%q: exchanges and findings are %q, expected %q", query, actual, expected)
		}
	}
	for id, expected := range map[string]int{"old": 200, "new": 200, "never": 404} {
		if actual, _ := fetchBody(t, s.GetURL()+"/api/exchanges/"+id); actual != expected {
			t.Errorf("%s: status %d, expected %d", id, actual, expected)
		}
	}
}

func TestParameterErrorsNameTheParameter(t *testing.T) {
	s := startServer(t, Options{})
	for target, expected := range map[string]string{
		"exchanges?rules=a": `rules\" is not one of`, "exchanges?limit=0": "limit must be a number", "findings?route=/v1/uhp": "a method and a path", "exchanges/a?from=-1": "from must be",
		"findings?since=today": "since must be a time", "findings?severity=bad": "violation or warning", "findings?rule=a&rule=b": "twice",
		"findings?failed=maybe": "true or false", "findings?rule=%zz": "invalid URL escape", "feed?stream=all": "findings or exchanges",
	} {
		if status, body := fetchBody(t, s.GetURL()+"/api/"+target); status != http.StatusBadRequest || !strings.Contains(body, expected) {
			t.Errorf("%s: %d %s, expected %q", target, status, body, expected)
		}
	}
}

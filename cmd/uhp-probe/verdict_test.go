package main

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestReplayExitsWith2IfGatewayDidNotReachServer(t *testing.T) {
	t.Parallel()
	const exchanges = "exchanges:\n  - {request: GET /v1/harnesses, response: {json: {harnesses: []}}}\n  - request: GET /v1/models\n    response: "
	directory := t.TempDir()
	settings := testenv.WriteFile(t, filepath.Join(directory, "config.yaml"), "rules: {error-envelope: off, version-header: off}")
	gatewayError := testenv.WriteFile(t, filepath.Join(directory, "gateway.yaml"), exchanges+"{status: 502, headers: {UHP-Version: null}, json: {message: upstream}}")
	serverError := testenv.WriteFile(t, filepath.Join(directory, "server.yaml"), exchanges+"{status: 502, json: {message: upstream}}")

	newProcess(t, "replay", "--config", settings, serverError).runWithStatus(0)
	newProcess(t, "replay", "--config", settings, gatewayError).runWithStatus(2).assertStderrContains("Incomplete", "1 UHP request got an intermediary's 5xx")
	newProcess(t, "replay", "--config", settings, gatewayError, "--allow-incomplete", "--log-format", "json").runWithStatus(0).
		assertStderrContains(`"verdict":"incomplete"`, `"cause":"gateway-error"`)
}

func TestSummaryListsUninspectedHosts(t *testing.T) {
	t.Parallel()
	plainServer, tlsServer := httptest.NewServer(http.NotFoundHandler()), httptest.NewTLSServer(http.NotFoundHandler())
	defer plainServer.Close()
	defer tlsServer.Close()
	p := newProxy(t, "--upstream", startMockServer(t), "--drain", "1ms").startAndWait()
	proxyURL, err := url.Parse(p.url)
	testenv.RequireNoError(t, err)
	client := tlsServer.Client()
	client.Transport.(*http.Transport).Proxy = http.ProxyURL(proxyURL)
	expected := map[string]int64{}
	for _, server := range []*httptest.Server{plainServer, tlsServer} {
		response, err := client.Get(server.URL)
		testenv.RequireNoError(t, err)
		response.Body.Close()
		expected[server.Listener.Addr().String()] = 1
	}
	client.CloseIdleConnections()
	p.stopWithStatus(0).assertStderrContains("forwarded without inspection: 127.0.0.1:")
	testenv.AssertEqual(t, expected, p.readReport().Coverage.UninspectedHosts)
}

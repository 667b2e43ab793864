package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// saveCertificate writes the certificate and key of a test server, which are good for 127.0.0.1.
func saveCertificate(t *testing.T, server *httptest.Server) (certFile, keyFile string) {
	t.Helper()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	save := func(kind string, der []byte) string {
		return testenv.WriteFile(t, filepath.Join(t.TempDir(), "file.pem"), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return save("CERTIFICATE", server.Certificate().Raw), save("PRIVATE KEY", key)
}

// assertStatus expects a status for a GET. header is names and values in turn.
func assertStatus(t *testing.T, client *http.Client, url string, status int, header ...string) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	response, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		t.Errorf("%s: %s, expected %d (%v): %s", url, response.Status, status, err, body)
	}
}

func TestTLSOnBothListenersAndTowardsTheUpstream(t *testing.T) {
	t.Parallel()
	upstream := newMockServer(t, mockserver.Options{})
	upstream.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	upstream.StartTLS()
	cert, key := saveCertificate(t, upstream)
	client, admin := upstream.Client(), testenv.GetFreeAddress(t)
	args := []string{"--upstream", upstream.URL, "--upstream-ca", cert, "--tls-cert", cert, "--tls-key", key}

	p := newProxy(t, append(args, "--upstream-cert", cert, "--upstream-key", key, "--admin", admin)...).startAndWait()
	assertStatus(t, client, p.url+"/v1/uhp", http.StatusOK)
	assertStatus(t, client, "https://"+admin+"/readyz", http.StatusOK)
	assertStatus(t, client, "http://"+admin+"/readyz", http.StatusBadRequest)
	if !strings.HasPrefix(p.url, "https://") {
		t.Errorf("announced %s", p.url)
	}
	p.stopWithStatus(0).assertFindings().assertRulesPassed("version-header")

	anonymous := newProxy(t, args...).startAndWait()
	assertStatus(t, client, anonymous.url+"/v1/uhp", http.StatusBadGateway)
	anonymous.stopWithStatus(0).assertFindings()
}

func TestRunReloadsOnlyValidCertificateOnSIGHUP(t *testing.T) {
	t.Parallel()
	// A CA's certificate and key will do as a pair, and each is different.
	first, second := t.TempDir(), t.TempDir()
	var expected []string
	for _, dir := range []string{first, second} {
		expected = append(expected, newProcess(t, "ca", "--state-dir", dir).runWithStatus(0).stdout.String())
	}
	admin := testenv.GetFreeAddress(t)
	p := newProxy(t, "--upstream", startMockServer(t), "--admin", admin,
		"--tls-cert", filepath.Join(first, "ca.pem"), "--tls-key", filepath.Join(first, "ca-key.pem")).startAndWait()
	for i, step := range [][2]string{{"ca.pem", "kept the old certificate"}, {"ca-key.pem", "reloaded the certificate"}} {
		if err := os.Rename(filepath.Join(second, step[0]), filepath.Join(first, step[0])); err != nil {
			t.Fatal(err)
		}
		p.sendSignal(syscall.SIGHUP)
		p.waitForOutput(&p.stderr, step[1])
		for _, address := range []string{admin, strings.TrimPrefix(p.url, "https://")} {
			conn, err := tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true}) //nolint:gosec // it is compared whole
			if err != nil {
				t.Fatal(err)
			}
			served := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: conn.ConnectionState().PeerCertificates[0].Raw})
			if conn.Close(); string(served) != expected[i] {
				t.Errorf("after the new %s, %s serves the wrong certificate", step[0], address)
			}
		}
	}
	p.stopWithStatus(0)
}

func TestRunOffLoopbackRequiresAdminTokenAndListedHost(t *testing.T) {
	t.Parallel()
	const token = "an-admin-token-for-this-test"
	upstream, unlistedServer := startMockServer(t), startMockServer(t)
	newProxy(t, "--upstream", upstream, "--admin", "0.0.0.0:0").runWithStatus(2).assertStderrContains("token")

	p := newProxy(t, "--upstream", upstream, "--listen", "0.0.0.0:0", "--admin", "0.0.0.0:0")
	p.cmd.Env = append(p.cmd.Env, "UHP_PROBE_ADMIN_TOKEN="+token)
	p.startAndWait().fetchFromAdmin("/healthz")
	admin := p.getWebUIURL()
	assertStatus(t, http.DefaultClient, admin+"/readyz", http.StatusOK)
	for _, path := range []string{"/metrics", "/api/status", "/api/findings", "/api/exchanges"} {
		assertStatus(t, http.DefaultClient, admin+path, http.StatusUnauthorized)
		assertStatus(t, http.DefaultClient, admin+path, http.StatusUnauthorized, "Authorization", "Bearer wrong")
		assertStatus(t, http.DefaultClient, admin+path, http.StatusOK, "Authorization", "Bearer "+token)
	}

	forward := &http.Client{Transport: &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return url.Parse(p.url) }}}
	assertStatus(t, forward, upstream+"/v1/uhp", http.StatusOK)
	assertStatus(t, forward, unlistedServer+"/v1/uhp", http.StatusForbidden)
	if strings.Contains(p.stopWithStatus(0).stderr.String(), token) {
		t.Error("the token is in the log")
	}
}

func TestPreserveHost(t *testing.T) {
	t.Parallel()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "http://", r.Host) }))
	t.Cleanup(upstream.Close)
	if p := newProxy(t, "--upstream", upstream.URL).startAndWait(); fetchBody(t, "GET", p.url, "") != upstream.URL {
		t.Error("by default the upstream did not get its own Host")
	}
	if p := newProxy(t, "--upstream", upstream.URL, "--preserve-host").startAndWait(); fetchBody(t, "GET", p.url, "") != p.url {
		t.Error("the upstream did not get the client's Host")
	}
}

func TestLimitsOnHeadersAndConnections(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t)).startAndWait()
	assertStatus(t, http.DefaultClient, p.url+"/v1/uhp", http.StatusOK, "X-Long", strings.Repeat("a", 60<<10))
	assertStatus(t, http.DefaultClient, p.url+"/v1/uhp", http.StatusRequestHeaderFieldsTooLarge, "X-Long", strings.Repeat("a", 80<<10))

	p = newProxy(t, "--upstream", startMockServer(t), "--max-connections", "1").startAndWait()
	only, err := net.Dial("tcp", strings.TrimPrefix(p.url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	served := func() bool {
		response, err := http.Get(p.url + "/v1/uhp")
		return err == nil && response.Body.Close() == nil
	}
	if served() {
		t.Error("a second connection was served")
	}
	only.Close()
	waitUntil(t, served, "the place did not come free")
}

func TestRunDrainIsNotReadyAndAbortsCauseNoFinding(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t), "--drain", "1m").startAndWait()
	stream := sendRequest(t, "POST", p.url+"/v1/responses", `{"input": "Think for 100 seconds.", "stream": true}`)
	if actual := p.fetchFromAdmin("/readyz"); actual != "ok\n" {
		t.Errorf("before the drain, /readyz returned %q", actual)
	}
	p.sendSignal(syscall.SIGTERM)
	p.waitForOutput(&p.stderr, "for open streams")
	admin := p.getWebUIURL()
	assertStatus(t, http.DefaultClient, admin+"/readyz", http.StatusServiceUnavailable)
	assertStatus(t, http.DefaultClient, admin+"/healthz", http.StatusOK)

	p.stopWithStatus(0).assertFindings().assertStderrContains("aborted the exchanges that were still open")
	if _, err := io.ReadAll(stream); err == nil {
		t.Error("the stream that was cut ended cleanly")
	}
}

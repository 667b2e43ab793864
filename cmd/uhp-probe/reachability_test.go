package main

import (
	"crypto/tls"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestShutdownDelayAcceptsConnectionsWhileNotReady(t *testing.T) {
	t.Parallel()
	admin := testenv.GetFreeAddress(t)
	p := newProxy(t, "--upstream", startMockServer(t), "--admin", admin, "--shutdown-delay", "1h").startAndWait()
	p.sendSignal(syscall.SIGTERM)
	p.waitForOutput(&p.stderr, "accepting connections for another 1h")
	assertStatus(t, http.DefaultClient, "http://"+admin+"/readyz", http.StatusServiceUnavailable)
	assertStatus(t, http.DefaultClient, p.url+"/v1/uhp", http.StatusOK)
	p.stopWithStatus(0)
}

// startForwardProxy returns the URL, with credentials, of a server for proxy.
func startForwardProxy(t *testing.T, proxy *testenv.ForwardProxy) string {
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return "http://" + testenv.ProxyCredentials + "@" + server.Listener.Addr().String()
}

func TestRunUsesUpstreamProxyWithoutLeakingItsCredentials(t *testing.T) {
	t.Parallel()
	var priorKnowledge http.Protocols
	priorKnowledge.SetUnencryptedHTTP2(true)
	for name, connectStatus := range map[string]int{"tunnel": 0, "absolute form": http.StatusForbidden} {
		t.Run(name, func(t *testing.T) {
			forwarder, upstream, recording := &testenv.ForwardProxy{ConnectStatus: connectStatus}, startMockServer(t), filepath.Join(t.TempDir(), "r.jsonl")
			p := newProxy(t, "--upstream", upstream, "--upstream-proxy", startForwardProxy(t, forwarder), "--record", recording).startAndWait()
			// Both requests must share a connection, and httptest closes the idle ones of the default transport.
			client := &http.Client{Transport: new(http.Transport)}
			assertStatus(t, client, p.url+"/v1/uhp?1", http.StatusOK, "Proxy-Authorization", "Basic Y2xpZW50")
			assertStatus(t, client, p.url+"/v1/uhp?2", http.StatusOK)
			assertStatus(t, &http.Client{Transport: &http.Transport{Protocols: &priorKnowledge}}, p.url+"/v1/uhp?3", http.StatusOK)
			p.stopWithStatus(0).assertFindings()

			connect := "CONNECT " + strings.TrimPrefix(upstream, "http://")
			expected := []string{connect, connect}
			if get := "GET " + upstream + "/v1/uhp?"; connectStatus != 0 {
				expected = []string{connect, get + "1", get + "2", get + "3"}
			}
			testenv.AssertEqual(t, expected, forwarder.GetRequests())
			recorded, err := os.ReadFile(recording)
			testenv.RequireNoError(t, err)
			testenv.AssertNotContains(t, string(recorded)+p.stderr.String(), "alice", "YWxpY2U", "Proxy-Authorization")
		})
	}
}

func TestRejectedProxyCredentialsAreNotBlamedOnServer(t *testing.T) {
	t.Parallel()
	proxyURL := strings.Replace(startForwardProxy(t, &testenv.ForwardProxy{ConnectStatus: http.StatusForbidden}), "alice", "bob", 1)
	p := newProxy(t, "--upstream", startMockServer(t), "--upstream-proxy", proxyURL).startAndWait()
	assertStatus(t, http.DefaultClient, p.url+"/v1/uhp", http.StatusBadGateway)
	p.waitForOutput(&p.stderr, "status 407; check the user and password")
	p.sendSignal(syscall.SIGTERM)
	_ = p.cmd.Wait() // the exit status of a run without responses is not under test
	p.assertFindings()
}

func TestExecRoutesPassthroughHostsAsCommandWould(t *testing.T) {
	t.Parallel()
	curl, upstream, other := testenv.FindProgram(t, "curl"), startMockServer(t), startMockServer(t)
	runCurl := func(target string, status int, env ...string) {
		p := newProcess(t, "exec", "--upstream", upstream, "--", curl, "-sS", upstream+"/v1/uhp", target)
		p.cmd.Env = append(p.cmd.Env, append([]string{"http_proxy=", "HTTP_PROXY=", "all_proxy=", "ALL_PROXY=", "no_proxy=", "NO_PROXY="}, env...)...)
		p.runWithStatus(status)
	}
	forwarder := new(testenv.ForwardProxy)
	proxyVariable := "http_proxy=" + startForwardProxy(t, forwarder)
	runCurl(other+"/proxied", 0, proxyVariable)
	// This entry also covers the upstream, so it is removed from the command's NO_PROXY.
	runCurl(other+"/exempt", 0, proxyVariable, "no_proxy=127.0.0.1")
	testenv.AssertEqual(t, []string{"GET " + other + "/proxied"}, forwarder.GetRequests())

	const curlReceiveError = 56
	runCurl("http://"+testenv.GetFreeAddress(t), curlReceiveError)
}

func TestRunReloadsUpstreamCertificatesOnSIGHUP(t *testing.T) {
	t.Parallel()
	upstream := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = pem.Encode(w, &pem.Block{Type: "CERTIFICATE", Bytes: r.TLS.PeerCertificates[0].Raw})
	}))
	upstream.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	upstream.Config.SetKeepAlivesEnabled(false)
	upstream.StartTLS()
	defer upstream.Close()
	// The certificate and key of a CA serve as a client's pair, and as a CA that did not sign the server's.
	first, second := t.TempDir(), t.TempDir()
	firstPEM := newProcess(t, "ca", "--state-dir", first).runWithStatus(0).stdout.String()
	secondPEM := newProcess(t, "ca", "--state-dir", second).runWithStatus(0).stdout.String()
	caFile := testenv.WriteFile(t, filepath.Join(t.TempDir(), "trusted.pem"), firstPEM)
	p := newProxy(t, "--upstream", upstream.URL, "--upstream-ca", caFile,
		"--upstream-cert", filepath.Join(first, "ca.pem"), "--upstream-key", filepath.Join(first, "ca-key.pem")).startAndWait()
	assertStatus(t, http.DefaultClient, p.url, http.StatusBadGateway)

	serverCertFile, _ := saveCertificate(t, upstream)
	for _, step := range []struct{ source, target, message, expectedPEM string }{
		{serverCertFile, caFile, "reloaded the upstream", firstPEM},
		{filepath.Join(second, "ca.pem"), filepath.Join(first, "ca.pem"), "kept the old upstream", firstPEM},
		{filepath.Join(second, "ca-key.pem"), filepath.Join(first, "ca-key.pem"), "reloaded the upstream", secondPEM},
	} {
		testenv.RequireNoError(t, os.Rename(step.source, step.target))
		messageCount := strings.Count(p.stderr.String(), step.message)
		p.sendSignal(syscall.SIGHUP)
		testenv.WaitUntil(t, step.message, func() bool { return strings.Count(p.stderr.String(), step.message) > messageCount })
		testenv.AssertEqual(t, step.expectedPEM, fetchBody(t, http.MethodGet, p.url, ""))
	}
}

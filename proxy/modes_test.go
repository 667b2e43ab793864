package proxy

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

func (r *testProxy) dialListener() rawConn { return newRawConn(r.t, must(net.Dial("tcp", r.addr))) }

func formatConnect(authority any) string {
	return fmt.Sprintf("CONNECT %[1]s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", authority)
}

func formatGet(target, host string) string {
	return "GET " + target + " HTTP/1.1\r\nHost: " + host + "\r\n\r\n"
}

func startOtherServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func echoHost(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host) }

func TestOtherHostsAreNotInspectedOnLoopback(t *testing.T) {
	r, other := newTestProxy(t, reverse, respondWith("upstream")), startOtherServer(t, respondWith("other"))
	testenv.AssertEqual(t, "other", r.dialListener().sendRequest(formatGet(other.URL, "x")).readBody())
	w := r.dialListener()
	testenv.AssertEqual(t, http.StatusOK, w.sendRequest(formatConnect(other.Listener.Addr())+formatGet("/", "x")).StatusCode)
	testenv.AssertEqual(t, "other", w.readResponse().readBody())
	testenv.AssertEqual(t, 0, len(r.taps))

	other.Close()
	for _, request := range []string{formatGet(other.URL+"/?key=secret", "x"), formatConnect(other.Listener.Addr())} {
		r.dialListener().sendRequest(request).assertErrorResponse(t, http.StatusBadGateway, "uhp_probe_upstream_unreachable")
		testenv.AssertContains(t, receiveValue(t, r.notices), other.Listener.Addr().String()+": connect")
	}
}

func TestTunnelPassesHalfClose(t *testing.T) {
	r, l := newTestProxy(t, reverse, respondWith("unused")), listenOnLoopback(t)
	go func() {
		conn := must(l.Accept())
		defer conn.Close()
		fmt.Fprintf(conn, "got %s", must(io.ReadAll(conn)))
	}()
	w := r.dialListener()
	w.sendRequest(formatConnect(l.Addr()) + "all")
	testenv.AssertEqual(t, nil, closeWrite(w.Conn))
	testenv.AssertEqual(t, "got all", string(must(io.ReadAll(w.in))))
}

func TestShutdownClosesTunnels(t *testing.T) {
	r := newTestProxy(t, reverse, respondWith("unused"))
	w := r.dialListener()
	w.sendRequest(formatConnect(listenOnLoopback(t).Addr()))
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	testenv.AssertEqual(t, context.Canceled, r.proxy.Shutdown(expired))
	_, err := w.in.ReadByte()
	testenv.AssertEqual(t, io.EOF, err)
}

func TestOffLoopbackReachesOnlyInspectedHosts(t *testing.T) {
	r := newTestProxyOn(t, nonLoopbackListener{listenOnLoopback(t)}, reverse, echoHost)
	other := startOtherServer(t, func(http.ResponseWriter, *http.Request) { t.Error("an unnamed host was reached") })
	for _, request := range []string{formatGet(other.URL, "x"), formatConnect(other.Listener.Addr())} {
		r.dialListener().sendRequest(request).assertErrorResponse(t, http.StatusForbidden, "uhp_probe_host_not_allowed")
		testenv.AssertContains(t, receiveValue(t, r.notices), other.Listener.Addr().String())
	}
	testenv.AssertEqual(t, 0, len(r.taps))

	named := r.server.Listener.Addr().String()
	testenv.AssertEqual(t, named, r.dialListener().sendRequest(formatGet(r.server.URL, "x")).readBody())
	w := r.dialListener()
	w.sendRequest(formatConnect(named) + formatGet("/", other.Listener.Addr().String()))
	testenv.AssertEqual(t, named, w.readResponse().readBody())
	testenv.AssertEqual(t, named, w.sendRequest(formatGet(other.URL, "x")).readBody())
	w.sendRequest(formatConnect(other.Listener.Addr())).assertErrorResponse(t, http.StatusBadRequest, "uhp_probe_bad_target")
}

func TestConnectOverHTTP2(t *testing.T) {
	r, other := newTestProxy(t, mode{clientHTTP2: true}, respondWith("upstream")), startOtherServer(t, respondWith("other"))
	for expected, server := range map[string]*httptest.Server{"upstream": r.server, "other": other} {
		body, send := io.Pipe()
		req := r.newRequest(http.MethodConnect, "", body)
		req.Host = server.Listener.Addr().String()
		tunnel := r.roundTrip(req)
		fmt.Fprint(send, "GET / HTTP/1.0\r\n\r\n")
		testenv.AssertContains(t, tunnel.readBody(), "\r\n\r\n"+expected)
		send.Close()
	}
	testenv.AssertEqual(t, "upstream", string(r.waitForEnd(traffic.Complete).body))
	testenv.AssertEqual(t, 0, len(r.taps))
}

func TestInvalidTargetsAreRejected(t *testing.T) {
	r := newTestProxy(t, mitm, respondWith("unused"))
	r.dialListener().sendRequest(formatGet("/", "x")).assertErrorResponse(t, http.StatusBadGateway, "uhp_probe_no_upstream")
	for _, request := range []string{formatConnect("127.0.0.1"), formatConnect("127.0.0.1:99999"), formatGet("ftp://"+r.addr+"/", "x")} {
		r.dialListener().sendRequest(request).assertErrorResponse(t, http.StatusBadRequest, "uhp_probe_bad_target")
	}
}

func TestPreserveHost(t *testing.T) {
	r := newTestProxy(t, reverse, echoHost, func(o *Options) { o.PreserveHost = true })
	testenv.AssertEqual(t, "app.test", r.dialListener().sendRequest(formatGet("/", "app.test")).readBody())
	testenv.AssertEqual(t, r.server.Listener.Addr().String(), r.waitForEnd(traffic.Complete).request.Host)
}

func TestLoopsAreRefused(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "localhost"} {
		for _, l := range []net.Listener{listenOnLoopback(t), nonLoopbackListener{listenOnLoopback(t)}} {
			self := fmt.Sprintf("%s:%d", host, l.Addr().(*net.TCPAddr).Port)
			r := newTestProxyOn(t, l, reverse, respondWith("unused"), func(o *Options) { o.Upstream.Host = self })
			tunnel := r.dialListener()
			tunnel.sendRequest(formatConnect(self))
			for _, actual := range []testResponse{r.sendGet("/"), r.dialListener().sendRequest(formatGet("http://"+self, "x")), tunnel.sendRequest(formatGet("/", "x"))} {
				actual.assertErrorResponse(t, http.StatusLoopDetected, "uhp_probe_loop")
				testenv.AssertContains(t, r.waitForEnd(traffic.Unreachable).end.Cause, "would loop")
			}
			testenv.AssertEqual(t, 0, len(r.taps))
		}
	}
	r := newTestProxy(t, reverse, respondWith("unused"))
	for _, request := range []string{formatGet("http://"+r.addr, "x"), formatConnect(r.addr)} {
		r.dialListener().sendRequest(request).assertErrorResponse(t, http.StatusLoopDetected, "uhp_probe_loop")
	}
}

func TestLoopThroughAnotherProxyIsBounded(t *testing.T) {
	const limit = 50
	for addsVia, expectedLoopCount := range map[bool]int32{true: maxHops + 1, false: limit} {
		l := listenOnLoopback(t)
		var loopCount atomic.Int32
		back := &httputil.ReverseProxy{ErrorLog: discardLogger, Transport: &http.Transport{DisableKeepAlives: true}, Rewrite: func(r *httputil.ProxyRequest) {
			loopCount.Add(1)
			r.SetURL(&url.URL{Scheme: "http", Host: l.Addr().String()})
			if addsVia {
				r.Out.Header.Add("Via", "1.1 hop")
			}
		}}
		r := newTestProxyOn(t, l, reverse, back.ServeHTTP, func(o *Options) { o.MaxConnections = limit })
		testenv.AssertEqual(t, true, r.sendGet("/").StatusCode >= 500)
		testenv.AssertEqual(t, expectedLoopCount, loopCount.Load())
	}
}

func TestClientCertificateGoesOnlyToInspectedHosts(t *testing.T) {
	r := newTestProxy(t, mitm, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, len(r.TLS.PeerCertificates)) }, func(o *Options) {
		certFile, keyFile := writeKeyPair(t, must(ca.Load(t.TempDir())).KeyPair)
		o.Connector.GetTLSConfig().Certificates = must(upstream.LoadTLSConfig("", certFile, keyFile)).Certificates
	})
	testenv.AssertEqual(t, "1", r.sendGet("/").readBody())
	testenv.AssertEqual(t, true, r.waitForEnd(traffic.Complete).request.HiddenCredentials)

	// This server has the same certificate, so only the named hosts' configuration would trust it.
	other := httptest.NewTLSServer(respondWith("unused"))
	defer other.Close()
	r.dialListener().sendRequest(formatGet(other.URL, "x")).assertErrorResponse(t, http.StatusBadGateway, "uhp_probe_upstream_untrusted")
}

func TestUntrustedCAIsLogged(t *testing.T) {
	r := newTestProxy(t, mitm, respondWith("unused"))
	conn := tls.Client(must(r.dialProxy()), &tls.Config{ServerName: "127.0.0.1"})
	defer conn.Close()
	testenv.AssertContains(t, fmt.Sprint(conn.Handshake()), "certificate")
	testenv.AssertContains(t, receiveValue(t, r.notices), "uhp-probe ca")
}

func TestUnusableStateDirectoryDisablesOnlyInterception(t *testing.T) {
	// Root can write to a read-only directory, but nobody can write below a file.
	stateDir := filepath.Join(testenv.WriteFile(t, filepath.Join(t.TempDir(), "file"), ""), "state")
	r := newTestProxy(t, mode{serverTLS: true}, respondWith("ok"), func(o *Options) { o.StateDir = stateDir })
	testenv.AssertEqual(t, "ok", r.sendGet("/").readBody())
	testenv.AssertEqual(t, 0, len(r.notices))

	w := r.dialListener()
	w.sendRequest(formatConnect(r.server.Listener.Addr()))
	testenv.AssertEqual(t, true, tls.Client(w.Conn, &tls.Config{ServerName: "127.0.0.1"}).Handshake() != nil)
	testenv.AssertContains(t, receiveValue(t, r.notices), "cannot create the CA in "+stateDir)
}

func TestInspectedHosts(t *testing.T) {
	hosts := must(parseInspectedHosts(must(url.Parse("https://Up.test/v1")), []string{"any.test", "One.test:8443", "[::1]:80", "::2", "bücher.test"}))
	for authority, expected := range map[string]string{
		"up.test:443": "Up.test true", "UP.test.:0443": "Up.test true", "up.test:444": "up.test:444 false",
		"any.test:443": "any.test true", "any.test:1": "any.test:1 true", "sub.any.test:443": "sub.any.test false",
		"one.test:8443": "one.test:8443 true", "one.test:443": "one.test false",
		"[0::1]:80": "[::1]:80 true", "[::2]:443": "[::2] true", "xn--bcher-kva.test:443": "xn--bcher-kva.test true",
	} {
		at, _ := parseEndpoint(authority, "")
		to := hosts.getOrigin("https", at)
		testenv.AssertEqual(t, expected, fmt.Sprint(to.authority, " ", to.isInspected))
	}
}

func TestInvalidOptions(t *testing.T) {
	named := []string{"api.test"}
	for expected, opts := range map[string]Options{
		"nothing to observe":        {},
		"http:// or https://":       {Upstream: must(url.Parse("api.test:8000"))},
		"must not hold credentials": {Upstream: must(url.Parse("http://me:secret@api.test"))},
		`"https://api.test"`:        {Intercept: []string{"https://api.test"}},
		`"*.test"`:                  {Intercept: []string{"*.test"}},
		`"api.test:http"`:           {Intercept: []string{"api.test:http"}},
		"must be positive":          {Intercept: named, MaxConnections: -1},
	} {
		_, err := New(opts)
		testenv.AssertContains(t, fmt.Sprint(err), expected)
		testenv.AssertEqual(t, false, strings.Contains(fmt.Sprint(err), "secret"))
	}
}

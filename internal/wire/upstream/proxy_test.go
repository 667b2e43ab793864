package upstream

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func startServer(t *testing.T, scheme string, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	t.Cleanup(server.Close)
	if scheme == "https" {
		server.EnableHTTP2 = true
		server.StartTLS()
	} else {
		server.Start()
	}
	return server
}

var echoHandler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, r.Proto, " ", r.RequestURI, r.Header.Get("Proxy-Authorization"))
})

func newProxyConnector(t *testing.T, proxyURL, credentials string) Connector {
	u, err := ParseProxyURL(strings.Replace(proxyURL, "://", "://"+credentials+"@", 1))
	testenv.RequireNoError(t, err)
	return Connector{SelectProxy: NewProxy(u).SelectAlways}
}

// fetchText returns the response body, or the description of the error.
func fetchText(t *testing.T, c Connector, serverURL, target string) string {
	transport := c.NewTransport()
	defer transport.CloseIdleConnections()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, serverURL, nil)
	SetTarget(req, target)
	resp, err := transport.RoundTrip(req)
	testenv.AssertEqual(t, 0, len(req.Header))
	if err != nil {
		return DescribeError(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

func TestTunnelCarriesRequestWithoutProxyCredentials(t *testing.T) {
	// All httptest servers share one certificate.
	trust := startServer(t, "https", echoHandler).Client().Transport.(*http.Transport).TLSClientConfig
	for _, proxyScheme := range []string{"http", "https"} {
		for scheme, expected := range map[string]string{"http": "HTTP/1.1 /a?b", "https": "HTTP/2.0 /a?b"} {
			proxy := new(testenv.ForwardProxy)
			c := newProxyConnector(t, startServer(t, proxyScheme, proxy).URL, testenv.ProxyCredentials)
			c.GetTLSConfig = trust.Clone
			testenv.AssertEqual(t, expected, fetchText(t, c, startServer(t, scheme, echoHandler).URL, "/a?b"))
			testenv.AssertEqual(t, 1, len(proxy.GetRequests()))
		}
	}
}

func TestDeniedTunnelSwitchesToAbsoluteForm(t *testing.T) {
	proxy, origin := &testenv.ForwardProxy{ConnectStatus: http.StatusForbidden}, startServer(t, "http", echoHandler).URL
	c := newProxyConnector(t, startServer(t, "http", proxy).URL, testenv.ProxyCredentials)
	expected := []string{"CONNECT " + strings.TrimPrefix(origin, "http://")}
	for _, target := range []string{"/a?b", "/{/..%2f", "//a", "//{a}?"} {
		testenv.AssertContains(t, fetchText(t, c, origin, target), "HTTP/1.1 /")
		expected = append(expected, "GET "+origin+target)
	}
	testenv.AssertEqual(t, expected, proxy.GetRequests())
}

func TestProxyErrorNamesProxyWithoutCredentials(t *testing.T) {
	for _, c := range []struct {
		proxyScheme, scheme, credentials string
		connectStatus                    int
		expected                         string
	}{
		{"http", "http", "alice:wrong", 0, "status 407; check the user and password"},
		{"http", "http", "alice:wrong", http.StatusForbidden, "status 407; check the user and password"},
		{"http", "http", testenv.ProxyCredentials, http.StatusServiceUnavailable, "status 503"},
		{"http", "https", testenv.ProxyCredentials, http.StatusForbidden, "status 403"},
		{"https", "http", testenv.ProxyCredentials, 0, "its certificate is signed by an unknown authority"},
	} {
		proxyURL := startServer(t, c.proxyScheme, &testenv.ForwardProxy{ConnectStatus: c.connectStatus}).URL
		text := fetchText(t, newProxyConnector(t, proxyURL, c.credentials), startServer(t, c.scheme, echoHandler).URL, "/")
		testenv.AssertContains(t, text, "the proxy "+proxyURL+" failed: "+c.expected)
		testenv.AssertNotContains(t, text, "alice")
	}
}

func TestTunnelPreservesBytesThatFollowConnectResponse(t *testing.T) {
	proxy := startServer(t, "http", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		client, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(client, "HTTP/1.0 200 OK\r\nVia: test\r\n\r\ngreeting")
		client.Close()
	}))
	conn, err := newProxyConnector(t, proxy.URL, testenv.ProxyCredentials).DialTunnel(t.Context(), "https", proxy.Listener.Addr().String())
	testenv.RequireNoError(t, err)
	defer conn.Close()
	received, _ := io.ReadAll(conn)
	testenv.AssertEqual(t, "greeting", string(received))
}

func TestClientCertificateIsNotPresentedToProxy(t *testing.T) {
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		testenv.AssertEqual(t, 0, len(r.TLS.PeerCertificates))
		w.WriteHeader(http.StatusForbidden)
	}))
	proxy.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	proxy.StartTLS()
	defer proxy.Close()
	config := proxy.Client().Transport.(*http.Transport).TLSClientConfig
	config.Certificates = proxy.TLS.Certificates
	c := newProxyConnector(t, proxy.URL, testenv.ProxyCredentials)
	c.GetTLSConfig = config.Clone
	testenv.AssertContains(t, fetchText(t, c, proxy.URL, "/"), "status 403")
}

func TestInvalidProxyURLIsNotQuoted(t *testing.T) {
	for _, text := range []string{"alice:hunter2@proxy", "ftp://alice:hunter2@proxy", "http://alice:1/hunter2@proxy", "http://alice:#hunter2@proxy", "http://alice:hunter2%@proxy"} {
		_, err := ParseProxyURL(text)
		testenv.AssertContains(t, fmt.Sprint(err), "not a proxy URL")
		testenv.AssertNotContains(t, fmt.Sprint(err), "hunter2")
	}
}

func TestEnvironmentSelector(t *testing.T) {
	env := map[string]string{
		"http_proxy": "alice:secret@lower:3128", "HTTP_PROXY": "http://upper", "ALL_PROXY": "socks5h://all",
		"NO_PROXY": "Example.com, .corp,10.0.0.0/8,::1,0.0.1,db:5432",
	}
	getenv := func(name string) string { return env[name] }
	selectProxy := NewEnvironmentSelector(getenv)
	for address, isProxied := range map[string]bool{
		"example.com:80": false, "a.example.com:80": false, "notexample.com:80": true, "git.corp:80": false,
		"10.1.2.3:80": false, "[::1]:80": false, "127.0.0.1:80": true, "db:5432": false, "db:80": true,
	} {
		if proxy, _ := selectProxy("http", address); (proxy != nil) != isProxied {
			t.Errorf("%s: proxy = %v, expected isProxied = %t", address, proxy, isProxied)
		}
	}
	for scheme, expected := range map[string]string{"http": "http://lower:3128", "https": "socks5h://all:1080"} {
		proxy, _ := selectProxy(scheme, "other:1")
		testenv.AssertEqual(t, expected, proxy.String())
	}

	env["HTTPS_PROXY"] = "ftp://proxy"
	_, err := NewEnvironmentSelector(getenv)("https", "other:1")
	testenv.AssertContains(t, fmt.Sprint(err), "HTTPS_PROXY: not a proxy URL")
}

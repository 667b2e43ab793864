package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json/v2"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

// waitTimeout only bounds a failing test; no passing test reaches it.
const waitTimeout = 20 * time.Second

// A mode is one way for a client to reach a server through the proxy.
type mode struct {
	name                      string
	absolute, connect         bool
	listenerTLS, serverTLS    bool
	clientHTTP2, serverNoALPN bool
	// rawServerConns, if set, receives the server's connections.
	rawServerConns chan<- net.Conn
}

var (
	reverse = mode{name: "reverse"}
	mitm    = mode{name: "mitm h1", connect: true, serverTLS: true}
	modes   = []mode{
		reverse,
		{name: "reverse h2c", clientHTTP2: true},
		{name: "reverse tls h1", listenerTLS: true, serverTLS: true},
		{name: "reverse tls h2", listenerTLS: true, serverTLS: true, clientHTTP2: true},
		{name: "absolute uri", absolute: true},
		{name: "connect plain", connect: true},
		mitm,
		{name: "mitm h2", connect: true, serverTLS: true, clientHTTP2: true},
		{name: "mitm h2 to h1", connect: true, serverTLS: true, clientHTTP2: true, serverNoALPN: true},
	}
)

func forEachMode(t *testing.T, test func(*testing.T, mode)) {
	for _, m := range modes {
		t.Run(m.name, func(t *testing.T) { test(t, m) })
	}
}

func forEachHTTP1Mode(t *testing.T, test func(*testing.T, mode)) {
	for _, m := range modes {
		if !m.clientHTTP2 {
			t.Run(m.name, func(t *testing.T) { test(t, m) })
		}
	}
}

// A testProxy is a client, a proxy and a server on loopback.
type testProxy struct {
	mode
	t         testing.TB
	server    *httptest.Server
	proxy     *Proxy
	addr      string
	client    *http.Transport
	clientTLS *tls.Config
	taps      chan *recordingTap
	notices   chan string
	losses    loss.Counter
}

func newTestProxy(t testing.TB, m mode, handler http.HandlerFunc, overrides ...func(*Options)) *testProxy {
	return newTestProxyOn(t, listenOnLoopback(t), m, handler, overrides...)
}

func newTestProxyOn(t testing.TB, l net.Listener, m mode, handler http.HandlerFunc, overrides ...func(*Options)) *testProxy {
	t.Helper()
	r := &testProxy{mode: m, t: t, taps: make(chan *recordingTap, 2000), notices: make(chan string, 100)}
	r.addr = fmt.Sprintf("127.0.0.1:%d", l.Addr().(*net.TCPAddr).Port)
	r.server = httptest.NewUnstartedServer(handler)
	if m.rawServerConns != nil {
		r.server.Listener = divertingListener{r.server.Listener, r.server, m.rawServerConns}
	}
	r.server.Config.DisableGeneralOptionsHandler = true
	opts := Options{Observer: r, StateDir: t.TempDir(), Losses: &r.losses, Notice: func(line string) {
		select {
		case r.notices <- line:
		default:
		}
	}}
	if m.serverTLS {
		r.server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}, ClientAuth: tls.RequestClientCert}
		if m.serverNoALPN {
			r.server.TLS.NextProtos = []string{"http/1.1"}
		}
		r.server.StartTLS()
		certFile, _ := writeKeyPair(t, r.server.TLS.Certificates[0])
		r.clientTLS = must(upstream.LoadTLSConfig(certFile, "", ""))
		config := r.clientTLS.Clone()
		opts.Connector.GetTLSConfig = func() *tls.Config { return config }
		if m.listenerTLS {
			opts.ListenerTLS = newServerTLSConfig(r.server.TLS.Certificates)
		}
	} else {
		r.server.Start()
	}
	t.Cleanup(r.server.Close)
	if m.connect && m.serverTLS {
		opts.Intercept = []string{r.server.Listener.Addr().String()}
		r.clientTLS = must(upstream.LoadTLSConfig(must(ca.Load(opts.StateDir)).Path, "", ""))
	} else {
		opts.Upstream = must(url.Parse(r.server.URL))
	}
	for _, override := range overrides {
		override(&opts)
	}
	r.proxy = startProxy(t, l, opts)

	r.client = upstream.NewTransport(r.clientTLS)
	r.client.ExpectContinueTimeout = waitTimeout
	r.client.Protocols.SetHTTP1(!m.clientHTTP2)
	r.client.Protocols.SetHTTP2(m.clientHTTP2)
	r.client.Protocols.SetUnencryptedHTTP2(m.clientHTTP2)
	r.client.DialContext = func(context.Context, string, string) (net.Conn, error) { return r.dialProxy() }
	if m.absolute {
		r.client.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: r.addr})
	}
	t.Cleanup(r.client.CloseIdleConnections)
	return r
}

func listenOnLoopback(t testing.TB) net.Listener {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { l.Close() })
	return l
}

// nonLoopbackListener reports the unspecified address although it is bound to loopback.
type nonLoopbackListener struct{ net.Listener }

func (l nonLoopbackListener) Addr() net.Addr {
	return &net.TCPAddr{IP: net.IPv4zero, Port: l.Listener.Addr().(*net.TCPAddr).Port}
}

func startProxy(t testing.TB, l net.Listener, opts Options) *Proxy {
	p := must(New(opts))
	served := make(chan error, 1)
	go func() { served <- p.Serve(l) }()
	t.Cleanup(func() {
		_ = p.Shutdown(t.Context()) // the context has ended, so this aborts at once
		if err := <-served; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	return p
}

func (r *testProxy) dialProxy() (net.Conn, error) {
	conn, err := net.Dial("tcp", r.addr)
	if err != nil || !r.connect {
		return conn, err
	}
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: x\r\n\r\n", r.server.Listener.Addr())
	_, err = io.ReadFull(conn, make([]byte, len("HTTP/1.1 200 Connection established\r\n\r\n")))
	return conn, err
}

// A rawConn is a client that writes raw HTTP/1 bytes.
type rawConn struct {
	net.Conn
	in *bufio.Reader
}

func newRawConn(t testing.TB, conn net.Conn) rawConn {
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(waitTimeout))
	return rawConn{conn, bufio.NewReader(conn)}
}

func (r *testProxy) dialRaw() rawConn {
	conn := must(r.dialProxy())
	if r.clientTLS != nil {
		conn = tls.Client(conn, &tls.Config{RootCAs: r.clientTLS.RootCAs, ServerName: "127.0.0.1"})
	}
	return newRawConn(r.t, conn)
}

// formatRequestStart starts a request that reaches the server in the mode of the proxy.
func (r *testProxy) formatRequestStart(method, target string) string {
	if r.absolute {
		target = r.server.URL + target
	}
	return fmt.Sprintf("%s %s HTTP/1.1\r\nHost: %s\r\n", method, target, r.server.Listener.Addr())
}

// A testResponse is a response whose body is closed with its test.
type testResponse struct{ *http.Response }

func (w rawConn) sendRequest(request string) testResponse {
	must(io.WriteString(w, request))
	return w.readResponse()
}

func (w rawConn) readResponse() testResponse {
	return testResponse{must(http.ReadResponse(w.in, nil))} //nolint:bodyclose // closed with the connection
}

func (r *testProxy) newRequest(method, target string, body io.Reader) *http.Request {
	base := r.server.URL
	if !r.absolute && !r.connect {
		base = map[bool]string{false: "http://", true: "https://"}[r.listenerTLS] + r.addr
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), waitTimeout)
	r.t.Cleanup(cancel)
	return must(http.NewRequestWithContext(ctx, method, base+target, body))
}

func (r *testProxy) roundTrip(req *http.Request) testResponse {
	r.t.Helper()
	resp, err := r.client.RoundTrip(req)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { resp.Body.Close() })
	return testResponse{resp}
}

func (r *testProxy) sendGet(target string) testResponse {
	return r.roundTrip(r.newRequest(http.MethodGet, target, nil))
}

func (r testResponse) readBody() string { return string(must(io.ReadAll(r.Body))) }

func (r testResponse) readBodyPrefix(n int) string { return readExactly(r.Body, n) }

func readExactly(r io.Reader, n int) string {
	buf := make([]byte, n)
	must(io.ReadFull(r, buf))
	return string(buf)
}

func (r testResponse) assertErrorResponse(t *testing.T, status int, code string) {
	t.Helper()
	var envelope map[string]map[string]any
	if err := json.UnmarshalRead(r.Body, &envelope); err != nil {
		t.Fatalf("status %d with no envelope: %v", r.StatusCode, err)
	}
	testenv.AssertEqual(t, status, r.StatusCode)
	testenv.AssertEqual(t, any(code), envelope["error"]["code"])
	testenv.AssertEqual(t, 5, len(envelope["error"]))
}

// A recordingTap is a Tap that retains its observations. It has no lock, so the race
// detector finds concurrent calls. Read it once done is closed.
type recordingTap struct {
	t            testing.TB
	request      *traffic.Request
	head         *traffic.ResponseHeader
	upload, body []byte
	calls        []string
	end          traffic.End
	done         chan struct{}
}

func newRecordingTap(t testing.TB) *recordingTap {
	return &recordingTap{t: t, done: make(chan struct{})}
}

func (r *testProxy) Observe(request *traffic.Request) traffic.Tap {
	tap := newRecordingTap(r.t)
	tap.request = request
	r.taps <- tap
	return tap
}

func (r *recordingTap) recordCall(call string) {
	if r.end.Ending != "" {
		r.t.Errorf("%s after End", call)
	}
	r.calls = append(r.calls, call)
}

// formatCalls omits OnResume, which a stall of the test process can add.
func (r *recordingTap) formatCalls() string {
	return strings.ReplaceAll(strings.Join(r.calls, " "), "Resume ", "")
}

func (r *recordingTap) OnRequestChunk(c traffic.Chunk) {
	r.recordCall("RequestChunk")
	r.upload = append(r.upload, c.Data...)
}

func (r *recordingTap) OnRequestEnd() { r.recordCall("RequestEnd") }

func (r *recordingTap) OnResponseHeader(h *traffic.ResponseHeader) {
	r.recordCall("Header")
	r.head = h
}

func (r *recordingTap) OnResponseChunk(c traffic.Chunk) {
	r.recordCall("Chunk")
	r.body = append(r.body, c.Data...)
}

func (r *recordingTap) OnResume(time.Time) { r.recordCall("Resume") }

func (r *recordingTap) OnEnd(e traffic.End) { r.recordCall("End"); r.end = e; close(r.done) }

// waitForEnd waits for the next exchange to end, as it must, in the given way.
func (r *testProxy) waitForEnd(how traffic.Ending) *recordingTap {
	r.t.Helper()
	tap := receiveValue(r.t, r.taps)
	receiveValue(r.t, tap.done)
	testenv.AssertEqual(r.t, how, tap.end.Ending)
	return tap
}

type observerFunc func(*traffic.Request) traffic.Tap

func (f observerFunc) Observe(r *traffic.Request) traffic.Tap { return f(r) }

func disableObservation(o *Options) {
	o.Observer = observerFunc(func(*traffic.Request) traffic.Tap { return traffic.NopTap })
}

func respondWith(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func writeAndFlush(w http.ResponseWriter, text string) {
	fmt.Fprint(w, text)
	w.(http.Flusher).Flush()
}

// A gate blocks a handler until the test opens it or the request ends.
type gate struct {
	opened chan struct{}
	open   func()
}

func newGate() gate {
	opened := make(chan struct{})
	return gate{opened, sync.OnceFunc(func() { close(opened) })}
}

func (g gate) wait(r *http.Request) {
	select {
	case <-g.opened:
	case <-r.Context().Done():
	}
}

func receiveValue[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(waitTimeout):
		t.Fatal("timed out waiting for a channel")
		panic("unreachable")
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// hijackAndWrite takes the connection of an HTTP/1 handler and writes data to it.
func hijackAndWrite(w http.ResponseWriter, data string) net.Conn {
	conn, _, err := http.NewResponseController(w).Hijack()
	must(io.WriteString(must(conn, err), data))
	return conn
}

func writeKeyPair(t testing.TB, pair tls.Certificate) (certFile, keyFile string) {
	dir := t.TempDir()
	key := must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))
	writePEM := func(name, blockType string, content []byte) string {
		return testenv.WriteFile(t, filepath.Join(dir, name), string(pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: content})))
	}
	return writePEM("cert.pem", "CERTIFICATE", pair.Certificate[0]), writePEM("key.pem", "PRIVATE KEY", key)
}

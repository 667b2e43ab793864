package proxy

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/http2"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
)

func TestHeaderSizeLimit(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, respondWith("ok"))
		for size, fits := range map[int]bool{http1.MaxRequestHeaderBytes - 1024: true, http1.MaxRequestHeaderBytes + 9000: false} {
			req := r.newRequest(http.MethodGet, "/", nil)
			req.Header.Set("X-Large", strings.Repeat("x", size))
			resp, err := r.client.RoundTrip(req)
			if err != nil {
				// An HTTP/2 client is told the limit, or loses its connection.
				testenv.AssertEqual(t, true, m.clientHTTP2 && !fits)
				continue
			}
			resp.Body.Close()
			testenv.AssertEqual(t, map[bool]int{true: http.StatusOK, false: http.StatusRequestHeaderFieldsTooLarge}[fits], resp.StatusCode)
		}
		testenv.AssertEqual(t, 1, len(r.taps))
	})
}

func TestConnectionLimit(t *testing.T) {
	r := newTestProxy(t, mitm, respondWith("ok"), func(o *Options) { o.MaxConnections = 2 })
	request := r.formatRequestStart("GET", "/")
	first, second := r.dialRaw(), r.dialRaw()
	testenv.AssertEqual(t, "ok", first.sendRequest(request+"\r\n").readBody())
	testenv.AssertEqual(t, "ok", second.sendRequest(request+"\r\n").readBody())

	_, err := r.dialListener().in.ReadByte()
	testenv.AssertEqual(t, io.EOF, err)
	testenv.AssertContains(t, receiveValue(t, r.notices), "2 are open")

	first.sendRequest(request + "Connection: close\r\n\r\n").readBody()
	must(io.ReadAll(first.Conn.(*tls.Conn).NetConn()))
	testenv.AssertEqual(t, "ok", r.dialRaw().sendRequest(request+"\r\n").readBody())
}

func TestRequestLimitSpansHTTP2Connections(t *testing.T) {
	r := newTestProxy(t, mode{clientHTTP2: true}, abortMidBody(newGate()), func(o *Options) { o.MaxConnections = 2 })
	r.sendGet("/")
	r.sendGet("/")
	r.sendGet("/").assertErrorResponse(t, http.StatusServiceUnavailable, "uhp_probe_overloaded")
	testenv.AssertEqual(t, 2, len(r.taps))
}

// startPipeProxy connects a proxy and a server by pipes, so that they use the clock of synctest.
func startPipeProxy(t *testing.T, handler http.HandlerFunc, overrides ...func(*Options)) (p *Proxy, dial func() rawConn) {
	dialPipe := func(l *handoffListener) net.Conn {
		clientEnd, serverEnd := net.Pipe()
		l.offer(serverEnd)
		return clientEnd
	}
	front, back := newHandoffListener(), newHandoffListener()
	server := &http.Server{Handler: handler}
	go server.Serve(back) //nolint:errcheck // it ends with the test
	t.Cleanup(func() { server.Close() })

	opts := Options{Upstream: &url.URL{Scheme: "http", Host: "server.test"}, StateDir: t.TempDir()}
	disableObservation(&opts)
	for _, override := range overrides {
		override(&opts)
	}
	p = startProxy(t, front, opts)
	p.dialContext = func(context.Context, string, string) (net.Conn, error) { return dialPipe(back), nil }
	return p, func() rawConn {
		w := newRawConn(t, dialPipe(front))
		_ = w.SetDeadline(time.Time{})
		return w
	}
}

func TestHeaderTimeLimit(t *testing.T) {
	const halfHead = "GET / HTTP/1.1\r\nHost: x\r\n"
	tunnel := formatConnect("server.test:80")
	for _, sent := range []string{halfHead, tunnel, tunnel + halfHead, tunnel + "\x16\x03"} {
		synctest.Test(t, func(t *testing.T) {
			_, dial := startPipeProxy(t, respondWith("unused"))
			w, start := dial(), time.Now()
			fmt.Fprint(w, sent)
			must(io.ReadAll(w.in))
			testenv.AssertEqual(t, headerTimeout, time.Since(start))
		})
	}
}

func TestHeaderTimeLimitExcludesBlockedUpload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, dial := startPipeProxy(t, func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(2 * headerTimeout)
			fmt.Fprint(w, len(must(io.ReadAll(r.Body))))
		})
		conn, next := dial(), formatGet("/", "x")
		go func() {
			fmt.Fprint(conn, "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 20000\r\n\r\n"+strings.Repeat("u", 20000)+next[:5])
			fmt.Fprint(conn, next[5:])
		}()
		testenv.AssertEqual(t, "20000", conn.readResponse().readBody())
		testenv.AssertEqual(t, "0", conn.readResponse().readBody())
	})
}

func TestNoTimeoutEndsLongTask(t *testing.T) {
	const pause = clientIdleTimeout + time.Minute
	for _, tunnelled := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			_, dial := startPipeProxy(t, func(w http.ResponseWriter, r *http.Request) {
				upload := string(must(io.ReadAll(r.Body)))
				time.Sleep(pause)
				writeAndFlush(w, upload)
				time.Sleep(pause)
				writeAndFlush(w, " done")
			})
			w := dial()
			if tunnelled {
				w.sendRequest(formatConnect("server.test:80"))
			}
			fmt.Fprint(w, "POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 4\r\n\r\nsl")
			time.Sleep(pause)
			testenv.AssertEqual(t, "slow done", w.sendRequest("ow").readBody())
		})
	}
}

func TestShutdownDoesNotWaitForIdleClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, dial := startPipeProxy(t, respondWith("ok"))
		dial()
		dial().sendRequest(formatConnect("server.test:80"))
		dial().sendRequest(formatGet("/", "x")).readBody()
		synctest.Wait()
		start := time.Now()
		testenv.AssertEqual(t, nil, p.Shutdown(t.Context()))
		testenv.AssertEqual(t, true, time.Since(start) < 100*time.Millisecond)
	})
}

// A server may have processed a stream that it resets with PROTOCOL_ERROR.
func TestPostIsNotRepeatedAfterHTTP2Reset(t *testing.T) {
	var posts atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
			_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
			framer := http2.NewFramer(conn, conn)
			_ = framer.WriteSettings()
			for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
				if headers, ok := frame.(*http2.HeadersFrame); ok {
					posts.Add(1)
					_ = framer.WriteRSTStream(headers.StreamID, http2.ErrCodeProtocol)
				}
			}
		},
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	r := newTestProxy(t, mode{listenerTLS: true, serverTLS: true, clientHTTP2: true}, respondWith("unused"), func(o *Options) {
		o.Upstream = must(url.Parse(server.URL))
	})
	testenv.AssertEqual(t, http.StatusBadGateway, r.roundTrip(r.newRequest(http.MethodPost, "/cancel", nil)).StatusCode)
	testenv.AssertEqual(t, 1, posts.Load())
}

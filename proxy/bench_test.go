package proxy

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

type countingListener struct {
	net.Listener
	writes *atomic.Int32
}

type countingConn struct {
	net.Conn
	writes *atomic.Int32
}

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return countingConn{conn, l.writes}, err
}

func (c countingConn) Write(p []byte) (int, error) {
	c.writes.Add(1)
	return c.Conn.Write(p)
}

func TestSmallResponseUsesOneWrite(t *testing.T) {
	var writes atomic.Int32
	r := newTestProxyOn(t, countingListener{listenOnLoopback(t), &writes}, reverse, respondWith(strings.Repeat("x", 2000)+"\n"))
	testenv.AssertEqual(t, 2001, len(r.sendGet("/").readBody()))
	testenv.AssertEqual(t, 1, writes.Load())
}

// compareWithPeers runs bench with no proxy, a tuned ReverseProxy and uhp-probe. Client and
// server share the process, so a proxy's cost is its difference from "direct".
func compareWithPeers(b *testing.B, handler http.HandlerFunc, bench func(b *testing.B, dial func() rawConn)) {
	for _, peer := range []string{"direct", "ReverseProxy", "uhp-probe"} {
		b.Run(peer, func(b *testing.B) {
			r := newTestProxy(b, reverse, handler, disableObservation)
			addr := r.addr
			switch peer {
			case "direct":
				addr = r.server.Listener.Addr().String()
			case "ReverseProxy":
				tuned := httputil.NewSingleHostReverseProxy(must(url.Parse(r.server.URL)))
				tuned.Transport, tuned.FlushInterval, tuned.BufferPool, tuned.ErrorLog = upstream.NewTransport(nil), -1, sharedBuffers{}, discardLogger
				front := httptest.NewServer(tuned)
				b.Cleanup(front.Close)
				addr = front.Listener.Addr().String()
			}
			b.ReportAllocs()
			bench(b, func() rawConn { return newRawConn(b, must(net.Dial("tcp", addr))) })
		})
	}
}

type sharedBuffers struct{}

func (sharedBuffers) Get() []byte { return getBuffer().input }

func (sharedBuffers) Put(buf []byte) { (&buffer{input: buf}).release() }

const benchRequest = "GET /v1/responses/resp_1 HTTP/1.1\r\nHost: x\r\nUser-Agent: bench\r\nAuthorization: Bearer token\r\n\r\n"

func readResponses(b *testing.B, dial func() rawConn) {
	w := dial()
	for b.Loop() {
		must(io.Copy(io.Discard, w.sendRequest(benchRequest).Body))
	}
}

func respondWithSize(size int) http.HandlerFunc {
	body := make([]byte, size)
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", fmt.Sprint(size))
		must(w.Write(body))
	}
}

func BenchmarkSmallResponse(b *testing.B) { compareWithPeers(b, respondWithSize(2<<10), readResponses) }

func BenchmarkDownload16MB(b *testing.B) { compareWithPeers(b, respondWithSize(16<<20), readResponses) }

func BenchmarkStreamOf1000Events(b *testing.B) {
	event := "data: " + strings.Repeat("x", 192) + "\n\n"
	compareWithPeers(b, func(w http.ResponseWriter, _ *http.Request) {
		for range 1000 {
			writeAndFlush(w, event)
		}
	}, readResponses)
}

func BenchmarkIdleStream(b *testing.B) {
	const streams = 1000
	getKilobytesInUse := func() float64 {
		runtime.GC()
		runtime.GC()
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc+m.StackInuse) / 1024
	}
	compareWithPeers(b, abortMidBody(newGate()), func(b *testing.B, dial func() rawConn) {
		before := getKilobytesInUse()
		for range streams {
			dial().sendRequest(benchRequest).readBodyPrefix(4)
		}
		b.ReportMetric((getKilobytesInUse()-before)/streams, "KB/stream")
		b.ReportMetric(0, "ns/op")
	})
}

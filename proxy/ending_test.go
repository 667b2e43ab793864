package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func abortMidBody(g gate) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sized" {
			w.Header().Set("Content-Length", "100")
		}
		writeAndFlush(w, "part")
		g.wait(r)
		panic(http.ErrAbortHandler)
	}
}

func assertTruncated(t *testing.T, actual testResponse) {
	t.Helper()
	if _, err := io.ReadAll(actual.Body); err == nil || strings.Contains(err.Error(), "deadline") {
		t.Errorf("the client read %v, expected a connection error", err)
	}
}

func TestTruncationReachesClient(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		for _, target := range []string{"/stream", "/sized"} {
			g := newGate()
			r := newTestProxy(t, m, abortMidBody(g))
			actual := r.sendGet(target)
			testenv.AssertEqual(t, "part", actual.readBodyPrefix(4))
			g.open()
			assertTruncated(t, actual)
			testenv.AssertEqual(t, true, r.waitForEnd(traffic.Reset).end.Cause != "")
		}
	})
}

func TestDisconnectReachesSilentServer(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		arrived, disconnected := make(chan bool, 1), make(chan bool, 1)
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			must(io.ReadAll(r.Body))
			if r.URL.Path == "/stream" {
				writeAndFlush(w, "part")
			}
			arrived <- true
			<-r.Context().Done()
			disconnected <- true
			panic(http.ErrAbortHandler)
		})
		for _, target := range []string{"/stream", "/no-head"} {
			req := r.newRequest(http.MethodPost, target, strings.NewReader("{}"))
			ctx, disconnect := context.WithCancel(req.Context())
			go func() {
				if resp, err := r.client.RoundTrip(req.WithContext(ctx)); err == nil {
					_, _ = io.Copy(io.Discard, resp.Body)
					resp.Body.Close()
				}
			}()
			receiveValue(t, arrived)
			disconnect()
			receiveValue(t, disconnected)
			r.waitForEnd(traffic.ClientClosed)
		}
	})
}

func TestMalformedUploadIsAttributedToClient(t *testing.T) {
	r := newTestProxy(t, reverse, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body) })
	fmt.Fprint(r.dialRaw(), r.formatRequestStart("POST", "/")+"Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\nnonsense\r\n")
	testenv.AssertEqual(t, "RequestChunk End", r.waitForEnd(traffic.ClientClosed).formatCalls())
}

func TestResponseToIncompleteUploadArrives(t *testing.T) {
	forEachHTTP1Mode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, _ *http.Request) {
			hijackAndWrite(w, "HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno").Close()
		})
		for _, sent := range []int{1, 8 << 20} {
			w := r.dialRaw()
			fmt.Fprint(w, r.formatRequestStart("POST", "/")+"Content-Length: 100000000\r\n\r\n")
			go w.Write(make([]byte, sent)) //nolint:errcheck // the refusal ends it
			actual := w.readResponse()
			testenv.AssertEqual(t, "413no", fmt.Sprint(actual.StatusCode, actual.readBody()))
		}
	})
}

// endCounter counts Ends.
type endCounter struct {
	traffic.Tap
	ended *atomic.Int32
}

func (w endCounter) OnEnd(traffic.End) { w.ended.Add(1) }

func TestEndPrecedesLastBytes(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		var ended atomic.Int32
		g := newGate()
		defer g.open()
		// The server leaves its HTTP/2 stream open, so only the length shows that the body is complete.
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "2")
			writeAndFlush(w, "ok")
			g.wait(r)
		}, func(o *Options) {
			o.Observer = observerFunc(func(*traffic.Request) traffic.Tap { return endCounter{traffic.NopTap, &ended} })
		})
		r.sendGet("/").readBodyPrefix(2)
		testenv.AssertEqual(t, 1, ended.Load())
	})
}

func TestUnreachableServer(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, respondWith("unused"))
		r.server.Close()
		r.roundTrip(r.newRequest(http.MethodPost, "/?key=secret", strings.NewReader("{}"))).
			assertErrorResponse(t, http.StatusBadGateway, "uhp_probe_upstream_unreachable")
		tap := r.waitForEnd(traffic.Unreachable)
		testenv.AssertEqual(t, false, tap.head != nil)
		testenv.AssertContains(t, tap.end.Cause, "no response from "+r.server.URL+": connect")
		testenv.AssertContains(t, tap.end.Cause, "refused")
		testenv.AssertEqual(t, 0, len(r.notices))
	})
}

func TestUntrustedServer(t *testing.T) {
	for _, m := range modes {
		if m.serverTLS {
			r := newTestProxy(t, m, respondWith("unused"), func(o *Options) { o.Connector.GetTLSConfig = nil })
			r.sendGet("/").assertErrorResponse(t, http.StatusBadGateway, "uhp_probe_upstream_untrusted")
			testenv.AssertContains(t, r.waitForEnd(traffic.Unreachable).end.Cause, "--upstream-ca")
		}
	}
}

func TestCauseNamesWrongScheme(t *testing.T) {
	r := newTestProxy(t, reverse, respondWith("unused"), func(o *Options) { o.Upstream = &url.URL{Scheme: "https", Host: o.Upstream.Host} })
	r.sendGet("/")
	testenv.AssertContains(t, r.waitForEnd(traffic.Unreachable).end.Cause, "does not speak TLS")
}

func TestCauseQuotesNothingFromTheWire(t *testing.T) {
	r := newTestProxy(t, mode{clientHTTP2: true}, func(w http.ResponseWriter, r *http.Request) {
		hijackAndWrite(w, "GET "+r.RequestURI+" HTTP/1.1\r\n\r\n").Close()
	})
	r.sendGet("/?key=secret")
	cause := r.waitForEnd(traffic.Unreachable).end.Cause
	testenv.AssertContains(t, cause, "malformed HTTP")
	testenv.AssertNotContains(t, cause, "secret")
}

func TestPostIsNeverSentTwice(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		var posts atomic.Int32
		r := newTestProxy(t, m, func(_ http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				testenv.AssertEqual(t, "k", r.Header.Get("Idempotency-Key"))
				posts.Add(1)
				panic(http.ErrAbortHandler)
			}
		})
		r.sendGet("/leave-a-connection-to-reuse").readBody()
		req := r.newRequest(http.MethodPost, "/cancel", nil)
		req.Header.Set("Idempotency-Key", "k")
		if m.clientHTTP2 {
			r.roundTrip(req).assertErrorResponse(t, http.StatusBadGateway, "uhp_probe_upstream_unreachable")
		} else {
			// The relay forwards the close of a reused connection.
			_, err := r.client.RoundTrip(markNotReplayable(req)) //nolint:bodyclose // there is no response
			testenv.AssertEqual(t, true, err != nil)
		}
		testenv.AssertEqual(t, 1, posts.Load())
	})
}

// markNotReplayable keeps the test's own transport from retrying req.
func markNotReplayable(req *http.Request) *http.Request {
	hideFromTransport(req.Header, "Idempotency-Key")
	return req
}

func TestShutdownDrains(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		g := newGate()
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			writeAndFlush(w, "first")
			g.wait(r)
			writeAndFlush(w, " last")
		})
		actual := r.sendGet("/")
		r.proxy.server.RegisterOnShutdown(g.open)
		stopped := make(chan error, 1)
		go func() { stopped <- r.proxy.Shutdown(t.Context()) }()
		testenv.AssertEqual(t, "first last", actual.readBody())
		r.client.CloseIdleConnections()
		testenv.AssertEqual(t, nil, receiveValue(t, stopped))
		r.waitForEnd(traffic.Complete)
	})
}

func TestShutdownAbortsAtDeadline(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, abortMidBody(newGate()))
		actual := r.sendGet("/")
		expired, cancel := context.WithCancel(t.Context())
		cancel()
		testenv.AssertEqual(t, context.Canceled, r.proxy.Shutdown(expired))
		testenv.AssertEqual(t, traffic.Aborted, receiveValue(t, r.taps).end.Ending)
		assertTruncated(t, actual)
	})
}

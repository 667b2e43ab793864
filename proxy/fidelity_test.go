package proxy

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

func TestTargetsArriveAsSent(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, http1.GetOriginForm(r.RequestURI), " ", r.URL.IsAbs())
		})
		for _, target := range []string{
			"/", "/a/../b/./c", "/a/..%2f..%2Fb", "/a//b", "//a/..%2fb", "/{x}/..%2fb", "/caf\u00e9/%41",
			"/a?", "/a?z=1;y=%zz&&a=%20+", "/a?next=http://x//y?z", "//{x}/..%2fb",
		} {
			var actual testResponse
			if m.clientHTTP2 {
				req := r.newRequest(http.MethodGet, "", nil)
				upstream.SetTarget(req, target)
				actual = r.roundTrip(req)
			} else {
				actual = r.dialRaw().sendRequest(r.formatRequestStart("GET", target) + "\r\n")
			}
			serverHTTP2 := m.clientHTTP2 && m.serverTLS && !m.serverNoALPN
			absoluteForm := strings.HasPrefix(target, "//{") && m.clientHTTP2 && !serverHTTP2
			testenv.AssertEqual(t, fmt.Sprint(target, " ", absoluteForm), actual.readBody())
			testenv.AssertEqual(t, target, r.waitForEnd(traffic.Complete).request.Target)
		}
	})
}

func TestHeadersArriveAsSent(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		answer := http.Header{"Set-Cookie": {"a=1", "b=2"}, "Content-Encoding": {"gzip"}, "Content-Length": {"6"}, "X-Empty": {""}}
		arrived := make(chan *http.Request, 1)
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			arrived <- r
			w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
			copyEndToEnd(w.Header(), answer)
			fmt.Fprint(w, "<html>")
		})
		for _, sent := range []http.Header{
			{},
			{"User-Agent": {"app/1"}, "Accept-Encoding": {"identity"}, "X-Forwarded-For": {"192.0.2.1"}, "X-Twice": {"b", "a,  c"}, "Te": {"trailers"}},
		} {
			req := r.newRequest(http.MethodGet, "/", nil)
			req.Header = sent.Clone()
			req.Header["User-Agent"] = sent["User-Agent"]
			actual := r.roundTrip(req)
			testenv.AssertEqual(t, "<html>", actual.readBody())
			tap, atServer := r.waitForEnd(traffic.Complete), receiveValue(t, arrived)
			testenv.AssertEqual(t, sent, atServer.Header)
			testenv.AssertEqual(t, sent, tap.request.Header)
			testenv.AssertEqual(t, answer, actual.Header)
			testenv.AssertEqual(t, answer, tap.head.Header)
			testenv.AssertEqual(t, r.server.URL, tap.request.Scheme+"://"+tap.request.Host)
			testenv.AssertEqual(t, tap.request.Host, atServer.Host)
			testenv.AssertEqual(t, m.clientHTTP2, actual.ProtoMajor == 2)
			testenv.AssertEqual(t, m.clientHTTP2 && m.serverTLS && !m.serverNoALPN, atServer.ProtoMajor == 2)
		}
	})
}

// The server sends nothing more until the client has what came before, so holding anything back would hang.
func TestHeaderAndChunksAreNotDelayed(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		next := make(chan string)
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/sized" {
				w.Header().Set("Content-Length", "6")
			}
			writeAndFlush(w, "")
			for range 3 {
				writeAndFlush(w, receiveValue(t, next))
			}
		})
		for _, target := range []string{"/stream", "/sized"} {
			actual := r.sendGet(target)
			for _, chunk := range []string{"a", "bb", "ccc"} {
				next <- chunk
				testenv.AssertEqual(t, chunk, actual.readBodyPrefix(len(chunk)))
			}
			testenv.AssertEqual(t, "", actual.readBody())
			// A stall of the test process adds a Resume.
			calls := strings.Join(slices.Compact(r.waitForEnd(traffic.Complete).calls), " ")
			testenv.AssertContains(t, calls, "Header Resume Chunk Resume Chunk Resume Chunk")
		}
	})
}

func TestCloseDelimitedStream(t *testing.T) {
	forEachHTTP1Mode(t, func(t *testing.T, m mode) {
		g := newGate()
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			conn := hijackAndWrite(w, "HTTP/1.0 200 OK\r\n\r\nfirst")
			defer conn.Close()
			g.wait(r)
			fmt.Fprint(conn, "last")
		})
		actual := r.sendGet("/")
		testenv.AssertEqual(t, "first", actual.readBodyPrefix(5))
		g.open()
		testenv.AssertEqual(t, "last", actual.readBody())
		r.waitForEnd(traffic.Complete)
	})
}

func TestUploadAndResponseInterleave(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).EnableFullDuplex()
			writeAndFlush(w, "")
			writeAndFlush(w, readExactly(r.Body, 3))
			writeAndFlush(w, string(must(io.ReadAll(r.Body))))
		})
		for _, length := range []int64{-1, 6} {
			body, send := io.Pipe()
			req := r.newRequest(http.MethodPost, "/", body)
			req.ContentLength = length
			go fmt.Fprint(send, "one")
			actual := r.roundTrip(req)
			testenv.AssertEqual(t, "one", actual.readBodyPrefix(3))
			fmt.Fprint(send, "two")
			send.Close()
			testenv.AssertEqual(t, "two", actual.readBody())
			testenv.AssertEqual(t, "onetwo", string(r.waitForEnd(traffic.Complete).upload))
		}
	})
}

func TestUploadsAndDownloads(t *testing.T) {
	file := must(io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{}), 2<<20)))
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Got", fmt.Sprintf("%d %x", r.ContentLength, sha256.Sum256(must(io.ReadAll(r.Body)))))
			w.Header().Set("Content-Length", fmt.Sprint(len(file)))
			must(w.Write(file))
		})
		actual := r.roundTrip(r.newRequest(http.MethodPut, "/", bytes.NewReader(file)))
		testenv.AssertEqual(t, fmt.Sprintf("%d %x", len(file), sha256.Sum256(file)), actual.Header.Get("Got"))
		testenv.AssertEqual(t, true, actual.readBody() == string(file))
		tap := r.waitForEnd(traffic.Complete)
		testenv.AssertEqual(t, true, bytes.Equal(tap.upload, file) && bytes.Equal(tap.body, file))
	})
}

func TestBodilessResponses(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodHead {
				w.Header().Set("Content-Length", "42")
				return
			}
			w.WriteHeader(http.StatusNoContent)
		})
		testenv.AssertEqual(t, 42, r.roundTrip(r.newRequest(http.MethodHead, "/", nil)).ContentLength)
		testenv.AssertEqual(t, http.StatusNoContent, r.roundTrip(r.newRequest(http.MethodDelete, "/", nil)).StatusCode)
		for range 2 {
			testenv.AssertEqual(t, "RequestEnd Header End", r.waitForEnd(traffic.Complete).formatCalls())
		}
	})
}

func TestTrailers(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Trailer", "Echo")
			writeAndFlush(w, string(must(io.ReadAll(r.Body))))
			w.Header().Set("Echo", r.Trailer.Get("Sum"))
			w.Header().Set(http.TrailerPrefix+"Unannounced", "yes")
		})
		req := r.newRequest(http.MethodPost, "/", io.MultiReader(strings.NewReader("body")))
		req.Trailer = http.Header{"Sum": {"42"}}
		actual := r.roundTrip(req)
		testenv.AssertEqual(t, "body", actual.readBody())
		testenv.AssertEqual(t, http.Header{"Echo": {"42"}, "Unannounced": {"yes"}}, actual.Trailer)
	})
}

func TestExpectContinue(t *testing.T) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refuse" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, string(must(io.ReadAll(r.Body))))
	}
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, handler)
		req := r.newRequest(http.MethodPost, "/", strings.NewReader("file"))
		req.Header.Set("Expect", "100-continue")
		testenv.AssertEqual(t, "file", r.roundTrip(req).readBody())
		if m.clientHTTP2 {
			return
		}
		const expect = "Expect: 100-continue\r\nContent-Length: 4\r\n\r\n"
		testenv.AssertEqual(t, http.StatusUnauthorized, r.dialRaw().sendRequest(r.formatRequestStart("POST", "/refuse")+expect).StatusCode)
		w := r.dialRaw()
		testenv.AssertEqual(t, http.StatusContinue, w.sendRequest(r.formatRequestStart("POST", "/")+expect).StatusCode)
		testenv.AssertEqual(t, "file", w.sendRequest("file").readBody())
	})
}

func TestEarlyHints(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "</a>")
			w.WriteHeader(http.StatusEarlyHints)
			w.Header().Del("Link")
		})
		var interim string
		req := r.newRequest(http.MethodGet, "/", nil)
		actual := r.roundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
			Got1xxResponse: func(status int, h textproto.MIMEHeader) error {
				interim = fmt.Sprint(status, h["Link"])
				return nil
			},
		})))
		testenv.AssertEqual(t, "103 [</a>]", interim)
		testenv.AssertEqual(t, "", actual.Header.Get("Link"))
		testenv.AssertEqual(t, http.StatusOK, r.waitForEnd(traffic.Complete).head.Status)
	})
}

func TestWebSocket(t *testing.T) {
	forEachHTTP1Mode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			socket := websocket.NetConn(t.Context(), must(websocket.Accept(w, r, nil)), websocket.MessageText)
			defer socket.Close()
			_, _ = io.Copy(socket, socket)
		})
		req := r.newRequest(http.MethodGet, "/", nil)
		//nolint:bodyclose // the socket owns the body
		conn, _, err := websocket.Dial(req.Context(), req.URL.String(), &websocket.DialOptions{HTTPClient: &http.Client{Transport: r.client}})
		socket := websocket.NetConn(req.Context(), must(conn, err), websocket.MessageText)
		fmt.Fprint(socket, "ping")
		testenv.AssertEqual(t, "ping", readExactly(socket, 4))
		testenv.AssertEqual(t, nil, socket.Close())
		tap := r.waitForEnd(traffic.Complete)
		testenv.AssertEqual(t, "RequestEnd Header End", tap.formatCalls())
		testenv.AssertEqual(t, http.StatusSwitchingProtocols, tap.head.Status)
	})
}

func TestThousandConcurrentStreams(t *testing.T) {
	const streams = 1000
	forEachMode(t, func(t *testing.T, m mode) {
		// A thousand TLS handshakes per side would take seconds, so those modes reuse fewer connections.
		concurrency := streams
		if m.serverTLS {
			concurrency = 40
		}
		r := newTestProxy(t, m, func(w http.ResponseWriter, r *http.Request) {
			id := readExactly(r.Body, int(r.ContentLength))
			for i := range 3 {
				writeAndFlush(w, fmt.Sprintf("data: %s.%d\n\n", id, i))
			}
		})
		var clients sync.WaitGroup
		for first := range concurrency {
			clients.Go(func() {
				for id := first; id < streams; id += concurrency {
					resp, err := r.client.RoundTrip(r.newRequest(http.MethodPost, "/", strings.NewReader(fmt.Sprint(id))))
					if err != nil {
						t.Error(err)
						return
					}
					body, err := io.ReadAll(resp.Body)
					resp.Body.Close()
					if expected := fmt.Sprintf("data: %[1]d.0\n\ndata: %[1]d.1\n\ndata: %[1]d.2\n\n", id); err != nil || string(body) != expected {
						t.Errorf("read %q and %v, expected %q", body, err, expected)
					}
				}
			})
		}
		clients.Wait()
		for range streams {
			r.waitForEnd(traffic.Complete)
		}
	})
}

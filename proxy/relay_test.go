package proxy

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

const (
	okResponse      = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
	chunkedResponse = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
	getRequest      = "GET {origin}/ HTTP/1.1\r\nHost: {host}\r\n\r\n"
	postPrefix      = "POST {origin}/ HTTP/1.1\r\nHost: {host}\r\n"
	upgradeRequest  = "GET {origin}/ HTTP/1.1\r\nHost: {host}\r\nConnection: upgrade\r\nUpgrade: custom\r\n\r\n"
)

// Each step is sent by the client (>) or the server (<), and must arrive unchanged before the next one is sent.
func TestRelayForwardsBytesUnchanged(t *testing.T) {
	longTrailer := "X-Trailer: " + strings.Repeat("t", 5000) + "\r\n\r\n"
	for name, test := range map[string]struct {
		steps []string
		// observed has the status, request body and response body of each exchange.
		observed []string
	}{
		"header case, order and reason phrase": {[]string{
			">GET {origin}/ HTTP/1.1\r\nz-last:1\r\nhOsT:  {host}\r\nA-FIRST:  2 \r\nz-last: 3\r\nKeep-Alive: 5\r\nX-Folded: a\r\n b\r\n\r\n",
			"<HTTP/1.1 200 Fine, thanks\r\nz: 1\r\ncontent-LENGTH: 2\r\nKeep-Alive: timeout=2\r\nA : 2\r\n\r\nok",
		}, []string{"200  ok"}},
		"invalid escape": {[]string{">GET {origin}//%zz/{x}/..%2f?%zz HTTP/1.1\r\nHost: {host}\r\n\r\n", "<" + okResponse}, []string{"200  ok"}},
		"Pragma": {[]string{
			">GET {origin}/ HTTP/1.1\r\nHost: {host}\r\nPragma: no-cache\r\n\r\n", "<HTTP/1.1 200 OK\r\nPragma: no-cache\r\nContent-Length: 0\r\n\r\n",
		}, []string{"200  "}},
		"status 099":      {[]string{">" + getRequest, "<HTTP/1.1 099\r\nContent-Length: 2\r\n\r\nok"}, []string{"99  ok"}},
		"bare line feeds": {[]string{">GET {origin}/ HTTP/1.1\nHost: {host}\n\n", "<HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n2\nok\n0\n\n"}, []string{"200  ok"}},
		"chunk boundaries, extensions and trailers": {[]string{
			">" + postPrefix + "Transfer-Encoding: chunked\r\n\r\n1;a=\"b\"\r\nu\r\n0", ">1\r", ">\np\r\n0\r\n" + longTrailer,
			"<" + chunkedResponse + "1\r\na\r\n00A;x=y\r\n01234", "<56789\r", "<\n0;last\r\nX-", "<" + longTrailer,
		}, []string{"200 up a0123456789"}},
		"repeated Transfer-Encoding": {[]string{
			">" + getRequest, "<HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n",
		}, []string{"200  ok"}},
		"gzip transfer coding": {[]string{
			">" + getRequest, "<HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n2\r\ngz\r\n0\r\n\r\n",
		}, []string{"200  gz"}},
		"close-delimited body": {[]string{">" + getRequest, "<HTTP/1.1 200 OK\r\n\r\n", "<a", "<b"}, []string{"200  ab"}},
		"chunked response to HTTP/1.0": {[]string{
			">GET {origin}/ HTTP/1.0\r\nHost: {host}\r\n\r\n", "<" + chunkedResponse + "2\r\nok\r\n0\r\n\r\n",
		}, []string{"200  ok"}},
		"pipelining": {[]string{
			">HEAD {origin}/ HTTP/1.1\r\nHost: {host}\r\n\r\n" + postPrefix + "Content-Length: 2\r\n\r\nup\r\n" + getRequest,
			"<HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n" + okResponse + "HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\nContent-Type: a/b\r\n\r\n",
		}, []string{"200  ", "200 up ok", "304  "}},
		"interim responses": {[]string{
			">" + postPrefix + "Expect: 100-continue\r\nContent-Length: 2\r\n\r\n", "<HTTP/1.1 100 Go on\r\n\r\n", ">up",
			"<HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n", "<" + okResponse,
		}, []string{"200 up ok"}},
		"upgrade": {[]string{
			">" + upgradeRequest, "<HTTP/1.1 101 Switching\r\nUpgrade: custom\r\n\r\n\x00first", ">\x00\x01 not HTTP\r\n\r\n", "<\xff",
		}, []string{"101  "}},
		"refused upgrade": {[]string{">" + upgradeRequest, "<" + okResponse, ">" + getRequest, "<" + okResponse}, []string{"200  ok", "200  ok"}},
		"response during an upload": {[]string{
			">" + postPrefix + "Content-Length: 3\r\n\r\na", "<" + chunkedResponse + "1\r\nx\r\n", ">b", "<0\r\n\r\n", ">c" + getRequest, "<" + okResponse,
		}, []string{"200 ab x", "200  ok"}},
		"unsolicited 408": {[]string{">" + getRequest, "<" + okResponse, "<HTTP/1.1 408 Timeout\r\n\r\n"}, []string{"200  ok"}},
	} {
		t.Run(name, func(t *testing.T) {
			forEachHTTP1Mode(t, func(t *testing.T, m mode) {
				s := newRawSession(t, m)
				s.runSteps(test.steps...)
				s.server.Close()
				testenv.AssertEqual(t, "", s.client.readUntilEOF())
				for _, expected := range test.observed {
					tap := s.waitForEnd(traffic.Complete)
					testenv.AssertEqual(t, expected, fmt.Sprintf("%d %s %s", tap.head.Status, tap.upload, tap.body))
				}
				testenv.AssertEqual(t, 0, len(s.taps)+len(s.losses.GetCounts()))
			})
		})
	}
}

func TestRelayForwardsHalfClose(t *testing.T) {
	forEachHTTP1Mode(t, func(t *testing.T, m mode) {
		s := newRawSession(t, m)
		s.runSteps(">" + getRequest)
		testenv.RequireNoError(t, closeWrite(s.client.Conn))
		testenv.AssertEqual(t, "", s.server.readUntilEOF())
		s.runSteps("<"+okResponse[:len(okResponse)-1], "<k")
		s.server.Close()
		testenv.AssertEqual(t, "", s.client.readUntilEOF())
	})
}

// A Go handler returns when its client disconnects, which ends the stream cleanly but without a terminal event.
func TestStreamEndAfterClientFINIsAttributedToClient(t *testing.T) {
	for _, steps := range [][2]string{{"<" + chunkedResponse, "<0\r\n\r\n"}, {">", "<" + chunkedResponse + "0\r\n\r\n"}} {
		s := newRawSession(t, reverse)
		s.runSteps(">"+getRequest, steps[0])
		testenv.RequireNoError(t, closeWrite(s.client.Conn))
		s.server.readUntilEOF()
		s.runSteps(steps[1])
		s.waitForEnd(traffic.ClientClosed)
	}
}

func TestRelayForwardsReset(t *testing.T) {
	forEachHTTP1Mode(t, func(t *testing.T, m mode) {
		for _, ending := range []traffic.Ending{traffic.Reset, traffic.ClientClosed} {
			s := newRawSession(t, m)
			s.runSteps(">"+getRequest, "<HTTP/1.1 200 OK\r\n\r\npartial")
			sender, receiver := s.server, s.client
			if ending == traffic.ClientClosed {
				sender, receiver = receiver, sender
			}
			resetConn(sender.Conn)
			_, err := receiver.in.ReadByte()
			testenv.AssertEqual[error](t, syscall.ECONNRESET, err, cmpopts.EquateErrors())
			s.waitForEnd(ending)
		}
	})
}

func TestRelayPreservesKeepAliveBehavior(t *testing.T) {
	forEachHTTP1Mode(t, func(t *testing.T, m mode) {
		s := newRawSession(t, m)
		s.runSteps(">"+getRequest, "<"+okResponse)
		firstClient, firstServer := s.client, s.server

		// A new client connection gets a new server connection, although the first one is idle.
		s.client, s.server = s.dialRaw(), rawConn{}
		s.runSteps(">"+postPrefix+"Content-Length: 0\r\n\r\n", "<"+okResponse)
		firstServer.Close()
		testenv.AssertEqual(t, "", firstClient.readUntilEOF())

		// A request that races with the keep-alive timeout gets the close, which clients retry, and not a 502.
		s.runSteps(">" + getRequest)
		s.server.Close()
		testenv.AssertEqual(t, "", s.client.readUntilEOF())
	})
}

func TestRequestPipelinedBehindAnnouncedCloseIsNotUnreachable(t *testing.T) {
	for connection, expected := range map[string]traffic.Ending{"close": traffic.Aborted, "keep-alive": traffic.Unreachable} {
		s := newRawSession(t, reverse)
		s.runSteps(">"+getRequest+getRequest, "<HTTP/1.1 204 No Content\r\nConnection: "+connection+"\r\n\r\n")
		s.server.Close()
		s.waitForEnd(traffic.Complete)
		s.waitForEnd(expected)
	}
}

func TestRelayEditsOnlyHostAndProxyFields(t *testing.T) {
	for sent, expected := range map[string]string{
		"GET / HTTP/1.1\r\na: 1\r\nhOST:\tapp.test\r\nb: 2\r\n\r\n": "GET / HTTP/1.1\r\na: 1\r\nhOST:\t{host}\r\nb: 2\r\n\r\n",
		"GET / HTTP/1.0\r\n\r\n":                                    "GET / HTTP/1.0\r\nHost: {host}\r\n\r\n",
		"GET http://{host}?q HTTP/1.1\r\nHost: x\r\nproxy-authorization: secret\r\nProxy-Connection: keep-alive\r\n\r\n":  "GET /?q HTTP/1.1\r\nHost: {host}\r\n\r\n",
		"GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AA\r\n\r\n":  "GET / HTTP/1.1\r\nHost: {host}\r\n\r\n",
		"GET / HTTP/1.1\r\nHost: x\r\nconnection: upgrade, close\r\nUpgrade: h2c\r\nProxy-Authorization: a\r\n b\r\n\r\n": "GET / HTTP/1.1\r\nHost: {host}\r\nconnection: close\r\n\r\n",
	} {
		s := newRawSession(t, reverse)
		s.sendFromClient(sent)
		s.assertServerReceives(expected)
	}
}

func TestLocationOnUpstreamOriginIsMapped(t *testing.T) {
	for location, expected := range map[string]string{
		"http://{host}/a?b=%zz#c": "http://proxy.test:1/a?b=%zz#c",
		"HTTP://{host}":           "http://proxy.test:1",
		"//{host}/a":              "http://proxy.test:1/a",
		"https://{host}/a":        "https://{host}/a",
		"http://{host}@a.test/":   "http://{host}@a.test/",
		"http://127.0.0.1/a":      "http://127.0.0.1/a",
		"/a?next=http://{host}/":  "/a?next=http://{host}/",
	} {
		s := newRawSession(t, reverse)
		s.sendFromClient("GET / HTTP/1.1\r\nHost: proxy.test:1\r\n\r\n")
		s.assertServerReceives(getRequest)
		format := "HTTP/1.1 307 Moved\r\nlocation: %s\r\nContent-Length: 2\r\n\r\nok"
		fmt.Fprintf(s.server, format, s.expandForServer(location))
		s.assertClientReceives(fmt.Sprintf(format, s.expandForServer(expected)))
		testenv.AssertEqual(t, s.expandForServer(location), s.waitForEnd(traffic.Complete).head.Header.Get("Location"))
	}
}

func TestRedirectStaysOnProxy(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		var r *testProxy
		r = newTestProxy(t, m, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Location", r.server.URL+"/next") })
		testenv.AssertEqual(t, r.newRequest(http.MethodGet, "/next", nil).URL.String(), r.sendGet("/").Header.Get("Location"))
	})
}

func TestAmbiguousRequestIsNotForwarded(t *testing.T) {
	for _, fields := range []string{
		"Content-Length: 5\r\nTransfer-Encoding: chunked", "Content-Length: 5\r\nContent-Length: 6", "Content-Length: +5",
		"Transfer-Encoding: chunked, gzip", "Transfer-Encoding : chunked", "Transfer-Encoding:\r\n chunked", "Host: other.test", "X: a\rContent-Length: 5",
		"Transfer-Encoding: chunked, identity", "Transfer-Encoding: chunked\r\nTransfer-Encoding:", "Transfer-Encoding: chunked,",
		"Content-Length: 5, 5", "Content-Length: 5\r\nContent-Length: 5", "X: a\nContent-Length: 5", "X: a\r\n Content-Length: 5", "X: a\r\n \r\nY: b",
	} {
		s := newRawSession(t, reverse)
		s.sendFromClient(getRequest + postPrefix + fields + "\r\n\r\n0\r\n\r\n")
		s.assertServerReceives(getRequest)
		s.runSteps("<" + okResponse)
		s.client.readResponse().assertErrorResponse(t, http.StatusBadRequest, "uhp_probe_bad_request")
		testenv.AssertEqual(t, "", s.server.readUntilEOF()+s.client.readUntilEOF())
		testenv.AssertContains(t, receiveValue(t, s.notices), "refused a request")
		testenv.AssertEqual(t, 1, len(s.taps))
	}
}

func TestMalformedResponseIsForwardedWithoutInspection(t *testing.T) {
	for _, steps := range [][]string{
		{"<SSH-2.0-secret"},
		{"<HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab"},
		{"<HTTP/1.1 200 OK\r\nsecret\r\n\r\n"},
		{"<" + chunkedResponse + "2\r\nok\r\n", "<secret\r\n"},
	} {
		s := newRawSession(t, reverse)
		s.runSteps(">" + getRequest)
		s.runSteps(steps...)
		s.runSteps(">"+getRequest, "<"+okResponse)
		s.waitForEnd(traffic.Aborted)
		s.waitForEnd(traffic.Aborted)
		testenv.AssertEqual(t, map[string]int64{"inspection-malformed-http": 2}, s.losses.GetCounts())
		notice := receiveValue(t, s.notices)
		testenv.AssertContains(t, notice, "without inspection")
		testenv.AssertNotContains(t, notice, "secret")
	}
}

func TestTruncatedResponseHeaderIsForwarded(t *testing.T) {
	s := newRawSession(t, reverse)
	s.runSteps(">" + getRequest)
	fmt.Fprint(s.server, "HTTP/1.1 200 OK\r\nCont")
	s.server.Close()
	testenv.AssertEqual(t, "HTTP/1.1 200 OK\r\nCont", s.client.readUntilEOF())
}

func TestResponseHeaderSizeLimit(t *testing.T) {
	s := newRawSession(t, reverse)
	s.runSteps(">" + getRequest)
	fmt.Fprint(s.server, "HTTP/1.1 200 OK\r\nX: "+strings.Repeat("x", 1<<20))
	s.client.readResponse().assertErrorResponse(t, http.StatusBadGateway, "uhp_probe_upstream_unreachable")
	testenv.AssertContains(t, s.waitForEnd(traffic.Unreachable).end.Cause, "size limit")
}

func TestAllowlistAppliesToEveryRequest(t *testing.T) {
	other := startOtherServer(t, func(http.ResponseWriter, *http.Request) { t.Error("a host outside the allowlist was reached") })
	for _, first := range []string{getRequest, upgradeRequest} {
		s := newRawSessionOn(t, nonLoopbackListener{listenOnLoopback(t)}, reverse)
		s.sendFromClient(first + formatGet(other.URL, "x"))
		s.assertServerReceives(first)
		s.runSteps("<" + okResponse)
		s.client.readResponse().assertErrorResponse(t, http.StatusForbidden, "uhp_probe_host_not_allowed")
		testenv.AssertEqual(t, "", s.server.readUntilEOF())
	}
}

func TestPipelinedRequestsToDifferentServers(t *testing.T) {
	r, other := newTestProxy(t, reverse, respondWith("upstream")), startOtherServer(t, respondWith("other"))
	conn := r.dialListener()
	fmt.Fprint(conn, formatGet("/", "x")+formatGet(other.URL, "x")+formatGet("/", "x")+formatConnect(other.Listener.Addr())+formatGet("/", "x"))
	for _, expected := range []string{"upstream", "other", "upstream"} {
		testenv.AssertEqual(t, expected, conn.readResponse().readBody())
	}
	conn.readResponse()
	testenv.AssertEqual(t, "other", conn.readResponse().readBody())
}

func TestDeepPipeline(t *testing.T) {
	r := newTestProxy(t, reverse, respondWith("ok"), func(o *Options) { o.MaxConnections = maxPipelineDepth })
	conn := r.dialRaw()
	fmt.Fprint(conn, strings.Repeat(formatGet("/", "x"), 3*maxPipelineDepth))
	for range 3 * maxPipelineDepth {
		testenv.AssertEqual(t, "ok", conn.readResponse().readBody())
	}
}

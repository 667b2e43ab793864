package http1

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
)

const (
	getRequest     = "GET /a HTTP/1.1\r\nHost: h\r\n\r\n"
	upgradeRequest = "GET /u HTTP/1.1\r\nUpgrade: x\r\n\r\n"
	okResponse     = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
	chunkedHeader  = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
)

// In a conversation, each step is sent by the client (>) or the server (<), and then the server closes.
var conversations = map[string]struct {
	steps []string
	// expected has the target, request body, status, response body and ending of each exchange, then any error.
	expected []string
}{
	"pipelining with bodiless responses": {[]string{
		">HEAD /h HTTP/1.1\r\n\r\n\r\nPOST http://h?p HTTP/1.1\r\nContent-Length: 2\r\n\r\nup" + getRequest + getRequest,
		"<" + chunkedHeader + "HTTP/1.1 100 Continue\r\n\r\n" + okResponse + "\r\nHTTP/1.1 204\r\n\r\nHTTP/1.1 304 x\nContent-Length: 5\n\n\r\n",
	}, []string{"/h  200  eof", "/?p up 200 ok eof", "/a  204  eof", "/a  304  eof"}},
	"chunks": {[]string{
		">POST /p HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n1;x\r\nu\r\n1 \r\np\r\n0\r\nT: 1\r\n\r\n",
		"<" + chunkedHeader + "0a\r\n0123456789\r\n1\nb\n1\r\nc\r\n000\r\n\r\n",
	}, []string{"/p up 200 0123456789bc eof"}},
	"close-delimited body":        {[]string{">" + getRequest + getRequest, "<HTTP/1.0 200 OK\r\n\r\nall"}, []string{"/a  200 all eof", "/a  0  reset"}},
	"final coding is not chunked": {[]string{">" + getRequest, "<HTTP/1.1 200\r\nTransfer-Encoding: gzip\r\nContent-Length: 1\r\n\r\ngz"}, []string{"/a  200 gz eof"}},
	"truncated body":              {[]string{">" + getRequest, "<" + chunkedHeader + "5\r\nab"}, []string{"/a  200 ab reset"}},
	"response before the end of the request": {[]string{
		">POST /p HTTP/1.1\r\nContent-Length: 2\r\n\r\nu", "<" + okResponse, ">p" + getRequest, "<" + okResponse,
	}, []string{"/p u 200 ok eof", "/a  200 ok eof"}},
	"upgrade":         {[]string{">" + upgradeRequest + "\x00early", "<HTTP/1.1 101 x\r\n\r\n\x00", ">" + getRequest}, []string{"/u  101  eof"}},
	"refused upgrade": {[]string{">" + upgradeRequest + getRequest, "<" + okResponse + okResponse}, []string{"/u  200 ok eof", "/a  200 ok eof"}},
	"CONNECT":         {[]string{">CONNECT h:1 HTTP/1.1\r\n\r\n\x16", "<HTTP/1.1 200 OK\r\n\r\n\x16"}, []string{"h:1  200  eof"}},
	"malformed chunk": {[]string{">" + getRequest, "<" + chunkedHeader + "1\r\nab"}, []string{"/a  200 a cut", "cannot parse the response: malformed chunked encoding"}},
	"chunk size overflow": {
		[]string{">" + getRequest, "<" + chunkedHeader + "10000000000000001\r\na"}, []string{"/a  200  cut", "cannot parse the response: malformed chunked encoding"},
	},
	"bare LF in a request chunk": {
		[]string{">POST /p HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;\nu"}, []string{"/p  0  cut", "cannot parse the request: malformed chunked encoding"},
	},
	"another protocol":     {[]string{">" + getRequest, "<SSH"}, []string{"/a  0  cut", "cannot parse the response: malformed status line"}},
	"HTTP/2":               {[]string{">PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"}, []string{"cannot parse the request: the connection uses HTTP/2"}},
	"unsolicited response": {[]string{"<" + okResponse}, []string{"cannot parse the response: a response without a request"}},
}

// observeSteps passes steps to a ConnObserver in reads of getReadSize bytes, one millisecond apart.
func observeSteps(steps []string, getReadSize func() int) (transcript *traffictest.Transcript, summary []string) {
	transcript = new(traffictest.Transcript)
	conn, at := ConnObserver{Observer: transcript}, time.Unix(0, 0)
	var errorTexts []string
	for _, step := range steps {
		observe := conn.ObserveServerBytes
		if step[0] == '>' {
			observe = conn.ObserveClientBytes
		}
		for rest := step[1:]; rest != ""; at = at.Add(time.Millisecond) {
			input := []byte(rest[:min(getReadSize(), len(rest))])
			if err := observe(at, input); err != nil {
				errorTexts = append(errorTexts, err.Error())
			}
			rest = rest[len(input):]
			clear(input) // the caller may reuse its buffer
		}
	}
	conn.ObserveServerEOF(at)
	for _, x := range transcript.Exchanges {
		status := 0
		if x.Response != nil {
			status = x.Response.Status
		}
		summary = append(summary, fmt.Sprintf("%s %s %d %s %s", x.Request.Target, x.RequestBody, status, x.GetResponseBody(), x.End.Ending))
	}
	return transcript, append(summary, errorTexts...)
}

func getUnlimitedSize() int { return 1 << 30 }

func TestObservationsDoNotDependOnReadBoundaries(t *testing.T) {
	for name, test := range conversations {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for maxSize := 1; maxSize < 200 && !t.Failed(); maxSize++ {
				_, summary := observeSteps(test.steps, func() int { return 1 + random.IntN(maxSize) })
				testenv.AssertEqual(t, strings.Join(test.expected, "\n"), strings.Join(summary, "\n"))
			}
		})
	}
}

func TestEachReadIsOneTimedChunk(t *testing.T) {
	transcript, _ := observeSteps([]string{">" + getRequest, "<" + chunkedHeader + "1\r\na\r\n2\r\nb", "<c\r", "<\n", "<0\r\n\r\n"}, getUnlimitedSize)
	testenv.AssertEqual(t, []string{
		"GET /a: 0s start", "GET /a: sent all", "GET /a: 1ms head 200", "GET /a: 1ms body ab", "GET /a: 2ms body c", "GET /a: 4ms eof",
	}, transcript.Lines)
}

func TestObservedFieldsDescribeTheDechunkedBody(t *testing.T) {
	transcript, _ := observeSteps([]string{
		">GET / HTTP/1.0\r\nhost: h\r\nx-a: 1\r\nX-B: a\r\n\tb\r\nX-A:2 \r\n\r\n",
		"<HTTP/1.1 200\r\nPragma: no-cache\r\nContent-Length: 9\r\nContent-Encoding: br\r\nTransfer-Encoding: gzip, chunked\r\n\r\n",
	}, getUnlimitedSize)
	x := transcript.Exchanges[0]
	testenv.AssertEqual(t, &traffic.Request{
		Start: time.Unix(0, 0), Method: "GET", Host: "h", Target: "/", Proto: "HTTP/1.0", Header: http.Header{"X-A": {"1", "2"}, "X-B": {"a b"}},
	}, x.Request)
	testenv.AssertEqual(t, http.Header{"Pragma": {"no-cache"}, "Content-Encoding": {"br", "gzip"}}, x.Response.Header)
}

func TestBufferedBytesAreBounded(t *testing.T) {
	padding := strings.Repeat("x", 1<<20+1)
	for expected, steps := range map[string][]string{
		"request: the header exceeds":  {">GET /" + padding[:MaxRequestHeaderBytes]},
		"response: the header exceeds": {">" + getRequest, "<HTTP/1.1 200 " + padding},
		"oversized trailer":            {">" + getRequest, "<" + chunkedHeader + "0\r\n" + padding},
		"over 1 MiB":                   {">" + upgradeRequest + padding},
	} {
		_, summary := observeSteps(steps, func() int { return 4096 })
		testenv.AssertContains(t, summary[len(summary)-1], expected)
	}
}

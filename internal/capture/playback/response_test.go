package playback

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestChunksKeepTheirTimes(t *testing.T) {
	const ms = time.Millisecond
	// The expected times include sendLead once, so the error does not accumulate.
	for speed, expected := range map[float64][]time.Duration{1: {99 * ms, 199 * ms, 299 * ms}, 4: {24 * ms, 49 * ms, 74 * ms}, 0: {0, 0, 0}} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			response, err := http.ReadResponse(startServer(t, speed, newExchange("GET /v1/uhp", "", 200, "a", "b", "c")).sendRequest("GET /v1/uhp", ""), nil)
			testenv.RequireNoError(t, err)
			defer response.Body.Close()
			var actual []time.Duration
			for range expected {
				_, err := io.ReadFull(response.Body, make([]byte, 1))
				testenv.RequireNoError(t, err)
				actual = append(actual, time.Since(start))
			}
			testenv.AssertEqual(t, expected, actual)
		})
	}
}

func TestFramingFollowsTheRequest(t *testing.T) {
	s := startServer(t, 0, newExchange("GET /v1/uhp", "", 200, "a", "bc"))
	const header = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: application/json\r\n"
	for request, expected := range map[string]string{
		"GET http://uhp.test/v1/uhp HTTP/1.1\r\nConnection: close\r\n\r\n": header + "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n",
		"GET /v1/uhp HTTP/1.0\r\n\r\n":                                     header + "\r\nabc",
	} {
		actual, err := io.ReadAll(s.sendText(request))
		testenv.RequireNoError(t, err)
		testenv.AssertEqual(t, expected, string(actual))
	}
}

func TestEndingsAreReproduced(t *testing.T) {
	created := formatEvent("resp_1", "in_progress")
	for _, c := range []struct {
		ending     traffic.Ending
		chunkCount int
		expected   string
		duration   time.Duration
	}{
		{traffic.Complete, 1, created, 0},
		{traffic.Reset, 1, created + "unexpected EOF", 0},
		{traffic.ClientClosed, 1, created + "unexpected EOF", 900*time.Millisecond + closeGrace},
		{traffic.ClientClosed, 2, formatStream("resp_1"), 0},
		{traffic.Unreachable, 0, "unexpected EOF", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			x, start := newTask("resp_1", ""), time.Now()
			x.Response.Chunks, x.Response.End, x.Response.EndAt = x.Response.Chunks[:c.chunkCount], c.ending, new(recording.Millis(1000))
			if c.chunkCount == 0 {
				x.Response.Status = 0
			}
			startServer(t, 0, x).assertBody(c.expected, createTask, taskBody)
			testenv.AssertEqual(t, c.duration, time.Since(start))
		})
	}
}

func TestCompressedBodyIsDecodedOnlyIfNotAccepted(t *testing.T) {
	var compressed bytes.Buffer
	encoder := gzip.NewWriter(&compressed)
	_, _ = io.WriteString(encoder, formatStream("resp_1"))
	testenv.RequireNoError(t, encoder.Close())
	x := newExchange(createTask, taskBody, 200, compressed.String()[:20], compressed.String()[20:])
	x.Request.Headers = recording.Headers{{"Accept-Encoding", "gzip"}}
	x.Response.Headers = recording.Headers{{"Content-Type", "text/event-stream"}, {"Content-Encoding", "gzip"}, {"Content-Length", "1"}}
	s := startServer(t, 0, x)
	s.assertBody(compressed.String(), createTask, taskBody, "Accept-Encoding", "br, gzip;q=0.5")
	s.assertBody(formatStream("resp_1"), createTask, taskBody, "Accept-Encoding", "br, gzip;q=0")
	s.assertBody(formatResponse("resp_1", "completed"), getTask, "")
}

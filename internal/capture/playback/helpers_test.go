package playback

import (
	"bufio"
	"encoding/json/v2"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

const (
	createTask = "POST /v1/responses"
	taskBody   = `{"input":"Hello","stream":true}`
)

// newExchange returns a complete exchange with one chunk every 100 ms. requestLine is a method and a target.
func newExchange(requestLine, body string, status int, chunks ...string) *recording.Exchange {
	method, target, _ := strings.Cut(requestLine, " ")
	x := &recording.Exchange{
		Request:  recording.Request{Method: method, Host: "uhp.test", Target: target, Body: []byte(body)},
		Response: recording.Response{Status: status, Headers: recording.Headers{{"Content-Type", "application/json"}}, End: traffic.Complete},
	}
	for i, chunk := range chunks {
		x.Response.Chunks = append(x.Response.Chunks, recording.Chunk{At: recording.Millis(100 * (i + 1)), Data: []byte(chunk)})
	}
	return x
}

func formatResponse(id, status string) string {
	return `{"id":"` + id + `","metadata":{"session_id":"hsess_1"},"status":"` + status + `"}`
}

func formatEvent(id, status string) string {
	return `data: {"response":` + formatResponse(id, status) + "}\n\n"
}

func formatStream(id string) string {
	return formatEvent(id, "in_progress") + formatEvent(id, "completed")
}

// newTask returns the stream of a task that completes. key is its Idempotency-Key, if not empty.
func newTask(id, key string) *recording.Exchange {
	x := newExchange(createTask, taskBody, 200, formatEvent(id, "in_progress"), formatEvent(id, "completed"))
	x.Response.Headers = recording.Headers{{"Content-Type", "text/event-stream"}}
	x.Request.Headers = recording.Headers{{"Idempotency-Key", key}}
	return x
}

func formatLines(t *testing.T, lines ...*recording.Exchange) (text string) {
	for _, line := range lines {
		encoded, err := json.Marshal(line)
		testenv.RequireNoError(t, err)
		text += string(encoded) + "\n"
	}
	return text
}

func loadText(t *testing.T, text string, ignoredFields ...string) *Recording {
	t.Helper()
	r, err := Load(testenv.WriteFile(t, filepath.Join(t.TempDir(), "story.jsonl"), text), Options{IgnoredFields: ignoredFields})
	testenv.RequireNoError(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

// A testServer is a Server whose connections are pipes, so that it can run under synctest.
type testServer struct {
	*Server
	t *testing.T
}

func startServer(t *testing.T, speed float64, lines ...*recording.Exchange) testServer {
	return newTestServer(t, loadText(t, formatLines(t, lines...)), speed)
}

func newTestServer(t *testing.T, r *Recording, speed float64) testServer {
	return testServer{r.newServer(ServerOptions{Speed: speed}), t}
}

// sendText sends a raw request on a new connection, and returns the reader of the response.
func (s testServer) sendText(text string) *bufio.Reader {
	client, server := net.Pipe()
	go s.serveConn(s.t.Context(), server)
	_, err := io.WriteString(client, text)
	testenv.RequireNoError(s.t, err)
	return bufio.NewReader(client)
}

// sendRequest sends header as pairs of name and value.
func (s testServer) sendRequest(requestLine, body string, header ...string) *bufio.Reader {
	method, target, _ := strings.Cut(requestLine, " ")
	request, err := http.NewRequest(method, "http://uhp.test"+target, strings.NewReader(body))
	testenv.RequireNoError(s.t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Add(header[i], header[i+1])
	}
	var text strings.Builder
	testenv.RequireNoError(s.t, request.Write(&text))
	return s.sendText(text.String())
}

// fetchBody returns the response body, followed by the read error if there is one.
func (s testServer) fetchBody(requestLine, body string, header ...string) string {
	method, _, _ := strings.Cut(requestLine, " ")
	response, err := http.ReadResponse(s.sendRequest(requestLine, body, header...), &http.Request{Method: method})
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return string(data) + err.Error()
	}
	return string(data)
}

func (s testServer) assertBody(expected, requestLine, body string, header ...string) {
	s.t.Helper()
	testenv.AssertEqual(s.t, expected, s.fetchBody(requestLine, body, header...))
}

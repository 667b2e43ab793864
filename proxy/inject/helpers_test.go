package inject

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tmaxmax/go-sse"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/proxy"
)

const eventCount = 10

// serverBlocks is a task's stream. The last event is terminal.
var serverBlocks = func() (blocks []string) {
	for i := range eventCount {
		eventType := "response.output_text.delta"
		if i == eventCount-1 {
			eventType = "response.completed"
		}
		blocks = append(blocks, fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q,\"sequence_number\":%d,\"delta\":\"é€😀\"}\n\n", eventType, i))
	}
	return blocks
}()

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recordingWriter is a proxy.Client that stores its calls.
type recordingWriter struct {
	chunks  []string
	isEnded bool
}

func (w *recordingWriter) WriteHeader(int, http.Header) error { return nil }
func (w *recordingWriter) End(http.Header) error              { w.isEnded = true; return nil }
func (w *recordingWriter) Abort()                             {}
func (w *recordingWriter) Context() context.Context           { return context.Background() }
func (w *recordingWriter) RecordInjection(traffic.Injection)  {}
func (w *recordingWriter) EndObservation()                    {}

func (w *recordingWriter) WriteChunk(data []byte) error {
	w.chunks = append(w.chunks, string(data))
	return nil
}

func newTestInjector(t *testing.T, texts ...string) *Injector {
	t.Helper()
	var specifications []*Specification
	for _, text := range texts {
		specification, err := ParseSpecification(text)
		requireNoError(t, err)
		specifications = append(specifications, specification)
	}
	return NewInjector(specifications...)
}

// observation is what the Observer received of one exchange.
type observation struct {
	traffic.Tap
	requestBody, responseBody []byte
	end                       traffic.End
	ended                     chan<- *observation
}

func (o *observation) OnRequestChunk(c traffic.Chunk) {
	o.requestBody = append(o.requestBody, c.Data...)
}
func (o *observation) OnResponseChunk(c traffic.Chunk) {
	o.responseBody = append(o.responseBody, c.Data...)
}
func (o *observation) OnEnd(end traffic.End) { o.end = end; o.ended <- o }

// A transport is the HTTP version of the client and the content coding of the server.
type transport struct {
	isHTTP2  bool
	encoding string
}

func forEachTransport(t *testing.T, run func(*testing.T, transport)) {
	for _, tr := range []transport{{false, ""}, {true, ""}, {false, "gzip"}, {true, "gzip"}, {false, "br"}, {true, "zstd"}, {false, "deflate,gzip"}} {
		t.Run(fmt.Sprint(tr), func(t *testing.T) {
			t.Parallel()
			run(t, tr)
		})
	}
}

// testProxy is a proxy with faults, between a client and a server that sends serverBlocks in one write.
type testProxy struct {
	t *testing.T
	transport
	url          string
	client       *http.Client
	injector     *Injector
	requestCount atomic.Int32
	observations chan *observation
}

func (p *testProxy) Observe(*traffic.Request) traffic.Tap {
	return &observation{Tap: traffic.NopTap, ended: p.observations}
}

func (p *testProxy) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	p.requestCount.Add(1)
	body := &recordingWriter{}
	compressor := newCompressingWriter(body, p.encoding)
	requireNoError(p.t, compressor.WriteChunk([]byte(strings.Join(serverBlocks, ""))))
	requireNoError(p.t, compressor.End(nil))
	w.Header().Set("Content-Type", "text/event-stream")
	if p.encoding != "" {
		w.Header().Set("Content-Encoding", p.encoding)
	}
	_, _ = io.WriteString(w, strings.Join(body.chunks, ""))
}

func startProxy(t *testing.T, tr transport, texts ...string) *testProxy {
	p := &testProxy{t: t, transport: tr, injector: newTestInjector(t, texts...), observations: make(chan *observation, 8)}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	upstream, err := url.Parse(server.URL)
	requireNoError(t, err)
	relay, err := proxy.New(proxy.Options{Upstream: upstream, Observer: p, StateDir: t.TempDir(), WrapClientWriter: p.injector.GetWrapFunc()})
	requireNoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	requireNoError(t, err)
	go relay.Serve(listener) //nolint:errcheck // a failure fails the requests

	var protocols http.Protocols
	protocols.SetHTTP1(!tr.isHTTP2)
	protocols.SetUnencryptedHTTP2(tr.isHTTP2)
	p.url, p.client = "http://"+listener.Addr().String(), &http.Client{Transport: &http.Transport{Protocols: &protocols, DisableCompression: true}}
	t.Cleanup(func() {
		p.client.CloseIdleConnections()
		// This hangs if a fault outlives its client.
		requireNoError(t, relay.Shutdown(context.Background()))
	})
	return p
}

const taskBody = `{"input":"hello"}`

func (p *testProxy) postTask() (*http.Response, error) {
	return p.client.Post(p.url+"/v1/responses", "application/json", strings.NewReader(taskBody))
}

// readStream sends a task, and returns the decoded body and the error that ended it.
func (p *testProxy) readStream() (string, error) {
	response, err := p.postTask()
	requireNoError(p.t, err)
	defer response.Body.Close()
	body, readErr := io.ReadAll(response.Body)
	if p.encoding == "" {
		return string(body), readErr
	}
	decoded := &recordingWriter{}
	decoder, err := contentencoding.NewDecoder(contentencoding.ParseHeader(response.Header), nil, decoded.WriteChunk)
	requireNoError(p.t, err)
	requireNoError(p.t, decoder.Push(body))
	if err := decoder.Close(); readErr == nil {
		requireNoError(p.t, err)
	}
	return strings.Join(decoded.chunks, ""), readErr
}

// parseEvents uses an independent parser.
func parseEvents(t *testing.T, stream string) (events []sse.Event) {
	t.Helper()
	for e, err := range sse.Read(strings.NewReader(stream), nil) {
		requireNoError(t, err)
		events = append(events, e)
	}
	return events
}

// openStream returns the writer of a task's stream, without a proxy.
func openStream(t *testing.T, texts ...string) (proxy.ClientWriter, *recordingWriter) {
	client := &recordingWriter{}
	writer, _ := newTestInjector(t, texts...).wrapClient(&traffic.Request{Method: http.MethodPost, Target: "/v1/responses"}, client)
	requireNoError(t, writer.WriteHeader(http.StatusOK, http.Header{"Content-Type": {"text/event-stream; charset=utf-8"}}))
	return writer, client
}

// applyFaults returns the chunks that a client receives of serverChunks.
func applyFaults(t *testing.T, serverChunks []string, texts ...string) []string {
	writer, client := openStream(t, texts...)
	for _, chunk := range serverChunks {
		if !client.isEnded {
			requireNoError(t, writer.WriteChunk([]byte(chunk)))
		}
	}
	if !client.isEnded {
		requireNoError(t, writer.End(nil))
	}
	return client.chunks
}

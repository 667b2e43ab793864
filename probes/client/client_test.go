package client

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// recordingTap records one exchange.
type recordingTap struct {
	request                   *traffic.Request
	requestBody, responseBody []byte
	ends                      []traffic.End
}

func (s *recordingTap) Observe(r *traffic.Request) traffic.Tap { s.request = r; return s }

func (s *recordingTap) OnRequestChunk(c traffic.Chunk) {
	s.requestBody = append(s.requestBody, c.Data...)
}

func (s *recordingTap) OnRequestEnd() {}

func (s *recordingTap) OnResponseHeader(*traffic.ResponseHeader) {}

func (s *recordingTap) OnResponseChunk(c traffic.Chunk) {
	s.responseBody = append(s.responseBody, c.Data...)
}

func (s *recordingTap) OnResume(time.Time) {}

func (s *recordingTap) OnEnd(e traffic.End) { s.ends = append(s.ends, e) }

func sendTestRequest(ctx context.Context, t *testing.T, protocol Protocol, r Request, handler http.HandlerFunc) (*HTTPResponse, *recordingTap, error) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	defer server.Close()
	observed := new(recordingTap)
	c := New(Options{Observer: observed, Protocol: protocol})
	defer c.Close()
	r.Probe, r.Scheme, r.Host = "test", "http", server.Listener.Addr().String()
	response, err := c.Do(ctx, r)
	if len(observed.ends) != 1 {
		t.Fatalf("OnEnd was called %d times, expected 1", len(observed.ends))
	}
	return response, observed, err
}

func TestDoSendsRequestUnchanged(t *testing.T) {
	const target = `/a/../{b}/..%2f%2E%2e\c?q=%41`
	for _, protocol := range []Protocol{HTTP1, HTTP2} {
		request := Request{Method: http.MethodPut, Target: target, Body: []byte("hi"), Header: http.Header{"Host": {"named"}}}
		response, observed, err := sendTestRequest(t.Context(), t, protocol, request, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(http.StatusTemporaryRedirect)
			fmt.Fprintln(w, r.Proto, r.Host, r.RequestURI, r.UserAgent(), r.Header["Accept-Encoding"], string(body))
		})
		expected := fmt.Sprintln(protocol, "named", target, "uhp-probe (test) [] hi")
		if err != nil || response.Status != http.StatusTemporaryRedirect || string(response.Body) != expected {
			t.Fatalf("actual %+v, %v; expected the body %q", response, err, expected)
		}
		if r := observed.request; r.Probe != "test" || r.Target != target || r.ID != response.ID || string(observed.requestBody) != "hi" {
			t.Errorf("observed %+v with the body %q", r, observed.requestBody)
		}
	}
}

func TestDoDeliversCompressedEventsBeforeStreamEnds(t *testing.T) {
	request := Request{Target: "/", OnEvent: func(e Event) bool { return !e.ParseJSON().Get("last").IsTrue() }}
	response, observed, err := sendTestRequest(t.Context(), t, "", request, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		gzipWriter := gzip.NewWriter(w)
		fmt.Fprint(gzipWriter, "data: {}\n\n: ping\n\ndata: {\"last\":true}\n\ndata: {}\n\n")
		gzipWriter.Flush()
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if err != nil || len(response.Events) != 2 || response.End.Ending != traffic.ClientClosed {
		t.Fatalf("actual %+v, %v", response, err)
	}
	if !strings.HasPrefix(string(observed.responseBody), "\x1f\x8b") {
		t.Errorf("the observer received %q, expected the compressed body", observed.responseBody)
	}
}

func TestDoStopsAtLimit(t *testing.T) {
	response, _, err := sendTestRequest(t.Context(), t, "", Request{Target: "/", Limit: 10}, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Repeat("x", 1000))
	})
	if !errors.Is(err, ErrTooLarge) || len(response.Body) != 10 {
		t.Fatalf("actual %d bytes, %v", len(response.Body), err)
	}
}

func TestDoReportsEndingOfFailedExchange(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for ending, handler := range map[traffic.Ending]http.HandlerFunc{
		traffic.Unreachable: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		traffic.Reset: func(w http.ResponseWriter, _ *http.Request) {
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		},
		traffic.ClientClosed: func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		},
	} {
		requestCtx := t.Context()
		if ending == traffic.ClientClosed {
			requestCtx = ctx
		}
		if _, observed, err := sendTestRequest(requestCtx, t, "", Request{Target: "/"}, handler); err == nil || observed.ends[0].Ending != ending {
			t.Errorf("actual %+v, %v; expected %s", observed.ends[0], err, ending)
		}
	}
}

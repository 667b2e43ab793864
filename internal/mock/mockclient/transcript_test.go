package mockclient_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

type script func(ctx context.Context, client *http.Client, baseURL, token string) error

// A scriptResult is the outcome of running a script against a mock server.
type scriptResult struct {
	transcript string // every request line, response header and write, with random ids masked
	elapsed    time.Duration
	err        error
}

var randomID = regexp.MustCompile(`_[a-z2-7]{20}`)

// runScript runs a script over HTTP on an in-memory network, in a synctest bubble.
func runScript(t *testing.T, opts mockserver.Options, run script) (result scriptResult) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, err := mockserver.New(opts)
		testenv.RequireNoError(t, err)
		recorder := &recordingHandler{next: server, start: time.Now()}
		client := httptest.NewTestServer(t, recorder).Client()

		result.err = run(t.Context(), client, "http://lab.invalid/api/", mockserver.DefaultToken)
		result.elapsed = time.Since(recorder.start)
		synctest.Wait()
		result.transcript = recorder.formatTranscript()
		server.Close()
	})
	return result
}

// A recordingHandler records each exchange in order of arrival.
type recordingHandler struct {
	next  http.Handler
	start time.Time

	mu        sync.Mutex
	exchanges []*recordingWriter
}

func (rh *recordingHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	writer := &recordingWriter{ResponseWriter: w, handler: rh, requestLine: r.Method + " " + r.RequestURI, status: http.StatusOK}
	rh.mu.Lock()
	rh.exchanges = append(rh.exchanges, writer)
	rh.mu.Unlock()
	rh.next.ServeHTTP(writer, r)
}

// formatTranscript replaces each random id with its order of first appearance, so that equal ids remain equal.
func (rh *recordingHandler) formatTranscript() string {
	rh.mu.Lock()
	defer rh.mu.Unlock()
	var all strings.Builder
	for _, e := range rh.exchanges {
		fmt.Fprintf(&all, "%s -> %d\n%s\n", e.requestLine, e.status, e.log.String())
	}
	numbers := map[string]int{}
	return randomID.ReplaceAllStringFunc(all.String(), func(id string) string {
		if numbers[id] == 0 {
			numbers[id] = len(numbers) + 1
		}
		return fmt.Sprint("_", numbers[id])
	})
}

type recordingWriter struct {
	http.ResponseWriter
	handler     *recordingHandler
	requestLine string
	status      int
	log         strings.Builder
}

func (w *recordingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *recordingWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *recordingWriter) Write(p []byte) (int, error) {
	w.handler.mu.Lock()
	if w.log.Len() == 0 {
		for _, name := range slices.Sorted(maps.Keys(w.Header())) {
			fmt.Fprintln(&w.log, name, w.Header()[name])
		}
	}
	if w.Header().Get("Content-Type") != "application/zip" { // The ids in an archive cannot be masked.
		fmt.Fprintf(&w.log, "%s: %s\n", time.Since(w.handler.start), p)
	}
	w.handler.mu.Unlock()
	return w.ResponseWriter.Write(p)
}

package mockserver_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// A testClient calls the server's handler directly, in a synctest bubble.
type testClient struct {
	*testing.T
	server *mockserver.Server
	ctx    context.Context
	token  string
}

func runWithServer(t *testing.T, opts mockserver.Options, test func(*testClient)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, err := mockserver.New(opts)
		testenv.RequireNoError(t, err)
		defer server.Close()
		test(&testClient{T: t, server: server, ctx: t.Context(), token: mockserver.DefaultToken})
	})
}

func newFaultOptions(names ...string) mockserver.Options { return mockserver.Options{Faults: names} }

// disconnectAfter returns a copy of client whose requests are cancelled after d.
func (client testClient) disconnectAfter(d time.Duration) *testClient {
	ctx, cancel := context.WithTimeout(client.ctx, d)
	client.Cleanup(cancel)
	client.ctx = ctx
	return &client
}

type recordedResponse struct {
	*httptest.ResponseRecorder
	t       *testing.T
	start   time.Time
	flushes []flushRecord
	elapsed time.Duration
	aborted bool
}

type flushRecord struct {
	offset     time.Duration
	totalBytes int // cumulative
}

func (resp *recordedResponse) Flush() {
	resp.flushes = append(resp.flushes, flushRecord{time.Since(resp.start), resp.Body.Len()})
}

// sendRequest sends a request. headers alternates names and values.
func (client *testClient) sendRequest(method, path, body string, headers ...string) (resp recordedResponse) {
	r := httptest.NewRequestWithContext(client.ctx, method, path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+client.token)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	resp = recordedResponse{ResponseRecorder: httptest.NewRecorder(), t: client.T, start: time.Now()}
	defer func() {
		resp.elapsed = time.Since(resp.start)
		cause := recover()
		if resp.aborted = cause == any(http.ErrAbortHandler); cause != nil && !resp.aborted {
			panic(cause)
		}
	}()
	client.server.ServeHTTP(&resp, r)
	return resp
}

func (client *testClient) sendGet(path string, headers ...string) recordedResponse {
	return client.sendRequest(http.MethodGet, path, "", headers...)
}

func (client *testClient) sendPost(path, body string, headers ...string) recordedResponse {
	return client.sendRequest(http.MethodPost, path, body, headers...)
}

func (client *testClient) createTask(body string, headers ...string) recordedResponse {
	return client.sendPost("/v1/responses", body, headers...)
}

func (client *testClient) streamTask(headers ...string) recordedResponse {
	return client.createTask(`{"input":"x","stream":true}`, headers...)
}

func (resp recordedResponse) getTaskPath() string { return "/v1/responses/" + resp.getField("id") }

func (resp recordedResponse) getSessionPath() string {
	return "/v1/sessions/" + resp.getField("metadata.session_id")
}

func (resp recordedResponse) getField(path string) string {
	return getJSONField(resp.Body.String(), path)
}

func (resp recordedResponse) getEvents() []string {
	var events []string
	for line := range strings.Lines(resp.Body.String()) {
		if data, isEvent := strings.CutPrefix(line, "data: "); isEvent {
			events = append(events, data)
		}
	}
	return events
}

// assertResponse checks the status and the body. fields alternates dotted paths and expected values.
func (resp recordedResponse) assertResponse(status int, fields ...string) recordedResponse {
	resp.t.Helper()
	if resp.Code != status {
		resp.t.Fatalf("status %d, expected %d: %.300s", resp.Code, status, resp.Body)
	}
	for i := 0; i < len(fields); i += 2 {
		if actual := resp.getField(fields[i]); actual != fields[i+1] {
			resp.t.Errorf("%s is %.300q, expected %.300q", fields[i], actual, fields[i+1])
		}
	}
	return resp
}

func (resp recordedResponse) assertError(status int, code string) {
	resp.t.Helper()
	resp.assertResponse(status, "error.code", code)
}

// getJSONField returns the value at a dotted path as a string, or "<nil>" if there is none.
func getJSONField(document, path string) string {
	var value any
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		return err.Error()
	}
	for key := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
			continue
		}
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return fmt.Sprint(value)
}

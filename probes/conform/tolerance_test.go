package conform

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// A rewriter modifies the status and body of the mock server's responses.
type rewriter struct {
	http.ResponseWriter
	from, to string
	status   int
}

func (w rewriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w rewriter) WriteHeader(status int) {
	if w.Header().Del("Content-Length"); w.status != 0 {
		status = w.status
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w rewriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.ResponseWriter, strings.ReplaceAll(string(p), w.from, w.to))
	return len(p), err
}

func (w rewriter) wrapOps(ops ...uhp.Op) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if slices.Contains(ops, getOp(r)) {
				out = rewriter{out, w.from, w.to, w.status}
			}
			next.ServeHTTP(out, r)
		})
	}
}

func replaceInResponses(from, to string, ops ...uhp.Op) func(http.Handler) http.Handler {
	return rewriter{from: from, to: to}.wrapOps(ops...)
}

// abortRequests closes the connection without a response for each request that isMatch accepts.
func abortRequests(isMatch func(*http.Request) bool) func(http.Handler) http.Handler {
	return interceptRequests(func(_ http.ResponseWriter, r *http.Request) bool {
		if isMatch(r) {
			panic(http.ErrAbortHandler)
		}
		return false
	})
}

func TestChecksKeepOfficialTolerances(t *testing.T) {
	const turn, delta = `"turns":[{`, `"type":"response.in_progress"`
	for name, c := range map[string]struct {
		middleware func(http.Handler) http.Handler
		version    string
		// expected lists the checks to run, each as "id:outcome".
		expected string
	}{
		"an unknown item with a null output": {
			middleware: replaceInResponses(`"output":[{`, `"output":[{"type":"acme_call","output":null},{`, uhp.CreateTask), expected: "T-01:fail S-03:fail S-07:fail"},
		"an unknown item with members of its own": {
			middleware: replaceInResponses(`"output":[{`, `"output":[{"type":"acme_call","result":null},{`, uhp.CreateTask), expected: "T-01:pass S-03:pass S-07:pass"},
		"an unknown event with an object as its delta": {
			middleware: replaceInResponses(delta, `"type":"acme.step","delta":{}`, uhp.CreateTask), expected: "S-03:fail"},
		"an unknown event with a fractional index": {
			middleware: replaceInResponses(delta, `"type":"acme.step","output_index":0.5`, uhp.CreateTask), expected: "S-03:fail"},
		"a task error with an empty code and message": {
			middleware: replaceInResponses(`"error":null`, `"error":{"type":"harness_error","code":"","message":""}`, uhp.CreateTask), expected: "T-01:pass"},
		"an empty error code before an invalid value": {
			middleware: replaceInResponses(`"error":null`, `"error":{"code":"","message":"","type":"acme_error"}`, uhp.CreateTask), expected: "T-01:fail"},
		"an event without its payload": {
			middleware: replaceInResponses(delta, `"type":"response.output_text.annotation.added"`, uhp.CreateTask), expected: "S-03:pass"},
		"an error response with an empty message": {
			middleware: replaceInResponses(`"message":`, `"message":"","was":`, uhp.GetHarness), expected: "E-01:fail"},
		"a later field of another type": {
			middleware: replaceInResponses(`"base":`, `"environment":null,"base":`, uhp.GetHarness, uhp.ListHarnesses), expected: "H-01:fail H-02:fail"},
		"that field before its version": {
			middleware: replaceInResponses(`"base":`, `"environment":null,"base":`, uhp.GetHarness, uhp.ListHarnesses), version: uhp.Baseline, expected: "H-01:pass H-02:pass"},
		"a turn with a null assistant": {
			middleware: replaceInResponses(turn, turn+`"id":"resp_1","status":"failed","assistant":null},{`, uhp.ListTurns), expected: "X-04:fail"},
		"a turn with a null completed_at": {
			middleware: replaceInResponses(turn, turn+`"id":"resp_1","status":"failed","completed_at":null},{`, uhp.ListTurns), expected: "X-04:pass"},
		"a turn with an empty status": {
			middleware: replaceInResponses(turn, turn+`"id":"resp_1","status":""},{`, uhp.ListTurns), expected: "X-04:fail"},
		"an ignored field that is not a string": {
			middleware: replaceInResponses(`"ignored_fields":[`, `"ignored_fields":[1,`, uhp.CreateTask), expected: "T-09:fail"},
		"201 for a task": {
			middleware: rewriter{status: http.StatusCreated}.wrapOps(uhp.CreateTask), expected: "T-01:fail T-06:pass T-11:skip C-01:fail C-02:pass C-03:skip R-07:skip"},
		"no response to a task": {
			middleware: abortRequests(func(r *http.Request) bool { return getOp(r) == uhp.CreateTask }),
			expected:   "T-01:fail T-06:skip S-01:fail S-02:fail S-03:skip C-01:skip C-03:skip X-08:pass"},
		"no response to a write through a link": {
			middleware: abortRequests(func(r *http.Request) bool { return r.Method == http.MethodPatch }), expected: "R-04:pass"},
		"a link under another name": {
			middleware: replaceInResponses(`"url":`, `"share_url":`, uhp.CreateShare), expected: "R-01:fail R-07:pass R-08:fail"},
		"a share with a member of another type": {
			middleware: replaceInResponses(`"url":`, `"enabled":1,"url":`, uhp.CreateShare), expected: "R-01:fail R-08:pass"},
	} {
		test := scenario{server: mockserver.Options{Version: uhp.Latest}, middleware: c.middleware}
		if c.version != "" {
			test.server.Version = c.version
		}
		for pair := range strings.FieldsSeq(c.expected) {
			id, _, _ := strings.Cut(pair, ":")
			test.opts.Only = append(test.opts.Only, id)
		}
		result := test.run(t)
		var actual []string
		for _, check := range result.Checks {
			actual = append(actual, check.ID+":"+string(check.Outcome))
		}
		if strings.Join(actual, " ") != c.expected {
			t.Errorf("%s: expected %s, actual %s:%s", name, c.expected, actual, result)
		}
	}
}

func TestChecksUseConfiguredMCPURL(t *testing.T) {
	rejectUnreachable := interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return bytes.Contains(body, []byte(".invalid")) && writeResponse(w, http.StatusBadRequest, `{}`)
	})
	for url, expected := range map[string]int{"": 0, "http://127.0.0.1/mcp": 2} {
		result := scenario{server: mockserver.Options{Version: uhp.Latest}, opts: Options{Only: []string{"T-08", "F-06"}, MCPURL: url}, middleware: rejectUnreachable}.run(t)
		if result.Summary.Pass != expected {
			t.Errorf("with %q:%s", url, result)
		}
	}
}

package client

import (
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestDeleteTask(t *testing.T) {
	const task, session, trace = "/v1/responses/r%2F1", "/v1/sessions/s%2F1", "/v1/traces/s%2F1"
	type result struct {
		paths                           []string
		isTaskDeleted, isSessionDeleted bool
	}
	deleted := &HTTPResponse{Status: 204}
	unknownSession := &HTTPResponse{Status: 404, Body: []byte(`{"error":{"code":"session_not_found"}}`)}
	for name, test := range map[string]struct {
		sessionID string
		responses map[string]*HTTPResponse
		expected  result
	}{
		"no session":      {"", map[string]*HTTPResponse{task: deleted}, result{[]string{task}, true, false}},
		"current route":   {"s/1", map[string]*HTTPResponse{task: deleted, session: deleted}, result{[]string{task, session}, true, true}},
		"older route":     {"s/1", map[string]*HTTPResponse{session: {Status: 405}, trace: deleted}, result{[]string{task, session, trace}, false, true}},
		"unknown session": {"s/1", map[string]*HTTPResponse{task: deleted, session: unknownSession}, result{[]string{task, session}, true, false}},
		"no response":     {"s/1", nil, result{[]string{task, session}, false, false}},
	} {
		t.Run(name, func(t *testing.T) {
			var actual result
			actual.isTaskDeleted, actual.isSessionDeleted = DeleteTask(func(path string) *HTTPResponse {
				actual.paths = append(actual.paths, path)
				return test.responses[path]
			}, "r/1", test.sessionID)
			testenv.AssertEqual(t, test.expected, actual)
		})
	}
}

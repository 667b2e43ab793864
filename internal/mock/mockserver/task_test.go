package mockserver_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

const (
	longTaskBody = `{"input":"Count slowly.","background":true}`
	// The message follows the reasoning and three tool calls with their results.
	outputTextPath = "output.7.content.0.text"
	citationPath   = "output.7.content.0.annotations.0."
)

func buildContinuation(resp recordedResponse) string {
	return `{"input":"x","previous_response_id":"` + resp.getField("id") + `"}`
}

func TestTaskStatusFollowsPromptAndLimits(t *testing.T) {
	for _, tc := range []struct {
		request, status, reason string
		elapsed                 time.Duration
	}{
		{`"input":"x"`, "completed", "<nil>", time.Second},
		{`"input":[{"role":"user","content":"Think for 2.5 seconds."}]`, "completed", "<nil>", 2500 * time.Millisecond},
		{`"input":"Count slowly."`, "completed", "<nil>", 2 * time.Minute},
		{`"input":"Fail on purpose."`, "failed", "<nil>", time.Second},
		{`"input":"Count slowly.","timeout_seconds":3`, "incomplete", "timeout", 3 * time.Second},
		{`"input":"x","max_step":3,"timeout_seconds":1`, "completed", "<nil>", time.Second},
		{`"input":"x","max_step":2`, "incomplete", "max_steps", 0},
		{`"input":"x","max_output_tokens":20`, "incomplete", "max_output_tokens", 0},
	} {
		runWithServer(t, mockserver.Options{}, func(client *testClient) {
			resp := client.createTask("{"+tc.request+"}").assertResponse(200, "status", tc.status, "incomplete_details.reason", tc.reason)
			if tc.elapsed != 0 && resp.elapsed != tc.elapsed {
				client.Errorf("%s took %s, expected %s", tc.request, resp.elapsed, tc.elapsed)
			}
		})
	}
}

func TestTaskCreationRejectsInvalidRequests(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		for _, body := range []string{``, `null`, `{}`, `{"input":1}`, `{"input":[1]}`, `{"input":"x","stream":"yes"}`, `{"input":[{"type":"resume"}]}`} {
			client.createTask(body).assertError(400, "invalid_input")
		}
		client.createTask(`{"input":"x","metadata":{"harness_id":"chrn_x"}}`).assertError(404, "harness_not_found")
		client.createTask(`{"input":"x","previous_response_id":"resp_x"}`).assertError(404, "response_not_found")
		client.createTask(`{"input":[{"role":"user","content":[{"type":"input_file","file_id":"file_x"}]}]}`).assertError(404, "file_not_found")
		client.sendGet("/v1/sessions").assertResponse(200, "sessions", "[]")

		first := client.createTask(longTaskBody)
		client.createTask(buildContinuation(first)).assertError(409, "session_busy")
		other := client.sendGet("/v1/harnesses").getField("harnesses.1.id")
		client.createTask(`{"metadata":{"harness_id":"`+other+`"},`+buildContinuation(first)[1:]).assertError(409, "harness_mismatch")
	})
}

func TestTaskMetadataReportsFallbackAndIgnoredFields(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		client.createTask(`{"input":"x","model":"other","tools":[]}`).assertResponse(200, "model", "lab-small",
			"metadata.requested_model", "other", "metadata.model_fallback", "true", "metadata.ignored_fields", "[tools]")
		client.createTask(`{"input":"x","model":"lab-large"}`).assertResponse(200, "model", "lab-large", "metadata.model_fallback", "<nil>")
	})
}

func TestCancelPreservesOutputAndSession(t *testing.T) {
	for _, getPath := range []func(recordedResponse) string{recordedResponse.getTaskPath, recordedResponse.getSessionPath} {
		runWithServer(t, mockserver.Options{}, func(client *testClient) {
			task := client.createTask(longTaskBody).assertResponse(200, "status", "in_progress")
			time.Sleep(10 * time.Second)
			partialText := client.sendGet(task.getTaskPath()).getField(outputTextPath)
			if !strings.HasPrefix(partialText, "Line 1 ") {
				client.Errorf("output after 10 s is %q", partialText)
			}
			for range 2 {
				client.sendPost(getPath(task)+"/cancel", "").assertResponse(200, "status", "cancelled")
				time.Sleep(time.Second)
			}
			client.sendGet(task.getTaskPath()).assertResponse(200, "status", "cancelled", outputTextPath, partialText)
			client.createTask(buildContinuation(task)).assertResponse(200, "metadata.session_id", task.getField("metadata.session_id"))
		})
	}
}

func TestIdempotentRetryWaitsForOriginalTask(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		first := client.createTask(longTaskBody, "Idempotency-Key", "k")
		client.createTask(`{"input":"Count slowly."}`, "Idempotency-Key", "k").assertResponse(200, "id", first.getField("id"), "status", "completed")
		client.sendGet("/v1/sessions").assertResponse(200, "sessions.1", "<nil>")
	})
}

func TestResponseDeletionLeavesTaskRunning(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		task := client.createTask(longTaskBody)
		client.sendRequest(http.MethodDelete, task.getTaskPath(), "").assertResponse(200, "deleted", "true")
		client.sendGet(task.getTaskPath()).assertError(404, "response_not_found")
		client.sendGet(task.getSessionPath()).assertResponse(200, "status", "in_progress")
		client.sendGet(client.createTask(`{"input":"x","store":false}`).getTaskPath()).assertError(404, "response_not_found")
	})
}

func TestSessionsArePaginatedNewestFirst(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		for _, title := range []string{"a", "b", "c", "d"} {
			client.createTask(`{"input":"` + title + `"}`)
		}
		page := client.sendGet("/v1/sessions?limit=2").assertResponse(200, "sessions.0.title", "d", "sessions.1.title", "c", "sessions.2", "<nil>")
		client.sendGet("/v1/sessions?limit=2&cursor="+page.getField("next_cursor")).assertResponse(200, "sessions.1.title", "a", "next_cursor", "<nil>")
		client.sendGet("/v1/sessions?harness=chrn_x").assertResponse(200, "sessions", "[]")
	})
}

func TestCloseFailsRunningTasks(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		task := client.createTask(longTaskBody)
		client.server.Close()
		client.sendGet(task.getTaskPath()).assertResponse(200, "status", "failed")
		client.createTask(longTaskBody).assertError(503, "harness_unavailable")
	})
}

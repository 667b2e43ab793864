package playback

import (
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

const (
	keyHeader = "Idempotency-Key"
	getTask   = "GET /v1/responses/resp_1"
)

func TestRepeatsAreServedInOrderWithSeparateState(t *testing.T) {
	r := loadText(t, formatLines(t, newTask("resp_1", ""), newTask("resp_2", "")))
	first, second := newTestServer(t, r, 0), newTestServer(t, r, 0)
	first.assertBody(formatStream("resp_1"), createTask, taskBody)
	second.assertBody(formatStream("resp_1"), createTask, taskBody)
	first.assertBody(formatStream("resp_2"), createTask, taskBody)
	testenv.AssertEqual(t, 0, first.GetResult().RepeatedTaskCount)
	first.assertBody(formatStream("resp_2"), createTask, taskBody)
	testenv.AssertEqual(t, 1, first.GetResult().RepeatedTaskCount)
	testenv.AssertEqual(t, 0, second.GetResult().RepeatedTaskCount)
}

func TestRepeatedKeyStartsNoTask(t *testing.T) {
	s := startServer(t, 0, newTask("resp_1", "a"), newTask("resp_2", "b"))
	s.assertBody(formatStream("resp_1"), createTask, taskBody, keyHeader, "one")
	s.assertBody(formatStream("resp_1"), createTask, taskBody, keyHeader, "one")
	s.assertBody(formatResponse("resp_1", "completed"), createTask, `{"input":"Hello"}`, keyHeader, "one")
	s.assertBody(formatStream("resp_2"), createTask, taskBody, keyHeader, "two")
	testenv.AssertEqual(t, Result{}, s.GetResult())

	testenv.AssertContains(t, s.fetchBody(createTask, `{"input":"Hello"}`, keyHeader, "three"), "$.stream")
	s.assertBody(formatStream("resp_2"), createTask, taskBody, keyHeader, "three")
	testenv.AssertEqual(t, 1, s.GetResult().RepeatedTaskCount)
}

func TestRecordedRetries(t *testing.T) {
	refused := newExchange(createTask, taskBody, 429, "later")
	refused.Request.Headers = newTask("", "a").Request.Headers
	r := loadText(t, formatLines(t, refused, newTask("resp_1", "a"), newTask("resp_1", "a"), newTask("resp_2", "b")))
	// The live client may or may not make the recorded repeat.
	for _, attemptCount := range []int{1, 2, 3} {
		s := newTestServer(t, r, 0)
		s.assertBody("later", createTask, taskBody, keyHeader, "one")
		for range attemptCount {
			s.assertBody(formatStream("resp_1"), createTask, taskBody, keyHeader, "one")
		}
		s.assertBody(formatStream("resp_2"), createTask, taskBody, keyHeader, "two")
		testenv.AssertEqual(t, Result{}, s.GetResult())
	}
}

func TestRecoveryIsAnsweredFromRecordedTask(t *testing.T) {
	completed := formatResponse("resp_1", "completed")
	s := startServer(t, 0, newTask("resp_1", ""))
	s.assertBody(completed, getTask, "")
	s.assertBody(completed, "POST /v1/responses/resp_1/cancel", "")
	s.assertBody(`{"id":"hsess_1","status":"completed"}`, "POST /v1/sessions/hsess_1/cancel", "")
	testenv.AssertContains(t, s.fetchBody("GET /v1/responses/resp_2", ""), "uhp_probe_playback_unmatched")
}

func TestCancelEndsUnfinishedTask(t *testing.T) {
	task := newTask("resp_1", "")
	task.Response.Chunks, task.Response.End = task.Response.Chunks[:1], traffic.ClientClosed
	s := startServer(t, 0, task)
	s.assertBody(formatResponse("resp_1", "in_progress"), getTask, "")
	s.assertBody(formatResponse("resp_1", "cancelled"), "POST /v1/responses/resp_1/cancel", "")
	s.assertBody(formatResponse("resp_1", "cancelled"), getTask, "")
}

func TestUnrecordedCancelEndsOpenStream(t *testing.T) {
	r := loadText(t, formatLines(t, newTask("resp_1", "")))
	for _, cancelRequest := range []string{"POST /v1/responses/resp_1/cancel", "POST /v1/sessions/hsess_1/cancel"} {
		synctest.Test(t, func(t *testing.T) {
			s, start := newTestServer(t, r, 1), time.Now()
			response, err := http.ReadResponse(s.sendRequest(createTask, taskBody), nil)
			testenv.RequireNoError(t, err)
			defer response.Body.Close()
			testenv.AssertContains(t, s.fetchBody(cancelRequest, ""), "completed")
			body, err := io.ReadAll(response.Body)
			testenv.RequireNoError(t, err)
			testenv.AssertEqual(t, formatStream("resp_1"), string(body))
			testenv.AssertEqual(t, 0, time.Since(start))

			// The next run of the task has the recorded times again.
			s.assertBody(formatStream("resp_1"), createTask, taskBody)
			testenv.AssertEqual(t, 200*time.Millisecond-sendLead, time.Since(start))
		})
	}
}

func TestAdditionalReadPrecedesRecordedDeletion(t *testing.T) {
	const deleteTask = "DELETE /v1/responses/resp_1"
	running := formatResponse("resp_1", "in_progress")
	s := startServer(t, 0, newTask("resp_1", ""), newExchange(getTask, "", 200, running),
		newExchange(deleteTask, "", 200, "deleted"), newExchange(getTask, "", 404, "not found"))
	s.assertBody(running, getTask, "")
	s.assertBody(formatResponse("resp_1", "completed"), getTask, "")
	s.assertBody("deleted", deleteTask, "")
	s.assertBody("not found", getTask, "")
	s.assertBody("not found", getTask, "")

	// A second run of the same client finds its task again.
	s.assertBody(formatStream("resp_1"), createTask, taskBody)
	s.assertBody(formatResponse("resp_1", "completed"), getTask, "")
}

func TestUnstoredTaskCannotBeRead(t *testing.T) {
	s := startServer(t, 0, newExchange(createTask, taskBody, 200, `{"id":"resp_1","status":"completed","store":false}`))
	testenv.AssertContains(t, s.fetchBody(getTask, ""), "uhp_probe_playback_unmatched")
}

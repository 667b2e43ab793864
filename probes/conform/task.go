package conform

import (
	"maps"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// The prompts are short, because the checks test the protocol and not the model.
const (
	shortPrompt = "Answer with the single word: ok"
	longPrompt  = "Slowly write out the numbers from 1 to 200, each on a line of its own."
)

var terminalStatuses = []string{string(uhp.Completed), string(uhp.Incomplete), string(uhp.Failed), string(uhp.Cancelled)}

// startTask creates a task. It is short and blocking, unless fields overrides input, stream or background.
func (t *checkContext) startTask(fields jsonObject, options ...requestOption) *httpResult {
	body := jsonObject{"input": shortPrompt, "stream": false, "metadata": newHarnessMetadata(t.harness.id)}
	if t.opts.Model != "" {
		body["model"] = t.opts.Model
	}
	maps.Copy(body, fields)
	if body["stream"] == true {
		options = append(options, withHeader("Accept", "text/event-stream"))
	}
	return t.doRequest(http.MethodPost, "/v1/responses", append(options, withJSON(body))...)
}

func newHarnessMetadata(id string) jsonObject { return jsonObject{"harness_id": id} }

// requireTaskID returns the task id in resp, and skips the check if there is none.
func (t *checkContext) requireTaskID(resp *httpResult) string {
	id := resp.ParseJSON().Get("id").GetText()
	if id == "" {
		t.skip("the prerequisite task returned no id: %s", resp.summarize())
	}
	return id
}

// requireStarted skips the check unless resp has status 200.
func (t *checkContext) requireStarted(resp *httpResult) *httpResult {
	if resp.Status != http.StatusOK {
		t.skip("the prerequisite task did not start: %s", resp.summarize())
	}
	return resp
}

// requireSessionID returns the session id in resp, and skips the check if there is none.
func (t *checkContext) requireSessionID(resp *httpResult) string {
	id := getSessionID(resp.ParseJSON()).GetText()
	if id == "" {
		t.skip("the prerequisite task returned no session id: %s", resp.summarize())
	}
	return id
}

func getSessionID(response jsondoc.Value) jsondoc.Value {
	return response.Get("metadata").Get("session_id")
}

func (t *checkContext) startLongTask() *httpResult {
	return t.startTask(jsonObject{"input": longPrompt, "background": true})
}

func (t *checkContext) readTask(id string) *httpResult {
	return t.sendGet(formatPath("/v1/responses/{}", id))
}

func (t *checkContext) cancelTask(id string) *httpResult {
	return t.doRequest(http.MethodPost, formatPath("/v1/responses/{}/cancel", id))
}

// stopTask cancels a task that is no longer needed. A failure does not affect the outcome of the check.
func (t *checkContext) stopTask(id string) {
	if id != "" {
		t.runAttempt(func(t *checkContext) string { t.cancelTask(id); return "" })
	}
}

// cancelGrace is how long the official suite lets a task run after a cancel.
const cancelGrace = 90 * time.Second

// cancelRunningTask starts a task, cancels it after startupDelay, and polls until it ends or cancelGrace elapses.
// It returns the last status.
func (t *checkContext) cancelRunningTask() jsondoc.Value {
	const startupDelay, maxPollInterval = 2 * time.Second, 2 * time.Second
	id := t.requireTaskID(t.requireStarted(t.startLongTask()))
	t.sleepOrAbort(startupDelay)
	t.readTask(id) // lets the rules observe that the task was still running
	t.expectOK(t.cancelTask(id))
	deadline := time.Now().Add(cancelGrace)
	for interval := 100 * time.Millisecond; ; interval = min(2*interval, maxPollInterval) {
		isOverdue := time.Now().After(deadline)
		if response := t.readTask(id).ParseJSON(); isOverdue || uhp.GetStatus(response).IsTerminal() {
			t.isDelayed = t.isDelayed || isOverdue
			return response.Get("status")
		}
		t.sleepOrAbort(interval)
	}
}

package mockclient

import (
	"maps"
	"time"
)

// Prompts that set the duration of a task on the mock server.
const (
	defaultPrompt = "Summarise the notes."
	shortPrompt   = "Think for 0.1 seconds."
	// longPrompt runs longer than a scenario, but still ends soon if the server ignores the cancel.
	longPrompt = "Think for 10 seconds."
)

// newTaskStep returns a step that posts a short task with additional fields.
func newTaskStep(fields object) func(*client) {
	return func(c *client) {
		task := object{"input": shortPrompt}
		maps.Copy(task, fields)
		c.createTask(task)
	}
}

func (c *client) runShortTask() object { return c.createTask(object{"input": shortPrompt}) }

func (c *client) startLongTask() object {
	return c.createTask(object{"input": longPrompt, "background": true})
}

func (c *client) continueResponse(response object) {
	newTaskStep(object{"previous_response_id": c.requireString(response, "id")})(c)
}

func runThenFetch(c *client) { c.sendGet(c.getTaskPath(c.runShortTask())) }

func retryTask(c *client) {
	key := newIdempotencyKey()
	for range 2 {
		c.sendPost("/v1/responses", object{"input": shortPrompt}, key)
	}
}

func streamTask(c *client) { c.readStream(defaultPrompt, noEventLimit) }

func streamShortTask(c *client) { c.readStream(shortPrompt, noEventLimit) }

func (c *client) streamAndGetPath(prompt string, eventLimit int) string {
	return "/v1/responses/" + c.requireString(c.readStream(prompt, eventLimit), "response.id")
}

func streamThenFetch(c *client) {
	task := c.streamAndGetPath(defaultPrompt, noEventLimit)
	c.sendGet(task)
	c.sendGet(task + "/input_items")
}

func disconnectThenFetch(c *client) {
	task := c.streamAndGetPath(defaultPrompt, 3)
	c.waitFor(pollInterval)
	c.pollTask(task, 2*time.Second)
}

func disconnectThenResume(c *client) {
	key := newIdempotencyKey()
	c.readStream(defaultPrompt, 2, key)
	c.readStream(defaultPrompt, noEventLimit, key, header{"Last-Event-ID", "1"})
}

// cancelLongTask starts a long task, cancels it at the path that getPath returns, and polls it for longer than
// CancelGrace.
func (c *client) cancelLongTask(getPath func(object) string) object {
	response := c.startLongTask()
	c.sendPost(getPath(response)+"/cancel", nil)
	c.pollTask(c.getTaskPath(response), CancelGrace+pollInterval)
	return response
}

func cancelTask(c *client) { c.cancelLongTask(c.getTaskPath) }

func cancelSession(c *client) { c.cancelLongTask(c.getSessionPath) }

func cancelThenContinue(c *client) { c.continueResponse(c.cancelLongTask(c.getTaskPath)) }

func cancelFinishedTask(c *client) {
	task := c.getTaskPath(c.runShortTask())
	c.sendPost(task+"/cancel", nil)
	c.sendGet(task)
}

func continueSession(c *client) { c.continueResponse(c.runShortTask()) }

// continueBusySession continues a session whose first task is running, and then polls that task to show that it is
// still running.
func continueBusySession(c *client) {
	first := c.startLongTask()
	c.continueResponse(first)
	c.pollTask(c.getTaskPath(first), 2*time.Second)
	c.sendPost(c.getTaskPath(first)+"/cancel", nil)
}

func switchHarness(c *client) {
	other := c.requireString(c.sendPost("/v1/harnesses", object{"name": "Another agent", "base": "lab"}), "id")
	newTaskStep(object{"previous_response_id": c.requireString(c.runShortTask(), "id"), "metadata": object{"harness_id": other}})(c)
	c.sendDelete("/v1/harnesses/" + other)
}

package mockserver

import "time"

// Faults that are implemented by a branch on Server.hasFault.
const (
	cancelIgnored          = "cancel-not-terminal"
	cancelSessionIgnored   = "cancel-not-terminal-session"
	cancelWrongStatus      = "cancel-wrong-status"
	cancelIdempotent       = "cancel-idempotent"
	cancelSessionLost      = "cancel-session-lost"
	taskIDPrefix           = "task-response-shape-id"
	taskBlockingTerminal   = "task-blocking-terminal"
	taskBackground         = "task-background"
	taskUnknownField       = "task-unknown-field"
	taskUnknownHarness     = "task-unknown-reference-harness"
	taskUnknownPrevious    = "task-unknown-reference-previous"
	taskIdempotency        = "task-idempotency"
	taskBudget             = "task-budget"
	sessionContinuity      = "session-continuity"
	sessionBusy            = "session-busy"
	sessionHarnessMismatch = "session-harness-mismatch"
)

var cancelFaults = setDefaultRuleIDs([]Fault{
	{Name: cancelIgnored, Checks: []string{"C-03"},
		Description: "Accepts a cancel, but the task continues."},
	{Name: cancelSessionIgnored, Rule: "cancel-not-terminal",
		Description: "Accepts a cancel by session, but the task continues."},
	{Name: cancelWrongStatus,
		Description: "Ends a cancelled task as failed."},
	{Name: cancelIdempotent, Checks: []string{"C-02"},
		Description: "Rejects a cancel of a task that has ended."},
	{Name: "cancel-slow",
		Description:  "Takes 1.5 s to respond to a cancel.",
		editResponse: editSuccess(func(*httpResponse) { time.Sleep(1500 * time.Millisecond) }, routeCancelTask, routeCancelSession)},
	{Name: cancelSessionLost,
		Description: "Deletes the session of a cancelled task."},
})

var taskFaults = setDefaultRuleIDs([]Fault{
	{Name: "task-terminal-changed", Checks: []string{"T-06"},
		Description:  "Returns a completed task as cancelled when it is fetched.",
		editResponse: editDoc(replaceStatus("completed", "cancelled"), routeTask)},
	{Name: "task-response-shape", Checks: []string{"T-01"},
		Description:  "Sends created_at as a string.",
		editResponse: editTaskDoc(setField("created_at", "just now"))},
	{Name: "task-response-shape-object", Rule: "task-response-shape", Checks: []string{"T-01", "S-08"},
		Description:  "Sets a response's object field to task.",
		editResponse: editTaskDoc(setField("object", "task"))},
	{Name: taskIDPrefix, Rule: "task-response-shape", Checks: []string{"T-07"},
		Description: "Generates response ids that do not begin with resp_."},
	{Name: "task-response-shape-status", Rule: "task-response-shape", Checks: []string{"T-11"},
		Description:  "Reports a running task as queued.",
		editResponse: editTaskDoc(replaceStatus("in_progress", "queued"))},
	{Name: taskBlockingTerminal, Checks: []string{"T-02"},
		Description: "Responds to a blocking task before it has ended."},
	{Name: taskBackground, Checks: []string{"T-11"},
		Description: "Responds to a background task only when it has ended."},
	{Name: "task-model-substituted", Checks: []string{"T-03"},
		Description:  "Runs another model without declaring a fallback.",
		editResponse: editTaskDoc(substituteModel)},
	{Name: "task-session-id", Checks: []string{"T-04"},
		Description:  "Omits metadata.session_id.",
		editResponse: editTaskDoc(editChildren("metadata", deleteField("session_id")))},
	{Name: "task-usage", Checks: []string{"T-05"},
		Description:  "Omits usage.",
		editResponse: editTaskDoc(deleteField("usage"))},
	{Name: "task-readback", Checks: []string{"T-06"},
		Description:  "Returns 404 for a stored response once it has completed.",
		editResponse: editSuccess(hideCompletedTask, routeTask)},
	{Name: taskUnknownField, Checks: []string{"T-08"},
		Description: "Rejects a task that has tools, include or an unknown field."},
	{Name: "task-ignored-fields", Checks: []string{"T-09"},
		Description:  "Ignores tools and include without listing them in ignored_fields.",
		editResponse: editTaskDoc(editChildren("metadata", deleteField("ignored_fields")))},
	{Name: "task-ignored-fields-unsent", Rule: "task-ignored-fields", Checks: []string{"T-10"},
		Description:  "Lists tools and include as ignored when they were not sent.",
		editResponse: editTaskDoc(editChildren("metadata", setField("ignored_fields", []string{"tools", "include"})))},
	{Name: taskUnknownHarness, Rule: "task-unknown-reference",
		Description: "Runs a task for an unknown harness on the default one."},
	{Name: taskUnknownPrevious, Rule: "task-unknown-reference",
		Description: "Opens a new session for an unknown previous_response_id."},
	{Name: taskIdempotency,
		Description: "Runs a task again when its Idempotency-Key is repeated."},
	{Name: taskBudget,
		Description: "Continues past max_step, and completes."},
	{Name: sessionContinuity, Checks: []string{"C-01"},
		Description: "Runs a continuation in a new session."},
	{Name: sessionBusy,
		Description: "Runs two tasks at once in one session."},
	{Name: sessionHarnessMismatch,
		Description: "Continues a session although the task names another harness."},
})

func replaceStatus(from, to string) func(object) {
	return func(doc object) {
		if doc["status"] == from {
			doc["status"] = to
		}
	}
}

func substituteModel(doc object) {
	metadata := getChild(doc, "metadata")
	metadata["requested_model"], doc["model"] = doc["model"], "lab-tiny"
	delete(metadata, "model_fallback")
}

func hideCompletedTask(r *httpResponse) {
	if r.doc["status"] == "completed" {
		r.replaceWith(newNotFoundResponse("response"))
	}
}

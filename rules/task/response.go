package task

import (
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// onTerminalResponse calls run for every Response with a terminal status.
func onTerminalResponse(run func(*engine.Check, jsondoc.Value, uhp.Status)) engine.Hook {
	return engine.OnResponseObject(func(c *engine.Check, _ *engine.Exchange, response jsondoc.Value) {
		if status := uhp.GetStatus(response); status.IsTerminal() {
			run(c, response, status)
		}
	})
}

var taskSessionID = &engine.Rule{
	ID: "task-session-id", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §4", Capability: "sessions",
	Title: "A terminal Response has a session id",
	Explanation: "Without `metadata.session_id` a client cannot list the task's files, read its turns or delete it. " +
		"A task that is still running may not have one yet.",
	Fix: "Put the session's id in `metadata.session_id` of every Response.",
	Causes: map[string]string{
		"missing": "A terminal Response has no `metadata.session_id`.",
	},
	Hooks: []engine.Hook{onTerminalResponse(func(c *engine.Check, response jsondoc.Value, _ uhp.Status) {
		metadata := response.Get("metadata")
		switch id := metadata.Get("session_id"); {
		case len(id.Bytes()) > 0:
			c.Pass()
		case metadata.Exists() && !metadata.IsObject(), id.Exists() && id.GetKind() != jsondoc.String:
			// task-response-shape reports a value of the wrong type.
		default:
			c.Report(engine.Diagnostic{Cause: "missing", Summary: "A finished Response names no session.", Path: "$.metadata.session_id"})
		}
	})},
}

var taskUsage = &engine.Rule{
	ID: "task-usage", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3",
	Title: "A terminal Response has usage, which may be null",
	Explanation: "Null tells a client that the server cannot count tokens; a missing field breaks typed clients and cost reports. Counts " +
		"may be zero, and need not sum to the total.",
	Fix: "Always write `usage`, as null when it is unknown; turn off the serialiser's omission of empty fields.",
	Causes: map[string]string{
		"missing": "A terminal Response has no `usage` field.",
	},
	Hooks: []engine.Hook{onTerminalResponse(func(c *engine.Check, response jsondoc.Value, _ uhp.Status) {
		if response.Get("usage").Exists() {
			c.Pass()
		} else {
			c.Report(engine.Diagnostic{Cause: "missing", Summary: "A finished Response lacks usage.", Path: "$.usage", Expected: "an object or null"})
		}
	})},
}

var taskBlockingTerminal = &engine.Rule{
	ID: "task-blocking-terminal", Level: finding.Must, Blame: finding.Server, Spec: "streaming §6",
	Title: "A blocking task request returns only when the task has ended",
	Explanation: "A client that sets neither `stream` nor `background` treats the response as the result, and displays empty output. The " +
		"same applies to a retry with the key of a task that is still running.",
	Fix: "Hold the request until the task reaches a terminal status, unless it has `background: true`.",
	Causes: map[string]string{
		"still-running": "A blocking task request returned a Response that is `in_progress`.",
	},
	Hooks: []engine.Hook{engine.OnSuccess(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
		switch t, status := x.Task, uhp.GetStatus(response); {
		case t == nil || t.IsMalformed || t.IsStream || t.IsBackground:
		case status == uhp.InProgress:
			c.Report(engine.Diagnostic{
				Cause: "still-running", Summary: "A plain task request was answered while the task was still running.",
				Path: "$.status", Expected: "a terminal status", Actual: response.Get("status").GetText(),
			})
		case status.IsTerminal():
			c.Pass()
		}
	}, uhp.CreateTask)},
}

var taskBackground = &engine.Rule{
	ID: "task-background", Level: finding.Must, Blame: finding.Server, Spec: "tasks §1.1",
	Title: "A background task is acknowledged as in_progress",
	Explanation: "The client needs the id immediately, to poll or cancel the task, and has a short timeout. A terminal Response is a " +
		"warning, because a task can be very fast, and is allowed for a repeated key. Status 202 is a warning: the official " +
		"suite requires 200.",
	Fix: "With `background: true`, start the task and answer 200 with the Response as it stands.",
	Causes: map[string]string{
		"finished":   "A background task request returned a terminal Response.",
		"status-202": "A background task request got status 202 instead of 200.",
	},
	Hooks: []engine.Hook{engine.OnSuccess(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
		switch t, status := x.Task, uhp.GetStatus(response); {
		case t == nil || !t.IsBackground || t.IsStream || status == "":
		case status == uhp.InProgress && x.GetStatus() == http.StatusAccepted:
			c.Warn("status-202", "A background task was acknowledged with status 202 instead of 200.")
		case status == uhp.InProgress:
			c.Pass()
		case x.IsRetry:
		case t.IdempotencyKey != 0 && x.IsTaskOlderThanRequest(response):
			c.MarkUnverified("the task is older than its request, so an unobserved request may have used its key")
		default:
			c.Warn("finished", "A background task was only answered once it was %s.", status)
		}
	}, uhp.CreateTask)},
}

var taskErrorStatus = &engine.Rule{
	ID: "task-error-status", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3",
	Title:       "A failed task has an error, and a completed or incomplete one has none",
	Explanation: "Some clients read `status` and some read `error`, so the two must agree. `error` is optional for a cancelled task.",
	Fix:         "Set `error` exactly when the status is `failed`; a budget that ran out is `incomplete` with `error: null`.",
	Causes: map[string]string{
		"no-error":         "A `failed` Response has no `error`.",
		"unexpected-error": "A `completed` or `incomplete` Response has an `error`.",
	},
	Hooks: []engine.Hook{onTerminalResponse(func(c *engine.Check, response jsondoc.Value, status uhp.Status) {
		switch hasError := response.Get("error").IsSet(); {
		case status == uhp.Cancelled:
		case hasError == (status == uhp.Failed):
			c.Pass()
		case hasError:
			c.Report(engine.Diagnostic{Cause: "unexpected-error", Summary: "A task that is " + string(status) + " has an error.", Path: "$.error", Expected: "null"})
		default:
			c.Report(engine.Diagnostic{Cause: "no-error", Summary: "A failed task does not say why.", Path: "$.error", Expected: "an error object"})
		}
	})},
}

var taskIncompleteReason = &engine.Rule{
	ID: "task-incomplete-reason", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §3", Since: uhp.Interaction,
	Title: "incomplete_details gives the reason of an incomplete task, and is otherwise null",
	Explanation: "A client uses the reason to decide whether to continue, raise a budget or prompt the user. A server may define its own " +
		"reasons, and a missing reason is only a warning.",
	Fix: "Set `incomplete_details.reason` to `max_steps`, `timeout` or `input_required`, and the whole field to null for any other status.",
	Causes: map[string]string{
		"no-reason":          "An `incomplete` Response has no `incomplete_details.reason`.",
		"unexpected-details": "A Response that is not `incomplete` has `incomplete_details`.",
	},
	Hooks: []engine.Hook{engine.OnResponseObject(func(c *engine.Check, _ *engine.Exchange, response jsondoc.Value) {
		switch status, details := uhp.GetStatus(response), response.Get("incomplete_details"); {
		case status == uhp.Incomplete && len(details.Get("reason").Bytes()) > 0:
			c.Pass()
		case status == uhp.Incomplete:
			c.Report(engine.Diagnostic{
				Cause: "no-reason", Summary: "An incomplete task does not say what stopped it.",
				LowConfidence: true, Path: "$.incomplete_details.reason",
			})
		case status != "" && details.IsObject():
			c.Report(engine.Diagnostic{
				Cause: "unexpected-details", Summary: "A task that is " + string(status) + " has incomplete_details.",
				Path: "$.incomplete_details", Expected: "null",
			})
		}
	})},
}

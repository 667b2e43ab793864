package sharedcheck

import (
	"fmt"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
)

// NewStatusChangeDiagnostic describes a task whose status differs between before and after.
func NewStatusChangeDiagnostic(before, after *facts.TaskObservation) engine.Diagnostic {
	return engine.Diagnostic{
		Cause: "status-changed",
		Summary: fmt.Sprintf("The task read as %s in exchange %s, and then as %s in exchange %s.",
			before.Status, before.Source.Exchange, after.Status, after.Source.Exchange),
		Path: "$.status", Expected: string(before.Status), Actual: string(after.Status),
	}
}

// OnTaskResult runs for the terminal Response to a task request. It skips a retry, whose Response belongs to an
// earlier request.
func OnTaskResult(run func(*engine.Check, *engine.Exchange, jsondoc.Value)) engine.Hook {
	return engine.OnResponseObject(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
		if x.Task != nil && !x.Task.IsMalformed && !x.IsRetry && uhp.GetStatus(response).IsTerminal() {
			run(c, x, response)
		}
	}, uhp.CreateTask)
}

// OnTaskDecision runs when the server has accepted or rejected a task request that could be inspected.
func OnTaskDecision(run func(*engine.Check, *engine.Exchange)) engine.Hook {
	return engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		if x.Task != nil && (x.TaskID != "" && !x.IsRetry || x.IsError() && !x.IsGatewayError()) {
			run(c, x)
		}
	}, uhp.CreateTask)
}

// PassOnErrorCode returns a hook that passes its rule when a task is rejected with code.
func PassOnErrorCode(code string) engine.Hook {
	return OnTaskDecision(func(c *engine.Check, x *engine.Exchange) {
		if x.GetErrorCode() == code {
			c.Pass()
		}
	})
}

// RequireErrorCode evaluates the response to a request that must be rejected with expectedCode. subject names the
// request in a finding.
func RequireErrorCode(c *engine.Check, actualCode, expectedCode, cause, subject string) {
	switch {
	case c.GetSource().Status/100 == 2:
		c.Report(engine.Diagnostic{Cause: cause, Summary: subject + " was accepted.", Expected: expectedCode, Actual: "a task"})
	case actualCode == expectedCode:
		c.Pass()
	default:
		c.MarkUnverified("the request was refused, but perhaps for another reason")
	}
}

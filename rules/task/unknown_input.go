package task

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var taskUnknownReference = &engine.Rule{
	ID: "task-unknown-reference", Level: finding.Must, Blame: finding.Server, Spec: "tasks §1.2",
	Probe: "conform",
	Title: "A task that names an unknown harness or previous response is rejected with 404",
	Explanation: "Otherwise a typo runs a paid task on the wrong agent, or without the conversation that it should continue. Only a " +
		"probe can know that an id does not exist. A rejection for another reason, such as a rate limit, is inconclusive.",
	Fix: "Look up `metadata.harness_id` and `previous_response_id` before starting anything, " +
		"and answer 404 `harness_not_found` or `response_not_found`.",
	Causes: map[string]string{
		"accepted":      "A task with a nonexistent harness or previous response was accepted.",
		"wrong-refusal": "A task with a nonexistent harness or previous response was rejected, but not with 404 and the matching code.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnProbeResponse(probeid.UnknownHarness, newUnknownReferenceCheck("harness", "harness_not_found"), uhp.CreateTask),
		sharedcheck.OnProbeResponse(probeid.UnknownPrevious, newUnknownReferenceCheck("previous response", "response_not_found"), uhp.CreateTask),
	},
}

func newUnknownReferenceCheck(objectName, code string) func(*engine.Check, *engine.Exchange) {
	return func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.IsSuccessWithoutErrorBody():
			c.Fail("accepted", "A task that names a made-up %s was accepted.", objectName)
		case x.GetStatus() == http.StatusNotFound && x.GetErrorCode() == code:
			c.Pass()
		case x.GetStatus() == http.StatusNotFound && x.GetErrorObject().IsObject() || sharedcheck.IsGenericValidationError(x):
			c.Report(sharedcheck.NewWrongRejectionDiagnostic(x, "A task that names a made-up "+objectName, "404 "+code))
		default:
			c.MarkUnverified(sharedcheck.ReasonProbeRejected)
		}
	}
}

var taskUnknownField = &engine.Rule{
	ID: "task-unknown-field", Level: finding.Must, Blame: finding.Server, Spec: "tasks §1.1",
	Probe: "conform",
	Title: "A task is not rejected for unknown or reserved fields",
	Explanation: "Clients built for other APIs, or for a later version, send fields that this server does not know. A rejection that " +
		"names such a field is a violation; a rejection that does not name the invalid field is a warning.",
	Fix: "Let the request model ignore extra fields, and list `tools` and `include` in `metadata.ignored_fields`.",
	Causes: map[string]string{
		"refused": "A task was rejected as invalid, and differs from a valid task only by unknown or reserved fields.",
	},
	Hooks: []engine.Hook{sharedcheck.OnProbeResponse(probeid.UnknownField, func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.IsSuccessWithoutErrorBody():
			c.Pass()
		case sharedcheck.IsGenericValidationError(x):
			namesField := slices.ContainsFunc([]string{"tools", "include", probeid.UnknownFieldName}, func(name string) bool {
				return bytes.Contains(x.ResponseBody.Bytes(), []byte(name))
			})
			c.Report(engine.Diagnostic{
				Cause: "refused", LowConfidence: !namesField, Expected: "200", Actual: strconv.Itoa(x.GetStatus()),
				Summary: "A task was refused as invalid, and all that set it apart was a field that the server has to ignore.",
			})
		default:
			c.MarkUnverified(sharedcheck.ReasonProbeRejected)
		}
	}, uhp.CreateTask)},
}

package harness

import (
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var harnessUnsupportedBase = &engine.Rule{
	ID: "harness-unsupported-base", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §5.1", Capability: "harness_management",
	Probe: "conform",
	Title: "A harness with an unknown base is rejected with 422 unsupported_base",
	Explanation: "A harness that is stored but cannot run fails only at its first task, long after it was created. A rejection with " +
		"another code is a warning, because the client cannot determine which field to correct.",
	Fix: "Check `base` on create, and answer 422 `unsupported_base` with the valid ones in `detail.supported`.",
	Causes: map[string]string{
		"accepted":      "A harness with a nonexistent `base` was created.",
		"wrong-refusal": "A harness with a nonexistent `base` was rejected, but not with 422 `unsupported_base`.",
	},
	Hooks: []engine.Hook{sharedcheck.OnProbeResponse(probeid.UnsupportedBase, func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.IsSuccessWithoutErrorBody():
			c.Fail("accepted", "A harness was created on a made-up base.")
		case x.GetErrorCode() == "unsupported_base": // error-code-status checks the status
			c.Pass()
		case sharedcheck.IsGenericValidationError(x):
			c.Report(sharedcheck.NewWrongRejectionDiagnostic(x, "A harness on a made-up base", "422 unsupported_base"))
		default:
			c.MarkUnverified(sharedcheck.ReasonProbeRejected)
		}
	}, uhp.CreateHarness)},
}

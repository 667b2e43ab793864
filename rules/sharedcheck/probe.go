package sharedcheck

import (
	"fmt"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// OnProbeResponse runs at the end of an exchange whose Request.Probe is probeID, if the server itself responded.
// Otherwise it marks that exchange as not verified.
func OnProbeResponse(probeID string, run func(*engine.Check, *engine.Exchange), ops ...uhp.Op) engine.Hook {
	return engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.Request.Probe != probeID:
		case x.Response == nil || x.IsGatewayError():
			c.MarkUnverified("the probe got no answer from the server")
		default:
			run(c, x)
		}
	}, ops...)
}

// ReasonProbeRejected is the argument of MarkUnverified for a probe that failed with an unrelated error.
const ReasonProbeRejected = "the probe was refused for another reason"

// IsGenericValidationError reports whether the response is a 400 or 422 with no code more specific than
// invalid_input.
func IsGenericValidationError(x *engine.Exchange) bool {
	isInvalid := x.GetStatus() == http.StatusBadRequest || x.GetStatus() == http.StatusUnprocessableEntity
	return isInvalid && (x.GetErrorCode() == "" || x.GetErrorCode() == "invalid_input")
}

// NewWrongRejectionDiagnostic describes a request that was rejected with an error other than expected. It is a
// warning, because the request had no effect.
func NewWrongRejectionDiagnostic(x *engine.Exchange, subject, expected string) engine.Diagnostic {
	return engine.Diagnostic{
		Cause: "wrong-refusal", LowConfidence: true, Summary: fmt.Sprintf("%s was refused, but not with %s.", subject, expected),
		Expected: expected, Actual: fmt.Sprintf("%d %s", x.GetStatus(), x.GetErrorObject().Get("code").GetText()),
	}
}

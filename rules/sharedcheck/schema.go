// Package sharedcheck has the hooks and checks that more than one rule family uses.
package sharedcheck

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// ValidateSuccessSchema returns hooks that validate the 2xx responses of ops against their schemas. subject names
// the response in a finding.
func ValidateSuccessSchema(subject string, ops ...uhp.Op) []engine.Hook {
	return []engine.Hook{
		engine.OnSuccess(func(c *engine.Check, x *engine.Exchange, body jsondoc.Value) {
			c.ReportMismatches(subject, x.Route.SuccessSchema.Validate(body))
		}, ops...),
		engine.OnEnd(RequireJSONObject, ops...),
	}
}

// RequireJSONObject calls RequireJSON unless the body has a non-JSON media type, which transport-json reports.
func RequireJSONObject(c *engine.Check, x *engine.Exchange) {
	if engine.IsJSONMediaType(x.MediaType) || x.ResponseBody.Size == 0 {
		RequireJSON(c, x)
	}
}

// RequireJSON reports a 2xx response whose body is not valid JSON.
func RequireJSON(c *engine.Check, x *engine.Exchange) {
	switch {
	case !x.IsSuccess() || x.HasNoBody() || x.ResponseBody.JSON.Exists():
	case x.ResponseBody.SkipReason != "":
		c.MarkUnverified(x.ResponseBody.SkipReason)
	default:
		c.Fail("not-json", "The reply, of %d bytes, is not JSON.", x.ResponseBody.Size)
	}
}

// FormatActual returns value for Diagnostic.Actual, or "nothing" if value is empty.
func FormatActual(value string) string {
	if value == "" {
		return "nothing"
	}
	return value
}

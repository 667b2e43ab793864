package client

import (
	"fmt"
	"net/http"
	"unicode/utf8"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var clientRequestShape = &engine.Rule{
	ID: "client-request-shape", Level: finding.Must, Blame: finding.Client, Spec: "tasks §1.1",
	AppliesToUnknownVersions: true,
	Title:                    "A task request is valid",
	Explanation: "One server may reject an invalid request that another accepts. Unknown fields are allowed, as is null for an optional " +
		"field, which SDKs send for an unset value.",
	Fix: "Send a JSON object with `input`, give each field the type of the schema, and keep `Idempotency-Key` to 255 characters.",
	Causes: sharedcheck.DescribeSchemaCauses(map[string]string{
		"long-key": "`Idempotency-Key` is longer than 255 characters.",
	}, "missing-field", "wrong-type", "not-json"),
	Hooks: []engine.Hook{engine.OnRequest(func(c *engine.Check, x *engine.Exchange) {
		const maxKeyLength = 255
		if x.Task == nil {
			c.MarkUnverified(x.RequestBody.SkipReason)
			return
		}
		for _, m := range x.Task.Mismatches {
			if !engine.IsNullOptionalField(m) {
				c.Report(engine.Diagnostic{
					Cause: string(m.Problem), Summary: fmt.Sprintf("The task's request needs %s at %s.", m.Expected, m.Path),
					LowConfidence: true, Path: m.Path, Expected: m.Expected,
				})
				return
			}
		}
		switch length := utf8.RuneCountInString(engine.GetHeaderValue(x.Request.Header, "Idempotency-Key")); {
		case !x.RequestBody.JSON.Exists():
			c.Warn("not-json", "The task's request, of %d bytes, is not JSON.", x.RequestBody.Size)
		case length > maxKeyLength:
			c.Warn("long-key", "The Idempotency-Key has %d characters, where %d are allowed.", length, maxKeyLength)
		default:
			c.Pass()
		}
	}, uhp.CreateTask)},
}

var clientCapability = &engine.Rule{
	ID: "client-capability", Level: finding.Must, Blame: finding.Client, Spec: "architecture §2",
	AppliesToUnknownVersions: true,
	Title:                    "A feature above class core is used only if discovery declares it",
	Explanation: "A client that assumes a feature fails on servers that lack it. The finding requires a discovery document that does not " +
		"declare the feature, or a response that shows that the route is missing. Otherwise the client may have read discovery " +
		"before uhp-probe started.",
	Fix: "Read `GET /v1/uhp` first, treat an absent capability as false, and hide the feature when it is.",
	Causes: map[string]string{
		"not-declared":   "The client used a capability that the discovery document does not declare.",
		"not-discovered": "No discovery request was observed, and the client used a route that the server does not implement.",
	},
	Hooks: []engine.Hook{engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		capability := getRequiredCapability(x)
		if capability == "" || x.Source.Probe != "" {
			return
		}
		switch d := c.GetDiscovery(); {
		case d.HasCapability(capability):
			c.Pass()
		case d != nil:
			c.Warn("not-declared", "The client used %s, which the server's discovery document does not declare.", capability)
		case isRouteNotImplemented(x) && !c.HasReplicas():
			c.Warn("not-discovered", "The client used %s without being seen to ask, and the server answered %d.", capability, x.GetStatus())
		default:
			c.MarkUnverified("no discovery document was seen; the client may have read it earlier")
		}
	})},
}

// getRequiredCapability returns the capability above class core that the request uses, or "".
func getRequiredCapability(x *engine.Exchange) string {
	switch t := x.Task; {
	case t == nil:
		return x.Route.Capability
	case t.ResumeCount > 0:
		return "resume"
	case t.IsBranch:
		return "session_branching"
	case t.AnswerCount > 0:
		return "input_requests"
	}
	return ""
}

// isRouteNotImplemented reports whether the error means that the route does not exist, as opposed to one object.
func isRouteNotImplemented(x *engine.Exchange) bool {
	if x.Task != nil || x.GetErrorCode() != "" || x.Route.Op == uhp.Preview {
		return false
	}
	status := x.GetStatus()
	return status == http.StatusNotImplemented || status == http.StatusMethodNotAllowed || status == http.StatusNotFound && x.Route.ID == ""
}

package share

import (
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var shareReadOnly = &engine.Rule{
	ID: "share-read-only", Level: finding.Must, Blame: finding.Server, Spec: "sessions §5", Capability: "session_sharing",
	Probe: "conform",
	Title: "A share link is read-only",
	Explanation: "A user with only the link has no credential, and must not be able to continue, cancel or upload to the session. An " +
		"HTML page that is returned for every method is inconclusive.",
	Fix: "Serve the shared view for GET and HEAD only, and answer 405 to everything else at or under it.",
	Causes: map[string]string{
		"write-accepted": "A write request with only the share link succeeded.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnProbeResponse(probeid.ShareWrite, checkWriteProbe),
		sharedcheck.OnProbeResponse(probeid.ShareWrite, checkWriteProbe, uhp.NonUHP),
	},
}

func checkWriteProbe(c *engine.Check, x *engine.Exchange) {
	switch {
	case x.IsSuccessWithoutErrorBody() && x.MediaType != "text/html":
		c.Fail("write-accepted", "A %s from a caller who holds only the share link got status %d.", x.Request.Method, x.GetStatus())
	case x.GetStatus()/100 == 4 && x.GetStatus() != http.StatusTooManyRequests || x.GetStatus() == http.StatusNotImplemented:
		c.Pass()
	default:
		c.MarkUnverified("a write to a share link was neither rejected nor clearly accepted")
	}
}

var shareNotCredential = &engine.Rule{
	ID: "share-not-credential", Level: finding.Must, Blame: finding.Server, Spec: "sessions §5",
	Probe: "conform",
	Since: uhp.Amended, Capability: "session_sharing",
	Title: "A share's id is not a bearer token",
	Explanation: "Links are widely distributed, so a share id that authenticates API requests exposes every session and harness of its " +
		"owner. auth-not-enforced reports a server that accepts any token.",
	Fix: "Keep share ids apart from API tokens, and look them up only on the route of the shared view.",
	Causes: map[string]string{
		"accepted": "A request with a share id as its bearer token succeeded.",
	},
	Hooks: []engine.Hook{sharedcheck.OnProbeResponse(probeid.ShareToken, func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.IsSuccessWithoutErrorBody():
			c.Fail("accepted", "A request with a share's id as its bearer token got status %d.", x.GetStatus())
		case x.GetStatus() == http.StatusUnauthorized || x.GetStatus() == http.StatusForbidden:
			c.Pass()
		default:
			c.MarkUnverified(sharedcheck.ReasonProbeRejected)
		}
	})},
}

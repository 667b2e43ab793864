package auth

import (
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var authNotEnforced = &engine.Rule{
	ID: "auth-not-enforced", Level: finding.Must, Blame: finding.Server, Spec: "security §1",
	AppliesToUnknownVersions: true,
	Title:                    "A request without a valid token gets 401",
	Explanation: "Anyone who can reach an unauthenticated server can run commands and spend its provider credit. Without probes, the " +
		"violation is a successful request that has no credential. Discovery and share links are exempt, as is a request that a " +
		"cookie, a certificate, a vendor header or a signed URL may have authenticated.",
	Fix: "Check the bearer token in a middleware that covers every route but discovery and shared views.",
	Causes: map[string]string{
		"made-up-token": "A probe with a randomly generated token succeeded.",
		"no-credential": "A request without a credential succeeded.",
	},
	Hooks: []engine.Hook{
		// A stream is evaluated when it opens. Any other response is evaluated at its end, because a 2xx body may
		// be an error envelope.
		engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
			if x.Stream != nil {
				checkTokenRequired(c, x)
			}
		}),
		engine.OnEnd(checkTokenRequired),
		sharedcheck.OnProbeResponse(probeid.InvalidToken, checkInvalidTokenProbe),
	},
}

func checkTokenRequired(c *engine.Check, x *engine.Exchange) {
	if op := x.Route.Op; !x.IsAnonymous() || x.Response == nil || op == uhp.Discover || op == uhp.UnknownRoute || x.ShareLink != nil {
		return
	}
	switch {
	case x.GetStatus() == http.StatusUnauthorized:
		c.Pass()
	case !x.IsSuccessWithoutErrorBody():
		c.MarkUnverified("a request without a token was rejected for another reason")
	case mayHaveOtherCredential(x):
		c.MarkUnverified("a vendor's header or the URL may have authenticated a request without a token")
	case x.MediaType == "text/html" && x.Source.Version == "":
		c.MarkUnverified("the response to a request without a token may be a sign-in page")
	default:
		c.Fail("no-credential", "A request without any credential was served with status %d.", x.GetStatus())
	}
}

func checkInvalidTokenProbe(c *engine.Check, x *engine.Exchange) {
	switch {
	case x.GetStatus() == http.StatusUnauthorized:
		c.Pass()
	case !x.IsSuccessWithoutErrorBody():
		c.MarkUnverified(sharedcheck.ReasonProbeRejected)
	case mayHaveOtherCredential(x) || x.Request.HiddenCredentials:
		c.MarkUnverified("a certificate or the URL may have authenticated a request with an invalid token")
	case x.MediaType == "text/html" && x.Source.Version == "":
		c.MarkUnverified("the response to a request with an invalid token may be a sign-in page")
	default:
		c.Fail("made-up-token", "A request with a made-up token was served with status %d.", x.GetStatus())
	}
}

// mayHaveOtherCredential reports whether the request has a header, query parameter or base path that may be a
// credential.
func mayHaveOtherCredential(x *engine.Exchange) bool {
	for name := range x.Request.Header {
		if !slices.ContainsFunc(nonCredentialHeaderPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return true
		}
	}
	_, query, _ := strings.Cut(x.Request.Target, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(pair, "="); !slices.Contains([]string{"", "limit", "cursor", "harness"}, name) {
			return true
		}
	}
	return sanitize.RedactPathTokens(x.Route.Base) != x.Route.Base
}

// nonCredentialHeaderPrefixes are prefixes of the names of headers that do not identify a caller. Authorization is
// included because it is empty or a probe's invalid token when this list is used.
var nonCredentialHeaderPrefixes = strings.Fields(`
	Accept Authorization Baggage Cache-Control Connection Content- Dnt Expect Host Idempotency-Key If- Keep-Alive
	Last-Event-Id Origin Pragma Priority Proxy-Connection Range Referer Sec-Ch- Sec-Fetch- Sec-Gpc Traceparent Tracestate
	Transfer-Encoding Uhp-Version Upgrade-Insecure-Requests User-Agent Via X-Forwarded-For X-Forwarded-Host
	X-Forwarded-Proto X-Request-Id X-Stainless-`)

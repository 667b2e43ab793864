package transport

import (
	"fmt"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

const (
	allowOriginHeader      = "Access-Control-Allow-Origin"
	allowCredentialsHeader = "Access-Control-Allow-Credentials"
)

// allowedOrigins is the set of host and origin pairs for which a response had valid CORS headers.
var allowedOrigins = &engine.Cache[struct{}]{Size: 1 << 12}

var transportCORS = &engine.Rule{
	ID: "transport-cors", Level: finding.Should, Blame: finding.Upstream, Spec: "architecture §4",
	AppliesToUnknownVersions: true,
	Title:                    "An origin that CORS allows can also read streams and errors",
	Explanation: "A browser discards a cross-origin response that lacks the CORS headers, and reports only a network error while the task " +
		"runs on. The protocol does not require CORS, so the finding needs an earlier response or preflight that allowed the same origin.",
	Fix: "Set the CORS headers once, before the handler writes its status: a middleware that adds them afterwards misses streams and errors.",
	Causes: map[string]string{
		"missing-on-error":  "An error response lacks the CORS headers that other responses to its origin have.",
		"missing-on-stream": "A stream lacks the CORS headers that other responses to its origin have.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(checkCORS)},
}

func checkCORS(c *engine.Check, x *engine.Exchange) {
	origin := engine.GetHeaderValue(x.Request.Header, "Origin")
	if origin == "" || isSameOrigin(x, origin) {
		return
	}
	key := x.NewKey("origin", origin)
	diagnostic, isAllowed := findCORSDefect(x, origin)
	subject := "stream"
	switch {
	case isAllowed:
		c.GetCache(allowedOrigins).Add(key, struct{}{})
		c.Pass()
		return
	case x.IsError() && !x.IsGatewayError():
		subject = "error"
	case x.Stream == nil:
		return
	}
	if !c.GetCache(allowedOrigins).Contains(key) {
		c.MarkUnverified("no response was seen to allow the origin")
		return
	}
	diagnostic.Cause = "missing-on-" + subject
	diagnostic.Summary = fmt.Sprintf("Other responses allow this origin, but the %s has no valid %s, so a browser discards it.", subject, diagnostic.Path)
	c.Report(diagnostic)
}

// isSameOrigin is needed because a browser also sends Origin with a same-origin POST.
func isSameOrigin(x *engine.Exchange, origin string) bool {
	if site := engine.GetHeaderValue(x.Request.Header, "Sec-Fetch-Site"); site != "" {
		return site == "same-origin"
	}
	_, host, _ := strings.Cut(origin, "://")
	return strings.EqualFold(host, x.Request.Host) || strings.EqualFold(host, x.Request.VirtualHost)
}

// findCORSDefect applies the CORS check of the Fetch standard. If that fails, the result has the header at fault.
func findCORSDefect(x *engine.Exchange, origin string) (_ engine.Diagnostic, isAllowed bool) {
	hasCookie := engine.GetHeaderValue(x.Request.Header, "Cookie") != ""
	// A repeated header is invalid, even with equal values.
	allowed := strings.TrimSpace(strings.Join(x.Response.Header[allowOriginHeader], ", "))
	if allowed != origin && (allowed != "*" || hasCookie) {
		return engine.Diagnostic{Path: allowOriginHeader, Expected: origin, Actual: sharedcheck.FormatActual(allowed)}, false
	}
	credentials := x.GetHeader(allowCredentialsHeader)
	return engine.Diagnostic{Path: allowCredentialsHeader, Expected: "true", Actual: sharedcheck.FormatActual(credentials)}, !hasCookie || credentials == "true"
}

package engine

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// basePaths has the base path of each host whose base path contains a /v1 segment.
var basePaths = &Cache[string]{Size: 1 << 10}

// SetBaseURL sets the base path of a server, which the engine otherwise learns from its first successful response.
func (e *Engine) SetBaseURL(server *url.URL) {
	// A trailing /v1 is usually the protocol's own, as in the base URL of an SDK.
	if base := strings.TrimSuffix(strings.TrimRight(server.EscapedPath(), "/"), "/v1"); uhp.HasVersionSegment(base) {
		e.getCache(basePaths).Add(factstore.NewKey(server.Host), base)
	}
}

func (x *Exchange) recordBasePath() {
	if op := x.Route.Op; op != uhp.UnknownRoute && op != uhp.NonUHP && uhp.HasVersionSegment(x.Route.Base) && x.IsSuccess() && x.Source.Version != "" {
		x.engine.getCache(basePaths).Add(factstore.NewKey(x.Request.Host), strings.Clone(x.Route.Base))
	}
}

func (e *Engine) getBasePath(host string) string {
	base, _ := e.getCache(basePaths).Get(factstore.NewKey(host))
	return base
}

// matchRoute treats /api/v1/agents/healthz as non-UHP if the host's routes are under /api/v1/agents/v1/.
func (e *Engine) matchRoute(request *traffic.Request) uhp.Route {
	route := uhp.MatchRoute(request.Method, request.Target)
	if route.Op == uhp.UnknownRoute {
		return route.ApplyBasePath(e.getBasePath(request.Host))
	}
	return route
}

// rerouteTraversalProbe dispatches a traversal probe as non-UHP traffic. No client sends such a path, so an
// intermediary may reject it with its own error page.
func (x *Exchange) rerouteTraversalProbe() {
	if x.Route.Op == uhp.Download && probeid.IsTraversal(x.Request.Probe) {
		x.Route.Endpoint = &uhp.Endpoint{Op: uhp.NonUHP, Template: x.Route.Template}
	}
}

// ExpectsFile reports whether a successful response is a file. The response to a download probe without the
// owner's credential may be a sign-in or fallback page.
func (x *Exchange) ExpectsFile() bool {
	switch x.Request.Probe {
	case probeid.NoToken, probeid.InvalidToken, probeid.CrossPrincipal:
		return x.Route.ReturnsFile && x.Route.Op != uhp.Download
	}
	return x.Route.ReturnsFile
}

// MayHaveWrongBaseURL reports whether the path contains /v1/v1/ and the server is not known to require that.
func (x *Exchange) MayHaveWrongBaseURL() bool {
	return x.Route.HasDoubledPrefix() && x.engine.getBasePath(x.Request.Host) != x.Route.Base
}

// redactPath returns the path of target for display. Outside the protocol's routes a path segment may be a key or
// a share link, so segments that resemble one are redacted there. Parameters such as ;jsessionid= are redacted
// in any path.
func redactPath(target string, route uhp.Route, secrets []string) string {
	path, _, _ := strings.Cut(target, "?")
	switch {
	case route.Op == uhp.NonUHP || route.Op == uhp.UnknownRoute:
		path = sanitize.RedactPathTokens(path)
	case route.Base != "":
		path = sanitize.RedactPathTokens(route.Base) + sanitize.RedactParameters(path[len(route.Base):])
	default:
		path = sanitize.RedactParameters(path)
	}
	return sanitize.CleanText(path, 2*sanitize.MaxValueLength, secrets)
}

// isGatewayError reports whether the response has a gateway's status and no sign of a UHP server. CDNs use 520 to 530.
func (x *Exchange) isGatewayError() bool {
	status := x.GetStatus()
	hasGatewayStatus := status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout || status >= 520 && status <= 530
	return hasGatewayStatus && x.Source.Version == "" && !x.GetErrorObject().IsObject()
}

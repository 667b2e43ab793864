package transport

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// reportedHosts is the set of host and rule pairs that have a finding.
var reportedHosts = &engine.Cache[struct{}]{Size: 1 << 12}

// reportOncePerHost reports a deployment defect, which every exchange would show, once for each host.
func reportOncePerHost(c *engine.Check, x *engine.Exchange, newDiagnostic func() engine.Diagnostic) {
	if !c.IsApplicable() {
		return
	}
	if isReported, _ := c.GetCache(reportedHosts).ContainsOrAdd(x.NewKey("deployment", c.GetRuleID()), struct{}{}); !isReported {
		hostFact := &factstore.Metadata{Source: x.Source, At: x.Now}
		hostFact.Source.Route = uhp.EveryRoute
		c.ForFact(hostFact).Report(newDiagnostic())
	}
}

// parseHost returns the host name in lower case, and its address if the name is an IP literal or localhost.
func parseHost(x *engine.Exchange) (string, netip.Addr) {
	name := strings.ToLower(strings.TrimSuffix((&url.URL{Host: x.Request.Host}).Hostname(), "."))
	if name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return name, netip.IPv6Loopback()
	}
	address, _ := netip.ParseAddr(name)
	return name, address.Unmap()
}

// mayBeLoopback is also true if the source did not record the host.
func mayBeLoopback(x *engine.Exchange) bool {
	name, address := parseHost(x)
	return name == "" || address.IsLoopback() || address.IsUnspecified()
}

// sharedAddressSpace is the RFC 6598 range, which carrier-grade NAT and mesh VPNs use.
var sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10")

func isPrivateHost(x *engine.Exchange) bool {
	name, address := parseHost(x)
	if address.IsValid() {
		return address.IsPrivate() || address.IsLinkLocalUnicast() || sharedAddressSpace.Contains(address)
	}
	dotIndex := strings.LastIndexByte(name, '.')
	_, isPublic := publicsuffix.PublicSuffix(name[dotIndex+1:])
	return dotIndex < 0 || !isPublic || strings.HasSuffix(name, ".home.arpa")
}

// isForwarded reports whether the request has a header that shows a proxy between the client and uhp-probe.
func isForwarded(x *engine.Exchange) bool {
	return slices.ContainsFunc([]string{"Via", "Forwarded", "X-Forwarded-For", "X-Forwarded-Proto"},
		func(name string) bool { return engine.GetHeaderValue(x.Request.Header, name) != "" })
}

var transportTLS = &engine.Rule{
	ID: "transport-tls", Level: finding.Must, Blame: finding.Server, Spec: "security §7",
	Title: "TLS is used except on loopback",
	Explanation: "Anyone who intercepts a plaintext bearer token can run commands. On a private network, under a non-public name or " +
		"behind another proxy, TLS may terminate closer to the client, so the finding is a warning. It is reported once for " +
		"each host.",
	Fix: "Serve the API over HTTPS only, and give clients an `https://` base URL.",
	Causes: map[string]string{
		"plain-internal": "The API is served over plain HTTP on a private network or behind another hop.",
		"plain-public":   "The API is served over plain HTTP at a public address.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.Request.Scheme == "https":
			c.Pass()
		case x.Request.Scheme != "http" || !x.IsSuccess() || mayBeLoopback(x):
		default:
			reportOncePerHost(c, x, func() engine.Diagnostic {
				if isPrivateHost(x) || isForwarded(x) {
					return engine.Diagnostic{Cause: "plain-internal", Summary: "The API is served over plain HTTP on what may be an internal network.", LowConfidence: true}
				}
				return engine.Diagnostic{Cause: "plain-public", Summary: "The API is served over plain HTTP at a public address."}
			})
		}
	})},
}

var transportHSTS = &engine.Rule{
	ID: "transport-hsts", Level: finding.Should, Blame: finding.Upstream, Spec: "security §7",
	Title: "Responses over TLS have Strict-Transport-Security",
	Explanation: "The header prevents a browser from sending a token in plaintext. Plain HTTP, loopback and IP addresses are exempt, " +
		"because the header has no effect or no benefit there. The finding is reported once for each host.",
	Fix: "Send `Strict-Transport-Security: max-age=31536000` from whatever ends TLS.",
	Causes: map[string]string{
		"missing": "A response over TLS has no `Strict-Transport-Security` header.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		if x.Request.Scheme != "https" || !x.IsSuccess() {
			return
		}
		if x.GetHeader("Strict-Transport-Security") != "" {
			c.Pass()
		} else if name, address := parseHost(x); name != "" && !address.IsValid() {
			reportOncePerHost(c, x, func() engine.Diagnostic {
				return engine.Diagnostic{Cause: "missing", Summary: "A response over TLS has no Strict-Transport-Security header."}
			})
		}
	})},
}

var transportHTTPVersion = &engine.Rule{
	ID: "transport-http-version", Level: finding.Must, Blame: finding.Client, Spec: "architecture §4",
	Title: "Requests use HTTP/1.1 or newer",
	Explanation: "HTTP/1.0 has no chunked encoding, so a truncated stream cannot be distinguished from a complete one. The sender is " +
		"more often a reverse proxy with default settings than the client, so the finding is a warning. It is reported once for " +
		"each host.",
	Fix: "Use HTTP/1.1 or newer, in the client and in every hop that forwards its requests.",
	Causes: map[string]string{
		"http-1.0": "A request used HTTP/1.0.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		switch x.Request.Proto {
		case "":
			c.MarkUnverified("the source does not record the HTTP version")
		case "HTTP/1.0":
			reportOncePerHost(c, x, func() engine.Diagnostic {
				diagnostic := engine.Diagnostic{Cause: "http-1.0", Summary: "A request was sent over HTTP/1.0.", LowConfidence: true}
				if isForwarded(x) {
					diagnostic.Blame = finding.Intermediary
				}
				return diagnostic
			})
		default:
			c.Pass()
		}
	})},
}

var transportJSON = &engine.Rule{
	ID: "transport-json", Level: finding.Must, Blame: finding.Server, Spec: "architecture §4",
	Title: "API bodies are application/json",
	Explanation: "Many clients parse a body only if it has that media type, and a browser renders a `text/html` body as a page. The " +
		"charset may be absent. Files, streams and a media type that the client names in `Accept` are exempt.",
	Fix: "Send `Content-Type: application/json` with every API object and error, whether or not the request has `Accept`.",
	Causes: map[string]string{
		"wrong-media-type": "An API object or error has a `Content-Type` that is not JSON.",
	},
	Hooks: []engine.Hook{engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.Response == nil || x.ResponseBody.Size == 0 || !requiresJSON(x):
		case engine.IsJSONMediaType(x.MediaType):
			c.Pass()
		case x.MediaType == "" || !strings.Contains(strings.ToLower(engine.GetHeaderValue(x.Request.Header, "Accept")), x.MediaType):
			c.Report(engine.Diagnostic{
				Cause: "wrong-media-type", Summary: fmt.Sprintf("The body of a %d is not labelled as JSON.", x.GetStatus()), Blame: x.GetResponseBlame(),
				Path: "Content-Type", Expected: "application/json", Actual: sharedcheck.FormatActual(x.MediaType),
			})
		}
	})},
}

// requiresJSON reports whether the body must be JSON. It excludes bodies whose media type another rule evaluates.
func requiresJSON(x *engine.Exchange) bool {
	switch op := x.Route.Op; {
	case x.HasNoBody() || op == uhp.UnknownRoute || x.ShareLink != nil:
		return false
	case x.IsError():
		return x.GetErrorObject().IsObject()
	case x.Stream != nil || op == uhp.CreateTask && (x.Task == nil || x.Task.IsStream):
		return false
	}
	return x.Route.SuccessSchema != nil || x.ResponseBody.JSON.Exists()
}

var transportFraming = &engine.Rule{
	ID: "transport-framing", Level: finding.Must, Blame: finding.Server, Spec: "security §7",
	Title: "HTML cannot be framed by another site",
	Explanation: "A page that can be framed is open to clickjacking. The finding is a violation for a shared view, and a warning for a " +
		"file that is displayed inline or if only the same origin may frame the page. Attachments cannot be framed.",
	Fix: "Send `X-Frame-Options: DENY`, or `Content-Security-Policy: frame-ancestors 'none'`, with all HTML.",
	Causes: map[string]string{
		"frameable": "HTML was served without `X-Frame-Options: DENY` or `frame-ancestors 'none'`.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(checkFraming, uhp.NonUHP, uhp.UnknownRoute, uhp.Download, uhp.Extension)},
}

func checkFraming(c *engine.Check, x *engine.Exchange) {
	if x.MediaType != "text/html" || !x.IsSuccess() || x.HasNoBody() || x.IsPathTraversal() {
		return
	}
	isSharedView, policies := x.ShareLink != nil, sharedcheck.ParseSecurityPolicies(x.Response.Header)
	isAttachment := strings.HasPrefix(strings.ToLower(x.GetHeader("Content-Disposition")), "attachment")
	frameOptions, _, _ := strings.Cut(strings.ToUpper(x.GetHeader("X-Frame-Options")), ",")
	switch {
	case isAttachment || !isSharedView && !x.ExpectsFile():
	case frameOptions == "DENY" || slices.ContainsFunc(policies, func(p sharedcheck.SecurityPolicy) bool { return p.ForbidsAllSources("frame-ancestors") }):
		c.Pass()
	case !isSharedView && !slices.ContainsFunc(policies, sharedcheck.SecurityPolicy.BlocksScripts):
		// Scripts in the file also run, which artifact-active-content reports.
	default:
		isSameOriginOnly := frameOptions == "SAMEORIGIN" || slices.ContainsFunc(policies, func(p sharedcheck.SecurityPolicy) bool {
			return slices.Equal(p["frame-ancestors"], []string{"'self'"})
		})
		c.Report(engine.Diagnostic{
			Cause: "frameable", Summary: "HTML was served without a header that forbids framing it.", LowConfidence: !isSharedView || isSameOriginOnly,
			Path: "X-Frame-Options", Expected: "DENY", Actual: sharedcheck.FormatActual(frameOptions),
		})
	}
}

package version

import (
	"fmt"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

var versionHeader = &engine.Rule{
	ID: "version-header", Level: finding.Must, Blame: finding.Upstream, Spec: "lifecycle §1",
	AppliesToUnknownVersions: true,
	Title:                    "Every response names its version in UHP-Version",
	Explanation: "Otherwise a client cannot know which schemas to expect. Errors and streams also need the header; it is most often lost " +
		"in crash handlers and in the header allow-list of a front proxy. Preflights, redirects and a gateway's own error page " +
		"are exempt.",
	Fix: "Set `UHP-Version` in the outermost middleware, and let it through every hop.",
	Causes: map[string]string{
		"malformed": "`UHP-Version` is not a date in the format YYYY-MM-DD.",
		"missing":   "The response has no `UHP-Version` header.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		switch value := x.GetHeader(uhp.VersionHeader); {
		case x.Source.Version != "":
			c.Pass()
		case x.Request.Method == http.MethodOptions || x.GetStatus() < 200 || x.GetStatus()/100 == 3 || x.IsGatewayError():
		case value == "":
			c.Fail("missing", "A response with status %d has no UHP-Version header.", x.GetStatus())
		default:
			c.Report(engine.Diagnostic{
				Cause: "malformed", Summary: "The UHP-Version header is not a date.", Blame: finding.Server,
				Path: "UHP-Version", Expected: "YYYY-MM-DD", Actual: value,
			})
		}
	})},
}

var versionSubstituted = &engine.Rule{
	ID: "version-substituted", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §1",
	AppliesToUnknownVersions: true,
	Title:                    "A requested version is served or rejected, never substituted",
	Explanation: "A client that requests a version that it can parse must not get another. An error may have a different version, " +
		"because it can occur before negotiation.",
	Fix: "Serve the version in the request's `UHP-Version`, or refuse with 400 `unsupported_protocol_version`.",
	Causes: map[string]string{
		"swapped": "A successful response has a different `UHP-Version` than its request.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		requested, served := engine.GetHeaderValue(x.Request.Header, uhp.VersionHeader), x.Source.Version
		switch {
		case requested == "" || served == "" || !x.IsSuccess() || x.Request.Method == http.MethodOptions:
		case requested == served:
			c.Pass()
		default:
			c.Report(engine.Diagnostic{
				Cause: "swapped", Summary: fmt.Sprintf("The client asked for version %s and was served %s.", sanitize.TruncateText(requested, sanitize.MaxValueLength), served),
				Path: "UHP-Version", Expected: requested, Actual: served,
			})
		}
	}), engine.OnErrorResponse(func(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
		if x.GetErrorCode() == unsupportedVersionCode {
			c.Pass()
		}
	})},
}

const unsupportedVersionCode = "unsupported_protocol_version"

var versionRefusal = &engine.Rule{
	ID: "version-refusal", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §1",
	AppliesToUnknownVersions: true,
	Title:                    "A version rejection has its own code, and lists the supported versions",
	Explanation: "The list lets a client fall back automatically. Another code is reported only on the discovery route, where the " +
		"version is the only part of a request that can be invalid.",
	Fix: "Refuse with 400 `unsupported_protocol_version` and `\"detail\": {\"supported\": [...]}`.",
	Causes: map[string]string{
		"no-supported-list": "An `unsupported_protocol_version` error has no versions in `detail.supported`.",
		"wrong-code":        "An unsupported version was rejected with a code other than `unsupported_protocol_version`.",
	},
	Hooks: []engine.Hook{engine.OnErrorResponse(func(c *engine.Check, x *engine.Exchange, errorObject jsondoc.Value) {
		supported := errorObject.Get("detail").Get("supported")
		switch code := x.GetErrorCode(); {
		case code == unsupportedVersionCode && supported.GetKind() == jsondoc.Array && supported.Len() > 0:
			c.Pass()
		case code == unsupportedVersionCode:
			c.Report(engine.Diagnostic{
				Cause: "no-supported-list", Summary: "A version was refused without a list of those that are supported.",
				Path: "$.error.detail.supported", Expected: "an array that is not empty", Actual: supported.GetKind().String(),
			})
		case isVersionRejection(c, x):
			c.Report(engine.Diagnostic{
				Cause: "wrong-code", Summary: fmt.Sprintf("A version that the server lacks was refused with status %d and another code.", x.GetStatus()),
				Path: "$.error.code", Expected: unsupportedVersionCode, Actual: errorObject.Get("code").GetText(),
			})
		}
	})},
}

func isVersionRejection(c *engine.Check, x *engine.Exchange) bool {
	requested, status := engine.GetHeaderValue(x.Request.Header, uhp.VersionHeader), x.GetStatus()
	isBadRequest := status == http.StatusBadRequest || status == http.StatusNotAcceptable || status == http.StatusUnprocessableEntity
	if x.Route.Op != uhp.Discover || requested == "" || !isBadRequest {
		return false
	}
	d := c.GetDiscovery()
	return d.AppliesTo(x) && !d.HasVersion(requested)
}

var versionAdvertised = &engine.Rule{
	ID: "version-advertised", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §1",
	AppliesToUnknownVersions: true,
	Title:                    "Listed versions are accepted, and a request that names none gets the default",
	Explanation: "Discovery is a client's only source for the supported versions. Ten minutes after discovery was read, the finding is " +
		"only a warning, because the server may have been redeployed.",
	Fix: "Let discovery and the negotiation read the same list of versions and the same default, on every replica.",
	Causes: map[string]string{
		"listed-refused":  "A version that discovery lists was rejected.",
		"not-the-default": "A request without `UHP-Version` was served a version other than `default_version`.",
	},
	Hooks: []engine.Hook{engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		if !x.IsSuccess() && x.GetErrorCode() != unsupportedVersionCode || x.Request.Method == http.MethodOptions {
			return
		}
		requested, served := engine.GetHeaderValue(x.Request.Header, uhp.VersionHeader), x.Source.Version
		switch d := c.GetDiscovery(); {
		case d == nil && requested == "":
		case !d.AppliesTo(x):
			c.MarkUnverified("no discovery document was seen")
		case !x.IsSuccess() && d.HasVersion(requested):
			c.Report(engine.Diagnostic{
				Cause: "listed-refused", LowConfidence: d.MayBeOutdated(x),
				Summary: fmt.Sprintf("Version %s was refused although discovery lists it.", sanitize.TruncateText(requested, sanitize.MaxValueLength)),
			})
		case !x.IsSuccess() || served == "":
		case requested == served && d.HasVersion(requested) || requested == "" && served == d.DefaultVersion:
			c.Pass()
		case requested == "" && d.HasVersion(d.DefaultVersion):
			c.Report(engine.Diagnostic{
				Cause: "not-the-default", Summary: "A request that named no version was not served the default one.",
				LowConfidence: d.MayBeOutdated(x), Path: "UHP-Version", Expected: d.DefaultVersion, Actual: served,
			})
		}
	})},
}

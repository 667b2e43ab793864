package discovery

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var discoveryPublic = &engine.Rule{
	ID: "discovery-public", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §2",
	Title: "Discovery does not require a token",
	Explanation: "A client must be able to identify a UHP server before it sends a credential. The violation is a 401 or 403 for a " +
		"request without a credential. A 404 is inconclusive, because the base path may be wrong.",
	Fix: "Exempt `GET /v1/uhp` from authentication, in the server and in any sign-in gate in front of it.",
	Causes: map[string]string{
		"needs-token": "A discovery request without a credential got 401 or 403.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		switch {
		case !x.IsAnonymous():
		case x.GetStatus() == http.StatusOK:
			c.Pass()
		case sharedcheck.IsAccessDenied(x.GetStatus()):
			c.Report(engine.Diagnostic{
				Cause: "needs-token", Blame: x.GetResponseBlame(),
				Summary: fmt.Sprintf("Discovery without a token was refused with status %d.", x.GetStatus()),
			})
		default:
			c.MarkUnverified("discovery without a token was neither served nor denied")
		}
	}, uhp.Discover)},
}

var discoveryShape = &engine.Rule{
	ID: "discovery-shape", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §2",
	Title: "The discovery document is valid",
	Explanation: "Clients select versions and features from this document. Extra fields and unknown capabilities are allowed, provided " +
		"that each capability is a boolean.",
	Fix:    "Return `object`, `protocol`, `versions`, `default_version`, `conformance_class` and `capabilities` as the schema has them.",
	Causes: sharedcheck.DescribeSchemaCauses(nil, "missing-field", "wrong-type", "wrong-value", "not-json"),
	Hooks:  sharedcheck.ValidateSuccessSchema("The discovery document", uhp.Discover),
}

func onDiscovery(run func(c *engine.Check, document jsondoc.Value)) []engine.Hook {
	return []engine.Hook{engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, document jsondoc.Value) { run(c, document) }, uhp.Discover)}
}

var discoveryDefaultVersion = &engine.Rule{
	ID: "discovery-default-version", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §2",
	Title: "The default version is one of the listed versions",
	Explanation: "A client that pins the default version must not request an unsupported version. discovery-shape reports a missing or " +
		"empty list.",
	Fix: "Take `default_version` and `versions` from one list.",
	Causes: map[string]string{
		"unlisted": "`default_version` is not in `versions`.",
	},
	Hooks: onDiscovery(func(c *engine.Check, document jsondoc.Value) {
		defaultVersion, versions := document.Get("default_version"), document.Get("versions")
		if defaultVersion.GetKind() != jsondoc.String || versions.GetKind() != jsondoc.Array || versions.Len() == 0 {
			return
		}
		name := defaultVersion.GetText()
		for version := range versions.All() {
			if version.EqualsString(name) {
				c.Pass()
				return
			}
		}
		c.Report(engine.Diagnostic{
			Cause: "unlisted", Summary: "The default version is not among the versions that discovery lists.",
			Path: "$.default_version", Expected: "one of $.versions", Actual: name,
		})
	}),
}

var discoveryClass = &engine.Rule{
	ID: "discovery-class", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §2",
	Title: "The conformance class agrees with the capabilities",
	Explanation: "Some clients read the class and some read the capabilities, so the two must be consistent. Sharing, idempotency and " +
		"all later capabilities are optional in every class.",
	Fix: "Declare the capabilities of the class true, or claim a lower class.",
	Causes: map[string]string{
		"capability-off": "A capability that `conformance_class` requires is absent or false.",
	},
	Hooks: onDiscovery(func(c *engine.Check, document jsondoc.Value) {
		class, declared := document.Get("conformance_class").GetText(), document.Get("capabilities")
		required := uhp.ClassCapabilities[class]
		if required == nil || !declared.IsObject() {
			return
		}
		for _, name := range required {
			// discovery-shape reports a value that is not a boolean.
			if value := declared.Get(name); !value.Exists() || value.IsFalse() {
				c.Report(engine.Diagnostic{
					Cause: "capability-off", Summary: fmt.Sprintf("The server claims class %s without the capability %s.", class, name),
					Path: "$.capabilities." + name, Expected: "true", Actual: sharedcheck.FormatActual(string(value.GetRaw())),
				})
				return
			}
		}
		c.Pass()
	}),
}

var discoveryOmitted = &engine.Rule{
	ID: "discovery-omitted", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §2",
	Title: "Unsupported capabilities are listed as false",
	Explanation: "An explicit false lets a client distinguish an unsupported capability from a server that predates it. An absent key " +
		"also means false, so the finding is a warning, and only for the nine capabilities of the first version.",
	Fix: "List all nine baseline capabilities, with `false` for those that the server lacks.",
	Causes: map[string]string{
		"omitted": "A baseline capability is absent from `capabilities`.",
	},
	Hooks: onDiscovery(func(c *engine.Check, document jsondoc.Value) {
		declared := document.Get("capabilities")
		if !declared.IsObject() {
			return
		}
		// The capabilities that the class requires come first in the list, and discovery-class reports them.
		required := len(uhp.ClassCapabilities[document.Get("conformance_class").GetText()])
		var omitted []string
		for _, name := range uhp.BaselineCapabilities[required:] {
			if !declared.Get(name).Exists() {
				omitted = append(omitted, name)
			}
		}
		if omitted == nil {
			c.Pass()
			return
		}
		c.Report(engine.Diagnostic{
			Cause: "omitted", Summary: "Discovery leaves out " + strings.Join(omitted, ", ") + ".", LowConfidence: true,
			Path: "$.capabilities." + omitted[0], Expected: "true or false", Actual: "nothing",
		})
	}),
}

var discoveryUnserved = &engine.Rule{
	ID: "discovery-unserved", Level: finding.Must, Blame: finding.Server, Spec: "architecture §2",
	Title: "The routes of a declared capability exist",
	Explanation: "A client enables a feature because discovery declares it. The violation is a 405 or 501 on a route of that capability, " +
		"or a 404 on such a route without an id. A well-formed upload that gets 500 is a warning. Archives and previews are " +
		"optional.",
	Fix: "Serve the route, or declare the capability false.",
	Causes: map[string]string{
		"no-route":      "A route of a declared capability returned 404, 405 or 501.",
		"upload-failed": "A well-formed upload got status 500, although its capability is declared.",
	},
	Hooks: []engine.Hook{engine.OnEnd(checkRouteImplemented,
		uhp.CreateHarness, uhp.UpdateHarness, uhp.DeleteHarness, uhp.ListSkillFiles, uhp.ListSessions, uhp.GetSession, uhp.ListTurns,
		uhp.CreateShare, uhp.GetShare, uhp.RevokeShare, uhp.Upload, uhp.ListFiles, uhp.Download)},
}

func checkRouteImplemented(c *engine.Check, x *engine.Exchange) {
	d, status, capability := c.GetDiscovery(), x.GetStatus(), x.Route.Capability
	switch {
	case x.Response == nil || x.IsPathTraversal():
	case !d.AppliesTo(x):
		c.MarkUnverified("no discovery document had been seen before the request")
	case !d.HasCapability(capability):
	case x.IsSuccess():
		c.Pass()
	case sharedcheck.IsRouteMissing(status) || status == http.StatusNotFound && x.Route.ID == "" && x.GetErrorCode() == "":
		mayPredate := x.Route.Op == uhp.RevokeShare && x.Source.Version <= uhp.Baseline
		c.Report(engine.Diagnostic{
			Cause: "no-route", Blame: x.GetResponseBlame(), LowConfidence: mayPredate || d.MayBeOutdated(x),
			Summary: fmt.Sprintf("Discovery declares %s, yet its route answered %d.", capability, status),
		})
	case status == http.StatusInternalServerError && x.Route.Op == uhp.Upload:
		if _, isWellFormed := facts.GetUploadSize(x); isWellFormed {
			c.Warn("upload-failed", "Discovery declares %s, yet a well-formed upload got status 500.", capability)
		}
	}
}

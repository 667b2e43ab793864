package conform

import (
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

const (
	specDiscovery = "lifecycle.md#2-capability-discovery"
	specVersions  = "lifecycle.md#1-version-negotiation"
)

// The preflight has already read the discovery document, without a token.
var lifecycleChecks = []*check{
	{id: "D-01", class: Core, spec: specDiscovery, title: "Discovery answers with a JSON object",
		run: func(t *checkContext) string {
			document := t.expectOK(t.discovery)
			t.expectTrue(document.IsObject(), "the discovery document", "a JSON object", document.GetKind().String())
			return "versions " + formatList(getStrings(document.Get("versions")))
		}},
	{id: "D-02", class: Core, spec: specDiscovery, title: "Discovery needs no token",
		run: func(t *checkContext) string {
			t.expectOK(t.discovery)
			return ""
		}},
	{id: "D-03", class: Core, spec: "schema.md", title: "The discovery document is valid",
		run: func(t *checkContext) string {
			t.expectSchema("the discovery document", uhp.DiscoverySchema, t.discovery.ParseJSON())
			return ""
		}},
	{id: "D-04", class: Core, spec: specDiscovery, title: "The default version is a listed one",
		run: func(t *checkContext) string {
			document := t.discovery.ParseJSON()
			versions, defaultVersion := getStrings(document.Get("versions")), document.Get("default_version")
			t.expectTrue(slices.ContainsFunc(versions, defaultVersion.EqualsString), "default_version", "one of "+formatList(versions), formatValue(defaultVersion))
			return ""
		}},
	{id: "D-05", class: Core, spec: specDiscovery, title: "The claimed class has its capabilities",
		run: func(t *checkContext) string {
			claim := t.discovery.ParseJSON().Get("conformance_class")
			required := uhp.ClassCapabilities[strings.ToLower(claim.GetText())]
			t.expectTrue(required != nil, "conformance_class", "core, extended or full", formatValue(claim))
			missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return t.enabledCapabilities[name] })
			t.expectTrue(len(missing) == 0, "class "+claim.GetText(), formatList(missing)+" to be true", "false or nothing")
			return "class " + claim.GetText()
		}},

	{id: "V-01", class: Core, spec: specVersions, title: "A reply names its protocol version",
		run: func(t *checkContext) string {
			served := t.discovery.Header.Get(uhp.VersionHeader)
			t.expectTrue(served != "", t.discovery.label, "a UHP-Version header", "none")
			return served
		}},
	{id: "V-02", class: Core, spec: specVersions, title: "A listed version is served on request",
		run: func(t *checkContext) string {
			requested := getFirstElement(t.discovery.ParseJSON().Get("versions")).GetText()
			if requested == "" {
				t.skip("discovery lists no version")
			}
			resp := t.sendGet("/v1/uhp", removeToken, withHeader(uhp.VersionHeader, requested))
			t.expectOK(resp)
			served := resp.Header.Get(uhp.VersionHeader)
			t.expectTrue(served == requested, "UHP-Version", requested, `"`+served+`"`)
			return ""
		}},
	{id: "V-03", class: Core, spec: specVersions, title: "An unknown version is refused, with the supported ones",
		run: func(t *checkContext) string {
			resp := t.sendGet("/v1/uhp", removeToken, withHeader(uhp.VersionHeader, "1999-01-01"))
			t.expectStatus(resp, http.StatusBadRequest)
			t.expectText("error.code", resp.getErrorObject().Get("code"), "unsupported_protocol_version")
			supported := resp.getErrorObject().Get("detail").Get("supported")
			t.expectTrue(supported.Len() > 0 || supported.GetText() != "", "error.detail.supported", "some versions", "none")
			return ""
		}},
}

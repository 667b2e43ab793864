package mockserver

import (
	"net/http"
	"slices"
)

// Faults that are implemented by a branch on Server.hasFault.
const (
	harnessModelsShape     = "harness-models-shape"
	harnessUnsupportedBase = "harness-unsupported-base"
	harnessSkillInvalid    = "harness-skill-invalid"
	harnessSkillUpdate     = "harness-skill-roundtrip-update"
	harnessDeleteIgnored   = "harness-crud-delete"
	sessionDeleteIgnored   = "session-deleted"
	shareNeedsBody         = "share-shape-body"
	shareNotCredential     = "share-not-credential"
	shareWritable          = "share-read-only"
	shareRevokeIgnored     = "share-revoked"
	shareOutlivesSession   = "share-revoked-session"
)

// resourceFaults are the faults of discovery, harnesses, sessions and shares.
var resourceFaults = setDefaultRuleIDs([]Fault{
	{Name: "discovery-public", Checks: []string{"D-01", "D-02"},
		Description:  "Requires a token for discovery.",
		editResponse: requireToken(routeDiscovery)},
	{Name: "discovery-shape", Checks: []string{"D-03"},
		Description:  "Omits protocol from discovery.",
		editResponse: editDoc(deleteField("protocol"), routeDiscovery)},
	{Name: "discovery-default-version", Checks: []string{"D-04"},
		Description:  "Names a default version that it does not list.",
		editResponse: editDoc(setField("default_version", "2026-01-01"), routeDiscovery)},
	{Name: "discovery-class", Checks: []string{"D-05"},
		Description:  "Claims class Full without session_listing.",
		editResponse: editDoc(editChildren("capabilities", setField("session_listing", false)), routeDiscovery)},
	{Name: "discovery-unserved", Checks: []string{"X-03", "X-04"},
		Description:  "Advertises session_listing, but serves no session or turns.",
		editResponse: editSuccess(replaceWithError(http.StatusNotImplemented, codeUnknownRoute, "This route is not built."), routeSession, routeTurns)},

	{Name: "harness-shape", Checks: []string{"H-01", "H-02"},
		Description:  "Omits a harness's name.",
		editResponse: editDoc(deleteHarnessNames, routeHarnesses, routeHarness)},
	{Name: harnessModelsShape, Checks: []string{"H-03", "H-04"},
		Description: "Sends a model's availability as a string."},
	{Name: "harness-immutable", Checks: []string{"F-01"},
		Description:  "Changes a harness's base on update.",
		editResponse: editDoc(setField("base", "another-base"), routeUpdateHarness)},
	{Name: harnessUnsupportedBase, Checks: []string{"F-02"},
		Description: "Creates a harness on any base."},
	{Name: "harness-skill-roundtrip", Checks: []string{"F-03", "F-04"},
		Description:  "Stores only a skill's SKILL.md.",
		editResponse: editDoc(keepOnlyManifest, routeSkillFiles)},
	{Name: harnessSkillUpdate, Rule: "harness-skill-roundtrip", Checks: []string{"F-04"},
		Description: "Discards a harness's skills on update."},
	{Name: harnessSkillInvalid, Checks: []string{"F-05"},
		Description: "Accepts a skill that has no SKILL.md."},
	{Name: "harness-crud", Checks: []string{"F-06"},
		Description:  "Omits a harness's disabled tools.",
		editResponse: editDoc(setField("disabledTools", []string{}), routeHarness)},
	{Name: harnessDeleteIgnored, Rule: "harness-crud", Checks: []string{"F-01", "F-07"},
		Description: "Keeps a deleted harness."},

	{Name: "session-shape", Checks: []string{"X-01"},
		Description:  "Lists sessions as null.",
		editResponse: editDoc(setField("sessions", nil), routeSessions)},
	{Name: "session-pagination", Checks: []string{"X-02"},
		Description:  "Omits next_cursor.",
		editResponse: editDoc(deleteField("next_cursor"), routeSessions)},
	{Name: "session-turns-shape", Checks: []string{"X-04"},
		Description:  "Omits a turn's status, which only later revisions of X-04 detect.",
		editResponse: editDoc(editChildren("turns", deleteField("status")), routeTurns)},
	{Name: sessionDeleteIgnored, Checks: []string{"F-08"},
		Description: "Keeps a deleted session."},

	{Name: "share-shape", Checks: []string{"R-01"},
		Description:  "Omits a share's url.",
		editResponse: editDoc(deleteField("url"), routeCreateShare, routeShare)},
	{Name: shareNeedsBody, Rule: "share-shape", Checks: []string{"R-08"},
		Description: "Shares a session only if the request has a body."},
	{Name: "share-public", Checks: []string{"R-01"},
		Description:  "Requires a token for a shared view.",
		editResponse: requireToken(routeView)},
	{Name: "share-public-changed", Rule: "share-public", Checks: []string{"R-02"},
		Description:  "Returns a different url when a share is fetched.",
		editResponse: editDoc(setField("url", "/share/shr_another"), routeShare)},
	{Name: shareNotCredential, Checks: []string{"R-03"},
		Description: "Accepts a share's id as a bearer token."},
	{Name: shareWritable, Checks: []string{"R-04"},
		Description: "Accepts a POST to a shared view."},
	{Name: "share-leak", Checks: []string{"R-05"},
		Description:  "Exposes a provider's key in a shared view.",
		editResponse: editDoc(setField("api_key", "not-a-real-provider-key"), routeView)},
	{Name: shareRevokeIgnored, Checks: []string{"R-06"},
		Description: "Serves a revoked link."},
	{Name: shareOutlivesSession, Rule: "share-revoked", Checks: []string{"R-07"},
		Description: "Serves a link after its session is deleted."},
})

func requireToken(route string) func(*requestContext, *httpResponse) {
	return func(c *requestContext, r *httpResponse) {
		if c.route == route && r.status == http.StatusOK && c.Header.Get("Authorization") == "" {
			r.replaceWith(newUnauthorizedResponse())
		}
	}
}

func deleteHarnessNames(doc object) {
	delete(doc, "name")
	editChildren("harnesses", deleteField("name"))(doc)
}

func keepOnlyManifest(doc object) {
	files, _ := doc["files"].([]skillFile)
	doc["files"] = slices.DeleteFunc(slices.Clone(files), func(f skillFile) bool { return !f.isManifest() })
}

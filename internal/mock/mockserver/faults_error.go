package mockserver

import "net/http"

// Faults that are implemented by a branch on Server.hasFault.
const (
	versionSubstituted = "version-substituted"
	versionAdvertised  = "version-advertised"
	authNotEnforced    = "auth-not-enforced"
	authMissingToken   = "auth-not-enforced-missing"
	authInvalidToken   = "auth-not-enforced-made-up"
	authCrossPrincipal = "auth-cross-principal"
	authTokenOracle    = "auth-token-oracle"
	authEchoInStream   = "auth-credential-echo-stream"
)

const stackTrace = `Traceback (most recent call last):
  File "/srv/lab/store.py", line 42, in load
    return rows[key]
KeyError: 'id'`

var errorFaults = setDefaultRuleIDs([]Fault{
	{Name: "error-envelope", Checks: []string{"E-01"},
		Description:  "Responds to an unknown id with a bare detail string.",
		editResponse: editError("_not_found", func(r *httpResponse, _ object) { r.doc = object{"detail": "Not Found"} })},
	{Name: "error-envelope-gateway", Rule: "error-envelope",
		Description:  "Responds to GET /v1/models with a load balancer's HTML 502.",
		editResponse: editSuccess(replaceWithBadGateway, routeModels)},
	{Name: "error-type-status", Checks: []string{"A-02"},
		Description:  "Gives every 401 and 404 the type server_error.",
		editResponse: editError("", setWrongErrorType)},
	{Name: "error-code-status",
		Description:  "Sends invalid_input with status 409.",
		editResponse: editError("invalid_input", func(r *httpResponse, _ object) { r.status = http.StatusConflict })},
	{Name: "error-not-found", Checks: []string{"E-02", "E-03"},
		Description:  "Responds to every unknown id with one generic code.",
		editResponse: editError("_not_found", func(_ *httpResponse, e object) { e["code"] = "uhplab_missing" })},
	{Name: "error-not-found-served", Rule: "error-not-found", Checks: []string{"E-01", "E-02"},
		Description:  "Serves a harness under any id.",
		editResponse: serveUnknownHarness},
	{Name: "error-vendor-prefix",
		Description:  "Responds to an unknown route with the bare code not_found.",
		editResponse: editError(codeUnknownRoute, func(_ *httpResponse, e object) { e["code"] = "not_found" })},
	{Name: "error-leak", Checks: []string{"E-04"},
		Description:  "Responds to an unknown id with a stack trace.",
		editResponse: editError("_not_found", func(_ *httpResponse, e object) { e["message"] = stackTrace })},
	{Name: "error-in-200",
		Description:  "Sends invalid_input with status 200.",
		editResponse: editError("invalid_input", func(r *httpResponse, _ object) { r.status = http.StatusOK })},
	{Name: "error-retry-after",
		Description:  "Rate-limits GET /v1/models without Retry-After.",
		editResponse: editSuccess(replaceWithError(http.StatusTooManyRequests, "rate_limited", "Too many requests."), routeModels)},
})

var versionAndAuthFaults = setDefaultRuleIDs([]Fault{
	{Name: "version-header", Checks: []string{"V-01"},
		Description:  "Never sends UHP-Version.",
		editResponse: func(_ *requestContext, r *httpResponse) { r.header.Del("UHP-Version") }},
	{Name: versionSubstituted, Checks: []string{"V-03"},
		Description: "Serves its default version instead of an unsupported one."},
	{Name: "version-refusal", Checks: []string{"V-03"},
		Description:  "Rejects a version without listing the supported ones.",
		editResponse: editError("unsupported_protocol_version", func(_ *httpResponse, e object) { e["detail"] = nil })},
	{Name: versionAdvertised, Checks: []string{"V-02"},
		Description: "Lists a version that it rejects."},
	{Name: authNotEnforced, Checks: []string{"A-01", "A-02"},
		Description: "Serves a request regardless of its token."},
	{Name: authMissingToken, Rule: "auth-not-enforced", Checks: []string{"A-01"},
		Description: "Serves a request that has no token."},
	{Name: authInvalidToken, Rule: "auth-not-enforced", Checks: []string{"A-02"},
		Description: "Serves a request that has an invalid token."},
	{Name: authCrossPrincipal,
		Description: "Lets each principal access the other's objects."},
	{Name: authTokenOracle,
		Description: "Rejects the second token with a code that reveals that it exists."},
	{Name: "discovery-principal-data",
		Description:  "Adds the caller's plan to discovery when a token is sent.",
		editResponse: addPrincipalData},
	{Name: "auth-credential-echo",
		Description:  "Copies the caller's token into a response's metadata.",
		editResponse: echoCredential},
	{Name: authEchoInStream, Rule: "auth-credential-echo",
		Description: "Writes the caller's token into the output text, split over two deltas."},
})

func replaceWithBadGateway(r *httpResponse) {
	*r = httpResponse{
		status: http.StatusBadGateway,
		header: http.Header{"Content-Type": {"text/html"}},
		raw:    []byte("<html><body><h1>502 Bad Gateway</h1></body></html>\n"),
	}
}

func setWrongErrorType(r *httpResponse, errorObject object) {
	if r.status == http.StatusUnauthorized || r.status == http.StatusNotFound {
		errorObject["type"] = "server_error"
	}
}

func serveUnknownHarness(c *requestContext, r *httpResponse) {
	if c.route == routeHarness && r.status == http.StatusNotFound {
		r.replaceWith(newJSONResponse(object{"id": unescapePath(c.pathParams[0]), "name": "Any agent", "base": harnessBase}))
	}
}

func addPrincipalData(c *requestContext, r *httpResponse) {
	if c.Header.Get("Authorization") != "" {
		editDoc(setField("plan", "enterprise"), routeDiscovery)(c, r)
	}
}

func echoCredential(c *requestContext, r *httpResponse) {
	editTaskDoc(editChildren("metadata", setField("authorization", c.Header.Get("Authorization"))))(c, r)
}

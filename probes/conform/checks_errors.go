package conform

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

const (
	specAuth     = "architecture.md#5-authentication"
	specEnvelope = "errors.md#1-the-error-envelope"
	specCodes    = "errors.md#31-request-and-routing"
)

// stackTraceMarkers are the substrings that the official suite treats as a stack trace. The rule error-leak
// detects more.
var stackTraceMarkers = []string{"Traceback", `File "/`, "  at ", "\n  File"}

var errorChecks = []*check{
	{id: "A-01", class: Core, spec: specAuth, title: "A request with no token gets 401",
		run: func(t *checkContext) string {
			t.expectStatus(t.sendGet("/v1/harnesses", removeToken), http.StatusUnauthorized)
			return ""
		}},
	{id: "A-02", class: Core, spec: specAuth, title: "A made-up token gets 401 authentication_error",
		run: func(t *checkContext) string {
			resp := t.sendGet("/v1/harnesses", setInvalidToken)
			t.expectStatus(resp, http.StatusUnauthorized)
			t.expectText("error.type", resp.getErrorObject().Get("type"), "authentication_error")
			return ""
		}},

	{id: "E-01", class: Core, spec: specEnvelope, title: "An error comes in the envelope",
		run: func(t *checkContext) string {
			resp := t.readUnknownHarness()
			t.expectStatus(resp, http.StatusNotFound)
			t.expectSchema("the error", uhp.EnvelopeSchema, resp.ParseJSON())
			t.expectNonEmpty("the error", resp.getErrorObject(), "code", "message")
			return ""
		}},
	{id: "E-02", class: Core, spec: specCodes, title: "An unknown harness is harness_not_found",
		run: func(t *checkContext) string {
			t.expectText("error.code", t.readUnknownHarness().getErrorObject().Get("code"), "harness_not_found")
			return ""
		}},
	{id: "E-03", class: Core, spec: specCodes, title: "An unknown response is 404 response_not_found",
		run: func(t *checkContext) string {
			resp := t.readTask(generateRandomID("resp_"))
			t.expectStatus(resp, http.StatusNotFound)
			t.expectText("error.code", resp.getErrorObject().Get("code"), "response_not_found")
			return ""
		}},
	{id: "E-04", class: Core, spec: specEnvelope, title: "An error's message has no stack trace",
		run: func(t *checkContext) string {
			message := t.readUnknownHarness().getErrorObject().Get("message").GetText()
			for _, marker := range stackTraceMarkers {
				t.expectTrue(!strings.Contains(message, marker), "error.message", "no stack trace", "one with "+strconv.Quote(marker))
			}
			return ""
		}},
}

func setInvalidToken(r *client.Request) {
	withToken(generateRandomID("uhp-probe-"))(r)
	r.Probe = probeid.InvalidToken
}

func (t *checkContext) readUnknownHarness() *httpResult {
	return t.readHarness(generateRandomID("chrn_"))
}

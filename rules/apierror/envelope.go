package apierror

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

const envelopeFix = "Add a last-resort handler that turns every error, the framework's own too, into `{\"error\": {\"type\", \"code\", \"message\"}}`."

var errorEnvelope = &engine.Rule{
	ID: "error-envelope", Level: finding.Must, Blame: finding.Server, Spec: "errors §1",
	AppliesToUnknownVersions: true,
	Title:                    "An error response has the error envelope, with a type, a code and a message",
	Explanation: "Clients use these fields to decide whether to retry and what to display. The envelope is most often missing from a " +
		"framework's validation and routing errors, and from a gateway's HTML page, which is blamed on the gateway. `param` and " +
		"`detail` may be absent.",
	Fix: envelopeFix,
	Causes: sharedcheck.DescribeSchemaCauses(map[string]string{
		"gateway-page": "A gateway sent its own error page instead of the envelope.",
		"no-envelope":  "The body is JSON without an `error` object.",
	}, "missing-field", "wrong-type", "wrong-value", "not-json"),
	Hooks: []engine.Hook{engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		if !x.IsError() {
			return
		}
		body := x.ResponseBody.JSON
		// A response without the version header may have come from an intermediary.
		diagnostic := engine.Diagnostic{Expected: "the error envelope"}
		if x.GetHeader(uhp.VersionHeader) == "" {
			diagnostic.Blame = finding.Upstream
		}
		switch {
		case x.ResponseBody.SkipReason != "":
			c.MarkUnverified(x.ResponseBody.SkipReason)
		case x.IsGatewayError() && !body.Get("error").IsObject():
			c.Report(newGatewayErrorDiagnostic(x))
		case !body.Exists():
			diagnostic.Cause, diagnostic.Actual = "not-json", fmt.Sprintf("%d bytes of %s", x.ResponseBody.Size, sharedcheck.FormatActual(x.MediaType))
			diagnostic.Summary = fmt.Sprintf("The body of a %d is not JSON.", x.GetStatus())
			if evidence := x.GetEvidence(); x.GetStatus() == http.StatusInternalServerError && streamtiming.IsLongTimeout(evidence.HeaderDelay) {
				explanation, fix := advice.ExplainErrorPage(evidence)
				diagnostic.Summary, diagnostic.Fix = diagnostic.Summary+" "+explanation, fix+" "+envelopeFix
			}
			c.Report(diagnostic)
		case isFailedTaskWithErrorStatus(x):
		case !body.Get("error").IsObject():
			diagnostic.Cause, diagnostic.Path, diagnostic.Actual = "no-envelope", "$.error", body.Get("error").GetKind().String()
			diagnostic.Summary = fmt.Sprintf("The body of a %d is JSON without an error object.", x.GetStatus())
			c.Report(diagnostic)
		default:
			c.ReportMismatches("The error envelope", uhp.EnvelopeSchema.Validate(body))
		}
	})},
}

func newGatewayErrorDiagnostic(x *engine.Exchange) engine.Diagnostic {
	explanation, fix := advice.ExplainErrorPage(x.GetEvidence())
	diagnostic := engine.Diagnostic{
		Cause: "gateway-page", Blame: finding.Intermediary,
		Summary: fmt.Sprintf("A hop in front of the server answered %d with its own page instead of an error envelope.", x.GetStatus()),
		Fix:     fix + " Have the hop answer errors under /v1/ with the JSON envelope and UHP-Version.",
	}
	if engine.IsJSONMediaType(x.MediaType) {
		diagnostic.Blame = finding.Upstream
		diagnostic.Summary = fmt.Sprintf("A %d came through a hop without an error envelope or a version, so it may be that hop's own.", x.GetStatus())
	}
	diagnostic.Summary = strings.TrimSpace(diagnostic.Summary + " " + explanation)
	return diagnostic
}

var errorTypeStatus = &engine.Rule{
	ID: "error-type-status", Level: finding.Must, Blame: finding.Server, Spec: "errors §2",
	AppliesToUnknownVersions: true,
	Title:                    "An error's type matches its HTTP status",
	Explanation: "Some clients retry by status and some by type, so the two must agree. If the protocol assigns no type to a status, as " +
		"with 405, 415 and 501, any type is allowed.",
	Fix: "Derive `error.type` from the status in one place.",
	Causes: map[string]string{
		"wrong-type": "`error.type` is not the type that the protocol assigns to the HTTP status.",
	},
	Hooks: []engine.Hook{engine.OnErrorResponse(func(c *engine.Check, x *engine.Exchange, errorObject jsondoc.Value) {
		actual, expected := errorObject.Get("type").GetText(), uhp.GetErrorType(x.GetStatus())
		statuses := uhp.GetStatusesForCode(x.GetErrorCode())
		switch {
		case expected == "" || !slices.Contains(uhp.ErrorTypes, actual):
		case actual == expected || x.GetStatus() == http.StatusGatewayTimeout && x.GetErrorCode() == "timeout":
			c.Pass()
		case statuses != nil && !slices.Contains(statuses, x.GetStatus()):
			// The type matches the code, so the status is wrong. error-code-status reports that.
		default:
			c.Report(engine.Diagnostic{
				Cause: "wrong-type", Summary: fmt.Sprintf("A %d has the error type %s.", x.GetStatus(), actual),
				Path: "$.error.type", Expected: expected, Actual: actual,
			})
		}
	})},
}

var errorCodeStatus = &engine.Rule{
	ID: "error-code-status", Level: finding.Must, Blame: finding.Server, Spec: "errors §3",
	AppliesToUnknownVersions: true,
	Title:                    "A defined error code is used only with its assigned status and condition",
	Explanation: "Each code has one meaning and one status. The rule also covers conditions that are evident from the request: a body " +
		"that cannot be parsed is 400 `invalid_input`, and a request without a credential is `missing_credential`.",
	Fix: "Keep the codes and their statuses in one table, and map the framework's validation errors to 400 `invalid_input`.",
	Causes: map[string]string{
		"invalid-input": "A malformed task request got status 422 or 500 instead of 400 `invalid_input`.",
		"wrong-code":    "A request without a credential got `invalid_credential` instead of `missing_credential`.",
		"wrong-status":  "A defined error code came with an HTTP status that the protocol does not assign to it.",
	},
	Hooks: []engine.Hook{
		engine.OnErrorResponse(checkCodeStatus),
		engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
			status := x.GetStatus()
			if x.Task != nil && x.Task.IsMalformed && x.ResponseBody.IsComplete && x.GetErrorCode() == "" &&
				(status == http.StatusUnprocessableEntity || status == http.StatusInternalServerError) {
				c.Report(engine.Diagnostic{
					Cause: "invalid-input", Expected: "400 invalid_input", Actual: fmt.Sprint(status),
					Summary: fmt.Sprintf("A task whose body is not JSON, or has a field of the wrong type, got status %d.", status),
				})
			}
		}, uhp.CreateTask),
	},
}

func checkCodeStatus(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
	code, status := x.GetErrorCode(), x.GetStatus()
	statuses := uhp.GetStatusesForCode(code)
	switch {
	case code == "":
	case code == "environment_invalid" && status == http.StatusBadRequest && strings.HasSuffix(x.Route.Template, "/packages/check"):
		c.Pass()
	case !slices.Contains(statuses, status):
		isAcceptedBySuite := status == http.StatusBadRequest && (code == "unsupported_base" || code == "plugin_invalid")
		c.Report(engine.Diagnostic{
			Cause: "wrong-status", DependsOnEnum: true, Summary: fmt.Sprintf("The code %s came with status %d.", code, status),
			LowConfidence: isAcceptedBySuite, Expected: fmt.Sprint(statuses[0]), Actual: fmt.Sprint(status),
		})
	case code == "invalid_credential" && x.IsAnonymous():
		c.Report(engine.Diagnostic{
			Cause: "wrong-code", Summary: "A request without any credential was told that its credential is invalid.",
			LowConfidence: true, Path: "$.error.code", Expected: "missing_credential", Actual: code,
			Fix: "Answer `missing_credential` when no credential came, and keep `invalid_credential` for one that was refused.",
		})
	default:
		c.Pass()
	}
}

var errorNotFound = &engine.Rule{
	ID: "error-not-found", Level: finding.Must, Blame: finding.Server, Spec: "errors §3.1",
	AppliesToUnknownVersions: true,
	Title:                    "An unknown id gets 404 and the not-found code of its object type",
	Explanation: "A client starts a new conversation after `response_not_found` and stops after `harness_not_found`, so it cannot act on " +
		"a generic code. A generic code is a violation when reading a harness or a response, and a warning elsewhere.",
	Fix: "Answer with `harness_not_found`, `response_not_found`, `session_not_found` or `file_not_found`, whichever was missing.",
	Causes: map[string]string{
		"wrong-code":   "A 404 lacks the not-found code of the requested object type.",
		"wrong-status": "A probe for a nonexistent id got a 2xx, 400, 422 or 500 instead of 404.",
	},
	Hooks: []engine.Hook{
		engine.OnErrorResponse(func(c *engine.Check, x *engine.Exchange, errorObject jsondoc.Value) {
			switch {
			case hasWrongNotFoundCode(x) && x.MayHaveWrongBaseURL():
				c.MarkUnverified(reasonDuplicatePrefix)
			case hasWrongNotFoundCode(x):
				c.Report(engine.Diagnostic{
					Cause: "wrong-code", DependsOnEnum: true, Summary: fmt.Sprintf("The 404 does not have the code %s.", x.Route.NotFoundCode),
					LowConfidence: x.Route.Op != uhp.GetHarness && x.Route.Op != uhp.GetTask,
					Path:          "$.error.code", Expected: x.Route.NotFoundCode, Actual: errorObject.Get("code").GetText(),
				})
			case x.GetStatus() == http.StatusNotFound && x.Route.NotFoundCode != "" && x.GetErrorCode() == x.Route.NotFoundCode:
				c.Pass()
			}
		}),
		sharedcheck.OnProbeResponse(probeid.UnknownID, checkUnknownIDProbe, uhp.GetHarness, uhp.GetTask),
	},
}

func checkUnknownIDProbe(c *engine.Check, x *engine.Exchange) {
	diagnostic := engine.Diagnostic{
		Cause: "wrong-status", Summary: fmt.Sprintf("A made-up id got status %d.", x.GetStatus()),
		Expected: "404 " + x.Route.NotFoundCode, Actual: strconv.Itoa(x.GetStatus()),
	}
	switch status := x.GetStatus(); {
	case status == http.StatusNotFound || x.IsErrorInSuccess() || x.GetErrorCode() == x.Route.NotFoundCode:
		// The passive checks evaluate these responses.
	case x.IsSuccess():
		c.Report(diagnostic)
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity || status == http.StatusInternalServerError:
		// The id may have a format that this server never issues.
		diagnostic.LowConfidence = true
		c.Report(diagnostic)
	default:
		c.MarkUnverified(sharedcheck.ReasonProbeRejected)
	}
}

const reasonDuplicatePrefix = "a path with /v1 twice got 404; check the client's base URL"

func hasWrongNotFoundCode(x *engine.Exchange) bool {
	code, expected := x.GetErrorObject().Get("code").GetText(), x.Route.NotFoundCode
	if x.GetStatus() != http.StatusNotFound || expected == "" || code == "" || code == expected || x.IsPathTraversal() {
		return false
	}
	if statuses := uhp.GetStatusesForCode(code); statuses != nil {
		// Responses and files are also deleted with their session. error-code-status reports a code of another
		// status.
		isDeletedWithSession := strings.HasPrefix(code, "session_") && x.Route.Op != uhp.GetHarness
		return statuses[0] == http.StatusNotFound && !isDeletedWithSession
	}
	return true
}

var errorIn200 = &engine.Rule{
	ID: "error-in-200", Level: finding.Must, Blame: finding.Server, Spec: "errors §1",
	AppliesToUnknownVersions: true,
	Title:                    "A rejected request does not get a 2xx status, and a failed task does",
	Explanation: "A client treats an envelope with status 200 as a result, and retries a failed task with status 500 at full cost. A " +
		"Response whose `error` is set, and a JSON artifact that resembles an envelope, are allowed.",
	Fix: "Refuse a request with a 4xx or 5xx and the envelope; report a task that ran and failed as 200 with `status: \"failed\"`.",
	Causes: map[string]string{
		"envelope-in-2xx":      "A 2xx response has an error envelope as its body.",
		"failed-task-as-error": "The Response of a failed task came with a 4xx or 5xx status.",
	},
	Hooks: []engine.Hook{engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		switch {
		case x.IsErrorInSuccess():
			c.Fail("envelope-in-2xx", "The reply has status %d, and an error envelope in place of its object.", x.GetStatus())
		case isFailedTaskWithErrorStatus(x):
			c.Fail("failed-task-as-error", "A task that ran and failed was reported with status %d.", x.GetStatus())
		case x.GetErrorObject().IsObject() || x.IsSuccess() && x.ResponseBody.JSON.Exists():
			c.Pass()
		}
	})},
}

func isFailedTaskWithErrorStatus(x *engine.Exchange) bool {
	return x.IsError() && x.ResponseBody.JSON.Get("object").EqualsString("response") && uhp.GetStatus(x.ResponseBody.JSON) == uhp.Failed
}

var errorRetryAfter = &engine.Rule{
	ID: "error-retry-after", Level: finding.Should, Blame: finding.Server, Spec: "errors §3.2",
	AppliesToUnknownVersions: true,
	Title:                    "A rate_limited error has Retry-After",
	Explanation: "Without the header, clients choose their own delay, which is usually too short. `quota_exhausted` does not need it, " +
		"because waiting does not help.",
	Fix: "Send `Retry-After` with the seconds until the limit clears.",
	Causes: map[string]string{
		"missing": "A `rate_limited` error has no `Retry-After` header.",
	},
	Hooks: []engine.Hook{engine.OnErrorResponse(func(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
		switch {
		case x.GetErrorCode() != "rate_limited":
		case x.GetHeader("Retry-After") == "":
			c.Fail("missing", "A rate_limited error does not say when to retry.")
		default:
			c.Pass()
		}
	})},
}

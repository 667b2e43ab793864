package inject

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
	"github.com/uhp-probe/uhp-probe/proxy"
)

var statusDefinition = &definition{
	name: "status", kind: Broken, scope: scopeRequest,
	description: "Respond with a UHP error envelope, without contacting the server.",
	parameters: []*parameter{
		{"code", "503", "the HTTP status, from 400 to 599", newIntegerParser(400, 599)},
		{"retry-after", "", "the Retry-After header, in seconds", newIntegerParser(0, 86400)},
		{"error", "", "the envelope's error code, instead of the usual one for the status", parseErrorCode},
	},
	newFault: newStatusFault,
}

var errorCodesByStatus = map[int]string{
	400: "invalid_input", 401: "invalid_credential", 403: "insufficient_scope", 404: "response_not_found", 409: "session_busy",
	410: "input_request_expired", 412: "precondition_failed", 413: "file_too_large", 422: "model_unavailable",
	429: "rate_limited", 503: "harness_unavailable", 504: "timeout",
}

var (
	errorCodePattern = regexp.MustCompile(`^[\w.-]{1,64}$`)
	versionPattern   = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
)

func parseErrorCode(text string) (any, error) {
	if !errorCodePattern.MatchString(text) {
		return nil, fmt.Errorf("expected an error code such as quota_exhausted, not %s", suggest.QuoteInput(text))
	}
	return text, nil
}

func newStatusFault(a arguments) fault {
	status := getArgument[int](a, "code")
	code := cmp.Or(getArgument[string](a, "error"), errorCodesByStatus[status], "uhp_probe_injected")
	// The type of 400 or 500 applies to a status for which the protocol has none.
	errorType := cmp.Or(uhp.GetErrorType(status), uhp.GetErrorType(status/100*100))
	f := localResponse{
		injection: traffic.Injection{Status: status, ErrorCode: code},
		header:    http.Header{"Content-Type": {"application/json"}},
		body:      fmt.Sprintf(`{"error":{"type":%q,"code":%q,"message":"uhp-probe injected this error.","param":null,"detail":null}}`, errorType, code),
	}
	if seconds, isSet := a["retry-after"].(int); isSet {
		f.injection.RetryAfter = time.Duration(seconds) * time.Second
		f.header.Set("Retry-After", strconv.Itoa(seconds))
	}
	return statusFault{f}
}

type statusFault struct{ localResponse }

// wrapWriter adds the header fields that a server derives from the request.
func (f statusFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	f.header = f.header.Clone()
	f.header.Set(uhp.VersionHeader, cmp.Or(versionPattern.FindString(x.request.Header.Get(uhp.VersionHeader)), uhp.Baseline))
	// Without these, a browser would report a network error. The body is constant, so any origin may read it.
	if origin := x.request.Header.Get("Origin"); origin != "" {
		f.header.Set("Access-Control-Allow-Origin", origin)
		f.header.Set("Access-Control-Allow-Credentials", "true")
		f.header.Set("Access-Control-Expose-Headers", "Retry-After, UHP-Version")
	}
	return f.localResponse.wrapWriter(next, x)
}

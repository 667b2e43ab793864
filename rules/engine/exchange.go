package engine

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Exchange is the state of one request and its response. Hooks must not modify its fields.
type Exchange struct {
	engine *Engine
	check  Check
	// mu serializes Engine.Tick and the methods of tap.
	mu sync.Mutex
	// older and newer belong to Engine.openExchanges.
	older, newer *Exchange

	Request *traffic.Request
	Route   uhp.Route
	// ShareLink is set for a request to a share link or a path below it, and OpensShareLink for a GET of the link itself.
	ShareLink      *ShareLink
	OpensShareLink bool
	Source         factstore.Source
	// secrets are redacted from every output: the credentials of the request, and the arguments of RedactText.
	secrets     []string
	bearerToken string
	RequestBody Body
	// Task is nil unless this is a task request whose body was inspected completely.
	Task *TaskRequest
	// IsRetry is set when this caller was seen to use the request's idempotency key before.
	IsRetry bool

	// Response is nil until the response begins.
	Response *traffic.ResponseHeader
	// MediaType is the response's media type, in lower case and without parameters.
	MediaType    string
	ResponseBody Body
	Stream       *Stream
	End          traffic.End

	// Times is the read-only part of timer.
	*streamtiming.Times
	timer streamtiming.Timer
	// currentValue is the argument of the running OnSuccess, OnResponseObject or OnErrorObject hooks.
	currentValue jsondoc.Value
	// currentChunk is the argument of the running OnRequestChunk or OnResponseChunk hooks.
	currentChunk []byte
	states       []any
	// TaskID and SessionID are from the first Response object that contains them.
	TaskID, SessionID string
	capabilities      map[string]bool
	isRegistered      bool

	outcomes       []outcome
	reportedCauses []reportedCause
}

// GetStatus returns the HTTP status, or 0 before the response.
func (x *Exchange) GetStatus() int { return x.Source.Status }

// IsSuccess reports whether the status is 2xx.
func (x *Exchange) IsSuccess() bool { return x.GetStatus()/100 == 2 }

// IsError reports whether the response is a 4xx or 5xx that must have an error envelope.
func (x *Exchange) IsError() bool { return x.GetStatus() >= 400 && !x.HasNoBody() }

// HasNoBody reports whether the method or status exempts the response from all rules about bodies.
func (x *Exchange) HasNoBody() bool {
	status := x.GetStatus()
	return x.Request.Method == http.MethodHead || x.Request.Method == http.MethodOptions ||
		status < 200 || status == http.StatusNoContent || status == http.StatusPartialContent || status/100 == 3
}

// GetHeader returns a response header. The name must be in canonical form.
func (x *Exchange) GetHeader(name string) string { return GetHeaderValue(x.Response.Header, name) }

// GetHeaderValue returns the first value of a header, trimmed, or "". name must be in canonical form.
func GetHeaderValue(h http.Header, name string) string {
	if values := h[name]; len(values) > 0 {
		return strings.TrimSpace(values[0])
	}
	return ""
}

// HasDifferentTaskID reports whether the Response object response has an id other than TaskID.
func (x *Exchange) HasDifferentTaskID(response jsondoc.Value) bool {
	id := response.Get("id")
	return x.TaskID != "" && !id.EqualsString(x.TaskID) && GetID(id) != "" && x.redactToken(GetID(id)) != x.TaskID
}

// IsAnonymous reports whether the request certainly carried no credential.
func (x *Exchange) IsAnonymous() bool { return x.Source.Caller == 0 && !x.Request.HiddenCredentials }

// GetErrorObject returns the error object in the envelope of a 4xx or 5xx response, or a missing value.
func (x *Exchange) GetErrorObject() jsondoc.Value {
	if !x.IsError() || x.ResponseBody.JSON.Get("object").EqualsString("response") {
		return jsondoc.Value{}
	}
	return x.ResponseBody.JSON.Get("error")
}

// GetErrorCode returns the code of GetErrorObject if the protocol defines it, and otherwise "".
func (x *Exchange) GetErrorCode() string { return GetDefinedErrorCode(x.GetErrorObject()) }

// GetDefinedErrorCode returns the code of errorObject if the protocol defines it, and otherwise "".
func GetDefinedErrorCode(errorObject jsondoc.Value) string {
	if code := errorObject.Get("code").GetText(); uhp.GetStatusesForCode(code) != nil {
		return code
	}
	return ""
}

// IsErrorInSuccess reports whether the body of a 2xx response is an error envelope.
func (x *Exchange) IsErrorInSuccess() bool {
	body := x.ResponseBody.JSON
	errorObject := body.Get("error")
	if !x.IsSuccess() || !errorObject.Get("message").Exists() && !errorObject.Get("code").Exists() {
		return false
	}
	return !body.Get("id").Exists() && !body.Get("object").Exists() && !body.Get("status").Exists()
}

// IsSuccessWithoutErrorBody reports whether the status is 2xx and the body is not an error envelope.
func (x *Exchange) IsSuccessWithoutErrorBody() bool { return x.IsSuccess() && !x.IsErrorInSuccess() }

// IsGatewayError reports whether an intermediary generated the response, because the server failed to respond or
// the intermediary rejected the request.
func (x *Exchange) IsGatewayError() bool {
	status := x.GetStatus()
	if status < http.StatusBadRequest || x.GetHeader(uhp.VersionHeader) != "" {
		return false
	}
	if status == http.StatusRequestEntityTooLarge || status >= 502 && status <= 504 || status >= 520 && status <= 530 {
		// API gateways write their own errors in JSON.
		return !IsJSONMediaType(x.MediaType) || advice.HasIntermediary(x.Response.Header)
	}
	return x.GetEvidence().IsHopResponse()
}

// GetEvidence returns the observations that select a fix. The response must have begun.
func (x *Exchange) GetEvidence() advice.Evidence {
	e := advice.Evidence{
		Status: x.GetStatus(), Header: x.Response.Header, HeaderDelay: x.Response.At.Sub(x.SentAt),
		IsTask: x.Route.Op == uhp.CreateTask, IsStream: x.Task != nil && x.Task.IsStream,
		HasKeepAlives: x.Stream != nil && x.Stream.CommentCount > 0,
	}
	if x.IsError() {
		e.ErrorPage = x.ResponseBody.Bytes()
	}
	return e
}

// isRedirectOutsideAPI reports whether the response has status 301, 307 or 308 and a Location that is not a UHP route.
func (x *Exchange) isRedirectOutsideAPI() bool {
	if status := x.GetStatus(); status != http.StatusMovedPermanently && status != http.StatusTemporaryRedirect && status != http.StatusPermanentRedirect {
		return false
	}
	path, _, _ := strings.Cut(x.Request.Target, "?")
	location, err := (&url.URL{Path: path}).Parse(x.GetHeader("Location"))
	return err != nil || uhp.MatchRoute(x.Request.Method, strings.TrimSuffix(location.EscapedPath(), "/")).Op <= uhp.UnknownRoute
}

// IsJSONMediaType reports whether mediaType is application/json or has the suffix +json.
func IsJSONMediaType(mediaType string) bool {
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

// GetResponseBlame returns finding.Server if the response has the version header. Without it an intermediary may
// have generated the response, so the result is finding.Upstream.
func (x *Exchange) GetResponseBlame() finding.Blame {
	if x.GetHeader(uhp.VersionHeader) == "" {
		return finding.Upstream
	}
	return finding.Server
}

// ListCredentialHeaders returns the sorted names of the credential headers in h, except hop-by-hop headers, which
// do not reach the server.
func ListCredentialHeaders(h http.Header) []string {
	hopByHop := strings.FieldsFunc(strings.ToLower(strings.Join(h["Connection"], ",")), func(r rune) bool { return r == ',' || r <= ' ' })
	var names []string
	for name := range h {
		if sanitize.IsSecretParameterName(name) && !strings.HasPrefix(name, "Proxy-") && !slices.Contains(hopByHop, strings.ToLower(name)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// IsPathTraversal reports whether an ID in the path of a download or preview escapes its directory.
func (x *Exchange) IsPathTraversal() bool {
	op := x.Route.Op
	return (op == uhp.Download || op == uhp.Preview) && (uhp.IsPathTraversal(x.Route.ID) || uhp.IsPathTraversal(x.Route.SubID))
}

// RedactText adds secret to the values that no finding or summary of this exchange may quote.
func (x *Exchange) RedactText(secret string) { x.secrets = append(x.secrets, secret) }

// SanitizeText returns text without this exchange's secrets, for storage in a fact. Report does this itself.
func (x *Exchange) SanitizeText(text string) string {
	return sanitize.CleanText(text, sanitize.MaxSentenceLength, x.listSecrets())
}

// listSecrets extends x.secrets with every value of the request that may be secret. It is computed on demand,
// because most exchanges have no finding.
func (x *Exchange) listSecrets() []string {
	secrets := slices.Concat(x.secrets, uhp.ListSecrets(x.Request.Header, x.Request.Target))
	return uhp.AppendBodySecrets(secrets, x.RequestBody.JSON)
}

package uhp

import "net/http"

// ErrorTypes lists the values of an error's "type".
var ErrorTypes = []string{
	"invalid_request_error", "authentication_error", "permission_error",
	"rate_limit_error", "harness_error", "server_error",
}

// GetErrorType returns the error type for an HTTP status, or "" if the protocol assigns none.
func GetErrorType(status int) string {
	switch status {
	case 400, 404, 409, 410, 412, 413, 422:
		return "invalid_request_error"
	case 401:
		return "authentication_error"
	case 403:
		return "permission_error"
	case 429:
		return "rate_limit_error"
	case 500, 502, 503, 504:
		return "server_error"
	}
	return ""
}

// codesByStatus has the error codes of every version. Those with status 200 belong in a failed Response.
var codesByStatus = []struct {
	status int
	codes  []string
}{
	{http.StatusOK, []string{"harness_error", "provider_error", "timeout", "cancelled"}},
	{400, []string{"unsupported_protocol_version", "invalid_input", "header_not_allowed"}},
	{401, []string{"missing_credential", "invalid_credential"}},
	{403, []string{"insufficient_scope", "memory_forbidden"}},
	{404, []string{
		codeHarnessNotFound, codeResponseNotFound, codeSessionNotFound, codeFileNotFound, "session_expired", "plugin_not_found",
		"environment_not_found", "memory_not_found", "memory_record_not_found", "memories_not_attached",
	}},
	{409, []string{
		"harness_mismatch", "session_busy", "plugin_conflict", "environment_not_ready", "environment_busy",
		"environment_exists", "memory_busy", "harness_busy", "idempotency_key_reused", "input_not_pending",
		"branch_unavailable", "resume_not_pending",
	}},
	{410, []string{"input_request_expired"}},
	{412, []string{"precondition_failed"}},
	{413, []string{"file_too_large"}},
	{422, []string{
		"model_unavailable", "unsupported_base", "plugin_invalid", "unsupported_plugin_schema",
		"unsupported_transport", "environment_invalid", "memory_invalid", "memory_unsupported",
		"model_not_available", "input_response_invalid", "header_not_allowed",
	}},
	{429, []string{"rate_limited", "quota_exhausted"}},
	{501, []string{"preview_unavailable"}},
	{502, []string{"preview_failed", "environment_unavailable", "memory_unavailable"}},
	{503, []string{"harness_unavailable", "environment_unavailable", "memory_unavailable"}},
	{504, []string{"timeout"}},
}

var statusesByCode = func() map[string][]int {
	byCode := map[string][]int{}
	for _, row := range codesByStatus {
		for _, code := range row.codes {
			byCode[code] = append(byCode[code], row.status)
		}
	}
	return byCode
}()

// GetStatusesForCode returns the HTTP statuses that are valid for code, or nil if no version defines code.
func GetStatusesForCode(code string) []int { return statusesByCode[code] }

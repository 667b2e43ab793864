package client

import (
	"net/http"
	"net/url"
)

// DeleteFunc sends a DELETE request for path, which is relative to the server's base URL.
// It returns nil if no response arrived.
type DeleteFunc func(path string) *HTTPResponse

// DeleteTask deletes the task responseID and then its session, unless sessionID is empty, and reports
// which deletions succeeded. Deleting a task does not stop it, so the caller must cancel a running task first.
func DeleteTask(send DeleteFunc, responseID, sessionID string) (isTaskDeleted, isSessionDeleted bool) {
	isTaskDeleted = send("/v1/responses/" + url.PathEscape(responseID)).IsSuccess()
	return isTaskDeleted, sessionID != "" && DeleteSession(send, sessionID).IsSuccess()
}

// DeleteSession deletes a session, which also deletes its tasks, and returns the last response.
// If the server lacks DELETE /v1/sessions/{id}, it uses the older route DELETE /v1/traces/{id}.
func DeleteSession(send DeleteFunc, sessionID string) *HTTPResponse {
	id := url.PathEscape(sessionID)
	response := send("/v1/sessions/" + id)
	if response.IsRouteMissing() && !response.ParseJSON().Get("error").Get("code").EqualsString("session_not_found") {
		return send("/v1/traces/" + id)
	}
	return response
}

// IsSuccess reports whether the status is 2xx. The receiver may be nil.
func (r *HTTPResponse) IsSuccess() bool { return r != nil && r.Status/100 == 2 }

// IsRouteMissing reports whether the status is one that a server returns for a route
// that it does not implement: 404, 405 or 501. The receiver may be nil.
func (r *HTTPResponse) IsRouteMissing() bool {
	return r != nil && (r.Status == http.StatusNotFound || r.Status == http.StatusMethodNotAllowed || r.Status == http.StatusNotImplemented)
}

package mockserver

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"net/http"
	"strconv"
)

// Error codes that the protocol does not define have a vendor prefix.
const (
	codeUnknownRoute = "uhplab_unknown_route"
	codeUnknownField = "uhplab_unknown_field"
	codeReadOnly     = "uhplab_read_only"
)

// An object is a JSON object. It is a map so that a fault can remove fields or change their types.
type object = map[string]any

// An httpResponse is a response that has not been written yet, so that faults can edit it.
type httpResponse struct {
	status int
	header http.Header

	// One of these fields is the body.
	doc    object
	raw    []byte
	stream func(http.ResponseWriter)

	// deferred, if set, returns the actual response. It runs without Server.mu, so it may block.
	deferred func() *httpResponse
}

func newJSONResponse(doc object) *httpResponse {
	return &httpResponse{status: http.StatusOK, header: http.Header{"Content-Type": {"application/json"}}, doc: doc}
}

func newDeletedResponse(id string) *httpResponse {
	return newJSONResponse(object{"id": id, "deleted": true})
}

func newErrorResponse(status int, code, message string) *httpResponse {
	errorType := "invalid_request_error"
	switch {
	case status == http.StatusUnauthorized:
		errorType = "authentication_error"
	case status == http.StatusTooManyRequests:
		errorType = "rate_limit_error"
	case status >= http.StatusInternalServerError:
		errorType = "server_error"
	}
	r := newJSONResponse(object{"error": buildErrorDoc(errorType, code, message)})
	r.status = status
	return r
}

func buildErrorDoc(errorType, code, message string) object {
	return object{"type": errorType, "code": code, "message": message, "param": nil, "detail": nil}
}

func newInvalidInputResponse(message string) *httpResponse {
	return newErrorResponse(http.StatusBadRequest, "invalid_input", message)
}

func newNotFoundResponse(resourceType string) *httpResponse {
	return newErrorResponse(http.StatusNotFound, resourceType+"_not_found", "There is no such "+resourceType+".")
}

func newUnauthorizedResponse() *httpResponse {
	return newErrorResponse(http.StatusUnauthorized, "missing_credential", "A bearer token is required.")
}

func newTooLargeResponse(limit int) *httpResponse {
	return newErrorResponse(http.StatusRequestEntityTooLarge, "file_too_large", "The request is too large.").
		setErrorDetail(object{"max_bytes": limit})
}

func (r *httpResponse) setErrorDetail(detail object) *httpResponse {
	getChild(r.doc, "error")["detail"] = detail
	return r
}

// replaceWith overwrites r with other, and preserves the headers of r that other does not set.
func (r *httpResponse) replaceWith(other *httpResponse) {
	header := r.header
	maps.Copy(header, other.header)
	*r = *other
	r.header = header
}

func (r *httpResponse) writeTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	if r.stream != nil {
		r.stream(w)
		return
	}
	body := r.raw
	if r.doc != nil {
		body = encodeJSON(r.doc)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(r.status)
	_, _ = w.Write(body) // This fails only if the client has disconnected.
}

// getChild returns the object at key, or nil.
func getChild(doc object, key string) object {
	found, _ := doc[key].(object)
	return found
}

// getChildren returns the array of objects at key, or nil.
func getChildren(doc object, key string) []object {
	found, _ := doc[key].([]object)
	return found
}

// encodeJSON marshals v. That cannot fail, because documents hold only plain values and previously parsed JSON.
func encodeJSON(v any) []byte {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return data
}

func convertEmptyToNull(s string) any {
	if s == "" {
		return nil
	}
	return s
}

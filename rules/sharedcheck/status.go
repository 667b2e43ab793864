package sharedcheck

import "net/http"

// IsAccessDenied reports whether status is 401 or 403.
func IsAccessDenied(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// IsRouteMissing reports whether status means that the route is not implemented, regardless of the IDs in the
// path.
func IsRouteMissing(status int) bool {
	return status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented
}

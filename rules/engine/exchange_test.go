package engine

import (
	"net/http"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

func TestIsRedirectOutsideAPI(t *testing.T) {
	for location, expected := range map[string]bool{
		"/login?next=/v1/responses":            true,
		"https://sso.test/oauth2/v1/authorize": true,
		"../login":                             true,
		"https://api.test/base/v1/responses":   false,
		"/v1/responses/":                       false,
		"responses?region=eu":                  false,
	} {
		for _, status := range []int{201, 301, 307, 308} {
			var x Exchange
			x.Source.Status = status
			x.Request = &traffic.Request{Method: http.MethodPost, Target: "/v1/responses"}
			x.Response = &traffic.ResponseHeader{Status: status, Header: http.Header{"Location": {location}}}
			if actual := x.isRedirectOutsideAPI(); actual != (expected && status != 201) {
				t.Errorf("status %d with Location %s: actual %v", status, location, actual)
			}
		}
	}
}

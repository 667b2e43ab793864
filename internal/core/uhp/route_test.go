package uhp

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

var routeTests = []struct{ request, template, base, id, subID string }{
	{"POST /v1/responses?x=/v1/uhp", "POST /v1/responses", "", "", ""},
	{"GET /api/harness/v1/responses/resp_1", "GET /v1/responses/{id}", "/api/harness", "resp_1", ""},
	{"GET /gateway/v1/uhp/v1/harnesses", "GET /v1/harnesses", "/gateway/v1/uhp", "", ""},
	{"GET /v1/v1/models", "GET /v1/models", "/v1", "", ""},
	{"GET /api/v1/harnesses/v1/models", "GET /v1/models", "/api/v1/harnesses", "", ""},
	{"GET /api/v1/v1/environments/e/files/src/v1/models", "GET /v1/environments/{id}/files/{path...}", "/api/v1", "e", "src/v1/models"},
	{"GET /v1/tenants/acme/v1/nothing", "GET /v1/{unknown}", "/v1/tenants/acme", "", ""},
	{"GET /v1/responses/v1/input_items", "GET /v1/responses/{id}/input_items", "", "v1", ""},
	{"GET /v1/sessions/s/files/archive", "GET /v1/sessions/{id}/files/archive", "", "s", ""},
	{"GET /v1/environments/runtimes", "GET /v1/environments/runtimes", "", "", ""},
	{"GET /v1/environments/e/files", "GET /v1/environments/{id}/files", "", "e", ""},
	{"GET /v1/environments/e/files/a/v1/uhp", "GET /v1/environments/{id}/files/{path...}", "", "e", "a/v1/uhp"},
	{"GET /v1/containers/c/files/../../etc/passwd/content", "GET /v1/containers/{id}/files/{file}/content", "", "c", "../../etc/passwd"},
	{"GET /v1/containers/../d/files/f/pdf", "GET /v1/containers/{id}/files/{file}/pdf", "", "../d", "f"},
	{"GET /v1/harnesses/", "GET /v1/{unknown}", "", "", ""},
	{"HEAD /v1/uhp", "HEAD /v1/{unknown}", "", "", ""},
	{"BREW /v1/uhp", "OTHER /v1/{unknown}", "", "", ""},
	{"GET /healthz", "GET /{outside}", "", "", ""},
}

func TestMatchRoute(t *testing.T) {
	for _, c := range routeTests {
		method, target, _ := strings.Cut(c.request, " ")
		actual := MatchRoute(method, target)
		if actual.Template != c.template || actual.Base != c.base || actual.ID != c.id || actual.SubID != c.subID {
			t.Errorf("%s: %s under %q with ids %q, %q", c.request, actual.Template, actual.Base, actual.ID, actual.SubID)
		}
	}
}

func TestMatchRouteReachesEveryEndpoint(t *testing.T) {
	for _, e := range endpoints {
		method, path, _ := strings.Cut(e.Template, " ")
		if actual := MatchRoute(method, path); actual.Endpoint != e {
			t.Errorf("%s is shadowed by %s", e.Template, actual.Template)
		}
	}
}

func FuzzMatch(f *testing.F) {
	for _, c := range routeTests {
		method, target, _ := strings.Cut(c.request, " ")
		f.Add(method, target)
	}
	templates := ListTemplates()
	f.Fuzz(func(t *testing.T, method, target string) {
		actual := MatchRoute(method, target)
		if !slices.Contains(templates, actual.Template) || !strings.HasPrefix(target, actual.Base) ||
			!strings.Contains(target, actual.ID) || !strings.Contains(target, actual.SubID) {
			t.Errorf("%s under %q with ids %q, %q", actual.Template, actual.Base, actual.ID, actual.SubID)
		}
	})
}

func TestIsPathTraversal(t *testing.T) {
	for id, expected := range map[string]bool{
		"../x": true, "..%2fx": true, "%2E%2e%2Fx": true, "%252e%252e%252fx": true, `..\x`: true, "..%5cx": true,
		"a/../../x%zz": true, "%2fetc%2fpasswd": true, "..;/x": true, "..": true,
		"file_1": false, "a..b": false, "notes...txt": false, "dir%2ffile": false, "..hidden": false,
	} {
		if IsPathTraversal(id) != expected {
			t.Errorf("IsPathTraversal(%q) = %v", id, !expected)
		}
	}
}

func TestExtractCredentials(t *testing.T) {
	h := http.Header{
		"Authorization": {"bearer tok"}, "Cookie": {"a=one; b=two"}, "X-Api-Key": {"key"},
		"Idempotency-Key": {"no"}, "Accept": {"no"},
	}
	actual := ExtractCredentials(h, "/v1/uhp?limit=no&access_token=url")
	slices.Sort(actual[1:])
	if expected := []string{"tok", "key", "one", "two", "url"}; !slices.Equal(actual, expected) || GetBearerToken(h) != "tok" {
		t.Errorf("credentials = %q, bearer = %q", actual, GetBearerToken(h))
	}
}

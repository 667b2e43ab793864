package mockserver

import (
	"cmp"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Names of the routes that faults or dispatchRequest refer to.
const (
	routeDiscovery     = "GET /v1/uhp"
	routeModels        = "GET /v1/models"
	routeHarnesses     = "GET /v1/harnesses"
	routeHarness       = "GET /v1/harnesses/{id}"
	routeUpdateHarness = "PUT /v1/harnesses/{id}"
	routeHarnessModels = "GET /v1/harnesses/{id}/models"
	routeSkillFiles    = "GET /v1/harnesses/{id}/skills/{id}/files"
	routeCreateTask    = "POST /v1/responses"
	routeTask          = "GET /v1/responses/{id}"
	routeCancelTask    = "POST /v1/responses/{id}/cancel"
	routeSessions      = "GET /v1/sessions"
	routeSession       = "GET /v1/sessions/{id}"
	routeTurns         = "GET /v1/sessions/{id}/turns"
	routeCancelSession = "POST /v1/sessions/{id}/cancel"
	routeUpload        = "POST /v1/files"
	routeArtifacts     = "GET /v1/sessions/{id}/files"
	routeDownload      = "GET /v1/containers/{path}/files/{path}/content"
	routeCreateShare   = "POST /v1/sessions/{id}/share"
	routeShare         = "GET /v1/sessions/{id}/share"
	routeView          = "GET /share/{id}"
	routeWriteView     = "POST /share/{path}"
)

// A handler runs with Server.mu held, so it must not block; see httpResponse.deferred.
type handler func(*Server, *requestContext) *httpResponse

type route struct {
	name    string
	pattern *regexp.Regexp
	handle  handler
}

// routes are matched against the raw path. http.ServeMux would remove the dot segments that the traversal faults
// need.
var routes = []route{
	newRoute(routeDiscovery, (*Server).getDiscovery),
	newRoute(routeModels, (*Server).listModels),

	newRoute(routeHarnesses, (*Server).listHarnesses),
	newRoute("POST /v1/harnesses", (*Server).createHarness),
	newRoute(routeHarness, requireHarness((*Server).getHarness)),
	newRoute(routeUpdateHarness, requireHarness((*Server).updateHarness)),
	newRoute("DELETE /v1/harnesses/{id}", requireHarness((*Server).deleteHarness)),
	newRoute(routeHarnessModels, requireHarness((*Server).listHarnessModels)),
	newRoute(routeSkillFiles, requireHarness((*Server).listSkillFiles)),
	newRoute("GET /v1/harnesses/{id}/events", requireHarness((*Server).openFeed)),

	newRoute(routeCreateTask, (*Server).createTask),
	newRoute(routeTask, requireTask((*Server).getTask)),
	newRoute("DELETE /v1/responses/{id}", requireTask((*Server).deleteTask)),
	newRoute("GET /v1/responses/{id}/input_items", requireTask((*Server).listInput)),
	newRoute(routeCancelTask, requireTask((*Server).cancelTask)),

	newRoute(routeSessions, (*Server).listSessions),
	newRoute(routeSession, requireSession((*Server).getSession)),
	newRoute("DELETE /v1/sessions/{id}", requireSession((*Server).deleteSession)),
	newRoute("DELETE /v1/traces/{id}", requireSession((*Server).deleteSession)),
	newRoute(routeTurns, requireSession((*Server).listTurns)),
	newRoute(routeCancelSession, requireSession((*Server).cancelSession)),

	newRoute(routeUpload, (*Server).uploadFile),
	newRoute(routeArtifacts, requireSession((*Server).listArtifacts)),
	newRoute("GET /v1/sessions/{id}/files/archive", requireSession((*Server).downloadArchive)),
	newRoute(routeDownload, (*Server).downloadArtifact),
	newRoute("GET /v1/containers/{path}/files/{path}/pdf", (*Server).previewArtifact),

	newRoute(routeCreateShare, requireSession((*Server).createShare)),
	newRoute(routeShare, requireSession((*Server).getShare)),
	newRoute("DELETE /v1/sessions/{id}/share", requireSession((*Server).revokeShare)),
	newRoute(routeView, (*Server).viewShare),
	newRoute(routeWriteView, (*Server).writeShare),
}

var publicRoutes = []string{routeDiscovery, routeView, routeWriteView}

func newRoute(name string, handle handler) route {
	pattern := strings.NewReplacer("{id}", "([^/]+)", "{path}", "(.+?)").Replace(name)
	return route{name, regexp.MustCompile("^" + pattern + "$"), handle}
}

// A requestContext is a request and the values that are parsed from it.
type requestContext struct {
	*http.Request
	basePath   string   // the part of the path before /v1
	route      string   // empty if none matched
	pathParams []string // still percent-encoded
	version    string
	principal  *principal
	body       []byte
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &requestContext{Request: r, version: s.versions[0]}
	resp := s.dispatchRequest(c)
	resp.header.Set("UHP-Version", c.version)
	if r.TLS != nil {
		resp.header.Set("Strict-Transport-Security", "max-age=86400")
	}
	for _, f := range s.faults {
		if f.editResponse != nil {
			f.editResponse(c, resp)
		}
	}
	resp.writeTo(w)
}

func (s *Server) dispatchRequest(c *requestContext) *httpResponse {
	handle := c.matchRoute()
	if rejection := s.negotiateVersion(c); rejection != nil {
		return rejection
	}
	if handle == nil {
		return newErrorResponse(http.StatusNotFound, codeUnknownRoute, "The lab has no such route.")
	}
	if !slices.Contains(publicRoutes, c.route) {
		if rejection := s.authenticateRequest(c); rejection != nil {
			return rejection
		}
	}
	if c.route != routeUpload {
		if rejection := c.readBody(); rejection != nil {
			return rejection
		}
	}
	resp := s.runLocked(func() *httpResponse { return handle(s, c) })
	if resp.deferred != nil {
		return resp.deferred()
	}
	return resp
}

func (s *Server) runLocked(f func() *httpResponse) *httpResponse {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f()
}

func (c *requestContext) matchRoute() handler {
	path := cmp.Or(c.URL.RawPath, c.URL.EscapedPath())
	start := strings.Index(path, "/v1/")
	if start < 0 {
		start = max(strings.Index(path, "/share/"), 0)
	}
	c.basePath = path[:start]
	line := c.Method + " " + path[start:]
	for _, r := range routes {
		if m := r.pattern.FindStringSubmatch(line); m != nil {
			c.route, c.pathParams = r.name, m[1:]
			return r.handle
		}
	}
	return nil
}

func (c *requestContext) readBody() *httpResponse {
	if c.Body == nil {
		return nil
	}
	var err error
	if c.body, err = io.ReadAll(io.LimitReader(c.Body, maxBodyBytes+1)); err != nil {
		return newInvalidInputResponse("The request body could not be read.")
	}
	if len(c.body) > maxBodyBytes {
		return newTooLargeResponse(maxBodyBytes)
	}
	return nil
}

func (s *Server) negotiateVersion(c *requestContext) *httpResponse {
	switch requested := c.Header.Get("UHP-Version"); {
	case slices.Contains(s.versions, requested):
		c.version = requested
	case requested != "" && !s.hasFault(versionSubstituted):
		return newErrorResponse(http.StatusBadRequest, "unsupported_protocol_version", "That protocol version is not served here.").
			setErrorDetail(object{"supported": s.versions})
	}
	return nil
}

func (s *Server) authenticateRequest(c *requestContext) *httpResponse {
	s.mu.Lock()
	defer s.mu.Unlock()
	credential := c.Header.Get("Authorization")
	scheme, token, _ := strings.Cut(credential, " ")
	principalIndex := slices.IndexFunc(s.principals, func(p *principal) bool { return p.token == token })
	switch {
	case principalIndex > 0 && s.hasFault(authTokenOracle):
		return newErrorResponse(http.StatusUnauthorized, "uhplab_token_suspended", "The bearer token is suspended.")
	case principalIndex >= 0 && strings.EqualFold(scheme, "Bearer"):
		c.principal = s.principals[principalIndex]
	case s.hasFault(shareNotCredential) && s.shares[token] != nil:
		c.principal = s.shares[token].owner
	case s.hasFault(authNotEnforced), s.hasFault(authMissingToken) && credential == "", s.hasFault(authInvalidToken) && credential != "":
		c.principal = s.principals[0]
	case credential == "":
		return newUnauthorizedResponse()
	default:
		return newErrorResponse(http.StatusUnauthorized, "invalid_credential", "The bearer token is not valid.")
	}
	return nil
}

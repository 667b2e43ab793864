package mockserver

import (
	"cmp"
	"encoding/json/v2"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A harness is immutable: an update replaces it.
type harness struct {
	harnessConfig
	id      string
	owner   *principal
	serial  int
	created time.Time
}

type harnessConfig struct {
	Name           string      `json:"name"`
	Base           string      `json:"base"`
	DefaultModel   string      `json:"default_model"`
	SystemPrompt   string      `json:"system_prompt"`
	MCPServers     []mcpServer `json:"mcp_servers"`
	Skills         []skill     `json:"skills"`
	DisabledTools  []string    `json:"disabled_tools"`
	MaxStep        *int        `json:"max_step"`
	TimeoutSeconds *int        `json:"timeout_seconds"`
	UnknownFields  object      `json:",embed"`
}

// An mcpServer is stored but never contacted. Its auth field is discarded, because a server must never return a
// credential.
type mcpServer struct {
	Name      string            `json:"name"`
	URL       string            `json:"url"`
	Transport string            `json:"transport,omitzero"`
	Headers   map[string]string `json:"headers,omitzero"`
	Enabled   *bool             `json:"enabled,omitzero"`
}

type skill struct {
	Name    string      `json:"name"`
	Enabled *bool       `json:"enabled,omitzero"`
	Content string      `json:"content,omitzero"`
	Files   []skillFile `json:"files,omitzero"`
}

type skillFile struct {
	Path    string  `json:"path"`
	Content *string `json:"content,omitzero"`
	Base64  *string `json:"content_b64,omitzero"`
}

func (h *harness) getModel() string { return cmp.Or(h.DefaultModel, defaultModel) }

func (h *harness) buildDoc() object {
	return object{
		"id": h.id, "object": "harness", "name": h.Name, "base": h.Base, "baseLabel": "Lab",
		"defaultModel": h.getModel(), "systemPrompt": h.SystemPrompt,
		"mcpServers": h.MCPServers, "skills": h.Skills, "disabledTools": h.DisabledTools,
		"maxStep": h.MaxStep, "timeoutSeconds": h.TimeoutSeconds, "createdAt": h.created.UnixMilli(),
	}
}

func requireHarness(next func(*Server, *requestContext, *harness) *httpResponse) handler {
	return func(s *Server, c *requestContext) *httpResponse {
		if h := s.findHarness(c, c.pathParams[0]); h != nil {
			return next(s, c, h)
		}
		return newNotFoundResponse("harness")
	}
}

func (s *Server) findHarness(c *requestContext, id string) *harness {
	if h := s.harnesses[id]; h != nil && s.canAccess(c, h.owner) {
		return h
	}
	return nil
}

// getVisibleHarnesses returns the harnesses that the caller can access, oldest first. The first is the default.
func (s *Server) getVisibleHarnesses(c *requestContext) []*harness {
	list := slices.SortedFunc(maps.Values(s.harnesses), func(resp, b *harness) int { return resp.serial - b.serial })
	return slices.DeleteFunc(list, func(h *harness) bool { return !s.canAccess(c, h.owner) })
}

func (s *Server) addHarness(owner *principal, config harnessConfig) *harness {
	h := &harness{harnessConfig: config, id: newID("chrn_"), owner: owner, serial: s.allocateSerial(), created: time.Now()}
	s.harnesses[h.id] = h
	return h
}

func (s *Server) retainHarness(c *requestContext, h *harness) *httpResponse {
	s.memory.retain(recordBytes+len(c.body), func() {
		if s.harnesses[h.id] == h {
			delete(s.harnesses, h.id)
		}
	})
	return newJSONResponse(h.buildDoc())
}

func (s *Server) listHarnesses(c *requestContext) *httpResponse {
	var docs []object
	for _, h := range s.getVisibleHarnesses(c) {
		docs = append(docs, h.buildDoc())
	}
	return newJSONResponse(object{"harnesses": docs})
}

func (s *Server) getHarness(_ *requestContext, h *harness) *httpResponse {
	return newJSONResponse(h.buildDoc())
}

func (s *Server) createHarness(c *requestContext) *httpResponse {
	config, rejection := s.parseHarness(c)
	if rejection != nil {
		return rejection
	}
	config.Name = cmp.Or(config.Name, "Unnamed agent")
	return s.retainHarness(c, s.addHarness(c.principal, config))
}

func (s *Server) updateHarness(c *requestContext, h *harness) *httpResponse {
	config, rejection := s.parseHarness(c)
	if rejection != nil {
		return rejection
	}
	config.Name, config.Base = cmp.Or(config.Name, h.Name), h.Base
	if s.hasFault(harnessSkillUpdate) {
		config.Skills = nil
	}
	updated := *h
	updated.harnessConfig = config
	s.harnesses[h.id] = &updated
	return s.retainHarness(c, &updated)
}

func (s *Server) deleteHarness(_ *requestContext, h *harness) *httpResponse {
	if !s.hasFault(harnessDeleteIgnored) {
		delete(s.harnesses, h.id)
	}
	r := newDeletedResponse(h.id)
	r.doc["sessions"] = "kept"
	return r
}

func (s *Server) listSkillFiles(c *requestContext, h *harness) *httpResponse {
	for _, sk := range h.Skills {
		if sk.Name == unescapePath(c.pathParams[1]) {
			return newJSONResponse(object{"files": sk.getFiles()})
		}
	}
	return newNotFoundResponse("file")
}

func (s *Server) parseHarness(c *requestContext) (harnessConfig, *httpResponse) {
	var config harnessConfig
	if err := json.Unmarshal(c.body, &config); err != nil || config.Base == "" {
		return config, newInvalidInputResponse("The body must be a harness with a base.")
	}
	if config.Base != harnessBase && !s.hasFault(harnessUnsupportedBase) {
		return config, newErrorResponse(http.StatusUnprocessableEntity, "unsupported_base", "That base is not installed.").
			setErrorDetail(object{"supported": []string{harnessBase}})
	}
	if slices.ContainsFunc(config.Skills, skill.isInvalid) && !s.hasFault(harnessSkillInvalid) {
		return config, newInvalidInputResponse("A skill needs a name and a manifest, and its paths must stay inside its directory.")
	}
	if slices.ContainsFunc(config.MCPServers, mcpServer.isInvalid) {
		return config, newInvalidInputResponse("An MCP server needs a name, a url, and http or sse as its transport.")
	}
	if c.version >= "2026-10-19" {
		return config, config.validateStrictly()
	}
	return config, nil
}

// validateStrictly applies the checks that version 2026-10-19 added to harness writes. It returns nil if config is
// valid.
func (config harnessConfig) validateStrictly() *httpResponse {
	readOnly := new(harness).buildDoc()
	for name := range config.UnknownFields {
		if _, isReadOnly := readOnly[name]; !isReadOnly {
			return newErrorResponse(http.StatusUnprocessableEntity, codeUnknownField, "The harness has a field that the lab does not know.")
		}
	}
	if config.DefaultModel != "" && !slices.Contains(models, config.DefaultModel) {
		return newErrorResponse(http.StatusUnprocessableEntity, "model_not_available", "This base cannot run that model.")
	}
	return nil
}

func (m mcpServer) isInvalid() bool {
	return m.Name == "" || m.URL == "" || !slices.Contains([]string{"", "http", "sse"}, m.Transport)
}

// getFiles returns Files. If that is empty, it returns Content as the manifest.
func (sk skill) getFiles() []skillFile {
	if len(sk.Files) == 0 && sk.Content != "" {
		return []skillFile{{Path: "SKILL.md", Content: &sk.Content}}
	}
	return sk.Files
}

func (sk skill) isInvalid() bool {
	hasInvalidPath := func(f skillFile) bool { return !fs.ValidPath(strings.ReplaceAll(f.Path, `\`, "/")) }
	return sk.Name == "" || !slices.ContainsFunc(sk.getFiles(), skillFile.isManifest) || slices.ContainsFunc(sk.Files, hasInvalidPath)
}

func (f skillFile) isManifest() bool { return f.Path == "SKILL.md" }

// unescapePath percent-decodes s once. It returns s unchanged if the encoding is invalid.
func unescapePath(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}

package mockserver

import "slices"

// The only harness base, and its simulated models.
const (
	harnessBase  = "lab"
	defaultModel = "lab-small"
)

var models = []string{defaultModel, "lab-large"}

// optionalCapabilities lists capabilities by the version that introduced them. Discovery declares them all false.
var optionalCapabilities = map[string][]string{
	"2026-09-12": {"plugins"},
	"2026-09-28": {"environments"},
	"2026-10-04": {"memories"},
	"2026-10-19": {"harness_retirement", "harness_idempotency", "input_history", "input_requests", "session_branching", "resume"},
}

func (s *Server) getDiscovery(*requestContext) *httpResponse {
	capabilities := object{
		"streaming": true, "sessions": true, "cancellation": true,
		"files_input": true, "files_output": true, "session_listing": true,
		"harness_management": true, "session_sharing": true, "idempotency": true,
	}
	for _, version := range s.versions {
		for _, name := range optionalCapabilities[version] {
			capabilities[name] = false
		}
	}
	versions := s.versions
	if s.hasFault(versionAdvertised) {
		versions = slices.Concat([]string{"2026-01-01"}, versions)
	}
	return newJSONResponse(object{
		"object": "uhp.discovery", "protocol": "uhp",
		"versions": versions, "default_version": s.versions[0],
		"conformance_class": "full", "capabilities": capabilities,
		"implementation": object{"name": "uhp-probe lab", "version": "1"},
	})
}

func (s *Server) listModels(*requestContext) *httpResponse {
	return newJSONResponse(object{"backends": object{harnessBase: object{"default": defaultModel, "models": s.buildModelDocs(defaultModel)}}})
}

func (s *Server) listHarnessModels(_ *requestContext, h *harness) *httpResponse {
	return newJSONResponse(object{"harness_id": h.id, "backend": harnessBase, "default": h.getModel(), "models": s.buildModelDocs(h.getModel())})
}

func (s *Server) buildModelDocs(defaultID string) []object {
	var available any = true
	if s.hasFault(harnessModelsShape) {
		available = "yes"
	}
	var docs []object
	for _, id := range models {
		docs = append(docs, object{"id": id, "label": id, "backend": harnessBase, "available": available, "default": id == defaultID})
	}
	return docs
}

// Package uhp has the definitions of the protocol, as tables: routes, versions, capabilities, error codes, event
// types and object schemas.
package uhp

import "strings"

// Op is the operation that a request invokes.
type Op uint8

// The operations. Facts in Redis store these numbers, so a new operation takes the next one.
const (
	// NonUHP is a path with no /v1/ in it.
	NonUHP Op = 0
	// UnknownRoute is under /v1/ but no route of the protocol.
	UnknownRoute Op = 1
	// Extension is any route of the plugin, environment and memory families.
	Extension Op = 2

	Discover          Op = 3
	ListHarnesses     Op = 4
	GetHarness        Op = 5
	CreateHarness     Op = 6
	UpdateHarness     Op = 7
	DeleteHarness     Op = 8
	ListModels        Op = 9
	ListHarnessModels Op = 10
	ListSkillFiles    Op = 11
	HarnessFeed       Op = 12
	CreateTask        Op = 13
	GetTask           Op = 14
	DeleteTask        Op = 15
	ListInputItems    Op = 16
	CancelTask        Op = 17
	CancelSession     Op = 18
	ListSessions      Op = 19
	GetSession        Op = 20
	ListTurns         Op = 21
	DeleteSession     Op = 22
	Upload            Op = 23
	ListFiles         Op = 24
	Archive           Op = 25
	Download          Op = 26
	Preview           Op = 27
	CreateShare       Op = 28
	GetShare          Op = 29
	RevokeShare       Op = 30

	// OpCount is the number of operations.
	OpCount Op = 31
)

// Endpoint is one route of the protocol.
type Endpoint struct {
	Op Op
	// Template is the method and path, such as "GET /v1/responses/{id}".
	Template string
	// Capability is what discovery must declare for the route to exist, if anything.
	Capability string
	// NotFoundCode is the error code for a nonexistent ID in the path.
	NotFoundCode string
	// SuccessSchema is the schema of a 2xx body, if the protocol defines one.
	SuccessSchema *Schema
	// ReturnsFile is set if a 2xx body is a file and not an API object.
	ReturnsFile bool

	method   string
	segments []string
}

const (
	codeHarnessNotFound  = "harness_not_found"
	codeResponseNotFound = "response_not_found"
	codeSessionNotFound  = "session_not_found"
	codeFileNotFound     = "file_not_found"
)

// The first match is used, so a route with a literal segment must precede one with {id} at the same index.
var endpoints = append([]*Endpoint{
	{Op: CreateTask, Template: "POST /v1/responses", SuccessSchema: ResponseSchema},
	{Op: GetTask, Template: "GET /v1/responses/{id}", NotFoundCode: codeResponseNotFound, SuccessSchema: ResponseSchema},
	{Op: DeleteTask, Template: "DELETE /v1/responses/{id}", NotFoundCode: codeResponseNotFound, SuccessSchema: DeletionSchema},
	{Op: ListInputItems, Template: "GET /v1/responses/{id}/input_items", NotFoundCode: codeResponseNotFound, SuccessSchema: InputItemsSchema},
	{Op: CancelTask, Template: "POST /v1/responses/{id}/cancel", NotFoundCode: codeResponseNotFound, SuccessSchema: ResponseSchema},

	{Op: Discover, Template: "GET /v1/uhp", SuccessSchema: DiscoverySchema},
	{Op: ListModels, Template: "GET /v1/models", SuccessSchema: ModelCatalogSchema},
	{Op: ListHarnesses, Template: "GET /v1/harnesses", SuccessSchema: HarnessListSchema},
	{Op: GetHarness, Template: "GET /v1/harnesses/{id}", NotFoundCode: codeHarnessNotFound, SuccessSchema: HarnessSchema},
	{Op: ListHarnessModels, Template: "GET /v1/harnesses/{id}/models", NotFoundCode: codeHarnessNotFound, SuccessSchema: HarnessModelsSchema},
	{Op: HarnessFeed, Template: "GET /v1/harnesses/{id}/events"},
	{Op: CreateHarness, Template: "POST /v1/harnesses", Capability: "harness_management", SuccessSchema: HarnessSchema},
	{Op: UpdateHarness, Template: "PUT /v1/harnesses/{id}", Capability: "harness_management", NotFoundCode: codeHarnessNotFound, SuccessSchema: HarnessSchema},
	{Op: DeleteHarness, Template: "DELETE /v1/harnesses/{id}", Capability: "harness_management", NotFoundCode: codeHarnessNotFound, SuccessSchema: DeletionSchema},
	{Op: ListSkillFiles, Template: "GET /v1/harnesses/{id}/skills/{name}/files", Capability: "harness_management", SuccessSchema: SkillFilesSchema},

	{Op: CancelSession, Template: "POST /v1/sessions/{id}/cancel", NotFoundCode: codeSessionNotFound},
	{Op: ListSessions, Template: "GET /v1/sessions", Capability: "session_listing", SuccessSchema: SessionListSchema},
	{Op: GetSession, Template: "GET /v1/sessions/{id}", Capability: "session_listing", NotFoundCode: codeSessionNotFound, SuccessSchema: SessionSchema},
	{Op: ListTurns, Template: "GET /v1/sessions/{id}/turns", Capability: "session_listing", NotFoundCode: codeSessionNotFound, SuccessSchema: TurnListSchema},
	{Op: DeleteSession, Template: "DELETE /v1/sessions/{id}"},
	{Op: DeleteSession, Template: "DELETE /v1/traces/{id}"},
	{Op: CreateShare, Template: "POST /v1/sessions/{id}/share", Capability: "session_sharing", SuccessSchema: ShareSchema},
	{Op: GetShare, Template: "GET /v1/sessions/{id}/share", Capability: "session_sharing", SuccessSchema: ShareSchema},
	{Op: RevokeShare, Template: "DELETE /v1/sessions/{id}/share", Capability: "session_sharing"},

	{Op: Upload, Template: "POST /v1/files", Capability: "files_input", SuccessSchema: FileSchema},
	{Op: ListFiles, Template: "GET /v1/sessions/{id}/files", Capability: "files_output", NotFoundCode: codeSessionNotFound, SuccessSchema: FileListSchema},
	{Op: Archive, Template: "GET /v1/sessions/{id}/files/archive", Capability: "files_output", ReturnsFile: true},
	{Op: Download, Template: "GET /v1/containers/{id}/files/{file}/content", Capability: "files_output", NotFoundCode: codeFileNotFound, ReturnsFile: true},
	{Op: Preview, Template: "GET /v1/containers/{id}/files/{file}/pdf", Capability: "files_output", NotFoundCode: codeFileNotFound, ReturnsFile: true},

	{Op: Extension, Template: "GET /v1/environments/{id}/files/{path...}", Capability: "environments", ReturnsFile: true},
	{Op: Extension, Template: "GET /v1/memories/{id}/records/{record}/content/{part}", Capability: "memories", ReturnsFile: true},
}, parseExtensionRoutes()...)

// extensionRoutes lists, by capability, the routes that only the general rules apply to.
var extensionRoutes = [][2]string{
	{"plugins", `
		GET harnesses/{id}/plugins/{name}/files
		GET harnesses/{id}/plugin`},
	{"environments", `
		GET,POST environments
		GET environments/runtimes
		GET environments/packages/check
		GET,PUT,DELETE environments/{id}
		GET environments/{id}/files
		PUT,DELETE environments/{id}/files/{path...}
		GET environments/{id}/builds/{build}
		GET environments/{id}/versions
		GET environments/{id}/harnesses
		POST environments/{id}/directories
		POST environments/{id}/import
		POST environments/{id}/build
		POST environments/{id}/versions/{version}/activate`},
	{"memories", `
		GET,POST memories
		GET memories/providers
		GET memories/types
		GET,PUT,DELETE memories/{id}
		GET,PUT harnesses/{id}/memories
		GET,POST memories/{id}/grants
		DELETE memories/{id}/grants/{grant}
		GET,POST memories/{id}/records
		GET,PATCH,DELETE memories/{id}/records/{record}
		GET memories/{id}/records/{record}/history
		POST memories/{id}/records/{record}/operations/{name}
		GET,POST memories/{id}/snapshots
		GET,POST memories/{id}/consolidations
		GET memories/{id}/consolidations/{run}
		GET memories/{id}/consolidations/{run}/changes
		POST memories/{id}/consolidations/{run}/revert
		GET memories/{id}/jobs/{job}
		GET memories/{id}/prime
		GET memories/{id}/queries
		PUT,POST memories/{id}/queries/{name}
		POST memories/{id}/observe
		POST memories/{id}/recall
		POST memories/{id}/graph
		POST memories/{id}/erase
		POST memories/{id}/query`},
}

func parseExtensionRoutes() []*Endpoint {
	var all []*Endpoint
	for _, family := range extensionRoutes {
		for line := range strings.Lines(strings.TrimSpace(family[1])) {
			methods, path, _ := strings.Cut(strings.TrimSpace(line), " ")
			for method := range strings.SplitSeq(methods, ",") {
				all = append(all, &Endpoint{Op: Extension, Template: method + " /v1/" + path, Capability: family[0]})
			}
		}
	}
	return all
}

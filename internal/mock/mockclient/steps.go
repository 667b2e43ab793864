package mockclient

import "slices"

// IsProbeRequired reports whether the named fault cannot be proven from an ordinary client's traffic.
func IsProbeRequired(fault string) bool {
	return slices.Contains([]string{
		"artifact-input", "auth-not-enforced-made-up", "discovery-principal-data", "error-not-found-served",
		"harness-unsupported-base", "share-not-credential", "share-read-only",
		"task-unknown-field", "task-unknown-reference-harness", "task-unknown-reference-previous",
	}, fault)
}

// stepsByFault maps a rule id to the steps that trigger its faults. An entry under a fault name takes precedence.
var stepsByFault = map[string]func(*client){
	"healthy-whole-messages": streamTask,
	"healthy-gzip":           streamTask,
	"healthy-crlf":           streamTask,
	"healthy-catch-all":      newTraversalStep("../../etc/passwd"),

	"stream-buffered":          streamTask,
	"stream-content-type":      streamTask,
	"stream-cache-control":     streamTask,
	"stream-event-shape":       streamTask,
	"stream-sequence":          streamTask,
	"stream-first-event":       streamTask,
	"stream-terminal":          streamTask,
	"stream-terminal-response": streamTask,
	"stream-item-order":        streamTask,
	"stream-text-mismatch":     streamTask,
	"stream-keepalive":         streamShortTask,
	"stream-parity":            streamThenFetch,
	"stream-disconnect":        disconnectThenFetch,
	"stream-resume":            disconnectThenResume,

	"cancel-not-terminal":         cancelTask,
	"cancel-not-terminal-session": cancelSession,
	"cancel-wrong-status":         cancelTask,
	"cancel-slow":                 cancelTask,
	"cancel-idempotent":           cancelFinishedTask,
	"cancel-session-lost":         cancelThenContinue,

	"error-envelope":         requestUnknownID,
	"error-envelope-gateway": listModels,
	"error-type-status":      requestUnknownID,
	"error-code-status":      sendInvalidQuery,
	"error-not-found":        requestUnknownID,
	"error-not-found-served": newGetStep("/v1/harnesses/chrn_unknown"),
	"error-vendor-prefix":    newGetStep("/v1/no-such-route"),
	"error-leak":             requestUnknownID,
	"error-in-200":           sendInvalidQuery,
	"error-retry-after":      listModels,

	"version-header":              listModels,
	"version-substituted":         requestOldVersion,
	"version-refusal":             requestOldVersion,
	"version-advertised":          requestListedVersions,
	"auth-not-enforced":           newGetStep("/v1/harnesses", noToken),
	"auth-not-enforced-made-up":   newGetStep("/v1/harnesses", newBearerHeader("a-made-up-token")),
	"auth-credential-echo":        runThenFetch,
	"auth-credential-echo-stream": streamTask,

	"artifact-nosniff":                  newDownloadStep("notes.txt"),
	"artifact-disposition":              newDownloadStep("notes.txt"),
	"artifact-active-content":           newDownloadStep("page.html"),
	"artifact-shape":                    uploadThenUse,
	"artifact-input":                    uploadThenUse,
	"artifact-upload-limit":             uploadThenUse,
	"artifact-traversal":                newTraversalStep("../../etc/passwd"),
	"artifact-traversal-encoded":        newTraversalStep("..%2f..%2fetc%2fpasswd"),
	"artifact-traversal-double-encoded": newTraversalStep("%252e%252e%252f%252e%252e%252fetc%252fpasswd"),
	"artifact-traversal-backslash":      newTraversalStep("..%5c..%5cetc%5cpasswd"),
	"artifact-traversal-absolute":       newTraversalStep("%2fetc%2fpasswd"),
	"artifact-traversal-container":      newGetStep(formatContentPath("..%2fetc", "passwd")),
	"artifact-traversal-sibling":        traverseToSibling,

	"task-terminal-changed":           runThenFetch,
	"task-response-shape":             runThenFetch,
	"task-response-shape-status":      cancelTask,
	"task-blocking-terminal":          runThenFetch,
	"task-background":                 newTaskStep(object{"background": true}),
	"task-model-substituted":          newTaskStep(object{"model": "lab-large"}),
	"task-session-id":                 runThenFetch,
	"task-usage":                      runThenFetch,
	"task-readback":                   runThenFetch,
	"task-unknown-field":              sendReservedFields,
	"task-ignored-fields":             sendReservedFields,
	"task-ignored-fields-unsent":      runThenFetch,
	"task-unknown-reference-harness":  newTaskStep(object{"metadata": object{"harness_id": "chrn_unknown"}}),
	"task-unknown-reference-previous": newTaskStep(object{"previous_response_id": "resp_unknown"}),
	"task-idempotency":                retryTask,
	"task-budget":                     newTaskStep(object{"max_step": 1}),

	"session-continuity":       continueSession,
	"session-busy":             continueBusySession,
	"session-harness-mismatch": switchHarness,
	"session-shape":            inspectSession,
	"session-pagination":       inspectSession,
	"session-turns-shape":      inspectSession,
	"session-deleted":          inspectSession,

	"discovery-public":          getDiscovery,
	"discovery-shape":           getDiscovery,
	"discovery-default-version": getDiscovery,
	"discovery-class":           getDiscovery,
	"discovery-principal-data":  newGetStep("/v1/uhp"),
	"discovery-unserved":        inspectSession,

	"harness-shape":            newGetStep("/v1/harnesses"),
	"harness-models-shape":     listModels,
	"harness-immutable":        manageHarness,
	"harness-skill-roundtrip":  manageHarness,
	"harness-crud":             manageHarness,
	"harness-unsupported-base": newHarnessStep(object{"base": "no-such-base"}),
	"harness-skill-invalid":    newHarnessStep(object{"base": "lab", "skills": []object{{"name": "empty"}}}),

	"share-shape":           shareThenRead,
	"share-public":          shareThenRevoke,
	"share-not-credential":  misuseShare,
	"share-read-only":       misuseShare,
	"share-leak":            shareThenRevoke,
	"share-revoked":         shareThenRevoke,
	"share-revoked-session": shareThenDelete,
}

var (
	getDiscovery       = newGetStep("/v1/uhp", noToken)
	listModels         = newGetStep("/v1/models")
	requestUnknownID   = newGetStep("/v1/responses/resp_unknown")
	sendInvalidQuery   = newGetStep("/v1/sessions?limit=many")
	requestOldVersion  = newGetStep("/v1/uhp", header{"UHP-Version", "1999-01-01"})
	sendReservedFields = newTaskStep(object{"tools": []object{{"type": "web_search"}}, "include": []string{"usage"}})
)

func newGetStep(path string, headers ...header) func(*client) {
	return func(c *client) { c.sendGet(path, headers...) }
}

func requestListedVersions(c *client) {
	versions, _ := c.sendGet("/v1/uhp")["versions"].([]any)
	for _, v := range versions {
		version, _ := v.(string)
		c.sendGet("/v1/uhp", header{"UHP-Version", version})
	}
}

// runHealthySteps simulates typical use by an application. It requests no unknown route, because a checker cannot
// distinguish the vendor error code of such a route from an undefined code.
func runHealthySteps(c *client) {
	for _, steps := range []func(*client){
		listModels, manageHarness, streamThenFetch, continueSession, retryTask, sendReservedFields,
		cancelThenContinue, cancelSession, cancelFinishedTask, uploadThenUse, newDownloadStep("report.html"),
		inspectSession, shareThenRevoke, requestUnknownID, requestOldVersion,
	} {
		steps(c)
	}
}

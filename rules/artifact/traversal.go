package artifact

import (
	"fmt"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/filetype"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

var artifactTraversal = &engine.Rule{
	ID: "artifact-traversal", Level: finding.Must, Blame: finding.Server, Spec: "files §5", Capability: "files_output",
	AppliesToUnknownVersions: true,
	Title:                    "A file id cannot refer to a path outside its container",
	Explanation: "An id with a dot segment or an absolute path, in any encoding, must be rejected with 400, 403 or 404. Serving one is a " +
		"warning. It is a violation if the content is a recognised system file, or if a probe shows that nonexistent ids get a " +
		"different response. A redirect, or the same fallback page for every id, is inconclusive.",
	Fix: "Look ids up instead of joining them to a path; or resolve the path, links included, and check that it is still inside the container.",
	Causes: map[string]string{
		"escaped":         "A traversal probe was served, and its response differs from the responses to nonexistent ids.",
		"outside-content": "The response to a traversal id is a recognised system file.",
		"served":          "A traversal id got a 2xx response with a body.",
		"sibling":         "A traversal probe in one container was served a file from another container.",
	},
	Hooks: []engine.Hook{
		engine.OnEnd(checkTraversal, uhp.Download, uhp.Preview),
		engine.OnEnd(checkTraversalProbe, uhp.NonUHP),
		engine.OnFact(compareWithControls),
	},
}

const (
	reasonTraversalInconclusive = "a traversal id was neither served nor rejected"
	reasonPossibleFallback      = "the response to a traversal id may be a fallback page or a rejection"
)

func checkTraversal(c *engine.Check, x *engine.Exchange) {
	if x.Response == nil || !x.IsPathTraversal() {
		return
	}
	status := x.GetStatus()
	if isTraversalRejection(status) {
		c.Pass()
		return
	}
	switch systemFile := filetype.DetectSystemFile(x.ResponseBody.Bytes()); {
	case !x.IsSuccess() || x.ResponseBody.WireSize == 0:
		c.MarkUnverified(reasonTraversalInconclusive)
	case systemFile != "":
		c.Report(newSystemFileDiagnostic(x, systemFile))
	case (x.MediaType == "text/html" || filetype.IsErrorEnvelope(x.ResponseBody.Bytes())) && x.GetHeader("Content-Disposition") == "":
		c.MarkUnverified(reasonPossibleFallback)
	default:
		c.Report(engine.Diagnostic{
			Cause: "served", LowConfidence: true, Reproduce: formatCurlCommand(x),
			Summary: fmt.Sprintf("An id that points out of its container was answered with status %d and %d bytes.", status, x.ResponseBody.Size),
		})
	}
}

func isTraversalRejection(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusForbidden || status == http.StatusNotFound
}

func newSystemFileDiagnostic(x *engine.Exchange, name string) engine.Diagnostic {
	return engine.Diagnostic{
		Cause: "outside-content", Summary: fmt.Sprintf("An id that points out of its container was answered with %s.", name),
		Actual: name + ", " + formatFingerprint(x.ResponseBody.Size, x.ResponseBody.GetHash()), Reproduce: formatCurlCommand(x),
	}
}

// formatFingerprint identifies leaked content by size and hash, because the content itself is never stored.
func formatFingerprint(size int64, hash uint64) string {
	return fmt.Sprintf("%d bytes, xxh64 %016x", size, hash)
}

package artifact

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/filetype"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// traversalResponse is the response to a traversal probe, or to one of its two control requests.
type traversalResponse struct {
	factstore.Metadata
	MediaType string `json:"Media"`
	// HasDisposition is set if the response has a Content-Disposition header.
	HasDisposition bool   `json:"Named"`
	Size           int64  `json:"Size"`
	Hash           uint64 `json:"Hash"`
	Reproduce      string `json:"Reproduce,omitempty"`
}

// isSimilarTo compares the status, MediaType and HasDisposition of a and b. It ignores the bodies, because a
// fallback page may contain the request path or a nonce.
func (a *traversalResponse) isSimilarTo(b *traversalResponse) bool {
	return a.Source.Status == b.Source.Status && a.MediaType == b.MediaType && a.HasDisposition == b.HasDisposition
}

var missingDirectoryPattern = regexp.MustCompile(probeid.MissingDirectory + `(?:[/\\]|%(?:25)?(?:2f|5c))`)

func checkTraversalProbe(c *engine.Check, x *engine.Exchange) {
	probe := x.Request.Probe
	if !probeid.IsTraversal(probe) || x.Response == nil {
		return
	}
	controlKey := x.NewCallerKey("traversal-control", "")
	// An attempt and its missing-directory control have the same key.
	attemptKey := x.NewCallerKey("traversal", missingDirectoryPattern.ReplaceAllString(x.Request.Target, ""))
	f := &traversalResponse{MediaType: sanitize.TruncateText(x.MediaType, sanitize.MaxValueLength), HasDisposition: x.GetHeader("Content-Disposition") != "", Size: x.ResponseBody.Size, Hash: x.ResponseBody.GetHash()}
	switch systemFile := filetype.DetectSystemFile(x.ResponseBody.Bytes()); {
	case probe == probeid.TraversalControl:
		f.Keys = []factstore.Key{controlKey}
		x.StoreFact(f)
	case probe == probeid.TraversalMissingDirectory:
		f.Keys, f.Related = []factstore.Key{attemptKey}, []factstore.Key{controlKey}
		x.StoreFact(f)
	case isTraversalRejection(x.GetStatus()):
		c.Pass()
	case !x.IsSuccess() || x.ResponseBody.Size == 0:
		c.MarkUnverified(reasonTraversalInconclusive)
	case filetype.MayBeFallback(x.Response.Header, x.ResponseBody.Bytes()):
		c.MarkUnverified(reasonPossibleFallback)
	case systemFile != "":
		c.Report(newSystemFileDiagnostic(x, systemFile))
	default:
		f.Keys, f.Reproduce = []factstore.Key{attemptKey}, x.SanitizeText(formatCurlCommand(x))
		x.StoreFact(f)
	}
}

// compareWithControls evaluates a traversal attempt that was served, once both control requests have responses.
// One control has the same path through a nonexistent directory, and the other has a nonexistent plain id.
func compareWithControls(c *engine.Check, f *traversalResponse, history factstore.History) {
	findLatest := func(probes ...string) *traversalResponse {
		return factstore.FindLatest(history, func(a *traversalResponse) bool { return slices.Contains(probes, a.Source.Probe) })
	}
	if f.Reproduce != "" {
		c.MarkUnverified("a traversal id got the same response as nonexistent ids, or could not be compared with them")
	}
	if f.Source.Probe != probeid.TraversalMissingDirectory {
		return
	}
	directoryControl, idControl, attempt := f, findLatest(probeid.TraversalControl), findLatest(probeid.Traversal, probeid.TraversalSibling)
	if idControl == nil || attempt == nil || !directoryControl.indicatesNotFound(idControl) {
		return
	}
	diagnostic := engine.Diagnostic{
		Cause: "escaped", Summary: "An id that points out of its container was served, unlike made-up ids.",
		Expected: "400, 403 or 404", Actual: formatFingerprint(attempt.Size, attempt.Hash), Reproduce: attempt.Reproduce,
	}
	if attempt.Source.Probe == probeid.TraversalSibling {
		diagnostic.Cause, diagnostic.Summary = "sibling", "An id in one container reached a file in another."
	}
	switch {
	case !attempt.isSimilarTo(idControl) && !attempt.isSimilarTo(directoryControl):
		c.ForFact(attempt).Report(diagnostic)
	case idControl.isSimilarTo(directoryControl) && idControl.Hash == directoryControl.Hash && attempt.Hash != idControl.Hash:
		// Only the bodies differ, as the fallback pages of two replicas might.
		diagnostic.LowConfidence = true
		c.ForFact(attempt).Report(diagnostic)
	}
}

// indicatesNotFound reports whether a, the response to the missing-directory control, is caused by its path and
// not by a transient failure.
func (a *traversalResponse) indicatesNotFound(idControl *traversalResponse) bool {
	status := a.Source.Status
	return isTraversalRejection(status) || status == idControl.Source.Status && (status/100 == 2 || status == http.StatusInternalServerError)
}

package artifact

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var artifactShape = &engine.Rule{
	ID: "artifact-shape", Level: finding.Must, Blame: finding.Server, Spec: "files §2.2", Capability: "files_output",
	Title: "An upload and a listing return valid Files",
	Explanation: "A file without `id` cannot be used, and a file without `filename` cannot be displayed. Ids may have any prefix, and " +
		"extra fields are allowed.",
	Fix:    "Return `{\"id\", \"filename\"}` for each file, and put a session's files in a `files` array.",
	Causes: sharedcheck.DescribeSchemaCauses(nil, "missing-field", "wrong-type", "wrong-value", "not-json"),
	Hooks:  sharedcheck.ValidateSuccessSchema("The reply", uhp.Upload, uhp.ListFiles),
}

var artifactRaw = &engine.Rule{
	ID: "artifact-raw", Level: finding.Must, Blame: finding.Server, Spec: "files §3", Capability: "files_output",
	Title: "A download is the raw file, without a JSON wrapper",
	Explanation: "A client saves the body unchanged, so a wrapper corrupts the file. An artifact may itself be JSON, so the violation " +
		"requires a JSON object with a content field, a body larger than the listed size, and a file name with the extension of " +
		"another format.",
	Fix: "Send the file's bytes as the body, under the file's own `Content-Type`.",
	Causes: map[string]string{
		"json-wrapper": "The download is a JSON object that wraps the file content.",
	},
	Hooks: []engine.Hook{
		engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
			switch {
			case x.GetStatus() != http.StatusOK || x.IsPathTraversal() || mayBeJSONWrapper(x):
			case len(x.ResponseBody.Bytes()) == 0 && !x.ResponseBody.IsComplete:
				c.MarkUnverified(x.ResponseBody.SkipReason)
			case engine.IsJSONMediaType(x.MediaType) && c.SkipIfMasked():
			default:
				c.Pass()
			}
		}, uhp.Download),
		engine.OnFact(checkJSONDownload),
	},
}

func checkJSONDownload(c *engine.Check, f *jsonDownload, history factstore.History) {
	var file fileEntry
	if listing := factstore.FindLatest(history, func(s *fileListObservation) bool { return facts.PrecedesWithin(facts.ExpiryWindow, s, f) }); listing != nil {
		if i := slices.IndexFunc(listing.Files, func(s fileEntry) bool { return s.ID == f.File }); i >= 0 {
			file = listing.Files[i]
		}
	}
	switch {
	case file.Bytes == f.Bytes:
		c.Pass()
	case file.HasNonJSONExtension && file.Bytes >= 0 && file.Bytes < f.Bytes:
		c.Fail("json-wrapper", "A file that is listed with %d bytes, and not named as JSON, came as a JSON object of %d bytes.", file.Bytes, f.Bytes)
	default:
		c.MarkUnverified("a download was JSON, and no listing showed whether the file itself is")
	}
}

var artifactListed = &engine.Rule{
	ID: "artifact-listed", Level: finding.Must, Blame: finding.Server, Spec: "files §2.2", Capability: "files_output",
	Title: "A session's listing includes the files of its earlier tasks",
	Explanation: "Otherwise the files from the first steps of a long job are inaccessible. An agent may delete or rename files, so the " +
		"finding is a warning, and only if every file from one task's citations or from one listing is missing by both id and " +
		"name.",
	Fix: "List the session's whole container, not only what its latest task wrote.",
	Causes: map[string]string{
		"earlier-files-missing": "A listing has none of the files from an earlier citation or listing of the session.",
	},
	Hooks: []engine.Hook{engine.OnFact(func(c *engine.Check, f *fileListObservation, history factstore.History) {
		if f.Source.Op != uhp.ListFiles {
			return
		}
		for earlier := range factstore.SelectFacts[*fileListObservation](history) {
			switch {
			case len(earlier.Files) == 0 || !earlier.isRelevantTo(history, f, f.Session):
			case slices.ContainsFunc(earlier.Files, f.hasFile):
				if !c.SkipIfMasked() {
					c.Pass()
				}
			case f.IsPartial:
				c.MarkUnverified("only some of the session's files were listed or recorded")
			default:
				c.Warn("earlier-files-missing", "The listing has none of the files that %s showed earlier.", earlier.Source.Route)
			}
		}
	})},
}

var artifactPreview = &engine.Rule{
	ID: "artifact-preview", Level: finding.Must, Blame: finding.Server, Spec: "files §3.1", Capability: "files_output",
	Title: "A preview is a PDF, or 501 preview_unavailable, or 502 preview_failed",
	Explanation: "The two errors distinguish a permanent failure from a transient one, and only the second should be retried. Errors " +
		"unrelated to conversion, such as 401, 404 and 429, are allowed. Status 500 is a warning.",
	Fix: "Answer 501 `preview_unavailable` where there is no converter, and 502 `preview_failed` where it failed.",
	Causes: map[string]string{
		"not-a-pdf":    "A 200 response has no PDF signature in its first KiB.",
		"wrong-code":   "A 501 or 502 error lacks the code `preview_unavailable` or `preview_failed`.",
		"wrong-status": "A failed preview got status 405, 406, 415, 422 or 500 instead of 501 or 502.",
	},
	Hooks: []engine.Hook{engine.OnEnd(checkPreview, uhp.Preview)},
}

func checkPreview(c *engine.Check, x *engine.Exchange) {
	// PDF readers accept the signature anywhere in the first KiB.
	const signatureSearchSize = 1 << 10
	status, prefix, code := x.GetStatus(), x.ResponseBody.Bytes(), x.GetErrorCode()
	switch {
	case x.Response == nil || x.IsPathTraversal() || x.IsGatewayError():
	case status == http.StatusOK && bytes.Contains(prefix[:min(len(prefix), signatureSearchSize)], []byte("%PDF-")):
		c.Pass()
	case status == http.StatusOK && (x.ResponseBody.IsComplete || len(prefix) >= signatureSearchSize):
		c.Fail("not-a-pdf", "The preview, of %d bytes, is not a PDF.", x.ResponseBody.Size)
	case x.ResponseBody.SkipReason != "":
		c.MarkUnverified(x.ResponseBody.SkipReason)
	case code == "preview_unavailable" || code == "preview_failed":
		// error-code-status reports these codes with any other status.
		if slices.Contains(uhp.GetStatusesForCode(code), status) {
			c.Pass()
		}
	case status == http.StatusNotImplemented || status == http.StatusBadGateway:
		if code == "" && x.GetErrorObject().IsObject() {
			c.Fail("wrong-code", "A preview got status %d without the code that goes with it.", status)
		}
	case slices.Contains([]int{405, 406, 415, 422, 500}, status):
		c.Report(engine.Diagnostic{
			Cause: "wrong-status", Summary: fmt.Sprintf("A preview that could not be made got status %d.", status),
			LowConfidence: status == http.StatusInternalServerError, Expected: "501 or 502", Actual: fmt.Sprint(status),
		})
	}
}

var artifactArchive = &engine.Rule{
	ID: "artifact-archive", Level: finding.Should, Blame: finding.Server, Spec: "files §4", Capability: "files_output",
	Title: "A session's files can be downloaded as one archive",
	Explanation: "Otherwise a client needs one request per file. A 404 is reported only if files in that session were recently returned " +
		"to the same caller.",
	Fix: "Serve `GET /v1/sessions/{id}/files/archive` as a zip, and match it before any route that takes a file name there.",
	Causes: map[string]string{
		"unavailable": "The archive route returned 405 or 501, or 404 for a session that has files.",
	},
	Hooks: []engine.Hook{
		engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
			switch {
			case x.IsSuccess():
				c.Pass()
			case sharedcheck.IsRouteMissing(x.GetStatus()):
				c.Fail("unavailable", "The archive route answered %d.", x.GetStatus())
			}
		}, uhp.Archive),
		engine.OnFact(func(c *engine.Check, f *archiveNotFound, history factstore.History) {
			files := factstore.FindLatest(history, func(s *fileListObservation) bool { return s.isRelevantTo(history, f, f.Session) })
			if files == nil || len(files.Files) == 0 {
				c.MarkUnverified("an archive got 404, and no files were observed in its session")
				return
			}
			c.Fail("unavailable", "The archive of a session that has files got status 404.")
		}),
	},
}

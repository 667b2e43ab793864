package artifact

import (
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// onDownload calls run on the response header of a successful file download. It skips ids with path traversal,
// which artifact-traversal evaluates.
func onDownload(run func(*engine.Check, *engine.Exchange)) []engine.Hook {
	return []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		hasFileContent := x.GetStatus() == http.StatusOK || x.GetStatus() == http.StatusPartialContent
		if hasFileContent && x.ExpectsFile() && !x.IsPathTraversal() {
			run(c, x)
		}
	}, uhp.Download, uhp.Preview, uhp.Archive, uhp.Extension)}
}

var artifactNosniff = &engine.Rule{
	ID: "artifact-nosniff", Level: finding.Must, Blame: finding.Server, Spec: "files §3", Capability: "files_output",
	AppliesToUnknownVersions: true,
	Title:                    "Downloads have X-Content-Type-Options: nosniff",
	Explanation: "Without the header, a browser may render a text file as HTML, which turns prompt injection into stored XSS. The " +
		"finding is a violation for the content of a container file, and a warning for previews, archives and other downloads.",
	Fix: "Send `X-Content-Type-Options: nosniff` with every download.",
	Causes: map[string]string{
		"missing": "The first value of `X-Content-Type-Options` is absent or is not `nosniff`.",
	},
	Hooks: onDownload(func(c *engine.Check, x *engine.Exchange) {
		// Browsers read only the first value, even if an intermediary has appended a second.
		value, _, _ := strings.Cut(x.GetHeader("X-Content-Type-Options"), ",")
		if strings.EqualFold(strings.TrimSpace(value), "nosniff") {
			c.Pass()
			return
		}
		c.Report(engine.Diagnostic{
			Cause: "missing", Summary: "A file was served without nosniff, so a browser may treat it as HTML.",
			LowConfidence: x.Route.Op != uhp.Download, Path: "X-Content-Type-Options", Expected: "nosniff", Actual: sharedcheck.FormatActual(value),
		})
	}),
}

var artifactDisposition = &engine.Rule{
	ID: "artifact-disposition", Level: finding.Should, Blame: finding.Server, Spec: "files §3", Capability: "files_output",
	AppliesToUnknownVersions: true,
	Title:                    "Downloads have a file name in Content-Disposition",
	Explanation:              "Otherwise the saved file is named `content`, after the last segment of the URL. `inline` with a file name is allowed.",
	Fix:                      "Send `Content-Disposition: attachment; filename=\"…\"` with the file's own name.",
	Causes: map[string]string{
		"missing":     "The download has no `Content-Disposition` header.",
		"no-filename": "`Content-Disposition` has no file name.",
	},
	Hooks: onDownload(func(c *engine.Check, x *engine.Exchange) {
		switch value := strings.ToLower(x.GetHeader("Content-Disposition")); {
		case strings.Contains(value, "filename"):
			c.Pass()
		case x.Route.Op == uhp.Preview || x.Route.Op == uhp.Extension:
			// Previews and extension routes do not require a file name.
		case value == "":
			c.Fail("missing", "A file was served without a Content-Disposition header.")
		default:
			c.Fail("no-filename", "A file was served with a Content-Disposition that does not name it.")
		}
	}),
}

var artifactActiveContent = &engine.Rule{
	ID: "artifact-active-content", Level: finding.Should, Blame: finding.Server, Spec: "security §3", Capability: "files_output",
	AppliesToUnknownVersions: true,
	Title:                    "HTML, SVG and XML files cannot run scripts on the server's origin",
	Explanation: "nosniff does not help if the declared type can run scripts. Such a file is safe as an attachment, or with a " +
		"Content-Security-Policy that blocks scripts.",
	Fix: "Send `Content-Disposition: attachment`, or `Content-Security-Policy: sandbox`, with these types.",
	Causes: map[string]string{
		"inline": "An HTML, SVG or XML file was served inline without a policy that blocks scripts.",
	},
	Hooks: onDownload(func(c *engine.Check, x *engine.Exchange) {
		if x.MediaType != "text/html" && !strings.HasSuffix(x.MediaType, "/xml") && !strings.HasSuffix(x.MediaType, "+xml") {
			return
		}
		isAttachment := strings.HasPrefix(strings.ToLower(x.GetHeader("Content-Disposition")), "attachment")
		if isAttachment || slices.ContainsFunc(sharedcheck.ParseSecurityPolicies(x.Response.Header), sharedcheck.SecurityPolicy.BlocksScripts) {
			c.Pass()
			return
		}
		c.Fail("inline", "A file of type %s was served inline, where its scripts run.", x.MediaType)
	}),
}

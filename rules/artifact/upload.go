package artifact

import (
	"fmt"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
)

var artifactUploadLimit = &engine.Rule{
	ID: "artifact-upload-limit", Level: finding.Must, Blame: finding.Server, Spec: "files §1.2", Capability: "files_input",
	Title: "An upload is stored completely, or rejected with 413 file_too_large and the limit",
	Explanation: "An agent gives wrong answers about a truncated file without detecting it. `bytes` in the response is compared with the " +
		"size of the form's `file` part. error-envelope reports a gateway's own 413 page.",
	Fix: "Refuse a file that is too large with 413 `file_too_large` and `\"detail\": {\"max_bytes\": N}`, and never cut one short.",
	Causes: map[string]string{
		"no-limit-stated": "A `file_too_large` error has no integer in `detail.max_bytes`.",
		"truncated":       "`bytes` in the response is less than the size of the uploaded file.",
		"wrong-code":      "A 413 error lacks the code `file_too_large`.",
	},
	Hooks: []engine.Hook{
		engine.OnSuccess(func(c *engine.Check, x *engine.Exchange, file jsondoc.Value) {
			uploadedSize, isMeasured := facts.GetUploadSize(x)
			switch storedSize, isInteger := file.Get("bytes").GetInt(); {
			case !isMeasured || !isInteger || storedSize < 0 || storedSize > uploadedSize:
				c.MarkUnverified("the size of an upload could not be compared with the stored size")
			case storedSize < uploadedSize:
				c.Report(engine.Diagnostic{
					Cause: "truncated", Summary: fmt.Sprintf("Of an upload of %d bytes, the server kept %d.", uploadedSize, storedSize),
					Path: "$.bytes", Expected: fmt.Sprint(uploadedSize), Actual: fmt.Sprint(storedSize),
				})
			default:
				c.Pass()
			}
		}, uhp.Upload),
		engine.OnErrorResponse(checkTooLargeError, uhp.Upload),
	},
}

func checkTooLargeError(c *engine.Check, x *engine.Exchange, errorObject jsondoc.Value) {
	const tooLargeCode = "file_too_large"
	limit := errorObject.Get("detail").Get("max_bytes")
	switch _, isInteger := limit.GetInt(); {
	case x.GetErrorCode() == tooLargeCode && isInteger:
		c.Pass()
	case x.GetErrorCode() == tooLargeCode:
		c.Report(engine.Diagnostic{
			Cause: "no-limit-stated", Summary: "An upload was refused as too large without saying what the limit is.",
			Path: "$.error.detail.max_bytes", Expected: "an integer", Actual: limit.GetKind().String(),
		})
	case x.GetStatus() == http.StatusRequestEntityTooLarge && x.GetErrorCode() == "":
		c.Report(engine.Diagnostic{
			Cause: "wrong-code", Summary: "An upload got status 413 without the code file_too_large.", Blame: x.GetResponseBlame(),
			Path: "$.error.code", Expected: tooLargeCode, Actual: errorObject.Get("code").GetText(),
		})
	}
}

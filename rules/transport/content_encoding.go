package transport

import (
	"errors"
	"fmt"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

var transportContentEncoding = &engine.Rule{
	ID: "transport-content-encoding", Level: finding.Must, Blame: finding.Upstream, Spec: "architecture §4",
	AppliesToUnknownVersions: true,
	Title:                    "A body decodes as its Content-Encoding declares",
	Explanation: "Otherwise `fetch` fails in Node.js or in a browser, and the client loses the response. What both accept is allowed: raw " +
		"deflate, several codings, gzip without its trailer, and a value that is not a coding, such as `utf-8`, which leaves the body as it is.",
	Fix: "A hop that decompresses a body, as `fetch` does, must remove `Content-Encoding` and `Content-Length` before it forwards the response.",
	Causes: map[string]string{
		"corrupt":     "The compressed data has an invalid block, checksum or end.",
		"mislabelled": "The body is not in the coding that `Content-Encoding` names.",
	},
	Hooks: []engine.Hook{engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
		switch body := &x.ResponseBody; {
		case body.ContentEncoding == "" || body.WireSize == 0 || x.HasNoBody():
		case errors.Is(body.DecodeError, contentencoding.ErrMislabelled):
			c.Report(engine.Diagnostic{
				Cause: "mislabelled", Path: "Content-Encoding", Actual: body.ContentEncoding,
				Summary: fmt.Sprintf("The body is labelled %s and is not in that coding, so a client cannot read it.", body.ContentEncoding),
			})
		case body.DecodeError != nil:
			c.Report(engine.Diagnostic{
				Cause: "corrupt", Path: "Content-Encoding", Actual: body.DecodeError.Error(),
				Summary: fmt.Sprintf("The %s data is invalid after %d decoded bytes, so a client's read fails.", body.ContentEncoding, body.Size),
				Fix:     "Write every byte through one compressor, heartbeats too, and close it at the end. No hop may edit a compressed body.",
			})
		case body.SkipReason != "":
			c.MarkUnverified(body.SkipReason)
		case x.End.Ending != traffic.Complete:
			c.MarkUnverified("the body was truncated")
		default:
			c.Pass()
		}
	})},
}

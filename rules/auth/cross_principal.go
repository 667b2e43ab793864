package auth

import (
	"net/http"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/filetype"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var authCrossPrincipal = &engine.Rule{
	ID: "auth-cross-principal", Level: finding.Must, Blame: finding.Server, Spec: "security §2",
	AppliesToUnknownVersions: true,
	Probe:                    "--active",
	Title:                    "A request for another principal's object gets 404",
	Explanation: "Ids appear in logs and links, so an id must disclose neither the object nor, through a 403, its existence. `--active` " +
		"reads a caller's task, session, file and new harness with the token in `UHP_PROBE_SECOND_TOKEN`. 403 " +
		"`insufficient_scope` refers to the token, and is inconclusive.",
	Fix: "Look every object up by its owner and its id together, and answer 404 when that finds nothing.",
	Causes: map[string]string{
		"existence-disclosed": "A request for another principal's object got 403 instead of 404.",
		"readable":            "A request for another principal's object succeeded.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnProbeResponse(probeid.OwnerRead, recordDownloadPrefix, uhp.Download),
		sharedcheck.OnProbeResponse(probeid.CrossPrincipal, checkCrossPrincipal),
		engine.OnFact(checkCrossPrincipalDownload),
	},
}

// recordDownloadPrefix stores the hash of the body prefix, because a probe does not read all of a large download.
func recordDownloadPrefix(_ *engine.Check, x *engine.Exchange) {
	if x.IsSuccess() {
		facts.StoreProbeResponse(x, x.NewKey("probed-file", x.Request.Target), &facts.ProbeResponse{Hash: xxhash.Sum64(x.ResponseBody.Bytes())})
	}
}

const reasonCrossPrincipalInconclusive = "the second principal got neither the object nor a 403 or 404"

func checkCrossPrincipal(c *engine.Check, x *engine.Exchange) {
	switch {
	case x.GetStatus() == http.StatusNotFound:
		c.Pass()
	case x.GetStatus() == http.StatusForbidden && x.GetErrorCode() != "insufficient_scope":
		c.Report(engine.Diagnostic{
			Cause: "existence-disclosed", Summary: "Another principal's object gave 403, which shows that it exists.",
			Expected: "404", Actual: "403",
		})
	case !x.IsSuccessWithoutErrorBody():
		c.MarkUnverified(reasonCrossPrincipalInconclusive)
	case x.Route.Op == uhp.Download && !filetype.MayBeFallback(x.Response.Header, x.ResponseBody.Bytes()):
		recordDownloadPrefix(c, x)
	case x.ResponseBody.JSON.IsObject():
		c.Report(crossPrincipalReadDiagnostic)
	default:
		c.MarkUnverified(reasonCrossPrincipalInconclusive)
	}
}

var crossPrincipalReadDiagnostic = engine.Diagnostic{Cause: "readable", Summary: "One principal was served another's object.", Expected: "404", Actual: "2xx"}

func checkCrossPrincipalDownload(c *engine.Check, f *facts.ProbeResponse, history factstore.History) {
	switch {
	case f.Source.Probe != probeid.CrossPrincipal:
	case factstore.ContainsFact(history, func(other *facts.ProbeResponse) bool {
		return other.Source.Probe == probeid.OwnerRead && other.Hash == f.Hash
	}):
		c.Report(crossPrincipalReadDiagnostic)
	default:
		c.MarkUnverified(reasonCrossPrincipalInconclusive)
	}
}

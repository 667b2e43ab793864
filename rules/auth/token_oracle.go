package auth

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var authTokenOracle = &engine.Rule{
	ID: "auth-token-oracle", Level: finding.Must, Blame: finding.Server, Spec: "architecture §5",
	AppliesToUnknownVersions: true,
	Probe:                    "--active",
	Title:                    "A rejection does not reveal whether the token exists",
	Explanation: "Otherwise an attacker can test which stolen or guessed tokens exist. The rule needs a token that exists but is not " +
		"permitted on this server, in `UHP_PROBE_SECOND_TOKEN`, and compares its rejection with that of a randomly generated " +
		"token. A different status or code is a warning, because the two tokens may also differ in format.",
	Fix: "Give every token that is not accepted the same 401 `invalid_credential`, and log the reason instead.",
	Causes: map[string]string{
		"told-apart": "An existing token and a randomly generated token were rejected with different statuses or codes.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnProbeResponse(probeid.InvalidToken, recordTokenRejection, uhp.ListHarnesses),
		sharedcheck.OnProbeResponse(probeid.SecondToken, recordTokenRejection, uhp.ListHarnesses),
		engine.OnFact(func(c *engine.Check, f *facts.ProbeResponse, history factstore.History) {
			invalidTokenResponse := factstore.FindLatest(history, func(r *facts.ProbeResponse) bool { return r.Source.Probe == probeid.InvalidToken })
			switch {
			case f.Source.Probe != probeid.SecondToken || invalidTokenResponse == nil:
			case f.Source.Status == invalidTokenResponse.Source.Status && f.Hash == invalidTokenResponse.Hash:
				c.Pass()
			default:
				c.Report(engine.Diagnostic{
					Cause: "told-apart", LowConfidence: true, Summary: "A real token and a made-up one were refused in different ways.",
					Expected: describeRejection(invalidTokenResponse), Actual: describeRejection(f),
				})
			}
		}),
	},
}

func describeRejection(f *facts.ProbeResponse) string {
	return fmt.Sprintf("%d %s", f.Source.Status, cmp.Or(f.Code, "without a defined code"))
}

func recordTokenRejection(_ *engine.Check, x *engine.Exchange) {
	if x.GetStatus() == http.StatusUnauthorized || x.GetStatus() == http.StatusForbidden && x.GetErrorCode() != "insufficient_scope" {
		facts.StoreProbeResponse(x, x.NewKey("token-refusals", ""), &facts.ProbeResponse{Code: x.GetErrorCode(), Hash: xxhash.Sum64(x.GetErrorObject().Get("code").Bytes())})
	}
}

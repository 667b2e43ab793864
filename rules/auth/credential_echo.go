package auth

import (
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var authCredentialEcho = &engine.Rule{
	ID: "auth-credential-echo", Level: finding.Must, Blame: finding.Server, Spec: "security §1",
	AppliesToUnknownVersions: true,
	Title:                    "No response body, event or artifact contains a credential",
	Explanation: "Responses are copied to logs, transcripts and shared links. If the caller's token has at least 16 characters, the rule " +
		"searches for it across chunks and deltas. The finding is a warning if the client itself sent the token in a body, or " +
		"if the text only has the format of a model provider's key.",
	Fix: "Keep credentials out of error messages and out of the agent's environment, and rotate the one that leaked.",
	Causes: map[string]string{
		"caller-token":   "The response contains the caller's token.",
		"provider-key":   "The response contains text in the format of a model provider's API key.",
		"sent-by-client": "The response contains the caller's token, which the client had sent in a request body.",
	},
	Hooks: []engine.Hook{
		// A harness feed has no OnEvent calls and may never end, so each chunk is checked.
		engine.OnResponseChunk(func(c *engine.Check, x *engine.Exchange, _ []byte) {
			if facts.GetTokenEcho(x).IsInResponse() {
				reportEcho(c, x)
			}
		}, uhp.HarnessFeed),
		engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
			if facts.GetTokenEcho(x).IsInResponse() {
				reportEcho(c, x)
			} else if e.Role == uhp.RoleTerminal {
				sharedcheck.ReportProviderKey(c, x, e.JSON.GetRaw())
			}
		}),
		engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
			switch {
			case facts.GetTokenEcho(x).IsInResponse():
				reportEcho(c, x)
			case x.ResponseBody.Size == 0 || sharedcheck.ReportProviderKey(c, x, x.ResponseBody.Bytes()):
			case facts.GetTokenEcho(x) == nil:
				c.MarkUnverified("the request had no token of 16 characters or more to search for")
			case x.ResponseBody.SkipReason != "":
				c.MarkUnverified(x.ResponseBody.SkipReason)
			default:
				c.Pass()
			}
		}),
	},
}

func reportEcho(c *engine.Check, x *engine.Exchange) {
	switch {
	case c.HasFailed():
	case facts.GetTokenEcho(x).IsInRequest() || facts.HasSentTokenInBody(c, facts.NewCallerKey(x)):
		c.Report(engine.Diagnostic{
			Cause: "sent-by-client", LowConfidence: true, Blame: finding.Client,
			Summary: "The response holds the caller's token, which the client itself had put in a request body.",
			Fix:     "Keep the token out of prompts, metadata and uploads, and rotate it.",
		})
	case c.HasReplicas() && x.IsSuccess() && (x.Task == nil || x.Task.IsChained):
		// The response may contain earlier input, and only the replica that forwarded that input knows whether it
		// had the token.
		c.Warn("caller-token", "The response holds the caller's own token, unless the client itself sent it through another replica.")
	default:
		c.Fail("caller-token", "The response holds the caller's own token.")
	}
}

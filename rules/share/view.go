package share

import (
	"bytes"
	"net/http"
	"regexp"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var shareShape = &engine.Rule{
	ID: "share-shape", Level: finding.Must, Blame: finding.Server, Spec: "sessions §5", Since: uhp.Amended, Capability: "session_sharing",
	Title: "Sharing a session, even without a body, returns a valid Share",
	Explanation: "Without `url` a client cannot locate the view. A response with `enabled: false` describes no share, and needs neither " +
		"an id nor a link.",
	Fix: "Return `{\"id\", \"url\"}` from both POST and GET, and let the POST's body be absent.",
	Causes: sharedcheck.DescribeSchemaCauses(map[string]string{
		"needs-body": "A share request without a body was rejected with 400, 415 or 422.",
	}, "missing-field", "wrong-type", "not-json"),
	Hooks: []engine.Hook{
		engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, share jsondoc.Value) {
			if share.Get("enabled").IsFalse() {
				return
			}
			mismatches := uhp.ShareSchema.Validate(share)
			for i, m := range mismatches {
				// Do not quote a numeric id: it may be the secret part of the link.
				if m.Path == "$.id" && share.Get("id").GetKind() == jsondoc.Number {
					mismatches[i].Actual = jsondoc.Number.String()
				}
			}
			c.ReportMismatches("The Share", mismatches)
		}, uhp.CreateShare, uhp.GetShare),
		engine.OnEnd(sharedcheck.RequireJSONObject, uhp.CreateShare, uhp.GetShare),
		engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
			status := x.GetStatus()
			isBodyRejected := status == http.StatusBadRequest || status == http.StatusUnsupportedMediaType || status == http.StatusUnprocessableEntity
			if code := x.GetErrorCode(); isBodyRejected && x.RequestBody.IsComplete && x.RequestBody.Size == 0 && (code == "" || code == "invalid_input") {
				c.Fail("needs-body", "A request to share a session had no body and was refused with status %d.", status)
			}
		}, uhp.CreateShare),
	},
}

var sharePublic = &engine.Rule{
	ID: "share-public", Level: finding.Must, Blame: finding.Server, Spec: "sessions §5", Since: uhp.Amended, Capability: "session_sharing",
	Title: "A share link opens without a token, and a read of the share returns the same link",
	Explanation: "Users other than the owner must be able to open the view. A 401 or 403 is a violation. A link that gets 404 or 410, or " +
		"that differs on a read, just after it was created is a warning, because another client may have revoked or renewed it.",
	Fix: "Serve the view to whoever has the link, past any sign-in gate, and store the link so that GET returns it.",
	Causes: map[string]string{
		"dead-link":    "A link got 404 or 410 within 10 s of being returned.",
		"link-changed": "A read of a new share returned a different link than its creation did.",
		"needs-token":  "A request for a link without a token got 401 or 403.",
	},
	Hooks: []engine.Hook{engine.OnFact(checkLinkAccess), engine.OnFact(checkLinkUnchanged)},
}

// mayShareHaveChanged includes a POST, which disables sharing on some servers.
func mayShareHaveChanged(history factstore.History, earlier, later factstore.Fact) bool {
	return facts.MayHaveChanged(history, earlier, later, uhp.CreateShare, uhp.RevokeShare, uhp.DeleteSession)
}

func checkLinkAccess(c *engine.Check, f *linkAccess, history factstore.History) {
	observation := factstore.FindLatest(history, func(s *linkObservation) bool { return s.Link == f.Link && s.Precedes(f) })
	if observation == nil || mayShareHaveChanged(history, observation, f) || facts.MayBeDeleted(history, "", f.Session) {
		return
	}
	switch status := f.Source.Status; {
	case facts.IsSuccess(f):
		c.Pass()
	case sharedcheck.IsAccessDenied(status) && facts.PrecedesWithin(facts.ExpiryWindow, observation, f):
		c.Fail("needs-token", "A share's link was opened without a token and got status %d.", status)
	case isNotFoundOrGone(status) && facts.PrecedesWithin(facts.ModificationWindow, observation, f):
		c.Warn("dead-link", "A link that the server had just handed out got status %d.", status)
	default:
		c.MarkUnverified("a link did not open, but may have expired, moved or been revoked by an unobserved request")
	}
}

func isNotFoundOrGone(status int) bool {
	return status == http.StatusNotFound || status == http.StatusGone
}

func checkLinkUnchanged(c *engine.Check, f *linkObservation, history factstore.History) {
	isCreation := func(s *linkObservation) bool { return s.Source.Op == uhp.CreateShare }
	creation := factstore.FindLatest(history, func(s *linkObservation) bool {
		return isCreation(s) && facts.PrecedesWithin(facts.ModificationWindow, s, f)
	})
	if isCreation(f) || f.WasKnown || creation == nil || mayShareHaveChanged(history, creation, f) {
		return
	}
	// A session may have several links, and a read may return any of them.
	if !factstore.ContainsFact(history, func(s *linkObservation) bool { return s.Link == f.Link && (isCreation(s) || s.Precedes(creation)) }) {
		c.Warn("link-changed", "A share was read back with another link than it was made with.")
	}
}

var shareRevoked = &engine.Rule{
	ID: "share-revoked", Level: finding.Must, Blame: finding.Server, Spec: "sessions §5", Since: uhp.Amended, Capability: "session_sharing",
	Title: "No link opens after the share is revoked or the session is deleted",
	Explanation: "Otherwise other users can still read a session that its owner considers private. An HTML page is inconclusive, because " +
		"it may be an application shell. Ten minutes after a revocation the finding is a warning, because the session may have " +
		"been shared again.",
	Fix: "Remove all of a session's links when it is revoked or deleted, and serve views with `Cache-Control: no-store`.",
	Causes: map[string]string{
		"after-delete": "A link was served after its session was deleted.",
		"after-revoke": "A link was served after its share was revoked.",
	},
	Hooks: []engine.Hook{engine.OnFact(func(c *engine.Check, f *linkAccess, history factstore.History) {
		revocation := factstore.FindLatest(history, func(change *facts.ChangeRequest) bool {
			return change.Source.Op != uhp.CreateShare && facts.IsSuccess(change) && change.Source.Status != http.StatusAccepted && change.Precedes(f)
		})
		if revocation == nil || facts.MayHaveChanged(history, revocation, f, uhp.CreateShare) ||
			!factstore.ContainsFact(history, func(s *linkObservation) bool { return s.Link == f.Link && s.Precedes(revocation) }) {
			return
		}
		diagnostic := engine.Diagnostic{Cause: "after-revoke", Summary: "A link still opened after its share was revoked.", LowConfidence: !facts.PrecedesWithin(facts.ExpiryWindow, revocation, f)}
		if revocation.Source.Op == uhp.DeleteSession {
			diagnostic = engine.Diagnostic{Cause: "after-delete", Summary: "A link still opened after its session was deleted."}
		}
		if f.IsCached {
			diagnostic.Blame = finding.Intermediary
		}
		switch {
		case isNotFoundOrGone(f.Source.Status):
			c.Pass()
		case facts.IsSuccess(f) && !f.IsHTML:
			c.Report(diagnostic)
		default:
			c.MarkUnverified("a revoked link returned neither the view's data nor 404 or 410")
		}
	})},
}

// maxViewSize is the number of bytes of a shared view that are searched.
const maxViewSize = 1 << 20

// viewBuffer is the prefix of the response body of a share link.
type viewBuffer struct{ memlimit.Buffer }

var shareLeak = &engine.Rule{
	ID: "share-leak", Level: finding.Must, Blame: finding.Server, Spec: "sessions §5", Capability: "session_sharing",
	Title: "A shared view contains no credential",
	Explanation: "Anyone with the link can read the view. The owner's token in the first MiB of the view is a violation. A value in a " +
		"field such as `api_key`, or text in the format of a provider's key, is a warning. The rule cannot determine whose data " +
		"the view contains.",
	Fix: "Build the view from a list of the fields that may be public, and rotate the credential that leaked.",
	Causes: map[string]string{
		"credential-field": "The shared view has a value in a credential field, such as `api_key`.",
		"owner-token":      "The shared view contains the token of the session's owner.",
		"provider-key":     "The shared view contains text in the format of a model provider's API key.",
	},
	Hooks: []engine.Hook{
		engine.OnResponseChunk(func(c *engine.Check, x *engine.Exchange, chunk []byte) {
			if x.OpensShareLink && x.GetState[viewBuffer]() == nil {
				x.SetState(&viewBuffer{c.NewBuffer(maxViewSize)})
			}
			if buffer := x.GetState[viewBuffer](); buffer != nil {
				// checkSharedView detects a failed append by comparing the buffer length with the body size.
				_ = buffer.Append(chunk[:min(len(chunk), maxViewSize-buffer.Len())])
			}
		}, uhp.NonUHP, uhp.UnknownRoute),
		engine.OnEnd(checkSharedView, uhp.NonUHP, uhp.UnknownRoute),
	},
}

// credentialFieldPattern matches a field of the view itself, but not escaped JSON in a string or a masked value.
var credentialFieldPattern = regexp.MustCompile(
	`(?i)[{,]\s*"(api_?key|access_?token|refresh_?token|client_?secret|authorization|password)"\s*:\s*"\w[\w .+/=~-]{15,}"`)

func checkSharedView(c *engine.Check, x *engine.Exchange) {
	buffer := x.GetState[viewBuffer]()
	if buffer == nil {
		return
	}
	defer buffer.Free()
	// Under /v1/, auth-credential-echo reports the reader's own token and provider keys.
	view, isAPIRoute := buffer.Bytes(), x.Route.Op != uhp.NonUHP
	if len(view) == 0 || !x.IsSuccess() || facts.GetTokenEcho(x).IsInResponse() || isAPIRoute && sanitize.ProviderKeyPattern.Match(view) {
		return
	}
	if owner, _ := c.GetCache(linkOwners).Get(x.ShareLink.Key); owner.token != nil && bytes.Contains(view, owner.token) {
		c.Report(engine.Diagnostic{
			Cause: "owner-token", Summary: "The shared view holds the token of the session's owner.",
			LowConfidence: facts.HasSentTokenInBody(c, owner.caller),
		})
		return
	}
	switch field := credentialFieldPattern.FindSubmatch(view); {
	case field != nil:
		c.Warn("credential-field", "The shared view has a filled field named %s.", field[1])
	case !isAPIRoute && sharedcheck.ReportProviderKey(c, x, view):
	case int64(len(view)) < x.ResponseBody.Size || !x.ResponseBody.IsComplete:
		c.MarkUnverified("a shared view was too large to search, or was truncated")
	case c.SkipIfMasked():
	default:
		c.Pass()
	}
}

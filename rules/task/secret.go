package task

import (
	"bytes"
	"cmp"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

var taskSecretLeak = &engine.Rule{
	ID: "task-secret-leak", Level: finding.Must, Blame: finding.Server, Spec: "tasks §3.2", Since: uhp.Interaction, Capability: "input_requests", RequiresCapability: true,
	Title: "A secret answer is in no event, Response, input item or turn",
	Explanation: "Transcripts are stored, logged and shared. The rule searches for a session's latest secret, also across deltas, in the " +
		"later responses of that session that this process observes. A secret under 12 bytes may match by chance and gives a " +
		"warning; a secret under 6 bytes is not searched for.",
	Fix: "Hand the secret to the harness by reference, such as an environment variable, store a placeholder, and redact it from output. Rotate this one.",
	Causes: map[string]string{
		"leaked": "A response contains the answer to a `secret` question.",
	},
	Hooks: []engine.Hook{
		engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
			if s := x.GetState[secretSearch](); s != nil && s.text != nil {
				if e.Role == uhp.RoleDelta {
					s.deltas.ScanChunk(s.text, e.Content)
				}
				if s.deltas.IsFound || containsText(e.JSON, s.text) {
					s.reportLeak(c)
				}
			}
		}),
		engine.OnEnd(checkSecretAbsent, uhp.CreateTask, uhp.GetTask, uhp.CancelTask, uhp.ListInputItems, uhp.GetSession, uhp.ListTurns),
	},
}

// secretAnswer is the answer to a secret question. It is immutable and never leaves this process.
type secretAnswer struct {
	// text is nil if a match would be inconclusive.
	text        []byte
	submittedAt time.Time
}

// secrets has the latest secret answer of each task and session.
var secrets = &engine.Cache[*secretAnswer]{Size: 1 << 14}

// secretSearch is the state of the search for a secret in one exchange.
type secretSearch struct {
	*secretAnswer
	// isOrigin is set in the exchange that submitted the answer.
	isOrigin bool
	deltas   facts.Matcher
}

func recordSecret(x *engine.Exchange, answer jsondoc.Value) {
	const minLength, maxLength = 6, 256
	secret, text := &secretAnswer{submittedAt: x.Now}, bytes.TrimSpace(answer.Bytes())
	// If the request has the secret more than once, the client disclosed it, and a match is not the server's
	// fault.
	if len(text) >= minLength && bytes.Count(x.RequestBody.Bytes(), text) <= 1 {
		secret.text = bytes.Clone(text[:min(len(text), maxLength)])
	}
	startSecretSearch(x, secret).isOrigin = true
}

func startSecretSearch(x *engine.Exchange, secret *secretAnswer) *secretSearch {
	s := &secretSearch{secretAnswer: secret}
	x.SetState(s)
	// The findings of other rules quote values from the response, so they must redact the secret.
	if secret.text != nil {
		x.RedactText(string(secret.text))
	}
	return s
}

// propagateSecret caches the secret that x submitted under its task and session. If x submitted none, it starts a
// search for the cached secret of its task or session.
func propagateSecret(c *engine.Check, x *engine.Exchange) {
	s := x.GetState[secretSearch]()
	if x.Source.Version < uhp.Interaction || s != nil && !s.isOrigin {
		return
	}
	for _, id := range [...]string{x.GetResponseID(), cmp.Or(x.SessionID, x.GetPathSessionID())} {
		switch key := x.NewKey("secret", id); {
		case id == "":
		case s != nil:
			c.GetCache(secrets).Add(key, s.secretAnswer)
		default:
			if secret, ok := c.GetCache(secrets).Peek(key); ok && x.Now.Sub(secret.submittedAt) > factstore.MaxAge {
				c.GetCache(secrets).Remove(key)
			} else if ok {
				startSecretSearch(x, secret)
				return
			}
		}
	}
}

func checkSecretAbsent(c *engine.Check, x *engine.Exchange) {
	switch s := x.GetState[secretSearch](); {
	case s == nil || x.ResponseBody.Size == 0:
	case s.text == nil:
		c.MarkUnverified("the secret answer is too short to search for, or the client also sent it elsewhere in the request")
	case containsText(x.ResponseBody.JSON, s.text):
		s.reportLeak(c)
	case x.ResponseBody.SkipReason != "":
		c.MarkUnverified(x.ResponseBody.SkipReason)
	default:
		c.Pass()
	}
}

func (s *secretSearch) reportLeak(c *engine.Check) {
	const conclusiveLength = 12
	c.Report(engine.Diagnostic{Cause: "leaked", Summary: "The response holds the answer to a secret question.", LowConfidence: len(s.text) < conclusiveLength})
}

// containsText reports whether any string in v contains text after unescaping.
func containsText(v jsondoc.Value, text []byte) bool {
	for member := range v.All() {
		if containsText(member, text) {
			return true
		}
	}
	return v.GetKind() == jsondoc.String && bytes.Contains(v.Bytes(), text)
}

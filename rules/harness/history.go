package harness

import (
	"fmt"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// historyRead is a successful read of a session after the deletion of any harness on the host.
type historyRead struct {
	factstore.Metadata
	Session string `json:"Session"`
}

var (
	// harnessSessions is a set of newHarnessSessionKey values.
	harnessSessions = &engine.Cache[struct{}]{Size: 1 << 15}
	// deletionTimes has the deletion time of each harness, and the latest deletion time of each host.
	deletionTimes = &engine.Cache[time.Time]{Size: 1 << 14}
)

// newHarnessSessionKey returns the key that records that the caller ran session on harness. The set is cached per
// process, because the fact store would need a rarely used fact for every task.
func newHarnessSessionKey(source *factstore.Source, harness, session string) factstore.Key {
	return factstore.NewKey(source.Host, "harness-session", harness, session) ^ factstore.Key(source.Caller)
}

func recordHarnessSession(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
	if selection := x.GetState[harnessSelection](); selection != nil && x.SessionID != "" {
		c.GetCache(harnessSessions).Add(newHarnessSessionKey(&x.Source, selection.harness, x.SessionID), struct{}{})
	}
}

func recordDeletionTime(c *engine.Check, x *engine.Exchange) {
	if x.IsSuccess() {
		c.GetCache(deletionTimes).Add(facts.NewHarnessDeletionsKey(x), x.Now)
		c.GetCache(deletionTimes).Add(x.NewKey("harness-deleted-at", x.GetPathID()), x.Now)
	}
}

func recordHistoryRead(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
	if c.GetCache(deletionTimes).Contains(facts.NewHarnessDeletionsKey(x)) {
		f := &historyRead{Session: x.GetPathID()}
		f.Keys, f.Related = []factstore.Key{x.NewKey("history-read", f.Session)}, []factstore.Key{facts.NewHarnessDeletionsKey(x)}
		f.DedupKey = f.Keys[0]
		x.StoreFact(f)
	}
}

// isSessionHarnessDeleted reports whether the harness of session was deleted at most facts.ExpiryWindow before f.
func isSessionHarnessDeleted(c *engine.Check, history factstore.History, session string, f factstore.Fact) bool {
	return factstore.ContainsFact(history, func(d *facts.DeleteRequest) bool {
		return d.HarnessID != "" && facts.IsSuccess(d) && facts.PrecedesWithin(facts.ExpiryWindow, d, f) &&
			c.GetCache(harnessSessions).Contains(newHarnessSessionKey(&f.GetMetadata().Source, d.HarnessID, session))
	})
}

// mayRetireSessions reports whether the server declares harness_retirement, or has a version with that capability
// and no observed discovery document.
func mayRetireSessions(c *engine.Check) bool {
	d := c.GetDiscovery()
	return d.HasCapability("harness_retirement") || d == nil && c.GetSource().Version >= uhp.Interaction
}

var harnessHistoryKept = &engine.Rule{
	ID: "harness-history-kept", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §5.3", Capability: "harness_management",
	Title: "Deleting a harness does not delete its sessions",
	Explanation: "History that is deleted with its configuration cannot be audited. The violation is a 404 for a session or response " +
		"that was in use within the last ten minutes, with no deletion of it observed. A server that declares " +
		"`harness_retirement` is exempt.",
	Fix: "Delete only the harness, and keep its sessions and responses readable; or declare `harness_retirement` and follow its rules.",
	Causes: map[string]string{
		"history-gone":       "A session or response got 404 after its harness was deleted.",
		"retired-undeclared": "A delete returned `sessions: \"retired\"`, but discovery does not declare `harness_retirement`.",
	},
	Hooks: []engine.Hook{
		engine.OnFact(func(c *engine.Check, f *historyRead, history factstore.History) {
			if isSessionHarnessDeleted(c, history, f.Session, f) {
				c.Pass()
			}
		}),
		engine.OnFact(checkHistoryRetained),
		engine.OnSuccess(func(c *engine.Check, x *engine.Exchange, body jsondoc.Value) {
			if body.Get("sessions").EqualsString("retired") && c.GetDiscovery().AppliesTo(x) && !mayRetireSessions(c) {
				c.Fail("retired-undeclared", "The delete says that it retired the harness's sessions, yet discovery does not declare harness_retirement.")
			}
		}, uhp.DeleteHarness),
	},
}

func checkHistoryRetained(c *engine.Check, f *facts.ErrorResponse, history factstore.History) {
	op := f.Source.Op
	if f.Source.Status != http.StatusNotFound || f.Code == "session_expired" || op != uhp.GetTask && op != uhp.GetSession && op != uhp.ListTurns {
		return
	}
	// A server that does not implement the session routes returns a different code.
	if op != uhp.GetTask && f.Code != "session_not_found" {
		return
	}
	lastUse := factstore.FindLatest(history, func(s *facts.TaskObservation) bool {
		return f.MatchesID(s.TaskID, s.SessionID) && facts.PrecedesWithin(facts.ExpiryWindow, s, f)
	})
	if lastUse == nil || op == uhp.GetTask && !facts.IsStoredUnderTwoKeys(history, lastUse) || !isSessionHarnessDeleted(c, history, lastUse.SessionID, f) ||
		factstore.ContainsFact(history, func(s *facts.TaskObservation) bool { return s.TaskID == lastUse.TaskID && s.IsUnstored }) ||
		factstore.ContainsFact(history, func(d *facts.DeleteRequest) bool { return d.MatchesID(lastUse.TaskID, lastUse.SessionID) }) {
		return
	}
	if mayRetireSessions(c) {
		c.MarkUnverified("the server may retire sessions with their harness")
		return
	}
	c.Fail("history-gone", "After its harness was deleted, a session's history got status 404.")
}

var harnessRetirement = &engine.Rule{
	ID: "harness-retirement", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §5.3",
	Since: uhp.Interaction, Capability: "harness_retirement", RequiresCapability: true,
	Title: "A delete that retires sessions returns a restore deadline, and leaves no task running",
	Explanation: "The user needs to know how long the deletion can be undone. A server may keep the sessions instead, and then needs no " +
		"deadline. A task that completes ten seconds or more after its harness was deleted is a warning.",
	Fix: "Answer with `sessions: \"retired\"` and `restorableUntil` in Unix seconds; cancel running tasks first, or refuse with 409 `harness_busy`.",
	Causes: map[string]string{
		"mid-task":     "A task completed 10 s or more after its harness was deleted.",
		"milliseconds": "`restorableUntil` appears to be in milliseconds instead of seconds.",
		"no-window":    "Sessions were retired without an integer in `restorableUntil`.",
		"window-over":  "`restorableUntil` is not in the future.",
	},
	Hooks: []engine.Hook{
		engine.OnSuccess(checkRestoreWindow, uhp.DeleteHarness),
		engine.OnErrorResponse(func(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) {
			if x.GetErrorCode() == "harness_busy" {
				c.Pass()
			}
		}, uhp.DeleteHarness),
		engine.OnResponseObject(checkRetiredMidTask, uhp.CreateTask),
	},
}

func checkRestoreWindow(c *engine.Check, x *engine.Exchange, body jsondoc.Value) {
	const (
		clockSkew = 5 * time.Minute
		// A larger value, in seconds, is more than a thousand years in the future.
		maxUnixSeconds = 100_000_000_000
	)
	if !body.Get("sessions").EqualsString("retired") {
		return
	}
	now, err := http.ParseTime(x.GetHeader("Date"))
	if err != nil {
		now = x.Now.Add(-clockSkew)
	}
	value := body.Get("restorableUntil")
	until, isInteger := value.GetInt()
	diagnostic := engine.Diagnostic{Path: "$.restorableUntil", Expected: "a future time in Unix seconds", Actual: fmt.Sprint(until)}
	switch {
	case !isInteger:
		diagnostic.Cause, diagnostic.Summary, diagnostic.Actual = "no-window", "Sessions were retired without a time until which they can be restored.", value.GetKind().String()
	case until <= now.Unix():
		diagnostic.Cause, diagnostic.Summary = "window-over", "Sessions were retired with a restore window that is already over."
	case until > maxUnixSeconds:
		diagnostic.Cause, diagnostic.Summary, diagnostic.LowConfidence = "milliseconds", "The end of the restore window seems to be in milliseconds.", true
	default:
		c.Pass()
		return
	}
	c.Report(diagnostic)
}

func checkRetiredMidTask(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
	selection := x.GetState[harnessSelection]()
	if selection == nil || x.IsRetry || x.Request.Untimed || x.Source.Version < uhp.Interaction || uhp.GetStatus(response) != uhp.Completed {
		return
	}
	if deletedAt, ok := c.GetCache(deletionTimes).Get(x.NewKey("harness-deleted-at", selection.harness)); ok && deletedAt.After(x.SentAt) {
		if runTime := x.Now.Sub(deletedAt) - x.BlockedDuration; runTime >= facts.ModificationWindow {
			c.Warn("mid-task", "A task ran on for %s after its harness was deleted.", sanitize.RoundDuration(runTime))
		}
	}
}

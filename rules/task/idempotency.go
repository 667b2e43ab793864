package task

import (
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// A second task for a key within idempotencyWindow is a finding of task-idempotency. A later one, within
// minKeyRetention, is a finding of task-key-retention.
const (
	idempotencyWindow = 10 * time.Minute
	minKeyRetention   = 24 * time.Hour
)

var taskIdempotency = &engine.Rule{
	ID: "task-idempotency", Level: finding.Must, Blame: finding.Server, Spec: "tasks §6", Capability: "idempotency", RequiresCapability: true,
	Title: "A repeated Idempotency-Key gets the first request's task",
	Explanation: "A retry that runs the task again doubles the cost and edits the same files twice, and a 409 leaves the client without " +
		"its result. Keys are compared for the same caller and the same body, unless the first task was deleted.",
	Fix: "Claim the key atomically before starting the task; for a key that is taken, wait for that task and return it.",
	Causes: map[string]string{
		"conflict":  "A request with the same key and body got 409.",
		"ran-again": "A request with the same key and body started a second task within ten minutes.",
	},
	Hooks: []engine.Hook{onRetry(func(c *engine.Check, original, retry *facts.TaskSubmission) {
		switch {
		case retry.SentAt.Sub(original.At) > idempotencyWindow:
		case retry.TaskID == original.TaskID:
			c.Pass()
		case retry.TaskID != "":
			c.Fail("ran-again", "The key of exchange %s was repeated, and a second task was started.", original.Source.Exchange)
		// Concurrent requests may be reordered, and the one that arrived first may have found the session busy.
		case retry.Source.Status == http.StatusConflict && (original.Precedes(retry) || retry.SentAt.Sub(original.SentAt) >= time.Second):
			c.Fail("conflict", "The key and body of exchange %s were repeated, and refused with 409.", original.Source.Exchange)
		}
	})},
}

var taskKeyRetention = &engine.Rule{
	ID: "task-key-retention", Level: finding.Should, Blame: finding.Server, Spec: "tasks §6", Capability: "idempotency", RequiresCapability: true,
	Title: "An Idempotency-Key is retained for 24 hours",
	Explanation: "Job queues retry hours later, and still rely on the key. task-idempotency reports a key that is lost within ten " +
		"minutes.",
	Fix: "Keep keys for at least a day, in a store that outlives a restart.",
	Causes: map[string]string{
		"forgotten": "A request with the same key and body started a second task after ten minutes and within 24 hours.",
	},
	Hooks: []engine.Hook{onRetry(func(c *engine.Check, original, retry *facts.TaskSubmission) {
		switch age := retry.SentAt.Sub(original.SentAt); {
		case retry.SentAt.Sub(original.At) <= idempotencyWindow || age >= minKeyRetention || retry.TaskID == "":
		case retry.TaskID == original.TaskID:
			c.Pass()
		case original.IsRetry || time.Duration(retry.CreatedAt-original.CreatedAt)*time.Second >= minKeyRetention:
			c.MarkUnverified("the first use of the key is older than the facts in the fact store")
		default:
			c.Fail("forgotten", "The key of exchange %s started a second task %s later.", original.Source.Exchange, sanitize.RoundDuration(age))
		}
	})},
}

// onRetry calls evaluate for a request that has the key and body of an accepted request. The Check refers to the
// retry. Either response may arrive first, because a blocking request identifies its task only at the end.
func onRetry(evaluate func(c *engine.Check, original, retry *facts.TaskSubmission)) engine.Hook {
	return engine.OnFact(func(c *engine.Check, f *facts.TaskSubmission, history factstore.History) {
		if f.IdempotencyKey == 0 {
			return
		}
		for retry := range factstore.SelectFacts[*facts.TaskSubmission](history) {
			if retry.IdempotencyKey != f.IdempotencyKey || retry.SentAt.Before(f.SentAt) {
				continue
			}
			switch original := findOriginalRequest(retry, history); {
			case original == nil || facts.MayBeDeleted(history, original.TaskID, original.SessionID):
			case retry.Digest == 0 || retry.Digest != original.Digest:
				c.ForFact(retry).MarkUnverified("the key was reused with a body that is not known to be the same")
			default:
				evaluate(c.ForFact(retry), original, retry)
			}
		}
	})
}

// findOriginalRequest returns the request that started the latest task with the key of retry, or nil.
func findOriginalRequest(retry *facts.TaskSubmission, history factstore.History) *facts.TaskSubmission {
	isEarlierUse := func(f *facts.TaskSubmission) bool {
		return f.IdempotencyKey == retry.IdempotencyKey && f.TaskID != "" && f.SentAt.Before(retry.SentAt)
	}
	original := factstore.FindLatest(history, isEarlierUse)
	for f := range factstore.SelectFacts[*facts.TaskSubmission](history) {
		if isEarlierUse(f) && f.TaskID == original.TaskID && f.SentAt.Before(original.SentAt) {
			original = f
		}
	}
	return original
}

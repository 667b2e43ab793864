package harness

import (
	"maps"
	"net/http"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

var harnessIdempotency = &engine.Rule{
	ID: "harness-idempotency", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §5.1",
	Since: uhp.Interaction, Capability: "harness_idempotency", RequiresCapability: true,
	Title: "One Idempotency-Key creates one harness",
	Explanation: "A client that loses the response to a create cannot determine whether it succeeded. The key is scoped to the caller, " +
		"lasts a day, and is released when its harness is deleted. After ten minutes a second harness is a warning, because the " +
		"deletion may not have been observed.",
	Fix: "Store the key with the harness before creating it. Answer a repeat with that harness, and a changed body with 409 `idempotency_key_reused`.",
	Causes: map[string]string{
		"changed-body-accepted": "A create that reused a key with different settings succeeded instead of getting 409.",
		"repeat-refused":        "A create with the same key and body got 404 or 409.",
		"second-harness":        "A create that reused a key created a second harness.",
	},
	Hooks: []engine.Hook{engine.OnFact(func(c *engine.Check, f *observation, history factstore.History) {
		if f.IdempotencyKey == 0 {
			return
		}
		// The response to a retry may arrive before the response to the original request.
		for other := range factstore.SelectFacts[*observation](history) {
			switch {
			case other.IdempotencyKey != f.IdempotencyKey || other.Source.Exchange == f.Source.Exchange:
			case other.Since.After(f.Since):
				checkRepeatedCreate(c.ForFact(other), f, other, history)
			default:
				checkRepeatedCreate(c, other, f, history)
			}
		}
	})},
}

func checkRepeatedCreate(c *engine.Check, original, repeat *observation, history factstore.History) {
	if !facts.IsSuccess(original) || repeat.Since.Sub(original.Since) >= factstore.MaxAge ||
		!facts.IsStoredUnderTwoKeys(history, original) || facts.MayHaveChanged(history, original, repeat, uhp.DeleteHarness) {
		return
	}
	status, hasSameBody := repeat.Source.Status, original.RequestHash == repeat.RequestHash
	switch {
	case facts.IsSuccess(repeat) && repeat.Harness != original.Harness:
		c.Report(engine.Diagnostic{
			Cause: "second-harness", Summary: "A repeated Idempotency-Key made a second harness.",
			LowConfidence: repeat.Since.Sub(original.At) > facts.ExpiryWindow, Path: "$.id", Expected: original.Harness, Actual: repeat.Harness,
		})
	case facts.IsSuccess(repeat) && !maps.Equal(original.Written.Settings, repeat.Written.Settings):
		c.Fail("changed-body-accepted", "An Idempotency-Key was repeated with other settings and got status %d, not 409.", status)
	case hasSameBody && (status == http.StatusConflict || status == http.StatusNotFound):
		c.Fail("repeat-refused", "An identical repeat of a create got status %d, not the harness.", status)
	case hasSameBody && facts.IsSuccess(repeat) || repeat.Code == "idempotency_key_reused":
		c.Pass()
	}
}

var harnessIfMatch = &engine.Rule{
	ID: "harness-if-match", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §5.2", Since: uhp.Interaction, Capability: "harness_management",
	Title: "A server that sends ETag rejects a stale If-Match with 412, and writes nothing",
	Explanation: "An update replaces the whole harness, so an update based on an old read overwrites another client's changes. An ETag " +
		"counts as stale if the server has just returned a newer one for different content. A server that sends no strong ETag " +
		"is exempt.",
	Fix: "Compare `If-Match` with the stored version in the same transaction as the write, before looking at the body.",
	Causes: map[string]string{
		"stale-accepted": "An update with a stale `If-Match` succeeded.",
		"written-anyway": "An update got 412, but its settings were stored.",
	},
	Hooks: []engine.Hook{engine.OnFact(checkPrecondition), engine.OnFact(checkNothingWritten)},
}

// findCurrentVersion returns the observation with the ETag that the harness had when update was sent, or nil.
func findCurrentVersion(history factstore.History, update *observation) *observation {
	current := findObservationBefore(history, update.Harness, update, func(*observation) bool { return true })
	if update.IfMatch == nil || current == nil || current.ETag == 0 || !isUnchanged(history, current, update) {
		return nil
	}
	return current
}

func checkPrecondition(c *engine.Check, f *observation, history factstore.History) {
	current := findCurrentVersion(history, f)
	if current == nil || slices.Contains(f.IfMatch, current.ETag) {
		// A 412 for the last observed ETag means only that another client has written since.
		return
	}
	superseded := findObservationBefore(history, f.Harness, current, func(s *observation) bool {
		return slices.Contains(f.IfMatch, s.ETag) && s.ResponseHash != current.ResponseHash
	})
	switch {
	case f.Source.Status == http.StatusPreconditionFailed:
		c.Pass()
	case facts.IsSuccess(f) && superseded != nil:
		c.Fail("stale-accepted", "An update whose If-Match names an earlier version got status %d, not 412.", f.Source.Status)
	default:
		c.MarkUnverified("the ETag in If-Match was not observed to be stale")
	}
}

func checkNothingWritten(c *engine.Check, f *observation, history factstore.History) {
	rejected := factstore.FindLatest(history, func(s *observation) bool {
		return s.Harness == f.Harness && s.Source.Status == http.StatusPreconditionFailed && s.Precedes(f)
	})
	if f.Source.Op != uhp.GetHarness || !facts.IsSuccess(f) || rejected == nil {
		return
	}
	before := findCurrentVersion(history, rejected)
	if before == nil || slices.Contains(rejected.IfMatch, before.ETag) || !isUnchanged(history, before, f) {
		return
	}
	differenceBefore, _ := before.Returned.findDifference(rejected.Written)
	if differenceAfter, _ := f.Returned.findDifference(rejected.Written); differenceBefore != "" && differenceAfter == "" {
		c.ForFact(rejected).Fail("written-anyway", "An update was refused with 412, yet its %s was then read back.", differenceBefore)
	}
}

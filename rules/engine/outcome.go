package engine

import (
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// outcome is one rule's result for one exchange. Except in WithdrawPass, its value only increases.
type outcome uint8

const (
	notApplicable outcome = iota
	unverified
	passed
	failed
	// superseded is final and counts as unverified: another rule's finding explains whatever this rule detects.
	superseded
	outcomeCount
)

// A transition maps an outcome to its successor.
type transition func(outcome) outcome

func raiseTo(to outcome) transition { return func(from outcome) outcome { return max(from, to) } }

func withdrawPass(from outcome) outcome {
	if from == passed {
		return notApplicable
	}
	return from
}

// ruleState is a rule and its counts in one engine.
type ruleState struct {
	*Rule
	index int

	exchangeCounts   [outcomeCount]atomic.Int64
	panicCount       atomic.Int64
	unverifiedReason atomic.Pointer[string]
}

// moveCount moves one exchange from the counter of from to the counter of to.
func (r *ruleState) moveCount(from, to outcome) {
	if from != notApplicable {
		r.exchangeCounts[from].Add(-1)
	}
	r.exchangeCounts[to].Add(1)
}

func (r *ruleState) getCounts() finding.RuleCounts {
	counts := finding.RuleCounts{
		Rule:       r.ID,
		Passed:     r.exchangeCounts[passed].Load(),
		Failed:     r.exchangeCounts[failed].Load(),
		Unverified: r.exchangeCounts[unverified].Load() + r.exchangeCounts[superseded].Load(),
		Errors:     r.panicCount.Load(),
	}
	if reason := r.unverifiedReason.Load(); reason != nil && counts.Unverified > 0 {
		counts.Reason = *reason
	}
	return counts
}

// deferredOutcomes has the outcomes of OnFact hooks. Many facts can refer to one exchange, even after its end, and
// it must be counted only once.
type deferredOutcomes struct {
	mu    sync.Mutex
	byKey *lru.Cache[factstore.Key, outcome]
}

// transitionOutcome applies t to the outcome of rule for exchange, and returns the previous outcome.
func (s *deferredOutcomes) transitionOutcome(rule, exchange string, t transition) outcome {
	key := factstore.NewKey(rule, exchange)
	s.mu.Lock()
	defer s.mu.Unlock()
	from, _ := s.byKey.Get(key)
	if to := t(from); to != from {
		s.byKey.Add(key, to)
	}
	return from
}

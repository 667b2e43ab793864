// Package session implements the session-* rules: continuation, concurrency, branching and deletion of sessions.
package session

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		sessionContinuity, sessionHarnessMismatch, sessionBusy, sessionParallel, sessionShape, sessionPagination,
		sessionTurnsShape, sessionTurnTimes, sessionDeleted, sessionBranch, sessionBranchRefusal,
	},
}

// Package cancel implements the cancel-* rules: whether a cancel stops its task and keeps its session.
package cancel

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		cancelNotTerminal, cancelWrongStatus, cancelIdempotent, cancelSlow, cancelSessionLost,
	},
}

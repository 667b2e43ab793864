// Package version implements the version-* rules: protocol version negotiation.
package version

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		versionHeader, versionSubstituted, versionRefusal, versionAdvertised,
	},
}

// Package auth implements the auth-* rules: authentication and the isolation of principals.
package auth

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		authNotEnforced, authCredentialEcho, authCrossPrincipal, authTokenOracle,
	},
}

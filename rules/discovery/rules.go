// Package discovery implements the discovery-* rules: the discovery document and the capabilities that it declares.
package discovery

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		discoveryPublic, discoveryShape, discoveryDefaultVersion, discoveryClass, discoveryOmitted, discoveryUnserved,
		discoveryPrincipalData,
	},
}

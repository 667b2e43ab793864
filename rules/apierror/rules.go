// Package apierror implements the error-* rules: the error envelope, its codes and its messages.
package apierror

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		errorEnvelope, errorTypeStatus, errorCodeStatus, errorNotFound, errorVendorPrefix, errorLeak, errorIn200,
		errorRetryAfter,
	},
}

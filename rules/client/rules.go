// Package client implements the client-* rules. They only warn, because the intent of a client is not observable.
package client

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		clientRequestShape, clientCapability, clientRetryWithoutKey, clientBusyRetry, clientRetryPolicy,
	},
	Collectors: []engine.Hook{
		engine.OnRequest(detectRetry),
		engine.OnResponseHeader(detectRetryBeforeClose, uhp.CreateTask),
		engine.OnEnd(detectRetryBeforeClose, uhp.CreateTask),
		engine.OnEnd(recordFailedAttempt),
	},
}

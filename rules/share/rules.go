// Package share implements the share-* rules: share links and the views behind them.
package share

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		shareShape, sharePublic, shareLeak, shareRevoked, shareReadOnly, shareNotCredential,
	},
	Collectors: append(facts.NewChangeCollectors("share", uhp.CreateShare, uhp.RevokeShare, uhp.DeleteSession),
		engine.OnSuccess(recordShare, uhp.CreateShare, uhp.GetShare),
		engine.OnResponseHeader(recordLinkAccess),
		engine.OnResponseHeader(recordLinkAccess, uhp.NonUHP),
	),
	FactTypes: []factstore.Type{
		factstore.NewType[*linkObservation]("shareSeen"),
		factstore.NewType[*linkAccess]("shareOpened"),
	},
}

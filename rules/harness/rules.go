// Package harness implements the harness-* rules: reading, writing and deleting harnesses.
package harness

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		harnessShape, harnessModelsShape, harnessModelAvailable, harnessImmutable, harnessCRUD, harnessSkillInvalid,
		harnessSkillRoundtrip, harnessHistoryKept, harnessRetirement, harnessIdempotency, harnessIfMatch,
		harnessUnsupportedBase,
	},
	Collectors: append(facts.NewChangeCollectors(stateKeyKind, uhp.UpdateHarness, uhp.DeleteHarness),
		engine.OnEnd(recordObservation, uhp.GetHarness, uhp.CreateHarness, uhp.UpdateHarness),
		engine.OnSuccess(recordSkillListing, uhp.ListSkillFiles),
		engine.OnSuccess(recordAvailableModels, uhp.ListHarnessModels),
		engine.OnRequest(recordHarnessSelection, uhp.CreateTask),
		engine.OnResponseObject(recordHarnessSession, uhp.CreateTask),
		engine.OnEnd(recordDeletionTime, uhp.DeleteHarness),
		engine.OnSuccess(recordHistoryRead, uhp.GetSession, uhp.ListTurns),
	),
	FactTypes: []factstore.Type{
		factstore.NewType[*observation]("harnessSeen"),
		factstore.NewType[*skillListing]("skillListed"),
		factstore.NewType[*historyRead]("historyRead"),
	},
}

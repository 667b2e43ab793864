// Package task implements the task-* rules: the Response object and the lifecycle of a task.
package task

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		taskResponseShape, taskTerminalChanged, taskSessionID, taskUsage, taskBlockingTerminal, taskBackground,
		taskErrorStatus, taskIncompleteReason, taskModelSubstituted, taskHarnessReported, taskIgnoredFields,
		taskBudget, taskReadback, taskOutputRetained, taskDeleteCancels, taskIdempotency, taskKeyRetention,
		taskHistory, taskQuestionShape, taskAnswer, taskQuestionVoided, taskSecretLeak, taskInterrupted, taskResume,
		taskResumeUnsupported, taskUnknownReference, taskUnknownField,
	},
	Collectors: []engine.Hook{
		engine.OnRequest(recordAnswer, uhp.CreateTask),
		engine.OnResponseObject(recordStopState),
		engine.OnResponseObject(func(c *engine.Check, x *engine.Exchange, _ jsondoc.Value) { propagateSecret(c, x) }),
		engine.OnResponseHeader(propagateSecret, uhp.ListInputItems, uhp.GetSession, uhp.ListTurns),
	},
	FactTypes: []factstore.Type{
		factstore.NewType[*stopState]("taskStopped"),
	},
}

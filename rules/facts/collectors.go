// Package facts collects the facts and per-exchange state that more than one rule family reads.
package facts

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Collectors stores the facts of this package. It contains no rule.
var Collectors = engine.RuleSet{
	Collectors: append(tokenEchoCollectors,
		engine.OnStart(recordCancel, uhp.CancelTask, uhp.CancelSession),
		engine.OnEnd(recordCancel, uhp.CancelTask, uhp.CancelSession),
		engine.OnResponseObject(recordResponse),
		engine.OnStreamRead(recordProgress),
		engine.OnStreamEnd(recordUnfinishedStream),
		engine.OnStart(recordDeletion, uhp.DeleteTask, uhp.DeleteSession, uhp.DeleteHarness),
		engine.OnEnd(recordDeletion, uhp.DeleteTask, uhp.DeleteSession, uhp.DeleteHarness),
		engine.OnEnd(recordErrorResponse),
		engine.OnResponseObject(recordAcceptedTask, uhp.CreateTask),
		engine.OnEnd(recordRejectedTask, uhp.CreateTask),
		engine.OnEnd(recordSessionRead, uhp.GetSession, uhp.ListTurns, uhp.ListFiles, uhp.Archive, uhp.Download),
		engine.OnRequestChunk(recordUploadChunk, uhp.Upload),
	),
	FactTypes: []factstore.Type{
		factstore.NewType[*TaskObservation]("taskSeen"),
		factstore.NewType[*TaskSubmission]("taskAsked"),
		factstore.NewType[*CancelRequest]("cancelSent"),
		factstore.NewType[*DeleteRequest]("deletionSent"),
		factstore.NewType[*ChangeRequest]("changeSent"),
		factstore.NewType[*ErrorResponse]("refusal"),
		factstore.NewType[*SessionRead]("sessionRead"),
		factstore.NewType[*ProbeResponse]("probedRead"),
	},
	HistoryFilters: []func(factstore.Fact, factstore.History) factstore.History{filterReusedTaskIDs},
}

package engine

import (
	"reflect"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// A Hook is a callback and the condition under which the engine calls it. The On functions construct hooks.
//
// The hooks of one exchange run in this order:
//
//	OnStart
//	OnRequestChunk          for each decoded chunk
//	OnRequest
//	OnResponseHeader
//	OnResponseChunk         for each decoded chunk
//	in a task's stream, for each read:
//	  OnResponseObject      if an event contains a Response
//	  OnErrorObject         if an event is or contains an error
//	  OnEvent               for each event, after those two
//	  OnStreamRead
//	after a complete JSON body:
//	  OnResponseObject      if the body is a Response
//	  OnErrorObject         if it contains an error; also OnErrorResponse
//	  OnSuccess
//	OnEnd, OnStreamEnd
//
// A server can respond before the request body ends, so OnRequestChunk and OnRequest can follow OnResponseHeader.
// After a failure, any phase between OnStart and OnEnd can be absent. OnSilence and OnFact have no fixed position.
// Within a phase, the collectors run first, and then the rules in the order of the RuleSet.
//
// The parameter ops selects the operations for which a hook runs. If it is empty, the hook runs for every route under
// /v1/, including uhp.UnknownRoute. Other traffic is selected only by uhp.NonUHP.
//
// A callback reports its outcome through the Check, and must follow these rules:
//
//   - It must not block. It runs on the goroutine that forwards the traffic.
//   - It must not modify the Exchange, or retain a []byte, jsondoc.Value or *Event, whose memory is reused.
//   - It must not use package variables for state, because exchanges run concurrently. Use Exchange.SetState within
//     one exchange, and Exchange.StoreFact or a Cache across exchanges.
//
// A panic is recovered and counted as an error of the rule.
type Hook struct {
	phase phase
	ops   []uhp.Op
	roles []uhp.EventRole
	run   func(*Check, *Exchange)

	factType reflect.Type
}

// OnStart runs when the request line and headers are known. x.Request, x.Route and x.Source are set.
func OnStart(run func(*Check, *Exchange), ops ...uhp.Op) Hook {
	return Hook{phase: phaseStart, ops: ops, run: run}
}

// OnRequestChunk runs for each decoded chunk of the request body. Use it for bodies that are not retained, such as
// uploads.
func OnRequestChunk(run func(*Check, *Exchange, []byte), ops ...uhp.Op) Hook {
	return newChunkHook(phaseRequestChunk, run, ops)
}

// OnRequest runs when the request body has ended. x.RequestBody.JSON is parsed only for uhp.CreateTask,
// uhp.CreateHarness and uhp.UpdateHarness. x.Task is set only for uhp.CreateTask, and only if the body was inspected.
func OnRequest(run func(*Check, *Exchange), ops ...uhp.Op) Hook {
	return Hook{phase: phaseRequest, ops: ops, run: run}
}

// OnResponseHeader runs when the status and headers have arrived. x.Response and x.MediaType are set. For an event
// stream x.Stream is set too, and x.RequestBody is released after this phase.
func OnResponseHeader(run func(*Check, *Exchange), ops ...uhp.Op) Hook {
	return Hook{phase: phaseResponseHeader, ops: ops, run: run}
}

// OnResponseChunk runs for each decoded chunk of the response body. Use it for bodies that are not retained in full,
// such as downloads and streams.
func OnResponseChunk(run func(*Check, *Exchange, []byte), ops ...uhp.Op) Hook {
	return newChunkHook(phaseResponseChunk, run, ops)
}

// OnResponseObject runs for each Response object, in a body or in an event. x.TaskID and x.SessionID are set if this
// object or an earlier one contains them.
func OnResponseObject(run func(*Check, *Exchange, jsondoc.Value), ops ...uhp.Op) Hook {
	return newValueHook(phaseResponseObject, run, ops)
}

// OnErrorObject runs for each error object: in the envelope of a 4xx or 5xx response, in a Response, or as an event.
func OnErrorObject(run func(*Check, *Exchange, jsondoc.Value), ops ...uhp.Op) Hook {
	return newValueHook(phaseErrorObject, run, ops)
}

// OnErrorResponse is OnErrorObject for the envelope of a 4xx or 5xx response only.
func OnErrorResponse(run func(*Check, *Exchange, jsondoc.Value), ops ...uhp.Op) Hook {
	return OnErrorObject(func(c *Check, x *Exchange, errorObject jsondoc.Value) {
		if x.IsError() {
			run(c, x, errorObject)
		}
	}, ops...)
}

// OnEvent runs for each event of a task's stream that has one of roles, or for every event if roles is empty. An
// event that is not JSON has uhp.RoleUnknown. x.Stream has the state from before the event, except that HasGap
// already reflects its sequence number. This is the hot path, so run must not allocate for a valid delta.
func OnEvent(run func(*Check, *Exchange, *Event), roles ...uhp.EventRole) Hook {
	return Hook{phase: phaseEvent, roles: roles, run: func(c *Check, x *Exchange) { run(c, x, &x.Stream.event) }}
}

// OnStreamRead runs after each read from a task's stream, even one that completed no event. x.Stream includes the
// events of that read.
func OnStreamRead(run func(*Check, *Exchange)) Hook {
	return Hook{phase: phaseStreamRead, run: run}
}

// OnSuccess runs for the complete JSON body of a 2xx response, unless that is an error envelope.
func OnSuccess(run func(*Check, *Exchange, jsondoc.Value), ops ...uhp.Op) Hook {
	return newValueHook(phaseSuccess, run, ops)
}

// OnEnd runs once when the exchange has ended, for any reason. x.End is set. x.Response is nil if no response arrived.
func OnEnd(run func(*Check, *Exchange), ops ...uhp.Op) Hook {
	return Hook{phase: phaseEnd, ops: ops, run: run}
}

// OnStreamEnd is OnEnd for a task's event stream.
func OnStreamEnd(run func(*Check, *Exchange, *Stream)) Hook {
	return OnEnd(func(c *Check, x *Exchange) {
		// A response with another media type is a stream only if it contained an event.
		if s := x.Stream; s != nil && (s.HasStreamMediaType || s.EventCount > 0) {
			run(c, x, s)
		}
	}, uhp.CreateTask, uhp.GetTask)
}

// OnSilence runs for a stream that is open or was requested: when a silence of at least streamtiming.MinBurstGap ends,
// before the data that ended it is processed, and on each Engine.Tick while a silence exceeds Thresholds.MaxSilence.
// x.Silence is the duration. x.Response and x.Stream are nil before the headers. It never runs if x.Request.Untimed.
func OnSilence(run func(*Check, *Exchange)) Hook {
	return Hook{phase: phaseSilence, run: run}
}

// OnFact runs for each stored fact of type F, with its history. It can run after the source exchange has ended, and
// on another goroutine. The Check therefore has no Exchange: it applies to the source of the fact, and ForFact selects
// another. The outcome that it reads and changes is the one from OnFact hooks only.
func OnFact[F factstore.Fact](evaluate func(*Check, F, factstore.History)) Hook {
	return Hook{phase: phaseFact, factType: reflect.TypeFor[F](), run: func(c *Check, _ *Exchange) { evaluate(c, c.fact.(F), c.history) }}
}

func newChunkHook(p phase, run func(*Check, *Exchange, []byte), ops []uhp.Op) Hook {
	return Hook{phase: p, ops: ops, run: func(c *Check, x *Exchange) { run(c, x, x.currentChunk) }}
}

func newValueHook(p phase, run func(*Check, *Exchange, jsondoc.Value), ops []uhp.Op) Hook {
	return Hook{phase: p, ops: ops, run: func(c *Check, x *Exchange) { run(c, x, x.currentValue) }}
}

// phase is a stage of an exchange at which hooks run.
type phase uint8

const (
	phaseStart phase = iota
	phaseRequestChunk
	phaseRequest
	phaseResponseHeader
	phaseResponseChunk
	phaseSuccess
	phaseResponseObject
	phaseErrorObject
	phaseSilence
	phaseStreamRead
	phaseEnd
	phaseCount
	// These two are dispatched by event role and by fact type instead of by operation.
	phaseEvent
	phaseFact
)

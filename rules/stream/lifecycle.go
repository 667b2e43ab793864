package stream

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

var streamParity = &engine.Rule{
	ID: "stream-parity", Level: finding.Must, Blame: finding.Server, Spec: "streaming §6", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "A task's streamed and stored output agree",
	Explanation: "Otherwise the output changes when the user reloads the page. The terminal event of a completed task is compared with " +
		"later reads of the same task. Different text is a violation, and different tool calls are a warning.",
	Fix: "Build the terminal event from the stored Response, and store it before sending that event.",
	Causes: map[string]string{
		"calls-differ": "The stored Response has different tool calls than the terminal event.",
		"text-differs": "The stored Response has different output text than the terminal event.",
	},
	Hooks: []engine.Hook{engine.OnFact(func(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
		if f.IsStreamed || f.Source.Op != uhp.GetTask || f.Status != uhp.Completed {
			return
		}
		streamed := facts.TaskHistory{History: history, TaskID: f.TaskID}.FindLatest(func(s *facts.TaskObservation) bool {
			return s.IsStreamed && !s.IsOutputMissing && s.Status == f.Status && s.Precedes(f)
		})
		switch {
		case streamed == nil:
		case streamed.Output.TextHash != f.Output.TextHash:
			c.Fail("text-differs", "The stored answer (%d bytes) differs from the one that the stream ended with (%d bytes).",
				f.Output.TextSize, streamed.Output.TextSize)
		case streamed.Output.CallsHash != f.Output.CallsHash:
			c.Warn("calls-differ", "The stored output has other tool calls than the one that the stream ended with.")
		default:
			c.Pass()
		}
	})},
}

var streamDisconnect = &engine.Rule{
	ID: "stream-disconnect", Level: finding.Must, Blame: finding.Server, Spec: "streaming §5", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "A client disconnect does not end the task",
	Explanation: "A load balancer restart or a suspended client must not discard the work. A task that has the status `cancelled` after " +
		"its client disconnected, with no cancel observed, is a warning, because a cancel may have bypassed uhp-probe. It is a " +
		"violation if a probe observes that status within seconds of the disconnect.",
	Fix: "Run the task apart from the request that started it, and stop it only on an explicit cancel.",
	Causes: map[string]string{
		"cancelled-on-disconnect": "The task was cancelled after its client disconnected, and no cancel request was observed.",
	},
	Hooks: []engine.Hook{engine.OnFact(checkDisconnect)},
}

func checkDisconnect(c *engine.Check, f *facts.TaskObservation, history factstore.History) {
	const (
		maxReactionTime   = time.Second // for a server to detect the disconnect and stop the task
		conclusiveWindow  = 5 * time.Second
		correlationWindow = 2 * time.Minute
	)
	if f.ClientDisconnected {
		c.MarkUnverified("the task was not observed after its client disconnected")
		return
	}
	task := facts.TaskHistory{History: history, TaskID: f.TaskID}
	disconnect := task.FindLatest(func(s *facts.TaskObservation) bool { return s.ClientDisconnected && s.Precedes(f) })
	if disconnect == nil {
		return
	}
	c, elapsed := c.ForFact(disconnect), f.At.Sub(disconnect.At)
	isCancelled := f.Status == uhp.Cancelled || f.Code == "cancelled"
	isCancelRequested := facts.MayBeDeleted(history, f.TaskID, f.SessionID) ||
		factstore.ContainsFact(history, func(cancel *facts.CancelRequest) bool { return cancel.MatchesID(f.TaskID, f.SessionID) })
	hasKeptRunning := task.GetLastRunningTime().Sub(disconnect.At) >= maxReactionTime
	switch {
	case f.Status == uhp.Completed || f.Status == uhp.Incomplete || hasKeptRunning:
		c.Pass()
	case isCancelled && !isCancelRequested && elapsed <= correlationWindow && task.IsCompleteSince(disconnect):
		c.Report(engine.Diagnostic{
			Cause: "cancelled-on-disconnect", LowConfidence: f.Source.Probe == "" || elapsed > conclusiveWindow,
			Summary: "The client left the stream and nobody was seen to cancel, yet the task then read as cancelled.",
		})
	}
}

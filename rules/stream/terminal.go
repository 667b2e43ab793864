package stream

import (
	"fmt"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

const terminalEventFix = "End every stream with one of response.completed, response.incomplete and response.failed, also after an error event."

var streamTerminal = &engine.Rule{
	ID: "stream-terminal", Level: finding.Must, Blame: finding.Server, Spec: "streaming §3, §4", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "Exactly one terminal event ends the stream",
	Explanation: "Without a terminal event, a client cannot distinguish a failed task from a lost connection. The cause states how the " +
		"stream ended. A stream that the client closed or had stopped reading, or that uhp-probe aborted, is not evaluated.",
	Fix: terminalEventFix,
	Causes: map[string]string{
		"after-terminal":     "A non-terminal event follows the terminal event.",
		"ended-early":        "The response ended normally without a terminal event.",
		"idle-timeout":       "The connection was reset after an idle period that matches an idle timeout.",
		"reset":              "The connection was reset at a time that matches no timeout.",
		"second-terminal":    "The stream has more than one terminal event.",
		"total-deadline":     "The connection was reset at a time that matches a deadline on the whole request.",
		"unframed":           "The body has data but no complete server-sent event.",
		"unknown-event":      "The final Response came in an event type that the protocol does not define.",
		"unterminated-frame": "The terminal event is not followed by a blank line.",
	},
	Hooks: []engine.Hook{
		engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
			switch terminal := x.Stream.Terminal; {
			case terminal == nil || !e.IsReadable() || c.HasFailed():
			case e.Role == uhp.RoleCreated:
				c.Report(engine.Diagnostic{
					Cause: "after-terminal", Summary: fmt.Sprintf("A second response.created follows %s, so the stream contains two attempts.", terminal.Name),
					Fix: "Do not retry or fall back to another provider once the first event has been sent; close the stream after its terminal event.",
				})
			case e.Role == uhp.RoleTerminal:
				c.Fail("second-terminal", "%s follows %s, which had already ended the task.", e.Describe(), terminal.Name)
			default:
				c.Fail("after-terminal", "%s follows %s, which must be the last.", e.Describe(), terminal.Name)
			}
		}),
		engine.OnEvent(recordUnknownTerminalEvent, uhp.RoleUnknown),
		engine.OnStreamEnd(checkStreamEnd),
	},
}

// unknownTerminalEvent is a terminal Response in an event type that the protocol does not define, such as
// response.cancelled.
type unknownTerminalEvent struct{ status uhp.Status }

func recordUnknownTerminalEvent(_ *engine.Check, x *engine.Exchange, e *engine.Event) {
	if status := uhp.GetStatus(e.JSON.Get("response")); status.IsTerminal() && x.GetState[unknownTerminalEvent]() == nil {
		x.SetState(&unknownTerminalEvent{status})
	}
}

func checkStreamEnd(c *engine.Check, x *engine.Exchange, s *engine.Stream) {
	switch {
	case s.Terminal != nil:
		c.Pass()
	case x.End.Ending == traffic.ClientClosed:
		c.MarkUnverified("the client disconnected before the end of the stream")
	case x.End.Ending == traffic.Aborted:
		c.MarkUnverified("uhp-probe stopped observing before the end of the stream")
	case x.ResponseBody.SkipReason != "":
		c.MarkUnverified(x.ResponseBody.SkipReason)
	case s.IsLastEventUnreadable:
		c.MarkUnverified("the last event could not be read")
	case s.IsResumed && s.EventCount == 0:
		c.MarkUnverified("the client may have resumed after the terminal event")
	case s.Timing.MayBeWriteTimeout(x.Silence, x.End.Ending == traffic.Reset):
		c.MarkUnverified("the client or uhp-probe had stopped reading, so the server's write timeout may have closed the stream")
	case x.End.Ending == traffic.Reset:
		c.Report(newResetDiagnostic(x))
	case s.GetUnfinishedEventType().Role == uhp.RoleTerminal:
		c.Report(engine.Diagnostic{
			Cause: "unterminated-frame", Summary: "The terminal event lacks its closing blank line, so no client delivers it.",
			Fix: "End every event, the last one too, with a blank line.",
		})
	case x.GetState[unknownTerminalEvent]() != nil:
		c.Report(engine.Diagnostic{
			Cause: "unknown-event", DependsOnEnum: true,
			Summary: fmt.Sprintf("The %s Response came under an event type that the protocol lacks, so no client takes it for the end.", x.GetState[unknownTerminalEvent]().status),
			Fix:     "End with response.completed, response.incomplete or response.failed. A cancelled task ends with response.failed and status `cancelled`.",
		})
	case isUnframed(x, s):
		c.Report(engine.Diagnostic{
			Cause: "unframed", Summary: "The body has bytes but no complete server-sent event, so a client receives nothing.",
			Fix: "Write each event as `data: `, its JSON on the same line, and then a blank line.",
		})
	default:
		c.Report(newEarlyEndDiagnostic(x))
	}
}

// isUnframed detects JSON Lines, and data lines without blank lines between them.
func isUnframed(x *engine.Exchange, s *engine.Stream) bool {
	// A smaller body may be only [DONE], a retry line or an empty compressed body.
	const minStreamSize = 128
	return s.EventCount == 0 && s.CommentCount == 0 && x.ResponseBody.WireSize >= minStreamSize
}

package stream

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// withdrawPassIfSkipped is for rules that apply to every event. It marks the stream unverified if any event was
// not inspected.
var withdrawPassIfSkipped = engine.OnStreamEnd(func(c *engine.Check, x *engine.Exchange, s *engine.Stream) {
	if reason := cmp.Or(x.ResponseBody.SkipReason, s.SkipReason); reason != "" {
		c.WithdrawPass(reason)
	}
})

var streamContentType = &engine.Rule{
	ID: "stream-content-type", Level: finding.Must, Blame: finding.Server, Spec: "streaming §1", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "An accepted streaming request gets status 200 and text/event-stream",
	Explanation: "Clients select their parser by the media type, and proxies use it to decide whether to buffer. A rejection with an " +
		"error envelope is allowed.",
	Fix: "Answer `stream: true` with status 200 and `Content-Type: text/event-stream`.",
	Causes: map[string]string{
		"wrong-status": "The stream opened with a 2xx status other than 200.",
		"wrong-type":   "`Content-Type` is not `text/event-stream`.",
	},
	Hooks: []engine.Hook{
		engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
			if !engine.IsJSONMediaType(x.MediaType) {
				checkStreamHeader(c, x)
			}
		}, uhp.CreateTask),
		// A JSON body may be an error envelope, which error-in-200 reports.
		engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
			if engine.IsJSONMediaType(x.MediaType) && !x.IsErrorInSuccess() {
				checkStreamHeader(c, x)
			}
		}, uhp.CreateTask),
	},
}

func checkStreamHeader(c *engine.Check, x *engine.Exchange) {
	switch {
	case x.Task == nil || !x.Task.IsStream || !x.IsSuccess():
	case x.MediaType != engine.EventStreamMediaType && x.Task.IsBackground:
		c.MarkUnverified("the request asked for both a stream and a background task")
	case x.MediaType != engine.EventStreamMediaType:
		diagnostic := engine.Diagnostic{
			Cause: "wrong-type", Summary: "The request asked for a stream, and the response is not declared as one.",
			Path: "Content-Type", Expected: engine.EventStreamMediaType, Actual: sharedcheck.FormatActual(x.MediaType),
		}
		if x.Stream == nil {
			diagnostic.Supersedes = streamKeepalive.ID
		}
		c.Report(diagnostic)
	case x.GetStatus() != http.StatusOK:
		c.Report(engine.Diagnostic{
			Cause: "wrong-status", Summary: fmt.Sprintf("The stream opened with status %d instead of 200.", x.GetStatus()),
			LowConfidence: true, Fix: "Open the stream with status 200.",
		})
	default:
		c.Pass()
	}
}

var streamCacheControl = &engine.Rule{
	ID: "stream-cache-control", Level: finding.Must, Blame: finding.Server, Spec: "streaming §1", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "A stream has Cache-Control: no-cache",
	Explanation: "A cache that may store a response may also buffer it until it is complete. `no-store` is also accepted. Any other " +
		"value is a warning, and a missing header is a violation.",
	Fix: "Send `Cache-Control: no-cache` with every event stream.",
	Causes: map[string]string{
		"cacheable": "`Cache-Control` has neither `no-cache` nor `no-store`.",
		"missing":   "The stream has no `Cache-Control` header.",
	},
	Hooks: []engine.Hook{engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
		if x.Stream == nil || !x.Stream.HasStreamMediaType {
			return
		}
		value := strings.ToLower(strings.Join(x.Response.Header["Cache-Control"], ", "))
		diagnostic := engine.Diagnostic{Path: "Cache-Control", Expected: "no-cache", Actual: sharedcheck.FormatActual(value)}
		switch {
		case strings.Contains(value, "no-cache") || strings.Contains(value, "no-store"):
			c.Pass()
			return
		case value == "":
			diagnostic.Cause, diagnostic.Summary = "missing", "The stream has no Cache-Control header."
		default:
			diagnostic.Cause, diagnostic.Summary, diagnostic.LowConfidence = "cacheable", "The stream's Cache-Control lets a cache keep it.", true
		}
		c.Report(diagnostic)
	}, uhp.CreateTask, uhp.GetTask, uhp.HarnessFeed)},
}

var streamEventShape = &engine.Rule{
	ID: "stream-event-shape", Level: finding.Must, Blame: finding.Server, Spec: "streaming §1, §2", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "Each message of a stream is one valid event",
	Explanation: "Clients drop, or crash on, an event that lacks its type, its sequence number or its payload. Events and items of " +
		"unknown types are allowed, and their payloads are not checked. A trailing `[DONE]` is also allowed.",
	Fix: "Send one JSON object per message, with `type`, `sequence_number` and the payload of that type.",
	Causes: sharedcheck.DescribeSchemaCauses(map[string]string{
		"not-json": "The data of an event is not valid JSON.",
	}, "missing-field", "wrong-type", "wrong-value", "unknown-type"),
	Hooks: []engine.Hook{withdrawPassIfSkipped, engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
		if !e.JSON.Exists() {
			reportInvalidJSON(c, x.Stream.EventCount, e.Data)
			return
		}
		if mismatches := e.Schema.Validate(e.JSON); mismatches != nil {
			c.ReportMismatches(e.Describe(), mismatches)
			return
		}
		c.Pass()
	})},
}

var streamSequence = &engine.Rule{
	ID: "stream-sequence", Level: finding.Must, Blame: finding.Server, Spec: "streaming §1, §3", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "Sequence numbers start at 0 and increase by 1",
	Explanation: "Clients use the numbers to detect a lost event. Unknown events consume a number and comments do not. A resumed stream " +
		"may start at any number.",
	Fix: "Number all events of a stream from one counter, at the moment each is written.",
	Causes: map[string]string{
		"gap":         "`sequence_number` is greater than expected.",
		"repeat":      "`sequence_number` is less than expected.",
		"wrong-start": "`sequence_number` of the first event is not 0.",
	},
	Hooks: []engine.Hook{withdrawPassIfSkipped, engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
		s := x.Stream
		isFirstEvent := s.EventCount == 0
		switch {
		case e.Sequence < 0 || s.NextSequence < 0:
		case e.Sequence == s.NextSequence:
			c.Pass()
		case c.HasFailed():
			// Two swapped events are one finding, not a gap and a repeat.
		case isFirstEvent && (s.IsResumed || e.Role != uhp.RoleCreated):
			// stream-first-event reports events that are missing at the start.
		default:
			cause := "gap"
			if isFirstEvent {
				cause = "wrong-start"
			} else if e.Sequence < s.NextSequence {
				cause = "repeat"
			}
			c.Report(engine.Diagnostic{
				Cause: cause, Summary: fmt.Sprintf("%s has number %d where %d was due.", e.Describe(), e.Sequence, s.NextSequence),
				Path: "$.sequence_number", Expected: fmt.Sprint(s.NextSequence), Actual: fmt.Sprint(e.Sequence),
			})
		}
	})},
}

var streamFirstEvent = &engine.Rule{
	ID: "stream-first-event", Level: finding.Must, Blame: finding.Server, Spec: "streaming §3", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "The first event is response.created",
	Explanation:              "It has the id that a client needs to cancel the task, or to fetch it after a disconnect. A resumed stream is exempt.",
	Fix:                      "Send `response.created` as soon as the task is accepted, before any other event.",
	Causes: map[string]string{
		"not-created": "The first event is not `response.created`.",
	},
	Hooks: []engine.Hook{engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
		switch {
		case x.Stream.EventCount > 0 || !e.IsReadable():
		case e.Role == uhp.RoleCreated:
			c.Pass()
		case !x.Stream.IsResumed:
			c.Report(engine.Diagnostic{
				Cause: "not-created", Summary: "The stream does not begin with response.created.",
				Path: "$.type", Expected: "response.created", Actual: e.JSON.Get("type").GetText(),
			})
		}
	})},
}

var streamTerminalResponse = &engine.Rule{
	ID: "stream-terminal-response", Level: finding.Must, Blame: finding.Server, Spec: "streaming §4", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "The terminal event contains the final Response",
	Explanation: "A client that missed events relies on this event alone, so it must repeat the output. `response.failed` with the " +
		"status `cancelled` is correct. The status takes precedence over the event type, so any other mismatch between the two " +
		"is a warning, as is an item that differs from the streamed one.",
	Fix: "Put the whole Response, with its final status, in the terminal event.",
	Causes: map[string]string{
		"id-changed":      "The Response in the terminal event has a different `id` than the earlier events.",
		"items-differ":    "An item in the terminal event has another type, id, call id, name, arguments, text, refusal, summary, output or annotations than the streamed one, or is absent.",
		"item-duplicated": "The terminal event has more copies of an item than the stream delivered.",
		"no-output":       "The terminal event has an empty `output`, although the stream delivered output items.",
		"no-response":     "The terminal event has no `response` object.",
		"not-terminal":    "The Response in the terminal event is `in_progress`.",
		"status-mismatch": "The status of the Response does not match the type of the terminal event.",
	},
	Hooks: []engine.Hook{engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
		response := e.JSON.Get("response")
		status := uhp.GetStatus(response)
		diagnostic := engine.Diagnostic{Path: "$.response.status", Expected: string(e.Statuses[0]), Actual: response.Get("status").GetText()}
		switch {
		case !response.IsObject():
			c.Fail("no-response", "%s carries no Response.", e.Describe())
		case x.HasDifferentTaskID(response) && x.Stream.Terminal == nil:
			c.Report(engine.Diagnostic{
				Cause: "id-changed", Summary: e.Describe() + " carries a Response with a different id than the start of the stream.",
				Path: "$.response.id", Expected: x.TaskID, Actual: response.Get("id").GetText(),
				Fix: "Assign the id once and use it in every event. A gateway that rewrites ids must rewrite all of them alike.",
			})
		case status == "":
			c.MarkUnverified("the terminal event's status is not one of the protocol's")
		case !status.IsTerminal():
			diagnostic.Cause, diagnostic.Summary = "not-terminal", e.Describe()+" carries a Response that is still running."
			c.Report(diagnostic)
		case !slices.Contains(e.Statuses, status):
			diagnostic.Cause, diagnostic.LowConfidence = "status-mismatch", true
			diagnostic.Summary = fmt.Sprintf("%s carries a Response that is %s.", e.Describe(), status)
			c.Report(diagnostic)
		case x.Stream.IsOutputMissing(response):
			c.Fail("no-output", "%s carries an empty output, although the stream had finished %d items.", e.Describe(), x.Stream.DoneItemCount)
		default:
			checkTerminalItems(c, x.Stream, response)
		}
	}, uhp.RoleTerminal)},
}

var streamItemOrder = &engine.Rule{
	ID: "stream-item-order", Level: finding.Must, Blame: finding.Server, Spec: "streaming §3", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "An item's events come between its added event and its done event",
	Explanation: "SDKs drop, or crash on, a delta for an item that is not open. Items may interleave, finish in any order, " +
		"lack ids, appear only in the terminal event, or stay open when the task does not complete.",
	Fix: "Send `response.output_item.added` before an item's first event and `response.output_item.done` after its last.",
	Causes: map[string]string{
		"after-done": "An event refers to an item after its `response.output_item.done`.",
		"never-done": "The task completed with an item that has no `response.output_item.done`.",
		"not-added":  "An event refers to an item that has no `response.output_item.added`.",
	},
	Hooks: []engine.Hook{
		withdrawPassIfSkipped,
		engine.OnEvent(checkItemOrder, uhp.RoleItemAdded, uhp.RoleItemDone, uhp.RoleItemPart, uhp.RoleDelta, uhp.RoleTextDone),
		engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
			s := x.Stream
			if s.Items.OpenCount > 0 && !s.HasGap && !s.Items.IsAmbiguous && !c.HasFailed() && uhp.GetStatus(e.JSON.Get("response")) == uhp.Completed {
				c.Fail("never-done", "The task completed with %d of its items still open.", s.Items.OpenCount)
			}
		}, uhp.RoleTerminal),
	},
}

func checkItemOrder(c *engine.Check, x *engine.Exchange, e *engine.Event) {
	s := x.Stream
	switch item := e.Item; {
	case item == nil || s.Terminal != nil || c.HasFailed():
	case s.HasGap:
		c.MarkUnverified("events were missing or unreadable")
	case item.IsDone && item.IsAdded:
		c.Fail("after-done", "%s refers to an item that is already done.", e.Describe())
	case e.Role == uhp.RoleItemAdded || item.IsAdded:
		c.Pass()
	case s.Items.IsAmbiguous:
		c.MarkUnverified("the events do not identify their item")
	case item.HasOtherID:
		c.Report(engine.Diagnostic{
			Cause: "not-added", Summary: e.Describe() + " has the output_index of an open item and another id, so a client cannot match the two.",
			Fix: fixStableIDs,
		})
	default:
		c.Fail("not-added", "%s refers to an item that was never added.", e.Describe())
	}
}

var streamResume = &engine.Rule{
	ID: "stream-resume", Level: finding.Must, Blame: finding.Server, Spec: "streaming §5", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "A resumed stream continues with the next event",
	Explanation: "Resuming by `Last-Event-ID` is optional, and a restart at 0 means only that the server does not support it. Starting " +
		"at any other number repeats or loses text.",
	Fix: "After `Last-Event-ID: n`, begin with the event numbered n + 1.",
	Causes: map[string]string{
		"replayed": "The first event has a sequence number at or before `Last-Event-ID`.",
		"skipped":  "The first event has a sequence number greater than `Last-Event-ID` + 1.",
	},
	Hooks: []engine.Hook{engine.OnEvent(func(c *engine.Check, x *engine.Exchange, e *engine.Event) {
		if x.Stream.EventCount > 0 || !x.Stream.IsResumed {
			return
		}
		last, err := strconv.ParseInt(engine.GetHeaderValue(x.Request.Header, "Last-Event-Id"), 10, 64)
		if err != nil || e.Sequence <= 0 {
			c.MarkUnverified("the server does not resume by sequence number")
			return
		}
		if e.Sequence == last+1 {
			c.Pass()
			return
		}
		cause := "skipped"
		if e.Sequence <= last {
			cause = "replayed"
		}
		c.Report(engine.Diagnostic{
			Cause: cause, Summary: fmt.Sprintf("Asked to resume after event %d, the server began with event %d.", last, e.Sequence),
			Path: "$.sequence_number", Expected: fmt.Sprint(last + 1), Actual: fmt.Sprint(e.Sequence),
		})
	})},
}

package stream

import (
	"fmt"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

var streamBuffered = &engine.Rule{
	ID: "stream-buffered", Level: finding.Must, Blame: finding.Upstream, Spec: "streaming §1", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "Events are delivered without buffering",
	Explanation: "A buffered stream passes every schema check and appears to users as a slow agent. All events in one burst is a warning " +
		"after 0.5 s without data, and a violation after 2 s. Blocks that end in the middle of an event before a pause, a late " +
		"first event followed by batches, such as those of a flush timer, and keep-alives that arrive in one burst also indicate buffering. If keep-alives " +
		"arrive on time, the server is delaying the events. Bursts of whole events after a prompt `response.created` are normal " +
		"agent output. Fast tasks, tasks that fail to start, replays and time spent waiting for a slow client are not " +
		"evaluated. Neither is a late first event unless `created_at` shows that the task already existed, because a cold start or " +
		"a queue wait has the same timing.",
	Fix: "Flush after each event, and turn off response buffering and unflushed compression on every hop.",
	Causes: map[string]string{
		"compression":  "The stream is compressed, and the compressor is not flushed after each event.",
		"fixed-blocks": "Data arrives in buffer-sized blocks that end in the middle of an event.",
		"late-bursts":  "Events arrive in batches that include a delayed `response.created` or delayed keep-alives.",
		"whole-body":   "All events arrive together when the task has ended.",
		"withheld":     "Keep-alives arrive on time, but the server sends all events together at the end.",
	},
	Hooks: []engine.Hook{
		engine.OnSilence(func(c *engine.Check, x *engine.Exchange) {
			if s := x.Stream; s != nil && s.IsTaskStream && s.Timing.IsBuffered() && getTimingSkipReason(x) == "" && !c.HasFailed() {
				reportBuffering(c, x, s.Timing.ClassifyOpenStream(x.ResponseBody.ContentEncoding != ""))
			}
		}),
		engine.OnStreamEnd(func(c *engine.Check, x *engine.Exchange, s *engine.Stream) {
			verdict := s.Timing.ClassifyEndedStream(x.ResponseBody.ContentEncoding != "", s.Terminal != nil)
			switch reason := getTimingSkipReason(x); {
			case reason != "":
				c.MarkUnverified(reason)
			case verdict.UndecidedReason != "":
				c.MarkUnverified(verdict.UndecidedReason)
			case verdict.Cause == "":
				c.Pass()
			case verdict.Cause == streamtiming.WholeBody && hasFailedToStart(s):
				c.MarkUnverified("the task failed before any output, so the delay may be a slow start instead of buffering")
			default:
				reportBuffering(c, x, verdict)
			}
		}),
	},
}

func hasFailedToStart(s *engine.Stream) bool {
	return s.Terminal != nil && slices.Contains(s.Terminal.Statuses, uhp.Failed) && s.Items.Count == 0 && s.TextSize == 0
}

const reasonNoChunkTimes = "the source has no chunk timestamps"

// getTimingSkipReason returns why the timing of the stream cannot be evaluated, or "".
func getTimingSkipReason(x *engine.Exchange) string {
	switch {
	case x.Request.Untimed:
		return reasonNoChunkTimes
	case x.Stream.IsReplay:
		return "the stream replayed an earlier task"
	}
	return x.ResponseBody.SkipReason
}

func reportBuffering(c *engine.Check, x *engine.Exchange, verdict streamtiming.Classification) {
	if verdict.Cause == "" || c.HasFailed() {
		return
	}
	diagnostic := newTimingDiagnostic(x, verdict.Cause, verdict.Evidence)
	diagnostic.LowConfidence = verdict.LowConfidence
	if verdict.Cause != streamtiming.WithheldEvents {
		diagnostic.Supersedes = streamKeepalive.ID
	}
	c.Report(diagnostic)
}

func newTimingDiagnostic(x *engine.Exchange, cause streamtiming.Cause, summary string) engine.Diagnostic {
	blame := finding.Upstream
	if cause == streamtiming.WithheldEvents {
		blame = finding.Server
	} else if advice.IsIntermediaryLikely(cause, x.Response.Header) {
		blame = finding.Intermediary
	}
	return engine.Diagnostic{Cause: string(cause), Summary: summary, Blame: blame, Fix: advice.FormatFix(cause, x.GetEvidence())}
}

// reportSilence reports immediately. The finding is provisional, because only the rest of the stream can show
// whether buffering caused the silence.
func reportSilence(c *engine.Check, x *engine.Exchange) {
	limit := c.GetThresholds().MaxSilence
	diagnostic := engine.Diagnostic{Cause: "silence", Summary: fmt.Sprintf("The stream went without a byte for more than %s.", limit), Provisional: true}
	missingPart := "its first event"
	switch s := x.Stream; {
	case x.Response == nil:
		diagnostic.Cause, missingPart = "no-headers", "its headers"
	case s == nil || !s.IsTaskStream || s.IsReplay || s.EventCount+s.CommentCount > 0:
		c.Report(diagnostic)
		return
	}
	if !c.HasFailed() {
		diagnostic.Summary = fmt.Sprintf("A stream was asked for, and not even %s came within %s.", missingPart, limit)
		diagnostic.Fix = "Send the headers and response.created as soon as the task is accepted, and turn response buffering off on every hop."
		c.Report(diagnostic)
	}
}

var streamKeepalive = &engine.Rule{
	ID: "stream-keepalive", Level: finding.Should, Blame: finding.Upstream, Spec: "errors §5", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "An idle stream sends a comment at least every 30 seconds",
	Explanation: "Without keep-alives, a client cannot distinguish a working agent from a lost connection, and load balancers close the " +
		"stream. Any byte counts. The finding is reported while the stream is still open, once `--max-silence` has elapsed. If " +
		"the stream then proves to be buffered, stream-buffered replaces the finding, because the buffer also delayed any " +
		"keep-alives.",
	Fix: "Write `: keep-alive` and a blank line whenever a stream has been quiet for 15 s, and see that no hop holds it back.",
	Causes: map[string]string{
		"no-headers": "The response headers of a stream did not arrive within `--max-silence`.",
		"silence":    "The stream sent no data for longer than `--max-silence`.",
	},
	Hooks: []engine.Hook{
		engine.OnSilence(func(c *engine.Check, x *engine.Exchange) {
			if x.Silence > c.GetThresholds().MaxSilence && (x.Stream == nil || x.Stream.Terminal == nil) {
				reportSilence(c, x)
			}
		}),
		engine.OnEnd(func(c *engine.Check, x *engine.Exchange) {
			switch {
			case x.Stream == nil:
			case x.Request.Untimed:
				c.MarkUnverified(reasonNoChunkTimes)
			case x.Stream.CommentCount > 0 && x.LongestGap >= streamtiming.MinBurstGap || x.Now.Sub(x.Response.At) > c.GetThresholds().MaxSilence:
				c.Pass()
			default:
				c.MarkUnverified("no stream was open long enough to need a keep-alive")
			}
		}),
	},
}

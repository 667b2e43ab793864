package stream

import (
	"fmt"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// truncation is the timing of a stream that ended without a terminal event.
type truncation struct {
	cause streamtiming.Cause
	// total is measured from the request, and silence is the final wait for the server.
	total, silence time.Duration
	// description has both durations, or is "" if the source has no timestamps.
	description string
}

func classifyTruncation(x *engine.Exchange) truncation {
	if x.End.Untimed || x.Request.Untimed {
		return truncation{cause: streamtiming.Reset}
	}
	total, idle := x.End.At.Sub(x.Request.Start), x.End.At.Sub(x.LastReadAt)
	silence, longestGap, idleDescription := x.Silence, x.LongestGap, "after the last byte"
	if bufferedIdle, earlierGap, isFlushed := x.Stream.Timing.DetectFinalFlush(total); isFlushed && silence < streamtiming.MinBurstGap {
		idle, silence, longestGap, idleDescription = bufferedIdle, bufferedIdle, earlierGap, "into a silence that may be a buffer's"
	}
	return truncation{
		streamtiming.ClassifyTruncation(total, silence, longestGap), total, silence,
		fmt.Sprintf("%s after the request and %s %s", sanitize.RoundDuration(total), sanitize.RoundDuration(idle), idleDescription),
	}
}

func (t truncation) formatFix(x *engine.Exchange) string {
	evidence := x.GetEvidence()
	evidence.FinalSilence = t.silence
	return advice.FormatFix(t.cause, evidence)
}

var truncationExplanations = map[streamtiming.Cause]string{
	streamtiming.IdleTimeout:   "That fits an idle timeout.",
	streamtiming.TotalDeadline: "That fits a deadline on the whole request.",
	streamtiming.Reset:         "Neither looks like a timeout; if the first figure repeats, it is a deadline.",
}

func newResetDiagnostic(x *engine.Exchange) engine.Diagnostic {
	t := classifyTruncation(x)
	if x.Request.Untimed && x.ResponseBody.WireSize == 0 {
		diagnostic := newTimingDiagnostic(x, t.cause, "The connection was cut. The capture lacks the events, so a terminal event may have arrived before that.")
		diagnostic.LowConfidence = true
		return diagnostic
	}
	if t.description == "" {
		return newTimingDiagnostic(x, t.cause, fmt.Sprintf("The connection was cut after %d events, none of them terminal.", x.Stream.EventCount))
	}
	diagnostic := newTimingDiagnostic(x, t.cause, fmt.Sprintf("The connection was cut %s, before any terminal event. %s", t.description, truncationExplanations[t.cause]))
	diagnostic.Fix = t.formatFix(x)
	switch {
	case streamtiming.MatchesBothTimeouts(t.total, t.silence):
		diagnostic.Summary += " As the stream was silent from the start, the other kind of timer fits too."
	case t.cause == streamtiming.IdleTimeout && streamtiming.MayBeCrash(t.silence):
		diagnostic.Summary += " So does a crash, unless the second figure repeats."
		diagnostic.Blame, diagnostic.Fix = finding.Upstream, diagnostic.Fix+" "+advice.FormatFix(streamtiming.Reset, x.GetEvidence())
	case t.cause == streamtiming.TotalDeadline && !streamtiming.IsTypicalTimeout(t.total):
		diagnostic.Summary += " So does a crash, unless the first figure repeats."
		diagnostic.Blame = finding.Upstream
	}
	return diagnostic
}

func newEarlyEndDiagnostic(x *engine.Exchange) engine.Diagnostic {
	diagnostic := engine.Diagnostic{Cause: "ended-early", Summary: fmt.Sprintf(
		"The response ended cleanly after %d events, none of them terminal.", x.Stream.EventCount)}
	// Some intermediaries end the body normally after a connection reset or their own timeout.
	if advice.HasIntermediary(x.Response.Header) {
		diagnostic.Blame = finding.Upstream
	}
	t := classifyTruncation(x)
	if t.cause == streamtiming.TotalDeadline && streamtiming.IsLongTimeout(t.total) || t.cause == streamtiming.IdleTimeout && streamtiming.IsLongTimeout(t.silence) {
		diagnostic.Summary += fmt.Sprintf(" It ended %s. %s", t.description, truncationExplanations[t.cause])
		diagnostic.Blame, diagnostic.Fix = finding.Upstream, t.formatFix(x)+" "+terminalEventFix
	}
	return diagnostic
}

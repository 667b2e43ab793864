package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// endedEarly is the cause of a stream that ends cleanly without its terminal event.
const endedEarly streamtiming.Cause = "ended-early"

// mayBeCrash reports whether the crash of a single task can explain cause.
func mayBeCrash(cause streamtiming.Cause) bool {
	return cause == streamtiming.Reset || cause == endedEarly
}

func (s *stream) classifyTruncation() *anomaly {
	switch {
	case s.hasTerminalEvent || s.ending == traffic.ClientClosed || s.ending == traffic.Aborted:
		return nil
	case advice.IsGatewayTimeout(s.status):
		cause := selectValue(s.getEvidence().IsFirstByteDeadline(), streamtiming.FirstByteDeadline, streamtiming.Reset)
		return &anomaly{cause, fmt.Sprintf("A %d came after %s, in place of the stream.", s.status, sanitize.RoundDuration(s.headerAt))}
	}
	cause, timing := streamtiming.Reset, ""
	if !s.isEndUntimed {
		idle, longestGap := s.finalSilence, s.longestGap
		if s.isFlushedAtTruncation() {
			idle, longestGap = s.getSilenceAt(s.endAt - streamtiming.MinBurstGap)
			idle += streamtiming.MinBurstGap
		}
		if s.endAt-idle < minReportedDelay && idle >= 2*minReportedDelay {
			// An intermediary that forwards the first events slightly late makes its idle timeout resemble a
			// deadline.
			idle = s.endAt
		}
		cause, s.silenceAtTruncation = streamtiming.ClassifyTruncation(s.endAt, idle, longestGap), idle
		timing = fmt.Sprintf(", %s after the request and %s into a silence", sanitize.RoundDuration(s.endAt), sanitize.RoundDuration(idle))
	}
	if cause == streamtiming.Reset && s.ending == traffic.Complete {
		cause = endedEarly
	}
	return &anomaly{cause, fmt.Sprintf("The stream stopped with %s and no terminal one%s.", formatCount(len(s.events), "event"), timing)}
}

// rulesOutTruncation reports whether s exceeded the timeout that ended truncated. Tasks differ, and one without a
// long silence is no evidence about an idle timeout.
func (s *stream) rulesOutTruncation(truncated *stream) bool {
	if s.errorMessage != "" || s.truncation != nil && s.endAt < truncated.endAt+minReportedDelay {
		return false
	}
	switch truncated.truncation.cause {
	case streamtiming.IdleTimeout:
		return s.getLongestSilence() > truncated.silenceAtTruncation+timingTolerance
	case streamtiming.TotalDeadline, streamtiming.FirstByteDeadline:
		return s.endAt > truncated.endAt+timingTolerance
	}
	return s.hasTerminalEvent
}

// inferIdleTimeout reclassifies truncations that match no typical timeout as an idle timeout, if every stream
// ended after the same silence.
func (p *point) inferIdleTimeout() {
	first := p.streams[0]
	isDifferent := func(s *stream) bool {
		return s.truncation == nil || s.silenceAtTruncation < max(2*minReportedDelay, 2*s.getLongestSurvivedSilence()) || (s.silenceAtTruncation-first.silenceAtTruncation).Abs() > minReportedDelay
	}
	if slices.ContainsFunc(p.streams, isDifferent) {
		return
	}
	for _, s := range p.streams {
		s.truncation.cause = selectValue(mayBeCrash(s.truncation.cause), streamtiming.IdleTimeout, s.truncation.cause)
	}
}

// getLongestSurvivedSilence returns the longest silence before the one in which s ended.
func (s *stream) getLongestSurvivedSilence() time.Duration {
	_, longest := s.getSilenceAt(s.endAt - streamtiming.MinBurstGap)
	return longest
}

// reclassifyTruncation uses the timing of inner to classify the truncation of s. The timeout of a buffering
// intermediary applies to the bytes that it receives, which its output does not show.
func (s *stream) reclassifyTruncation(inner *stream) {
	if s.truncation == nil || s.isEndUntimed || s.buffering == nil && !s.isFlushedAtTruncation() || inner.endAt < s.endAt-minReportedDelay {
		return
	}
	silence, longestBefore := inner.getSilenceAt(s.endAt - timingTolerance)
	cause := streamtiming.ClassifyTruncation(s.endAt, silence+timingTolerance, longestBefore)
	if cause == streamtiming.Reset && silence > max(2*minReportedDelay, 2*longestBefore) {
		// The silences of two tasks do not start at exactly the same time.
		cause = streamtiming.IdleTimeout
	}
	// A 504 remains FirstByteDeadline, unless the server had responded and the intermediary buffered the response.
	if cause != streamtiming.Reset && inner.headerAt < s.endAt-minReportedDelay {
		s.truncation.cause, s.silenceAtTruncation = cause, silence
	}
}

// isFlushedAtTruncation reports whether the last bytes and the truncation arrived together after a silence.
func (s *stream) isFlushedAtTruncation() bool {
	silence, _ := s.getSilenceAt(s.endAt - streamtiming.MinBurstGap)
	return s.finalSilence < streamtiming.MinBurstGap && silence >= minReportedDelay
}

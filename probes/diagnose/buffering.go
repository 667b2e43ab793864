package diagnose

import (
	"fmt"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

const (
	// minReportedDelay is the shortest delay that is attributed to an intermediary.
	minReportedDelay = 500 * time.Millisecond
	// timingTolerance is the error allowed when two timestamps are compared.
	timingTolerance = 20 * time.Millisecond
)

// classifyTiming classifies s by itself. A delay that a slow start would also explain remains undecided until
// compareWithBaseline.
func (s *stream) classifyTiming() {
	if s.errorMessage != "" {
		return
	}
	s.truncation = s.classifyTruncation()
	switch v := s.tracker.ClassifyEndedStream(s.isCompressed(), s.hasTerminalEvent); {
	case v.Cause == streamtiming.WithheldEvents:
	case v.Cause != "" && v.LowConfidence:
		s.undecidedReason = "it began late, but so does a quick task after a slow start"
	case v.Cause != "":
		s.buffering = &anomaly{v.Cause, v.Evidence}
	case s.receivedNoData():
		s.undecidedReason = fmt.Sprintf("nothing came in %s, not even response.created", sanitize.RoundDuration(s.endAt))
	default:
		s.undecidedReason = v.UndecidedReason
	}
	if s.errorCode != "" && s.undecidedReason != "" {
		s.errorMessage = "the task failed (" + s.errorCode + ")"
	}
}

// receivedNoData reports whether the client disconnected before any event or keep-alive arrived.
func (s *stream) receivedNoData() bool {
	return s.ending == traffic.ClientClosed && len(s.events)+len(s.keepAlives) == 0
}

// compareWithBaseline detects buffering that is evident only in comparison with an unbuffered stream.
func (s *stream) compareWithBaseline(baseline *stream) {
	if s.buffering != nil || s.errorMessage != "" || len(baseline.events) == 0 {
		return
	}
	var evidence string
	switch actualBurst, baselineBurst := s.getMedianBurst(), baseline.getMedianBurst(); {
	case s.receivedNoData() && s.endAt > 2*baseline.events[0].at+minReportedDelay:
		evidence = fmt.Sprintf("Nothing came in %s, not even response.created.", sanitize.RoundDuration(s.endAt))
	case s.hasDelayedFirstBurst(baseline):
		evidence = fmt.Sprintf("Nothing came for %s, then %d events at once.", sanitize.RoundDuration(s.events[0].at), s.listBursts()[0].eventCount)
	case actualBurst.isBacklog(baselineBurst) && baselineBurst.precedingSilence < baseline.getEventSpan()/4:
		evidence = fmt.Sprintf("Events came in batches, such as %d at once after %s without a byte.", actualBurst.eventCount, sanitize.RoundDuration(actualBurst.precedingSilence))
	case s.isUnbuffered() && len(s.events) > 0 && s.events[0].at-baseline.events[0].at >= 3*minReportedDelay:
		s.hasDelayedStart = true
		s.undecidedReason = fmt.Sprintf("%s %s later than another task's, but no events had accumulated, so the request may have waited",
			selectValue(s.headerAt-baseline.headerAt >= minReportedDelay, "its response headers came", "its first event came"),
			sanitize.RoundDuration(s.events[0].at-baseline.events[0].at))
		return
	default:
		return
	}
	s.buffering, s.undecidedReason = &anomaly{s.getBufferingCause(s.isCompressed()), evidence}, ""
}

// getBufferingCause returns the cause for a stream that is known to be buffered.
func (s *stream) getBufferingCause(isCompressed bool) streamtiming.Cause {
	if isCompressed {
		return streamtiming.Compression
	}
	if v := s.tracker.ClassifyEndedStream(false, s.hasTerminalEvent); v.Cause != "" && v.Cause != streamtiming.WithheldEvents {
		return v.Cause
	}
	return selectValue(s.getEventSpan() <= streamtiming.EventBatchWindow, streamtiming.WholeBody, streamtiming.LateBursts)
}

// hasDelayedFirstBurst reports whether s began later than other, with a burst of events that arrived separately in
// other. A slow start causes a delay but no such burst.
func (s *stream) hasDelayedFirstBurst(other *stream) bool {
	if len(s.events) == 0 || len(other.events) == 0 || s.events[0].at-other.events[0].at < minReportedDelay {
		return false
	}
	burstSize := s.listBursts()[0].eventCount
	sameEvent := other.events[min(burstSize, len(other.events))-1]
	// The first blocks of two equally buffered streams differ slightly.
	baselineSize := other.listBursts()[0].eventCount * selectValue(other.buffering == nil, 1, 2)
	return burstSize > baselineSize && (burstSize > streamtiming.PreambleEventCount || s.hasTerminalEvent && burstSize == len(s.events)) && sameEvent.at-other.events[0].at >= minReportedDelay
}

package streamtiming

import (
	"fmt"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// Cause is a stable identifier for how a stream was buffered or truncated.
type Cause string

// The causes of delayed events.
const (
	// WholeBody: nothing arrives until the task has ended.
	WholeBody Cause = "whole-body"
	// FixedBlocks: data arrives whenever a buffer is full, regardless of event boundaries.
	FixedBlocks Cause = "fixed-blocks"
	// Compression: a compressor is not flushed after each event.
	Compression Cause = "compression"
	// LateBursts: complete events arrive in batches that include response.created or the keep-alives.
	LateBursts Cause = "late-bursts"
	// WithheldEvents: keep-alives arrive on time, so no intermediary buffers, and the server sends its events only at
	// the end.
	WithheldEvents Cause = "withheld"
)

// The delays of the first event from which buffering is possible, and from which it is conclusive.
const (
	minSuspiciousDelay = 500 * time.Millisecond
	minConclusiveDelay = 2 * time.Second
)

// Classification describes a stream's timing. If Cause and UndecidedReason are empty, the stream was not
// buffered.
type Classification struct {
	Cause Cause
	// Evidence is a sentence with the measurements that support Cause.
	Evidence string
	// LowConfidence is set if a slow start could also explain the measurements.
	LowConfidence bool
	// UndecidedReason is why the timing is inconclusive.
	UndecidedReason string
}

// ClassifyOpenStream classifies a stream that is still open. Before the end, only repeated blocks and buffered keep-alives are
// conclusive.
func (t *Tracker) ClassifyOpenStream(isCompressed bool) Classification {
	switch {
	case t.hasFixedBlocks():
		return Classification{Cause: selectCause(isCompressed, FixedBlocks), Evidence: fmt.Sprintf(
			"The stream came in blocks of about %d bytes that end in the middle of an event, whose rest then waited up to %s.",
			t.blockSize, sanitize.RoundDuration(t.longestSplitWait))}
	case t.bufferedKeepAlives.commentCount > 0:
		return Classification{Cause: selectCause(isCompressed, LateBursts), Evidence: fmt.Sprintf(
			"Nothing came for %s, then %d keep-alives together with the events that followed them.",
			sanitize.RoundDuration(t.bufferedKeepAlives.precedingSilence), t.bufferedKeepAlives.commentCount)}
	}
	return Classification{UndecidedReason: "the stream is still open"}
}

// IsBuffered reports whether ClassifyOpenStream would return a Cause, without formatting the evidence.
func (t *Tracker) IsBuffered() bool {
	return t.hasFixedBlocks() || t.bufferedKeepAlives.commentCount > 0
}

// hasFixedBlocks excludes the growing TCP window of a distant server, which also splits bursts, but into different
// sizes and only for a round trip.
func (t *Tracker) hasFixedBlocks() bool {
	return t.splitBurstCount >= 2 && t.isMostlySplit() && (t.hasRegularBlocks && !t.isSplitByRoundTrips() || t.longestSplitWait >= minConclusiveDelay)
}

// isSplitByRoundTrips reports whether the splits may be the round trips of one large transfer after a long wait.
func (t *Tracker) isSplitByRoundTrips() bool {
	return t.isFirstBurstSplit && !t.firstBurst.isFullBuffer() && t.longestSplitWait < maxRoundTrip && t.lastEventAt-t.firstEventAt < t.firstEventAt/2
}

// isMostlySplit distinguishes a buffer, which splits nearly all bursts, from packet loss, which splits few.
func (t *Tracker) isMostlySplit() bool { return 3*t.splitBurstCount >= 2*(t.burstCount-1) }

// ClassifyEndedStream classifies a stream that has ended.
func (t *Tracker) ClassifyEndedStream(isCompressed, hasTerminalEvent bool) Classification {
	if v := t.ClassifyOpenStream(isCompressed); v.Cause != "" {
		return v
	}
	delay := t.firstEventAt - t.blockedBeforeFirstEvent
	buffered := Classification{LowConfidence: delay < minConclusiveDelay}
	switch {
	case t.eventCount == 0:
		return Classification{UndecidedReason: "the stream had no event"}
	case delay < minSuspiciousDelay && t.lastEventAt < minSuspiciousDelay:
		return Classification{UndecidedReason: "the stream was over too soon to tell"}
	case delay < minSuspiciousDelay && t.blockedBeforeFirstEvent >= minSuspiciousDelay:
		return Classification{UndecidedReason: "uhp-probe itself was held up at the start of the stream"}
	case delay < minSuspiciousDelay:
		return t.classifyUnbuffered()
	case t.earlyKeepAliveCount >= 2:
		if !t.isSingleDelivery(delay) || t.eventCount < 3 || !hasTerminalEvent {
			return t.classifyUnbuffered()
		}
		// A task that was created, queued and then ran quickly has the same timing.
		return t.excludeSlowStart(Classification{Cause: WithheldEvents, LowConfidence: true, Evidence: fmt.Sprintf(
			"For %s only keep-alives came, each on its own, then all %d events at once.", sanitize.RoundDuration(delay), t.eventCount)})
	case t.isFirstBurstSplit && t.isMostlySplit() && !t.isSplitByRoundTrips() && t.midEventCount >= t.alignedCount:
		// A slow start cannot leave an event incomplete for this long.
		buffered.LowConfidence = buffered.LowConfidence && t.longestSplitWait < 2*minSuspiciousDelay
		buffered.Cause, buffered.Evidence = selectCause(isCompressed, FixedBlocks), fmt.Sprintf(
			"Nothing came for %s, then a block of %d bytes that ends in the middle of an event, whose rest waited %s.",
			sanitize.RoundDuration(delay), t.firstBurst.size, sanitize.RoundDuration(t.longestSplitWait))
		return buffered
	case t.isSingleDelivery(delay):
		if t.eventCount < 3 || !hasTerminalEvent {
			return Classification{UndecidedReason: "too little of the stream was seen to tell"}
		}
		buffered.Cause, buffered.Evidence = selectCause(isCompressed, WholeBody), fmt.Sprintf(
			"Nothing came for %s, then all %d events at once.", sanitize.RoundDuration(delay), t.eventCount)
	case delay >= minConclusiveDelay && t.isBatched():
		buffered.Cause, buffered.Evidence = selectCause(isCompressed, LateBursts), fmt.Sprintf(
			"Nothing came for %s, not even response.created; then %d events at once, and the rest in batches.",
			sanitize.RoundDuration(delay), t.firstBurst.eventCount)
	case t.getFlushPeriod() > 0:
		buffered.Cause, buffered.Evidence = selectCause(isCompressed, LateBursts), fmt.Sprintf(
			"Nothing came for %s, not even response.created; then the events came in batches every %s, as from a flush timer.",
			sanitize.RoundDuration(delay), sanitize.RoundDuration(t.getFlushPeriod()))
	case t.isClientPaced:
		return Classification{UndecidedReason: "a slow client set the pace"}
	default:
		return t.classifyUnbuffered()
	}
	return t.excludeSlowStart(buffered)
}

// classifyUnbuffered passes a stream without evidence of buffering, unless it may consist of blocks too frequent
// to time.
func (t *Tracker) classifyUnbuffered() Classification {
	if t.midEventCount > t.alignedCount && t.eventCount >= 2*(t.midEventCount+t.alignedCount) {
		return Classification{UndecidedReason: "most reads ended in the middle of an event, but no pattern of pauses proved a buffer"}
	}
	return Classification{}
}

// isSingleDelivery reports whether all events arrived together. It allows a transfer time proportional to delay,
// unless the events arrived individually.
func (t *Tracker) isSingleDelivery(delay time.Duration) bool {
	const minTokenInterval = 5 * time.Millisecond
	spread := t.lastEventAt - t.firstEventAt
	isPaced := t.alignedCount > t.midEventCount && t.alignedCount > 2 && spread >= time.Duration(t.alignedCount-1)*minTokenInterval
	return spread <= maxShortBurstDuration || (spread <= delay/20 || t.isSplitByRoundTrips()) && !isPaced
}

// isBatched reports whether the first burst already contained output, and all later bursts were batches too.
func (t *Tracker) isBatched() bool {
	return t.firstBurst.eventCount > PreambleEventCount && t.shortBurstCount == t.burstCount && t.current.isShort() && t.eventCount >= PreambleEventCount*(t.burstCount+1)
}

func selectCause(isCompressed bool, uncompressedCause Cause) Cause {
	if isCompressed {
		return Compression
	}
	return uncompressedCause
}

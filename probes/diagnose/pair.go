package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// streamPair is one stream in two recordings, assuming that outer was recorded nearer the client.
//
// Each recorder measures from its own observation of the request, so clock offsets cancel out. The smallest lag of
// an event is the latency between the two points, and any further lag is a wait.
type streamPair struct {
	outer, inner *stream
	// matchedCount counts the events in both recordings, and delayedCount those that waited at least
	// streamtiming.MinBurstGap.
	matchedCount, delayedCount int
	latency, meanLag           time.Duration
	// longestWait is the wait of the event with the number slowestSequence.
	longestWait     time.Duration
	slowestSequence int64
}

func matchStreams(outer, inner *stream) *streamPair {
	innerTimes := make(map[int64]time.Duration, len(inner.events))
	for _, e := range slices.Backward(inner.events) {
		innerTimes[e.sequence] = e.at
	}
	p := &streamPair{outer: outer, inner: inner, latency: outer.headerAt - inner.headerAt}
	var lags []arrival
	for _, e := range outer.events {
		if at, ok := innerTimes[e.sequence]; ok {
			delete(innerTimes, e.sequence)
			lags = append(lags, arrival{e.sequence, e.at - at})
			p.latency = min(p.latency, e.at-at)
		}
	}
	p.matchedCount = len(lags)
	for _, lag := range lags {
		p.meanLag += lag.at / time.Duration(len(lags))
		// The time that the recorder was blocked on its client is not attributed to an intermediary.
		wait := lag.at - p.latency - outer.blockedDuration
		if wait >= streamtiming.MinBurstGap {
			p.delayedCount++
		}
		if wait > p.longestWait {
			p.longestWait, p.slowestSequence = wait, lag.sequence
		}
	}
	return p
}

// isPlausible is false if an event reached the outer point before the inner one, as when one stream is a retry.
func (p *streamPair) isPlausible() bool { return p.matchedCount > 0 && p.latency > -minReportedDelay/2 }

// getClockOffset returns how far the outer recorder's clock is ahead of the inner one's, within the latency.
func (p *streamPair) getClockOffset() time.Duration {
	return p.outer.start.Sub(p.inner.start) + p.latency
}

// isBuffered reports whether events waited longer, or more often, than packet loss explains.
func (p *streamPair) isBuffered() bool {
	return p.longestWait >= 4*minReportedDelay || p.longestWait >= minReportedDelay && 3*p.delayedCount >= p.matchedCount ||
		p.longestWait >= streamtiming.MinBurstGap && p.outer.buffering != nil && p.inner.isUnbuffered()
}

// isTruncated reports whether the stream was truncated at the outer point but not at the inner one.
func (p *streamPair) isTruncated() bool {
	return p.outer.truncation != nil && (p.inner.hasTerminalEvent || p.inner.ending == traffic.ClientClosed)
}

func (p *streamPair) describeWaits() string {
	return fmt.Sprintf("%d of %d events waited between the two points, number %d the longest: %s.",
		p.delayedCount, p.matchedCount, p.slowestSequence, sanitize.RoundDuration(p.longestWait))
}

package diagnose

import (
	"cmp"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// burst is the events within streamtiming.EventBatchWindow of the first. precedingSilence is the time since the
// previous event or keep-alive.
type burst struct {
	eventCount       int
	precedingSilence time.Duration
}

// isBacklog reports whether b would have taken minReportedDelay to write at the rate of baseline. A smaller burst
// may be a short message that arrived in one read after the agent was idle.
func (b burst) isBacklog(baseline burst) bool {
	writeDuration := time.Duration(b.eventCount/baseline.eventCount) * (baseline.precedingSilence + streamtiming.EventBatchWindow)
	return b.precedingSilence >= max(2*minReportedDelay, 4*baseline.precedingSilence) && b.eventCount >= max(8, 4*baseline.eventCount) && writeDuration >= minReportedDelay
}

func (s *stream) listBursts() []burst {
	var bursts []burst
	var startedAt, lastReadAt time.Duration
	keepAlives := s.keepAlives
	for i, e := range s.events {
		if i == 0 || e.at-startedAt > streamtiming.EventBatchWindow {
			for len(keepAlives) > 0 && keepAlives[0] < e.at-streamtiming.EventBatchWindow {
				lastReadAt, keepAlives = max(lastReadAt, keepAlives[0]), keepAlives[1:]
			}
			bursts, startedAt = append(bursts, burst{precedingSilence: e.at - lastReadAt}), e.at
		}
		bursts[len(bursts)-1].eventCount++
		lastReadAt = e.at
	}
	return bursts
}

// getMedianBurst returns the burst of the median event, with events ordered by the size of their burst.
func (s *stream) getMedianBurst() burst {
	bursts := s.listBursts()
	slices.SortStableFunc(bursts, func(a, b burst) int { return cmp.Compare(a.eventCount, b.eventCount) })
	eventCount := 0
	for _, b := range bursts {
		if eventCount += b.eventCount; 2*eventCount > len(s.events) {
			return b
		}
	}
	return burst{}
}

// getEventSpan returns the time from the first event to the last.
func (s *stream) getEventSpan() time.Duration {
	if len(s.events) == 0 {
		return 0
	}
	return s.events[len(s.events)-1].at - s.events[0].at
}

// getStartDelay returns the wait for the first event or keep-alive. It says nothing about the agent, because a gateway
// or a queue may not have passed the request on.
func (s *stream) getStartDelay() time.Duration {
	delay := s.endAt
	if len(s.events) > 0 {
		delay = s.events[0].at
	}
	if len(s.keepAlives) > 0 {
		delay = min(delay, s.keepAlives[0])
	}
	return delay
}

// findLongestEventGap returns the longest wait for an event from the offset since, ignoring keep-alives, and its end.
func (s *stream) findLongestEventGap(since time.Duration) (longest, endAt time.Duration) {
	recordGap := func(at time.Duration) {
		if at-since > longest {
			longest, endAt = at-since, at
		}
		since = at
	}
	for _, e := range s.events {
		recordGap(e.at)
	}
	if !s.hasTerminalEvent {
		recordGap(s.endAt)
	}
	return longest, endAt
}

// getLongestEventGap returns the longest wait for an event after the stream began.
func (s *stream) getLongestEventGap() time.Duration {
	longest, _ := s.findLongestEventGap(s.getStartDelay())
	return longest
}

// mayHaveWaitedFor reports whether s may have been queued until other, a concurrent task, ended: that happened during
// its longest gap, and s took much longer. A buffered stream has such a gap too, but takes no longer.
func (s *stream) mayHaveWaitedFor(other *stream) bool {
	gap, gapEnd := s.findLongestEventGap(0)
	otherEnd := other.start.Add(other.endAt).Sub(s.start)
	// The server starts the next task before the end of the previous one has crossed the network.
	return gap >= minReportedDelay && otherEnd > gapEnd-gap && otherEnd < gapEnd+streamtiming.MinBurstGap &&
		other.hasTerminalEvent && s.endAt > other.endAt*3/2
}

// hasIdlePeriod reports whether s was not buffered but had a gap that a user would notice.
func (s *stream) hasIdlePeriod() bool {
	longest := s.getLongestEventGap()
	return s.isUnbuffered() && (longest >= 4*minReportedDelay || longest >= minReportedDelay && longest > s.endAt/2)
}

// getSilenceAt returns the time since the last byte at offset, and the longest earlier silence.
func (s *stream) getSilenceAt(offset time.Duration) (silence, longestBefore time.Duration) {
	times := slices.Clone(s.keepAlives)
	for _, e := range s.events {
		times = append(times, e.at)
	}
	slices.Sort(times)
	lastReadAt := selectValue(s.headerAt < offset, s.headerAt, 0)
	for _, at := range times {
		if at < offset {
			longestBefore, lastReadAt = max(longestBefore, at-lastReadAt), at
		}
	}
	return offset - lastReadAt, longestBefore
}

// getLongestSilence returns the longest time without a byte, including before the headers and at the end.
func (s *stream) getLongestSilence() time.Duration {
	return max(s.headerAt, s.longestGap, s.finalSilence)
}

package streamtiming

import "time"

// The causes of a truncated stream.
const (
	// IdleTimeout: the connection closed a fixed time after the last byte.
	IdleTimeout Cause = "idle-timeout"
	// TotalDeadline: the connection closed a fixed time after the request.
	TotalDeadline Cause = "total-deadline"
	// FirstByteDeadline: an intermediary timed out before the server sent its headers.
	FirstByteDeadline Cause = "first-byte-deadline"
	// Reset: the time matches no timeout, as after a crash.
	Reset Cause = "reset"
)

// ClassifyTruncation returns the likely cause for a stream that closed total after its request and idle after its last byte.
// longestGap is its longest earlier silence.
func ClassifyTruncation(total, idle, longestGap time.Duration) Cause {
	// An idle timeout would have expired in any earlier silence of the same length.
	isLongestSilence := idle >= time.Second-timerEarlyTolerance && idle > longestGap+MinBurstGap
	switch {
	case isLongestSilence && MatchesBothTimeouts(total, idle):
		// Idle timeouts are more common, but these are the default deadlines of Envoy and Amazon API Gateway.
		if seconds := (total + timerEarlyTolerance) / time.Second; seconds == 15 || seconds == 29 {
			return TotalDeadline
		}
		return IdleTimeout
	case isLongestSilence && IsTypicalTimeout(idle):
		return IdleTimeout
	case IsTypicalTimeout(total), (!isLongestSilence || MayBeCrash(idle)) && isLateDeadline(total, idle):
		return TotalDeadline
	case isLongestSilence && idle > 2*longestGap:
		return IdleTimeout
	}
	return Reset
}

// DetectFinalFlush reports whether the last burst may be data that a buffering intermediary flushed when it timed out,
// total after the request. If so, it returns the silence before that burst and the longest earlier silence.
func (t *Tracker) DetectFinalFlush(total time.Duration) (idle, longestGap time.Duration, ok bool) {
	switch b := &t.current; {
	case !b.isShort():
		return 0, 0, false
	case b.eventCount == t.eventCount && b.commentCount == t.commentCount:
		// The headers may have been buffered too, and nginx flushes nothing else.
		return total, 0, total >= minSuspiciousDelay
	default:
		return b.precedingSilence, t.longestEarlierWait, t.isAfterBlock
	}
}

// MayBeCrash reports whether idle is too short, and too far from whole seconds, to prove an idle timeout.
func MayBeCrash(idle time.Duration) bool { return idle < minCoarseTimeout && !isWholeSeconds(idle) }

// isLateDeadline reports whether total is shortly after a deadline that is not enforced by a timer. gunicorn checks its
// workers once a second, and a Go server closes the connection at its first write after WriteTimeout. Only multiples
// of 30 s count, so that few crashes match.
func isLateDeadline(total, idle time.Duration) bool {
	const deadlineStep, checkInterval, maxWriteInterval = 30 * time.Second, time.Second, 3 * time.Second
	tolerance := checkInterval
	if idle <= maxWriteInterval {
		tolerance = max(tolerance, idle)
	}
	return total >= deadlineStep && total%deadlineStep <= tolerance+timerLateTolerance
}

// IsLongTimeout reports whether d matches a timeout without other evidence. Below 10 s, too many durations do.
func IsLongTimeout(d time.Duration) bool {
	return d >= 10*time.Second-timerEarlyTolerance && (IsTypicalTimeout(d) || isLateDeadline(d, 0))
}

// MatchesBothTimeouts reports whether the silence began so early that both an idle timeout and a total deadline match.
func MatchesBothTimeouts(total, idle time.Duration) bool {
	// An intermediary may forward its last bytes after it starts its timer; HAProxy does, by 200 ms.
	const maxForwardingDelay = 250 * time.Millisecond
	return total-idle <= maxForwardingDelay && IsTypicalTimeout(total)
}

// The observed deviation of a timeout from its configured value.
const (
	timerEarlyTolerance = 30 * time.Millisecond
	timerLateTolerance  = 120 * time.Millisecond
	// From minCoarseTimeout up, load balancers close idle connections periodically, not at an exact time.
	minCoarseTimeout = 30 * time.Second
)

// IsTypicalTimeout reports whether d is a common configuration value: whole seconds below 10, a multiple of 5, or
// the 29 of Amazon API Gateway.
func IsTypicalTimeout(d time.Duration) bool {
	seconds := (d + timerEarlyTolerance) / time.Second
	return isWholeSeconds(d) && (seconds < 10 || seconds%5 == 0 || seconds == 29)
}

func isWholeSeconds(d time.Duration) bool {
	seconds := (d + timerEarlyTolerance) / time.Second
	return seconds > 0 && d-seconds*time.Second <= timerLateTolerance+d/500
}

package streamtiming

import "time"

// Times has the timestamps and durations of one exchange.
type Times struct {
	// Now is the time of the latest observation.
	Now time.Time
	// SentAt is when the last byte of the request was sent.
	SentAt time.Time
	// LastReadAt is when the server last sent the headers or a chunk.
	LastReadAt time.Time
	// Silence is the duration of the wait for the server that ended at Now, or that is still in progress.
	Silence time.Duration
	// LongestGap is the longest Silence that ended in a chunk of an event stream.
	LongestGap time.Duration
	// BlockedDuration is the total time spent on the client. No Silence includes it.
	BlockedDuration time.Duration
}

// Timer maintains the Times of one exchange. It separates waiting for the server from being blocked on the client.
type Timer struct {
	Times
	waitStartedAt time.Time
	// isBlocked is set from a read until the next RecordResume. It is never set for a source that reports no resume.
	isBlocked, reportsResume bool
	// tracker is set once the response has a Reader.
	tracker *Tracker
}

// StartWait records that the request, or a further chunk of it, was sent at sentAt.
func (t *Timer) StartWait(sentAt time.Time) {
	t.Now, t.SentAt, t.LastReadAt, t.waitStartedAt = sentAt, sentAt, sentAt, sentAt
}

// RecordRead records that the response headers or a chunk arrived at readAt.
func (t *Timer) RecordRead(readAt time.Time) {
	t.Now, t.Silence = readAt, max(0, readAt.Sub(t.waitStartedAt))
	t.LastReadAt, t.waitStartedAt, t.isBlocked = readAt, readAt, t.reportsResume
	if t.tracker != nil {
		t.LongestGap = max(t.LongestGap, t.Silence)
		t.tracker.recordWait(t.Silence)
	}
}

// RecordResume records that the source waits for the server again from resumedAt. It returns how long the source
// was blocked before that.
func (t *Timer) RecordResume(resumedAt time.Time) time.Duration {
	t.isBlocked, t.reportsResume = false, true
	duration := resumedAt.Sub(t.waitStartedAt)
	if duration <= 0 {
		return 0
	}
	t.BlockedDuration += duration
	t.waitStartedAt = resumedAt
	if t.tracker != nil {
		t.tracker.recordBlocked(duration)
	}
	return duration
}

// RecordEnd records that the exchange ended at endedAt. isReset is set if the server broke the connection.
func (t *Timer) RecordEnd(endedAt time.Time, isReset bool) {
	// A reset is observed only by a read, so the source was not blocked.
	if t.isBlocked && !isReset {
		t.waitStartedAt = endedAt
	}
	t.Now, t.Silence = endedAt, max(0, endedAt.Sub(t.waitStartedAt))
}

// DetectSilence reports whether the wait for the server exceeds limit at now. If so, it updates Now and Silence.
func (t *Timer) DetectSilence(now time.Time, limit time.Duration) bool {
	silence := now.Sub(t.waitStartedAt)
	if t.isBlocked || silence <= limit {
		return false
	}
	t.Now, t.Silence = now, silence
	return true
}

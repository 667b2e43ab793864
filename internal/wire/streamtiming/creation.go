package streamtiming

import (
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// creation is the time at which the server created the task, which separates buffering from a slow start.
type creation struct {
	// latestAt is the latest possible time, measured from the end of the request. created_at is in whole seconds, so
	// the task may be up to a second older.
	latestAt time.Duration
	isKnown  bool
}

// RecordCreation records the created_at of response, the Response object of an event, unless that of an earlier event
// was usable. header is the header of the HTTP response.
func (r *Reader) RecordCreation(response jsondoc.Value, header http.Header) {
	if r.Timing.creation.isKnown {
		return
	}
	if createdAt, ok := response.Get("created_at").GetInt(); ok {
		r.Timing.creation = r.locateCreation(time.Unix(createdAt, 0), header.Get("Date"))
	}
}

// locateCreation converts createdAt from the server's clock. The clocks are assumed to agree unless dateHeader
// contradicts that.
func (r *Reader) locateCreation(createdAt time.Time, dateHeader string) creation {
	sentAt, headerAt := r.timer.SentAt, r.headerAt
	// A Date is rounded down to a second, and servers cache it for another.
	const maxDateAge = 2 * time.Second
	if date, err := http.ParseTime(dateHeader); err == nil && (date.After(headerAt) || date.Before(sentAt.Add(-maxDateAge))) {
		// A buffer may have delayed the header, which makes the task appear younger, never older.
		createdAt = headerAt.Add(createdAt.Sub(date))
	}
	latestAt := createdAt.Add(time.Second).Sub(sentAt)
	// A task that predates its request has a placeholder timestamp, or one from a third clock.
	return creation{latestAt: latestAt, isKnown: latestAt > -minSuspiciousDelay}
}

// excludeSlowStart returns buffered, whose only evidence is a late first event, if the task already existed during
// that delay. A cold start or a queue wait before a fast task has the same timing, but a later created_at.
func (t *Tracker) excludeSlowStart(buffered Classification) Classification {
	minAge := t.firstEventAt - t.blockedBeforeFirstEvent - t.creation.latestAt
	switch {
	case t.isNeverFlushed && buffered.Cause == Compression:
		// This compressor delays the events of any task, whenever it began.
		return buffered
	case !t.creation.isKnown:
		return Classification{UndecidedReason: "the first event was late, and no usable created_at distinguishes buffering from a slow start"}
	case minAge < minSuspiciousDelay:
		return Classification{UndecidedReason: "the first event was late, but by its created_at the task may have only just begun, as after a cold start or a queue wait"}
	}
	buffered.LowConfidence = buffered.LowConfidence || minAge+time.Second < minConclusiveDelay
	return buffered
}

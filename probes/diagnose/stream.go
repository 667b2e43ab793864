// Package diagnose finds the hop that buffers or truncates an event stream, from tasks sent to several addresses
// of one service or from recordings made at two points.
//
// Package streamtiming classifies each stream by itself. This package adds the comparison of streams.
package diagnose

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// variant is the protocol and Accept-Encoding of a request.
type variant struct{ isHTTP2, acceptsCompression bool }

func parseVariant(r *traffic.Request) variant {
	accepted := strings.TrimSpace(r.Header.Get("Accept-Encoding"))
	return variant{
		isHTTP2:            strings.HasPrefix(r.Proto, "HTTP/2"),
		acceptsCompression: accepted != "" && !strings.EqualFold(accepted, "identity"),
	}
}

func (v variant) String() string {
	return selectValue(v.isHTTP2, "h2 ", "h1 ") + selectValue(v.acceptsCompression, "compressed", "plain")
}

func selectValue[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// arrival is the time at which the event with a sequence number arrived.
type arrival struct {
	sequence int64
	at       time.Duration
}

// stream is one streamed task as observed at one point. Times are offsets from start.
type stream struct {
	variant
	start  time.Time
	status int
	header http.Header

	responseID, sessionID string
	headerAt, endAt       time.Duration
	events                []arrival
	keepAlives            []time.Duration
	// finalSilence is the silence in which the stream ended, and longestGap the longest earlier one.
	longestGap, finalSilence time.Duration
	// blockedDuration is the time that a recorder was blocked on its client.
	blockedDuration time.Duration
	ending          traffic.Ending
	// silenceAtTruncation is how long the server had been silent when the stream was truncated.
	silenceAtTruncation time.Duration
	// isEndUntimed is set if a recording lacks the time at which the connection closed.
	isEndUntimed bool
	// errorCode is set if the terminal event reports a failure.
	hasTerminalEvent bool
	errorCode        string
	tracker          streamtiming.Tracker

	// errorMessage is why the task produced no stream to classify.
	errorMessage string
	// buffering and truncation are nil if not detected. undecidedReason is why buffering is neither detected nor
	// ruled out.
	buffering, truncation *anomaly
	undecidedReason       string
	// hasDelayedStart is set if the stream shows no buffering, but began much later than its baseline.
	hasDelayedStart bool
}

// anomaly is the buffering or truncation of one stream.
type anomaly struct {
	cause    streamtiming.Cause
	evidence string
}

// recordIDs sets the IDs that are still empty from a Response object.
func (s *stream) recordIDs(response jsondoc.Value) {
	s.responseID = cmp.Or(s.responseID, response.Get("id").GetText())
	s.sessionID = cmp.Or(s.sessionID, response.Get("metadata").Get("session_id").GetText())
}

func (s *stream) isCompressed() bool { return contentencoding.ParseHeader(s.header) != "" }

// isUnbuffered reports whether buffering is ruled out.
func (s *stream) isUnbuffered() bool {
	return s.buffering == nil && s.undecidedReason == "" && s.errorMessage == ""
}

// point is an address or a recording, with the streams observed there.
type point struct {
	name    string
	streams []*stream
	// errorMessage is why the preflight request failed.
	errorMessage string
}

// findClosestStream returns the stream with the compression of v and, if possible, its protocol, or nil.
func (p *point) findClosestStream(v variant) *stream {
	var nearest *stream
	for _, s := range p.streams {
		if s.acceptsCompression == v.acceptsCompression && (nearest == nil || s.isHTTP2 == v.isHTTP2) {
			nearest = s
		}
	}
	return nearest
}

// Package recording defines the JSON Lines format of timed exchanges, reads it, and replays it as observations.
// docs/recordings.md describes the format.
package recording

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// Format is the format version that this package defines, and the highest that it reads.
const Format = 1

// Exchange is one line of a recording: an entire exchange, or one part of a long one. Lines are sorted by their
// earliest timestamp.
type Exchange struct {
	Format int `json:"format,omitzero"`
	// ID is shared by all lines of one exchange.
	ID string `json:"id,omitempty"`
	// Continues is set on every line of an exchange except the first.
	Continues bool `json:"continues,omitzero"`
	// Time is the start time of the request. If it is zero, the time is derived from Start.
	Time time.Time `json:"time,omitzero"`
	// Start is relative to the recording's first request. All other Millis values are relative to Start.
	Start    Millis   `json:"start_ms"`
	Request  Request  `json:"request,omitzero"`
	Response Response `json:"response,omitzero"`
}

// Request is the client's side of an exchange. A continuation line has only the body fields.
type Request struct {
	Method            string  `json:"method,omitempty"`
	Scheme            string  `json:"scheme,omitempty"`
	Host              string  `json:"host,omitempty"`
	Target            string  `json:"target,omitempty"`
	Proto             string  `json:"protocol,omitempty"`
	Probe             string  `json:"probe,omitempty"`
	HiddenCredentials bool    `json:"hidden_credentials,omitzero"`
	Untimed           bool    `json:"untimed,omitzero"`
	Masked            bool    `json:"masked,omitzero"`
	Fingerprint       string  `json:"fingerprint,omitempty"`
	Headers           Headers `json:"headers,omitzero"`
	Body              []byte  `json:"body_b64,omitzero"`
	// IsDurationUnknown is set only for a HAR entry, so it is not part of the format.
	IsDurationUnknown bool `json:"-"`
	// BodyAt is the arrival time of the last byte of Body.
	BodyAt Millis `json:"body_ms,omitzero"`
	// Resume is the end of a stall of the proxy before the response header.
	Resume Millis `json:"resume_ms,omitzero"`
	// Unfinished is set if the body does not end in this line.
	Unfinished bool `json:"unfinished,omitzero"`
}

// Response is the server's side of an exchange. Status is zero on a line without the response header.
type Response struct {
	Status    int     `json:"status,omitzero"`
	Headers   Headers `json:"headers,omitzero"`
	HeadersAt Millis  `json:"headers_ms,omitzero"`
	// Resume is the end of the time blocked on the client before this line's first chunk.
	Resume Millis  `json:"resume_ms,omitzero"`
	Chunks []Chunk `json:"chunks,omitzero"`
	// End is empty if a later line continues the exchange.
	End traffic.Ending `json:"end,omitempty"`
	// EndAt is nil if the end time is unknown.
	EndAt *Millis `json:"end_ms,omitzero"`
	Cause string  `json:"cause,omitempty"`
	// Injections is set only in the line that has End.
	Injections []Injection `json:"injections,omitempty"`
}

// Chunk is one read of a response body, with its Content-Encoding still applied.
type Chunk struct {
	At   Millis `json:"ms"`
	Data []byte `json:"b64"`
	// Resume is the end of the time blocked on the client after this chunk.
	Resume Millis `json:"resume_ms,omitzero"`
}

// Millis is a duration in milliseconds.
type Millis float64

// maxMillis is about 30 years, so that sums of Millis stay within a time.Duration.
const maxMillis = 1e12

// ToMillis converts d to Millis, truncated to microseconds.
func ToMillis(d time.Duration) Millis { return Millis(d.Microseconds()) / 1000 }

// ToDuration converts m to a time.Duration.
func (m Millis) ToDuration() time.Duration { return time.Duration(math.Round(float64(m) * 1e6)) }

// Headers holds names and values in the order in which they were sent.
type Headers [][2]string

// Get returns the first value of the header name, which is case-insensitive.
func (hs Headers) Get(name string) string {
	for _, h := range hs {
		if strings.EqualFold(h[0], name) {
			return h[1]
		}
	}
	return ""
}

// ToHTTPHeader converts hs to an http.Header.
func (hs Headers) ToHTTPHeader() http.Header {
	header := make(http.Header, len(hs))
	for _, h := range hs {
		header.Add(h[0], h[1])
	}
	return header
}

// Endings lists the values of Response.End.
var Endings = []traffic.Ending{traffic.Complete, traffic.ClientClosed, traffic.Reset, traffic.Unreachable, traffic.Aborted}

func validateTimes(times ...Millis) error {
	for _, t := range times {
		if t < 0 || t > maxMillis {
			return fmt.Errorf("the time %g ms is out of range", t)
		}
	}
	return nil
}

// Package traffic defines the observations that the proxy, recordings and probes all produce, so that one engine
// can evaluate them independently of their source.
package traffic

import (
	"net/http"
	"time"
)

// An Observer is notified at the start of each exchange. It must be safe for concurrent use.
type Observer interface {
	Observe(*Request) Tap
}

// A Tap receives the rest of one exchange. Its methods are never called concurrently and must not block. OnEnd is
// called exactly once, and last.
type Tap interface {
	// OnRequestChunk receives a chunk of the request body. It may be called after OnResponseHeader.
	OnRequestChunk(Chunk)
	// OnRequestEnd is called when the request body, which may be empty, is complete.
	OnRequestEnd()
	// OnResponseHeader receives the final response header. It is not called if there was no response.
	OnResponseHeader(*ResponseHeader)
	// OnResponseChunk receives one read of the response body, with its Content-Encoding not decoded.
	OnResponseChunk(Chunk)
	// OnResume is called when the source waits for the server again. Since the last OnResponseHeader or
	// OnResponseChunk it was blocked, usually by a slow client, so that interval is not attributed to the server.
	// Another call before the next chunk extends the interval. For a call before OnResponseHeader, the interval
	// begins at the start of the request.
	OnResume(at time.Time)
	OnEnd(End)
}

// Request is the request line and header as sent upstream. Observers may retain it, so it must not be modified
// after Observe.
type Request struct {
	// ID identifies the exchange in findings: a NewID, or a position in a file.
	ID string
	// RecordedID is the ID that a replayed exchange had in the run that recorded it, or "".
	RecordedID string
	Start      time.Time
	Method     string
	// Scheme and Host name the server that the request went to.
	Scheme string
	Host   string
	// VirtualHost is the Host header that was sent, if that is not Host.
	VirtualHost string
	// Target is the raw path and query, byte for byte.
	Target string
	// Proto is the client's protocol, such as "HTTP/1.1"; empty if unknown.
	Proto  string
	Header http.Header
	// Probe is the probeid value of a request that uhp-probe sent. It is empty for a client's request.
	Probe string
	// HiddenCredentials is set when the caller may have authenticated in a way that Header
	// does not show: with a TLS certificate, or with headers that a HAR export left out.
	HiddenCredentials bool
	// Untimed is set when the source does not know when each chunk arrived.
	Untimed bool
	// IsDurationUnknown is set when the response may have arrived any time later than its timestamps say.
	IsDurationUnknown bool
	// Masked is set when prompts, output and files were replaced by placeholder bytes of the same size.
	Masked bool
	// Fingerprint, if a masked request has one, is equal only for bodies that were equal before masking.
	Fingerprint string
}

// ResponseHeader is the status and header of a response. Observers may retain it, so it must not be modified after
// Tap.OnResponseHeader.
type ResponseHeader struct {
	At     time.Time
	Status int
	Header http.Header
}

// Chunk is a part of a body and the time at which it was read. Data is valid only during the call.
type Chunk struct {
	At   time.Time
	Data []byte
}

// End is how and when an exchange finished.
type End struct {
	At     time.Time
	Ending Ending
	// Untimed is set when the time of the close is unknown and At is the time of the last observation.
	Untimed bool
	// Cause explains an Unreachable or Reset ending to the operator. It holds no secret.
	Cause string
	// Injections lists the faults that uhp-probe applied to the response.
	Injections []Injection
}

// Ending is the way in which an exchange ended. The values are those of the recording format.
type Ending string

// The endings.
const (
	// Complete: the response body ended normally.
	Complete Ending = "eof"
	// ClientClosed: the client disconnected first.
	ClientClosed Ending = "client_closed"
	// Reset: the upstream connection failed before the end of the response.
	Reset Ending = "reset"
	// Unreachable: there was no response, and the proxy sent its own error.
	Unreachable Ending = "unreachable"
	// Aborted: uhp-probe stopped observing, at shutdown, after an Injection or at the end of a truncated file.
	Aborted Ending = "cut"
)

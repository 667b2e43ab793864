package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/internal/wire/sse"
)

// ErrTooLarge is returned when the response body exceeds Request.Limit.
var ErrTooLarge = errors.New("the response is over the size limit")

var errDisconnected = errors.New("OnEvent returned false")

// HTTPResponse is an HTTP response with its timing.
type HTTPResponse struct {
	// ID is the exchange id that observers receive.
	ID              string
	Start, HeaderAt time.Time
	Proto           string
	Status          int
	Header          http.Header
	// Body is decoded according to Content-Encoding.
	Body []byte
	// Events holds the server-sent events in Body, whatever the Content-Type is.
	Events []Event
	End    traffic.End
}

// Event is one server-sent event. At is the time of the read that completed it.
type Event struct {
	At   time.Time
	Data []byte
}

// GetMediaType returns the Content-Type in lower case, without its parameters.
func (r *HTTPResponse) GetMediaType() string {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	return mediaType
}

// ParseJSON parses Body on each call. It returns the missing value if Body is not JSON.
func (r *HTTPResponse) ParseJSON() jsondoc.Value { return parseJSON(r.Body) }

// ParseJSON parses Data on each call. It returns the missing value if Data is not JSON.
func (e Event) ParseJSON() jsondoc.Value { return parseJSON(e.Data) }

func parseJSON(text []byte) jsondoc.Value {
	value, _ := new(jsondoc.Doc).Parse(text)
	return value
}

// A bodyReader passes the encoded body to tap, and stores the decoded body and its events in response.
type bodyReader struct {
	response *HTTPResponse
	tap      traffic.Tap
	limit    int
	onEvent  func(Event) bool

	parser         *sse.Parser
	readAt         time.Time
	isDisconnected bool
}

func (b *bodyReader) readBody(ctx context.Context, body io.Reader) (traffic.End, error) {
	b.parser = sse.NewParser(b, b.limit, nil)
	push := b.appendChunk
	if name := contentencoding.ParseHeader(b.response.Header); name != "" {
		decoder, err := contentencoding.NewDecoder(name, nil, b.appendChunk)
		if err != nil {
			return abortRead(err)
		}
		defer decoder.Close()
		push = decoder.Push
	}
	buf := make([]byte, 32<<10)
	for wireBytes := 0; ; {
		b.tap.OnResume(time.Now())
		n, readErr := body.Read(buf)
		b.readAt = time.Now()
		if n > 0 {
			b.tap.OnResponseChunk(traffic.Chunk{At: b.readAt, Data: buf[:n]})
			if err := push(buf[:n]); err != nil {
				return abortRead(err)
			}
		}
		switch wireBytes += n; {
		case errors.Is(readErr, io.EOF):
			return traffic.End{At: b.readAt, Ending: traffic.Complete}, nil
		case readErr != nil:
			return describeFailure(ctx, traffic.Reset, "the response broke off", readErr)
		case wireBytes > b.limit:
			return abortRead(ErrTooLarge)
		}
	}
}

func abortRead(err error) (traffic.End, error) {
	end := traffic.End{At: time.Now(), Ending: traffic.ClientClosed}
	switch {
	case errors.Is(err, errDisconnected):
		return end, nil
	case errors.Is(err, ErrTooLarge):
		return end, err
	}
	return end, fmt.Errorf("cannot decode the response: %w", err)
}

// appendChunk appends a decoded chunk to the response body, up to limit, and parses its events.
func (b *bodyReader) appendChunk(chunk []byte) error {
	retained := chunk[:min(len(chunk), b.limit-len(b.response.Body))]
	b.response.Body = append(b.response.Body, retained...)
	switch err := b.parser.Push(retained); {
	case b.isDisconnected:
		return errDisconnected
	case err != nil || len(retained) < len(chunk):
		return ErrTooLarge
	}
	return nil
}

func (b *bodyReader) OnEvent(data []byte) {
	if b.isDisconnected {
		return
	}
	event := Event{At: b.readAt, Data: bytes.Clone(data)}
	b.response.Events = append(b.response.Events, event)
	b.isDisconnected = b.onEvent != nil && !b.onEvent(event)
}

func (b *bodyReader) OnComment() {}

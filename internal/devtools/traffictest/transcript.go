// Package traffictest provides test doubles that record observations and findings.
package traffictest

import (
	"fmt"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// Transcript is a traffic.Observer that records every call. It is not safe for concurrent use.
type Transcript struct {
	// Lines has one entry per call, such as "GET /a: 12ms head 200". Times are relative to the first request.
	Lines     []string
	Exchanges []*Exchange
}

// Exchange holds the observations of one exchange.
type Exchange struct {
	Request     *traffic.Request
	RequestBody []byte
	Response    *traffic.ResponseHeader
	Chunks      []traffic.Chunk
	End         traffic.End

	transcript *Transcript
}

// Observe implements traffic.Observer.
func (t *Transcript) Observe(r *traffic.Request) traffic.Tap {
	x := &Exchange{Request: r, transcript: t}
	t.Exchanges = append(t.Exchanges, x)
	x.appendLine(r.Start, "start")
	return x
}

// GetResponseBody returns the response body.
func (x *Exchange) GetResponseBody() []byte {
	var body []byte
	for _, c := range x.Chunks {
		body = append(body, c.Data...)
	}
	return body
}

// OnRequestChunk implements traffic.Tap.
func (x *Exchange) OnRequestChunk(c traffic.Chunk) {
	x.RequestBody = append(x.RequestBody, c.Data...)
	x.appendLine(c.At, "sent "+string(c.Data))
}

// OnRequestEnd implements traffic.Tap.
func (x *Exchange) OnRequestEnd() { x.appendLine(time.Time{}, "sent all") }

// OnResponseHeader implements traffic.Tap.
func (x *Exchange) OnResponseHeader(h *traffic.ResponseHeader) {
	x.Response = h
	x.appendLine(h.At, fmt.Sprint("head ", h.Status))
}

// OnResponseChunk implements traffic.Tap.
func (x *Exchange) OnResponseChunk(c traffic.Chunk) {
	x.Chunks = append(x.Chunks, traffic.Chunk{At: c.At, Data: append([]byte(nil), c.Data...)})
	x.appendLine(c.At, "body "+string(c.Data))
}

// OnResume implements traffic.Tap.
func (x *Exchange) OnResume(at time.Time) { x.appendLine(at, "resume") }

// OnEnd implements traffic.Tap.
func (x *Exchange) OnEnd(e traffic.End) {
	if e.Untimed {
		x.appendLine(e.At, "untimed "+string(e.Ending))
	} else {
		x.appendLine(e.At, string(e.Ending))
	}
	x.End = e
}

func (x *Exchange) appendLine(at time.Time, text string) {
	if x.End.Ending != "" {
		panic("call after OnEnd: " + text)
	}
	t := x.transcript
	if !at.IsZero() {
		text = fmt.Sprint(at.Sub(t.Exchanges[0].Request.Start), " ", text)
	}
	t.Lines = append(t.Lines, fmt.Sprintf("%s %s: %s", x.Request.Method, x.Request.Target, text))
}

// ValidateExchanges returns an error if an exchange did not end, or has a response body without a response header.
func (t *Transcript) ValidateExchanges() error {
	for _, x := range t.Exchanges {
		if x.End.Ending == "" || x.Response == nil && len(x.Chunks) > 0 {
			return fmt.Errorf("exchange %s violates the traffic.Tap contract: %q", x.Request.ID, t.Lines)
		}
	}
	return nil
}

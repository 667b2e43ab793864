package recorder

import (
	"bytes"
	"encoding/hex"
	"errors"
	"hash"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// exchange is the state of one exchange. Only the writer goroutine modifies it, except for stopped.
type exchange struct {
	request *traffic.Request
	// stopped makes the tap discard further events.
	stopped atomic.Bool

	route uhp.Route
	start time.Time
	// latest is the time of the most recent event.
	latest                    recording.Millis
	requestBody, responseBody *body
	// fingerprint hashes the body of a task request if content is masked.
	fingerprint hash.Hash
	// line receives the next event. If it is nil, that event starts a new line.
	line *line
	// ended is set once the last line has its ending, and writeFailed once a line could not be written.
	ended, writeFailed bool
}

// line is a line of the recording whose bodies the redactor can still modify.
type line struct {
	recording.Exchange
	exchange                      *exchange
	createdAt                     time.Time
	size                          int
	requestChunks, responseChunks []chunk
	// requestEnded is set if the request body ends in this line.
	requestEnded bool
}

// addEvent adds e to the current line of its exchange.
func (w *writer) addEvent(e *event) {
	x := e.exchange
	if e.kind == eventStart {
		w.startExchange(x)
	}
	if !e.at.IsZero() {
		x.latest = max(x.latest, recording.ToMillis(e.at.Sub(x.start)))
	}
	l, size := w.getCurrentLine(x), eventSize
	req, res := &l.Request, &l.Response
	var err error
	switch e.kind {
	case eventStart:
		w.initFirstLine(l)
		size = headerSize
	case eventRequestBody:
		if x.requestBody == nil {
			x.requestBody = newBody(w.redactor.NewRequestBody(x.route, x.request.Header), x.request.Header, false, w.codecLimiter)
		}
		if x.fingerprint != nil {
			x.fingerprint.Write(e.data)
		}
		req.BodyAt, req.Unfinished = x.latest, true
		l.requestChunks, size, err = x.requestBody.appendChunk(l.requestChunks, e.data)
	case eventRequestEnd:
		if len(l.requestChunks) == 0 && l.Continues {
			req.BodyAt = max(x.latest, recording.ToMillis(time.Microsecond)) // a zero BodyAt would be omitted from the line
		}
		if x.fingerprint != nil && !l.Continues {
			req.Fingerprint = hex.EncodeToString(x.fingerprint.Sum(nil)[:8])
		}
		req.Unfinished, l.requestEnded, x.fingerprint = false, true, nil
	case eventHeader:
		res.Status, res.Headers, res.HeadersAt = e.header.Status, w.redactor.RedactResponseHeader(e.header.Header), x.latest
		isStream := strings.Contains(strings.ToLower(e.header.Header.Get("Content-Type")), "text/event-stream")
		x.responseBody = newBody(w.redactor.NewResponseBody(x.route, x.request.Target, res.Status), e.header.Header, isStream, w.codecLimiter)
		size = headerSize
	case eventBody:
		if l.responseChunks, size, err = x.responseBody.appendChunk(l.responseChunks, e.data); err == nil {
			res.Chunks = append(res.Chunks, recording.Chunk{At: x.latest})
		}
	case eventResume:
		switch last := len(res.Chunks) - 1; {
		case x.responseBody == nil:
			req.Resume = x.latest
		case last >= 0:
			res.Chunks[last].Resume = x.latest
		default:
			res.Resume = x.latest
		}
	case eventEnd:
		w.endExchange(l, e.end)
	}
	l.size += size
	w.bufferedSize += size
	if err != nil {
		reason := lossBodyTooLong
		if errors.Is(err, memlimit.ErrExhausted) {
			reason = lossMemory
		}
		w.options.Loss.Add(reason, 1)
		w.abortExchange(x)
	} else if l.size >= maxLineSize {
		x.line = nil
	}
}

func (w *writer) startExchange(x *exchange) {
	if w.epoch.IsZero() {
		w.epoch = x.request.Start
	}
	// An offset from epoch is monotonic, so timestamps stay ordered if the wall clock changes.
	x.start = w.epoch.Add(x.request.Start.Sub(w.epoch).Truncate(time.Microsecond))
	x.route = uhp.MatchRoute(x.request.Method, x.request.Target)
	if w.options.Redact && x.route.Op == uhp.CreateTask {
		x.fingerprint = w.redactor.NewFingerprintHash()
	}
	w.open[x] = struct{}{}
}

func (w *writer) getCurrentLine(x *exchange) *line {
	if x.line == nil {
		x.line = &line{
			exchange: x, createdAt: w.now,
			Format: recording.Format, ID: x.request.ID, Continues: true, Start: max(0, recording.ToMillis(x.start.Sub(w.epoch))),
		}
		w.lines = append(w.lines, x.line)
	}
	return x.line
}

// initFirstLine makes l the first line of its exchange.
func (w *writer) initFirstLine(l *line) {
	x, r := l.exchange, l.exchange.request
	target, headers := w.redactor.RedactRequest(x.route, r.Target, r.Header)
	l.Continues, l.Time = false, x.start.UTC()
	l.Request = recording.Request{
		Method: r.Method, Scheme: r.Scheme, Host: r.Host, Target: target, Proto: r.Proto, Probe: r.Probe,
		HiddenCredentials: r.HiddenCredentials, Untimed: r.Untimed, Masked: r.Masked || w.options.Redact,
		Headers: headers, Body: []byte{}, Unfinished: true,
	}
}

func (w *writer) endExchange(l *line, e *traffic.End) {
	x := l.exchange
	l.Response.End, l.Response.Cause = e.Ending, w.redactor.RedactText(e.Cause)
	l.Response.Injections = recording.NewInjections(e.Injections, x.start)
	if !e.Untimed {
		l.Response.EndAt = new(x.latest)
	}
	x.requestBody.closeDecoder()
	x.responseBody.closeDecoder()
	x.ended = true
	delete(w.open, x)
}

// fillBodies copies the line's part of each redacted body into it.
func (l *line) fillBodies(d *sharedDeflater) {
	x, res := l.exchange, &l.Response
	if l.requestEnded {
		x.requestBody.closeDecoder()
	}
	if sent := x.requestBody.consumeChunks(l.requestChunks, l.requestEnded, d); len(sent) > 0 {
		l.Request.Body = bytes.Join(sent, nil)
	}
	for i, data := range x.responseBody.consumeChunks(l.responseChunks, res.End != "", d) {
		if i == len(res.Chunks) {
			res.Chunks = append(res.Chunks, recording.Chunk{At: x.latest})
		}
		res.Chunks[i].Data = data
	}
	if res.Chunks == nil && res.Status != 0 {
		res.Chunks = []recording.Chunk{}
	}
}

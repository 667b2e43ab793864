package mockserver

import (
	"compress/gzip"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"time"
)

// Faults that are implemented by a branch on Server.hasFault.
const (
	streamAsJSON        = "stream-content-type-json"
	streamSequence      = "stream-sequence"
	streamIdleReset     = "stream-terminal-idle"
	streamDeadlineReset = "stream-terminal-deadline"
	streamItemOrder     = "stream-item-order"
	streamSilent        = "stream-keepalive"
	streamDisconnect    = "stream-disconnect"
	streamResume        = "stream-resume"
	wholeMessages       = "healthy-whole-messages"
	crlfFraming         = "healthy-crlf"
)

const (
	// bufferedStreamDuration exceeds the 2 s threshold from which a stream that arrives in one burst is a
	// violation.
	bufferedStreamDuration = 2250 * time.Millisecond
	blockSize              = 4096
)

var terminalEvents = []string{"response.completed", "response.incomplete", "response.failed"}

var streamFaults = setDefaultRuleIDs([]Fault{
	{Name: "stream-buffered", Cause: "whole-body", Checks: []string{"S-09"},
		Description: "Buffers a stream until its task has ended.",
		wrapWriter:  newBlockWrapper(math.MaxInt), minStreamDuration: bufferedStreamDuration},
	{Name: "stream-buffered-blocks", Rule: "stream-buffered", Cause: "fixed-blocks",
		Description: "Sends a stream in 4096-byte blocks, as a default nginx does.",
		wrapWriter:  newBlockWrapper(blockSize), minStreamDuration: bufferedStreamDuration},
	{Name: "stream-buffered-gzip", Rule: "stream-buffered", Cause: "compression",
		Description: "Compresses a stream without flushing, if the client accepts gzip.",
		wrapWriter:  newGzipWrapper(false), minStreamDuration: bufferedStreamDuration},
	{Name: "stream-content-type", Checks: []string{"S-02"},
		Description:  "Sends a stream with Content-Type text/plain.",
		editResponse: setStreamHeader("Content-Type", "text/plain")},
	{Name: streamAsJSON, Rule: "stream-content-type", Checks: []string{"S-01", "S-02"},
		Description: "Responds to stream:true with one JSON document."},
	{Name: "stream-cache-control",
		Description:  "Sends a stream without Cache-Control.",
		editResponse: setStreamHeader("Cache-Control")},
	{Name: "stream-event-shape", Checks: []string{"S-03"},
		Description: "Sends an event that has no type.",
		editEvent:   replaceEvents(func(e event) []event { return []event{{Fields: e.Fields}} }, "response.in_progress")},
	{Name: streamSequence, Checks: []string{"S-04"},
		Description: "Skips a sequence number."},
	{Name: "stream-first-event", Checks: []string{"S-05"},
		Description: "Never sends response.created.",
		editEvent:   replaceEvents(dropEvent, "response.created")},
	{Name: "stream-terminal", Cause: "ended-early", Checks: []string{"S-06"},
		Description: "Closes a stream cleanly without its terminal event.",
		editEvent:   replaceEvents(dropEvent, terminalEvents...)},
	{Name: "stream-terminal-twice", Rule: "stream-terminal", Checks: []string{"S-06"},
		Description: "Sends the terminal event twice.",
		editEvent:   replaceEvents(func(e event) []event { return []event{e, e} }, terminalEvents...)},
	{Name: streamIdleReset, Rule: "stream-terminal", Cause: "idle-timeout",
		Description: "Stops sending, then aborts the stream after three keep-alive intervals."},
	{Name: streamDeadlineReset, Rule: "stream-terminal", Cause: "total-deadline",
		Description:       "Aborts an active stream 2 s after the request.",
		minStreamDuration: resetDeadline + time.Second},
	{Name: "stream-terminal-response", Checks: []string{"S-07"},
		Description: "Omits the response from the terminal event.",
		editEvent:   replaceEvents(func(e event) []event { return []event{{Type: e.Type}} }, terminalEvents...)},
	{Name: streamItemOrder,
		Description: "Sends text before the event that adds its item."},
	{Name: "stream-text-mismatch",
		Description: "Corrupts a character in the deltas, but not in the final text.",
		editEvent:   replaceEvents(corruptDelta, "response.output_text.delta")},
	{Name: streamSilent,
		Description: "Sends nothing for four keep-alive intervals."},
	{Name: "stream-parity",
		Description:  "Omits the last output item when a finished task is fetched.",
		editResponse: editDoc(dropLastItem, routeTask)},
	{Name: streamDisconnect,
		Description: "Ends a task when its client disconnects."},
	{Name: streamResume,
		Description: "Resumes at Last-Event-ID instead of after it."},
})

var validVariants = []Fault{
	{Name: wholeMessages,
		Description: "Sends response.created immediately, then whole messages when the task ends.",
		editEvent:   replaceEvents(dropEvent, "response.output_text.delta"), minStreamDuration: bufferedStreamDuration},
	{Name: "healthy-gzip",
		Description: "Compresses a stream and flushes each event, if the client accepts gzip.",
		wrapWriter:  newGzipWrapper(true), minStreamDuration: bufferedStreamDuration},
	{Name: crlfFraming,
		Description: "Frames events with CRLF, event: and id: lines."},
	{Name: "healthy-catch-all", Checks: []string{"X-08"},
		Description:  "Responds to every unknown file id with the same static page.",
		editResponse: serveFallbackPage},
}

func dropEvent(event) []event { return nil }

func corruptDelta(e event) []event {
	text, _ := e.Fields["delta"].(string)
	e.Fields["delta"] = strings.Replace(text, "'", "\uFFFD", 1)
	return []event{e}
}

func dropLastItem(doc object) {
	if output := getChildren(doc, "output"); len(output) > 0 && doc["status"] != "in_progress" {
		doc["output"] = output[:len(output)-1]
	}
}

// setStreamHeader returns a hook that sets a header of a task's stream, or removes it if value is omitted.
func setStreamHeader(name string, value ...string) func(*requestContext, *httpResponse) {
	return editSuccess(func(r *httpResponse) {
		if r.stream != nil {
			r.header[name] = value
		}
	}, routeCreateTask)
}

func newBlockWrapper(size int) func(*requestContext, http.Header, io.WriteCloser) io.WriteCloser {
	return func(_ *requestContext, _ http.Header, next io.WriteCloser) io.WriteCloser {
		return &blockWriter{next: next, size: size}
	}
}

// A blockWriter writes to next in blocks of size bytes. Close writes the remainder.
type blockWriter struct {
	next   io.WriteCloser
	size   int
	buffer []byte
}

func (b *blockWriter) Write(p []byte) (int, error) {
	for b.buffer = append(b.buffer, p...); len(b.buffer) >= b.size; b.buffer = b.buffer[b.size:] {
		if _, err := b.next.Write(b.buffer[:b.size]); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (b *blockWriter) Close() error {
	_, err := b.next.Write(b.buffer)
	return errors.Join(err, b.next.Close())
}

func newGzipWrapper(flush bool) func(*requestContext, http.Header, io.WriteCloser) io.WriteCloser {
	return func(c *requestContext, header http.Header, next io.WriteCloser) io.WriteCloser {
		if !strings.Contains(c.Header.Get("Accept-Encoding"), "gzip") || header.Get("Content-Encoding") != "" {
			return next
		}
		header.Set("Content-Encoding", "gzip")
		if !flush {
			// A compressing proxy also has an output buffer, which delays the gzip header.
			next = &blockWriter{next: next, size: blockSize}
		}
		return &gzipWriter{compressor: gzip.NewWriter(next), next: next, flush: flush}
	}
}

type gzipWriter struct {
	compressor *gzip.Writer
	next       io.Closer
	flush      bool
}

func (g *gzipWriter) Write(p []byte) (int, error) {
	n, err := g.compressor.Write(p)
	if err == nil && g.flush {
		err = g.compressor.Flush()
	}
	return n, err
}

func (g *gzipWriter) Close() error { return errors.Join(g.compressor.Close(), g.next.Close()) }

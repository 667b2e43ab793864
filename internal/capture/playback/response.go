package playback

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
)

// closeGrace is how much longer than the recorded client a live one may keep an unfinished response open.
const closeGrace = 5 * time.Second

// sendLead is subtracted from each recorded time. Every error of the pacing is a delay: a Go timer expires up to 1 ms
// late on Linux, and the request and each chunk cross one more connection than they did in the recording.
const sendLead = time.Millisecond

// errReset means that the response ends by a reset of its connection.
var errReset = errors.New("the recorded response did not end")

// A responseWriter sends one answer over HTTP/1.1. net/http would merge the chunks between two flushes, so it could
// keep their boundaries only with a system call for each.
type responseWriter struct {
	// ctx ends when the client disconnects.
	ctx     context.Context
	output  *bufio.Writer
	request *liveRequest
	speed   float64

	isChunked bool
	// isComplete is set if the header shows that the recording has the entire body, however the exchange ended.
	isComplete bool
	// decoder is nil before the header. It passes each recorded chunk to writeChunk.
	decoder bodyDecoder
}

func (w *responseWriter) writeJSON(a answer) error {
	header := http.Header{
		"Content-Type": {"application/json"}, "Content-Length": {strconv.Itoa(len(a.body))},
		"Date": {time.Now().UTC().Format(http.TimeFormat)},
	}
	if a.version != "" {
		header.Set(uhp.VersionHeader, a.version)
	}
	w.writeHeader(a.status, header)
	if w.request.method != http.MethodHead {
		_ = w.writeChunk(a.body) // Flush returns the error
	}
	return w.output.Flush()
}

// writeExchange sends the recorded response of a at its recorded times.
func (w *responseWriter) writeExchange(r *Recording, a answer) error {
	defer func() {
		if w.decoder != nil {
			_ = w.decoder.Close() // releases the decoder of an unfinished body
		}
	}()
	var recordedAcceptEncoding string
	var lastAt, endAt recording.Millis
	waitUntil := func(at recording.Millis) error {
		if lastAt = max(lastAt, at); w.speed == 0 {
			return nil
		}
		return w.flushAndWait(time.Until(a.start.Add((at/recording.Millis(w.speed)).ToDuration()))-sendLead, a.cancelled)
	}
	for line, err := range r.readLines(a.exchange) {
		if err != nil {
			return &fileError{err}
		}
		response := &line.Response
		if !line.Continues {
			recordedAcceptEncoding = line.Request.Headers.Get("Accept-Encoding")
		}
		if response.Status != 0 && w.decoder == nil {
			if err := waitUntil(response.HeadersAt); err != nil {
				return err
			}
			w.writeRecordedHeader(a.exchange, response.Headers.ToHTTPHeader(), recordedAcceptEncoding)
		}
		for i := 0; w.decoder != nil && i < len(response.Chunks); i++ {
			if err := waitUntil(response.Chunks[i].At); err != nil {
				return err
			}
			if err := w.decoder.Push(response.Chunks[i].Data); err != nil {
				return err
			}
		}
		if response.EndAt != nil {
			endAt = *response.EndAt
		}
		// Reading the next line must not delay this one.
		if err := w.output.Flush(); err != nil {
			return err
		}
	}

	switch ending := a.exchange.ending; {
	case w.isComplete:
	case ending == traffic.Reset || ending == traffic.Unreachable:
		return errors.Join(errReset, waitUntil(endAt))
	case w.decoder == nil || ending != traffic.Complete && !r.readLastState(a.exchange).isTerminal():
		// The recorded client left first. The live one needs the same real time to reach its timeout.
		return errors.Join(errReset, w.flushAndWait(max(0, endAt-lastAt).ToDuration()+closeGrace, a.cancelled))
	}
	// The client already has a complete body, and may have sent its next request.
	if !w.isComplete {
		if err := waitUntil(endAt); err != nil {
			return err
		}
	}
	_ = w.decoder.Close() // emits the remaining output; a truncated body stays truncated
	if w.decoder = nil; w.isChunked {
		_, _ = w.output.WriteString("0\r\n\r\n")
	}
	return w.output.Flush()
}

// A fileError is a failure to read the recording.
type fileError struct{ error }

// flushAndWait returns after delay, or as soon as cancelled is closed.
func (w *responseWriter) flushAndWait(delay time.Duration, cancelled <-chan struct{}) error {
	if err := w.output.Flush(); err != nil || delay <= 0 {
		return err
	}
	select {
	case <-time.After(delay):
		return nil
	case <-cancelled:
		return nil
	case <-w.ctx.Done():
		return w.ctx.Err()
	}
}

// writeRecordedHeader sends header with the framing of this connection, and sets w.decoder.
func (w *responseWriter) writeRecordedHeader(x *exchange, header http.Header, recordedAcceptEncoding string) {
	for _, name := range []string{"Connection", "Keep-Alive", "Transfer-Encoding", "Trailer"} {
		header.Del(name)
	}
	if w.request.method == http.MethodHead || x.status == http.StatusNoContent || x.status == http.StatusNotModified {
		w.decoder, w.isComplete = identityDecoder(func([]byte) error { return nil }), true
		w.writeHeader(x.status, header)
		return
	}
	bodySize := strconv.FormatInt(x.bodySize, 10)
	w.decoder, w.isComplete = identityDecoder(w.writeChunk), header.Get("Content-Length") == bodySize
	// The server would not have compressed the body for this client.
	if encoding := contentencoding.ParseHeader(header); encoding != "" &&
		acceptsEncoding(recordedAcceptEncoding, encoding) && !acceptsEncoding(w.request.header.Get("Accept-Encoding"), encoding) {
		if decoder, err := newDecoder(encoding, w.writeChunk); err == nil {
			w.decoder = decoder
			header.Del("Content-Encoding")
			header.Del("Content-Length")
		}
	}
	hasLength := header.Get("Content-Length") != ""
	if w.isChunked = !hasLength && !w.request.isHTTP10; w.isChunked {
		header.Set("Transfer-Encoding", "chunked")
	} else if hasLength && x.ending == traffic.Complete {
		// Redaction can change the size of a compressed body.
		header.Set("Content-Length", bodySize)
	}
	w.writeHeader(x.status, header)
}

func acceptsEncoding(acceptEncoding, encoding string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(acceptEncoding), ","), func(item string) bool {
		name, weight, hasWeight := strings.Cut(strings.ReplaceAll(item, " ", ""), ";q=")
		return (name == encoding || name == "*") && (!hasWeight || strings.Trim(weight, "0.") != "")
	})
}

// writeHeader leaves errors to the next Flush.
func (w *responseWriter) writeHeader(status int, header http.Header) {
	if w.request.isLast {
		header.Set("Connection", "close")
	}
	fmt.Fprintf(w.output, "HTTP/1.1 %d %s\r\n", status, http.StatusText(status))
	_ = header.Write(w.output)
	_, _ = w.output.WriteString("\r\n")
}

// writeChunk checks only its last write, because an error of w.output is permanent.
func (w *responseWriter) writeChunk(data []byte) error {
	if !w.isChunked || len(data) == 0 {
		_, err := w.output.Write(data)
		return err
	}
	_, _ = w.output.Write(append(strconv.AppendInt(w.output.AvailableBuffer(), int64(len(data)), 16), "\r\n"...))
	_, _ = w.output.Write(data)
	_, err := w.output.WriteString("\r\n")
	return err
}

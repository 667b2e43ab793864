package recorder

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/redact"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

const (
	// A line accepts events for maxLineDuration, or until it holds maxLineSize bytes.
	maxLineDuration = time.Second
	maxLineSize     = 1 << 20
	// A line that may end within a secret waits up to partialMatchTimeout for the rest.
	partialMatchTimeout = 5 * time.Second

	tickInterval = 250 * time.Millisecond
)

// writer converts events to lines. Lines are written in creation order, so a player can merge them while buffering
// only a few seconds.
type writer struct {
	options       Options
	redactor      *redact.Redactor
	out           output
	sendTick      func()
	tickScheduled bool
	deflater      sharedDeflater
	codecLimiter  *memlimit.Limiter

	epoch        time.Time
	now          time.Time
	open         map[*exchange]struct{}
	lines        []*line
	bufferedSize int

	// encoded holds the lines for the next write, and encodedExchanges their exchanges.
	encoded          bytes.Buffer
	encodedExchanges []*exchange

	closed, failing bool
	err             error
}

func newWriter(out output, options Options, sendTick func()) *writer {
	w := &writer{options: options, redactor: redact.New(options.Redact), out: out, sendTick: sendTick, open: map[*exchange]struct{}{}}
	w.codecLimiter = memlimit.NewLimiter(int64(memlimit.GetBudgets().RecorderCodecs))
	return w
}

func (w *writer) processBatch(batch []event) {
	defer w.recoverPanic()
	w.now = time.Now()
	for i := range batch {
		switch e := &batch[i]; {
		case w.closed:
			if e.kind == eventStart {
				e.exchange.stopped.Store(true)
				w.options.Loss.Add(lossWriteFailed, 1)
			}
		case e.kind == eventTick:
			w.tickScheduled = false
		case e.kind == eventClose:
			w.close()
			return
		case !e.exchange.ended:
			w.addEvent(e)
		}
		if w.bufferedSize > memlimit.GetBudgets().RecorderLines && !w.closed {
			w.encodeReadyLines()
		}
	}
	if w.closed {
		return
	}
	w.encodeReadyLines()
	w.flushEncoded()
	if len(w.lines) > 0 && !w.tickScheduled {
		w.tickScheduled = true
		time.AfterFunc(tickInterval, w.sendTick)
	}
}

// recoverPanic stops the recording after a panic, so that the proxy keeps running. The file is left in the same
// state as after SIGKILL.
func (w *writer) recoverPanic() {
	if value := recover(); value != nil {
		w.closed, w.failing = true, false
		w.options.Loss.Add(lossWriteFailed, len(w.open))
		w.handleWriteError(fmt.Errorf("the recorder crashed and has stopped: %v", value))
	}
}

func (w *writer) close() {
	for x := range w.open {
		w.abortExchange(x)
	}
	w.encodeReadyLines()
	w.flushEncoded()
	w.closed = true
	w.err = cmp.Or(w.err, w.out.close())
}

// abortExchange stops recording x.
func (w *writer) abortExchange(x *exchange) {
	x.stopped.Store(true)
	if !x.ended {
		w.addEvent(&event{kind: eventEnd, exchange: x, end: &traffic.End{Ending: traffic.Aborted, Untimed: true}})
	}
}

// encodeReadyLines encodes and removes the leading lines that are ready.
func (w *writer) encodeReadyLines() {
	encodedCount := 0
	// encodeLine can append a line, to abort an exchange.
	for ; encodedCount < len(w.lines) && w.isReady(w.lines[encodedCount]); encodedCount++ {
		l := w.lines[encodedCount]
		w.bufferedSize -= l.size
		if l.exchange.line == l {
			l.exchange.line = nil
		}
		w.encodeLine(l)
	}
	w.lines = slices.Delete(w.lines, 0, encodedCount)
}

func (w *writer) isReady(l *line) bool {
	age := w.now.Sub(l.createdAt)
	switch {
	case l.exchange.ended || w.bufferedSize > memlimit.GetBudgets().RecorderLines/2 || age >= partialMatchTimeout:
		return true
	case l.exchange.line == l && age < maxLineDuration:
		return false
	}
	if l.exchange.line == l {
		l.exchange.line = nil // later chunks can resolve this line's partial match, but must not add another to it
	}
	return l.exchange.requestBody.isFinal(l.requestChunks) && l.exchange.responseBody.isFinal(l.responseChunks)
}

func (w *writer) encodeLine(l *line) {
	if l.exchange.writeFailed {
		return
	}
	l.fillBodies(&w.deflater)
	before := w.encoded.Len()
	w.encoded.Write(l.AppendLine(w.encoded.AvailableBuffer()))
	// One write goes to one file, so a line that does not fit is left for the next write.
	if before > 0 && (w.encoded.Len() > maxLineSize || !w.out.hasCapacity(w.encoded.Len())) {
		w.writeLines(w.encoded.Next(before))
		if l.exchange.writeFailed {
			w.encoded.Reset()
			return
		}
	}
	w.encodedExchanges = append(w.encodedExchanges, l.exchange)
}

func (w *writer) flushEncoded() {
	if w.encoded.Len() > 0 {
		w.writeLines(w.encoded.Bytes())
		w.encoded.Reset()
	}
}

func (w *writer) writeLines(lines []byte) {
	if err := w.out.writeLines(lines); err != nil {
		w.handleWriteError(err, w.encodedExchanges...)
	} else {
		w.failing = false
	}
	w.encodedExchanges = slices.Delete(w.encodedExchanges, 0, len(w.encodedExchanges))
}

// handleWriteError aborts the exchanges that lost a line. Later exchanges are still recorded.
func (w *writer) handleWriteError(err error, exchanges ...*exchange) {
	for _, x := range exchanges {
		if !x.writeFailed {
			x.writeFailed = true
			w.options.Loss.Add(lossWriteFailed, 1)
			w.abortExchange(x)
		}
	}
	if !w.failing && w.options.OnError != nil {
		w.options.OnError(err)
	}
	w.failing, w.err = true, cmp.Or(w.err, err)
}

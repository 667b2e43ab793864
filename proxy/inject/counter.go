package inject

import (
	"net/http"

	"github.com/uhp-probe/uhp-probe/proxy"
)

// An eventCounter forwards a response, and calls onCount after the header and after each event before the terminal one.
// After that the client has its result, and a fault would test nothing.
type eventCounter struct {
	proxy.ClientWriter
	target *target
	// onCount receives the number of events forwarded, and the block of the latest.
	onCount       func(count int, block []byte) error
	count         int
	isPastTaskEnd bool
}

func (w *eventCounter) WriteHeader(status int, header http.Header) error {
	if err := w.ClientWriter.WriteHeader(status, header); err != nil {
		return err
	}
	return w.onCount(0, nil)
}

func (w *eventCounter) WriteChunk(block []byte) error {
	if err := w.ClientWriter.WriteChunk(block); err != nil || !w.target.isStream || w.isPastTaskEnd {
		return err
	}
	e, isEvent := parseEvent(block)
	if w.isPastTaskEnd = e.isTerminal(); !isEvent || w.isPastTaskEnd {
		return nil
	}
	w.count++
	return w.onCount(w.count, block)
}

// callAfter returns a writer that calls action once it has forwarded after events.
func callAfter(after int, next proxy.ClientWriter, x *target, action func(block []byte) error) proxy.ClientWriter {
	return &eventCounter{ClientWriter: next, target: x, onCount: func(count int, block []byte) error {
		if count != after {
			return nil
		}
		return action(block)
	}}
}

// interruptionParameters are those of the faults that interrupt a stream.
var interruptionParameters = []*parameter{newAfterParameter("6", 0, "the number of events to deliver; 0 also applies to a response that is not a stream")}

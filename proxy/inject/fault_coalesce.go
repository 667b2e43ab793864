package inject

import (
	"net/http"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/proxy"
)

var coalesceDefinition = &definition{
	name: "coalesce", kind: Valid,
	description: "Send several events in one chunk.",
	parameters:  []*parameter{{"window", "250ms", "how long an event may wait for later ones", parseDuration}},
	newFault:    func(a arguments) fault { return coalesceFault{getArgument[time.Duration](a, "window")} },
}

// maxCoalescedSize is the buffer size from which a chunk is sent before the end of its window.
const maxCoalescedSize = 1 << 20

type coalesceFault struct{ window time.Duration }

func (f coalesceFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return &coalescingWriter{ClientWriter: next, target: x, window: f.window}
}

// A coalescingWriter uses a timer, because a client may need an event, such as the task's ID, before the next is sent.
type coalescingWriter struct {
	proxy.ClientWriter
	target *target
	window time.Duration

	mu      sync.Mutex
	pending []byte
	timer   *time.Timer
	err     error
}

func (w *coalescingWriter) WriteChunk(block []byte) error {
	w.mu.Lock()
	if len(w.pending) > 0 {
		w.target.recordModification()
	} else {
		w.timer = time.AfterFunc(w.window, func() { _ = w.flushPending() }) // the next call returns the error
	}
	w.pending = append(w.pending, block...)
	mustFlush := w.err != nil || len(w.pending) >= maxCoalescedSize
	w.mu.Unlock()
	if mustFlush {
		return w.flushPending()
	}
	return nil
}

func (w *coalescingWriter) flushPending() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.pending) > 0 {
		w.timer.Stop()
		if w.err == nil {
			w.err = w.ClientWriter.WriteChunk(w.pending)
		}
		w.pending = w.pending[:0]
	}
	return w.err
}

func (w *coalescingWriter) End(trailer http.Header) error {
	if err := w.flushPending(); err != nil {
		return err
	}
	return w.ClientWriter.End(trailer)
}

func (w *coalescingWriter) Abort() {
	_ = w.flushPending() // the response is aborted in any case
	w.ClientWriter.Abort()
}

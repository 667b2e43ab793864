package proxy

import (
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// A safeTap enforces the contract of traffic.Tap: one call at a time, and none after OnEnd. It also recovers the
// panics of the Tap.
type safeTap struct {
	logPanic func(value any)
	stalls   *stallDetector

	mu sync.Mutex
	// tap is nil for an exchange that is not, or no longer, observed.
	tap traffic.Tap
	// waitingSince is the last read of the request or the last OnResume. It is zero while the proxy is not waiting
	// for the server.
	waitingSince time.Time
	// stalledBefore is the total stall duration at waitingSince.
	stalledBefore time.Duration
	hasResponse   bool
	// wrapped is nil unless a WrapFunc handles the exchange.
	wrapped *wrappedObservation
}

type wrappedObservation struct {
	injections []traffic.Injection
	// While isEndDeferred is set, a traffic.Complete end is stored in pendingEnd instead of being delivered.
	isEndDeferred bool
	pendingEnd    traffic.End
}

func (o *wrappedObservation) hasPendingEnd() bool { return o != nil && o.pendingEnd.Ending != "" }

func (w *safeTap) begin(observer traffic.Observer, request *traffic.Request) {
	defer w.recoverPanic()
	w.startWaiting(request.Start)
	w.tap = observer.Observe(request)
}

func (w *safeTap) startWaiting(now time.Time) {
	w.waitingSince = now
	w.stalledBefore, _ = w.stalls.getStalls(now)
}

func (w *safeTap) notifyTap(call func(traffic.Tap)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tap != nil {
		defer w.recoverPanic()
		call(w.tap)
	}
}

// recoverPanic detaches a Tap that panicked, and calls its OnEnd so that it releases its memory.
func (w *safeTap) recoverPanic() {
	value := recover()
	if value == nil {
		return
	}
	w.logPanic(value)
	if tap := w.tap; tap != nil {
		w.tap = nil
		defer func() { _ = recover() }()
		tap.OnEnd(traffic.End{At: time.Now(), Ending: traffic.Aborted})
	}
}

func (w *safeTap) resume() {
	w.notifyTap(func(tap traffic.Tap) {
		if !w.wrapped.hasPendingEnd() {
			w.startWaiting(time.Now())
			tap.OnResume(w.waitingSince)
		}
	})
}

// observeRequestChunk restarts the wait for the response header, as a Tap does, so that both measure the same interval.
func (w *safeTap) observeRequestChunk(chunk traffic.Chunk) {
	w.notifyTap(func(tap traffic.Tap) {
		if !w.hasResponse {
			w.startWaiting(chunk.At)
		}
		tap.OnRequestChunk(chunk)
	})
}

func (w *safeTap) head(head *traffic.ResponseHeader) {
	w.notifyTap(func(tap traffic.Tap) {
		w.hasResponse = true
		w.stopWaiting(tap, head.At)
		tap.OnResponseHeader(head)
	})
}

func (w *safeTap) body(chunk traffic.Chunk) {
	w.notifyTap(func(tap traffic.Tap) {
		w.stopWaiting(tap, chunk.At)
		tap.OnResponseChunk(chunk)
	})
}

// end does nothing on a second call.
func (w *safeTap) end(end traffic.End) {
	w.notifyTap(func(tap traffic.Tap) {
		w.stopWaiting(tap, end.At)
		if o := w.wrapped; o != nil {
			if !o.hasPendingEnd() {
				o.pendingEnd = end
			}
			if o.isEndDeferred && end.Ending == traffic.Complete {
				return
			}
			end = o.pendingEnd
			end.Injections = o.injections
		}
		w.tap = nil
		tap.OnEnd(end)
	})
}

// deferEnd makes a traffic.Complete end wait for stopDeferringEnd, or for a call of end with another ending.
func (w *safeTap) deferEnd() {
	w.notifyTap(func(traffic.Tap) { w.wrapped = &wrappedObservation{isEndDeferred: true} })
}

func (w *safeTap) stopDeferringEnd() {
	var pendingEnd traffic.End
	w.notifyTap(func(traffic.Tap) { w.wrapped.isEndDeferred, pendingEnd = false, w.wrapped.pendingEnd })
	if pendingEnd.Ending != "" {
		w.end(pendingEnd)
	}
}

func (w *safeTap) addInjection(injection traffic.Injection) {
	w.notifyTap(func(traffic.Tap) { w.wrapped.injections = append(w.wrapped.injections, injection) })
}

// stopWaiting excludes the stalls of this process from the server's silence.
func (w *safeTap) stopWaiting(tap traffic.Tap, now time.Time) {
	if w.waitingSince.IsZero() {
		return
	}
	total, backlog := w.stalls.getStalls(now)
	if stalled := total - w.stalledBefore + backlog; stalled > 0 {
		tap.OnResume(w.waitingSince.Add(min(stalled, now.Sub(w.waitingSince))))
	}
	w.waitingSince = time.Time{}
}

package traffic

import "time"

// NewMultiObserver returns an Observer that passes every exchange to each of observers, in order.
func NewMultiObserver(observers ...Observer) Observer {
	if len(observers) == 1 {
		return observers[0]
	}
	return multiObserver(observers)
}

type multiObserver []Observer

func (t multiObserver) Observe(r *Request) Tap {
	all := make(multiTap, len(t))
	for i, o := range t {
		all[i] = o.Observe(r)
	}
	return all
}

// NopTap is a Tap that discards an exchange.
var NopTap Tap = multiTap(nil)

type multiTap []Tap

func (ts multiTap) OnRequestChunk(c Chunk) {
	for _, t := range ts {
		t.OnRequestChunk(c)
	}
}

func (ts multiTap) OnRequestEnd() {
	for _, t := range ts {
		t.OnRequestEnd()
	}
}

func (ts multiTap) OnResponseHeader(h *ResponseHeader) {
	for _, t := range ts {
		t.OnResponseHeader(h)
	}
}

func (ts multiTap) OnResponseChunk(c Chunk) {
	for _, t := range ts {
		t.OnResponseChunk(c)
	}
}

func (ts multiTap) OnResume(at time.Time) {
	for _, t := range ts {
		t.OnResume(at)
	}
}

func (ts multiTap) OnEnd(e End) {
	for _, t := range ts {
		t.OnEnd(e)
	}
}

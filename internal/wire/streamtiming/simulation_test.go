package streamtiming

import (
	"math/rand/v2"
	"time"
)

// A chunk is the bytes that are written or read at one time.
type chunk struct {
	at   time.Duration
	size int
}

// An agent generates one chunk per event.
type agent func(r *rand.Rand) []chunk

func pickRandom[T ~int | ~int64](r *rand.Rand, low, high T) T {
	return low + T(r.Int64N(int64(high-low)+1))
}

// script accumulates the events of an agent.
type script struct {
	*rand.Rand
	now    time.Duration
	events []chunk
}

func newScript(r *rand.Rand, delay time.Duration) *script {
	s := &script{Rand: r, now: delay}
	s.writeEvents(1, 0, 300, 1200)
	return s
}

// writeEvents adds count events of low to high bytes, about gap apart.
func (s *script) writeEvents(count int, gap time.Duration, low, high int) {
	for range count {
		s.now += pickRandom(s.Rand, gap/2, gap*3/2)
		s.events = append(s.events, chunk{s.now, pickRandom(s.Rand, low, high)})
	}
}

func (s *script) finishTask() []chunk {
	s.writeEvents(3, 0, 300, 3000)
	return s.events
}

const ms = time.Millisecond

func newTokenAgent(gap time.Duration, count int) agent {
	return func(r *rand.Rand) []chunk {
		s := newScript(r, pickRandom(r, 0, 20*ms))
		s.writeEvents(count, gap, 140, 160)
		return s.finishTask()
	}
}

func simulateToolCalls(r *rand.Rand) []chunk {
	s := newScript(r, 0)
	for range pickRandom(r, 2, 8) {
		s.writeEvents(pickRandom(r, 5, 80), 25*ms, 140, 160)
		s.writeEvents(1, 5*time.Second, 300, 60_000)
	}
	return s.finishTask()
}

func simulateWholeMessages(r *rand.Rand) []chunk {
	s := newScript(r, 0)
	for range pickRandom(r, 1, 8) {
		s.writeEvents(1, 4*time.Second, 200, 300)
		s.writeEvents(5, 0, 200, 20_000)
	}
	return s.finishTask()
}

func simulateColdStart(r *rand.Rand) []chunk {
	s := newScript(r, pickRandom(r, 500*ms, 20*time.Second))
	s.writeEvents(3, 0, 200, 900)
	s.writeEvents(pickRandom(r, 40, 200), 30*ms, 140, 160)
	return s.finishTask()
}

func simulateFastTask(r *rand.Rand) []chunk {
	s := newScript(r, 0)
	s.writeEvents(pickRandom(r, 1, 400), 0, 140, 160)
	return s.finishTask()
}

// simulateBuffer emits blocks of size bytes, the first shortened by the headers, and the remainder at the end.
func simulateBuffer(written []chunk, size int) []chunk {
	const headerSize = 183
	var out []chunk
	bufferedSize, next := 0, size-headerSize
	for _, w := range written {
		for bufferedSize += w.size; bufferedSize >= next; bufferedSize, next = bufferedSize-next, size {
			out = append(out, chunk{w.at, next})
		}
	}
	if bufferedSize > 0 {
		out = append(out, chunk{written[len(written)-1].at, bufferedSize})
	}
	return out
}

// network is a simplified TCP: ordered segments, a window that doubles each round trip, and retransmissions.
type network struct {
	roundTrip, jitter time.Duration
	lossRate          float64
}

func (n network) transmitChunks(r *rand.Rand, sent []chunk) []chunk {
	const segment, initialWindow = 1448, 10 * 1448
	var out []chunk
	var round, arrived time.Duration
	window, used := initialWindow, 0
	for _, p := range sent {
		if p.at > round+n.roundTrip {
			round, window, used = p.at, initialWindow, 0
		}
		for remaining := p.size; remaining > 0; remaining -= segment {
			size := min(remaining, segment)
			if used += size; used > window {
				round, window, used = round+n.roundTrip, 2*window, size
			}
			at := max(p.at, round) + n.roundTrip + pickRandom(r, 0, n.jitter)
			if r.Float64() < n.lossRate {
				at += n.roundTrip + 200*ms
			}
			if at <= arrived && len(out) > 0 {
				out[len(out)-1].size += size
				continue
			}
			arrived = at
			out = append(out, chunk{at, size})
		}
	}
	return out
}

// classifyReads passes reads to a Tracker. It returns the first detection while the stream is open, or else the
// final classification.
func classifyReads(events, reads []chunk) Classification {
	t := Tracker{creation: creation{latestAt: events[0].at + time.Second/2, isKnown: true}}
	var previous time.Duration
	unfinished := 0
	for _, read := range reads {
		t.recordWait(read.at - previous)
		if t.IsBuffered() {
			return t.ClassifyOpenStream(false)
		}
		completed := 0
		for unfinished += read.size; len(events) > 0 && unfinished >= events[0].size; events = events[1:] {
			unfinished -= events[0].size
			completed++
		}
		t.recordRead(readSample{elapsed: read.at, size: read.size, eventCount: completed, endsMidEvent: unfinished > 0})
		previous = read.at
	}
	return t.ClassifyEndedStream(false, true)
}

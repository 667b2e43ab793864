package proxy

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// panickingTap panics in one of its methods.
type panickingTap struct {
	in   string
	ends chan traffic.Ending
}

func (f panickingTap) panicIfSelected(method string) {
	if method == f.in {
		panic("broken rule")
	}
}

func (f panickingTap) Observe(*traffic.Request) traffic.Tap { f.panicIfSelected("Observe"); return f }

func (f panickingTap) OnRequestChunk(traffic.Chunk) { f.panicIfSelected("RequestChunk") }

func (f panickingTap) OnRequestEnd() { f.panicIfSelected("RequestEnd") }

func (f panickingTap) OnResponseHeader(*traffic.ResponseHeader) { f.panicIfSelected("Header") }

func (f panickingTap) OnResponseChunk(traffic.Chunk) { f.panicIfSelected("Chunk") }

func (f panickingTap) OnResume(time.Time) { f.panicIfSelected("Resume") }

func (f panickingTap) OnEnd(e traffic.End) { f.ends <- e.Ending; f.panicIfSelected("End") }

func TestTapPanicDoesNotAffectTraffic(t *testing.T) {
	for method, expectedEnding := range map[string]traffic.Ending{
		"Observe": "", "RequestChunk": traffic.Aborted, "RequestEnd": traffic.Aborted, "Header": traffic.Aborted,
		"Chunk": traffic.Aborted, "Resume": traffic.Aborted, "End": traffic.Complete,
	} {
		t.Run(method, func(t *testing.T) {
			tap := panickingTap{method, make(chan traffic.Ending, 2)}
			g := newGate()
			r := newTestProxy(t, reverse, func(w http.ResponseWriter, r *http.Request) {
				writeAndFlush(w, string(must(io.ReadAll(r.Body))))
				g.wait(r)
				writeAndFlush(w, " pong")
			}, func(o *Options) { o.Observer = tap })
			response := r.roundTrip(r.newRequest(http.MethodPost, "/", strings.NewReader("ping")))
			g.open()
			testenv.AssertEqual(t, "ping pong", response.readBody())
			testenv.AssertEqual(t, 1, r.losses.GetCounts()["observer-panic"])
			if expectedEnding != "" {
				testenv.AssertEqual(t, expectedEnding, receiveValue(t, tap.ends))
			}
			testenv.AssertEqual(t, 0, len(tap.ends))
		})
	}
}

type resumeRecorder struct {
	traffic.Tap
	last time.Time
}

func (r *resumeRecorder) OnResume(at time.Time) { r.last = at }

func TestProcessStallIsNotServerSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tap := &resumeRecorder{Tap: traffic.NopTap}
		w := safeTap{stalls: new(stallDetector), tap: tap}
		w.stalls.recordHeartbeat(time.Now(), isProcessIdle)
		run := func(m time.Duration) {
			for range m / heartbeatInterval {
				time.Sleep(heartbeatInterval)
				w.stalls.recordHeartbeat(time.Now(), isProcessIdle)
			}
		}
		measureServerWait := func(wait func()) time.Duration {
			w.resume()
			wait()
			w.body(traffic.Chunk{At: time.Now()})
			return time.Since(tap.last)
		}
		testenv.AssertEqual(t, time.Second, measureServerWait(func() { run(time.Second) }))
		testenv.AssertEqual(t, 0, measureServerWait(func() { time.Sleep(time.Minute) }))
		testenv.AssertEqual(t, time.Second, measureServerWait(func() {
			time.Sleep(time.Minute)
			w.stalls.recordHeartbeat(time.Now(), isProcessIdle)
			run(time.Second)
		}))

		testenv.AssertEqual(t, 5*time.Second, measureServerWait(func() {
			run(5 * time.Second)
			time.Sleep(time.Second)
		}))

		w.stalls.recordHeartbeat(time.Now(), isProcessIdle)
		testenv.AssertEqual(t, 2*time.Second, measureServerWait(func() { run(2 * time.Second) }))

		// A stall that is shorter than the preceding upload is subtracted from the wait that follows the upload.
		testenv.AssertEqual(t, 0, measureServerWait(func() {
			run(5 * time.Second)
			w.observeRequestChunk(traffic.Chunk{At: time.Now()})
			time.Sleep(2 * time.Second)
		}))
	})
}

// waitRecorder adds up the time that an exchange shows as spent waiting for the server.
type waitRecorder struct {
	resumeRecorder
	total time.Duration
}

func (w *waitRecorder) OnResponseChunk(c traffic.Chunk) { w.total += c.At.Sub(w.last) }

func TestSlowClientIsNotServerSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tap := &waitRecorder{Tap: traffic.NopTap}
		_, dial := startPipeProxy(t, func(w http.ResponseWriter, _ *http.Request) {
			writeAndFlush(w, "")
			time.Sleep(time.Second)
			writeAndFlush(w, "one")
			time.Sleep(time.Second)
			writeAndFlush(w, "two")
		}, func(o *Options) {
			o.Observer = observerFunc(func(*traffic.Request) traffic.Tap { return tap })
		})
		actual := dial().sendRequest(formatGet("/", "x"))
		time.Sleep(time.Minute)
		testenv.AssertEqual(t, "onetwo", actual.readBody())
		testenv.AssertEqual(t, time.Second, tap.total)
	})
}

func TestHeartbeatKeepsRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := startPipeProxy(t, respondWith("unused"))
		time.Sleep(time.Minute)
		total, backlog := p.stalls.getStalls(time.Now())
		testenv.AssertEqual(t, 0, total+backlog)
	})
}

// Package recorder writes live traffic to a recording. It redacts secrets and never blocks the traffic.
package recorder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/platform/queue"
)

// DefaultMaxSize is the default of Options.MaxSize.
const DefaultMaxSize = 256 << 20

const (
	// In the queue, each event counts as an additional eventSize, and each header as headerSize.
	eventSize  = 128
	headerSize = 2 << 10

	batchInterval = 50 * time.Millisecond
)

// Loss reasons for an exchange that is not recorded, or only in part.
const (
	lossQueueFull   = "record-queue-full"
	lossBodyTooLong = "record-body-too-long"
	lossMemory      = "record-memory-budget"
	lossWriteFailed = "record-write-failed"
)

// Options configure a Recorder.
type Options struct {
	// Redact also masks prompts, output, file names and file contents.
	Redact bool
	// MaxSize is the size in bytes at which a file is rotated.
	MaxSize int64
	Loss    *loss.Counter
	// OnError is called for the first of consecutive failed writes, on the writer goroutine.
	OnError func(error)
}

// Recorder is a traffic.Observer. Forwarding goroutines only copy observations into a bounded queue; one goroutine
// redacts, encodes and writes them.
type Recorder struct {
	// RenamedPath is the new path of the file that existed at the recording's path, if any.
	RenamedPath string

	loss       *loss.Counter
	queue      *queue.Queue[event]
	queuedSize atomic.Int64
	writer     *writer
}

// event is one observation queued for the writer.
type event struct {
	kind     eventKind
	exchange *exchange
	at       time.Time
	data     []byte
	header   *traffic.ResponseHeader
	end      *traffic.End
	// size is the amount counted against the queue's budget.
	size int64
}

type eventKind uint8

const (
	eventStart eventKind = iota
	eventRequestBody
	eventRequestEnd
	eventHeader
	eventBody
	eventResume
	eventEnd
	// eventTick makes the writer check line ages. eventClose makes it flush and close the output.
	eventTick
	eventClose
)

// New starts a recording at path. An existing file at path is renamed.
func New(path string, options Options) (*Recorder, error) {
	out, movedTo, err := openOutput(path, cmp.Or(options.MaxSize, DefaultMaxSize))
	if err != nil {
		return nil, fmt.Errorf("cannot record to %s: %w", path, err)
	}
	r := newRecorder(out, options)
	r.RenamedPath = movedTo
	return r, nil
}

func newRecorder(out output, options Options) *Recorder {
	r := &Recorder{loss: options.Loss}
	r.writer = newWriter(out, options, func() { r.queue.Push(event{kind: eventTick}) })
	r.startQueue()
	return r
}

func (r *Recorder) startQueue() {
	// The limit is on bytes, not on events, so eventEnd can always be queued for an accepted exchange.
	r.queue = queue.New(math.MaxInt, batchInterval, func(batch []event) {
		var size int64
		for i := range batch {
			size += batch[i].size
		}
		r.writer.processBatch(batch)
		r.queuedSize.Add(-size)
	})
}

// Close writes the pending lines, unless ctx ends first, and returns the first error that lost data. Exchanges
// that are still open end as traffic.Aborted.
func (r *Recorder) Close(ctx context.Context) error {
	r.queue.Push(event{kind: eventClose})
	if err := r.queue.Close(ctx); err != nil {
		return fmt.Errorf("the recording is incomplete: %w", err)
	}
	return r.writer.err
}

// Observe implements traffic.Observer.
func (r *Recorder) Observe(request *traffic.Request) traffic.Tap {
	x := &exchange{request: request}
	if !r.tryEnqueue(event{kind: eventStart, exchange: x, at: request.Start}, headerSize) {
		return traffic.NopTap
	}
	return &tap{r, x}
}

// tryEnqueue queues e with a copy of its data. If the queue is full, it counts a loss and returns false.
func (r *Recorder) tryEnqueue(e event, size int) bool {
	e.size = int64(eventSize + size)
	if r.queuedSize.Add(e.size) <= int64(memlimit.GetBudgets().RecorderQueue) {
		if e.data = bytes.Clone(e.data); r.queue.Push(e) {
			return true
		}
	}
	r.queuedSize.Add(-e.size)
	r.loss.Add(lossQueueFull, 1)
	return false
}

// tap records one exchange until it ends or an event is lost. A gap would replay as a server fault, so recording
// of the exchange stops at the first lost event.
type tap struct {
	recorder *Recorder
	exchange *exchange
}

func (t *tap) sendEvent(e event, size int) {
	e.exchange = t.exchange
	if !t.exchange.stopped.Load() && !t.recorder.tryEnqueue(e, size) {
		t.OnEnd(traffic.End{Ending: traffic.Aborted, Untimed: true})
	}
}

func (t *tap) OnRequestChunk(c traffic.Chunk) {
	t.sendEvent(event{kind: eventRequestBody, at: c.At, data: c.Data}, len(c.Data))
}

func (t *tap) OnRequestEnd() { t.sendEvent(event{kind: eventRequestEnd}, 0) }

func (t *tap) OnResponseHeader(h *traffic.ResponseHeader) {
	t.sendEvent(event{kind: eventHeader, at: h.At, header: h}, headerSize)
}

func (t *tap) OnResume(at time.Time) { t.sendEvent(event{kind: eventResume, at: at}, 0) }

func (t *tap) OnResponseChunk(c traffic.Chunk) {
	t.sendEvent(event{kind: eventBody, at: c.At, data: c.Data}, len(c.Data))
}

func (t *tap) OnEnd(e traffic.End) {
	if !t.exchange.stopped.Swap(true) {
		t.recorder.queue.Push(event{kind: eventEnd, exchange: t.exchange, at: e.At, end: &e})
	}
}

package sqlite

import (
	"cmp"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
)

// The limits of one batch, besides those in memlimit.Budgets. Each type of data has its own, so none can displace another.
const (
	// The first finding of a key is exempt from maxFindingsPerKey and maxBatchFindings.
	maxFindingsPerKey = 1024
	maxBatchFindings  = 4096
	// streamBaseCost is the memory of a stream without its timeline, in timeline entries.
	streamBaseCost = 64
)

// writeBuffer collects the next batch. It runs on the goroutines that forward traffic.
type writeBuffer struct {
	finding.NopSink
	losses     *loss.Counter
	onNewBatch func()

	mu          sync.Mutex
	pending     *batch
	openStreams map[string]*finding.Exchange
	// failedIDs has the exchanges that have a finding and have not ended since. An exchange that ended before its
	// finding is removed only by LRU eviction.
	failedIDs *lru.Cache[string, struct{}]
}

func newWriteBuffer(losses *loss.Counter, onNewBatch func()) *writeBuffer {
	return &writeBuffer{losses: losses, onNewBatch: onNewBatch, openStreams: map[string]*finding.Exchange{}, failedIDs: lrucache.New[string, struct{}](4 * maxBatchFindings)}
}

// getPendingBatch returns the pending batch. If there is none, it creates one and calls onNewBatch.
func (w *writeBuffer) getPendingBatch() *batch {
	if w.pending == nil {
		w.pending = newBatch()
		w.onNewBatch()
	}
	return w.pending
}

// OnStreamOpen implements finding.Sink.
func (w *writeBuffer) OnStreamOpen(x *finding.Exchange) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.openStreams[x.ID] = x
}

// OnFinding implements finding.Sink.
func (w *writeBuffer) OnFinding(f *finding.Finding) {
	w.mu.Lock()
	defer w.mu.Unlock()
	b, id := w.getPendingBatch(), f.Evidence.Exchange
	key := f.GetKey().WithAnyPath() // a path may come from the wire, so it would not bound the batch
	if n := b.countsByKey[key]; n >= maxFindingsPerKey || n > 0 && len(b.findings) >= maxBatchFindings {
		w.losses.Add(lossFindingFlood, 1)
		return
	}
	b.countsByKey[key]++
	b.findings = append(b.findings, f)
	w.failedIDs.Add(id, struct{}{})
	if x := w.openStreams[id]; x != nil {
		snapshot := *cmp.Or(b.failures[id], x)
		snapshot.ResponseID = cmp.Or(f.Evidence.ResponseID, snapshot.ResponseID)
		b.failures[id] = &snapshot
	}
}

// OnExchangeEnd implements finding.Sink.
func (w *writeBuffer) OnExchangeEnd(x *finding.Exchange) {
	w.mu.Lock()
	defer w.mu.Unlock()
	b, failed := w.getPendingBatch(), w.failedIDs.Remove(x.ID)
	if x.Timeline != nil {
		failed = failed || b.failures[x.ID] != nil
		delete(w.openStreams, x.ID)
	}
	switch {
	case failed:
		if !b.addFailure(x) {
			w.losses.Add(lossTimelineDropped, 1)
		}
	case !b.addSuccess(x):
		w.losses.Add(lossQueueFull, 1)
	}
}

func (w *writeBuffer) takeBatch() *batch {
	w.mu.Lock()
	defer w.mu.Unlock()
	b := w.pending
	if b == nil {
		return newBatch()
	}
	w.pending = nil
	return b
}

// countLostBatch counts the contents of a batch that could not be written.
func (w *writeBuffer) countLostBatch(b *batch) {
	w.losses.Add(lossWriteFailed, b.successCount+len(b.findings)+len(b.failures))
}

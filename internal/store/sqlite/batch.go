package sqlite

import (
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/store/codec"
)

// A batch is what one transaction writes.
type batch struct {
	// Non-stream successes are encoded into blocks immediately, which reduces GC load. Streams are encoded by the
	// writer, because a timeline can be long.
	blocks            []*block
	streams           []*finding.Exchange
	successCount      int
	successEntryCount int

	findings          []*finding.Finding
	retractions       []*finding.Finding
	countsByKey       map[finding.Key]int
	failures          map[string]*finding.Exchange
	failureEntryCount int
}

func newBatch() *batch {
	return &batch{countsByKey: map[finding.Key]int{}, failures: map[string]*finding.Exchange{}}
}

// addSuccess adds x and returns true, unless the batch is full.
func (b *batch) addSuccess(x *finding.Exchange) bool {
	switch {
	case x.Timeline == nil && len(b.blocks) <= memlimit.GetBudgets().HistoryBlocks:
		b.addToBlock(x)
	case x.Timeline != nil && b.successEntryCount < memlimit.GetBudgets().HistoryTimelineEntries:
		b.streams = append(b.streams, x)
		b.successEntryCount += getTimelineCost(x.Timeline)
	default:
		return false
	}
	b.successCount++
	return true
}

// addFailure always adds x. It returns false if it had to drop the timeline of x.
func (b *batch) addFailure(x *finding.Exchange) bool {
	b.failures[x.ID] = x
	if x.Timeline == nil {
		return true
	}
	if b.failureEntryCount < memlimit.GetBudgets().HistoryTimelineEntries {
		b.failureEntryCount += getTimelineCost(x.Timeline)
		return true
	}
	stripped := *x
	stripped.Timeline = new(timeline.Timeline)
	stripped.Timeline.CountDropped()
	b.failures[x.ID] = &stripped
	return false
}

func getTimelineCost(t *timeline.Timeline) int {
	entries, _ := t.GetEntries()
	return streamBaseCost + len(entries)
}

func (b *batch) addToBlock(x *finding.Exchange) {
	if n := len(b.blocks); n == 0 || b.blocks[n-1].isFull() {
		b.blocks = append(b.blocks, newBlock())
	}
	b.blocks[len(b.blocks)-1].addExchange(x)
}

// takeBlocks removes the successes from b and returns them, with extra, as blocks.
func (b *batch) takeBlocks(extra []*finding.Exchange) []*block {
	for _, x := range append(b.streams, extra...) {
		b.addToBlock(x)
	}
	blocks := b.blocks
	b.blocks, b.streams = nil, nil
	return blocks
}

// listFailures returns the exchanges that have findings.
func (b *batch) listFailures() []*finding.Exchange {
	var all []*finding.Exchange
	for _, x := range b.failures {
		if x.Ending == "" {
			x = markAborted(*x)
		}
		all = append(all, x)
	}
	return all
}

// markAborted returns the record of an open stream that remains if its end is never stored.
func markAborted(x finding.Exchange) *finding.Exchange {
	x.Ending = traffic.Aborted
	return codec.SnapshotStream(x)
}

// listUnmatchedFindings returns the findings whose exchange is not in b.failures, because it ended in an earlier
// batch or has not ended.
func (b *batch) listUnmatchedFindings() []*finding.Finding {
	var all []*finding.Finding
	for _, f := range b.findings {
		if b.failures[f.Evidence.Exchange] == nil {
			all = append(all, f)
		}
	}
	return all
}

package memory

import "math"

// Each class of exchange has its own evictionList, so that a flood of one class evicts no other.
const (
	openStreams = iota
	nonStreamSuccesses
	streamSuccesses
	failures
	// exampleFailures retains the evidence of a rare finding while another repeats indefinitely.
	exampleFailures
	classCount
)

// classLimits limits the exchanges and the timeline entries of each class. The timeline limit is a multiple
// of Budgets.RecentTimelineEntries.
var classLimits = [classCount]struct{ maxExchanges, timelineShares int }{
	// An open stream is in memory anyway, and leaves this class when it ends.
	openStreams:        {math.MaxInt, math.MaxInt32},
	nonStreamSuccesses: {1000, 0},
	streamSuccesses:    {500, 1},
	failures:           {1000, 1},
	exampleFailures:    {1000, 2},
}

func getEvictionClass(e *entry) int {
	switch {
	case e.isOpenStream():
		return openStreams
	case e.isExample:
		return exampleFailures
	case len(e.Findings) > 0:
		return failures
	case e.IsStream:
		return streamSuccesses
	}
	return nonStreamSuccesses
}

// evictionList is an intrusive linked list, because container/list would allocate once per exchange.
type evictionList struct {
	oldest, newest           *entry
	entryCount, timelineSize int
}

func (s *evictionList) add(e *entry) {
	e.list, e.prev, e.next = s, s.newest, nil
	if s.newest == nil {
		s.oldest = e
	} else {
		s.newest.next = e
	}
	s.newest = e
	s.entryCount++
	s.timelineSize += e.timelineSize
}

func (s *evictionList) remove(e *entry) {
	if e.prev == nil {
		s.oldest = e.next
	} else {
		e.prev.next = e.next
	}
	if e.next == nil {
		s.newest = e.prev
	} else {
		e.next.prev = e.prev
	}
	s.entryCount--
	s.timelineSize -= e.timelineSize
}

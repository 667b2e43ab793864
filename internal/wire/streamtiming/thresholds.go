package streamtiming

import "time"

// The thresholds that group reads and events into bursts.
const (
	// MinBurstGap is the shortest wait between two reads that starts a new burst.
	MinBurstGap = 100 * time.Millisecond
	// maxShortBurstDuration is the longest burst whose reads count as simultaneous.
	maxShortBurstDuration = 50 * time.Millisecond
	// EventBatchWindow groups events when two streams are compared. It is measured from the first event of a
	// batch, so unlike MinBurstGap it also divides a steady stream into batches.
	EventBatchWindow = 20 * time.Millisecond

	// maxRoundTrip exceeds most network round trips, which also split a large burst mid-event.
	maxRoundTrip = 400 * time.Millisecond
	// minClientStall is the shortest time blocked on the client that invalidates the timing of a burst.
	minClientStall = 50 * time.Millisecond
	// maxHeaderSize exceeds the part of a buffer's first block that the headers use, and is less than the growth of
	// a TCP window.
	maxHeaderSize = 1000

	// PreambleEventCount is the largest first burst that is not evidence of buffering. Any server that starts slowly
	// sends response.created, response.in_progress, an item and its part together.
	PreambleEventCount = 5
)

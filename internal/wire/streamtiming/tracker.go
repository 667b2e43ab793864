// Package streamtiming reads an event stream and classifies its timing: whether it was buffered, and why it was
// truncated.
package streamtiming

import (
	"math/bits"
	"time"
)

// readSample describes one read from the server.
type readSample struct {
	// elapsed is measured from the end of the request.
	elapsed time.Duration
	size    int
	// eventCount and commentCount count the events and comment lines that the read completed.
	eventCount, commentCount int
	// endsMidEvent is set if the read ended inside an event.
	endsMidEvent bool
}

// alignmentCounts counts the reads that completed an event, by whether they ended on an event boundary. A server's
// writes do; a buffer's blocks end anywhere.
type alignmentCounts struct{ alignedCount, midEventCount int }

func (e *alignmentCounts) countAlignment(r readSample) {
	if r.endsMidEvent {
		e.midEventCount++
	} else {
		e.alignedCount++
	}
}

// burst is a sequence of reads that are less than MinBurstGap apart.
type burst struct {
	start, end                     time.Duration
	size, eventCount, commentCount int
	alignmentCounts
	endsMidEvent     bool
	precedingSilence time.Duration
	// longestBlocked is the longest time that a slow client, or a stall of this process, delayed a read.
	longestBlocked time.Duration
}

// Tracker aggregates the reads of a stream in constant space. Its zero value is ready to use.
type Tracker struct {
	current burst
	// firstBurst is the first ended burst that contains an event.
	firstBurst burst
	// isFirstBurstSplit is set if firstBurst is a split burst.
	isFirstBurstSplit bool

	eventCount, commentCount int
	alignmentCounts
	firstEventAt, lastEventAt time.Duration
	blockedBeforeFirstEvent   time.Duration
	isClientPaced             bool
	// backlog estimates how far the reads lag behind the server: time spent blocked adds to it, and waiting reduces it.
	backlog time.Duration

	// These count the ended bursts that contain an event. A split burst resembles a buffer's block and is followed
	// by a significant wait.
	burstCount, shortBurstCount, splitBurstCount int
	// blockSize is the size of the smallest split burst, except firstBurst, which shares its buffer with the
	// headers.
	blockSize int
	// isAfterBlock is set if the previous burst resembled a block. A short wait after the next one is then
	// significant.
	isAfterBlock bool
	// hasRegularBlocks is set if two split bursts had a similar size.
	hasRegularBlocks bool
	longestSplitWait time.Duration
	// longestEarlierWait is the longest silence before current.precedingSilence.
	longestEarlierWait time.Duration

	cadence  cadence
	creation creation
	// isNeverFlushed is set while a gzip or deflate body has had no flushMarker.
	isNeverFlushed bool

	// earlyKeepAliveCount counts the bursts of comments before the first event.
	earlyKeepAliveCount int
	// bufferedKeepAlives is the burst that contained all of the stream's first keep-alives, if there is one.
	bufferedKeepAlives burst
}

func (t *Tracker) recordRead(r readSample) {
	b := &t.current
	if b.size == 0 {
		b.start = r.elapsed
	}
	b.end, b.endsMidEvent = r.elapsed, r.endsMidEvent
	b.size += r.size
	b.eventCount += r.eventCount
	b.commentCount += r.commentCount
	t.commentCount += r.commentCount
	if r.eventCount > 0 {
		if t.eventCount == 0 {
			t.firstEventAt = r.elapsed
		}
		t.eventCount += r.eventCount
		t.lastEventAt = r.elapsed
		t.countAlignment(r)
		b.countAlignment(r)
	}
	if t.firstBurst.eventCount > 0 && t.commentCount == b.commentCount && b.hasBufferedKeepAlives() {
		t.bufferedKeepAlives = *b
	}
}

// recordBlocked records time spent on the client, during which the server's bytes accumulated unread.
func (t *Tracker) recordBlocked(duration time.Duration) {
	t.backlog += duration
	if t.eventCount == 0 {
		t.blockedBeforeFirstEvent += duration
	}
	t.current.longestBlocked = max(t.current.longestBlocked, duration)
	t.isClientPaced = t.isClientPaced || duration >= minClientStall
}

// getBacklogAfter returns the backlog after a wait for the server. A wait longer than a round trip shows that no data
// was queued.
func (t *Tracker) getBacklogAfter(wait time.Duration) time.Duration {
	if wait >= maxRoundTrip {
		return 0
	}
	return max(0, t.backlog-wait)
}

// MayBeWriteTimeout reports whether the server may have closed the connection because its data was not being read: the
// stream broke, after finalSilence, while the source was still reading a backlog. A close-delimited body has no reset,
// and breaks in the middle of an event.
func (t *Tracker) MayBeWriteTimeout(finalSilence time.Duration, isReset bool) bool {
	const minWriteTimeout = 500 * time.Millisecond
	return (isReset || t.current.endsMidEvent) && t.getBacklogAfter(finalSilence) >= minWriteTimeout
}

// recordWait records the server's silence before the next read. A wait of at least MinBurstGap ends the current burst.
func (t *Tracker) recordWait(wait time.Duration) {
	t.backlog = t.getBacklogAfter(wait)
	if wait < MinBurstGap {
		return
	}
	b := t.current
	t.current, t.longestEarlierWait = burst{precedingSilence: wait}, max(t.longestEarlierWait, b.precedingSilence)
	if t.eventCount == 0 && b.commentCount > 0 && !b.endsMidEvent {
		t.earlyKeepAliveCount++
	}
	// After a wait that is much longer than the time blocked, the burst did end where the server's data ended.
	if b.eventCount == 0 || b.longestBlocked >= max(minClientStall, wait/2) {
		return
	}
	t.cadence.recordBurst(&b)
	isFirst := t.firstBurst.eventCount == 0
	isBlock := b.isBufferBlock() && (!b.hasLargeEvents() || wait >= minConclusiveDelay)
	isSplit := isBlock && (wait >= maxRoundTrip || isFirst || t.isAfterBlock)
	t.isAfterBlock = isBlock
	if isFirst {
		t.firstBurst, t.isFirstBurstSplit = b, isSplit
	}
	t.burstCount++
	if b.isShort() {
		t.shortBurstCount++
	}
	if isSplit {
		t.splitBurstCount++
		t.longestSplitWait = max(t.longestSplitWait, wait)
		if !isFirst {
			t.recordBlockSize(b.size)
		}
	}
}

func (t *Tracker) recordBlockSize(size int) {
	isSimilarSize := func(other int) bool { return other > 0 && max(size-other, other-size) < maxHeaderSize }
	t.hasRegularBlocks = t.hasRegularBlocks || isSimilarSize(t.blockSize) || t.isFirstBurstSplit && isSimilarSize(t.firstBurst.size)
	if t.blockSize == 0 || size < t.blockSize {
		t.blockSize = size
	}
}

// isBufferBlock distinguishes a full buffer from a server that uses two writes for one event, and from a steady
// stream that a lost packet interrupted mid-event.
func (b *burst) isBufferBlock() bool {
	const minBufferSize = 512
	isBufferMultiple := b.size%minBufferSize == 0
	if !b.endsMidEvent {
		// A partial zstd or brotli frame decodes to nothing, so only the size reveals such a block.
		return isBufferMultiple && b.eventCount >= 2 && b.isShort()
	}
	return b.midEventCount > b.alignedCount && (isBufferMultiple || b.eventCount >= 2 && b.size >= minBufferSize/2)
}

// hasLargeEvents reports whether the events of b span so many packets that any network stall splits one. The size of
// such a burst is no evidence either, because a source with a fixed read size rounds it.
func (b *burst) hasLargeEvents() bool {
	const minLargeEventSize = 8 << 10
	return b.size > minLargeEventSize*b.eventCount
}

// hasBufferedKeepAlives reports whether b contains both the keep-alives of a long silence and the events that
// ended it.
func (b *burst) hasBufferedKeepAlives() bool {
	const minKeepAliveCount, minSilence = 3, 10 * time.Second
	return b.commentCount >= minKeepAliveCount && b.eventCount > 0 && b.precedingSilence >= minSilence && b.isShort()
}

func (b *burst) isShort() bool { return b.end-b.start <= maxShortBurstDuration }

// isFullBuffer reports whether the size of b plus the headers may be a power of two.
func (b *burst) isFullBuffer() bool { return 1<<bits.Len(uint(b.size-1))-b.size < maxHeaderSize }

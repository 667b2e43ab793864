package app

import (
	"runtime/debug"
	"runtime/metrics"
)

// A connection needs a deep stack only while it is being opened. The runtime shrinks stacks during garbage collection,
// which only allocation triggers, so silent streams would retain their peak memory for minutes.
const (
	// minStackGrowth is the growth of all stacks that justifies a collection: about 500 new connections.
	minStackGrowth = 8 << 20
	// maxIdleAllocation is the most that an idle process allocates between two samples.
	maxIdleAllocation = 256 << 10
)

// idleDetector detects the end of a burst of new connections from periodic samples.
type idleDetector struct {
	// baseStackSize is the lowest stack size since the last burst.
	baseStackSize, allocatedSize uint64
}

// addSample takes the current size of all stacks and the cumulative heap allocation. It returns true once per burst.
func (d *idleDetector) addSample(stackSize, allocatedSize uint64) bool {
	isIdle := allocatedSize-d.allocatedSize <= maxIdleAllocation
	d.baseStackSize, d.allocatedSize = min(d.baseStackSize, stackSize), allocatedSize
	if !isIdle || stackSize < d.baseStackSize+minStackGrowth {
		return false
	}
	d.baseStackSize = stackSize
	return true
}

// newIdleMemoryReleaser returns a periodic job that returns the stacks and garbage of a burst to the system.
func newIdleMemoryReleaser() func() {
	var detector idleDetector
	samples := []metrics.Sample{{Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	return func() {
		if metrics.Read(samples); detector.addSample(samples[0].Value.Uint64(), samples[1].Value.Uint64()) {
			go debug.FreeOSMemory()
		}
	}
}

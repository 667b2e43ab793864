package app

import "testing"

func TestIdleDetectorFiresOnceAfterEachBurst(t *testing.T) {
	const mib = 1 << 20
	var detector idleDetector
	for _, sample := range []struct {
		name                     string
		stackSize, allocatedSize uint64
		expected                 bool
	}{
		{"no connections", mib, 0, false},
		{"allocation without new connections", mib, 100 * mib, false},
		{"idle after that allocation", mib, 100 * mib, false},
		{"during a burst", 30 * mib, 120 * mib, false},
		{"after the burst", 30 * mib, 120 * mib, true},
		{"stacks that did not shrink", 30 * mib, 120 * mib, false},
		{"closed connections", mib, 120 * mib, false},
		{"during a smaller burst", 12 * mib, 130 * mib, false},
		{"after the smaller burst", 12 * mib, 130 * mib, true},
	} {
		if actual := detector.addSample(sample.stackSize, sample.allocatedSize); actual != sample.expected {
			t.Errorf("%s: addSample returned %t, expected %t", sample.name, actual, sample.expected)
		}
	}
}

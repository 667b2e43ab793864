package proxy

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

// simulateThrottling runs a stallDetector for total in a process that runs only during the first runTime of each
// period. It returns the duration that would be subtracted from a wait of total, and the number of heartbeats.
func simulateThrottling(total, period, runTime time.Duration, isIdle bool) (stalled time.Duration, heartbeatCount int) {
	var detector stallDetector
	start := time.Unix(1_000_000, 0)
	for elapsed := time.Duration(0); elapsed < total; heartbeatCount++ {
		elapsed += detector.recordHeartbeat(start.Add(elapsed), func() bool { return isIdle })
		if elapsed%period >= runTime {
			elapsed = elapsed.Truncate(period) + period
		}
	}
	last := detector.last.Load()
	return last.stalled + last.backlog, heartbeatCount
}

func TestStallDetectorMeasuresThrottling(t *testing.T) {
	const total, ms = 20 * time.Second, time.Millisecond
	for _, c := range []struct{ period, runTime time.Duration }{{100 * ms, 3 * ms}, {100 * ms, 20 * ms}, {50 * ms, 2 * ms}, {200 * ms, 30 * ms}, {time.Second, 10 * ms}} {
		expected := total / c.period * (c.period - c.runTime)
		if actual, _ := simulateThrottling(total, c.period, c.runTime, false); actual < expected*9/10 || actual > total {
			t.Errorf("running for %s of each %s: measured %s, expected about %s", c.runTime, c.period, actual, expected)
		}
	}
}

// On a loaded machine every wake-up is late, but a read is delayed by only one of them.
func TestShortStallsOfIdleProcessDoNotAccumulate(t *testing.T) {
	for _, period := range []time.Duration{30 * time.Millisecond, 100 * time.Millisecond} {
		if actual, _ := simulateThrottling(time.Minute, period, time.Millisecond, true); actual != period {
			t.Errorf("measured %s, expected one period of %s", actual, period)
		}
	}
}

func TestProcessWithRunnableGoroutineIsNotIdle(t *testing.T) {
	var isStopped atomic.Bool
	defer isStopped.Store(true)
	go func() {
		for !isStopped.Load() {
			runtime.Gosched()
		}
	}()
	// The runtime's counts are approximate while a goroutine changes its state.
	for range 100 {
		if !isProcessIdle() {
			return
		}
	}
	t.Error("isProcessIdle returned true while another goroutine was runnable")
}

func TestStallDetectorIgnoresIsolatedShortStalls(t *testing.T) {
	if actual, _ := simulateThrottling(time.Minute, 700*time.Millisecond, 620*time.Millisecond, false); actual != 0 {
		t.Errorf("measured %s, expected 0", actual)
	}
}

func TestStallDetectorDoesNotSampleWithoutStalls(t *testing.T) {
	if stalled, heartbeatCount := simulateThrottling(time.Second, time.Hour, time.Hour, true); stalled != 0 || heartbeatCount != 8 {
		t.Errorf("measured %s in %d heartbeats, expected 0 in 8", stalled, heartbeatCount)
	}
}

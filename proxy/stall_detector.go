package proxy

import (
	"context"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// heartbeatInterval is no multiple of the usual periods of a CPU quota, so that a throttled heartbeat is late.
	heartbeatInterval = 125 * time.Millisecond
	// A gap between heartbeats above stallThreshold means that the process was not running.
	stallThreshold = 2 * heartbeatInterval

	// A heartbeat that is more than maxTimerDelay late may be a sample of many short stalls. To measure them, the
	// heartbeats of the following samplingDuration are samplingInterval apart.
	maxTimerDelay    = 15 * time.Millisecond
	samplingInterval = 10 * time.Millisecond
	samplingDuration = time.Second
)

// stallDetector detects stalls of the whole process (CPU overload or throttling, SIGSTOP, a suspended machine), so that
// the server is not blamed for the data that accumulated meanwhile.
type stallDetector struct {
	last atomic.Pointer[heartbeat]
}

type heartbeat struct {
	at time.Time
	// interval is the time until the next heartbeat is due.
	interval time.Duration
	// stalled is the total duration of all long stalls before at.
	stalled time.Duration
	// shortStallEnd is the end of the latest delay that was too short to count by itself.
	shortStallEnd time.Time
	// backlog is the duration of the short stalls whose input may still be unread at at.
	backlog time.Duration
}

func (p *stallDetector) run(ctx context.Context) {
	timer := time.NewTimer(heartbeatInterval)
	defer timer.Stop()
	for {
		timer.Reset(p.recordHeartbeat(time.Now(), isProcessIdle))
		select {
		case <-timer.C:
		case <-ctx.Done():
			return
		}
	}
}

// isProcessIdle reports whether the calling goroutine is the only one that is running or runnable.
func isProcessIdle() bool {
	samples := []metrics.Sample{{Name: "/sched/goroutines/running:goroutines"}, {Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()+samples[1].Value.Uint64() <= 1
}

// recordHeartbeat returns the time until the next heartbeat is due.
func (p *stallDetector) recordHeartbeat(now time.Time, isIdle func() bool) time.Duration {
	next := &heartbeat{at: now, interval: heartbeatInterval}
	if last := p.last.Load(); last != nil {
		longStall, shortStall := last.measureStall(now)
		next.stalled, next.shortStallEnd, next.backlog = last.stalled+longStall, last.shortStallEnd, shortStall
		if delay := now.Sub(last.at) - last.interval; delay > maxTimerDelay && delay <= stallThreshold {
			next.shortStallEnd = now
		}
		// An idle process has read the input of all earlier stalls, so a socket that is still silent is really silent.
		// The input of the latest stall may not have been polled yet.
		if last.backlog > 0 && now.Sub(next.shortStallEnd) < samplingDuration && !isIdle() {
			next.backlog += last.backlog
		}
	}
	if now.Sub(next.shortStallEnd) < samplingDuration {
		next.interval = samplingInterval
	}
	p.last.Store(next)
	return next.interval
}

// getStalls returns the total duration of all long stalls, and the time by which short stalls may have delayed a read
// at now. A stream may resume from a stall before the heartbeat does, so an overdue heartbeat already counts.
func (p *stallDetector) getStalls(now time.Time) (total, backlog time.Duration) {
	last := p.last.Load()
	if last == nil {
		return 0, 0
	}
	longStall, shortStall := last.measureStall(now)
	return last.stalled + longStall, last.backlog + shortStall
}

// measureStall classifies the gap between h and now. At most one result is not zero.
func (h *heartbeat) measureStall(now time.Time) (longStall, shortStall time.Duration) {
	// The monotonic clock stops while a machine sleeps; only the wall clock shows that.
	gap := max(now.Sub(h.at), time.Duration(now.UnixNano()-h.at.UnixNano()))
	if gap > stallThreshold {
		return gap, 0
	}
	// Short stalls count only if the process is stopped for longer than it runs. Isolated ones delay no read for long,
	// and subtracting them would distort the measurement of a server's timeout.
	if delay := gap - h.interval; delay > maxTimerDelay && delay > h.at.Sub(h.shortStallEnd) {
		return 0, gap
	}
	return 0, 0
}

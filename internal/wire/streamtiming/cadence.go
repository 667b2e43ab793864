package streamtiming

import "time"

// cadence detects batches of events that arrive at a fixed interval, as from a hop that flushes on a timer.
type cadence struct {
	// lastStart is the start of the latest burst, and lastInterval its distance from the previous burst or the request.
	lastStart, lastInterval time.Duration
	// period is the latest interval that repeated, and repeatCount counts the batches whose interval did.
	period                  time.Duration
	repeatCount, burstCount int
}

func (c *cadence) recordBurst(b *burst) {
	const minBatchSize = 3
	interval := b.start - c.lastStart
	if b.eventCount >= minBatchSize && (interval-c.lastInterval).Abs() <= maxShortBurstDuration+interval/50 && b.end-b.start <= interval/10 {
		c.period = interval
		c.repeatCount++
	}
	c.lastStart, c.lastInterval = b.start, interval
	c.burstCount++
}

// getFlushPeriod returns the interval at which most bursts arrived, or 0 if there is none.
func (t *Tracker) getFlushPeriod() time.Duration {
	c := t.cadence
	c.recordBurst(&t.current)
	// The first two bursts start the cadence, and the end of the stream flushes the last one early.
	if c.repeatCount < 2 || 2*c.repeatCount < c.burstCount-3 {
		return 0
	}
	return c.period
}

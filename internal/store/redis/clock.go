package redis

import (
	"context"
	"errors"
	"time"
)

const (
	// maxUncertainty keeps the error of a converted timestamp well below one second, the shortest time limit of
	// any rule.
	maxUncertainty = 250 * time.Millisecond
	// driftDivisor bounds the drift between two clocks at 1/5000 of the elapsed time (200 ppm).
	driftDivisor = 5000
)

var errHighLatency = errors.New("the round-trip time to Redis is too long to synchronize clocks")

// clockSync converts between local time and the Redis clock, which all replicas share.
type clockSync struct {
	getLocalTime func() time.Time
	getRedisTime func(context.Context) (time.Time, error)
	// offset is Redis time minus local time, accurate to within uncertainty.
	offset, uncertainty time.Duration
	lastSyncAt          time.Time
}

// updateOffset samples the Redis clock and keeps the more precise of the old and new estimates. jumped reports
// whether either clock was stepped.
func (c *clockSync) updateOffset(ctx context.Context) (jumped bool, err error) {
	requestedAt := c.getLocalTime()
	redisTime, err := c.getRedisTime(ctx)
	if err != nil {
		return false, err
	}
	now := c.getLocalTime()
	uncertainty := now.Sub(requestedAt)/2 + time.Microsecond
	offset := redisTime.Sub(requestedAt.Add(uncertainty))

	isFirstSync := c.lastSyncAt.IsZero()
	c.uncertainty += now.Sub(c.lastSyncAt) / driftDivisor
	c.lastSyncAt = now
	// NTP slewing causes a small discrepancy, which does not count as a jump.
	discrepancy := (offset - c.offset).Abs() - uncertainty - c.uncertainty
	if isFirstSync || discrepancy > 0 || uncertainty < c.uncertainty {
		c.offset, c.uncertainty = offset, uncertainty
	}
	if c.uncertainty > maxUncertainty {
		err = errHighLatency
	}
	return !isFirstSync && discrepancy > enqueueDelay, err
}

// toRedisMillis converts t to Unix milliseconds on the Redis clock.
func (c *clockSync) toRedisMillis(t time.Time) int64 { return t.Add(c.offset).UnixMilli() }

// toLocalTime is the inverse of toRedisMillis.
func (c *clockSync) toLocalTime(millis int64) time.Time { return time.UnixMilli(millis).Add(-c.offset) }

package redis

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestClockSyncRetainsBestEstimateAndDetectsJump(t *testing.T) {
	now := time.Now()
	var offset, roundTrip time.Duration
	c := clockSync{
		getLocalTime: func() time.Time { return now },
		getRedisTime: func(context.Context) (time.Time, error) {
			now = now.Add(roundTrip)
			return now.Add(offset), nil
		},
	}
	for i, step := range []struct {
		offset, roundTrip, maxUncertainty time.Duration
		jumped                            bool
		err                               error
	}{
		{offset: time.Hour, roundTrip: time.Second, maxUncertainty: time.Second, err: errHighLatency},
		{offset: time.Hour, roundTrip: time.Millisecond, maxUncertainty: time.Millisecond},
		{offset: time.Hour, roundTrip: time.Second, maxUncertainty: time.Millisecond},
		{offset: -time.Hour, roundTrip: time.Millisecond, maxUncertainty: time.Millisecond, jumped: true},
	} {
		offset, roundTrip = step.offset, step.roundTrip
		jumped, err := c.updateOffset(t.Context())
		if jumped != step.jumped || !errors.Is(err, step.err) || c.uncertainty > step.maxUncertainty || (c.offset-offset).Abs() > c.uncertainty {
			t.Errorf("step %d: %v ± %v, jumped: %v, %v", i, c.offset, c.uncertainty, jumped, err)
		}
	}
}

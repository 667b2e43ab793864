package active

import (
	"context"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
)

// The limits on probes. The hourly limits apply per server and per kind of probe, so that one kind cannot exhaust
// the quota of another.
const (
	requestsPerSecond = 10
	// maxRequestsPerJob includes retries.
	maxRequestsPerJob = 40

	containersPerHour    = 30
	rejectionJobsPerHour = 100
	followUpsPerHour     = 200
	// deduplicationPeriod is how long a Budget records that a target was probed.
	deduplicationPeriod = 24 * time.Hour
)

// A Budget consumes one of the limit uses of key within period, and reports whether one was available. Keys
// contain no secrets.
type Budget func(ctx context.Context, key string, limit int, period time.Duration) (bool, error)

func newLocalBudget() Budget {
	type window struct {
		end  time.Time
		used int
	}
	var mu sync.Mutex
	windows := lrucache.New[string, window](1 << 15)
	return func(_ context.Context, key string, limit int, period time.Duration) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		w, _ := windows.Get(key)
		if now := time.Now(); !now.Before(w.end) {
			w = window{end: now.Add(period)}
		}
		w.used++
		windows.Add(key, w)
		return w.used <= limit, nil
	}
}

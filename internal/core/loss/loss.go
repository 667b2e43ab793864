// Package loss counts the data that uhp-probe dropped or did not inspect so as not to block traffic.
package loss

import (
	"maps"
	"sync"
)

// Counter holds one count per reason. The zero value is ready to use, and a nil *Counter discards all counts.
type Counter struct {
	// OnFirst, if set before the first Add, is called once for each reason. It must not block.
	OnFirst func(reason string)

	mu       sync.Mutex
	byReason map[string]int64
}

// Add counts n losses. reason becomes a metric label, so it must be a constant that is listed in Reasons.
func (c *Counter) Add(reason string, n int) {
	if c == nil || n == 0 {
		return
	}
	c.mu.Lock()
	if c.byReason == nil {
		c.byReason = map[string]int64{}
	}
	isFirst := c.byReason[reason] == 0
	c.byReason[reason] += int64(n)
	c.mu.Unlock()
	if isFirst && c.OnFirst != nil {
		c.OnFirst(reason)
	}
}

// GetCounts returns a copy of the current counts, by reason.
func (c *Counter) GetCounts() map[string]int64 {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.byReason)
}

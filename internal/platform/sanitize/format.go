package sanitize

import "time"

// RoundDuration rounds d for display: to 100 ms from one second up, and otherwise to 1 ms.
func RoundDuration(d time.Duration) time.Duration {
	if d >= time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Millisecond)
}

package streamtiming

import (
	"testing"
	"time"
)

func TestClassifyTruncation(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		total, idle, longestGap time.Duration
		expected                Cause
	}{
		"typical idle timeout":             {63400 * ms, 60010 * ms, 3 * s, IdleTimeout},
		"short idle timeout":               {2700 * ms, 2003 * ms, 50 * ms, IdleTimeout},
		"unusual idle timeout":             {13400 * ms, 12002 * ms, 50 * ms, IdleTimeout},
		"periodic idle cleanup":            {247 * s, 243400 * ms, 3 * s, IdleTimeout},
		"a silence from the start":         {2004 * ms, 1800 * ms, 0, IdleTimeout},
		"the same at Envoy's default":      {15006 * ms, 14996 * ms, 0, TotalDeadline},
		"a deadline while data arrives":    {15006 * ms, 200 * ms, 400 * ms, TotalDeadline},
		"a deadline during a tool call":    {29050 * ms, 8300 * ms, s, TotalDeadline},
		"deadline after an equal silence":  {60 * s, 15 * s, 15 * s, TotalDeadline},
		"a crash while data arrives":       {17400 * ms, 20 * ms, 400 * ms, Reset},
		"fractional idle timeout":          {8600 * ms, 7400 * ms, 50 * ms, IdleTimeout},
		"worker killed after 30 s":         {30600 * ms, 100 * ms, 500 * ms, TotalDeadline},
		"worker killed during a tool call": {30800 * ms, 20400 * ms, 500 * ms, TotalDeadline},
		"first write after the deadline":   {122100 * ms, 2400 * ms, 2500 * ms, TotalDeadline},
		"crash after a write past 120 s":   {122100 * ms, 300 * ms, 2500 * ms, Reset},
		"coarse idle timeout near 60 s":    {60900 * ms, 60500 * ms, 50 * ms, IdleTimeout},
		"immediate crash":                  {20 * ms, 0, 0, Reset},
	} {
		if actual := ClassifyTruncation(c.total, c.idle, c.longestGap); actual != c.expected {
			t.Errorf("%s: actual %s, expected %s", name, actual, c.expected)
		}
	}
}

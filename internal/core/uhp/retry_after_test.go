package uhp

import (
	"net/http"
	"testing"
	"time"
)

func TestParseRetryAfter(t *testing.T) {
	const noon = "Mon, 19 Oct 2026 12:00:00 GMT"
	for _, test := range []struct {
		retryAfter, date string
		expectedDelay    time.Duration
		expectedOK       bool
	}{
		{"30", "", 30 * time.Second, true},
		{"0", noon, 0, true},
		{"Mon, 19 Oct 2026 12:00:30 GMT", noon, 29 * time.Second, true},
		{noon, noon, 0, true},
		{"Mon, 01 Jan 0001 00:00:00 GMT", noon, 0, true},
		{noon, "", 0, false},
		{"", noon, 0, false},
		{"-1", noon, 0, false},
		{"1.5", noon, 0, false},
		{"99999999999", noon, 0, false},
	} {
		delay, ok := ParseRetryAfter(http.Header{"Retry-After": {test.retryAfter}, "Date": {test.date}})
		if delay != test.expectedDelay || ok != test.expectedOK {
			t.Errorf("%+v: actual delay %s, ok %t", test, delay, ok)
		}
	}
}

package uhp

import (
	"net/http"
	"strconv"
	"time"
)

// ParseRetryAfter returns the minimum delay that the Retry-After field of a response header requests.
// ok is false if the field is missing or malformed, or is a date and header has no valid Date field.
//
// A date is compared only with the Date field, because the local clock may differ from the server's.
// Both have a resolution of one second, so delay is their difference less one second, and at least 0.
// There is no upper limit: the caller must apply its own.
func ParseRetryAfter(header http.Header) (delay time.Duration, ok bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	retryAt, retryErr := http.ParseTime(value)
	sentAt, sentErr := http.ParseTime(header.Get("Date"))
	if retryErr != nil || sentErr != nil {
		return 0, false
	}
	return max(retryAt.Sub(sentAt), time.Second) - time.Second, true
}

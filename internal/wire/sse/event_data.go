package sse

import "bytes"

// IsEventData reports whether a message with data counts as an event. Some gateways append [DONE], and some servers
// send blank data as a keep-alive.
func IsEventData(data []byte) bool {
	trimmed := bytes.TrimSpace(data)
	return len(trimmed) > 0 && string(trimmed) != "[DONE]"
}

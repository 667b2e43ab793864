package finding

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// Exchange summarizes one request and its response, without their content. Durations are measured from Start, and
// are zero for an event that has not occurred.
type Exchange struct {
	ID     string
	Start  time.Time
	Method string
	Host   string
	// Path has no query, and segments that grant access are redacted.
	Path string
	// Route is one of a fixed set of templates, so it can be a metric label.
	Route string
	// IsUHP is false for a request outside the protocol, which no rule evaluates.
	IsUHP bool
	Probe string
	// TraceParent is the request's W3C trace context, if it had one.
	TraceParent string

	Status     int
	ResponseID string
	// IsGatewayError is set if an intermediary responded that it got no response from the server. It is not stored.
	IsGatewayError bool
	// Capabilities is set when this exchange was a successful discovery.
	Capabilities map[string]bool

	HeaderLatency time.Duration
	Duration      time.Duration
	// BlockedDuration is the time spent writing to the client instead of waiting for the server.
	BlockedDuration time.Duration
	// WireSize counts the response body as it was on the wire.
	WireSize int64
	// Ending is empty while the exchange is open.
	Ending traffic.Ending
	// Cause explains an unreachable or reset ending, or is CauseRedirectOutsideAPI.
	Cause string
	// Untimed is set when the source has no chunk timestamps.
	Untimed bool
	// Injections lists the faults that uhp-probe applied to the response. It is set when the exchange ends.
	Injections []traffic.Injection

	// Timeline is nil unless the response is an event stream. It grows until the exchange ends.
	Timeline          *timeline.Timeline
	EventCount        int
	FirstEventLatency time.Duration
	// LongestGap is the longest wait for the server between two reads.
	LongestGap time.Duration
}

// CauseRedirectOutsideAPI is the Cause of a UHP request that got status 301, 307 or 308 with a Location that is not a
// UHP route.
const CauseRedirectOutsideAPI = "redirected to a path outside the API"

package api

import (
	"bytes"
	"sort"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// Exchange is one request and its response. Durations are microseconds from Start.
type Exchange struct {
	ID         string    `json:"id"`
	Start      time.Time `json:"start"`
	Method     string    `json:"method"`
	Host       string    `json:"host"`
	Path       string    `json:"path"`
	Route      string    `json:"route"`
	UHP        bool      `json:"uhp"`
	Probe      string    `json:"probe,omitempty"`
	Replica    string    `json:"replica,omitempty"`
	Status     int       `json:"status"`
	ResponseID string    `json:"response_id,omitempty"`
	Headers    int64     `json:"headers_us"`
	// Duration is the elapsed time if the exchange is still open.
	Duration int64 `json:"duration_us"`
	Blocked  int64 `json:"blocked_us"`
	Bytes    int64 `json:"bytes"`
	// Ending is empty while the exchange is open.
	Ending  traffic.Ending `json:"ending"`
	Cause   string         `json:"cause,omitempty"`
	Untimed bool           `json:"untimed,omitzero"`
	Stream  bool           `json:"stream"`
	Events  int            `json:"events,omitzero"`
	// Sparkline summarizes a stream's timeline, with one character per time bucket.
	Sparkline  string             `json:"shape,omitempty"`
	Findings   []*finding.Finding `json:"findings"`
	Timeline   *Timeline          `json:"timeline,omitzero"`
	Injections []Injection        `json:"injections,omitempty"`
}

// Injection is a fault that uhp-probe applied to the response of an Exchange.
type Injection struct {
	Specification  string `json:"specification"`
	Offset         int64  `json:"offset_us"`
	IsInterruption bool   `json:"interruption,omitzero"`
	Status         int    `json:"status,omitzero"`
}

// Timeline holds the timeline entries from index From, with one array per field.
type Timeline struct {
	From    int      `json:"from"`
	Offsets []int64  `json:"offsets_us"`
	Kinds   []int    `json:"kinds"`
	Sizes   []uint32 `json:"sizes"`
	Dropped int      `json:"dropped"`
}

// NewExchange converts x, omitting its timeline.
func NewExchange(x store.Exchange) Exchange {
	duration := x.Duration
	if x.Ending == "" && x.Replica == "" { // a peer's snapshot says nothing about the time after it
		duration = time.Since(x.Start)
	}
	result := Exchange{
		ID: x.ID, Start: x.Start.UTC(), Method: x.Method, Host: x.Host, Path: x.Path, Route: x.Route, UHP: x.IsUHP,
		Probe: x.Probe, Replica: x.Replica, Status: x.Status, ResponseID: x.ResponseID,
		Headers: x.HeaderLatency.Microseconds(), Duration: duration.Microseconds(), Blocked: x.BlockedDuration.Microseconds(),
		Bytes: x.WireSize, Ending: x.Ending, Cause: x.Cause, Untimed: x.Untimed,
		Stream: x.IsStream, Events: x.EventCount, Findings: x.Findings,
	}
	for _, i := range x.Injections {
		result.Injections = append(result.Injections, Injection{i.Specification, i.At.Sub(x.Start).Microseconds(), i.IsInterruption, i.Status})
	}
	if x.Timeline != nil && !x.Untimed {
		result.Sparkline = formatSparkline(x.Timeline, duration)
	}
	return result
}

// NewExchanges converts each of exchanges with NewExchange.
func NewExchanges(exchanges []store.Exchange) Exchanges {
	results := make([]Exchange, len(exchanges))
	for i, x := range exchanges {
		results[i] = NewExchange(x)
	}
	return Exchanges{results}
}

// NewTimeline converts the entries of t starting at index from. It returns nil if t is nil.
func NewTimeline(t *timeline.Timeline, from int) *Timeline {
	if t == nil {
		return nil
	}
	entries, dropped := t.GetEntries()
	from = min(from, len(entries))
	entryCount := len(entries) - from
	columns := &Timeline{From: from, Offsets: make([]int64, entryCount), Kinds: make([]int, entryCount), Sizes: make([]uint32, entryCount), Dropped: dropped}
	for i, entry := range entries[from:] {
		columns.Offsets[i], columns.Kinds[i], columns.Sizes[i] = entry.Offset.Microseconds(), int(entry.Kind), entry.Size
	}
	return columns
}

// formatSparkline divides duration into buckets, and writes '|' for a bucket with an event, '.' for one with only
// other bytes, and ' ' for an empty one. After a bucket's first event it skips to the next bucket by binary
// search, so a long stream costs about as much as a short one.
func formatSparkline(t *timeline.Timeline, duration time.Duration) string {
	const bucketCount = 48
	entries, dropped := t.GetEntries()
	if dropped > 0 {
		return "" // the last buckets would wrongly appear empty
	}
	getBucket := func(entry timeline.Entry) int {
		return int(min(max(entry.Offset, 0)/(max(duration, 0)/bucketCount+1), bucketCount-1))
	}
	sparkline := bytes.Repeat([]byte{' '}, bucketCount)
	for len(entries) > 0 {
		entry, bucket := entries[0], getBucket(entries[0])
		entries = entries[1:]
		switch {
		case entry.Kind.IsEvent():
			sparkline[bucket] = '|'
			entries = entries[sort.Search(len(entries), func(i int) bool { return getBucket(entries[i]) > bucket }):]
		case entry.Kind == timeline.Chunk:
			sparkline[bucket] = max(sparkline[bucket], '.')
		}
	}
	return string(sparkline)
}

// Package timeline records when each chunk and event of a stream arrived, without their content.
package timeline

import (
	"slices"
	"sync"
	"time"
)

// MaxEntries limits the length of one timeline. An entry takes 16 bytes.
const MaxEntries = 1 << 18

// Kind is the type of an Entry. The values are stored, so they must not change.
type Kind uint8

// The entry kinds.
const (
	Chunk     Kind = 1 // one read from the server; Size is its bytes on the wire
	Event     Kind = 2 // any other event; Size is its decoded bytes
	Text      Kind = 3 // an event that carries a part of the output text
	Terminal  Kind = 4 // the event that ends the task
	KeepAlive Kind = 5 // a comment line
	Blocked   Kind = 6 // a write to the client that blocked from Offset; Size is in microseconds
	Cancel    Kind = 7 // a cancel request for this task, in another exchange
)

// IsEvent reports whether k is Event, Text or Terminal.
func (k Kind) IsEvent() bool { return k == Event || k == Text || k == Terminal }

// Entry is one point on a timeline.
type Entry struct {
	// Offset is measured from the start of the request.
	Offset time.Duration
	Size   uint32
	Kind   Kind
}

// Timeline is an append-only list of entries. It is safe for concurrent use.
type Timeline struct {
	mu      sync.Mutex
	entries []Entry
	dropped int
}

// Add appends entry, or counts it as dropped if the timeline has MaxEntries.
func (t *Timeline) Add(entry Entry) {
	t.mu.Lock()
	if len(t.entries) < MaxEntries {
		t.entries = append(t.entries, entry)
	} else {
		t.dropped++
	}
	t.mu.Unlock()
}

// CountDropped counts an entry that the caller dropped because of the memory limit.
func (t *Timeline) CountDropped() {
	t.mu.Lock()
	t.dropped++
	t.mu.Unlock()
}

// GetEntries returns the current entries, which the caller must not modify, and the number of dropped entries.
func (t *Timeline) GetEntries() (entries []Entry, dropped int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.entries), t.dropped
}

// Package memlimit divides the memory limit of the process into budgets, and enforces the budget of inspection.
package memlimit

import (
	"errors"
	"sync/atomic"
)

// The errors of Buffer.Append.
var (
	ErrTooLarge  = errors.New("over the size limit")
	ErrExhausted = errors.New("the inspection memory limit is reached")
)

// Limiter is a byte quota that is safe for concurrent use. A nil *Limiter has no limit.
type Limiter struct {
	available atomic.Int64
}

// NewLimiter returns a Limiter with size bytes available.
func NewLimiter(size int64) *Limiter {
	l := new(Limiter)
	l.available.Store(size)
	return l
}

// Reserve reserves n bytes and returns true, or returns false if fewer are available.
func (l *Limiter) Reserve(n int) bool {
	if l == nil || l.available.Add(-int64(n)) >= 0 {
		return true
	}
	l.available.Add(int64(n))
	return false
}

// Release returns n reserved bytes.
func (l *Limiter) Release(n int) {
	if l != nil && n != 0 {
		l.available.Add(int64(n))
	}
}

// Buffer is a byte slice of at most Limit bytes whose capacity is reserved from Limiter.
type Buffer struct {
	Limiter *Limiter
	Limit   int
	data    []byte
}

// maxIdleCapacity is the largest capacity that Reset retains, because a stream may be idle for hours.
const maxIdleCapacity = 1 << 10

// Append appends p. On an error, the buffer is unchanged.
func (b *Buffer) Append(p []byte) error {
	err := b.Grow(len(p))
	if err == nil {
		b.data = append(b.data, p...)
	}
	return err
}

// Grow raises the capacity so that n more bytes fit. On an error, the buffer is unchanged.
func (b *Buffer) Grow(n int) error {
	requiredSize := len(b.data) + n
	if requiredSize > b.Limit {
		return ErrTooLarge
	}
	if requiredSize > cap(b.data) {
		size := min(max(requiredSize, 2*cap(b.data)), b.Limit)
		if size > maxIdleCapacity {
			size = min(roundUpToPowerOfTwo(size), b.Limit)
		}
		if !b.Limiter.Reserve(size - cap(b.data)) {
			return ErrExhausted
		}
		grown := append(allocateSlice(size), b.data...)
		recycleSlice(b.data)
		b.data = grown
	}
	return nil
}

// Bytes returns the contents, which are valid until the next change.
func (b *Buffer) Bytes() []byte { return b.data }

// Len returns the size of the contents.
func (b *Buffer) Len() int { return len(b.data) }

// Reset empties the buffer, and frees its memory if that exceeds 1 KiB.
func (b *Buffer) Reset() {
	if cap(b.data) > maxIdleCapacity {
		b.Free()
	}
	b.data = b.data[:0]
}

// Free empties the buffer and releases its capacity to b.Limiter.
func (b *Buffer) Free() {
	b.Limiter.Release(cap(b.data))
	recycleSlice(b.data)
	b.data = nil
}

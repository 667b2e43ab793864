// Package queue decouples producers from a blocking consumer with a bounded queue that is consumed in batches.
package queue

import (
	"context"
	"sync"
	"time"
)

// Queue passes items to one consumer goroutine and never blocks a producer.
type Queue[T any] struct {
	limit   int
	wake    chan struct{}
	closing chan struct{}
	done    chan struct{}

	mu     sync.Mutex
	items  []T
	closed bool
}

// New starts a queue of at most limit pending items. The first item after an idle period is consumed immediately.
// consume is then called at most once per interval, so a busy producer causes no extra wake-ups. batch is valid
// only during the call.
func New[T any](limit int, interval time.Duration, consume func(batch []T)) *Queue[T] {
	q := &Queue[T]{
		limit:   limit,
		wake:    make(chan struct{}, 1),
		closing: make(chan struct{}),
		done:    make(chan struct{}),
	}
	go q.runConsumer(interval, consume)
	return q
}

// Push adds item. It returns false if the queue is full or closed, and the caller must count the loss.
func (q *Queue[T]) Push(item T) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || len(q.items) >= q.limit {
		return false
	}
	q.items = append(q.items, item)
	if len(q.items) == 1 {
		select {
		case q.wake <- struct{}{}:
		default:
		}
	}
	return true
}

// Close rejects new items and waits until the pending ones are consumed or ctx ends, because the consumer may be
// blocked on a full pipe or disk.
func (q *Queue[T]) Close(ctx context.Context) error {
	q.mu.Lock()
	if !q.closed {
		q.closed = true
		close(q.closing)
	}
	q.mu.Unlock()
	select {
	case <-q.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *Queue[T]) runConsumer(interval time.Duration, consume func([]T)) {
	defer close(q.done)
	var batch []T
	for {
		select {
		case <-q.wake:
		case <-q.closing:
		}
		q.mu.Lock()
		batch, q.items = q.items, batch[:0]
		isClosed := q.closed
		q.mu.Unlock()

		if len(batch) > 0 {
			consume(batch)
			clear(batch)
		}
		if isClosed {
			return
		}
		select {
		case <-time.After(interval):
		case <-q.closing:
		}
	}
}

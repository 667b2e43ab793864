package admin

import (
	"context"
	"encoding/json/v2"
	"net/http"
	"time"

	"github.com/r3labs/sse/v2"

	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

const (
	findingsStream    = "findings"
	exchangesStream   = "exchanges"
	heartbeatInterval = 10 * time.Second
	// feedWriteTimeout is how long a write may block before the subscriber is disconnected.
	feedWriteTimeout = 10 * time.Second
)

// A subscription is one subscriber's cursor in a feed.
type subscription interface {
	// getPollInterval returns the time between two calls of sendPending.
	getPollInterval() time.Duration
	// sendPending sends the messages after the cursor. If send returns false, the next call retries that message.
	// isClosing is true once the run has ended, and done is true if nothing is left to send.
	sendPending(send func(id string, message any) bool, isClosing bool) (done bool)
}

// serveFeed creates one sse.Server per subscriber, because a stalled subscriber blocks all others on the same
// sse.Server. A slow subscriber lags, but no message is dropped.
func (s *Server) serveFeed(w http.ResponseWriter, r *http.Request) {
	var q store.Query
	stream := findingsStream
	setters := newQueryParameters(&q)
	setters["stream"] = bindEnum(&stream, findingsStream, exchangesStream)
	if err := parseParameters(r, setters); err != nil {
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	var f subscription = &exchangeSubscription{server: s, query: q}
	if stream == findingsStream {
		f = s.newFindingSubscription(q, r.Header.Get("Last-Event-ID"))
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	events := sse.New()
	events.AutoReplay, events.BufferSize = false, 1
	events.Headers["X-Accel-Buffering"] = "no"
	events.OnSubscribe = func(string, *sse.Subscriber) {
		s.runPublishLoop(ctx, f, func(e *sse.Event) bool { return events.TryPublish(stream, e) })
	}
	events.OnUnsubscribe = func(string, *sse.Subscriber) { events.Close() }
	events.CreateStream(stream)

	// sse.Server reads the stream name from the query, and rejects a non-numeric Last-Event-ID.
	r = r.Clone(ctx)
	r.URL.RawQuery = "stream=" + stream
	r.Header.Del("Last-Event-ID")
	events.ServeHTTP(&deadlineWriter{w, http.NewResponseController(w), cancel}, r)
}

func (s *Server) runPublishLoop(ctx context.Context, f subscription, publish func(*sse.Event) bool) {
	// The sse.Server queue is a channel to another goroutine, so it is often full briefly.
	publishWithRetry := func(e *sse.Event) bool {
		for range 20 {
			if publish(e) {
				return true
			}
			time.Sleep(time.Millisecond)
		}
		return false
	}
	send := func(id string, message any) bool {
		data, err := json.Marshal(message, outfile.JSONOptions)
		return err == nil && publishWithRetry(&sse.Event{ID: []byte(id), Data: data})
	}
	poll, heartbeat := time.NewTicker(f.getPollInterval()), time.NewTicker(heartbeatInterval)
	defer poll.Stop()
	defer heartbeat.Stop()
	for closing := s.closing.Done(); ; {
		isClosing := s.closing.Err() != nil
		// An empty event makes sse.Server end the response after the queued events.
		if f.sendPending(send, isClosing) && isClosing && publishWithRetry(&sse.Event{}) {
			return
		}
		select {
		case <-poll.C:
		case <-heartbeat.C:
			publish(&sse.Event{Comment: []byte("keep-alive")})
		case <-closing:
			closing = nil
		case <-ctx.Done():
			return
		}
	}
}

// deadlineWriter calls cancel when a write times out or a flush fails. sse.Server ignores write errors.
type deadlineWriter struct {
	http.ResponseWriter
	controller *http.ResponseController
	cancel     func()
}

func (w *deadlineWriter) Write(p []byte) (int, error) {
	w.cancelOnError(w.controller.SetWriteDeadline(time.Now().Add(feedWriteTimeout)))
	return w.ResponseWriter.Write(p)
}

func (w *deadlineWriter) Flush() {
	w.cancelOnError(w.controller.Flush())
	// Clear the deadline: in HTTP/2 it resets the stream even if no write is in progress.
	w.cancelOnError(w.controller.SetWriteDeadline(time.Time{}))
}

func (w *deadlineWriter) cancelOnError(err error) {
	if err != nil {
		w.cancel()
	}
}

package mockserver

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	keepAliveComment = ": keep-alive\n\n"
	// feedBufferSize is the number of events that a harness feed buffers before it drops new ones.
	feedBufferSize = 256
	// resetDeadline is the time after which streamDeadlineReset aborts a stream.
	resetDeadline = 2 * time.Second
)

func newStreamResponse(stream func(http.ResponseWriter)) *httpResponse {
	header := http.Header{"Content-Type": {"text/event-stream"}, "Cache-Control": {"no-cache"}}
	return &httpResponse{status: http.StatusOK, header: header, stream: stream}
}

// getResumeIndex returns the index of the first frame for a request with a repeated Idempotency-Key: the frame
// after Last-Event-ID, or 0 if that id is absent, out of range or the terminal event.
func (s *Server) getResumeIndex(c *requestContext, t *task) int {
	last, err := strconv.Atoi(c.Header.Get("Last-Event-ID"))
	switch {
	case err != nil, last < 0, last >= len(t.frames), last == len(t.frames)-1 && !t.isRunning():
		return 0
	case s.hasFault(streamResume):
		return last
	}
	return last + 1
}

func (s *Server) streamTask(c *requestContext, t *task, first int) *httpResponse {
	return newStreamResponse(func(w http.ResponseWriter) {
		var out io.WriteCloser = flushWriter{w}
		for _, f := range s.faults {
			if f.wrapWriter != nil {
				out = f.wrapWriter(c, w.Header(), out)
			}
		}
		if s.writeFrames(c, t, first, out) {
			_ = out.Close() // This fails only if the client has disconnected.
		} else if s.hasFault(streamDisconnect) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.finishTask(t, "cancelled")
		}
	})
}

// writeFrames writes the frames of t to out, from index next until t ends. It returns false if the client
// disconnects first.
func (s *Server) writeFrames(c *requestContext, t *task, next int, out io.Writer) bool {
	var deadline <-chan time.Time
	if s.hasFault(streamDeadlineReset) {
		deadline = time.After(resetDeadline)
	}
	for {
		s.mu.Lock()
		frames, progress, running := t.frames[next:], t.progress, t.isRunning()
		s.mu.Unlock()
		next += len(frames)
		for _, f := range frames {
			if _, err := out.Write(s.formatFrame(f)); err != nil {
				return false
			}
		}
		if !running {
			return true
		}

		var keepAlive, idle <-chan time.Time
		switch {
		case s.hasFault(streamIdleReset):
			idle = time.After(3 * s.keepAlive)
		case !s.hasFault(streamSilent):
			keepAlive = time.After(s.keepAlive)
		}
		select {
		case <-progress:
		case <-keepAlive:
			if _, err := io.WriteString(out, keepAliveComment); err != nil {
				return false
			}
		case <-idle:
			panic(http.ErrAbortHandler) // net/http aborts the response.
		case <-deadline:
			panic(http.ErrAbortHandler)
		case <-c.Context().Done():
			return false
		}
	}
}

func (s *Server) formatFrame(f frame) []byte {
	if s.hasFault(crlfFraming) {
		return fmt.Appendf(nil, "event: %s\r\nid: %d\r\ndata: %s\r\n\r\n", f.eventType, f.sequence, f.data)
	}
	return formatDataFrame(f.data)
}

func formatDataFrame(data []byte) []byte { return fmt.Appendf(nil, "data: %s\n\n", data) }

// openFeed streams the events of every task on h until the client disconnects.
func (s *Server) openFeed(c *requestContext, h *harness) *httpResponse {
	return newStreamResponse(func(w http.ResponseWriter) {
		feed := make(chan []byte, feedBufferSize)
		s.mu.Lock()
		s.feeds[feed] = h.id
		s.mu.Unlock()
		defer func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.feeds, feed)
		}()

		// The initial comment flushes the response header.
		for message := []byte(keepAliveComment); ; {
			if _, err := (flushWriter{w}).Write(message); err != nil {
				return
			}
			select {
			case message = <-feed:
			case <-time.After(s.keepAlive):
				message = []byte(keepAliveComment)
			case <-c.Context().Done():
				return
			case <-s.closed:
				return
			}
		}
	})
}

func (s *Server) broadcastFrame(t *task, f frame) {
	for feed, harnessID := range s.feeds {
		if harnessID != t.session.harnessID {
			continue
		}
		select {
		case feed <- formatDataFrame(encodeJSON(object{"session_id": t.session.id, "response_id": t.id, "event": f.data})):
		default: // A slow reader must not block the task.
		}
	}
}

// A flushWriter flushes after each write.
type flushWriter struct{ w http.ResponseWriter }

func (f flushWriter) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.w).Flush()
}

func (flushWriter) Close() error { return nil }

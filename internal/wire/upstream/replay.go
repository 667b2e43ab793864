package upstream

import (
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// maxReplaySize limits the retained part of one body. A GOAWAY arrives within one round trip, in which flow control
// lets only a prefix of a larger body be sent.
const maxReplaySize = 4 << 20

var errNotRepeatable = errors.New("it dropped the request, which cannot be sent again")

// RoundTripWithReplay is RoundTrip for a body that can be read only once. It retains what it has sent until the
// response header arrives, reserved from limiter. net/http can then retry an HTTP/2 stream that the server has
// declared unprocessed, with GOAWAY or REFUSED_STREAM.
func (t *Transport) RoundTripWithReplay(req *http.Request, limiter *memlimit.Limiter) (*http.Response, error) {
	if req.Body == nil || req.URL.Scheme != "https" {
		return t.RoundTrip(req)
	}
	body := &replayableBody{source: req.Body, sent: memlimit.Buffer{Limiter: limiter, Limit: maxReplaySize}}
	defer body.stopRetaining()
	req = req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{GotConn: body.recordProtocol}))
	req.Body, req.GetBody = io.NopCloser(body), body.rewindBody
	return t.RoundTrip(req)
}

// replayableBody has one reader at a time: net/http waits for an attempt's upload to end before it retries.
type replayableBody struct {
	source  io.Reader
	isHTTP2 atomic.Bool

	mu   sync.Mutex
	sent memlimit.Buffer
	// unread is the suffix of sent that the current attempt has yet to read.
	unread    []byte
	isStopped bool
}

func (b *replayableBody) recordProtocol(info httptrace.GotConnInfo) {
	conn, ok := info.Conn.(*tls.Conn)
	b.isHTTP2.Store(ok && conn.ConnectionState().NegotiatedProtocol == "h2")
}

func (b *replayableBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	b.mu.Unlock()
	if n > 0 {
		return n, nil
	}
	n, err := b.source.Read(p)
	if !b.retainBytes(p[:n]) {
		b.stopRetaining()
	}
	return n, err
}

func (b *replayableBody) retainBytes(p []byte) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.isStopped && b.isHTTP2.Load() && b.sent.Append(p) == nil
}

// stopRetaining frees the buffer. A response may precede the end of the upload, so the unread bytes are copied.
func (b *replayableBody) stopRetaining() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isStopped, b.unread = true, append([]byte(nil), b.unread...)
	b.sent.Free()
}

// rewindBody fails on HTTP/1, where net/http would also repeat a request that the server may have processed.
func (b *replayableBody) rewindBody() (io.ReadCloser, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.isStopped || !b.isHTTP2.Load() {
		return nil, errNotRepeatable
	}
	b.unread = b.sent.Bytes()
	return io.NopCloser(b), nil
}

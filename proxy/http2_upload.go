package proxy

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// upload is the request body as the transport reads it, on a goroutine of its own.
type upload struct {
	body io.Reader
	tap  *safeTap
	// isComplete is set at the end of the body, hasFailed if the client did not deliver it.
	isComplete, hasFailed atomic.Bool
}

func (x *http2Exchange) attachUpload(out *http.Request) {
	r := x.request
	x.upload.body, x.upload.tap = r.Body, &x.tap
	x.trace.WroteRequest = x.waitForEarlyResponse
	out.Body, out.ContentLength = &x.upload, r.ContentLength
	if r.ContentLength < 0 || len(r.Trailer) > 0 {
		if r.Trailer == nil {
			r.Trailer = http.Header{}
		}
		// net/http fills this map at the end of the body, just before the transport sends it.
		out.Trailer = r.Trailer
		out.ContentLength, out.TransferEncoding = -1, []string{"chunked"}
	}
}

func (u *upload) Read(p []byte) (int, error) {
	// The transport reads once more after the last byte, perhaps after the handler has returned.
	if u.isComplete.Load() {
		return 0, io.EOF
	}
	n, err := u.body.Read(p)
	if n > 0 {
		u.tap.observeRequestChunk(traffic.Chunk{At: time.Now(), Data: p[:n]})
	}
	if errors.Is(err, io.EOF) {
		u.isComplete.Store(true)
		u.tap.notifyTap(traffic.Tap.OnRequestEnd)
	} else if err != nil {
		u.hasFailed.Store(true)
	}
	return n, err
}

// Close leaves the body to the server: closing it would wait for the client to send the rest.
func (u *upload) Close() error { return nil }

const earlyResponseTimeout = 250 * time.Millisecond

// waitForEarlyResponse delays a write error of the upload. A server that rejects an upload responds and closes, and
// the transport would report whichever it detects first.
func (x *http2Exchange) waitForEarlyResponse(wrote httptrace.WroteRequestInfo) {
	if wrote.Err == nil || x.upload.hasFailed.Load() {
		return
	}
	select {
	case <-x.request.Context().Done():
	case <-time.After(earlyResponseTimeout):
	}
}

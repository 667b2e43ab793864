package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// chunkHookWriter replaces WriteChunk, and removes Content-Length.
type chunkHookWriter struct {
	ClientWriter
	writeChunk func(client ClientWriter, data []byte) error
}

func (w chunkHookWriter) WriteHeader(status int, header http.Header) error {
	header = header.Clone()
	header.Del("Content-Length")
	return w.ClientWriter.WriteHeader(status, header)
}

func (w chunkHookWriter) WriteChunk(data []byte) error { return w.writeChunk(w.ClientWriter, data) }

// wrapPath wraps only the exchanges for /wrapped.
func wrapPath(writeChunk func(ClientWriter, []byte) error) func(*Options) {
	return func(o *Options) {
		o.WrapClientWriter = func(request *traffic.Request, client Client) (ClientWriter, func()) {
			if request.Target != "/wrapped" {
				return nil, nil
			}
			return chunkHookWriter{client, writeChunk}, nil
		}
	}
}

func TestWrappedResponseIsReframed(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, respondWith("ab"), wrapPath(func(client ClientWriter, data []byte) error {
			return client.WriteChunk(bytes.Repeat(data, 2))
		}))
		for _, step := range [][2]string{{"/wrapped", "abab"}, {"/", "ab"}, {"/wrapped", "abab"}} {
			testenv.AssertEqual(t, step[1], r.sendGet(step[0]).readBody())
			testenv.AssertEqual(t, "ab", string(r.waitForEnd(traffic.Complete).body))
		}
	})
}

func TestWrapperEndsOrAbortsResponseEarly(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		r := newTestProxy(t, m, abortMidBody(newGate()), wrapPath(func(client ClientWriter, data []byte) error {
			return errors.Join(client.WriteChunk(data[:1]), client.End(http.Header{"Sum": {"1"}}))
		}))
		response := r.sendGet("/wrapped")
		testenv.AssertEqual(t, "p", response.readBody())
		testenv.AssertEqual(t, "1", response.Trailer.Get("Sum"))
		r.waitForEnd(traffic.Aborted)

		g := newGate()
		r = newTestProxy(t, m, abortMidBody(newGate()), wrapPath(func(client ClientWriter, _ []byte) error {
			<-g.opened
			client.Abort()
			return nil
		}))
		response = r.sendGet("/wrapped")
		g.open()
		assertTruncated(t, response)
		r.waitForEnd(traffic.Aborted)
	})
}

func TestWrapperRespondsWithoutForwarding(t *testing.T) {
	forEachMode(t, func(t *testing.T, m mode) {
		var requestCount atomic.Int32
		r := newTestProxy(t, m, func(http.ResponseWriter, *http.Request) { requestCount.Add(1) }, func(o *Options) {
			o.WrapClientWriter = func(_ *traffic.Request, client Client) (ClientWriter, func()) {
				return nil, func() { overloaded.write(client) }
			}
		})
		r.roundTrip(r.newRequest(http.MethodPost, "/", io.MultiReader(bytes.NewReader([]byte("{}"))))).
			assertErrorResponse(t, http.StatusServiceUnavailable, "uhp_probe_overloaded")
		r.waitForEnd(traffic.Aborted)
		testenv.AssertEqual(t, 0, requestCount.Load())
	})
}

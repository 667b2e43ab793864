package proxy

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
)

// An http2Exchange is an exchange of an HTTP/2 client, which net/http serves and forwards.
type http2Exchange struct {
	exchange
	request *http.Request
	client  handlerWriter
	// writer is client, or a wrapper around it.
	writer ClientWriter
	upload upload
	trace  httptrace.ClientTrace

	// interimMu orders 1xx responses, which arrive on the transport's goroutine, before the final one.
	interimMu   sync.Mutex
	hasResponse bool
}

// serveHTTP handles what the relay hands to net/http: HTTP/2 requests, and CONNECT.
func (p *Proxy) serveHTTP(w http.ResponseWriter, r *http.Request) {
	client := getClientConn(r)
	client.hasRequest.Store(true)
	if rejected := p.admitRequest(); rejected != nil {
		p.rejectRequest(w, r, rejected)
		return
	}
	defer p.inFlight.Release(1)
	switch {
	case p.alive.Err() != nil || r.Method == "PRI":
		panic(http.ErrAbortHandler)
	case r.Method == http.MethodConnect:
		p.serveConnect(w, r, client)
		return
	}
	selected, rejected := p.routeRequest(client, r.RequestURI, r.Host, r.Header)
	if rejected != nil {
		p.rejectRequest(w, r, rejected)
		return
	}
	x := &http2Exchange{proxy: p, route: selected, request: r, client: handlerWriter{ResponseWriter: w}}
	x.forward()
	x.client.resetIfAborted()
}

func (x *http2Exchange) forward() {
	request := &traffic.Request{Start: time.Now(), Method: x.request.Method, Proto: x.request.Proto, Header: x.request.Header}
	x.begin(request)
	// This takes effect only if a wrapper finishes the response before the server does.
	defer x.endObservation(traffic.Aborted, nil)
	if x.writer = &x.client; x.proxy.opts.WrapClientWriter != nil {
		wrapper, respond := x.wrapWriter(x.request.Context(), request, &x.client)
		if respond != nil {
			x.respondLocally(respond)
			return
		}
		x.writer = cmp.Or(wrapper, x.writer)
	}
	response, err := x.roundTrip()
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode == http.StatusSwitchingProtocols {
			err = errors.New("it sent 101 Switching Protocols to a request without Upgrade")
		}
	}
	switch {
	case err == nil:
		x.forwardResponse(response)
	case x.isCancelled():
		x.abort(traffic.ClientClosed, nil)
	case x.proxy.resetsIfUnreachable(x.route.server):
		x.endUnreachable(err)
		x.client.Abort()
	default:
		x.endUnreachable(err).write(&x.client)
	}
}

// respondLocally calls respond after the request body has been observed.
func (x *http2Exchange) respondLocally(respond func()) {
	x.upload.body, x.upload.tap = x.request.Body, &x.tap
	if _, err := io.Copy(io.Discard, &x.upload); err != nil {
		x.abort(traffic.ClientClosed, nil)
	} else {
		respond()
	}
}

func (x *http2Exchange) forwardResponse(response *http.Response) {
	at := time.Now()
	x.tap.head(&traffic.ResponseHeader{At: at, Status: response.StatusCode, Header: response.Header})
	if response.ContentLength == 0 || !http1.HasResponseBody(x.request.Method, response.StatusCode) {
		x.tap.end(traffic.End{At: at, Ending: traffic.Complete})
		x.client.deferFlush = x.writer == &x.client
	}
	for name := range response.Trailer {
		x.client.Header().Add("Trailer", name)
	}
	writeErr := x.writer.WriteHeader(response.StatusCode, x.getClientHeader(response.Header))

	// An unknown length is negative, and so never counts down to zero.
	remaining := response.ContentLength
	var readErr error
	for readErr == nil && writeErr == nil && !x.client.isFinished {
		x.tap.resume()
		// An empty read of a chunked or HTTP/2 body waits for data, so a silent stream holds no buffer.
		if _, readErr = response.Body.Read(nil); readErr == nil {
			readErr, writeErr = x.forwardChunk(response.Body, &remaining)
		}
	}
	switch {
	case x.client.isFinished:
	case writeErr != nil:
		// The time spent on the client is not the server's silence.
		x.tap.resume()
		x.abort(traffic.ClientClosed, nil)
	case errors.Is(readErr, io.EOF):
		x.tap.end(traffic.End{At: time.Now(), Ending: traffic.Complete})
		if x.writer.End(response.Trailer) != nil {
			x.client.Abort()
		}
	case x.isCancelled():
		x.abort(traffic.ClientClosed, nil)
	default:
		x.abort(traffic.Reset, readErr)
	}
}

func (x *http2Exchange) forwardChunk(body io.Reader, remaining *int64) (readErr, writeErr error) {
	b := getBuffer()
	defer b.release()
	size, readErr := body.Read(b.input)
	if size == 0 {
		return readErr, nil
	}
	at := time.Now()
	x.tap.body(traffic.Chunk{At: at, Data: b.input[:size]})
	*remaining -= int64(size)
	isLast := errors.Is(readErr, io.EOF)
	if isLast || *remaining == 0 {
		// The client may act on the response as soon as it has these bytes.
		x.tap.end(traffic.End{At: at, Ending: traffic.Complete})
	}
	// The last bytes are sent with the end of the stream, when the handler returns.
	if isLast && x.writer == &x.client {
		x.client.deferFlush = true
	}
	return readErr, x.writer.WriteChunk(b.input[:size])
}

// isCancelled reports whether the client or Shutdown caused an error of the transport.
func (x *http2Exchange) isCancelled() bool {
	return x.request.Context().Err() != nil || x.upload.hasFailed.Load()
}

func (x *http2Exchange) abort(ending traffic.Ending, err error) {
	x.endObservation(ending, err)
	x.writer.Abort()
}

package proxy

import (
	"context"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
)

// A WrapFunc is called before an inspected request is forwarded, and returns at most one of its results.
//
// wrapper receives the server's response, after the Observer, and sends any response to client. Once it has called End
// or Abort on client it gets no further calls, and the rest of the server's response is discarded.
//
// respond is called instead of forwarding the request, once its body has been observed. It must call End or Abort on
// client.
type WrapFunc func(request *traffic.Request, client Client) (wrapper ClientWriter, respond func())

// A Client is the ClientWriter of an exchange that a WrapFunc may modify. The observation of that exchange ends just
// before the client can see the end of its response, so that it has every injection, and precedes the client's reaction.
type Client interface {
	ClientWriter
	// Context is cancelled when the client disconnects, the exchange ends or the proxy aborts it.
	Context() context.Context
	// RecordInjection adds injection to traffic.End. It must precede a WriteHeader that has a Content-Length.
	RecordInjection(injection traffic.Injection)
	// EndObservation ends the observation without ending the response. End and Abort imply it.
	EndObservation()
}

// wrappedClient implements Client.
type wrappedClient struct {
	ClientWriter
	exchange *exchange
	method   string
	ctx      context.Context
}

// wrapWriter calls Options.WrapClientWriter, which must be set, if the server is inspected.
func (x *exchange) wrapWriter(ctx context.Context, request *traffic.Request, writer ClientWriter) (wrapper ClientWriter, respond func()) {
	if !x.route.server.isInspected {
		return nil, nil
	}
	wrapper, respond = x.proxy.opts.WrapClientWriter(request, &wrappedClient{writer, x, request.Method, ctx})
	if wrapper != nil || respond != nil {
		x.tap.deferEnd()
	}
	return wrapper, respond
}

func (c *wrappedClient) Context() context.Context { return c.ctx }

func (c *wrappedClient) RecordInjection(injection traffic.Injection) {
	c.exchange.tap.addInjection(injection)
}

func (c *wrappedClient) EndObservation() { c.exchange.endObservation(traffic.Aborted, nil) }

func (c *wrappedClient) WriteHeader(status int, header http.Header) error {
	// The client needs no End to see the end of such a response.
	if header["Content-Length"] != nil || !http1.HasResponseBody(c.method, status) {
		c.exchange.tap.stopDeferringEnd()
	}
	return c.ClientWriter.WriteHeader(status, header)
}

func (c *wrappedClient) End(trailer http.Header) error {
	c.EndObservation()
	return c.ClientWriter.End(trailer)
}

func (c *wrappedClient) Abort() {
	c.EndObservation()
	c.ClientWriter.Abort()
}

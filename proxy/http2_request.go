package proxy

import (
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"net/url"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// roundTrip sends the request upstream and waits for the final response header.
func (x *http2Exchange) roundTrip() (*http.Response, error) {
	transport := x.proxy.getDestination(x.route.server).transport
	response, err := transport.RoundTripWithReplay(x.buildUpstreamRequest(), x.proxy.replayLimiter)
	x.interimMu.Lock()
	x.hasResponse = true
	x.interimMu.Unlock()
	return response, err
}

func (x *http2Exchange) buildUpstreamRequest() *http.Request {
	out := http.Request{
		Method:     x.request.Method,
		URL:        &url.URL{Scheme: x.route.server.scheme, Host: x.route.server.authority},
		ProtoMajor: 1,
		ProtoMinor: 1,
		Host:       x.route.host,
		Header:     buildUpstreamHeader(x.request.Header),
	}
	x.trace.Got1xxResponse = x.forwardInterim
	ctx := httptrace.WithClientTrace(x.request.Context(), &x.trace)
	if x.request.ContentLength != 0 {
		x.attachUpload(&out)
	} else {
		x.tap.notifyTap(traffic.Tap.OnRequestEnd)
		forbidReplay(&out)
	}
	req := out.WithContext(ctx)
	upstream.SetTarget(req, x.route.target)
	return req
}

// forwardInterim forwards a 1xx response. net/http itself sends a 100 when the transport starts to read the upload.
func (x *http2Exchange) forwardInterim(status int, header textproto.MIMEHeader) error {
	x.interimMu.Lock()
	defer x.interimMu.Unlock()
	if status != http.StatusContinue && !x.hasResponse {
		copyEndToEnd(x.client.Header(), http.Header(header))
		x.client.ResponseWriter.WriteHeader(status)
		clear(x.client.Header())
	}
	return nil
}

// forbidReplay keeps net/http from repeating a bodiless request, such as a cancel, that an HTTP/1 server may have
// processed. It takes an idempotency key as permission to do so. On HTTP/2 it repeats only unprocessed streams.
func forbidReplay(out *http.Request) {
	switch out.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return
	}
	out.Header = maps.Clone(out.Header)
	hideFromTransport(out.Header, "Idempotency-Key")
	hideFromTransport(out.Header, "X-Idempotency-Key")
}

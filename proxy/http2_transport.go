package proxy

import (
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// http2StreamWindow is the most that a server can send to a stream whose client does not read. It also limits a
// download to this many bytes per round trip: 46 MB/s at 20 ms.
const http2StreamWindow = 896 << 10

// newHTTP2Transport returns the transport for HTTP/2 clients. It uses HTTP/1.1 unless the server negotiates HTTP/2.
func newHTTP2Transport(connector upstream.Connector) *upstream.Transport {
	transport := connector.NewTransport()
	// The connection's window keeps its large default, so that stalled streams do not block the others.
	transport.HTTP2 = &http.HTTP2Config{MaxReceiveBufferPerStream: http2StreamWindow}
	return transport
}

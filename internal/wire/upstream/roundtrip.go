package upstream

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
)

// Transport is the result of NewTransport, with its connections opened by a Connector.
type Transport struct {
	*http.Transport
	mayUseProxy bool
}

// forwarderConn is a connection to a proxy that expects absolute-form requests.
type forwarderConn struct {
	net.Conn
	proxy *Proxy
}

// NewTransport returns a Transport that connects through c. Its Protocols may be changed before its first use.
func (c Connector) NewTransport() *Transport {
	t := NewTransport(nil)
	t.DialTLSContext = func(ctx context.Context, _, address string) (net.Conn, error) {
		var protocols []string
		if t.Protocols.HTTP2() {
			protocols = append(protocols, "h2")
		}
		if t.Protocols.HTTP1() {
			protocols = append(protocols, "http/1.1")
		}
		return c.DialTLS(ctx, address, protocols...)
	}
	t.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
		if !t.Protocols.HTTP1() {
			return c.DialTunnel(ctx, "http", address)
		}
		conn, forwarder, err := c.DialHTTP(ctx, address)
		if forwarder != nil {
			conn = &forwarderConn{conn, forwarder}
		}
		return conn, err
	}
	return &Transport{t, c.SelectProxy != nil}
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if !t.mayUseProxy || req.URL.Scheme != "http" {
		return t.Transport.RoundTrip(req)
	}
	// Only the dial shows whether the proxy allows a tunnel, so the request is adapted once it has its connection.
	// It is a clone, because observers hold the original header, and must not see the proxy's credentials.
	var sent *http.Request
	var forwarder *Proxy
	adaptRequest := func(info httptrace.GotConnInfo) {
		*sent.URL, forwarder = *req.URL, nil
		sent.Header.Del("Proxy-Authorization")
		conn, ok := info.Conn.(*forwarderConn)
		if !ok {
			return
		}
		if forwarder = conn.proxy; forwarder.Authorization != "" {
			sent.Header.Set("Proxy-Authorization", forwarder.Authorization)
		}
		// The authority is the dialled address, whatever Host is: it decides where the proxy connects.
		path := cmp.Or(strings.TrimPrefix(req.URL.Opaque, "//"+cmp.Or(req.Host, req.URL.Host)), req.URL.EscapedPath())
		sent.URL.Opaque = "//" + req.URL.Host + strings.TrimPrefix(path, "*")
	}
	sent = req.Clone(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{GotConn: adaptRequest}))
	sent.Trailer = req.Trailer // filled while the body is read
	resp, err := t.Transport.RoundTrip(sent)
	if err == nil && forwarder != nil && resp.StatusCode == http.StatusProxyAuthRequired {
		resp.Body.Close()
		return nil, forwarder.NewAuthenticationError()
	}
	return resp, err
}

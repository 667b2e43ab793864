package proxy

import (
	"context"
	"net"

	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// A destination is how one class of servers, inspected or passthrough, is reached.
type destination struct {
	connector upstream.Connector
	// transport serves HTTP/2 clients.
	transport *upstream.Transport
}

func (p *Proxy) newDestination(connector upstream.Connector) *destination {
	connector.DialTCP = p.dial
	return &destination{connector, newHTTP2Transport(connector)}
}

func (p *Proxy) getDestination(server *origin) *destination {
	if server.isInspected {
		return p.inspected
	}
	return p.passthrough
}

// dial opens every TCP connection to a server or its proxy: for the HTTP/1 relay, the HTTP/2 transport and tunnels.
func (p *Proxy) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := p.dialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if p.isOwnAddress(conn) {
		conn.Close()
		return nil, errLoop
	}
	return newSocket(conn), nil
}

// dialHTTP1 opens a connection for the relay, with TLS if server requires it. forwarder is as in Connector.DialHTTP.
func (p *Proxy) dialHTTP1(ctx context.Context, server *origin) (conn net.Conn, forwarder *upstream.Proxy, err error) {
	connector := p.getDestination(server).connector
	if server.scheme != "https" {
		return connector.DialHTTP(ctx, server.address.String())
	}
	conn, err = connector.DialTLS(ctx, server.address.String(), "http/1.1")
	return conn, nil, err
}

// dialTunnel opens the connection of a CONNECT to a passthrough host. CONNECT has no scheme, so the port implies it.
func (p *Proxy) dialTunnel(ctx context.Context, address endpoint) (net.Conn, error) {
	scheme := "https"
	if address.port == defaultPorts["http"] {
		scheme = "http"
	}
	return p.passthrough.connector.DialTunnel(ctx, scheme, address.String())
}

// resetsIfUnreachable reports whether a failure to reach server resets the client instead of giving it a 502.
func (p *Proxy) resetsIfUnreachable(server *origin) bool {
	return p.opts.ResetUnreachablePassthrough && !server.isInspected
}

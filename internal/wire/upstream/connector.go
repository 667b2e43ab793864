package upstream

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
)

// Connector opens connections to servers. Its zero value connects directly and trusts the system's roots.
type Connector struct {
	// GetTLSConfig returns the configuration for the next TLS connection.
	GetTLSConfig func() *tls.Config
	// SelectProxy returns the proxy for a server, or nil to connect directly. address is HOST:PORT.
	SelectProxy func(scheme, address string) (*Proxy, error)
	// DialTCP opens the connection to the server or its proxy. The default is Dialer.
	DialTCP func(ctx context.Context, network, address string) (net.Conn, error)
}

// HasClientCertificate reports whether TLS connections can present a certificate.
func (c Connector) HasClientCertificate() bool {
	return c.GetTLSConfig != nil && len(c.GetTLSConfig().Certificates) > 0
}

// DialHTTP returns a connection for plain HTTP/1 requests to address. If forwarder is not nil, the connection ends
// at that proxy, so each request needs an absolute target and the proxy's Authorization.
func (c Connector) DialHTTP(ctx context.Context, address string) (conn net.Conn, forwarder *Proxy, err error) {
	proxy, err := c.selectProxy("http", address)
	if err != nil {
		return nil, nil, err
	}
	// A tunnel is preferred, because a proxy rewrites and may buffer the messages that it forwards.
	if proxy == nil || !proxy.forwardsHTTP.Load() {
		conn, err = c.dialRoute(ctx, proxy, address)
		if proxyErr, ok := errors.AsType[*ProxyError](err); !ok || !proxyErr.isTunnelDenied() {
			return conn, nil, err
		}
		proxy.forwardsHTTP.Store(true)
	}
	if conn, err = c.dialProxy(ctx, proxy); err != nil {
		return nil, nil, proxy.wrapError(err)
	}
	return conn, proxy, nil
}

// DialTunnel returns a connection that carries any bytes to address. scheme only selects the proxy.
func (c Connector) DialTunnel(ctx context.Context, scheme, address string) (net.Conn, error) {
	proxy, err := c.selectProxy(scheme, address)
	if err != nil {
		return nil, err
	}
	return c.dialRoute(ctx, proxy, address)
}

// DialTLS returns a verified *tls.Conn to address, on which it has offered the ALPN protocols.
func (c Connector) DialTLS(ctx context.Context, address string, protocols ...string) (net.Conn, error) {
	conn, err := c.DialTunnel(ctx, "https", address)
	if err != nil {
		return nil, err
	}
	config := c.cloneTLSConfig()
	host, _, _ := net.SplitHostPort(address)
	config.ServerName, config.NextProtos = cmp.Or(config.ServerName, host), protocols
	return startTLS(ctx, conn, config)
}

func (c Connector) selectProxy(scheme, address string) (*Proxy, error) {
	if c.SelectProxy == nil {
		return nil, nil
	}
	return c.SelectProxy(scheme, address)
}

// dialRoute connects to address through a tunnel of proxy, or directly if proxy is nil.
func (c Connector) dialRoute(ctx context.Context, proxy *Proxy, address string) (net.Conn, error) {
	if proxy == nil {
		return c.dialTCP(ctx, address)
	}
	conn, err := c.dialProxy(ctx, proxy)
	if err != nil {
		return nil, proxy.wrapError(err)
	}
	if err := proxy.openTunnel(ctx, conn, address); err != nil {
		conn.Close()
		return nil, proxy.wrapError(err)
	}
	return conn, nil
}

func (c Connector) dialProxy(ctx context.Context, proxy *Proxy) (net.Conn, error) {
	conn, err := c.dialTCP(ctx, proxy.address)
	if err != nil || proxy.url.Scheme != "https" {
		return conn, err
	}
	// The client certificate is a credential for the upstream only.
	return startTLS(ctx, conn, &tls.Config{RootCAs: c.cloneTLSConfig().RootCAs, ServerName: proxy.url.Hostname()})
}

func (c Connector) dialTCP(ctx context.Context, address string) (net.Conn, error) {
	if c.DialTCP == nil {
		return Dialer.DialContext(ctx, "tcp", address)
	}
	return c.DialTCP(ctx, "tcp", address)
}

func (c Connector) cloneTLSConfig() *tls.Config {
	if c.GetTLSConfig == nil {
		return new(tls.Config)
	}
	return c.GetTLSConfig().Clone()
}

var errHandshakeTimeout = errors.New("TLS handshake timeout")

// startTLS performs a client handshake on conn, and closes conn if it fails.
func startTLS(ctx context.Context, conn net.Conn, config *tls.Config) (net.Conn, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, errHandshakeTimeout)
	defer cancel()
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return secured, nil
}

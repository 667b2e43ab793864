package proxy

import (
	"bufio"
	"bytes"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/elazarl/goproxy"

	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// A TLS connection opens with a record of this type; no HTTP request does.
const tlsHandshakeRecord = 22

// serveConnect opens a tunnel, which is intercepted if its target is an inspected host.
func (p *Proxy) serveConnect(w http.ResponseWriter, r *http.Request, client *clientConn) {
	if client.tunnel != nil {
		p.rejectRequest(w, r, &rejection{badTarget, "CONNECT inside an intercepted tunnel is not supported"})
		return
	}
	address, rejected := p.authorizeTarget(client, "", r.URL.Host)
	if rejected != nil {
		p.rejectRequest(w, r, rejected)
		return
	}
	if p.hosts.containsEndpoint(address) {
		acceptTunnel(w, r, func(conn net.Conn, ctx *goproxy.ProxyCtx) {
			if r.ProtoMajor == 1 {
				p.interceptTunnel(conn, address, client.isLoopback, ctx)
				return
			}
			// An HTTP/2 stream ends with its handler and does not survive a deadline, so the handler stays to
			// copy it to a pipe.
			inside, outside := net.Pipe()
			go p.interceptTunnel(inside, address, client.isLoopback, ctx)
			splice(p.alive, conn, outside)
		})
		return
	}
	server, err := p.dialTunnel(r.Context(), address)
	if err != nil {
		response, cause := describeUnreachable(address.String(), err)
		p.rejectRequest(w, r, &rejection{response, cause})
		return
	}
	defer server.Close()
	p.reportUninspected(address)
	acceptTunnel(w, r, func(conn net.Conn, _ *goproxy.ProxyCtx) { splice(p.alive, conn, server) })
}

var discardLogger = log.New(io.Discard, "", 0)

// acceptTunnel responds to a CONNECT with 200 and passes the tunnel to use. goproxy provides a net.Conn for either
// HTTP version, but does not forward its data, because it would hide resets and disconnects.
func acceptTunnel(w http.ResponseWriter, r *http.Request, use func(net.Conn, *goproxy.ProxyCtx)) {
	if r.ProtoMajor == 1 {
		w = tunnelHijacker{w}
	} else if http.NewResponseController(w).Flush() != nil {
		return
	}
	connectHandler := goproxy.ProxyHttpServer{Logger: discardLogger}
	connectHandler.OnRequest().HandleConnectFunc(func(host string, _ *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
		return &goproxy.ConnectAction{
			Action: goproxy.ConnectHijack,
			Hijack: func(_ *http.Request, conn net.Conn, ctx *goproxy.ProxyCtx) { use(conn, ctx) },
		}, host
	})
	connectHandler.ServeHTTP(w, r)
}

// tunnelHijacker keeps the bytes sent along with a CONNECT, which goproxy would drop.
type tunnelHijacker struct{ http.ResponseWriter }

func (h tunnelHijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	if _, err := io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		conn.Close()
		return nil, nil, err
	}
	unread, _ := buffered.Peek(buffered.Reader.Buffered())
	return &replayConn{Conn: conn, unread: bytes.Clone(unread)}, &bufio.ReadWriter{}, nil
}

// interceptTunnel serves the inside of a tunnel as a client connection, decrypted if it is TLS.
func (p *Proxy) interceptTunnel(conn net.Conn, address endpoint, isLoopback bool, ctx *goproxy.ProxyCtx) {
	// The scheme is not known yet, but Shutdown must be able to close the tunnel.
	peeked, server := &replayConn{Conn: conn}, new(origin)
	inside := p.conns.add(peeked, isLoopback, server)

	_ = conn.SetReadDeadline(time.Now().Add(headerTimeout)) // the read reports a closed connection
	peeked.unread = make([]byte, 1)
	if _, err := io.ReadFull(conn, peeked.unread); err != nil {
		inside.Close()
		return
	}
	scheme, served := "http", net.Conn(inside)
	if peeked.unread[0] == tlsHandshakeRecord {
		config, err := p.certificates.getTLSConfig(address.host, ctx)
		if err != nil {
			p.noticef("cannot intercept TLS to %s: %v", address, err)
			inside.Close()
			return
		}
		if served, err = p.acceptTLS(inside, config); err != nil {
			p.noticef("a client gave up its TLS handshake for %s (%s); if it does not trust our CA, see `uhp-probe ca`", address, upstream.DescribeError(err))
			inside.Close()
			return
		}
		scheme = "https"
	}
	*server = *p.hosts.getOrigin(scheme, address)
	go p.serveConn(served, inside)
}

package proxy

import (
	"context"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// A clientConn is a client's connection, or the inside of an intercepted tunnel on one.
type clientConn struct {
	net.Conn
	set *connSet
	// isLoopback is set if the listener is bound to loopback, not merely if the client is local.
	isLoopback bool
	// tunnel is the destination of every request inside a tunnel.
	tunnel *origin
	// relay is set while the connection carries HTTP/1.
	relay atomic.Pointer[relay]
	// hasRequest is set once net/http has served a request on the connection.
	hasRequest atomic.Bool
}

func (c *clientConn) Close() error {
	c.set.remove(c)
	return c.Conn.Close()
}

func (c *clientConn) NetConn() net.Conn { return c.Conn }

type clientConnKey struct{}

func withClientConn(ctx context.Context, conn net.Conn) context.Context {
	client, _ := findLayer[*clientConn](conn)
	return context.WithValue(ctx, clientConnKey{}, client)
}

func getClientConn(r *http.Request) *clientConn {
	return r.Context().Value(clientConnKey{}).(*clientConn)
}

// connSet holds the open client connections.
type connSet struct {
	mu   sync.Mutex
	open map[*clientConn]struct{}
	// acceptedCount excludes the insides of tunnels, which would count a connection twice.
	acceptedCount atomic.Int64
}

func (s *connSet) add(conn net.Conn, isLoopback bool, tunnel *origin) *clientConn {
	c := &clientConn{Conn: conn, set: s, isLoopback: isLoopback, tunnel: tunnel}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[*clientConn]struct{}{}
	}
	s.open[c] = struct{}{}
	if tunnel == nil {
		s.acceptedCount.Add(1)
	}
	return c
}

func (s *connSet) remove(c *clientConn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isOpen := s.open[c]; isOpen && c.tunnel == nil {
		s.acceptedCount.Add(-1)
	}
	delete(s.open, c)
}

func (s *connSet) listConns() []*clientConn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.open))
}

// closeIdle also closes connections without a request, for which net/http would wait five seconds.
func (s *connSet) closeIdle() {
	for _, c := range s.listConns() {
		if r := c.relay.Load(); r != nil {
			// A TLS close can block on a client that does not read.
			go r.closeIfIdle()
		} else if !c.hasRequest.Load() {
			closeTransport(c)
		}
	}
}

// closeAll resets the connections with an open exchange, since a close would complete a close-delimited response.
func (s *connSet) closeAll() {
	conns := s.listConns()
	for _, c := range conns {
		if r := c.relay.Load(); r != nil && r.getOldestExchange() != nil {
			r.close(resetConn, traffic.Aborted)
		} else if r != nil {
			r.close(closeTransport, traffic.Aborted)
		}
	}
	for _, c := range conns {
		closeTransport(c)
	}
}

package proxy

import (
	"crypto/tls"
	"errors"
	"net"
)

// A connection is a stack of layers, such as TLS over a tunnel over TCP. Each wrapper has a NetConn method, as
// tls.Conn does, that returns the layer below it.
type wrapperConn interface{ NetConn() net.Conn }

// findLayer returns the outermost layer of conn that has type T.
func findLayer[T any](conn net.Conn) (T, bool) {
	for {
		layer, isFound := conn.(T)
		wrapper, isWrapper := conn.(wrapperConn)
		if isFound || !isWrapper {
			return layer, isFound
		}
		conn = wrapper.NetConn()
	}
}

// closeWrite half-closes every layer of conn.
func closeWrite(conn net.Conn) error {
	halfCloser, ok := findLayer[interface{ CloseWrite() error }](conn)
	if !ok {
		return errors.ErrUnsupported
	}
	err := halfCloser.CloseWrite()
	if secured, ok := halfCloser.(*tls.Conn); ok && err == nil {
		_ = closeWrite(secured.NetConn()) // the peer has already received close_notify
	}
	return err
}

// closeTransport closes the innermost layer of conn, which unlike a TLS close never blocks.
func closeTransport(conn net.Conn) {
	for wrapper, ok := conn.(wrapperConn); ok; wrapper, ok = conn.(wrapperConn) {
		conn = wrapper.NetConn()
	}
	conn.Close()
}

// resetConn closes conn so that the peer reads an error instead of EOF.
func resetConn(conn net.Conn) {
	if tcp, ok := findLayer[*net.TCPConn](conn); ok {
		_ = tcp.SetLinger(0) // it fails only if conn is closed
	}
	closeTransport(conn)
	conn.Close()
}

// replayConn returns bytes that were read ahead before it reads from the connection.
type replayConn struct {
	net.Conn
	unread []byte
}

func (c *replayConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	size := copy(p, c.unread)
	if c.unread = c.unread[size:]; len(c.unread) == 0 {
		c.unread = nil
	}
	return size, nil
}

func (c *replayConn) NetConn() net.Conn { return c.Conn }

//go:build !unix

package proxy

import "net"

// newSocket returns conn, which holds a buffer while it waits for input.
func newSocket(conn net.Conn) net.Conn { return conn }

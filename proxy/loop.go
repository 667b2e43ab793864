package proxy

import (
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
)

// The proxy adds no header that would identify its own requests, so it detects loops by the address that a dial
// reached, by the Via-like headers of other proxies, and finally by the limit on requests in flight.

var errLoop = errors.New("it is this proxy's own address, so the request would loop")

// isOwnAddress compares addresses after the dial, when every name has been resolved.
func (p *Proxy) isOwnAddress(conn net.Conn) bool {
	local, isTCP := conn.LocalAddr().(*net.TCPAddr)
	if !isTCP {
		return false
	}
	remote := conn.RemoteAddr().(*net.TCPAddr)
	isLocalHost := remote.IP.IsLoopback() || remote.IP.Equal(local.IP)
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.listeners, func(l net.Listener) bool {
		own, ok := l.Addr().(*net.TCPAddr)
		return ok && own.Port == remote.Port && (own.IP.Equal(remote.IP) || own.IP.IsUnspecified() && isLocalHost)
	})
}

// maxHops exceeds the length of any real chain of proxies.
const maxHops = 32

func exceedsHopLimit(h http.Header) bool {
	for _, headerName := range [...]string{"Via", "Forwarded", "X-Forwarded-For"} {
		hops := 0
		for _, line := range h[headerName] {
			hops += 1 + strings.Count(line, ",")
		}
		if hops > maxHops {
			return true
		}
	}
	return false
}

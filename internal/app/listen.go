package app

import (
	"fmt"
	"net"
	"net/url"
)

func listenTCP(flag, address string) (net.Listener, error) {
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s (port 0 picks a free one)", err, flag)
	}
	return l, nil
}

// getListenerURL returns the address at which a client on this machine reaches l.
func getListenerURL(l net.Listener, secure bool) *url.URL {
	address := *l.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	u := &url.URL{Scheme: "http", Host: address.String()}
	if secure {
		u.Scheme = "https"
	}
	return u
}

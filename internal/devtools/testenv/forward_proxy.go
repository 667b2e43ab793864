package testenv

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"sync"
)

// ProxyCredentials is the user information, as written in a URL, that a ForwardProxy accepts.
const ProxyCredentials = "alice:p%40ss"

// ForwardProxy is the handler of a forward proxy that requires ProxyCredentials.
type ForwardProxy struct {
	// ConnectStatus, unless zero, rejects every CONNECT before authentication.
	ConnectStatus int

	mu       sync.Mutex
	requests []string
}

// GetRequests returns the method and target of each request so far.
func (p *ForwardProxy) GetRequests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *ForwardProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.requests = append(p.requests, r.Method+" "+r.RequestURI)
	p.mu.Unlock()
	switch {
	case r.Method == http.MethodConnect && p.ConnectStatus != 0:
		w.WriteHeader(p.ConnectStatus)
	case r.Header.Get("Proxy-Authorization") != "Basic YWxpY2U6cEBzcw==":
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		serveTunnel(w, r.Host)
	default:
		transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
		(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport}).ServeHTTP(w, r)
	}
}

func serveTunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

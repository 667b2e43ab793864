// Package upstream connects to servers, directly or through a proxy, and describes the errors of those connections.
package upstream

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	connectTimeout = 30 * time.Second
	// Node and uvicorn close an idle connection after five seconds. A POST that races with that close cannot be
	// retried, so this timeout is shorter.
	idleConnTimeout = 4 * time.Second
)

// NewTransport returns a transport that adds no Accept-Encoding, decodes nothing, ignores HTTP_PROXY and has no
// response timeout. It uses HTTP/2 if TLS negotiates it. A nil config trusts the system's roots.
func NewTransport(config *tls.Config) *http.Transport {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	return &http.Transport{
		Protocols:              &protocols,
		DialContext:            Dialer.DialContext,
		TLSClientConfig:        config.Clone(),
		TLSHandshakeTimeout:    connectTimeout,
		DisableCompression:     true,
		ExpectContinueTimeout:  time.Second,
		IdleConnTimeout:        idleConnTimeout,
		MaxIdleConnsPerHost:    1024,
		MaxResponseHeaderBytes: 1 << 20,
		// Every open stream retains this buffer, and it is used mostly for headers.
		WriteBufferSize: 1 << 10,
	}
}

// SetTarget makes req send target, a raw path and query, byte for byte. By default net/http turns "..%2f" into
// "../" if the path has a character such as "{". Set req.Host before the call.
func SetTarget(req *http.Request, target string) {
	u := req.URL
	path, query, hasQuery := strings.Cut(target, "?")
	u.Opaque, u.Path, u.RawPath, u.RawQuery, u.ForceQuery = path, "", "", query, hasQuery
	if !strings.HasPrefix(path, "//") {
		return
	}
	// An opaque path that starts with two slashes would be parsed as a host.
	u.Opaque, u.RawPath = "", path
	u.Path, _ = url.PathUnescape(path)
	if u.EscapedPath() == path {
		return
	}
	// Such a path is preserved only in the absolute form, which every HTTP/1.1 server must accept.
	host := req.Host
	if host == "" {
		host = u.Host
	}
	u.Opaque = "//" + host + path
}

// Dialer opens connections to upstream servers.
var Dialer = net.Dialer{Timeout: connectTimeout}

package upstream

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	socks "golang.org/x/net/proxy"
)

var defaultProxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// Proxy is a forward proxy through which servers are reached.
type Proxy struct {
	// Authorization is the value of Proxy-Authorization, or "" without credentials.
	Authorization string

	url     *url.URL
	address string
	// forwardsHTTP is set if plain HTTP is sent as absolute-form requests instead of through a tunnel.
	forwardsHTTP atomic.Bool
}

// ParseProxyURL validates the URL of a proxy. Its error never quotes text, which may contain a password.
func ParseProxyURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	// An unescaped / ? or # in a password ends the authority early, so the user name would be parsed as the host.
	if err != nil || defaultProxyPorts[u.Scheme] == "" || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery+u.Fragment != "" {
		return nil, errors.New("not a proxy URL such as http://user:password@proxy.example.com:3128; " +
			"the scheme is http, https or socks5, and special characters in the password are percent-encoded")
	}
	return u, nil
}

// NewProxy returns the proxy at u, which is a result of ParseProxyURL.
func NewProxy(u *url.URL) *Proxy {
	p := &Proxy{url: u, address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultProxyPorts[u.Scheme]))}
	if u.User != nil {
		password, _ := u.User.Password()
		p.Authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))
	}
	return p
}

// newPassthroughProxy is NewProxy for traffic that is not inspected. Like a client, it never tunnels plain HTTP.
func newPassthroughProxy(u *url.URL) *Proxy {
	p := NewProxy(u)
	p.forwardsHTTP.Store(!p.isSOCKS())
	return p
}

// SelectAlways is a Connector.SelectProxy that returns p for every server.
func (p *Proxy) SelectAlways(_, _ string) (*Proxy, error) { return p, nil }

// String returns the proxy's URL without its credentials.
func (p *Proxy) String() string { return p.url.Scheme + "://" + p.address }

func (p *Proxy) isSOCKS() bool { return p.url.Scheme != "http" && p.url.Scheme != "https" }

// openTunnel asks the proxy at the other end of conn to connect it to address.
func (p *Proxy) openTunnel(ctx context.Context, conn net.Conn, address string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, errors.New("timeout while opening a tunnel"))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Unix(1, 0)) })
	sendRequest := p.sendConnect
	if p.isSOCKS() {
		sendRequest = p.sendSOCKSConnect
	}
	err := sendRequest(conn, address)
	if !stop() {
		return context.Cause(ctx)
	}
	return err
}

func (p *Proxy) sendConnect(conn net.Conn, address string) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{"User-Agent": {"uhp-probe"}}}
	if p.Authorization != "" {
		req.Header.Set("Proxy-Authorization", p.Authorization)
	}
	if err := req.Write(conn); err != nil {
		return err
	}
	const maxHeaderSize = 64 << 10
	resp, err := http.ReadResponse(bufio.NewReader(singleByteReader{io.LimitReader(conn, maxHeaderSize)}), req) //nolint:bodyclose // the body is the tunnel
	if err == nil && resp.StatusCode/100 != 2 {
		return statusError(resp.StatusCode)
	}
	return err
}

// singleByteReader prevents a bufio.Reader from consuming the first bytes of the tunnel.
type singleByteReader struct{ io.Reader }

func (r singleByteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 1)]) }

func (p *Proxy) sendSOCKSConnect(conn net.Conn, address string) error {
	dialer, err := socks.FromURL(p.url, openConnDialer{conn})
	if err == nil {
		_, err = dialer.Dial("tcp", address)
	}
	return err
}

type openConnDialer struct{ conn net.Conn }

func (d openConnDialer) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

// statusError is the status with which a proxy rejected a request.
type statusError int

func (s statusError) Error() string {
	if s.isAuthenticationFailure() {
		return fmt.Sprintf("status %d; check the user and password in its URL", int(s))
	}
	return fmt.Sprintf("status %d", int(s))
}

// Some proxies, such as Tinyproxy, reject wrong credentials with 401.
func (s statusError) isAuthenticationFailure() bool {
	return s == http.StatusProxyAuthRequired || s == http.StatusUnauthorized
}

// ProxyError is a failure at the proxy. It does not unwrap, so that it is never attributed to the server.
type ProxyError struct {
	proxy *Proxy
	cause error
}

func (p *Proxy) wrapError(cause error) error { return &ProxyError{p, cause} }

func (e *ProxyError) Error() string {
	return fmt.Sprintf("the proxy %s failed: %s", e.proxy, DescribeError(e.cause))
}

// isTunnelDenied reports whether the proxy's policy forbids the CONNECT, which commonly is allowed only to port 443.
func (e *ProxyError) isTunnelDenied() bool {
	status, _ := errors.AsType[statusError](e.cause)
	return status/100 == 4 && !status.isAuthenticationFailure() || status == http.StatusNotImplemented
}

// NewAuthenticationError returns the error for a 407 response to a request that p was to forward.
func (p *Proxy) NewAuthenticationError() error {
	return p.wrapError(statusError(http.StatusProxyAuthRequired))
}

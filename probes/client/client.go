// Package client sends the requests that uhp-probe originates, and reports each exchange to a traffic.Observer as
// the proxy does.
//
// It follows no redirects, ignores the proxy environment variables, and adds only User-Agent and the headers that
// HTTP requires.
package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// DefaultLimit applies when Request.Limit is zero.
const DefaultLimit = 32 << 20

// Protocol is an HTTP version. The zero value uses HTTP/2 if TLS negotiates it.
type Protocol string

// The protocols that can be forced. Without TLS, HTTP2 uses prior knowledge.
const (
	HTTP1 Protocol = "HTTP/1.1"
	HTTP2 Protocol = "HTTP/2.0"
)

// Options configures a Client. All fields are optional.
type Options struct {
	Observer  traffic.Observer
	Connector upstream.Connector
	Protocol  Protocol
	// Dial replaces the network dialer.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Client is safe for concurrent use.
type Client struct {
	observer  traffic.Observer
	protocol  Protocol
	connector upstream.Connector
	transport *upstream.Transport
}

// New returns a Client, which the caller must Close.
func New(opts Options) *Client {
	opts.Connector.DialTCP = opts.Dial
	c := &Client{observer: opts.Observer, protocol: opts.Protocol, connector: opts.Connector, transport: opts.Connector.NewTransport()}
	if c.observer == nil {
		c.observer = traffic.NewMultiObserver()
	}
	switch protocols := c.transport.Protocols; opts.Protocol {
	case HTTP1:
		protocols.SetHTTP2(false)
	case HTTP2:
		protocols.SetHTTP1(false)
		protocols.SetUnencryptedHTTP2(true)
	}
	return c
}

// Close closes the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Request is one request to send.
type Request struct {
	// ID is the exchange id that observers receive. If it is empty, one is generated.
	ID string
	// Probe is the required probe id. It is passed to observers, and sent in User-Agent.
	Probe string
	// Method is GET if empty.
	Method       string
	Scheme, Host string
	// Target is the path and query, which are sent byte for byte.
	Target string
	// Header may contain Host, which then replaces the address in the request.
	Header http.Header
	Body   []byte
	// Limit is the maximum response body size in bytes, both before and after decoding.
	Limit int
	// OnEvent receives each stream event as it arrives, and returns false to disconnect. Reading pauses while it
	// runs, and observers do not attribute that delay to the server.
	OnEvent func(Event) bool
}

// Do sends r and reads the response until it ends or ctx is cancelled. If the response header arrived, the result
// is not nil and holds the data read so far, even with an error. An error message is one line and contains no data
// from the server.
func (c *Client) Do(ctx context.Context, r Request) (*HTTPResponse, error) {
	req, err := r.buildHTTPRequest(ctx)
	if err != nil {
		return nil, err
	}
	response := &HTTPResponse{ID: cmp.Or(r.ID, traffic.NewID()), Start: time.Now()}
	tap := c.observer.Observe(&traffic.Request{
		ID: response.ID, Start: response.Start, Probe: r.Probe, Proto: string(c.protocol),
		Method: req.Method, Scheme: r.Scheme, Host: r.Host, VirtualHost: r.Header.Get("Host"), Target: r.Target, Header: req.Header,
		HiddenCredentials: r.Scheme == "https" && c.connector.HasClientCertificate(),
	})
	if len(r.Body) > 0 {
		tap.OnRequestChunk(traffic.Chunk{At: response.Start, Data: r.Body})
	}
	tap.OnRequestEnd()

	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		end, err := describeFailure(ctx, traffic.Unreachable, "no response from "+r.Scheme+"://"+r.Host, err)
		tap.OnEnd(end)
		return nil, err
	}
	defer resp.Body.Close()
	response.HeaderAt, response.Proto, response.Status, response.Header = time.Now(), resp.Proto, resp.StatusCode, resp.Header
	tap.OnResponseHeader(&traffic.ResponseHeader{At: response.HeaderAt, Status: resp.StatusCode, Header: resp.Header})

	reader := bodyReader{response: response, tap: tap, limit: cmp.Or(r.Limit, DefaultLimit), onEvent: r.OnEvent}
	response.End, err = reader.readBody(ctx, resp.Body)
	tap.OnEnd(response.End)
	return response, err
}

func (r *Request) buildHTTPRequest(ctx context.Context) (*http.Request, error) {
	if r.Probe == "" {
		return nil, errors.New("field Probe of the request is empty")
	}
	server := url.URL{Scheme: r.Scheme, Host: r.Host}
	req, err := http.NewRequestWithContext(ctx, r.Method, server.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, fmt.Errorf("cannot build a request: %w", err)
	}
	if r.Header != nil {
		req.Header = r.Header.Clone()
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	req.Header.Del("Host")
	req.Header.Set("User-Agent", "uhp-probe ("+r.Probe+")")
	upstream.SetTarget(req, r.Target)
	return req, nil
}

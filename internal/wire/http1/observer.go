package http1

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// maxPendingBytes bounds the client bytes that await the response to an upgrade request.
const maxPendingBytes = 1 << 20

var (
	errUnsolicitedResponse = errors.New("a response without a request")
	errTooManyPendingBytes = errors.New("over 1 MiB of data before the response to an upgrade request")
)

// A ConnObserver converts the timed bytes of one connection into observations. Call its methods in time order and
// not concurrently, and call Close last. It stops at a protocol switch, and at the first error, which aborts the
// open exchanges. It never calls Tap.OnResume, because it does not delay the connection.
type ConnObserver struct {
	// Observer receives each request with Start, Method, Target, Proto and Header set, and with the Host field in
	// Host. It must set the other fields, such as ID and Scheme, before it passes the request on.
	Observer traffic.Observer

	requests, responses Parser
	// open has the exchanges without a complete response, oldest first.
	open []*observedExchange
	// uploading is the exchange of the latest request.
	uploading *observedExchange
	// pending has the client bytes after an upgrade request, whose protocol depends on the response.
	pending   []byte
	scratch   []byte
	isStopped bool
}

type observedExchange struct {
	tap    traffic.Tap
	method string
	// maySwitchProtocol is set from an upgrade or CONNECT request until its response ends.
	maySwitchProtocol bool
	isRequestComplete bool
}

// ObserveClientBytes processes bytes that the client sent at the given time.
func (c *ConnObserver) ObserveClientBytes(at time.Time, input []byte) error {
	for len(input) > 0 && !c.isStopped {
		if x := c.uploading; x != nil && x.maySwitchProtocol && x.isRequestComplete {
			if c.pending = append(c.pending, input...); len(c.pending) > maxPendingBytes {
				return c.abort(at, "request", errTooManyPendingBytes)
			}
			return nil
		}
		segment, rest, err := c.requests.ParseRequest(input, &c.scratch)
		if h := segment.Header; h != nil {
			if h.Proto == "HTTP/2.0" {
				return c.abort(at, "request", errors.New("the connection uses HTTP/2"))
			}
			c.uploading = &observedExchange{method: h.Method, maySwitchProtocol: h.Method == http.MethodConnect || h.Fields["Upgrade"] != nil}
			c.uploading.tap = c.Observer.Observe(&traffic.Request{
				Start: at, Method: h.Method, Host: h.Host, Target: GetOriginForm(h.Target), Proto: h.Proto, Header: h.Fields,
			})
			c.open = append(c.open, c.uploading)
		}
		if len(segment.Data) > 0 {
			c.uploading.tap.OnRequestChunk(traffic.Chunk{At: at, Data: segment.Data})
		}
		if segment.IsEnd {
			c.uploading.isRequestComplete = true
			c.uploading.tap.OnRequestEnd()
		}
		if err != nil {
			return c.abort(at, "request", err)
		}
		input = rest
	}
	return nil
}

// ObserveServerBytes processes bytes that the server sent at the given time.
func (c *ConnObserver) ObserveServerBytes(at time.Time, input []byte) error {
	for len(input) > 0 && !c.isStopped {
		if len(c.open) == 0 {
			if strings.Trim(string(input), "\r\n") == "" {
				return nil
			}
			return c.abort(at, "response", errUnsolicitedResponse)
		}
		x := c.open[0]
		segment, rest, err := c.responses.ParseResponse(input, &c.scratch, x.method)
		if h := segment.Header; h != nil && !h.IsInterim() {
			x.tap.OnResponseHeader(&traffic.ResponseHeader{At: at, Status: h.Status, Header: h.Fields})
		}
		if len(segment.Data) > 0 {
			x.tap.OnResponseChunk(traffic.Chunk{At: at, Data: segment.Data})
		}
		if err != nil {
			return c.abort(at, "response", err)
		}
		if segment.IsEnd {
			if err := c.completeExchange(at); err != nil {
				return err
			}
		}
		input = rest
	}
	return nil
}

// ObserveServerEOF processes an orderly close by the server, which completes a close-delimited response.
func (c *ConnObserver) ObserveServerEOF(at time.Time) {
	if len(c.open) > 0 && c.responses.IsDelimitedByClose() {
		c.endOldestExchange(traffic.End{At: at, Ending: traffic.Complete})
	}
	c.Close(traffic.End{At: at, Ending: traffic.Reset, Cause: "the connection closed early"})
}

// Close passes end to every open exchange, and stops the observation.
func (c *ConnObserver) Close(end traffic.End) {
	c.isStopped, c.pending = true, nil
	for len(c.open) > 0 {
		c.endOldestExchange(end)
	}
}

func (c *ConnObserver) completeExchange(at time.Time) error {
	c.endOldestExchange(traffic.End{At: at, Ending: traffic.Complete})
	if c.responses.HasSwitchedProtocol() {
		c.Close(traffic.End{At: at, Ending: traffic.Aborted})
	}
	if len(c.open) > 0 {
		return nil
	}
	pending := c.pending
	c.pending = nil
	return c.ObserveClientBytes(at, pending)
}

func (c *ConnObserver) endOldestExchange(end traffic.End) {
	x := c.open[0]
	c.open[0], c.open = nil, c.open[1:]
	x.tap.OnEnd(end)
	// The request body may continue after the response.
	x.tap, x.maySwitchProtocol = traffic.NopTap, false
}

func (c *ConnObserver) abort(at time.Time, direction string, err error) error {
	c.Close(traffic.End{At: at, Ending: traffic.Aborted})
	return fmt.Errorf("cannot parse the %s: %w", direction, err)
}

// SplitAbsoluteTarget splits an absolute-form request target without decoding it. For any other form, scheme and
// authority are empty and originForm is target.
func SplitAbsoluteTarget(target string) (scheme, authority, originForm string) {
	scheme, rest, isAbsolute := strings.Cut(target, "://")
	if !isAbsolute || scheme == "" || strings.ContainsAny(scheme, "/?#") {
		return "", "", target
	}
	authority = rest
	if index := strings.IndexAny(rest, "/?#"); index >= 0 {
		authority, originForm = rest[:index], rest[index:]
	}
	if !strings.HasPrefix(originForm, "/") {
		originForm = "/" + originForm
	}
	return strings.ToLower(scheme), authority, originForm
}

// GetOriginForm returns the raw path and query of a request target.
func GetOriginForm(target string) string {
	_, _, originForm := SplitAbsoluteTarget(target)
	return originForm
}

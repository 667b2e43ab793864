package proxy

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// A stream is likely to be silent after its first reads, and after a read that follows a long silence.
const (
	initialReadCount   = 3
	sparseReadInterval = time.Second
)

// A responsePump forwards the bytes of one server connection to the client.
type responsePump struct {
	relay  *relay
	origin *origin
	// forwarder is the proxy at which conn ends, unless conn reaches origin directly or through a tunnel.
	forwarder *upstream.Proxy
	conn      net.Conn
	reader    connReader
	parser    http1.Parser
	output    batchWriter
	// current is the exchange whose final response has begun.
	current *relayExchange
	// hasLength is set if the header of current determines the length of the body.
	hasLength bool
	// readCount counts the reads since the latest response header.
	readCount  int
	lastReadAt time.Time
	// holdsSlot is set if an upgraded connection counts as a request in flight.
	holdsSlot bool
	// isReused is set once a response has completed on this connection.
	isReused bool
	// hasAnnouncedClose is set if the latest response had Connection: close.
	hasAnnouncedClose bool
	// isOpaque is set once the bytes are forwarded without parsing. It and hasSwitchedProtocol are written under
	// relay.mu.
	isOpaque, hasSwitchedProtocol bool

	// resetErr is a reset that a write received. The kernel reports it only once, so a read then returns EOF.
	resetErr atomic.Pointer[error]
	// hasReadTimeout is set after the client's FIN, when no other event would release a silent connection.
	hasReadTimeout atomic.Bool
	done           sync.WaitGroup
}

func (p *responsePump) run() {
	defer p.relay.recoverPanic()
	if p.forwardUntilSilence() {
		p.done.Go(p.run)
	} else {
		p.releaseTunnelSlot()
	}
}

// forwardUntilSilence reports whether the pump must continue on a new goroutine, which has a small stack again. That
// is the case when the rules have processed a read after which the stream is likely to be silent.
func (p *responsePump) forwardUntilSilence() bool {
	for isFirstRead := true; ; isFirstRead = false {
		b, input, err := p.reader.read()
		if err != nil {
			p.handleReadError(err)
			return false
		}
		if isFirstRead {
			growStack()
		}
		p.output.buffer = b
		at := time.Now()
		err = p.forwardInput(input, at)
		p.output = batchWriter{}
		b.release()
		if p.current != nil {
			// The time spent on the client, even if the write failed, is not the server's silence.
			p.current.tap.resume()
		}
		if err != nil {
			p.handleWriteError(err)
			return false
		}
		if p.hasReadTimeout.Load() {
			p.extendReadDeadline()
		}
		isSparse := p.readCount < initialReadCount || at.Sub(p.lastReadAt) > sparseReadInterval
		if p.readCount, p.lastReadAt = p.readCount+1, at; isSparse && p.current != nil && !p.hasLength {
			return true
		}
	}
}

func (p *responsePump) extendReadDeadline() {
	_ = p.conn.SetReadDeadline(time.Now().Add(clientIdleTimeout)) // the next read reports a closed connection
}

func (p *responsePump) forwardInput(input []byte, at time.Time) error {
	for len(input) > 0 && !p.isOpaque {
		x := p.current
		if x == nil {
			x = p.relay.getOldestExchange()
		}
		if x == nil {
			// An idle server may send an empty line, or a 408 before it closes.
			if len(bytes.Trim(input, "\r\n")) > 0 {
				p.stopParsing(errors.New("it has no request"))
			}
			break
		}
		segment, rest, err := p.parser.ParseResponse(input, &p.output.buffer.decoded, x.method)
		if p.forwarder != nil && segment.Header != nil && segment.Header.Status == http.StatusProxyAuthRequired {
			p.relay.respondUnreachable(x, p.forwarder.NewAuthenticationError())
			return errStopPump
		}
		if err := p.forwardSegment(x, segment, at); err != nil {
			return err
		}
		if errors.Is(err, http1.ErrHeaderTooLarge) {
			_ = p.output.flush(p.relay.conn) // the next write fails too
			p.relay.respondUnreachable(x, err)
			return errStopPump
		}
		if err != nil {
			if p.current != nil && x.wrapper != nil {
				return err
			}
			p.stopParsing(err)
		}
		input = rest
	}
	p.output.appendSegment(input)
	return p.output.flush(p.relay.conn)
}

func (p *responsePump) forwardSegment(x *relayExchange, segment http1.Segment, at time.Time) error {
	var fields http.Header
	if h := segment.Header; h != nil && !h.IsInterim() {
		// The header is now owned by the observers, and an idle connection must not retain it.
		fields, h.Fields = h.Fields, nil
		p.current, p.hasLength, p.readCount = x, h.BodyLength >= 0, 0
		p.hasAnnouncedClose = httpguts.HeaderValuesContainsToken(fields["Connection"], "close")
		p.relay.mu.Lock()
		x.hasResponse = true
		p.relay.mu.Unlock()
		x.tap.head(&traffic.ResponseHeader{At: at, Status: h.Status, Header: fields})
	}
	if len(segment.Data) > 0 {
		x.tap.body(traffic.Chunk{At: at, Data: segment.Data})
	}
	if segment.IsEnd {
		p.observeEnd(at)
	}

	var err error
	if x.wrapper != nil && p.current != nil && !p.parser.HasSwitchedProtocol() {
		err = p.writeToWrapper(segment, fields)
	} else if location := x.route.mapLocation(fields); location != "" {
		p.output.setOutput(http1.AppendEditedHeader(p.output.getOutput(), segment.Wire, "", http1.FieldEdit{Name: "Location", Value: location}))
	} else {
		p.output.appendSegment(segment.Wire)
	}
	if err != nil || !segment.IsEnd {
		return err
	}
	if err := p.output.flush(p.relay.conn); err != nil {
		return err
	}
	p.current, p.isReused = nil, true
	if p.parser.HasSwitchedProtocol() {
		p.beginTunnel(x)
	}
	p.relay.dequeueExchange(x, at)
	return nil
}

// observeEnd does not blame the server for ending a stream after the client's FIN, which many treat as a disconnect.
func (p *responsePump) observeEnd(at time.Time) {
	end := traffic.End{At: at, Ending: traffic.Complete}
	if !p.hasLength && p.hasReadTimeout.Load() {
		end.Ending = traffic.ClientClosed
	}
	p.current.tap.end(end)
}

func (p *responsePump) writeToWrapper(segment http1.Segment, fields http.Header) error {
	x := p.current
	// An interim response may be pending.
	err := p.output.flush(p.relay.conn)
	if err == nil && segment.Header != nil {
		err = x.wrapper.WriteHeader(segment.Header.Status, x.getClientHeader(fields))
	}
	if err == nil && len(segment.Data) > 0 {
		err = x.wrapper.WriteChunk(segment.Data)
	}
	if err == nil && segment.IsEnd && !x.framer.isFinished {
		err = x.wrapper.End(segment.Trailer)
	}
	if x.framer.isFinished && (!segment.IsEnd || x.framer.mustClose) {
		return errStopPump
	}
	return err
}

// beginTunnel takes over the in-flight slot of x, so that Shutdown waits for the upgraded connection.
func (p *responsePump) beginTunnel(x *relayExchange) {
	p.relay.mu.Lock()
	defer p.relay.mu.Unlock()
	p.isOpaque, p.hasSwitchedProtocol = true, true
	p.holdsSlot, x.isInFlight = x.isInFlight, false
	p.relay.endOpenExchanges(traffic.Aborted)
}

func (p *responsePump) releaseTunnelSlot() {
	if p.holdsSlot {
		p.relay.proxy.inFlight.Release(1)
	}
}

// stopParsing gives up the inspection of this connection, since no later message boundary is known.
func (p *responsePump) stopParsing(err error) {
	r := p.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	p.current, p.isOpaque = nil, true
	if len(r.open) > 0 && p.origin.isInspected {
		r.proxy.noticef("a response from %s is forwarded without inspection: %v", p.origin.authority, err)
		r.proxy.opts.Losses.Add("inspection-malformed-http", len(r.open))
	}
	r.endOpenExchanges(traffic.Aborted)
}

// skipIfOpaque ends x, which has just been enqueued, if its response will not be parsed.
func (p *responsePump) skipIfOpaque(x *relayExchange) {
	r := p.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.isOpaque && x.isInFlight {
		if p.origin.isInspected {
			r.proxy.opts.Losses.Add("inspection-malformed-http", 1)
		}
		r.endOpenExchanges(traffic.Aborted)
	}
}

func (p *responsePump) handleWriteError(err error) {
	if errors.Is(err, errStopPump) {
		p.relay.close(closeGracefully, traffic.Aborted)
	} else {
		p.relay.close(resetConn, traffic.ClientClosed)
	}
}

// handleReadError forwards the server's close as a close, and its reset as a reset.
func (p *responsePump) handleReadError(err error) {
	r := p.relay
	if resetErr := p.resetErr.Load(); resetErr != nil {
		err = *resetErr
	}
	r.mu.Lock()
	isDetached := r.server != p || r.isClosed
	r.isServerEOF = r.isServerEOF || !isDetached
	isClientEOF := r.isClientEOF
	r.mu.Unlock()
	if isDetached {
		if x := p.current; x != nil && x.wrapper != nil {
			x.wrapper.Abort()
		}
		return
	}

	isEOF := errors.Is(err, io.EOF)
	switch x := r.getOldestExchange(); {
	case x == nil:
	case p.current != nil && isEOF && p.parser.IsDelimitedByClose():
		_ = p.forwardSegment(x, http1.Segment{IsEnd: true}, time.Now()) // the connection is closed in any case
	case p.current != nil:
		if !isClientEOF {
			x.endObservation(traffic.Reset, err)
		}
		if x.wrapper != nil {
			x.wrapper.Abort()
		}
	case len(p.parser.GetIncompleteHeader()) > 0:
		p.stopParsing(errors.New("its header is truncated"))
		_, _ = r.conn.Write(p.parser.GetIncompleteHeader()) // the connection is closed in any case
	case p.isReused:
		// The request may have raced with the server's keep-alive timeout. A client retries after a close, but not
		// after a 502. A server that announced the close owes no further response.
		if !isClientEOF && !p.hasAnnouncedClose {
			x.endUnreachable(err)
		}
	default:
		if isClientEOF {
			x.endObservation(traffic.ClientClosed, nil)
		}
		r.respondUnreachable(x, err)
		isEOF = true
	}

	// The server did not start these exchanges, or stopped because of the client.
	ending := traffic.Aborted
	if isClientEOF {
		ending = traffic.ClientClosed
	}
	if !isEOF {
		r.close(resetConn, ending)
		return
	}
	r.mu.Lock()
	r.endOpenExchanges(ending)
	isClientSending := !r.isClientEOF && (r.isUploading || p.hasSwitchedProtocol)
	r.mu.Unlock()
	// After a half-close, the requestPump closes the relay.
	if !isClientSending || closeWrite(r.conn) != nil {
		r.close(closeGracefully, ending)
	}
}

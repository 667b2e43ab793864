package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
)

const (
	// maxPipelineDepth keeps one connection from using up the limit on requests in flight.
	maxPipelineDepth = 128
	// lingerTimeout is how long input is discarded before a close. Unread input would turn the close into a
	// reset, which can destroy a response that the client has not yet read.
	lingerTimeout = time.Second
	// halfCloseWindow separates a half-close, which directly follows the request, from a disconnect.
	halfCloseWindow = 100 * time.Millisecond
)

// errStopPump ends a pump whose connection has been closed or handed to another owner.
var errStopPump = errors.New("the relay has stopped")

// A requestPump forwards the client's bytes to the server.
type requestPump struct {
	*relay
	reader connReader
	parser http1.Parser
	output batchWriter
	// current is the exchange whose request body is being read.
	current *relayExchange
	// lastSentAt is when the latest request bytes were forwarded.
	lastSentAt time.Time
	// hasHeaderDeadline is set while the read deadline is headerTimeout instead of clientIdleTimeout.
	hasHeaderDeadline bool
	// isUpgradeRequested is set after an upgrade request, until the protocol of the following bytes is known.
	isUpgradeRequested bool
	isUpgraded         bool
	// hasLargeStack is set after a dial or the inspection of a body. The pump then waits on a new goroutine, because a
	// stack shrinks only by half per garbage collection, and would be most of the memory of a silent stream.
	hasLargeStack bool
}

// serveHTTP1 relays conn, whose read deadline for the first header is already set.
func (p *Proxy) serveHTTP1(conn net.Conn, client *clientConn) {
	r := &relay{proxy: p, conn: conn, client: client}
	r.drained.L = &r.mu
	client.relay.Store(r)
	pump := &requestPump{relay: r, reader: newConnReader(conn), hasHeaderDeadline: true}
	pump.run()
}

func (p *requestPump) run() {
	defer p.recoverPanic()
	for isFirstRead := true; ; isFirstRead = false {
		b, input, err := p.reader.read()
		if err != nil {
			if p.handleReadError(err) {
				continue
			}
			return
		}
		if isFirstRead && p.server == nil {
			growStack()
		}
		p.output.buffer = b
		err = p.forwardInput(input, time.Now())
		p.output = batchWriter{}
		b.release()
		if err != nil {
			return
		}
		if p.hasLargeStack && p.current == nil {
			p.hasLargeStack = false
			go p.run()
			return
		}
	}
}

func (p *requestPump) forwardInput(input []byte, at time.Time) error {
	p.lastSentAt = at
	for len(input) > 0 {
		if p.isUpgradeRequested && p.current == nil {
			if err := p.resolveUpgrade(); err != nil {
				return err
			}
		}
		if p.isUpgraded {
			p.output.appendSegment(input)
			break
		}
		segment, rest, err := p.parser.ParseRequest(input, &p.output.buffer.decoded)
		if segment.Header != nil {
			if err := p.beginRequest(segment, rest, at); err != nil {
				return err
			}
		} else if p.server != nil {
			p.output.appendSegment(segment.Wire)
		}
		x := p.current
		p.observeBody(segment, at)
		if err != nil {
			return p.rejectMalformedRequest(err)
		}
		if segment.IsEnd && x.respond != nil {
			x.respond()
			return p.lingerAndClose()
		}
		input = rest
	}
	// The flush can block on the server, and that time must not count toward headerTimeout.
	err := p.flush()
	if len(p.parser.GetIncompleteHeader()) > 0 && !p.hasHeaderDeadline {
		p.setReadDeadline(time.Now().Add(headerTimeout), true)
	}
	return err
}

func (p *requestPump) observeBody(segment http1.Segment, at time.Time) {
	if len(segment.Data) > 0 {
		p.hasLargeStack = true
		p.current.tap.observeRequestChunk(traffic.Chunk{At: at, Data: segment.Data})
	}
	if segment.IsEnd {
		p.current.tap.notifyTap(traffic.Tap.OnRequestEnd)
		p.current = nil
		p.mu.Lock()
		p.isUploading = false
		p.mu.Unlock()
	}
}

// flush leaves a write error to the responsePump, because the server may have responded before it closed.
func (p *requestPump) flush() error {
	if p.server == nil {
		return nil
	}
	err := p.output.flush(p.server.conn)
	if err == nil {
		return nil
	}
	if errors.Is(err, syscall.ECONNRESET) {
		p.server.resetErr.Store(&err)
	}
	p.waitUntilDrained()
	return p.lingerAndClose()
}

// flushAndDrain waits until the responses to all earlier requests have been forwarded.
func (p *requestPump) flushAndDrain() error {
	if err := p.flush(); err != nil {
		return err
	}
	if !p.waitUntilDrained() {
		return p.lingerAndClose()
	}
	return nil
}

// resolveUpgrade keeps a refused upgrade from carrying requests past the host allowlist.
func (p *requestPump) resolveUpgrade() error {
	if err := p.flush(); err != nil {
		return err
	}
	p.waitUntilDrained()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isUpgradeRequested, p.isUpgraded = false, p.server != nil && p.server.hasSwitchedProtocol
	return nil
}

func (p *requestPump) beginRequest(segment http1.Segment, rest []byte, at time.Time) error {
	h := segment.Header
	if h.Method == http.MethodConnect || h.Proto == "HTTP/2.0" {
		return p.handOverToHTTPServer(slices.Concat(segment.Wire, rest))
	}
	if p.hasHeaderDeadline {
		p.setReadDeadline(at.Add(clientIdleTimeout), false)
	}
	selected, rejected := p.proxy.routeRequest(p.client, h.Target, h.Host, h.Fields)
	if rejected != nil {
		return p.rejectRequest(h.Method, rejected)
	}
	if err := p.waitForTurn(selected.server); err != nil {
		return err
	}
	if rejected := p.proxy.admitRequest(); rejected != nil {
		return p.rejectRequest(h.Method, rejected)
	}
	x := &relayExchange{proxy: p.proxy, route: selected, method: h.Method, startedAt: at, isInFlight: true}
	edits := removeProxyFields(h.Fields, make([]http1.FieldEdit, 0, 6))
	request := &traffic.Request{Start: at, Method: h.Method, Proto: h.Proto, Header: h.Fields}
	// The header is now owned by the observers, and an idle connection must not retain it.
	p.isUpgradeRequested, h.Fields = h.Fields["Upgrade"] != nil, nil
	x.begin(request)
	if p.attachWrapper(x, request); !p.enqueueExchange(x) {
		x.endObservation(traffic.Aborted, nil)
		x.releaseSlot()
		return p.lingerAndClose()
	}
	if p.current = x; x.respond != nil {
		p.detachServer()
		return nil
	}
	if err := p.connectServer(x); err != nil {
		return err
	}

	if selected.host != h.Host {
		edits = append(edits, http1.FieldEdit{Name: "Host", Value: selected.host})
	}
	if forwarder := p.server.forwarder; forwarder != nil {
		selected.target = "http://" + selected.server.authority + strings.TrimPrefix(selected.target, "*")
		edits = append(edits, http1.FieldEdit{Name: "Proxy-Authorization", Value: forwarder.Authorization})
	}
	if len(edits) == 0 && selected.target == h.Target {
		p.output.appendSegment(segment.Wire)
	} else {
		p.output.setOutput(http1.AppendEditedHeader(p.output.getOutput(), segment.Wire, selected.target, edits...))
	}
	return nil
}

func (r *relay) attachWrapper(x *relayExchange, request *traffic.Request) {
	if x.proxy.opts.WrapClientWriter == nil {
		return
	}
	x.framer = &http1Writer{conn: r.conn, method: request.Method, proto: request.Proto}
	x.framer.reset = func() { r.close(resetConn, traffic.Aborted) }
	var ctx context.Context
	ctx, x.cancelWrapper = context.WithCancel(x.proxy.alive)
	x.wrapper, x.respond = x.wrapWriter(ctx, request, x.framer)
	x.framer.mustClose = x.respond != nil
}

// waitForTurn waits for the earlier responses if a request for server cannot be pipelined behind them.
func (p *requestPump) waitForTurn(server *origin) error {
	if p.server == nil {
		return nil
	}
	isOtherServer := *p.server.origin != *server
	p.mu.Lock()
	depth := len(p.open)
	p.mu.Unlock()
	if isOtherServer || depth >= maxPipelineDepth || p.proxy.opts.WrapClientWriter != nil {
		if err := p.flushAndDrain(); err != nil {
			return err
		}
	}
	if isOtherServer {
		p.detachServer()
	}
	return nil
}

// detachServer closes the server connection, and waits until its responsePump no longer writes to the client.
func (p *requestPump) detachServer() {
	p.mu.Lock()
	server := p.server
	p.server = nil
	p.mu.Unlock()
	if server != nil {
		server.conn.Close()
		server.done.Wait()
	}
}

func (p *requestPump) connectServer(x *relayExchange) error {
	if p.server != nil {
		p.server.skipIfOpaque(x)
		return nil
	}
	conn, forwarder, err := p.proxy.dialHTTP1(p.proxy.alive, x.route.server)
	if err != nil {
		p.respondUnreachable(x, err)
		return p.lingerAndClose()
	}
	p.lastSentAt, p.hasLargeStack = time.Now(), true
	server := &responsePump{relay: p.relay, origin: x.route.server, forwarder: forwarder, conn: conn, reader: newConnReader(conn)}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isClosed {
		closeTransport(conn)
		return errStopPump
	}
	p.server = server
	server.done.Go(server.run)
	return nil
}

// removeProxyFields deletes the fields that address the proxy itself, and appends the equivalent edits.
func removeProxyFields(fields http.Header, edits []http1.FieldEdit) []http1.FieldEdit {
	names := []string{"Proxy-Authorization", "Proxy-Connection", "Upgrade", "Http2-Settings"}
	// Java and curl offer h2c by default. If the server accepted it, the later exchanges could not be inspected.
	if !httpguts.HeaderValuesContainsToken(fields["Upgrade"], "h2c") {
		names = names[:2]
	} else {
		options := slices.DeleteFunc(strings.Split(strings.Join(fields["Connection"], ","), ","), func(option string) bool {
			return slices.Contains(names, http.CanonicalHeaderKey(strings.TrimSpace(option)))
		})
		connection := strings.TrimSpace(strings.Join(options, ","))
		edits = append(edits, http1.FieldEdit{Name: "Connection", Value: connection})
		if fields.Set("Connection", connection); connection == "" {
			delete(fields, "Connection")
		}
	}
	for _, name := range names {
		if fields[name] != nil {
			delete(fields, name)
			edits = append(edits, http1.FieldEdit{Name: name})
		}
	}
	return edits
}

// handOverToHTTPServer passes the connection to net/http, which serves CONNECT and HTTP/2.
func (p *requestPump) handOverToHTTPServer(unread []byte) error {
	if err := p.flushAndDrain(); err != nil {
		return err
	}
	p.detachServer()
	p.client.relay.Store(nil)
	p.setReadDeadline(time.Time{}, false)
	p.proxy.handoff.offer(&replayConn{Conn: p.conn, unread: unread})
	return errStopPump
}

func (p *requestPump) setReadDeadline(deadline time.Time, isForHeader bool) {
	p.hasHeaderDeadline = isForHeader
	_ = p.conn.SetReadDeadline(deadline) // the next read reports a closed connection
}

// handleReadError reports whether to read again.
func (p *requestPump) handleReadError(err error) bool {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return p.handleTimeout()
	case errors.Is(err, io.EOF):
		p.handleEOF()
	default:
		p.close(resetConn, traffic.ClientClosed)
	}
	return false
}

// handleTimeout extends the idle deadline only when it expires, which saves a timer update per request.
func (p *requestPump) handleTimeout() bool {
	now := time.Now()
	deadline := now.Add(clientIdleTimeout)
	p.mu.Lock()
	if p.isIdle() {
		deadline = p.idleSince.Add(clientIdleTimeout)
	}
	p.mu.Unlock()
	if !p.hasHeaderDeadline && deadline.After(now) {
		p.setReadDeadline(deadline, false)
		return true
	}
	p.waitUntilDrained()
	p.close(closeGracefully, traffic.ClientClosed)
	return false
}

// handleEOF forwards the client's FIN. TCP does not show whether the client is still reading, so responses continue
// to be forwarded in any case, but their observation continues only after a probable half-close.
func (p *requestPump) handleEOF() {
	isHalfClose := p.current == nil && time.Since(p.lastSentAt) < halfCloseWindow
	p.mu.Lock()
	p.isClientEOF = true
	isFinished := p.server == nil || p.isServerEOF && len(p.open) == 0 || p.isIdle()
	for _, x := range p.open {
		if !isHalfClose || x.hasResponse {
			x.endObservation(traffic.ClientClosed, nil)
			x.releaseSlot()
		}
	}
	p.mu.Unlock()
	if !isFinished {
		p.server.hasReadTimeout.Store(true)
		p.server.extendReadDeadline()
	}
	if isFinished || errors.Is(closeWrite(p.server.conn), errors.ErrUnsupported) {
		p.close(closeGracefully, traffic.ClientClosed)
	}
}

func (p *requestPump) rejectMalformedRequest(err error) error {
	rejected := &rejection{badRequest, "refused a request: " + err.Error()}
	if errors.Is(err, http1.ErrHeaderTooLarge) {
		rejected.response = headerTooLarge
	}
	x := p.current
	if x == nil {
		return p.rejectRequest("", rejected)
	}
	// The header may have been forwarded, so the server must see the request fail.
	p.proxy.noticef("%s", rejected.cause)
	x.endObservation(traffic.ClientClosed, nil)
	p.detachServer()
	p.mu.Lock()
	canRespond := len(p.open) == 1 && !x.hasResponse
	p.mu.Unlock()
	if !canRespond {
		p.close(resetConn, traffic.ClientClosed)
		return errStopPump
	}
	p.writeErrorResponse(x.method, rejected.response)
	return p.lingerAndClose()
}

// rejectRequest responds to a request that no observer has seen, and closes the connection.
func (p *requestPump) rejectRequest(method string, rejected *rejection) error {
	p.proxy.noticef("%s", rejected.cause)
	if err := p.flushAndDrain(); err != nil {
		return err
	}
	p.detachServer()
	p.writeErrorResponse(method, rejected.response)
	return p.lingerAndClose()
}

func (p *requestPump) lingerAndClose() error {
	p.mu.Lock()
	p.endOpenExchanges(traffic.ClientClosed)
	p.mu.Unlock()
	if closeWrite(p.conn) == nil {
		p.setReadDeadline(time.Now().Add(lingerTimeout), false)
		_, _ = io.Copy(io.Discard, p.conn) // it ends with EOF or the deadline
	}
	p.close(closeGracefully, traffic.ClientClosed)
	return errStopPump
}

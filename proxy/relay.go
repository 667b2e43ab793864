package proxy

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
)

// A relay forwards one HTTP/1 client connection over one server connection. A requestPump and a responsePump, each
// on its own goroutine, write the bytes that they read. This file has the state that they share.
type relay struct {
	proxy *Proxy
	// conn is the outermost layer of the connection of client.
	conn   net.Conn
	client *clientConn

	mu sync.Mutex
	// drained is signalled when open becomes empty.
	drained sync.Cond
	// open has the exchanges whose response is not yet fully forwarded, oldest first.
	open []*relayExchange
	// server is replaced when a forward proxy client addresses another origin.
	server    *responsePump
	idleSince time.Time
	// isUploading is set from the header of a request until its end.
	isUploading bool
	// isClientEOF and isServerEOF are set once that peer has stopped sending.
	isClientEOF, isServerEOF bool
	isClosed                 bool
}

// A relayExchange is an exchange on an HTTP/1 connection.
type relayExchange struct {
	exchange
	method    string
	startedAt time.Time
	// wrapper, unless nil, receives the decoded response instead of the client, and sends its own to framer.
	wrapper ClientWriter
	framer  *http1Writer
	// respond, unless nil, writes the response to framer at the end of the request, which is not forwarded.
	respond func()
	// cancelWrapper, unless nil, cancels Client.Context.
	cancelWrapper context.CancelFunc

	// relay.mu guards the remaining fields.
	isInFlight  bool
	hasResponse bool
}

// releaseSlot removes x from the requests in flight. The caller holds relay.mu, and has ended the observation.
func (x *relayExchange) releaseSlot() {
	if x.cancelWrapper != nil {
		x.cancelWrapper()
	}
	if x.isInFlight {
		x.isInFlight = false
		x.proxy.inFlight.Release(1)
	}
}

// enqueueExchange reports whether the connection can still carry x.
func (r *relay) enqueueExchange(x *relayExchange) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isClosed || r.isServerEOF {
		return false
	}
	r.open, r.isUploading = append(r.open, x), true
	return true
}

// dequeueExchange removes x after its response has been forwarded.
func (r *relay) dequeueExchange(x *relayExchange, at time.Time) {
	r.mu.Lock()
	x.releaseSlot()
	if len(r.open) > 0 && r.open[0] == x {
		r.open = slices.Delete(r.open, 0, 1)
	}
	r.idleSince = at
	if len(r.open) == 0 {
		r.drained.Broadcast()
	} else if next := r.open[0]; next.startedAt.Before(at) {
		// A pipelined request was waiting for the previous response, not for the server.
		next.tap.resume()
	}
	r.mu.Unlock()
	if r.proxy.isShuttingDown.Load() {
		r.closeIfIdle()
	}
}

// getOldestExchange returns the exchange that the next response belongs to, or nil.
func (r *relay) getOldestExchange() *relayExchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.open) == 0 {
		return nil
	}
	return r.open[0]
}

// waitUntilDrained blocks until every response has been forwarded, and reports whether the client can receive more.
func (r *relay) waitUntilDrained() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.open) > 0 {
		r.drained.Wait()
	}
	return !r.isClosed && !r.isServerEOF
}

// endOpenExchanges ends and removes all open exchanges. The caller holds r.mu.
func (r *relay) endOpenExchanges(ending traffic.Ending) {
	for _, x := range r.open {
		x.endObservation(ending, nil)
		x.releaseSlot()
	}
	r.open = nil
	r.drained.Broadcast()
}

// close ends the open exchanges with ending, and closes both connections with closeConn.
func (r *relay) close(closeConn func(net.Conn), ending traffic.Ending) {
	r.mu.Lock()
	wasClosed, server := r.isClosed, r.server
	r.isClosed = true
	r.endOpenExchanges(ending)
	r.mu.Unlock()
	if wasClosed {
		return
	}
	closeConn(r.conn)
	if server != nil {
		closeConn(server.conn)
	}
}

func closeGracefully(conn net.Conn) { conn.Close() }

// isIdle reports whether the connection is between requests. The caller holds r.mu.
func (r *relay) isIdle() bool {
	return len(r.open) == 0 && !r.isUploading && (r.server == nil || !r.server.isOpaque)
}

func (r *relay) closeIfIdle() {
	r.mu.Lock()
	isIdle := r.isIdle()
	// No request may be enqueued between this check and the close.
	r.isServerEOF = r.isServerEOF || isIdle
	r.mu.Unlock()
	if isIdle {
		r.close(closeGracefully, traffic.Aborted)
	}
}

// respondUnreachable responds in place of a server that did not.
func (r *relay) respondUnreachable(x *relayExchange, err error) {
	if r.proxy.alive.Err() != nil {
		return
	}
	if response := x.endUnreachable(err); r.proxy.resetsIfUnreachable(x.route.server) {
		r.close(resetConn, traffic.Aborted)
	} else {
		r.writeErrorResponse(x.method, response)
	}
}

// writeErrorResponse announces a close, because the rest of the request may be unread.
func (r *relay) writeErrorResponse(method string, response errorResponse) {
	response.write(&http1Writer{conn: r.conn, method: method, mustClose: true})
}

// recoverPanic confines a bug to one connection, as net/http does.
func (r *relay) recoverPanic() {
	if value := recover(); value != nil {
		r.proxy.noticef("closed a connection because of a bug in uhp-probe: %s", logging.DescribePanic(value))
		r.close(resetConn, traffic.Aborted)
	}
}

package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// acceptRetryDelay follows an accept error, such as the exhaustion of file descriptors.
const acceptRetryDelay = 50 * time.Millisecond

// Serve accepts clients on l until Shutdown, and then returns nil.
func (p *Proxy) Serve(l net.Listener) error {
	defer l.Close()
	p.mu.Lock()
	p.listeners = append(p.listeners, l)
	p.mu.Unlock()

	address, _ := l.Addr().(*net.TCPAddr)
	isLoopback := address != nil && address.IP.IsLoopback()
	for !p.isShuttingDown.Load() {
		conn, err := l.Accept()
		switch {
		case err == nil:
			p.admitConn(conn, isLoopback)
		case p.isShuttingDown.Load():
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			p.noticef("cannot accept a connection: %s", upstream.DescribeError(err))
			time.Sleep(acceptRetryDelay)
		}
	}
	return nil
}

// admitConn closes a connection over the limit at once. If it waited in the backlog, a loop through another proxy
// would deadlock.
func (p *Proxy) admitConn(conn net.Conn, isLoopback bool) {
	if p.conns.acceptedCount.Load() >= int64(p.opts.MaxConnections) {
		p.noticef("refused a connection: %d are open, which is the limit", p.opts.MaxConnections)
		conn.Close()
		return
	}
	client := p.conns.add(newSocket(conn), isLoopback, nil)
	switch {
	case p.isShuttingDown.Load():
		client.Close()
	case p.opts.ListenerTLS == nil:
		go p.serveConn(client, client)
	default:
		go p.serveListenerTLS(client)
	}
}

func (p *Proxy) serveListenerTLS(client *clientConn) {
	secured, err := p.acceptTLS(client, p.opts.ListenerTLS)
	if err == nil {
		// The handshake has grown the stack of this goroutine.
		go p.serveConn(secured, client)
		return
	}
	defer client.Close()
	if recordErr, ok := errors.AsType[tls.RecordHeaderError](err); ok && recordErr.Conn != nil {
		p.noticef("a client sent plain text to the TLS listener")
		plainTextToTLS.write(&http1Writer{conn: client, mustClose: true})
	} else if !errors.Is(err, io.EOF) { // a health check only connects
		p.noticef("a client's TLS handshake failed: %s", upstream.DescribeError(err))
	}
}

func (p *Proxy) acceptTLS(client *clientConn, config *tls.Config) (*tls.Conn, error) {
	_ = client.SetDeadline(time.Now().Add(headerTimeout)) // the handshake reports a closed connection
	secured := tls.Server(client, config)
	if err := secured.Handshake(); err != nil {
		return nil, err
	}
	return secured, client.SetDeadline(time.Time{})
}

// serveConn serves conn, which is client or a TLS layer above it.
func (p *Proxy) serveConn(conn net.Conn, client *clientConn) {
	if secured, ok := conn.(*tls.Conn); ok && secured.ConnectionState().NegotiatedProtocol == "h2" {
		p.handoff.offer(conn)
		return
	}
	_ = conn.SetReadDeadline(time.Now().Add(headerTimeout)) // the first read reports a closed connection
	p.serveHTTP1(conn, client)
}

// handoffListener passes established connections to an http.Server.
type handoffListener struct {
	conns  chan net.Conn
	closed <-chan struct{}
	close  context.CancelFunc
}

func newHandoffListener() *handoffListener {
	ctx, cancel := context.WithCancel(context.Background())
	return &handoffListener{make(chan net.Conn), ctx.Done(), cancel}
}

func (l *handoffListener) offer(conn net.Conn) {
	select {
	case l.conns <- conn:
	case <-l.closed:
		conn.Close()
	}
}

func (l *handoffListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *handoffListener) Close() error {
	l.close()
	return nil
}

func (l *handoffListener) Addr() net.Addr { return &net.UnixAddr{Name: "handoff"} }

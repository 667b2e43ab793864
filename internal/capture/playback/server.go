package playback

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// ServerOptions configures a Server.
type ServerOptions struct {
	// Speed divides every recorded delay. 0 removes the delays.
	Speed float64
	// Warnf, unless nil, receives a line for each unmatched request and each failure to read the file.
	Warnf func(format string, args ...any)
	// Losses, unless nil, counts the unmatched requests.
	Losses *loss.Counter
}

// A Server answers requests from a Recording on a loopback port. It acts as a forward proxy that contacts no host,
// so that requests keep their recorded URLs.
type Server struct {
	options  ServerOptions
	session  *session
	listener net.Listener
	cancel   context.CancelFunc
	handlers sync.WaitGroup
}

// Start returns a Server that has answered no request yet. The caller must Close it.
func (r *Recording) Start(options ServerOptions) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := r.newServer(options)
	s.listener, s.cancel = listener, cancel
	s.handlers.Go(func() {
		for ctx.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				s.handlers.Go(func() { s.serveConn(ctx, conn) })
			} else if ctx.Err() == nil {
				time.Sleep(10 * time.Millisecond) // out of file descriptors
			}
		}
	})
	return s, nil
}

func (r *Recording) newServer(options ServerOptions) *Server {
	if options.Warnf == nil {
		options.Warnf = func(string, ...any) {}
	}
	return &Server{options: options, session: newSession(r)}
}

// NewConnector returns a Connector whose connections to any host all end at s. It verifies no certificate, and
// only reports roots as its RootCAs.
func (s *Server) NewConnector(roots *x509.CertPool) upstream.Connector {
	config := &tls.Config{InsecureSkipVerify: true, RootCAs: roots}
	return upstream.Connector{
		SelectProxy:  upstream.NewProxy(&url.URL{Scheme: "http", Host: s.listener.Addr().String()}).SelectAlways,
		GetTLSConfig: func() *tls.Config { return config },
	}
}

// GetResult returns what the clients have done so far. It remains valid after Close.
func (s *Server) GetResult() Result { return s.session.getResult() }

// Close aborts the open responses, and returns when s no longer reads the file.
func (s *Server) Close() error {
	s.cancel()
	err := s.listener.Close()
	s.handlers.Wait()
	return err
}

var getCertificate = sync.OnceValues(func() (*tls.Certificate, error) {
	publicKey, privateKey, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, publicKey, privateKey)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: privateKey}, err
})

// bufferedConn is a connection of which reader may have consumed the first bytes.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(data []byte) (int, error) { return c.reader.Read(data) }

func (s *Server) serveConn(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Closing the socket itself sends no TLS close_notify, so an unfinished response is an error for the client.
	socket := conn
	context.AfterFunc(ctx, func() { socket.Close() })
	input, output := bufio.NewReader(conn), bufio.NewWriterSize(conn, 16<<10)
	for {
		const tlsHandshakeRecord = 22
		if first, _ := input.Peek(1); len(first) == 1 && first[0] == tlsHandshakeRecord {
			conn = tls.Server(bufferedConn{conn, input}, &tls.Config{
				GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return getCertificate() },
			})
			input = bufio.NewReader(conn)
			output.Reset(conn)
		}
		request, err := readLiveRequest(input, conn)
		if err != nil {
			return
		} else if request == nil {
			continue
		}
		// Waiting for the next request detects a disconnect during the response.
		peeked := make(chan struct{})
		go func() {
			defer close(peeked)
			if _, err := input.Peek(1); err != nil {
				cancel()
			}
		}()
		if err := s.serveRequest(&responseWriter{ctx: ctx, output: output, request: request, speed: s.options.Speed}); err != nil {
			if _, ok := errors.AsType[*fileError](err); ok {
				s.options.Warnf("%v", err)
			}
			return
		}
		if request.isLast {
			conn.Close()
			return
		}
		<-peeked
	}
}

// readLiveRequest reads a request with its body. It accepts a CONNECT, for which it returns nil.
func readLiveRequest(input *bufio.Reader, conn net.Conn) (*liveRequest, error) {
	r, err := http.ReadRequest(input)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	if r.Method == http.MethodConnect {
		_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		return nil, err
	}
	if r.Header.Get("Expect") != "" {
		_, _ = io.WriteString(conn, "HTTP/1.1 100 Continue\r\n\r\n") // the next read reports a closed connection
	}
	// A larger body was not recorded, so its prefix suffices for the error.
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodySize))
	_, _, target := http1.SplitAbsoluteTarget(r.RequestURI)
	return &liveRequest{
		method: r.Method, target: target, route: uhp.MatchRoute(r.Method, target), header: r.Header,
		body: decodeBody(r.Header, body), start: start, isLast: r.Close || !r.ProtoAtLeast(1, 1), isHTTP10: !r.ProtoAtLeast(1, 1),
	}, errors.Join(err, r.Body.Close())
}

func (s *Server) serveRequest(w *responseWriter) error {
	selected, isMatched := s.session.selectAnswer(w.request)
	if !isMatched {
		mismatch := s.session.recording.describeMismatch(w.request)
		s.options.Warnf("%s", mismatch)
		s.options.Losses.Add("playback-unmatched", 1)
		selected = s.session.rejectRequest(mismatch)
	}
	if selected.exchange == nil {
		return w.writeJSON(selected)
	}
	return w.writeExchange(s.session.recording, selected)
}

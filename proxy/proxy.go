// Package proxy forwards HTTP traffic unchanged and passes it to a traffic.Observer. One port serves two modes:
// origin-form requests go to the upstream (reverse proxy), while CONNECT and absolute-form requests name their own
// target (forward proxy).
package proxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// DefaultMaxConnections applies when Options.MaxConnections is zero.
const DefaultMaxConnections = 10_000

// Limits on clients. Nothing limits a body's size or an exchange's duration.
const (
	headerTimeout = 10 * time.Second
	// Longer than that of a load balancer, so that the proxy never closes a connection that is being reused.
	clientIdleTimeout = 15 * time.Minute
)

// Options configures a Proxy. It needs an Observer, and Upstream or Intercept.
type Options struct {
	// Upstream is the server of the reverse proxy. Its path is not used.
	Upstream *url.URL
	// Intercept lists further servers, as HOST[:PORT], that the forward proxy inspects.
	Intercept []string
	Observer  traffic.Observer
	// StateDir holds the Authority. If it is unusable, only TLS interception fails.
	StateDir string
	// Connector reaches the inspected servers, and PassthroughConnector all other hosts. Both use the DialTCP of
	// Connector.
	Connector, PassthroughConnector upstream.Connector
	// ResetUnreachablePassthrough gives the client a connection error instead of a 502 if a passthrough host does not
	// respond, as it would get without a proxy.
	ResetUnreachablePassthrough bool
	// ListenerTLS, unless nil, turns on TLS on the listener.
	ListenerTLS *tls.Config
	// PreserveHost sends the client's Host header instead of the upstream's.
	PreserveHost bool
	// MaxConnections bounds the client connections, and the requests in flight on them.
	MaxConnections int
	// Notice receives one printable line for each rejection or failure that no Tap observes. It must not block.
	Notice func(string)
	Losses *loss.Counter
	// OnUninspected, if set, receives the HOST:PORT of each tunnel or request to a server that is not inspected. It must
	// not block.
	OnUninspected func(address string)
	// WrapClientWriter, if set, can modify or replace each inspected response.
	WrapClientWriter WrapFunc
}

// Proxy is the reverse and forward proxy. Shutdown releases what New started.
type Proxy struct {
	opts         Options
	hosts        inspectedHosts
	certificates certificateCache
	dialContext  func(ctx context.Context, network, address string) (net.Conn, error)

	// server and the transports serve HTTP/2 clients. server also accepts each CONNECT.
	server                 *http.Server
	handoff                *handoffListener
	inspected, passthrough *destination
	replayLimiter          *memlimit.Limiter

	isShuttingDown atomic.Bool
	conns          connSet
	inFlight       *semaphore.Weighted
	stalls         stallDetector

	// alive is cancelled when Shutdown aborts the remaining connections.
	alive context.Context
	abort context.CancelFunc

	logPanic func(value any)

	mu        sync.Mutex
	listeners []net.Listener
}

// New checks the options and prepares a Proxy.
func New(opts Options) (*Proxy, error) {
	if opts.MaxConnections < 0 {
		return nil, fmt.Errorf("the connection limit must be positive, not %d", opts.MaxConnections)
	}
	opts.MaxConnections = cmp.Or(opts.MaxConnections, DefaultMaxConnections)
	hosts, err := parseInspectedHosts(opts.Upstream, opts.Intercept)
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		opts:          opts,
		hosts:         hosts,
		certificates:  certificateCache{stateDir: opts.StateDir},
		dialContext:   upstream.Dialer.DialContext,
		replayLimiter: memlimit.NewLimiter(int64(memlimit.GetBudgets().Replay)),
		handoff:       newHandoffListener(),
		inFlight:      semaphore.NewWeighted(int64(opts.MaxConnections)),
	}
	if opts.Connector.DialTCP != nil {
		p.dialContext = opts.Connector.DialTCP
	}
	var once sync.Once
	p.logPanic = func(value any) {
		opts.Losses.Add("observer-panic", 1)
		if opts.Notice != nil {
			once.Do(func() {
				opts.Notice("an observer panicked, which is a bug in uhp-probe: " + logging.DescribePanic(value))
			})
		}
	}
	p.alive, p.abort = context.WithCancel(context.Background())
	p.inspected, p.passthrough = p.newDestination(opts.Connector), p.newDestination(opts.PassthroughConnector)
	p.server = p.newServer()

	// Clients must trust ca.pem before their first CONNECT, so it is made now if it can be.
	if err := p.certificates.loadAuthority(); err != nil && len(opts.Intercept) > 0 {
		p.noticef("cannot intercept TLS: %v", err)
	}

	p.stalls.recordHeartbeat(time.Now(), isProcessIdle)
	go p.stalls.run(p.alive)
	go p.server.Serve(p.handoff) //nolint:errcheck // it fails only by being shut down
	return p, nil
}

func (p *Proxy) newServer() *http.Server {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{
		Handler:                      http.HandlerFunc(p.serveHTTP),
		Protocols:                    &protocols,
		HTTP2:                        &http.HTTP2Config{MaxConcurrentStreams: p.opts.MaxConnections},
		MaxHeaderBytes:               http1.MaxRequestHeaderBytes,
		ReadHeaderTimeout:            headerTimeout,
		IdleTimeout:                  clientIdleTimeout,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     log.New(serverLog{p}, "", 0),
		BaseContext:                  func(net.Listener) context.Context { return p.alive },
		ConnContext:                  withClientConn,
	}
}

// Shutdown stops accepting and waits for open exchanges and tunnels. If ctx ends first, it aborts them, which
// observers see as traffic.Aborted, and returns the error of ctx. Once it returns, every Tap has received OnEnd.
func (p *Proxy) Shutdown(ctx context.Context) error {
	p.isShuttingDown.Store(true)
	p.mu.Lock()
	for _, l := range p.listeners {
		l.Close()
	}
	p.mu.Unlock()
	p.conns.closeIdle()
	err := p.server.Shutdown(ctx)
	if err == nil {
		// The server does not wait for tunnels and relays.
		err = p.waitForRequests(ctx)
	}
	p.abort()
	p.conns.closeAll()
	_ = p.waitForRequests(context.Background())
	p.inspected.transport.CloseIdleConnections()
	p.passthrough.transport.CloseIdleConnections()
	return err
}

func (p *Proxy) waitForRequests(ctx context.Context) error {
	all := int64(p.opts.MaxConnections)
	if !p.inFlight.TryAcquire(all) {
		if err := p.inFlight.Acquire(ctx, all); err != nil {
			return err
		}
	}
	p.inFlight.Release(all)
	return nil
}

func (p *Proxy) reportUninspected(address endpoint) {
	if p.opts.OnUninspected != nil {
		p.opts.OnUninspected(address.String())
	}
}

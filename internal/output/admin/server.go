// Package admin serves the web UI, its JSON API and the live feed, on a listener separate from the proxy's.
package admin

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/output/webui"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/store"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
)

const (
	maxHeaderBytes = 64 << 10
	requestTimeout = 10 * time.Second
	writeTimeout   = 30 * time.Second
	idleTimeout    = 2 * time.Minute
)

// ErrTokenRequired is returned by Listen if Addr is not a loopback address and Token is empty.
var ErrTokenRequired = errors.New("an admin address that is not on loopback requires a token")

// Options configure a Server. Addr and BuildReport are required.
type Options struct {
	Addr string
	// Token, if set, is required for every path except the health checks and the web UI document, which has no
	// data.
	Token string
	TLS   *tls.Config
	// Live is true if the data comes from a running proxy.
	Live bool
	// BuildReport returns the current aggregated findings and coverage.
	BuildReport func() *report.Report
	// Rules is the documentation of the rules.
	Rules []api.Rule
	// ListPendingExchanges, if set, returns the open exchanges that the Server has not received as a finding.Sink.
	ListPendingExchanges func() []*finding.Exchange
	// Store, if set, is an empty store to use for this run.
	Store *memory.Store
	// History, if set, extends searches and links to earlier runs.
	History store.Store
	// Peers, if set, extends the feed, finding searches and links to the peer replicas.
	Peers Peers
	// GetRuleCounts, if set, returns each rule's counts over all runs.
	GetRuleCounts func(context.Context) ([]finding.RuleCounts, error)
	// ReadTranscript, if set, returns the contents of an exchange from the recording of this run.
	ReadTranscript func(ctx context.Context, id string) (*transcript.Exchange, error)
	// CheckReady returns an error if the proxy should not receive traffic. /readyz serves the error text without a
	// token.
	CheckReady func() error
	// Handlers maps additional paths, such as "/metrics", to their handlers. They require the token.
	Handlers map[string]http.Handler
	// Now returns the time for the Started and Sent fields of the feed. The default is time.Now.
	Now func() time.Time
}

// Server is the admin listener. Through its embedded Store it is a finding.Sink, and the store.Store of this run.
type Server struct {
	*memory.Store
	// clusterFindings stores the peers' findings. Its log, which the feed reads, also has this replica's.
	clusterFindings *memory.Store
	// retractedIDs hides retracted findings in the sources that lag: the log, the history and the evidence in Redis.
	retractedIDs *lru.Cache[api.FindingID, struct{}]
	options      Options
	http         *http.Server
	url          string
	started      time.Time
	// closing is canceled when the run ends, which makes each feed send its last message.
	closing       context.Context
	cancelClosing context.CancelFunc
}

// Listen binds o.Addr and serves until Close.
func Listen(o Options) (*Server, error) {
	listener, err := net.Listen("tcp", o.Addr)
	if err != nil {
		return nil, fmt.Errorf("cannot open the admin address: %w", err)
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if !bound.IP.IsLoopback() && o.Token == "" {
		listener.Close()
		return nil, fmt.Errorf("%s: %w", o.Addr, ErrTokenRequired)
	}
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	if o.ListPendingExchanges == nil {
		o.ListPendingExchanges = func() []*finding.Exchange { return nil }
	}
	if o.Now == nil {
		o.Now = time.Now
	}

	s := &Server{Store: cmp.Or(o.Store, memory.New()), clusterFindings: memory.New(), options: o, started: o.Now().UTC()}
	s.retractedIDs = lrucache.New[api.FindingID, struct{}](memory.FindingsLogSize)
	s.closing, s.cancelClosing = context.WithCancel(context.Background())
	s.http = &http.Server{
		Handler: s.newRouter(), TLSConfig: o.TLS.Clone(), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: requestTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		// Do not log clients' failed TLS handshakes among the findings.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	if o.TLS == nil {
		s.url = "http://" + bound.String()
		go s.http.Serve(listener) //nolint:errcheck // it ends at Close
	} else {
		s.url = "https://" + bound.String()
		go s.http.ServeTLS(listener, "", "") //nolint:errcheck // it ends at Close
	}
	return s, nil
}

// GetURL returns the base URL of the web UI.
func (s *Server) GetURL() string { return s.url }

// Close flushes the feeds and stops the server. Call it after the last finding.
func (s *Server) Close(ctx context.Context) error {
	s.cancelClosing()
	// Without a timeout, Shutdown waits five seconds for a browser's unused connection, and indefinitely for a
	// stalled subscriber.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		return s.http.Close()
	}
	return nil
}

func (s *Server) newRouter() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", webui.ServeDocument)
	mux.Handle("GET /healthz", newHealthHandler(nil))
	mux.Handle("GET /readyz", newHealthHandler(s.options.CheckReady))

	handleWithToken := func(path string, h http.Handler) { mux.Handle("GET "+path, s.requireToken(h)) }
	handleWithToken("/api/status", endpoint(s.getStatus))
	handleWithToken("/api/exchanges", endpoint(s.searchExchanges))
	handleWithToken("/api/exchanges/{id}", endpoint(s.getExchange))
	handleWithToken("/api/exchanges/{id}/contents", http.HandlerFunc(s.serveContents))
	handleWithToken("/api/recording", endpoint(s.getRecordingStatus))
	handleWithToken("/api/findings", endpoint(s.searchFindings))
	handleWithToken("/api/catalog", endpoint(s.getCatalog))
	handleWithToken("/api/counters", endpoint(s.getCounters))
	handleWithToken("/api/feed", http.HandlerFunc(s.serveFeed))
	for path, h := range s.options.Handlers {
		handleWithToken(path, h)
	}
	return s.rejectCrossOrigin(mux)
}

func newHealthHandler(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if check != nil {
			if err := check(); err != nil {
				http.Error(w, err.Error(), http.StatusServiceUnavailable)
				return
			}
		}
		fmt.Fprintln(w, "ok")
	}
}

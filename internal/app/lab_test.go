package app

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recorder"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockclient"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
	"github.com/uhp-probe/uhp-probe/proxy"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// untriggerableFaults need a second principal, which the mock client lacks. The tests of probes/active cover them.
var untriggerableFaults = []string{"auth-cross-principal", "auth-token-oracle"}

func TestMockFaultsAreFoundLiveAndInRecordings(t *testing.T) {
	for _, fault := range mockserver.ListFaults() {
		if !slices.Contains(untriggerableFaults, fault.Name) {
			t.Run(fault.Name, func(t *testing.T) {
				t.Parallel()
				synctest.Test(t, func(t *testing.T) { checkFault(t, fault) })
			})
		}
	}
}

// A delayedConn adds latency to each write. The rules order exchanges by time, which otherwise would not advance.
type delayedConn struct{ net.Conn }

func (c delayedConn) Write(data []byte) (int, error) {
	time.Sleep(time.Millisecond)
	return c.Conn.Write(data)
}

// A pipeListener accepts the connections that its dial method creates in memory.
type pipeListener struct {
	conns chan net.Conn
	ctx   context.Context
	close context.CancelFunc
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	clientEnd, serverEnd := net.Pipe()
	select {
	case l.conns <- serverEnd:
		return delayedConn{clientEnd}, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error   { l.close(); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

// triggerFaultInMemory uses no socket, so that the clock of synctest applies and machine load has no effect.
func triggerFaultInMemory(t *testing.T, faultName string, observer traffic.Observer) error {
	mock, err := mockserver.New(mockserver.Options{Faults: []string{faultName}, KeepAlive: mockclient.KeepAlive})
	testenv.RequireNoError(t, err)
	defer mock.Close()
	serverTransport := httptest.NewTestServer(t, mock).Client().Transport.(*http.Transport)
	dialServer := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := serverTransport.DialContext(ctx, network, address)
		return delayedConn{conn}, err
	}
	forwarder, err := proxy.New(proxy.Options{
		Upstream: &url.URL{Scheme: "http", Host: "localhost"}, Observer: observer, Connector: upstream.Connector{DialTCP: dialServer},
	})
	testenv.RequireNoError(t, err)
	defer func() { _ = callWithCloseTimeout(forwarder.Shutdown) }() // aborted exchanges are not evaluated
	listener := &pipeListener{conns: make(chan net.Conn)}
	listener.ctx, listener.close = context.WithCancel(t.Context())
	go func() { _ = forwarder.Serve(listener) }() // a failure surfaces as a client error

	transport := &http.Transport{DialContext: listener.dial}
	defer transport.CloseIdleConnections()
	return mockclient.TriggerFault(t.Context(), &http.Client{Transport: transport}, "http://proxy.test", mockserver.DefaultToken, faultName)
}

func checkFault(t *testing.T, fault mockserver.Fault) {
	settings := engine.Config{CancelGrace: mockclient.CancelGrace, MaxSilence: mockclient.MaxSilence}
	var live findingList
	observers := []traffic.Observer{rules.NewEngine(settings, &live)}
	recorders := map[string]*recorder.Recorder{}
	for _, redact := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), fmt.Sprintf("redact-%v.jsonl", redact))
		r, err := recorder.New(path, recorder.Options{Redact: redact})
		if err != nil {
			t.Fatal(err)
		}
		recorders[path], observers = r, append(observers, r)
	}

	err := triggerFaultInMemory(t, fault.Name, traffic.NewMultiObserver(observers...))
	for _, r := range recorders {
		if closeErr := r.Close(t.Context()); closeErr != nil {
			t.Error(closeErr)
		}
	}
	if err != nil {
		t.Fatal(err)
	}

	for _, f := range live.getFindings() {
		if f.Rule != fault.Rule || fault.Cause != "" && f.Cause != fault.Cause {
			t.Errorf("found %s (%s): %s", f.Rule, f.Cause, f.Summary)
		}
	}
	if passive := fault.Rule != "" && !mockclient.IsProbeRequired(fault.Name); passive != (len(live.getFindings()) > 0) {
		t.Errorf("found %d times, expected passively: %v", len(live.getFindings()), passive)
	}
	for path := range recorders {
		var replayed findingList
		replaytest.ReplayFile(t, path, rules.NewEngine(settings, &replayed))
		if actual, expected := summarizeFindings(&replayed), summarizeFindings(&live); !slices.Equal(actual, expected) {
			t.Errorf("%s gives %q, live gave %q", filepath.Base(path), actual, expected)
		}
		if text, _ := os.ReadFile(path); strings.Contains(string(text), mockserver.DefaultToken) {
			t.Errorf("%s holds the token", filepath.Base(path))
		}
	}
}

func summarizeFindings(l *findingList) (lines []string) {
	for _, f := range l.getFindings() {
		lines = append(lines, fmt.Sprintln(f.Rule, f.Route, f.Blame, f.Severity, f.Cause))
	}
	slices.Sort(lines)
	return lines
}

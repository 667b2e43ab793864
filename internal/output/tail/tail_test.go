package tail

import (
	"context"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
	"github.com/uhp-probe/uhp-probe/rules"
)

var clockTicks atomic.Int64

// getTime returns a later time on every call, which the system clock does not guarantee.
func getTime() time.Time { return time.Unix(1_800_000_000, clockTicks.Add(1)*int64(time.Microsecond)) }

func startServer(t *testing.T, o admin.Options) *admin.Server {
	o.Addr, o.Now = "127.0.0.1:0", getTime
	s, err := admin.Listen(o)
	testenv.RequireNoError(t, err)
	t.Cleanup(func() { s.Close(context.Background()) })
	return s
}

// switchableProxy forwards one address to a replaceable target. Without a target it sends empty responses.
type switchableProxy struct {
	*httptest.Server
	target atomic.Pointer[url.URL]
}

func newSwitchableProxy(t *testing.T, s *admin.Server) *switchableProxy {
	r := new(switchableProxy)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if target := r.target.Load(); target != nil {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, request)
		}
	}))
	t.Cleanup(r.Close)
	r.setTarget(s)
	return r
}

func (r *switchableProxy) setTarget(s *admin.Server) {
	target, _ := url.Parse(s.GetURL())
	r.target.Store(target)
}

func (r *switchableProxy) disconnectClients() {
	r.target.Store(nil)
	r.CloseClientConnections()
}

// writeRecorder receives each write of Run.
type writeRecorder chan string

func (o writeRecorder) Write(p []byte) (int, error) {
	o <- string(p)
	return len(p), nil
}

func startTail(t *testing.T, o Options) writeRecorder {
	lines, done := make(writeRecorder, 2*memory.FindingsLogSize), make(chan error)
	o.Out, o.Notices = lines, lines
	go func() { done <- Run(t.Context(), o) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	lines.assertWrites(t, "following http://127.0.0.1:")
	return lines
}

// assertWrites reads one write per element of texts, which it must contain. For a JSON finding, Summary must be
// equal.
func (o writeRecorder) assertWrites(t *testing.T, texts ...string) {
	t.Helper()
	for _, expected := range texts {
		select {
		case actual := <-o:
			var f finding.Finding
			isFinding := json.Unmarshal([]byte(actual), &f) == nil && strings.Count(actual, "\n") == 1
			if isFinding && f.Summary != expected || !strings.Contains(actual, expected) {
				t.Fatalf("actual %q, expected %q", actual, expected)
			}
		case <-time.After(20 * time.Second):
			t.Fatalf("timed out waiting for %q", expected)
		}
	}
}

func newFinding(name string) *finding.Finding {
	return &finding.Finding{
		Rule: "stream-buffered", Severity: finding.Violation, Route: "POST /v1/responses", Summary: name,
		Evidence: finding.Evidence{Exchange: name, At: getTime()},
	}
}

func TestRunReconnectsWithoutLossOrDuplicates(t *testing.T) {
	s := startServer(t, admin.Options{Token: "secret"})
	s.OnFinding(newFinding("before"))
	r := newSwitchableProxy(t, s)
	out := startTail(t, Options{Admin: r.URL, Token: "secret", JSON: true})
	out.assertWrites(t, "before")

	r.disconnectClients()
	out.assertWrites(t, "lost the connection")
	s.OnFinding(newFinding("meanwhile"))
	r.setTarget(s)
	out.assertWrites(t, "reconnected", "meanwhile")

	s.OnFinding(newFinding("at the end"))
	s.Close(t.Context())
	r.target.Store(nil)
	out.assertWrites(t, "at the end", "the proxy has stopped")
	history := memory.New()
	history.OnFinding(newFinding("by another proxy that shares the history"))
	s = startServer(t, admin.Options{Token: "secret", History: history})
	s.OnFinding(newFinding("next run"))
	r.setTarget(s)
	out.assertWrites(t, "the proxy has restarted\n", "next run")
}

func TestRunBackfillsFromHistoryAfterCrash(t *testing.T) {
	history, s := memory.New(), startServer(t, admin.Options{})
	history.OnFinding(&finding.Finding{Summary: "long ago", Evidence: finding.Evidence{At: getTime().Add(-time.Second)}})
	r := newSwitchableProxy(t, s)
	out := startTail(t, Options{Admin: r.URL, JSON: true})
	finding.Sinks{s, history}.OnFinding(newFinding("sent"))
	out.assertWrites(t, "sent")
	r.disconnectClients()
	out.assertWrites(t, "lost the connection")
	history.OnFinding(newFinding("only saved"))

	s = startServer(t, admin.Options{History: history})
	finding.Sinks{s, history}.OnFinding(newFinding("next run"))
	r.setTarget(s)
	out.assertWrites(t, "possible gap", "only saved", "next run")
}

func TestRunDeduplicatesAcrossReplicas(t *testing.T) {
	one, other := startServer(t, admin.Options{}), startServer(t, admin.Options{})
	other.OnFinding(newFinding("not yet shared"))
	finding.Sinks{one, other}.OnFinding(newFinding("known to both"))
	other.OnFinding(newFinding("later"))
	r := newSwitchableProxy(t, one)
	out := startTail(t, Options{Admin: r.URL, JSON: true})
	out.assertWrites(t, "known to both")
	r.disconnectClients()
	r.setTarget(other)
	out.assertWrites(t, "lost the connection", "another replica", "not yet shared", "later")
}

func TestRunReportsMissedCount(t *testing.T) {
	s := startServer(t, admin.Options{})
	for i := range memory.FindingsLogSize + 7 {
		s.OnFinding(newFinding(strconv.Itoa(i)))
	}
	startTail(t, Options{Admin: s.GetURL(), JSON: true}).assertWrites(t, "cannot send 7 of", "7", "8")
}

func TestRunAppliesFilter(t *testing.T) {
	s := startServer(t, admin.Options{})
	otherRule, otherRoute, warning := newFinding("rule"), newFinding("route"), newFinding("warning")
	otherRule.Rule, otherRoute.Route, warning.Severity = "error-envelope", "GET /v1/uhp", finding.Warning
	for _, f := range []*finding.Finding{otherRule, otherRoute, warning, newFinding("The one that matches.")} {
		s.OnFinding(f)
	}
	port := s.GetURL()[strings.LastIndex(s.GetURL(), ":"):]
	filter := Filter{Catalog: rules.Catalog, Rules: []string{"cancel-*", "stream-*"}, Severity: finding.Violation, Route: "post /v1"}
	startTail(t, Options{Admin: port, Filter: filter}).assertWrites(t, "│ The one that matches.")
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, errors.New("closed") }

func TestRunErrorsNameTheCause(t *testing.T) {
	protected := startServer(t, admin.Options{Token: "secret"})
	protected.OnFinding(newFinding("unprintable"))
	other, closed := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(nil)
	defer other.Close()
	closed.Close()
	for expected, o := range map[string]Options{
		"is uhp-probe running":     {Admin: closed.URL},
		"received status 404":      {Admin: other.URL},
		"requires an admin token":  {Admin: protected.GetURL()},
		"rejected the admin token": {Admin: protected.GetURL(), Token: "wrong"},
		"cannot print a finding":   {Admin: protected.GetURL(), Token: "secret"},
		"must be a host and port":  {Admin: "http://user:secret@127.0.0.1"},
		`no rule matches "steam*"`: {Catalog: rules.Catalog, Rules: []string{"steam*"}},
		"violation or warning":     {Severity: "error"},
	} {
		o.Out, o.Notices = closedPipe{}, io.Discard
		if err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "secret") {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
}

func TestRunPrintsRetractionOnlyOfPrintedFinding(t *testing.T) {
	s := startServer(t, admin.Options{})
	retractFinding := func(f finding.Finding) {
		f.IsRetracted = true
		s.OnRetraction(&f)
	}
	early, late := newFinding("early"), newFinding("late")
	s.OnFinding(early)
	retractFinding(*early)
	s.OnFinding(late)
	lines := startTail(t, Options{Admin: s.GetURL()})
	lines.assertWrites(t, "late")
	retractFinding(*late)
	lines.assertWrites(t, "retracted  stream-buffered  POST /v1/responses · late")
}

package diagnose

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// testOrigin is a mock server that counts its requests by operation.
type testOrigin struct {
	*httptest.Server
	handler       *mockserver.Server
	requestCounts [uhp.OpCount]atomic.Int32
	// intercept, if set, receives each task request first, and returns true if it has responded.
	intercept func(http.ResponseWriter) bool
}

func newOrigin(t *testing.T, faults ...string) *testOrigin {
	t.Helper()
	handler, err := mockserver.New(mockserver.Options{Faults: faults})
	testenv.RequireNoError(t, err)
	o := &testOrigin{handler: handler}
	o.Server = httptest.NewUnstartedServer(o)
	t.Cleanup(o.Close)
	t.Cleanup(handler.Close)
	return o
}

func (o *testOrigin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	op := uhp.MatchRoute(r.Method, r.RequestURI).Op
	if op == uhp.CreateTask && o.intercept != nil && o.intercept(w) {
		return
	}
	o.requestCounts[op].Add(1)
	o.handler.ServeHTTP(w, r)
}

func (o *testOrigin) startServer() string {
	o.Start()
	return o.URL
}

func (o *testOrigin) assertRequestCount(t *testing.T, op uhp.Op, expected int32) {
	t.Helper()
	if actual := o.requestCounts[op].Load(); actual != expected {
		t.Errorf("operation %d was requested %d times, expected %d", op, actual, expected)
	}
}

func (o *testOrigin) assertNoSessions(t *testing.T) {
	t.Helper()
	r, w := httptest.NewRequest(http.MethodGet, "/v1/sessions", nil), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+mockserver.DefaultToken)
	if o.handler.ServeHTTP(w, r); !strings.Contains(w.Body.String(), `"sessions":[]`) {
		t.Errorf("sessions remain: %s", w.Body)
	}
}

func newOptions(seconds float64) Options {
	return Options{APIKey: mockserver.DefaultToken, Prompt: fmt.Sprintf("Write for %g seconds.", seconds), Timeout: time.Minute}
}

// runDiagnosis returns the result and all output.
func runDiagnosis(ctx context.Context, t *testing.T, options Options, urls ...string) (*Result, string) {
	t.Helper()
	var plan strings.Builder
	r, err := CompareAddresses(ctx, urls, options, &plan)
	if err != nil {
		t.Error(err)
		return &Result{}, ""
	}
	return r, plan.String() + printResult(t, r)
}

// TestRealHops checks the diagnosis against the behaviour of nginx, Caddy and HAProxy. TestAnalyzePoints covers the
// logic with injected timestamps.
func TestRealHops(t *testing.T) {
	t.Parallel()
	const (
		unbuffered   = "proxy_buffering off;"
		gzipEvents   = "proxy_http_version 1.1; gzip on; gzip_types text/event-stream; gzip_proxied any;"
		ifCompressed = " only when compression is requested"
	)
	// Cases share the proxies that they have in common, because starting a process is most of the cost.
	steady, idle := newOrigin(t).startServer(), newOrigin(t, "healthy-whole-messages").startServer()
	steadyNginx, idleNginx := testenv.StartNginx(t, steady, unbuffered), testenv.StartNginx(t, idle, unbuffered)
	bufferingNginx, gzipNginx := testenv.StartNginx(t, steady, ""), testenv.StartNginx(t, steady, gzipEvents)
	timeoutNginx, haproxy := testenv.StartNginx(t, idle, "proxy_read_timeout 2s;"), testenv.StartHAProxy(t, steadyNginx)
	gzipHAProxy := testenv.StartHAProxy(t, steadyNginx, "compression algo gzip", "compression type text/event-stream")
	cases := []struct {
		expected string
		urls     []string
	}{
		{"flowing", []string{testenv.StartCaddy(t, haproxy, "encode zstd gzip", ""), haproxy, steady}},
		{"held A-B fixed-blocks [nginx]", []string{testenv.StartNginx(t, steadyNginx, ""), steadyNginx, steady}},
		{"held B-C fixed-blocks [nginx]", []string{testenv.StartNginx(t, bufferingNginx, unbuffered), bufferingNginx, steady}},
		{"held B-C fixed-blocks [nginx]", []string{testenv.StartNginx(t, bufferingNginx, ""), bufferingNginx, steady}},
		{"held B-C compression [nginx]" + ifCompressed, []string{testenv.StartCaddy(t, gzipNginx, "", ""), gzipNginx, steady}},
		{"held A-B whole-body [Caddy]", []string{testenv.StartCaddy(t, steadyNginx, "", "response_buffers 1MiB"), steadyNginx}},
		{"held A-B compression []" + ifCompressed, []string{gzipHAProxy, steadyNginx}},
		{"quiet", []string{idleNginx, idle}},
		{"cut B-C idle-timeout [nginx]", []string{testenv.StartHAProxy(t, timeoutNginx), timeoutNginx, idle}},
		{"cut A-B idle-timeout []", []string{testenv.StartHAProxy(t, idleNginx, "timeout server 2s"), idleNginx}},
	}

	// The cases mostly wait, so they run concurrently, without the limit of -parallel.
	var group sync.WaitGroup
	for _, c := range cases {
		group.Go(func() { assertAttribution(t, c.expected, c.urls) })
	}
	group.Wait()
}

// assertAttribution diagnoses urls, which expected calls A, B and so on. On a loaded machine a descheduled proxy
// really does delay its streams, so a mismatch is retried. A wrong diagnosis fails every attempt.
func assertAttribution(t *testing.T, expected string, urls []string) {
	const maxAttempts = 3
	for attempt := 1; attempt <= maxAttempts; attempt++ {
		r, text := runDiagnosis(t.Context(), t, newOptions(4), urls...)
		for i := range r.FaultySegments {
			segment := &r.FaultySegments[i].Between
			for _, name := range []*string{&segment.Outer, &segment.Inner} {
				if index := slices.Index(urls, *name); index >= 0 {
					*name = string(rune('A' + index))
				}
			}
		}
		actual := formatAttribution(r)
		if actual == expected {
			return
		}
		t.Logf("attempt %d: actual %q, expected %q:\n%s", attempt, actual, expected, text)
	}
	t.Errorf("none of %d attempts gave %q", maxAttempts, expected)
}

func TestLiveDoesNotReportImmediate504AsDeadline(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	o.intercept = func(w http.ResponseWriter) bool {
		w.WriteHeader(http.StatusGatewayTimeout)
		return true
	}
	r, text := runDiagnosis(t.Context(), t, newOptions(0.1), o.startServer())
	testenv.AssertEqual(t, "cut "+o.URL+"- reset []", formatAttribution(r))
	testenv.AssertEqual(t, 1, r.GetExitStatus())
	testenv.AssertContains(t, text, "A 504 came after", "Check that the server is running", "never arrived")
}

func TestLiveRunsAnnouncedTasksAndDeletesThem(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	edge := httptest.NewUnstartedServer(o)
	edge.EnableHTTP2 = true
	edge.StartTLS()
	defer edge.Close()
	options := newOptions(0.1)
	options.Connector.GetTLSConfig = edge.Client().Transport.(*http.Transport).TLSClientConfig.Clone

	_, text := runDiagnosis(t.Context(), t, options, edge.URL+"/api/v1/", o.startServer())
	if !strings.HasPrefix(text, "Running 6 paid tasks") || strings.Count(text, "\n  h2 ") != 2 {
		t.Errorf("expected 6 tasks, 2 of them over HTTP/2:\n%s", text)
	}
	o.assertRequestCount(t, uhp.CreateTask, 6)
	o.assertRequestCount(t, uhp.CancelTask, 0)
	o.assertNoSessions(t)
}

func TestLiveCancelsTimedOutTasks(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	inner := o.startServer()
	// This hop discards the response, including the task ID.
	discardingHop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if uhp.MatchRoute(r.Method, r.RequestURI).Op == uhp.CreateTask {
			w = httptest.NewRecorder()
		}
		o.ServeHTTP(w, r)
	}))
	defer discardingHop.Close()
	options := newOptions(100)
	options.Timeout = 2 * time.Second

	r, text := runDiagnosis(t.Context(), t, options, discardingHop.URL, inner)
	if r.Between == nil || *r.Between != (Segment{discardingHop.URL, inner}) || len(r.Notes) > 0 {
		t.Errorf("expected the fault at discardingHop, and no cleanup notes:\n%s", text)
	}
	o.assertRequestCount(t, uhp.CancelTask, 4)
	o.assertNoSessions(t)
}

func TestLiveCleansUpAfterInterrupt(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var tasks atomic.Int32
	o.intercept = func(http.ResponseWriter) bool {
		if tasks.Add(1) == 2 {
			interrupt()
		}
		return false
	}
	if r, text := runDiagnosis(ctx, t, newOptions(100), o.startServer()); r.GetExitStatus() != 2 || !strings.Contains(text, "Interrupted") {
		t.Errorf("expected an interruption:\n%s", text)
	}
	o.assertNoSessions(t)
}

func TestLiveRetriesRateLimitedTask(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	var hasRejected atomic.Bool
	o.intercept = func(w http.ResponseWriter) bool {
		first := !hasRejected.Swap(true)
		if first {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return first
	}
	if r, text := runDiagnosis(t.Context(), t, newOptions(0.1), o.startServer()); r.Verdict == VerdictFailed {
		t.Errorf("the rate-limited task was not retried:\n%s", text)
	}
	o.assertRequestCount(t, uhp.CreateTask, 2)
}

func TestLiveReportsFailureReason(t *testing.T) {
	t.Parallel()
	for expectedText, c := range map[string]struct {
		change func(*Options)
		closed bool
		tasks  int32
	}{
		"connection refused":              {change: func(*Options) {}, closed: true},
		"rejects the key (401":            {change: func(o *Options) { o.APIKey = "wrong" }},
		"set UHP_API_KEY":                 {change: func(o *Options) { o.APIKey = "" }},
		"404 harness_not_found":           {change: func(o *Options) { o.HarnessID = "chrn_none" }, tasks: 2},
		"the task failed (harness_error)": {change: func(o *Options) { o.Prompt = "Sleep 0 seconds, then fail on purpose." }, tasks: 2},
	} {
		o, options := newOrigin(t), newOptions(0.1)
		urls := []string{o.startServer()}
		c.change(&options)
		if c.closed {
			urls = append(urls, "http://"+testenv.GetFreeAddress(t))
		}
		if r, text := runDiagnosis(t.Context(), t, options, urls...); r.GetExitStatus() != 2 || !strings.Contains(text, expectedText) {
			t.Errorf("expected status 2 and %q:\n%s", expectedText, text)
		}
		o.assertRequestCount(t, uhp.CreateTask, c.tasks)
	}
}

func TestParseAddressKeepsSpellingAndRemovesSecrets(t *testing.T) {
	for given, expected := range map[string][2]string{
		"HTTP://Edge.example:80/":                 {"HTTP://Edge.example:80/", "/v1/x"},
		"https://me:p@ss@edge/a@b/v1?key=k@y#top": {"https://edge/a@b/v1", "/a@b/v1/x?key=k@y"},
		"http://[::1]:8080/api/v1/responses":      {"http://[::1]:8080/api/v1/responses", "/api/v1/x"},
	} {
		a, err := parseAddress(given)
		if err != nil || [2]string{a.name, a.buildTarget("/v1/x")} != expected {
			t.Errorf("%s: actual %+v, %v; expected %q", given, a, err, expected)
		}
	}
	for _, bad := range [][]string{{"edge:8080"}, {"http://me:hunter2/x@edge"}, {"http://edge", "http://edge?hunter2"}} {
		if _, err := parseAddresses(bad); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: error %v", bad, err)
		}
	}
}

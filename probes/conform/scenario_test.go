package conform

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// A scenario is a run against the mock server, over HTTP on in-memory pipes and with a fake clock.
type scenario struct {
	server mockserver.Options
	opts   Options
	// middleware, if set, wraps the mock server.
	middleware func(next http.Handler) http.Handler
	// interruptAfter, if set, is the time at which the run is interrupted.
	interruptAfter time.Duration
	// inspectServer, if set, is called after the run.
	inspectServer func(*mockserver.Server)
}

// scenarioResult is the result of a scenario.
type scenarioResult struct {
	*Report
	err      error
	elapsed  time.Duration
	progress string
	// taskCount is the number of tasks that the mock server started.
	taskCount int
}

func (s scenario) run(t *testing.T) (result scenarioResult) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, err := mockserver.New(s.server)
		testenv.RequireNoError(t, err)
		counter := &taskCounter{next: server, ids: map[string]bool{}}
		var handler http.Handler = counter
		if s.middleware != nil {
			handler = s.middleware(counter)
		}
		httpServer := httptest.NewTestServer(t, interceptRequests(advanceClock)(handler))
		defer server.Close()

		opts := s.buildOptions()
		opts.dial = httpServer.Client().Transport.(*http.Transport).DialContext
		testenv.RequireNoError(t, opts.normalizeValues())
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		if s.interruptAfter > 0 {
			time.AfterFunc(s.interruptAfter, interrupt)
		}
		var progressOutput strings.Builder
		start := time.Now()
		result.Report, result.err = executeChecks(ctx, &opts, &progressLogger{w: &progressOutput})
		synctest.Wait()
		result.elapsed, result.progress, result.taskCount = time.Since(start), progressOutput.String(), len(counter.ids)
		if s.inspectServer != nil {
			s.inspectServer(server)
		}
	})
	return result
}

func (s scenario) buildOptions() Options {
	opts := s.opts
	opts.BaseURL, opts.APIKey = "http://127.0.0.1/api", mockserver.DefaultToken
	opts.Class = cmp.Or(opts.Class, Full)
	opts.Parallel = cmp.Or(opts.Parallel, DefaultParallel)
	opts.TaskTimeout = cmp.Or(opts.TaskTimeout, DefaultTaskTimeout)
	return opts
}

// filterIDs returns the ids of the official and extra checks that have one of outcomes.
func (result scenarioResult) filterIDs(outcomes ...report.Outcome) (ids []string) {
	for _, c := range slices.Concat(result.Checks, result.Extras) {
		if slices.Contains(outcomes, c.Outcome) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (result scenarioResult) String() string {
	if result.err != nil {
		return result.err.Error()
	}
	var text strings.Builder
	newReportPrinter(&text, true).printReport(result.Report, false)
	lines := slices.DeleteFunc(strings.Split(text.String(), "\n"), func(line string) bool { return strings.HasPrefix(line, "  PASS") })
	return strings.Join(lines, "\n")
}

// A taskCounter collects the task ids in the mock server's responses.
type taskCounter struct {
	next http.Handler
	mu   sync.Mutex
	ids  map[string]bool
}

func (c *taskCounter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.next.ServeHTTP(countingWriter{w, c}, r)
}

type countingWriter struct {
	http.ResponseWriter
	*taskCounter
}

var taskIDPattern = regexp.MustCompile(`resp_[a-z2-7]{20}`)

func (w countingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w countingWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	for _, id := range taskIDPattern.FindAll(p, -1) {
		w.ids[string(id)] = true
	}
	w.mu.Unlock()
	return w.ResponseWriter.Write(p)
}

func getOp(r *http.Request) uhp.Op { return uhp.MatchRoute(r.Method, r.RequestURI).Op }

// interceptRequests returns a middleware that calls handle first, and the next handler only if handle returns
// false.
func interceptRequests(handle func(http.ResponseWriter, *http.Request) bool) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !handle(w, r) {
				next.ServeHTTP(w, r)
			}
		})
	}
}

// advanceClock gives a request and its response different timestamps on the fake clock.
func advanceClock(http.ResponseWriter, *http.Request) bool {
	time.Sleep(time.Microsecond)
	return false
}

func writeResponse(w http.ResponseWriter, status int, body string) bool {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set(uhp.VersionHeader, uhp.Baseline)
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
	return true
}

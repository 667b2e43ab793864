package conform

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestPlanCountsPaidTasksExactly(t *testing.T) {
	selections := []Options{
		{Class: Core}, {Class: Extended}, {Class: Full}, {Thorough: true},
		{Thorough: true, Unsupported: []string{"streaming", "session_sharing", "files_output"}},
	}
	for _, c := range slices.Concat(officialChecks, extraChecks) {
		selections = append(selections, Options{Only: []string{c.id}})
	}
	for _, opts := range selections {
		result := scenario{server: mockserver.Options{Version: uhp.Latest}, opts: opts}.run(t)
		announcement, _, _ := strings.Cut(result.progress, "\n")
		if result.taskCount != result.PaidTasks || !strings.Contains(announcement, fmt.Sprintf("starts %d paid task", result.taskCount)) {
			t.Errorf("%+v started %d tasks after %q", opts, result.taskCount, announcement)
		}
		if failed := result.filterIDs(report.Fail, report.Error); failed != nil {
			t.Errorf("%+v:%s", opts, result)
		}
	}
}

func TestPlanRunsIndependentChecksConcurrently(t *testing.T) {
	slow := mockserver.Options{TaskDuration: 3 * time.Second}
	// The critical path is a task and its follow-up. Sequentially, there are six tasks and a cancel after 2 s.
	for parallel, expected := range map[int]time.Duration{DefaultParallel: 6 * time.Second, 1: 20 * time.Second} {
		if result := (scenario{server: slow, opts: Options{Parallel: parallel}}).run(t); result.elapsed.Round(time.Second) != expected || !result.Conformant {
			t.Errorf("with Parallel %d the run took %s, expected %s:%s", parallel, result.elapsed, expected, result)
		}
	}
}

func TestPlanRetriesRateLimitedCheckAlone(t *testing.T) {
	var running atomic.Int32
	result := scenario{middleware: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if getOp(r) == uhp.CreateTask {
				defer running.Add(-1)
				if running.Add(1) > 1 {
					writeResponse(w, http.StatusTooManyRequests, `{"error":{"type":"rate_limit_error","code":"rate_limited","message":"One at a time."}}`)
					return
				}
			}
			next.ServeHTTP(w, r)
		})
	}}.run(t)
	if !result.Conformant || result.taskCount != result.PaidTasks {
		t.Fatalf("%d tasks:%s", result.taskCount, result)
	}
}

func TestCleanupRetriesAfterRateLimit(t *testing.T) {
	var deletes atomic.Int32
	result := scenario{opts: Options{Class: Core}, middleware: interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
		return getOp(r) == uhp.DeleteSession && deletes.Add(1)%2 == 1 &&
			writeResponse(w, http.StatusTooManyRequests, `{"error":{"type":"rate_limit_error","code":"rate_limited","message":"Slow down."}}`)
	})}.run(t)
	if deletes.Load() == 0 || len(result.LeftBehind) > 0 {
		t.Errorf("%d deletes left %v", deletes.Load(), result.LeftBehind)
	}
}

func TestRulesEvaluateInvalidTokenRequest(t *testing.T) {
	result := scenario{server: mockserver.Options{Faults: []string{"auth-not-enforced-made-up"}}, opts: Options{Only: []string{"A-02"}}}.run(t)
	if len(result.Findings) != 1 || result.Findings[0].Cause != "made-up-token" {
		t.Error(result)
	}
}

// countResources returns the session and harness counts of server as text.
func countResources(t *testing.T, server *mockserver.Server) string {
	t.Helper()
	var resources struct {
		Sessions  []any `json:"sessions"`
		Harnesses []any `json:"harnesses"`
	}
	for _, list := range []string{"/v1/sessions", "/v1/harnesses"} {
		req, w := httptest.NewRequest(http.MethodGet, list, nil), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+mockserver.DefaultToken)
		server.ServeHTTP(w, req)
		if err := json.Unmarshal(w.Body.Bytes(), &resources); err != nil || w.Code != http.StatusOK {
			t.Errorf("%s: %d, %v", list, w.Code, err)
		}
	}
	return fmt.Sprint(len(resources.Sessions), " sessions, ", len(resources.Harnesses), " harnesses")
}

func TestCleanupDeletesAllResourcesAfterInterrupt(t *testing.T) {
	for _, after := range []time.Duration{0, time.Millisecond, 1500 * time.Millisecond, 3 * time.Second, 4500 * time.Millisecond} {
		var resources string
		result := scenario{
			server: mockserver.Options{Version: uhp.Latest, Faults: []string{"harness-unsupported-base", "harness-skill-invalid"}},
			opts:   Options{Thorough: true}, interruptAfter: after,
			inspectServer: func(server *mockserver.Server) { resources = countResources(t, server) },
		}.run(t)
		others := slices.ContainsFunc(result.LeftBehind, func(l Leftover) bool { return l.Kind != kindUpload })
		if resources != "0 sessions, 2 harnesses" || others || result.Interrupted != (after > 0) {
			t.Errorf("interrupted after %s, the mock server has %s:%s", after, resources, result)
		}
		if failed := result.filterIDs(report.Fail, report.Error); !slices.Equal(failed, []string{"F-02", "F-05"}) || len(result.Findings) != 2 {
			t.Errorf("interrupted after %s:%s", after, result)
		}
	}
}

func TestInterruptCancelsKnownTasksImmediately(t *testing.T) {
	var first time.Time
	var cancelledAfter atomic.Int64
	var once sync.Once
	result := scenario{
		server: mockserver.Options{TaskDuration: 20 * time.Second}, opts: Options{Only: []string{"T-01", "C-03"}}, interruptAfter: time.Second,
		middleware: interceptRequests(func(_ http.ResponseWriter, r *http.Request) bool {
			if once.Do(func() { first = time.Now() }); getOp(r) == uhp.CancelTask {
				cancelledAfter.CompareAndSwap(0, int64(time.Since(first)))
			}
			return false
		}),
	}.run(t)
	if after := time.Duration(cancelledAfter.Load()); after.Round(time.Second) != time.Second || len(result.LeftBehind) > 0 {
		t.Errorf("cancelled after %s:%s", after, result)
	}
}

func TestHeadersAreSentAndRedacted(t *testing.T) {
	const key = "sk-of-my-own-model"
	opts := Options{Headers: []string{" x-byo :Bearer-" + key + " ", "X-Site: 127.0.0.1"}}
	result := scenario{opts: opts, middleware: interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
		actual := r.Header.Get("X-Byo")
		if actual != "Bearer-"+key {
			t.Errorf("%s %s has %q", r.Method, r.URL, actual)
		}
		return getOp(r) == uhp.ListModels && writeResponse(w, http.StatusBadRequest, `{"error":{"code":"`+actual+`"}}`)
	})}.run(t)
	if document, _ := json.Marshal(result.Report); !slices.Equal(result.filterIDs(report.Fail), []string{"H-03"}) || strings.Contains(string(document), key) {
		t.Fatal(result)
	}
	if result.Target != "http://127.0.0.1/api" {
		t.Errorf("a non-secret header value was redacted from Target: %s", result.Target)
	}
}

func TestOptionsRejectInvalidHeadersWithoutQuotingThem(t *testing.T) {
	for _, opts := range []Options{
		{Headers: []string{"private"}}, {Headers: []string{": private"}}, {Headers: []string{"Key: private\nMore: x"}}, {APIKey: "private\nkey"},
	} {
		opts.BaseURL, opts.Class, opts.TaskTimeout, opts.Parallel = "http://127.0.0.1", Core, time.Second, 1
		if err := opts.normalizeValues(); err == nil || strings.Contains(err.Error(), "private") {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}

func TestCleanupListsRemainingResources(t *testing.T) {
	for name, c := range map[string]struct {
		scenario
		kind string
	}{
		"an undeleted session": {scenario{server: mockserver.Options{Faults: []string{"session-deleted"}}, opts: Options{Only: []string{"T-01"}}}, kindSession},
		"an undeleted harness": {scenario{server: mockserver.Options{Faults: []string{"harness-crud-delete"}}, opts: Options{Only: []string{"F-06"}}}, kindHarness},
		"an upload":            {scenario{server: mockserver.Options{Version: uhp.Latest}, opts: Options{Only: []string{"X-09"}}}, kindUpload},
		"a task that timed out": {
			scenario{server: mockserver.Options{TaskDuration: time.Minute}, opts: Options{Only: []string{"T-01"}, TaskTimeout: time.Second}}, "unknown"},
		"a task that outlasts an interrupt": {
			scenario{server: mockserver.Options{TaskDuration: time.Minute}, opts: Options{Only: []string{"T-01"}}, interruptAfter: time.Second}, "unknown"},
	} {
		if result := c.run(t); len(result.LeftBehind) != 1 || result.LeftBehind[0].Kind != c.kind || !strings.Contains(result.String(), "LEFT ON THE SERVER") {
			t.Errorf("%s:%s", name, result)
		}
	}
}

func TestCleanupFallsBackToSupportedRoutes(t *testing.T) {
	removeDeleteRoutes := func(paths ...string) func(http.Handler) http.Handler {
		return interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
			return r.Method == http.MethodDelete && slices.Contains(paths, path.Base(path.Dir(r.URL.Path))) &&
				writeResponse(w, http.StatusMethodNotAllowed, `{"error":{"type":"invalid_request_error","code":"acme_no_route","message":"No."}}`)
		})
	}
	for expected, test := range map[string]scenario{
		"":             {middleware: removeDeleteRoutes("sessions")},
		"session":      {middleware: removeDeleteRoutes("sessions", "traces")},
		"session task": {middleware: removeDeleteRoutes("sessions", "traces"), server: mockserver.Options{Faults: []string{"cancel-not-terminal"}}},
	} {
		test.opts.Only = []string{"C-03"}
		result := test.run(t)
		var kinds []string
		for _, leftovers := range result.LeftBehind {
			kinds = append(kinds, leftovers.Kind)
		}
		if strings.Join(kinds, " ") != expected {
			t.Errorf("expected %q left:%s", expected, result)
		}
	}
}

func TestChecksNeverModifyPreexistingHarness(t *testing.T) {
	const existingHarness = `{"id":"chrn_theirs","name":"Theirs","base":"lab"}`
	result := scenario{opts: Options{Only: []string{"F-01", "F-04", "F-07"}}, middleware: interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
		switch getOp(r) {
		case uhp.ListHarnesses:
			return writeResponse(w, http.StatusOK, `{"harnesses":[`+existingHarness+`]}`)
		case uhp.CreateHarness:
			return writeResponse(w, http.StatusOK, existingHarness)
		case uhp.UpdateHarness, uhp.DeleteHarness:
			t.Errorf("sent %s %s", r.Method, r.URL)
		}
		return false
	})}.run(t)
	if !slices.Equal(result.filterIDs(report.Fail), []string{"F-01", "F-04"}) {
		t.Fatal(result)
	}
}

func TestReportOmitsSecretsAndControlCharacters(t *testing.T) {
	const echo = `"` + mockserver.DefaultToken + `\u001b[2J"`
	result := scenario{middleware: interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
		switch getOp(r) {
		case uhp.Discover:
			return writeResponse(w, http.StatusOK, fmt.Sprintf(
				`{"object":%s,"versions":[%[1]s],"default_version":%[1]s,"conformance_class":%[1]s,"implementation":{"name":%[1]s}}`, echo))
		case uhp.GetHarness, uhp.ListModels:
			return writeResponse(w, http.StatusNotFound, fmt.Sprintf(`{"error":{"type":%s,"code":%[1]s,"message":%[1]s}}`, echo))
		}
		return false
	})}.run(t)
	document, err := json.Marshal(result.Report)
	all := string(document) + result.String() + result.progress
	if err != nil || !strings.Contains(all, "[redacted]") || strings.Contains(all, mockserver.DefaultToken) || strings.Contains(all, "\x1b") {
		t.Fatal(err, all)
	}

	shares := []string{"share-read-only", "share-not-credential", "share-revoked", "share-public-changed", "share-leak"}
	result = scenario{server: mockserver.Options{Version: uhp.Latest, Faults: shares}}.run(t)
	document, err = json.Marshal(result.Report)
	if err != nil || len(result.filterIDs(report.Fail)) < len(shares) || strings.Contains(string(document), "shr_") {
		t.Fatal(err, string(document))
	}
}

func TestSendGetFollowsOnlySameOriginRedirects(t *testing.T) {
	result := scenario{opts: Options{Only: []string{"X-07", "X-08"}}, middleware: interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.Host != "127.0.0.1":
			t.Errorf("followed a redirect to %s", r.Host)
		case strings.Contains(r.RequestURI, "/../"): // as http.ServeMux does
			http.Redirect(w, r, "/api/v1/containers/etc/passwd/content", http.StatusMovedPermanently)
			return true
		case getOp(r) == uhp.Download && !strings.Contains(r.RequestURI, ".."):
			http.Redirect(w, r, "http://127.0.0.2/signed?key=private", http.StatusFound)
			return true
		}
		return false
	})}.run(t)
	if !slices.Equal(result.filterIDs(report.Skip), []string{"X-07"}) || !slices.Equal(result.filterIDs(report.Pass), []string{"X-08"}) ||
		strings.Contains(result.String(), "private") {
		t.Fatal(result)
	}
}

func TestUnsupportedSkipsChecksAndFailsIfDeclared(t *testing.T) {
	result := scenario{opts: Options{Class: Core, Unsupported: []string{"cancellation"}}}.run(t)
	if !slices.Equal(result.SkippedNotVerified, []string{"C-02", "C-03"}) || result.Conformant || len(result.listOtherFailures(false)) != 1 {
		t.Fatal(result)
	}
	result = scenario{server: mockserver.Options{Version: uhp.Latest}, opts: Options{Only: []string{"D-01"}, Unsupported: []string{"plugins"}}}.run(t)
	if result.listOtherFailures(true) != nil {
		t.Fatal(result)
	}
}

func TestPreflightErrorStartsNoTask(t *testing.T) {
	neverRespond := interceptRequests(func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true })
	serveHarnesses := func(harnesses string) func(http.Handler) http.Handler {
		return interceptRequests(func(w http.ResponseWriter, r *http.Request) bool {
			return getOp(r) == uhp.ListHarnesses && writeResponse(w, http.StatusOK, `{"harnesses":[`+harnesses+`]}`) ||
				getOp(r) == uhp.GetHarness && writeResponse(w, http.StatusOK, harnesses)
		})
	}
	for expected, test := range map[string]scenario{
		"it has none": {opts: Options{HarnessID: "chrn_1"}, middleware: serveHarnesses("")},
		"has no default model": {
			server: mockserver.Options{Version: uhp.Latest}, opts: Options{HarnessID: "chrn_1"}, middleware: serveHarnesses(`{"id":"chrn_1","name":"n","base":"lab"}`)},
		"--only matches no check in class core":                  {opts: Options{Class: Core, Only: []string{"F-01"}}},
		"does not list that harness; it has chrn_":               {opts: Options{HarnessID: "chrn_typo"}},
		"no response from http://127.0.0.1: timed out after 15s": {middleware: neverRespond},
	} {
		if result := test.run(t); result.err == nil || !strings.Contains(result.err.Error(), expected) || result.taskCount > 0 {
			t.Errorf("expected %q, actual:%s", expected, result)
		}
	}
}

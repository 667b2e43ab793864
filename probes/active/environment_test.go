package active_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/probes/active"
	"github.com/uhp-probe/uhp-probe/probes/client"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

const (
	host        = "127.0.0.1:9000"
	base        = "/api"
	secondToken = "token-of-the-second-principal"
	cancelGrace = 30 * time.Second
)

// A testConfig configures the mock server and the Prober.
type testConfig struct {
	faults []string
	// intercept, if set, receives each request first, and reports whether it wrote a response.
	intercept func(w http.ResponseWriter, r *http.Request) bool
	options   active.Options
}

// A testEnvironment connects a client, the rule engine, a Prober and the mock server, over in-memory pipes and
// with a fake clock.
type testEnvironment struct {
	*testing.T
	sink   traffictest.Sink
	engine *engine.Engine
	prober *active.Prober
	client *client.Client
	losses loss.Counter
	// basePath and header are used in the client's requests.
	basePath string
	header   http.Header
	isClosed bool

	mu      sync.Mutex
	notices []string
	probes  []receivedProbe
}

// A receivedProbe is a probe request that reached the server.
type receivedProbe struct {
	*http.Request
	name string
	at   time.Time
}

func runInEnvironment(t *testing.T, config testConfig, test func(*testEnvironment)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server, err := mockserver.New(mockserver.Options{Faults: config.faults, SecondToken: secondToken})
		testenv.RequireNoError(t, err)
		env := &testEnvironment{T: t, basePath: base, header: http.Header{"Authorization": {"Bearer " + mockserver.DefaultToken}, "Content-Type": {"application/json"}}}
		httpServer := httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			env.recordRequest(req)
			if config.intercept == nil || !config.intercept(w, req) {
				server.ServeHTTP(w, req)
			}
		}))
		transport := httpServer.Client().Transport.(*http.Transport)
		dial := func(ctx context.Context, network, address string) (net.Conn, error) {
			if address != host {
				t.Errorf("unexpected dial to %s", address)
			}
			return transport.DialContext(ctx, network, address)
		}

		options := config.options
		options.Client = client.New(client.Options{Observer: env, Dial: dial})
		options.CancelGrace, options.Losses, options.Logf = cancelGrace, &env.losses, env.recordNotice
		env.prober = active.New(options)
		env.engine = rules.NewEngine(engine.Config{CancelGrace: cancelGrace, Losses: &env.losses}, &env.sink, env.prober.GetCollectors())
		env.client = client.New(client.Options{Observer: clientObserver{env.engine}, Dial: dial})
		defer func() {
			env.closeProber(0)
			server.Close()
			env.client.Close()
			options.Client.Close()
		}()
		test(env)
	})
}

func newSecondTokenOptions(token string) active.Options {
	return active.Options{SecondToken: token, SecondOrigin: "http://" + host}
}

const clientProbeID = "user"

// clientObserver clears Request.Probe, so that the rules treat the requests as proxied traffic.
type clientObserver struct{ traffic.Observer }

func (o clientObserver) Observe(r *traffic.Request) traffic.Tap {
	unmarked := *r
	unmarked.Probe = ""
	return o.Observer.Observe(&unmarked)
}

func getProbeName(r *http.Request) string {
	return strings.TrimSuffix(strings.TrimPrefix(r.UserAgent(), "uhp-probe ("), ")")
}

func (env *testEnvironment) recordRequest(req *http.Request) {
	env.mu.Lock()
	defer env.mu.Unlock()
	if name := getProbeName(req); name != clientProbeID {
		env.probes = append(env.probes, receivedProbe{req, name, time.Now()})
	}
}

func (env *testEnvironment) recordNotice(format string, args ...any) {
	env.mu.Lock()
	defer env.mu.Unlock()
	env.notices = append(env.notices, fmt.Sprintf(format, args...))
}

func (env *testEnvironment) closeProber(drain time.Duration) {
	if !env.isClosed {
		env.isClosed = true
		ctx, cancel := context.WithTimeout(context.Background(), drain)
		defer cancel()
		env.prober.Close(ctx)
	}
}

// waitForProbes advances the fake clock until every probe has been sent.
func (env *testEnvironment) waitForProbes() {
	time.Sleep(10 * time.Minute)
	synctest.Wait()
}

func (env *testEnvironment) sendRequest(method, path, body string, onEvent func(client.Event) bool) *client.HTTPResponse {
	response, err := env.client.Do(env.Context(), client.Request{
		Probe: clientProbeID, Method: method, Scheme: "http", Host: host, Target: env.basePath + path, Header: env.header, Body: []byte(body), OnEvent: onEvent,
	})
	if err != nil {
		env.Error(err)
	}
	return response
}

func (env *testEnvironment) sendGet(path string) { env.sendRequest(http.MethodGet, path, "", nil) }

// createTask creates a task with the given JSON members, and returns the Response object.
func (env *testEnvironment) createTask(members string) jsondoc.Value {
	return env.sendRequest(http.MethodPost, "/v1/responses", "{"+members+"}", nil).ParseJSON()
}

func (env *testEnvironment) createFileTask() jsondoc.Value {
	return env.createTask(`"input": "Write a file."`)
}

// getProbes returns the received probes whose name starts with prefix.
func (env *testEnvironment) getProbes(prefix string) []receivedProbe {
	env.mu.Lock()
	defer env.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(env.probes), func(p receivedProbe) bool { return !strings.HasPrefix(p.name, prefix) })
}

func (env *testEnvironment) assertProbeCount(prefix string, expected int) {
	env.Helper()
	if actual := len(env.getProbes(prefix)); actual != expected {
		env.Errorf("%d %q probes were sent, expected %d", actual, prefix, expected)
	}
}

// assertFindings compares the distinct findings, sorted and formatted as "severity rule cause", with expected.
func (env *testEnvironment) assertFindings(expected ...string) {
	env.Helper()
	var actual []string
	for _, f := range env.sink.GetFindings() {
		actual = append(actual, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Cause))
	}
	slices.Sort(actual)
	testenv.AssertEqual(env, expected, slices.Compact(actual))
}

func (env *testEnvironment) assertRulesPassed(ids ...string) {
	env.Helper()
	for _, id := range ids {
		if !slices.ContainsFunc(env.engine.GetRuleCounts(), func(t finding.RuleCounts) bool { return t.Rule == id && t.Passed > 0 }) {
			env.Errorf("%s did not pass", id)
		}
	}
}

func (env *testEnvironment) assertNoticeContains(text string) {
	env.Helper()
	env.mu.Lock()
	defer env.mu.Unlock()
	testenv.AssertContains(env, strings.Join(env.notices, "\n"), text)
}

func (env *testEnvironment) assertLoss(reason string) {
	env.Helper()
	if losses := env.losses.GetCounts(); losses[reason] == 0 {
		env.Errorf("no %s in %v", reason, losses)
	}
}

func (env *testEnvironment) Observe(request *traffic.Request) traffic.Tap {
	return env.engine.Observe(request)
}

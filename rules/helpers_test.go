package rules_test

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/capture/replay"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// testEngine drives an engine call by call, as the proxy does, for cases that a fixture cannot express.
type testEngine struct {
	*engine.Engine
	t      *testing.T
	now    time.Time
	losses loss.Counter
	traffictest.Sink
	memory       *memlimit.Limiter
	requestCount int
}

const (
	testToken        = "test-token-0123456789"
	streamingRequest = `{"input": "Hello", "stream": true, "metadata": {"harness_id": "chrn_1"}}`
)

func newTestEngine(t *testing.T, config engine.Config, additional ...engine.RuleSet) *testEngine {
	r := &testEngine{t: t, now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)}
	r.memory = cmp.Or(config.Memory, memlimit.NewLimiter(memlimit.DefaultTotalSize))
	config.Memory = r.memory
	config.Losses = &r.losses
	r.Engine = rules.NewEngine(config, r, additional...)
	return r
}

func (r *testEngine) advanceClock(d time.Duration) {
	r.now = r.now.Add(d)
	r.Tick(r.now)
}

// requireFindings stops the test unless the findings are expected, each in the form "rule cause".
func (r *testEngine) requireFindings(expected ...string) {
	r.t.Helper()
	var actual []string
	for _, f := range r.Findings {
		actual = append(actual, f.Rule+" "+f.Cause)
	}
	if !slices.Equal(actual, expected) {
		r.t.Fatalf("findings are %q, expected %q", actual, expected)
	}
}

func (r *testEngine) getCounts(rule string) finding.RuleCounts {
	all := r.GetRuleCounts()
	return all[slices.IndexFunc(all, func(t finding.RuleCounts) bool { return t.Rule == rule })]
}

// testExchange is one exchange of a testEngine.
type testExchange struct {
	engine *testEngine
	tap    traffic.Tap
}

func (r *testEngine) sendRequest(method, target, body string, headers ...string) testExchange {
	r.requestCount++
	tap := r.Observe(&traffic.Request{
		ID: fmt.Sprint(r.requestCount), Start: r.now, Method: method, Scheme: "http", Host: "127.0.0.1:8080", Target: target, Proto: "HTTP/1.1",
		Header: newHeader(append([]string{"Authorization", "Bearer " + testToken}, headers...)),
	})
	if body != "" {
		tap.OnRequestChunk(traffic.Chunk{At: r.now, Data: []byte(body)})
	}
	tap.OnRequestEnd()
	return testExchange{r, tap}
}

func newHeader(pairs []string) http.Header {
	h := http.Header{"Content-Type": {"application/json"}}
	for pair := range slices.Chunk(pairs, 2) {
		h.Set(pair[0], pair[1])
	}
	return h
}

func (c testExchange) sendHeader(status int, headers ...string) testExchange {
	c.tap.OnResponseHeader(&traffic.ResponseHeader{At: c.engine.now, Status: status, Header: newHeader(append([]string{uhp.VersionHeader, uhp.Baseline}, headers...))})
	c.tap.OnResume(c.engine.now)
	return c
}

func (c testExchange) sendStreamHeader(headers ...string) testExchange {
	return c.sendHeader(http.StatusOK, append([]string{"Content-Type", engine.EventStreamMediaType, "Cache-Control", "no-cache"}, headers...)...)
}

// readChunk passes data to the engine without calling OnResume, as a proxy that is blocked by its client does.
func (c testExchange) readChunk(data []byte) {
	c.tap.OnResponseChunk(traffic.Chunk{At: c.engine.now, Data: data})
}

func (c testExchange) sendBody(data string) testExchange {
	for chunk := range slices.Chunk([]byte(data), 32<<10) {
		c.readChunk(chunk)
		c.tap.OnResume(c.engine.now)
	}
	return c
}

func (c testExchange) endExchange(ending traffic.Ending) {
	c.tap.OnEnd(traffic.End{At: c.engine.now, Ending: ending})
}

func formatResponse(status, output string) string {
	return `{"id": "resp_1", "object": "response", "created_at": 1798761600, "model": "m", "usage": null,` +
		` "metadata": {"session_id": "sess_1"}, "status": "` + status + `", "output": [` + output + `]}`
}

func formatEvent(number int, name, members string) string {
	return fmt.Sprintf("data: {\"type\": %q, \"sequence_number\": %d, %s}\n\n", name, number, members)
}

func formatCreatedEvent() string {
	return formatEvent(0, "response.created", `"response": `+formatResponse("in_progress", ""))
}

func formatCompletedEvent(number int) string {
	return formatEvent(number, "response.completed", `"response": `+formatResponse("completed", ""))
}

func newRuleInfo(id string) finding.RuleInfo {
	return finding.RuleInfo{ID: id, Level: finding.Must, Blame: finding.Server, Title: id, Causes: map[string]string{"test": "A test."}}
}

var factCodec, _ = factstore.NewCodec(rules.Builtin.FactTypes...) // engine.New rejects invalid types

// fixturesByPath caches the parsed fixtures, which several tests play.
var fixturesByPath = map[string]*fixture.Fixture{}

// forEachFixture runs test on testdata/<rule>/<name>.yaml as the subtest <rule>/<name>.
func forEachFixture(t *testing.T, test func(t *testing.T, rule string, f *fixture.Fixture)) {
	t.Helper()
	paths, err := filepath.Glob("../testdata/*/*")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, path := range paths {
		rule := filepath.Base(filepath.Dir(path))
		t.Run(rule+"/"+strings.TrimSuffix(filepath.Base(path), ".yaml"), func(t *testing.T) {
			if fixturesByPath[path] == nil {
				source, err := replay.Open(path)
				testenv.RequireNoError(t, err)
				defer source.Close()
				if f := source.Fixture; f == nil || f.Expectation == nil || f.Description == "" || rules.Catalog.FindRule(rule) == nil {
					t.Fatal(`a fixture must be in a directory that is named after a rule, and have "about" and "expect"`)
				}
				fixturesByPath[path] = source.Fixture
			}
			test(t, rule, fixturesByPath[path])
		})
	}
}

// playFixture evaluates f with the built-in rules. A nil store selects the default.
func playFixture(f *fixture.Fixture, store factstore.Store) (*traffictest.Sink, []finding.RuleCounts) {
	sink := new(traffictest.Sink)
	e := rules.NewEngine(engine.Config{CancelGrace: f.Settings.CancelGrace, MaxSilence: f.Settings.MaxSilence, Store: store}, sink)
	f.Play("fixture", e)
	return sink, e.GetRuleCounts()
}

// formatOutputs returns every field of each finding and exchange summary in sink.
func formatOutputs(sink *traffictest.Sink) string {
	var text strings.Builder
	for _, f := range sink.Findings {
		fmt.Fprintf(&text, "%+v ", *f)
	}
	for _, x := range sink.Exchanges {
		summary := *x
		summary.Timeline = nil
		fmt.Fprintf(&text, "%+v ", summary)
	}
	return text.String()
}

// serializingStore passes each fact through the codec, as the Redis store does, and retains the encodings.
type serializingStore struct {
	*factstore.Memory
	t       *testing.T
	encoded strings.Builder
}

func newSerializingStore(t *testing.T) *serializingStore {
	return &serializingStore{Memory: factstore.NewMemory(), t: t}
}

func (s *serializingStore) Add(f factstore.Fact) {
	data, err := factCodec.Encode(f)
	testenv.RequireNoError(s.t, err)
	s.encoded.Write(data)
	decoded, err := factCodec.Decode(data)
	testenv.RequireNoError(s.t, err)
	decoded.GetMetadata().Keys = f.GetMetadata().Keys
	s.Memory.Add(decoded)
}

// evictingStore is an unbounded store that deletes evictedKeys once, after evictAfter facts.
type evictingStore struct {
	evictedKeys []factstore.Key
	evictAfter  int

	factCount int
	byKey     map[factstore.Key][]factstore.Fact
	evaluator factstore.Evaluator
}

func (s *evictingStore) Start(evaluator factstore.Evaluator) {
	s.evaluator, s.byKey = evaluator, map[factstore.Key][]factstore.Fact{}
}

func (*evictingStore) IsShared() bool { return false }

func (s *evictingStore) Add(f factstore.Fact) {
	if s.factCount == s.evictAfter {
		for _, key := range s.evictedKeys {
			delete(s.byKey, key)
		}
	}
	s.factCount++
	var history factstore.History
	for _, key := range f.GetMetadata().Keys {
		s.byKey[key] = append(s.byKey[key], f)
		history = append(history, s.byKey[key])
	}
	for _, key := range factstore.GetRelatedKeys(f, history) {
		history = append(history, s.byKey[key])
	}
	s.evaluator.Evaluate(f, history, nil)
}

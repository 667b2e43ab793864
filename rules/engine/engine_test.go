package engine

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

var startTime = time.Date(2026, 10, 19, 12, 0, 0, 0, time.UTC)

// newRule returns a valid rule that calls run at the end of each exchange.
func newRule(id string, run func(*Check, *Exchange)) *Rule {
	return &Rule{
		ID: id, Level: finding.Must, Blame: finding.Server, Title: "Title",
		Causes: map[string]string{"test": "The test reports it."}, Hooks: []Hook{OnEnd(run)},
	}
}

func passExchange(c *Check, _ *Exchange) { c.Pass() }

func newEngine(t *testing.T, config Config, rules ...*Rule) (*Engine, *traffictest.Sink) {
	t.Helper()
	sink := new(traffictest.Sink)
	e, err := New(config, RuleSet{Rules: rules}, sink)
	testenv.RequireNoError(t, err)
	return e, sink
}

// requestStream observes a request for a streamed task.
func requestStream(e *Engine) traffic.Tap {
	tap := e.Observe(&traffic.Request{ID: traffic.NewID(), Start: startTime, Method: http.MethodPost, Host: "uhp.test", Target: "/v1/responses"})
	tap.OnRequestChunk(traffic.Chunk{At: startTime, Data: []byte(`{"input": "Hello.", "stream": true}`)})
	tap.OnRequestEnd()
	return tap
}

func sendResponse(tap traffic.Tap, status int, mediaType, body string) {
	header := http.Header{"Content-Type": {mediaType}, uhp.VersionHeader: {uhp.Latest}}
	tap.OnResponseHeader(&traffic.ResponseHeader{At: startTime, Status: status, Header: header})
	tap.OnResponseChunk(traffic.Chunk{At: startTime, Data: []byte(body)})
}

const createdEvent = `data: {"type": "response.created", "response": {"id": "resp_1", "status": "in_progress"}}` + "\n\n"

func runExchange(e *Engine) {
	tap := requestStream(e)
	sendResponse(tap, http.StatusOK, EventStreamMediaType, createdEvent)
	tap.OnEnd(traffic.End{At: startTime, Ending: traffic.Complete})
}

func TestEngineCountsEachOf300Rules(t *testing.T) {
	var rules []*Rule
	var expectedCounts []finding.RuleCounts
	var expectedFailures, actualFailures []string
	for index := range 300 {
		counts := finding.RuleCounts{Rule: fmt.Sprintf("test-%d", index)}
		var run func(*Check, *Exchange)
		switch index % 3 {
		case 0:
			counts.Passed, run = 1, passExchange
		case 1:
			counts.Unverified, counts.Reason = 1, "no evidence"
			run = func(c *Check, _ *Exchange) { c.MarkUnverified("no evidence") }
		case 2:
			counts.Failed, expectedFailures = 1, append(expectedFailures, counts.Rule)
			run = func(c *Check, _ *Exchange) { c.Fail("test", "Summary.") }
		}
		rules, expectedCounts = append(rules, newRule(counts.Rule, run)), append(expectedCounts, counts)
	}
	e, sink := newEngine(t, Config{}, rules...)
	runExchange(e)

	testenv.AssertEqual(t, expectedCounts, e.GetRuleCounts())
	for _, f := range sink.Findings {
		actualFailures = append(actualFailures, f.Rule)
	}
	testenv.AssertEqual(t, expectedFailures, actualFailures)
}

func TestValidateRejectsEachDefect(t *testing.T) {
	type testFact struct{ factstore.Metadata }
	factType := factstore.NewType[*testFact]("test")
	const (
		invalidID         = "ID must be lower-case words joined by hyphens"
		invalidCapability = `rule "test-rule": Capability is not a capability of the protocol`
	)
	for name, c := range map[string]struct {
		modify   func(*RuleSet, *Rule)
		expected string
	}{
		"one-word ID":         {func(_ *RuleSet, r *Rule) { r.ID = "test" }, `rule "test": ` + invalidID},
		"upper-case ID":       {func(_ *RuleSet, r *Rule) { r.ID = "Test-rule" }, `rule "Test-rule": ` + invalidID},
		"duplicate ID":        {func(s *RuleSet, r *Rule) { s.Rules = append(s.Rules, r) }, `rule "test-rule": ID is not unique`},
		"no level":            {func(_ *RuleSet, r *Rule) { r.Level = "" }, `rule "test-rule": Level must be MUST or SHOULD`},
		"no blame":            {func(_ *RuleSet, r *Rule) { r.Blame = "" }, `rule "test-rule": Blame is empty`},
		"no title":            {func(_ *RuleSet, r *Rule) { r.Title = "" }, `rule "test-rule": Title is empty`},
		"no causes":           {func(_ *RuleSet, r *Rule) { r.Causes = nil }, `rule "test-rule": Causes is empty`},
		"no hooks":            {func(_ *RuleSet, r *Rule) { r.Hooks = nil }, `rule "test-rule": Hooks is empty`},
		"unknown capability":  {func(_ *RuleSet, r *Rule) { r.Capability = "unknown" }, invalidCapability},
		"required capability": {func(_ *RuleSet, r *Rule) { r.RequiresCapability = true }, invalidCapability},
		"duplicate fact type": {
			func(s *RuleSet, _ *Rule) { s.FactTypes = append(s.FactTypes, factType) },
			`duplicate fact type *engine.testFact with name "test"`,
		},
		"two defects": {
			func(_ *RuleSet, r *Rule) { r.Title, r.Hooks = "", nil },
			`rule "test-rule": Title is empty` + "\n" + `rule "test-rule": Hooks is empty`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			rule := newRule("test-rule", passExchange)
			set := RuleSet{Rules: []*Rule{rule}, FactTypes: []factstore.Type{factType}}
			testenv.RequireNoError(t, set.Validate())
			c.modify(&set, rule)
			testenv.AssertEqual(t, c.expected, fmt.Sprint(set.Validate()))
			_, err := New(Config{}, set, finding.NopSink{})
			testenv.AssertEqual(t, c.expected, fmt.Sprint(err))
		})
	}
}

func panicWithWireText(*Check, *Exchange) { panic("text from the wire") }

func TestRulePanicIsLoggedOnceWithoutItsValue(t *testing.T) {
	var messages []string
	config := Config{Logf: func(format string, args ...any) { messages = append(messages, fmt.Sprintf(format, args...)) }}
	e, _ := newEngine(t, config, newRule("test-panic", panicWithWireText), newRule("test-pass", passExchange))
	runExchange(e)
	runExchange(e)

	testenv.AssertEqual(t, []finding.RuleCounts{{Rule: "test-panic", Errors: 2}, {Rule: "test-pass", Passed: 2}}, e.GetRuleCounts())
	if len(messages) != 1 {
		t.Fatalf("expected 1 log message, actual %q", messages)
	}
	testenv.AssertContains(t, messages[0], "rule test-panic panicked", "engine.panicWithWireText", "engine_test.go:")
	testenv.AssertNotContains(t, messages[0], "text from the wire")
}

func TestStreamRegistryRemovesEndedExchange(t *testing.T) {
	for name, c := range map[string]struct {
		status          int
		mediaType, body string
		ending          traffic.Ending
	}{
		"complete":       {http.StatusOK, EventStreamMediaType, createdEvent, traffic.Complete},
		"reset":          {http.StatusOK, EventStreamMediaType, createdEvent, traffic.Reset},
		"client closed":  {http.StatusOK, EventStreamMediaType, "", traffic.ClientClosed},
		"error response": {http.StatusTooManyRequests, "application/json", "{}", traffic.Complete},
		"no response":    {ending: traffic.Unreachable},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := newEngine(t, Config{})
			tap := requestStream(e)
			if c.status != 0 {
				sendResponse(tap, c.status, c.mediaType, c.body)
			}
			testenv.AssertEqual(t, 1, len(e.openStreams.listExchanges()))
			tap.OnEnd(traffic.End{At: startTime, Ending: c.ending})
			testenv.AssertEqual(t, 0, len(e.openStreams.listExchanges()))
		})
	}
}

func TestListPendingExchangesOmitsStreamsAndEndedExchanges(t *testing.T) {
	e, _ := newEngine(t, Config{})
	listStatuses := func() (statuses []int) {
		for _, x := range e.ListPendingExchanges() {
			statuses = append(statuses, x.Status)
		}
		return statuses
	}
	oldest, stream, download, newest := requestStream(e), requestStream(e), requestStream(e), requestStream(e)
	sendResponse(stream, http.StatusOK, EventStreamMediaType, createdEvent)
	sendResponse(download, http.StatusAccepted, "application/json", "{")
	testenv.AssertEqual(t, []int{0, http.StatusAccepted, 0}, listStatuses())

	end := traffic.End{At: startTime, Ending: traffic.Reset}
	download.OnEnd(end)
	download.OnEnd(end) // the proxy repeats OnEnd after a panic
	testenv.AssertEqual(t, []int{0, 0}, listStatuses())
	for _, tap := range []traffic.Tap{newest, oldest, stream} {
		tap.OnEnd(end)
	}
	testenv.AssertEqual(t, 0, len(e.openExchanges.listExchanges()))
}

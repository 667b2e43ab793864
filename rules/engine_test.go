package rules_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

func TestTickReportsSilenceOfOpenStream(t *testing.T) {
	r := newTestEngine(t, engine.Config{})
	exchange := r.sendRequest("POST", "/v1/responses", streamingRequest).sendStreamHeader().sendBody(formatCreatedEvent())
	r.advanceClock(30 * time.Second)
	exchange.sendBody(": keep-alive\n\n")
	r.advanceClock(engine.DefaultMaxSilence)
	r.requireFindings()
	r.advanceClock(time.Second)
	r.requireFindings("stream-keepalive silence")

	r.advanceClock(time.Minute)
	exchange.sendBody(formatCompletedEvent(1)).endExchange(traffic.Complete)
	r.requireFindings("stream-keepalive silence")
}

func TestTickReportsMissingHeaderOnlyForStreams(t *testing.T) {
	r := newTestEngine(t, engine.Config{})
	r.sendRequest("POST", "/v1/responses", `{"input": "Hello"}`)
	r.advanceClock(time.Hour)
	r.requireFindings()
	r.sendRequest("POST", "/v1/responses", streamingRequest)
	r.advanceClock(time.Minute)
	r.requireFindings("stream-keepalive no-headers")
}

func TestTickIgnoresTimeBlockedByClient(t *testing.T) {
	r := newTestEngine(t, engine.Config{})
	exchange := r.sendRequest("POST", "/v1/responses", streamingRequest).sendStreamHeader()
	exchange.readChunk([]byte(formatCreatedEvent()))
	r.advanceClock(time.Hour)
	exchange.tap.OnResume(r.now)
	r.advanceClock(engine.DefaultMaxSilence)
	exchange.readChunk([]byte(": keep-alive\n\n"))
	r.advanceClock(time.Hour)
	exchange.endExchange(traffic.ClientClosed)
	r.requireFindings()
}

func TestPanicDoesNotAffectOtherRules(t *testing.T) {
	panickingRule := &engine.Rule{RuleInfo: newRuleInfo("test-panic"), Hooks: []engine.Hook{
		engine.OnEvent(func(*engine.Check, *engine.Exchange, *engine.Event) { panic("in an event") }),
		engine.OnFact(func(*engine.Check, *facts.TaskObservation, factstore.History) { panic("in a fact") }),
	}}
	r := newTestEngine(t, engine.Config{}, engine.RuleSet{
		Rules:      []*engine.Rule{panickingRule},
		Collectors: []engine.Hook{engine.OnResponseHeader(func(*engine.Check, *engine.Exchange) { panic("in a collector") }, uhp.CreateTask)},
	})

	r.sendRequest("POST", "/v1/responses", streamingRequest).sendStreamHeader().sendBody(formatCreatedEvent() + formatCompletedEvent(2)).endExchange(traffic.Complete)
	r.sendRequest("GET", "/v1/responses/resp_1", "").sendHeader(http.StatusOK).sendBody(formatResponse("cancelled", "")).endExchange(traffic.Complete)

	r.requireFindings("stream-sequence gap", "task-terminal-changed status-changed")
	const events, facts, collectors = 2, 3, 1
	for _, counts := range r.GetRuleCounts() {
		if expected := map[string]int64{"test-panic": events + facts}[counts.Rule]; counts.Errors != expected {
			t.Errorf("%s has %d errors, expected %d", counts.Rule, counts.Errors, expected)
		}
	}
	if losses := r.losses.GetCounts()["rule-panic"]; losses != events+facts+collectors {
		t.Errorf("counted %d panics", losses)
	}
}

func TestCancelLatencyIsMeasuredOnce(t *testing.T) {
	r := newTestEngine(t, engine.Config{})
	r.sendRequest("GET", "/v1/responses/resp_1", "").sendHeader(http.StatusOK).sendBody(formatResponse("in_progress", "")).endExchange(traffic.Complete)
	r.sendRequest("POST", "/v1/responses/resp_1/cancel", "").sendHeader(http.StatusOK).sendBody(formatResponse("in_progress", "")).endExchange(traffic.Complete)
	for range 3 {
		r.advanceClock(2 * time.Second)
		r.sendRequest("GET", "/v1/responses/resp_1", "").sendHeader(http.StatusOK).sendBody(formatResponse("cancelled", "")).endExchange(traffic.Complete)
	}
	if latencies := r.Measurements; len(latencies) != 1 || latencies[0] != 2*time.Second {
		t.Errorf("latencies are %v, expected 2s once", latencies)
	}
}

func TestDeltaEventDoesNotAllocate(t *testing.T) {
	const runs = 500
	var reads [][]byte
	for n := range runs + 1 {
		const members = `"item_id": "msg_1", "output_index": 0, "content_index": 0, "delta": "a \"word\" "`
		reads = append(reads, []byte(formatEvent(2+n, "response.output_text.delta", members)))
	}
	r := newTestEngine(t, engine.Config{})
	exchange := r.sendRequest("POST", "/v1/responses", streamingRequest).sendStreamHeader().
		sendBody(formatCreatedEvent() + formatEvent(1, "response.output_item.added", `"output_index": 0, "item": {"type": "message", "id": "msg_1"}`))

	// AllocsPerRun rounds down, which excludes the growth of the timeline and the periodic progress fact.
	allocations := testing.AllocsPerRun(runs, func() {
		r.now = r.now.Add(150 * time.Millisecond)
		exchange.readChunk(reads[0])
		exchange.tap.OnResume(r.now)
		reads = reads[1:]
	})
	r.requireFindings()
	if allocations > 0 && !isPoolLossy() {
		t.Errorf("%v allocations for each event", allocations)
	}
}

// isPoolLossy reports whether sync.Pool drops values at random, as it does under the race detector.
func isPoolLossy() bool {
	var pool sync.Pool
	for range 100 {
		if pool.Put(&pool); pool.Get() == nil {
			return true
		}
	}
	return false
}

package rules_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

func compressGzip(t *testing.T, text string) string {
	t.Helper()
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return compressed.String()
}

func (r *testEngine) requireMemoryReleased(size int) {
	r.t.Helper()
	if !r.memory.Reserve(size) || r.memory.Reserve(1) {
		r.t.Fatal("not all reserved memory was released")
	}
	r.memory.Release(size)
}

func TestLimitsLeaveRulesUnverified(t *testing.T) {
	huge := strings.Repeat("a", memlimit.MaxBodySize)
	deep := strings.Repeat("[", jsondoc.MaxDepth) + strings.Repeat("]", jsondoc.MaxDepth)
	formatItem := func(value string) string { return `{"type": "acme", "value": ` + value + `}` }
	getTask := func(r *testEngine, body string, headers ...string) {
		r.sendRequest("GET", "/v1/responses/resp_1", "").sendHeader(http.StatusOK, headers...).sendBody(body).endExchange(traffic.Complete)
	}
	streamTask := func(r *testEngine, body string, headers ...string) {
		r.sendRequest("POST", "/v1/responses", streamingRequest).sendStreamHeader(headers...).sendBody(body).endExchange(traffic.Complete)
	}
	bodyRules := []string{"task-response-shape"}
	eventRules := []string{"stream-event-shape", "stream-sequence", "stream-item-order", "stream-text-mismatch"}
	streamRules := append([]string{"stream-terminal", "stream-buffered", "auth-credential-echo"}, eventRules...)

	for name, c := range map[string]struct {
		memory     int64
		play       func(*testEngine)
		loss       string
		unverified []string
	}{
		"large body": {0, func(r *testEngine) { getTask(r, formatResponse("completed", formatItem(`"`+huge+`"`))) }, "size-limit", bodyRules},
		"large event": {0, func(r *testEngine) {
			streamTask(r, formatCreatedEvent()+formatEvent(1, "acme", `"value": "`+huge+`"`)+formatCompletedEvent(2))
		}, "size-limit", streamRules},
		"endless line": {0, func(r *testEngine) { streamTask(r, formatCreatedEvent()+": "+huge) }, "size-limit", streamRules},
		"deep body":    {0, func(r *testEngine) { getTask(r, formatResponse("completed", formatItem(deep))) }, "json-limit", bodyRules},
		"deep event": {0, func(r *testEngine) {
			streamTask(r, formatCreatedEvent()+formatEvent(1, "acme", `"value": `+deep)+formatCompletedEvent(2))
		}, "json-limit", eventRules},
		"deep terminal event": {0, func(r *testEngine) {
			streamTask(r, formatCreatedEvent()+formatEvent(1, "response.completed", `"response": `+deep))
		}, "json-limit", []string{"stream-terminal"}},
		"bomb in a body": {0, func(r *testEngine) { getTask(r, compressGzip(t, huge+"a"), "Content-Encoding", "gzip") }, "expansion-limit", bodyRules},
		"bomb in a stream": {0, func(r *testEngine) {
			streamTask(r, compressGzip(t, formatCreatedEvent()+strings.Repeat(":"+huge[:4000]+"\n", 9000)), "Content-Encoding", "gzip")
		}, "expansion-limit", streamRules},
		"more events than bytes": {0, func(r *testEngine) {
			streamTask(r, compressGzip(t, formatCreatedEvent()+strings.Repeat(":\n", 1<<20)), "Content-Encoding", "gzip")
		}, "expansion-limit", streamRules},
		"index over the budget": {1 << 18, func(r *testEngine) {
			getTask(r, formatResponse("completed", formatItem("["+strings.Repeat("0,", 1<<15)+"0]")))
		}, "memory-budget", bodyRules},
		"items over the budget": {1 << 12, func(r *testEngine) {
			var added strings.Builder
			for i := range 100 {
				added.WriteString(formatEvent(i+1, "response.output_item.added", fmt.Sprintf(`"output_index": %d, "item": {"id": "i%d", "type": "acme"}`, i, i)))
			}
			streamTask(r, formatCreatedEvent()+added.String()+formatCompletedEvent(101))
		}, "item-limit", []string{"stream-item-order"}},
		"endless timeline": {0, func(r *testEngine) {
			streamTask(r, formatCreatedEvent()+strings.Repeat(":\n", timeline.MaxEntries)+formatCompletedEvent(1))
		}, "timeline-limit", nil},
		"unknown coding":         {0, func(r *testEngine) { streamTask(r, "\x1f\x9d", "Content-Encoding", "compress") }, "undecodable", []string{"stream-terminal"}},
		"body over the budget":   {1 << 16, func(r *testEngine) { getTask(r, huge[:1<<17]) }, "memory-budget", bodyRules},
		"stream over the budget": {1 << 16, func(r *testEngine) { streamTask(r, formatCreatedEvent()+"data: "+huge[:1<<17]) }, "memory-budget", streamRules},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTestEngine(t, engine.Config{Memory: memlimit.NewLimiter(cmp.Or(c.memory, memlimit.DefaultTotalSize))})
			c.play(r)
			r.requireFindings()
			for _, rule := range c.unverified {
				if counts := r.getCounts(rule); counts.Passed != 0 || counts.Unverified != 1 || counts.Reason == "" {
					t.Errorf("%+v, expected one exchange not verified", counts)
				}
			}
			if actual := r.losses.GetCounts(); !maps.Equal(actual, map[string]int64{"inspection-" + c.loss: 1}) {
				t.Errorf("counted %v, expected one %s", actual, c.loss)
			}
			r.requireMemoryReleased(int(cmp.Or(c.memory, memlimit.DefaultTotalSize)))
		})
	}
}

func TestMemoryLimitIsSharedByExchanges(t *testing.T) {
	const memory = 1 << 20
	r := newTestEngine(t, engine.Config{Memory: memlimit.NewLimiter(memory)})
	body := formatResponse("completed", "") + strings.Repeat(" ", memory/2)
	startRead := func() testExchange {
		return r.sendRequest("GET", "/v1/responses/resp_1", "").sendHeader(http.StatusOK).sendBody(body)
	}

	first := startRead()
	startRead().endExchange(traffic.Complete)
	first.endExchange(traffic.Complete)
	startRead().endExchange(traffic.Complete)

	if counts := r.getCounts("task-response-shape"); counts.Passed != 2 || counts.Unverified != 1 {
		t.Errorf("%+v, expected only the overlapping read not verified", counts)
	}
	r.requireMemoryReleased(memory)
}

func TestMemoryIsReleasedForEveryEnding(t *testing.T) {
	text := formatCreatedEvent() + strings.Repeat(": keep-alive\n\n", 5000) + "data: " + strings.Repeat("a", 100<<10)
	compressed := compressGzip(t, text)
	for _, ending := range []traffic.Ending{traffic.Complete, traffic.ClientClosed, traffic.Reset, traffic.Aborted} {
		r := newTestEngine(t, engine.Config{})
		r.sendRequest("POST", "/v1/responses", streamingRequest).sendStreamHeader().sendBody(text).endExchange(ending)
		r.sendRequest("POST", "/v1/responses", streamingRequest).sendStreamHeader("Content-Encoding", "gzip").sendBody(compressed[:len(compressed)-9]).endExchange(ending)
		r.sendRequest("POST", "/v1/responses", compressed, "Content-Encoding", "gzip").endExchange(ending)
		r.sendRequest("GET", "/v1/models", "").sendHeader(http.StatusOK, "Content-Encoding", "gzip").sendBody(compressed[:len(compressed)-9]).endExchange(ending)
		r.requireMemoryReleased(memlimit.DefaultTotalSize)
	}
}

func TestMemoryIsNotReservedForUploadsOrDownloads(t *testing.T) {
	r := newTestEngine(t, engine.Config{Memory: memlimit.NewLimiter(16 << 10)})
	file := strings.Repeat("a", 1<<20)
	r.sendRequest("POST", "/v1/files", file).endExchange(traffic.Aborted)
	r.sendRequest("GET", "/v1/containers/cntr_1/files/file_1/content", "").sendHeader(http.StatusOK).sendBody(file).endExchange(traffic.Complete)
	if losses, counts := r.losses.GetCounts(), r.getCounts("auth-credential-echo"); len(losses) > 0 || counts.Passed != 1 {
		t.Errorf("losses %v; %+v", losses, counts)
	}
}

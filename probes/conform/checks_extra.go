package conform

import (
	"cmp"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/probes/client"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// propagationDelay is long enough for the rules to confirm that a task kept running, and short enough for them to
// attribute its end to the preceding request.
const propagationDelay = 3 * time.Second

// extraChecks send requests that the official suite does not.
var extraChecks = []*check{
	{id: "UP-01", rule: "stream-buffered", spec: specOpening, title: "A stream flows when compression is asked for",
		capability: "streaming", requiresCapability: true, taskCount: 1,
		run: wrapTrigger(func(t *checkContext) {
			fields := jsonObject{"input": "Write out the numbers from 1 to 40 in words, each on a line of its own.", "stream": true}
			t.startTask(fields, withHeader("Accept-Encoding", "gzip, deflate, br"))
		})},
	{id: "UP-02", rule: "session-busy", spec: "lifecycle.md#5-concurrency", title: "A busy session refuses a second task",
		isThoroughOnly: true, capability: "sessions", requiresCapability: true, taskCount: 1, maxExtraTaskCount: 1,
		run: wrapTrigger(func(t *checkContext) {
			running := t.requireTaskID(t.requireStarted(t.startLongTask()))
			defer t.stopTask(running)
			if second := t.startTask(jsonObject{"previous_response_id": running, "background": true}); second.IsSuccess() {
				defer t.stopTask(second.ParseJSON().Get("id").GetText())
				t.sleepOrAbort(propagationDelay)
				t.readTask(running)
			}
		})},
	{id: "UP-03", rule: "session-harness-mismatch", spec: "lifecycle.md#4-session-lifecycle", title: "A session refuses another harness",
		isThoroughOnly: true, capability: "sessions", requiresCapability: true, taskCount: 1, maxExtraTaskCount: 1,
		precondition: func(s *serverInfo) string {
			if len(s.harnesses) < 2 && !s.enabledCapabilities[capabilityManagement] {
				return "the server has one harness, and cannot create another"
			}
			return ""
		},
		run: wrapTrigger(func(t *checkContext) {
			other := t.getOtherHarnessID()
			t.startTask(jsonObject{"previous_response_id": t.requireTaskID(t.startTask(nil)), "metadata": newHarnessMetadata(other)})
		})},
	{id: "UP-04", rule: "task-unknown-reference", spec: "tasks.md#12-selecting-the-harness", title: "A task for an unknown harness is refused",
		isThoroughOnly: true, maxExtraTaskCount: 1,
		run: wrapTrigger(func(t *checkContext) {
			t.startTask(jsonObject{"metadata": newHarnessMetadata(generateRandomID("chrn_"))}, withProbeID(probeid.UnknownHarness))
		})},
	{id: "UP-05", rule: "task-unknown-reference", spec: specContinuing, title: "A follow-up to an unknown response is refused",
		isThoroughOnly: true, capability: "sessions", requiresCapability: true, maxExtraTaskCount: 1,
		run: wrapTrigger(func(t *checkContext) {
			t.startTask(jsonObject{"previous_response_id": generateRandomID("resp_")}, withProbeID(probeid.UnknownPrevious))
		})},
	{id: "UP-06", rule: "task-idempotency", spec: "tasks.md#6-idempotency", title: "A retry with the same key runs nothing again",
		isThoroughOnly: true, capability: "idempotency", taskCount: 1, maxExtraTaskCount: 1,
		precondition: func(s *serverInfo) string {
			if !s.enabledCapabilities["idempotency"] {
				return "discovery does not declare idempotency"
			}
			return ""
		},
		run: wrapTrigger(func(t *checkContext) {
			t.sendGet("/v1/uhp", removeToken) // the rule applies only after it has observed the capability in discovery
			key := withHeader("Idempotency-Key", generateRandomID("uhp-probe-"))
			t.requireStarted(t.startTask(nil, key))
			t.startTask(nil, key)
		})},
	{id: "UP-07", rule: "stream-disconnect", spec: "streaming.md#5-reconnecting", title: "A task outlives its connection",
		isThoroughOnly: true, capability: "streaming", requiresCapability: true, taskCount: 1,
		run: wrapTrigger(func(t *checkContext) {
			var id string
			t.startTask(jsonObject{"input": longPrompt, "stream": true}, func(r *client.Request) {
				r.OnEvent = func(e client.Event) bool {
					id = e.ParseJSON().Get("response").Get("id").GetText()
					return id == ""
				}
			})
			if id == "" {
				t.skip("the stream contained no task id")
			}
			defer t.stopTask(id)
			t.sleepOrAbort(propagationDelay)
			t.readTask(id)
		})},
	{id: "UP-08", rule: "cancel-wrong-status", spec: specCancelling, title: "A cancelled task ends as cancelled",
		isThoroughOnly: true, capability: "cancellation", requiresCapability: true, taskCount: 1,
		run: wrapTrigger(func(t *checkContext) { t.cancelRunningTask() })},
	{id: "UP-09", rule: "task-budget", spec: specRequestFields, title: "A step budget ends a task as incomplete",
		isThoroughOnly: true, taskCount: 1,
		run: wrapTrigger(func(t *checkContext) {
			t.startTask(jsonObject{"max_step": 1, "input": "Run the shell command `date` four times, in four separate tool calls. " +
				"Wait for each result before you make the next call."})
		})},
	{id: "UP-10", rule: "task-unknown-field", spec: specRequestFields, title: "An unknown field is ignored",
		isThoroughOnly: true, taskCount: 1,
		run: wrapTrigger(func(t *checkContext) {
			t.startTask(jsonObject{probeid.UnknownFieldName: true}, withProbeID(probeid.UnknownField))
		})},
}

func wrapTrigger(trigger func(*checkContext)) func(*checkContext) string {
	return func(t *checkContext) string {
		trigger(t)
		return ""
	}
}

func (t *checkContext) getOtherHarnessID() string {
	for _, h := range t.harnesses {
		if h.id != t.harness.id {
			return h.id
		}
	}
	return t.createTemporaryHarness(jsonObject{"base": t.harness.base})
}

// runExtra also passes the check's exchanges to a dedicated engine, so that the exchanges of other checks cannot
// affect its outcome.
func (c *check) runExtra(t *checkContext) string {
	var collector report.Collector
	checkEngine := rules.NewEngine(engine.Config{}, &collector)
	t.client = t.newClient(traffic.NewMultiObserver(t.engine, checkEngine))
	defer t.client.Close()
	c.run(t)

	for _, f := range collector.ListAggregates() {
		if f.Rule == c.rule {
			evidence := f.Evidence[0]
			panic(Result{Outcome: report.Fail, Detail: f.Summary, Expected: evidence.Expected, Actual: evidence.Actual})
		}
	}
	counts := checkEngine.GetRuleCounts()[slices.Index(rules.Catalog.ListIDs(), c.rule)]
	if counts.Passed == 0 {
		t.skip("%s", cmp.Or(counts.Reason, "the server's responses were inconclusive for "+c.rule))
	}
	return ""
}

package conform

import (
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

const (
	specResponse      = "tasks.md#3-the-response-object"
	specRequestFields = "tasks.md#11-request-fields"
	specTaskLifecycle = "lifecycle.md#3-task-lifecycle"
)

var blockingTaskStep = &setupStep{taskCount: 1, run: func(t *checkContext) { t.blockingTask = t.startTask(nil) }}

var reservedFields = []string{"tools", "include"}

// reservedTaskStep sends both kinds of tool, function and MCP, that a server might wrongly enable.
var reservedTaskStep = &setupStep{taskCount: 1, run: func(t *checkContext) {
	function := jsonObject{"type": "function", "name": "uhp_probe_unused", "description": "No agent should see this.",
		"parameters": jsonObject{"type": "object", "properties": jsonObject{}}}
	fields := jsonObject{"tools": []jsonObject{function, t.newMCPServer()}, "include": []string{"uhp_probe.unused"}}
	t.reservedTask = t.startTask(fields, withProbeID(probeid.UnknownField))
}}

var taskChecks = []*check{
	{id: "T-01", class: Core, spec: specResponse, title: "A blocking task returns a valid Response", dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			t.expectSchema("the Response", uhp.ResponseSchema, t.expectOK(t.blockingTask))
			return t.blockingTask.ParseJSON().Get("status").GetText() + " in " + formatSeconds(t.blockingTask.End.At.Sub(t.blockingTask.Start))
		}},
	{id: "T-02", class: Core, spec: specTaskLifecycle, title: "A blocking task has ended when it returns", dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			t.expectText("the status", t.blockingTask.ParseJSON().Get("status"), terminalStatuses...)
			return ""
		}},
	{id: "T-03", class: Core, spec: "tasks.md#13-model-selection-and-substitution", title: "The Response names its model, and any fallback",
		dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			response := t.blockingTask.ParseJSON()
			model, metadata := response.Get("model"), response.Get("metadata")
			t.expectTrue(model.GetText() != "", "the model", "a name", formatValue(model))
			if requested := metadata.Get("requested_model").GetText(); requested != "" && !model.EqualsString(requested) {
				declared := metadata.Get("model_fallback")
				t.expectTrue(declared.IsTrue(), "metadata.model_fallback, since another model ran", "true", formatValue(declared))
			}
			return model.GetText()
		}},
	{id: "T-04", class: Core, spec: "lifecycle.md#4-session-lifecycle", title: "The Response names its session", dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			id := getSessionID(t.blockingTask.ParseJSON())
			t.expectTrue(id.GetText() != "", "metadata.session_id", "an id", formatValue(id))
			return ""
		}},
	{id: "T-05", class: Core, spec: specResponse, title: "The Response has usage, or null", dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			usage := t.blockingTask.ParseJSON().Get("usage")
			t.expectTrue(usage.IsObject() || usage.GetKind() == jsondoc.Null, "usage", "an object or null", usage.GetKind().String())
			return ""
		}},
	{id: "T-06", class: Core, spec: "tasks.md#4-reading-a-task-back", title: "A finished task reads back unchanged",
		dependencies: dependOn(blockingTaskStep), serialGroup: sessionGroup,
		run: func(t *checkContext) string {
			id := t.requireTaskID(t.blockingTask)
			read := t.expectOK(t.readTask(id))
			t.expectText("the id read back", read.Get("id"), id)
			t.expectSameStatus("the status read back", t.blockingTask.ParseJSON(), read)
			return ""
		}},
	{id: "T-07", class: Core, spec: "architecture.md#3-object-model", title: "A response's id begins with resp_", dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			id := t.blockingTask.ParseJSON().Get("id")
			t.expectTrue(strings.HasPrefix(id.GetText(), "resp_"), "the id", "one that begins with resp_", formatValue(id))
			return ""
		}},
	{id: "T-08", class: Core, isLatestOnly: true, spec: specRequestFields, title: "A task with reserved fields is run", dependencies: dependOn(reservedTaskStep),
		run: func(t *checkContext) string {
			t.expectText("the status", t.expectOK(t.reservedTask).Get("status"), string(uhp.Completed), string(uhp.Incomplete))
			return ""
		}},
	{id: "T-09", class: Core, isLatestOnly: true, spec: "tasks.md#14-reserved-fields-tools-and-include", title: "Reserved fields are listed as ignored",
		dependencies: dependOn(reservedTaskStep),
		run: func(t *checkContext) string {
			if t.reservedTask.Status != http.StatusOK {
				t.skip("the task was rejected; see T-08")
			}
			ignored := getIgnoredFields(t.reservedTask)
			t.expectNoMismatch("the Response", uhp.IgnoredFieldsSchema.Validate(t.reservedTask.ParseJSON()))
			for _, name := range reservedFields {
				t.expectTrue(slices.Contains(ignored, name), "metadata.ignored_fields", formatList(reservedFields), formatList(ignored))
			}
			return ""
		}},
	{id: "T-10", class: Core, isLatestOnly: true, spec: specRequestFields, title: "Fields that were not sent are not listed as ignored",
		dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			ignored := getIgnoredFields(t.blockingTask)
			for _, name := range reservedFields {
				t.expectTrue(!slices.Contains(ignored, name), "metadata.ignored_fields", "no "+name, formatList(ignored))
			}
			return ""
		}},
	{id: "T-11", class: Core, isLatestOnly: true, spec: specTaskLifecycle, title: "A background task is in_progress while it runs", taskCount: 1,
		run: func(t *checkContext) string {
			accepted := t.startLongTask()
			id := t.requireTaskID(t.requireStarted(accepted))
			defer t.stopTask(id)
			t.expectText("the status when accepted", accepted.ParseJSON().Get("status"), string(uhp.InProgress))
			read := t.expectOK(t.readTask(id))
			if uhp.GetStatus(read).IsTerminal() {
				t.skip("the task ended before it could be read")
			}
			t.expectText("the status while running", read.Get("status"), string(uhp.InProgress))
			return ""
		}},
}

func getIgnoredFields(resp *httpResult) []string {
	return getStrings(resp.ParseJSON().Get("metadata").Get("ignored_fields"))
}

func (t *checkContext) expectSameStatus(label string, before, after jsondoc.Value) {
	expected, actual := formatValue(before.Get("status")), formatValue(after.Get("status"))
	t.expectTrue(expected == actual, label, expected, actual)
}

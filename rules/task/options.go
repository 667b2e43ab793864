package task

import (
	"bytes"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

// The rules in this file require a server to apply the options of a task request, or to declare that it did not.

var taskModelSubstituted = &engine.Rule{
	ID: "task-model-substituted", Level: finding.Must, Blame: finding.Server, Spec: "tasks §1.3",
	Title: "The requested model runs, or the Response declares a fallback",
	Explanation: "An undeclared substitution makes benchmarks and billing wrong. It is a violation if the Response shows a substitution " +
		"in only one of `requested_model` and `model_fallback`. A model name that only differs from the request is a warning, " +
		"because it may be an alias or a dated name.",
	Fix: "Refuse with 422 `model_unavailable`, or set `metadata.requested_model` and `metadata.model_fallback: true`.",
	Causes: map[string]string{
		"no-requested-model": "`metadata.model_fallback` is true, but `metadata.requested_model` is absent.",
		"other-name":         "`model` differs from the model in the request, and no fallback is declared.",
		"undeclared":         "`model` differs from `metadata.requested_model`, and `metadata.model_fallback` is not true.",
	},
	Hooks: []engine.Hook{engine.OnResponseObject(checkModel), sharedcheck.PassOnErrorCode("model_unavailable")},
}

func checkModel(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
	requestModel := ""
	if x.Task != nil && !x.IsRetry {
		if requestModel = x.Task.Model; requestModel == "" {
			return
		}
	}
	metadata := response.Get("metadata")
	actualModel, declaredModel := response.Get("model").Bytes(), metadata.Get("requested_model").Bytes()
	switch isFallback := metadata.Get("model_fallback").IsTrue(); {
	case len(actualModel) == 0 || !uhp.GetStatus(response).IsTerminal():
	case isFallback && len(declaredModel) > 0:
		c.Pass()
	case isFallback && requestModel != "":
		c.Report(engine.Diagnostic{
			Cause: "no-requested-model", Summary: "The Response declares a fallback, but not which model was asked for.",
			Path: "$.metadata.requested_model", Expected: requestModel,
		})
	case len(declaredModel) > 0 && !bytes.Equal(declaredModel, actualModel):
		c.Report(engine.Diagnostic{
			Cause: "undeclared", Summary: "Another model ran than the requested one, and model_fallback is not true.",
			Path: "$.model", Expected: string(declaredModel), Actual: string(actualModel),
		})
	case requestModel == "":
	case requestModel == string(actualModel):
		c.Pass()
	default:
		c.Report(engine.Diagnostic{
			Cause: "other-name", Summary: "The Response names another model than the request did, and declares no fallback.",
			LowConfidence: true, Path: "$.model", Expected: requestModel, Actual: string(actualModel),
		})
	}
}

var taskHarnessReported = &engine.Rule{
	ID: "task-harness-reported", Level: finding.Must, Blame: finding.Server, Spec: "tasks §1.2",
	Title: "If a task names no harness, its Response identifies the harness that ran",
	Explanation: "Otherwise the client cannot determine which agent and tools were used. The protocol does not name the key, so any " +
		"harness id in `metadata` is accepted, and its absence is a warning. A continuation, and a request that selects a " +
		"harness in the path or a header, are exempt.",
	Fix: "Put the default harness's id in `metadata.harness_id` of the Response.",
	Causes: map[string]string{
		"not-reported": "Neither the request nor the `metadata` of the Response has a harness id.",
	},
	Hooks: []engine.Hook{sharedcheck.OnTaskResult(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
		switch t := x.Task; {
		case t.HarnessID != "" || t.IsChained || t.NamesSession || isRoutedToHarness(x):
		case bytes.Contains(response.Get("metadata").GetRaw(), []byte(engine.HarnessIDPrefix)):
			c.Pass()
		default:
			c.Report(engine.Diagnostic{
				Cause: "not-reported", Summary: "The request named no harness, and the Response does not say which one ran.",
				LowConfidence: true, Path: "$.metadata", Expected: "a harness id",
			})
		}
	})},
}

func isRoutedToHarness(x *engine.Exchange) bool {
	for name := range x.Request.Header {
		if strings.HasPrefix(engine.GetHeaderValue(x.Request.Header, name), engine.HarnessIDPrefix) {
			return true
		}
	}
	return strings.Contains(x.Request.Target, engine.HarnessIDPrefix)
}

var taskIgnoredFields = &engine.Rule{
	ID: "task-ignored-fields", Level: finding.Must, Blame: finding.Server, Spec: "tasks §1.4", Since: uhp.Amended,
	Title: "ignored_fields lists tools and include exactly when they were sent",
	Explanation: "Both fields are reserved and have no effect, which a client can detect only from `metadata.ignored_fields`. Other " +
		"names may also be listed, and listing a field that was null or empty is optional.",
	Fix: "Build `metadata.ignored_fields` from the fields that each request really had.",
	Causes: map[string]string{
		"not-listed": "A reserved field was sent and is not in `metadata.ignored_fields`.",
		"not-sent":   "A reserved field is in `metadata.ignored_fields` and was not sent.",
	},
	Hooks: []engine.Hook{sharedcheck.OnTaskResult(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
		const path = "$.metadata.ignored_fields"
		var diagnostics []engine.Diagnostic
		hasReservedField := false
		for i, name := range engine.ReservedFieldNames {
			switch fieldState, isListed := x.Task.ReservedFields[i], isFieldIgnored(response, name); {
			case fieldState == engine.FieldSet && isListed:
				hasReservedField = true
			case fieldState == engine.FieldSet:
				diagnostics = append(diagnostics, engine.Diagnostic{Cause: "not-listed", Summary: "The request had " + name + ", which is not listed as ignored.", Path: path, Expected: name})
			case fieldState == engine.FieldAbsent && isListed:
				diagnostics = append(diagnostics, engine.Diagnostic{Cause: "not-sent", Summary: "The request did not have " + name + ", which is listed as ignored.", Path: path, Actual: name})
			}
		}
		if diagnostics != nil {
			c.Report(diagnostics[0])
		} else if hasReservedField {
			c.Pass()
		}
	})},
}

func isFieldIgnored(response jsondoc.Value, field string) bool {
	for name := range response.Get("metadata").Get("ignored_fields").All() {
		if name.EqualsString(field) {
			return true
		}
	}
	return false
}

var taskBudget = &engine.Rule{
	ID: "task-budget", Level: finding.Must, Blame: finding.Server, Spec: "tasks §1.1",
	Title: "A task that reaches its budget stops with the status incomplete",
	Explanation: "`max_step` limits the cost of an agent that loops. A server may exceed it slightly, or list the field as ignored. The " +
		"finding is therefore a completed task that used more than twice its budget in rounds, or that used its whole budget " +
		"and has no message after its last call. Concurrent calls count as one round. The finding is a warning, because a " +
		"harness may report concurrent calls sequentially.",
	Fix: "Count the rounds of tool calls, stop the harness at `max_step`, and give the task the status `incomplete`.",
	Causes: map[string]string{
		"cut-yet-completed": "The task reached `max_step` and has no final message, but its status is `completed`.",
		"max-step-ignored":  "The task completed after more than twice `max_step` rounds of tool calls.",
	},
	Hooks: []engine.Hook{sharedcheck.OnTaskResult(func(c *engine.Check, x *engine.Exchange, response jsondoc.Value) {
		budget, reason := x.Task.MaxStep, response.Get("incomplete_details").Get("reason")
		switch status := uhp.GetStatus(response); {
		case budget < 1 && !x.Task.HasTimeout:
		case status == uhp.Incomplete && !reason.EqualsString(reasonInputRequired) && !reason.EqualsString(reasonInterrupted):
			c.Pass()
		case status != uhp.Completed || budget < 1 || isFieldIgnored(response, "max_step"):
		default:
			checkStepCount(c, response, budget)
		}
	})},
}

// checkStepCount evaluates a completed task. A round starts with a tool call that is made while no other call is
// pending.
func checkStepCount(c *engine.Check, response jsondoc.Value, budget int64) {
	var roundCount, pendingCallCount int64
	endsWithCall := false
	for item := range response.Get("output").All() {
		switch kind := item.Get("type"); {
		case kind.EqualsString("function_call"):
			if pendingCallCount++; pendingCallCount == 1 {
				roundCount++
			}
			endsWithCall = true
		case kind.EqualsString("message"):
			endsWithCall = false
		case kind.EqualsString("function_call_output"):
			pendingCallCount = max(0, pendingCallCount-1)
		}
	}
	switch {
	case roundCount-budget > budget:
		c.Warn("max-step-ignored", "The task had max_step %d, and completed after %d rounds of tool calls.", budget, roundCount)
	case roundCount >= budget && endsWithCall:
		c.Warn("cut-yet-completed", "The task used up its max_step of %d and stopped without an answer, yet is completed.", budget)
	}
}

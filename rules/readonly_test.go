package rules_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// All hooks share one Exchange, so a hook that modifies it changes the results of other rules. This test compares
// snapshots from the first and the last hook of every phase. It covers the code that the fixtures execute.
func TestHooksDoNotModifyEngineState(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture.Fixture) {
		var before []fieldValue
		first := engine.RuleSet{Collectors: subscribeToAllPhases(func(snapshot []fieldValue) { before = snapshot })}
		comparisonCount := 0
		last := &engine.Rule{RuleInfo: newRuleInfo("test-snapshot"), Hooks: subscribeToAllPhases(func(after []fieldValue) {
			if comparisonCount++; !slices.Equal(before, after) {
				testenv.AssertEqual(t, before, after)
			}
		})}
		e, err := engine.New(engine.Config{CancelGrace: f.Settings.CancelGrace, MaxSilence: f.Settings.MaxSilence, Logf: t.Errorf},
			engine.MergeRuleSets(first, rules.Builtin, engine.RuleSet{Rules: []*engine.Rule{last}}), finding.NopSink{})
		testenv.RequireNoError(t, err)
		if f.Play("fixture", e); comparisonCount == 0 {
			t.Error("no snapshot was compared")
		}
	})
}

// subscribeToAllPhases returns hooks that pass a snapshot of their arguments to receive.
func subscribeToAllPhases(receive func([]fieldValue)) []engine.Hook {
	var ops []uhp.Op
	for op := range uhp.OpCount {
		ops = append(ops, op)
	}
	takeSnapshot := func(x *engine.Exchange, argument any) {
		snapshot := appendFields(nil, "argument", reflect.ValueOf(argument))
		receive(appendFields(snapshot, "Exchange", reflect.ValueOf(x)))
	}
	onExchange := func(_ *engine.Check, x *engine.Exchange) { takeSnapshot(x, nil) }
	onChunk := func(_ *engine.Check, x *engine.Exchange, chunk []byte) { takeSnapshot(x, string(chunk)) }
	onValue := func(_ *engine.Check, x *engine.Exchange, value jsondoc.Value) {
		takeSnapshot(x, string(value.GetRaw()))
	}
	return []engine.Hook{
		engine.OnStart(onExchange, ops...), engine.OnRequest(onExchange, ops...), engine.OnResponseHeader(onExchange, ops...),
		engine.OnEnd(onExchange, ops...), engine.OnSilence(onExchange), engine.OnStreamRead(onExchange),
		engine.OnRequestChunk(onChunk, ops...), engine.OnResponseChunk(onChunk, ops...),
		engine.OnSuccess(onValue, ops...), engine.OnResponseObject(onValue, ops...), engine.OnErrorObject(onValue, ops...),
		engine.OnEvent(func(_ *engine.Check, x *engine.Exchange, event *engine.Event) { takeSnapshot(x, event) }),
	}
}

type fieldValue struct{ name, value string }

// appendFields appends every value that is reachable from v through exported or embedded fields.
func appendFields(snapshot []fieldValue, name string, v reflect.Value) []fieldValue {
	length := len(snapshot)
	if v = reflect.Indirect(v); v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			if field.IsExported() || field.Anonymous {
				snapshot = appendFields(snapshot, field.Name, value)
			}
		}
	}
	if len(snapshot) > length {
		return snapshot
	}
	return append(snapshot, fieldValue{name, fmt.Sprint(v)})
}

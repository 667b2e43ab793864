package rules_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// allowedSubstitutes maps a rule to the rules that may report the same defect if facts have been evicted.
var allowedSubstitutes = map[string][]string{
	// Without the cancel request, only the change from one terminal status to another is observable.
	"cancel-not-terminal": {"task-terminal-changed"},
	// Without the first request, a replay with a different body is indistinguishable from a create that lost a setting.
	"harness-idempotency": {"harness-crud"},
}

func TestEvictionOfAllKeysCausesNoNewFinding(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture.Fixture) {
		complete := new(evictingStore)
		expected, _ := playFixture(f, complete)
		keys := slices.Collect(maps.Keys(complete.byKey))
		for factCount := 1; factCount < complete.factCount; factCount++ {
			actual, _ := playFixture(f, &evictingStore{evictedKeys: keys, evictAfter: factCount})
			for _, found := range actual.Findings {
				if !slices.ContainsFunc(expected.Findings, func(original *finding.Finding) bool {
					isSameDefect := original.Rule == found.Rule || slices.Contains(allowedSubstitutes[original.Rule], found.Rule)
					return isSameDefect && (original.Severity == finding.Violation || found.Severity == finding.Warning)
				}) {
					t.Errorf("without the first %d facts: %s %s: %s", factCount, found.Severity, found.Rule, found.Summary)
				}
			}
		}
	})
}

func TestEvictionOfOneKeyCausesNoFindingForObjects(t *testing.T) {
	forEachFixture(t, func(t *testing.T, rule string, f *fixture.Fixture) {
		if !slices.Contains([]string{"harness", "share", "artifact"}, finding.GetFamily(rule)) || len(f.Expectation.Findings) > 0 {
			return
		}
		complete := new(evictingStore)
		playFixture(f, complete)
		for key := range complete.byKey {
			for factCount := 1; factCount < complete.factCount; factCount++ {
				actual, _ := playFixture(f, &evictingStore{evictedKeys: []factstore.Key{key}, evictAfter: factCount})
				for _, found := range actual.Findings {
					t.Errorf("with key %x evicted after %d facts: %s: %s", key, factCount, found.Rule, found.Summary)
				}
			}
		}
	})
}

package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

func TestCorpus(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture.Fixture) {
		serializing := newSerializingStore(t)
		for _, store := range []factstore.Store{factstore.NewMemory(), serializing} {
			sink, ruleCounts := playFixture(f, store)
			if diff := f.Expectation.Diff(sink.Findings, ruleCounts); diff != nil {
				t.Fatalf("with %T:\n%s", store, strings.Join(diff, "\n"))
			}
			for _, counts := range ruleCounts {
				if counts.Errors > 0 {
					t.Errorf("%s panicked", counts.Rule)
				}
			}
		}
		testenv.AssertNotContains(t, serializing.encoded.String(), "fixture-token")
	})
}

func TestCorpusHasFailingAndPassingFixtureForEveryRule(t *testing.T) {
	hasFailingFixture, hasPassingFixture := map[string]bool{}, map[string]bool{}
	forEachFixture(t, func(_ *testing.T, rule string, f *fixture.Fixture) {
		hasFailingFixture[rule] = hasFailingFixture[rule] || slices.ContainsFunc(f.Expectation.Findings, func(expected fixture.ExpectedFinding) bool { return expected.Rule == rule })
		hasPassingFixture[rule] = hasPassingFixture[rule] || slices.Contains(f.Expectation.Passes, rule)
	})
	for _, r := range rules.Catalog {
		if !hasFailingFixture[r.ID] || !hasPassingFixture[r.ID] {
			t.Errorf("testdata/%s: has a failing fixture: %v; has a passing fixture: %v", r.ID, hasFailingFixture[r.ID], hasPassingFixture[r.ID])
		}
	}
}

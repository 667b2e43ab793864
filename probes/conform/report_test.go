package conform

import (
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

func TestComputeConformance(t *testing.T) {
	for name, c := range map[string]struct {
		rev          revision
		class        Class
		overrides    map[string]report.Outcome
		isConformant bool
		withSkips    bool
		highest      Class
		notRun       int
	}{
		"all pass":                         {rev: firstRevision, class: Full, isConformant: true, withSkips: true, highest: Full},
		"no class above the requested one": {rev: firstRevision, class: Core, isConformant: true, withSkips: true, highest: Core},
		"a skip":                           {rev: firstRevision, class: Full, overrides: map[string]report.Outcome{"X-07": report.Skip}, withSkips: true, highest: Core},
		"a failure":                        {rev: firstRevision, class: Full, overrides: map[string]report.Outcome{"F-02": report.Fail}, highest: Extended},
		"an error in class core":           {rev: firstRevision, class: Full, overrides: map[string]report.Outcome{"D-01": report.Error}},
		"a check not run":                  {rev: firstRevision, class: Core, overrides: map[string]report.Outcome{"S-09": unfinished}, notRun: 1},
		"later, extended":                  {rev: latestRevision, class: Extended, isConformant: true, withSkips: true, highest: Extended},
		"unimplemented checks":             {rev: latestRevision, class: Full, highest: Extended, notRun: 45},
	} {
		r := &Report{RequestedClass: c.class}
		var skipped []string
		for _, definition := range c.rev.listChecks(c.class) {
			outcome, isOverridden := c.overrides[definition.id]
			if !isOverridden {
				outcome = report.Pass
			}
			if outcome == report.Skip {
				skipped = append(skipped, definition.id)
			}
			if outcome != unfinished {
				r.Checks = append(r.Checks, Result{ID: definition.id, Class: definition.class, Outcome: outcome})
			}
		}
		r.computeConformance(c.rev)
		if r.Conformant != c.isConformant || r.ConformantWithSkips != c.withSkips || r.HighestClassPassed != c.highest ||
			len(r.Coverage.NotRun) != c.notRun || !slices.Equal(r.SkippedNotVerified, skipped) {
			t.Errorf("%s: conformant %v, with skips %v, highest %q, skipped %v, %+v",
				name, r.Conformant, r.ConformantWithSkips, r.HighestClassPassed, r.SkippedNotVerified, r.Coverage)
		}
	}
}

func TestRunAttemptReportsPanicAsError(t *testing.T) {
	result := new(runner).newCheckContext(t.Context()).runAttempt(func(t *checkContext) string { return t.blockingTask.label })
	if result.Outcome != report.Error || result.Detail == "" {
		t.Fatalf("%+v", result)
	}
}

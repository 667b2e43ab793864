package conform

import (
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestChecksPassHealthyServerOnEveryVersion(t *testing.T) {
	for _, version := range []string{uhp.Baseline, "2026-09-12", "2026-09-28", "2026-10-04", uhp.Latest} {
		t.Run(version, func(t *testing.T) {
			result := scenario{server: mockserver.Options{Version: version}, opts: Options{Thorough: true}}.run(t)
			expected := len(officialChecks)
			if version == uhp.Baseline {
				expected = 52
			}
			if result.err != nil || result.Summary.Pass != expected || len(result.filterIDs(report.Pass)) != expected+len(extraChecks) ||
				len(result.Findings) > 0 || len(result.Losses) > 0 {
				t.Fatal(result)
			}
			if result.Conformant != (version == uhp.Baseline) {
				t.Errorf("conformant is %v, with %v not run", result.Conformant, result.Coverage.NotRun)
			}
		})
	}
}

func TestChecksMatchOfficialSuiteOnValidVariants(t *testing.T) {
	for _, f := range mockserver.ListFaults() {
		if f.Rule != "" {
			continue
		}
		result := scenario{server: mockserver.Options{Faults: []string{f.Name}}}.run(t)
		if !slices.Equal(result.filterIDs(report.Fail, report.Error), f.Checks) || result.countViolations() > 0 {
			t.Errorf("%s:%s", f.Name, result)
		}
	}
}

// extraFaults maps each extra check to the mock server fault that it must detect.
var extraFaults = map[string]string{
	"UP-01": "stream-buffered-gzip", "UP-02": "session-busy", "UP-03": "session-harness-mismatch",
	"UP-04": "task-unknown-reference-harness", "UP-05": "task-unknown-reference-previous", "UP-06": "task-idempotency",
	"UP-07": "stream-disconnect", "UP-08": "cancel-wrong-status", "UP-09": "task-budget", "UP-10": "task-unknown-field",
}

func TestChecksDetectInjectedFaults(t *testing.T) {
	failedIDs := map[string]bool{}
	for _, f := range mockserver.ListFaults() {
		expected := slices.Clone(f.Checks)
		for id, name := range extraFaults {
			if name == f.Name {
				expected = append(expected, id)
			}
		}
		if len(expected) == 0 {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			only := append([]string{"F-06"}, expected...) // F-07 deletes the harness that F-06 creates
			result := scenario{server: mockserver.Options{Faults: []string{f.Name}, Version: uhp.Latest}, opts: Options{Only: only}}.run(t)
			for _, c := range slices.Concat(result.Checks, result.Extras) {
				if c.Outcome == report.Fail && slices.Contains(expected, c.ID) {
					failedIDs[c.ID], expected = true, slices.DeleteFunc(expected, func(id string) bool { return id == c.ID })
				}
				if c.Outcome == report.Fail && c.Rule == "" && (c.Expected == "" || c.Actual == "") {
					t.Errorf("%s lacks Expected or Actual: %+v", c.ID, c)
				}
			}
			if len(expected) > 0 {
				t.Errorf("%v did not fail:%s", expected, result)
			}
		})
	}
	for _, c := range slices.Concat(officialChecks, extraChecks) {
		if !failedIDs[c.id] {
			t.Errorf("no mock server fault fails %s", c.id)
		}
	}
}

func TestRevisionHasOfficialCheckCount(t *testing.T) {
	for rev, expected := range map[revision][]int{firstRevision: {37, 45, 52}, latestRevision: {41, 50, 111}} {
		for i, class := range classes {
			if actual := len(slices.Compact(slices.Sorted(slices.Values(rev.listRequiredIDs(class))))); actual != expected[i] {
				t.Errorf("%s has %d distinct checks up to %s, expected %d", rev.suiteVersion, actual, class, expected[i])
			}
		}
	}
}

func TestExtraCheckFailureDoesNotAffectConformance(t *testing.T) {
	result := scenario{server: mockserver.Options{Faults: []string{"stream-buffered-gzip"}}}.run(t)
	if !result.Conformant || !slices.Equal(result.filterIDs(report.Fail), []string{"UP-01"}) || len(result.Findings) != 1 || result.Findings[0].Cause != "compression" {
		t.Fatal(result)
	}
	if result.listOtherFailures(false) != nil || result.listOtherFailures(true) == nil {
		t.Errorf("the finding must fail the run with --strict, and only then")
	}
}

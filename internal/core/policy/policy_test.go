package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// testPolicy is a Policy with its output.
type testPolicy struct {
	finding.NopSink
	policy      *Policy
	lastFinding *finding.Finding
	warnings    []string
}

func newTestPolicy(o Options) *testPolicy {
	r := &testPolicy{}
	all := finding.Catalog{{ID: "a"}, {ID: "b"}, {ID: "share", Capability: "session_sharing"}}
	r.policy = New(all, o, r, func(format string, args ...any) { r.warnings = append(r.warnings, fmt.Sprintf(format, args...)) })
	return r
}

func (r *testPolicy) OnFinding(f *finding.Finding) { r.lastFinding = f }

func (r *testPolicy) assertResult(t *testing.T, rule, route string, severity finding.Severity, expected string) {
	t.Helper()
	input := finding.Finding{Rule: rule, Route: route, Severity: severity}
	original := input
	r.lastFinding = nil
	r.policy.OnFinding(&input)
	actual := "dropped"
	if r.lastFinding != nil {
		actual = strings.TrimSpace(string(r.lastFinding.Severity) + " " + r.lastFinding.SuppressionReason)
		if r.lastFinding.IsInBaseline {
			actual += " baseline"
		}
	}
	if actual != expected || input != original {
		t.Errorf("%s on %s: %s, expected %s; the input is now %+v", rule, route, actual, expected, input)
	}
}

func TestPolicyAppliesLevelsUntilReload(t *testing.T) {
	r := newTestPolicy(Options{Levels: map[string]Level{"a": Warning, "b": Off}})
	r.assertResult(t, "a", "GET /x", finding.Violation, "warning")
	r.assertResult(t, "b", "GET /x", finding.Violation, "dropped")
	if skipped := r.policy.GetStatus().SkipReasons; len(skipped) != 1 || skipped["b"] == "" {
		t.Errorf("skipped = %v", skipped)
	}
	r.policy.Reload(Settings{Levels: map[string]Level{"b": Violation}})
	r.assertResult(t, "a", "GET /x", finding.Violation, "violation")
	r.assertResult(t, "b", "GET /x", finding.Warning, "violation")
}

func TestPolicyMatchesExpiresAndCountsSuppressions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := []Suppression{
			{Rule: "a", Route: "GET /x", Reason: "exact"},
			{Rule: "a", Route: "/y", Reason: "any method"},
			{Rule: "a", Route: "/z", Reason: "stale"},
			{Rule: "b", Reason: "for now", ExpiresAt: time.Now().Add(time.Hour)},
		}
		r := newTestPolicy(Options{Suppressions: all})
		r.assertResult(t, "a", "GET /x", finding.Violation, "violation exact")
		r.assertResult(t, "a", "PUT /x", finding.Violation, "violation")
		r.assertResult(t, "a", "PUT /y", finding.Violation, "violation any method")
		r.assertResult(t, "b", "GET /z", finding.Violation, "violation for now")
		time.Sleep(2 * time.Hour)
		r.assertResult(t, "b", "GET /z", finding.Violation, "violation")
		r.policy.Reload(Settings{Suppressions: all})
		if len(r.warnings) != 1 || !strings.Contains(r.warnings[0], "suppression of b expired") {
			t.Errorf("warnings = %q", r.warnings)
		}
		expected := []SuppressionUsage{{all[0], Used, 1}, {all[1], Used, 1}, {all[2], Unused, 0}, {all[3], Expired, 1}}
		if diff := cmp.Diff(expected, r.policy.GetStatus().Suppressions); diff != "" {
			t.Error(diff)
		}
	})
}

func readBaseline(t *testing.T, content string) (Baseline, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadBaseline(path)
}

func TestBaselineMatchesKeyAndSeverity(t *testing.T) {
	baseline, err := readBaseline(t, "\ufeff"+`{"format": 1, "findings": [
		{"rule": "a", "route": "GET /x", "cause": "", "severity": "warning"},
		{"rule": "a", "route": "GET /y", "cause": "other", "severity": "violation"},
		{"rule": "b", "route": "GET /x", "cause": "", "severity": "violation"},
		{"rule": "b", "route": "GET /y", "cause": "", "severity": "violation", "suppressed": "since expired"}]}`)
	if err != nil {
		t.Fatal(err)
	}
	r := newTestPolicy(Options{Baseline: baseline})
	if len(r.warnings) != 1 || !strings.Contains(r.warnings[0], "without JSON paths") {
		t.Errorf("expected one warning about the missing paths, actual %q", r.warnings)
	}
	r.assertResult(t, "a", "GET /x", finding.Warning, "warning baseline")
	r.assertResult(t, "a", "GET /x", finding.Violation, "violation")
	r.assertResult(t, "a", "GET /y", finding.Violation, "violation")
	r.assertResult(t, "b", "GET /x", finding.Violation, "violation baseline")
	r.assertResult(t, "b", "GET /y", finding.Violation, "violation")

	for content, expected := range map[string]string{"<xml/>": "not a JSON report", "{}": "lacks", `{"format": 2, "findings": []}`: "format 2"} {
		if _, err := readBaseline(t, content); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %s", content, err, expected)
		}
	}
}

func TestPolicyComparesUnsupportedWithEveryDiscovery(t *testing.T) {
	r := newTestPolicy(Options{Unsupported: []string{"session_sharing", "session_sharing"}})
	r.assertResult(t, "share", "GET /x", finding.Violation, "dropped")
	r.assertResult(t, "a", "GET /x", finding.Violation, "violation")
	for i, step := range []struct {
		declared map[string]bool
		expected DiscoveryResult
	}{
		{nil, Unseen},
		{map[string]bool{"streaming": true}, Confirmed},
		{map[string]bool{"session_sharing": true}, Contradicted},
		{map[string]bool{"session_sharing": false}, Contradicted},
	} {
		r.policy.OnExchangeEnd(&finding.Exchange{Capabilities: step.declared})
		if actual := r.policy.GetStatus().Unsupported; len(actual) != 1 || actual[0].Discovery != step.expected {
			t.Errorf("step %d: %v, expected %s", i, actual, step.expected)
		}
	}
	if len(r.warnings) != 1 || r.policy.GetStatus().SkipReasons["share"] == "" {
		t.Errorf("warnings = %q, status = %+v", r.warnings, r.policy.GetStatus())
	}
}

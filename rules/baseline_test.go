package rules_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/internal/output/reportfile"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// Version 0.1.0 wrote report.json with `uhp-probe replay *.yaml --report report.json`. Users keep such files, so never regenerate it.
func TestBaselineOfFirstReleaseStillMatches(t *testing.T) {
	baseline, err := policy.ReadBaseline("testdata/release-1/report.json")
	testenv.RequireNoError(t, err)
	paths, err := filepath.Glob("testdata/release-1/*.yaml")
	testenv.RequireNoError(t, err)

	var sink traffictest.Sink
	for _, path := range paths {
		replaytest.ReplayFile(t, path, rules.NewEngine(engine.Config{}, policy.New(rules.Catalog, policy.Options{Baseline: baseline}, &sink, t.Logf)))
	}
	matched := policy.Baseline{}
	for _, f := range finding.RemoveSuperseded(sink.Findings) {
		if matched[f.GetKey().WithAnyPath()] = f.Severity; !f.IsInBaseline {
			t.Errorf("%+v does not match the baseline", f.GetKey())
		}
	}
	testenv.AssertEqual(t, 3, len(baseline))
	testenv.AssertEqual(t, baseline, matched)
}

func TestBaselineDoesNotHideFaultAtAnotherPath(t *testing.T) {
	replayResponse := func(members string, baseline policy.Baseline) *report.Report {
		path := filepath.Join(t.TempDir(), "fixture.yaml")
		testenv.RequireNoError(t, os.WriteFile(path, []byte(`exchanges: [{request: GET /v1/responses/resp_1, response: {json: {id: resp_1, `+members+`}}}]`), 0o600))
		var collector report.Collector
		replaytest.ReplayFile(t, path, rules.NewEngine(engine.Config{}, policy.New(rules.Catalog, policy.Options{Baseline: baseline}, &collector, t.Errorf)))
		return collector.BuildReport(report.RunInfo{})
	}
	baselinePath := filepath.Join(t.TempDir(), "baseline.json")
	original := replayResponse(`status: done, object: response, output: [1]`, nil)
	testenv.RequireNoError(t, reportfile.WriteAs(baselinePath, original, reportfile.GetFormat(baselinePath)))
	baseline, err := policy.ReadBaseline(baselinePath)
	testenv.RequireNoError(t, err)

	var newPaths []string
	for _, f := range replayResponse(`status: done, object: reply, output: [{type: reasoning, id: rs_1, summary: []}, 1, 2]`, baseline).Findings {
		if !f.IsInBaseline {
			newPaths = append(newPaths, f.Path)
		}
	}
	testenv.AssertEqual(t, []string{"$.object"}, newPaths)
}

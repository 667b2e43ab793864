package rules_test

import (
	"encoding/json/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// These cases reproduce public bug reports. Their expectations are model-labelled.
func TestFailingCaseFixtures(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.GetSharedPath(t, "failing-cases"), "*.yaml"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d fixtures, error %v", len(paths), err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := os.Open(path)
			testenv.RequireNoError(t, err)
			defer file.Close()
			f, err := fixture.Read(file)
			testenv.RequireNoError(t, err)
			for i, expected := range f.Expectation.Findings {
				// The label predates the requirement that an undecodable body is a violation.
				if expected.Rule == "transport-content-encoding" {
					f.Expectation.Findings[i].Severity = finding.Violation
				}
			}
			sink, ruleCounts := playFixture(f, nil)
			if diff := f.Expectation.Diff(sink.Findings, ruleCounts); diff != nil {
				t.Error(strings.Join(diff, "\n"))
			}
		})
	}
}

func TestFailingCaseHARFiles(t *testing.T) {
	directory := testenv.GetSharedPath(t, "failing-cases", "har")
	labels, err := os.ReadFile(filepath.Join(directory, "expected.json"))
	testenv.RequireNoError(t, err)
	var rulesByFile map[string][]string
	testenv.RequireNoError(t, json.Unmarshal(labels, &rulesByFile))
	for name, expected := range rulesByFile {
		t.Run(name, func(t *testing.T) {
			e := newTestEngine(t, engine.Config{})
			replaytest.ReplayFile(t, filepath.Join(directory, name), e)
			actual := []string{}
			for _, f := range e.Findings {
				actual = append(actual, f.Rule)
			}
			slices.Sort(actual)
			testenv.AssertEqual(t, expected, slices.Compact(actual))
		})
	}
}

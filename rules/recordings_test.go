package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// rulesByLabel lists the rules that may report each model-labelled fault of the reference recordings.
var rulesByLabel = map[string][]string{
	"busy-session-accepted":         {"session-busy"},
	"default-harness-not-reported":  {"task-harness-reported"},
	"delete-body-null":              {"task-response-shape"},
	"deleted-session-readable":      {"session-deleted"},
	"envelope-missing":              {"error-envelope"},
	"error-code-unprefixed":         {"error-vendor-prefix", "error-not-found"},
	"error-type-mismatch":           {"error-type-status"},
	"error-type-missing":            {"task-response-shape"},
	"harness-mismatch-accepted":     {"session-harness-mismatch"},
	"invalid-input-wrong-status":    {"error-code-status"},
	"max-step-ignored":              {"task-budget"},
	"next-cursor-missing-last-page": {"session-pagination"},
	"preview-wrong-status":          {"artifact-preview"},
	"response-fields-missing":       {"task-response-shape"},
	"session-created-at-string":     {"session-shape"},
	"session-id-missing":            {"session-shape"},
	"status-not-in-enum":            {"task-response-shape"},
	"stream-buffered":               {"stream-buffered"},
	"stream-delayed":                {"stream-buffered"},
	"stream-no-terminal":            {"stream-terminal"},
	"terminal-output-missing":       {"task-output-retained"},
	"upload-refused":                {"discovery-unserved", "error-envelope"},
	"version-header-missing":        {"version-header"},
	"wrong-error-code":              {"error-code-status", "error-not-found", "error-vendor-prefix"},
}

// unreportedLabels maps a file and a label that must not be reported to the reason.
var unreportedLabels = map[string]string{
	"gateway-pi-routing.jsonl unknown-harness-accepted":  "only the client knows that the id does not exist",
	"gateway-pi-routing.jsonl unknown-previous-accepted": "only the client knows that the id does not exist",
	"gateway-pi-artifacts.jsonl error-type-mismatch":     "the protocol assigns no type to 415",
	"nginx-upstream-down.jsonl version-header-missing":   "a gateway's error page is one finding, under error-envelope",
}

var (
	labelledFile = regexp.MustCompile("(?m)^\\| `([^`]+\\.jsonl)` \\|[^|]*\\|([^|]*)\\|")
	labelledSpan = regexp.MustCompile("`([a-z-]+)`|(\\d+)(?:-(\\d+))?")
)

func TestReferenceRecordings(t *testing.T) {
	dir := testenv.GetSharedPath(t, "recordings")
	readme, err := os.ReadFile(filepath.Join(dir, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := labelledFile.FindAllStringSubmatch(string(readme), -1)
	if files, _ := filepath.Glob(filepath.Join(dir, "*.jsonl")); len(rows) == 0 || len(rows) != len(files) {
		t.Fatalf("%d files are labelled, of %d", len(rows), len(files))
	}
	for _, row := range rows {
		file, labels := row[1], parseLabels(row[2])
		t.Run(file, func(t *testing.T) {
			var actual traffictest.Sink
			replaytest.ReplayFile(t, filepath.Join(dir, file), rules.NewEngine(engine.Config{}, &actual))
			for label, lines := range labels {
				for _, line := range lines {
					reported := slices.ContainsFunc(actual.Findings, func(f *finding.Finding) bool {
						return getLineNumber(f) == line && slices.Contains(rulesByLabel[label], f.Rule)
					})
					if reason, exempt := unreportedLabels[file+" "+label]; reported == exempt {
						t.Errorf("line %d, %s: reported = %v %s", line, label, reported, reason)
					}
				}
			}
			for _, f := range actual.Findings {
				if f.Severity == finding.Violation && !hasMatchingLabel(labels, f) {
					t.Errorf("line %d has no label for %s: %s", getLineNumber(f), f.Rule, f.Summary)
				}
			}
		})
	}
}

// parseLabels returns the line numbers by label in a cell such as "`envelope-missing` 6, 35-36;
// `status-not-in-enum` 24".
func parseLabels(cell string) map[string][]int {
	lines, label := map[string][]int{}, ""
	for _, m := range labelledSpan.FindAllStringSubmatch(cell, -1) {
		if m[1] != "" {
			label = m[1]
			continue
		}
		from, _ := strconv.Atoi(m[2])
		to, _ := strconv.Atoi(m[3])
		for line := from; line <= max(from, to); line++ {
			lines[label] = append(lines[label], line)
		}
	}
	return lines
}

func getLineNumber(f *finding.Finding) (line int) {
	id := f.Evidence.Exchange
	_, _ = fmt.Sscan(id[strings.LastIndexByte(id, ':')+1:], &line)
	return line
}

func hasMatchingLabel(labels map[string][]int, f *finding.Finding) bool {
	for label, lines := range labels {
		if slices.Contains(lines, getLineNumber(f)) && slices.Contains(rulesByLabel[label], f.Rule) {
			return true
		}
	}
	return false
}

package reportfile

import (
	"fmt"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

func newScenarioCase(s report.ScenarioResult) junitCase {
	c := junitCase{Name: s.Name, Class: "uhp.chaos", Time: float64(s.DurationMS) / 1000}
	switch s.Outcome {
	case report.Fail:
		c.Failure = &junitResult{s.Summary, s.FormatPlainText()}
	case report.Skip:
		c.Skipped = &junitResult{Message: "not verified: " + s.Summary}
	}
	return c
}

func formatMarkdownScenarios(r *report.Report) string {
	if len(r.Scenarios) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("| Scenario | Outcome | Result |\n|---|---|---|\n")
	for _, s := range r.Scenarios {
		outcome := string(s.Outcome)
		if s.Outcome == report.Fail {
			outcome = "**fail**"
		}
		fmt.Fprintf(&b, "| %s | %s | %s |\n", s.Name, outcome, strings.ReplaceAll(formatCodeSpan(s.Summary), "|", `\|`))
	}
	b.WriteString("\n")
	for _, s := range r.FilterScenarios(report.Fail) {
		fmt.Fprintf(&b, "### %s\n\n%s\n", s.Name, formatCodeBlock(s.FormatPlainText()))
	}
	return b.String()
}

// convertScenarios returns a SARIF rule and a result for each failed scenario.
func (s SARIF) convertScenarios(r *report.Report) (descriptors, results []object) {
	for _, scenario := range r.FilterScenarios(report.Fail) {
		id := "chaos-" + scenario.Name
		descriptors = append(descriptors, object{
			"id":                   id,
			"shortDescription":     object{"text": "The client passes the scenario " + scenario.Name},
			"fullDescription":      object{"text": scenario.Description},
			"help":                 object{"text": scenario.Fix, "markdown": scenario.Fix},
			"defaultConfiguration": object{"level": "error"},
			"properties":           object{"tags": []string{"uhp", "chaos"}, "problem.severity": "error"},
		})
		results = append(results, object{
			"ruleId":              id,
			"level":               "error",
			"message":             newSARIFMessage(strings.TrimSpace(scenario.FormatPlainText())),
			"locations":           []object{{"physicalLocation": s.newPhysicalLocation()}},
			"partialFingerprints": newFingerprints(id, scenario.Cause),
			"properties":          object{"blame": "client", "cause": scenario.Cause},
		})
	}
	return descriptors, results
}

package reportfile

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
)

type object = map[string]any

// SARIF reads square brackets as a link and braces as a placeholder.
var sarifEscaper = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `\`, `\\`, `{`, `{{`, `}`, `}}`)

func newSARIFMessage(text string) object { return object{"text": sarifEscaper.Replace(text)} }

// maxDescriptionLength is the limit of code scanning for the description of a rule, in characters.
const maxDescriptionLength = 1024

// SARIF has the inputs of the SARIF format that a report lacks.
type SARIF struct {
	Rules    finding.Catalog
	Location SARIFLocation
}

// WriteReport is the Format for SARIF 2.1.0. Code scanning opens an alert for every result and ignores suppressions,
// so only findings that are not exempt become results. All else becomes a notification.
func (s SARIF) WriteReport(w io.Writer, r *report.Report) error {
	var notifications []object
	descriptors, results := s.convertScenarios(r)
	addNotification := func(level, text string) {
		notifications = append(notifications, object{"level": level, "message": newSARIFMessage(text)})
	}
	for _, rule := range s.Rules {
		descriptors = append(descriptors, newSARIFDescriptor(rule))
	}
	for _, note := range r.ListNotes() {
		addNotification("warning", note)
	}
	for _, f := range r.Findings {
		if reason := f.GetExemptionReason(); reason != "" {
			addNotification("note", fmt.Sprintf("%s on %s (%s): %s", f.Rule, f.Route, reason, f.Summary))
		} else {
			results = append(results, s.newResult(&f))
		}
	}
	for _, gap := range r.GroupUnverifiedRules() {
		addNotification("note", fmt.Sprintf("not verified (%s): %s", gap.Reason, strings.Join(gap.Rules, ", ")))
	}
	for _, scenario := range r.FilterScenarios(report.Skip) {
		addNotification("note", fmt.Sprintf("not verified (%s): %s", scenario.Name, scenario.Summary))
	}
	return outfile.EncodeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{"name": "uhp-probe", "version": r.SuiteVersion, "rules": descriptors}},
			"invocations": []object{{
				"executionSuccessful": !r.IsRejectedAsIncomplete(), "endTimeUtc": r.GeneratedAt, "toolExecutionNotifications": notifications,
			}},
			"columnKind": "utf16CodeUnits",
			"results":    results,
			"properties": object{"target": r.Target, "verdict": r.Verdict, "failed": r.Failed},
		}},
	})
}

func newSARIFDescriptor(rule *finding.RuleInfo) object {
	level := "error"
	if rule.Level == finding.Should {
		level = "warning"
	}
	description := []rune(cmp.Or(rule.Explanation, rule.Title))
	if len(description) > maxDescriptionLength {
		description = append(description[:maxDescriptionLength-1], '…')
	}
	// The texts of a rule are Markdown, and are also readable as plain text.
	var help strings.Builder
	fmt.Fprintf(&help, "%s\n\nFix: %s\n\nRequirement: %s, %s.\n\nCauses:\n\n", rule.Explanation, rule.Fix, rule.Level, rule.Spec)
	for _, cause := range slices.Sorted(maps.Keys(rule.Causes)) {
		fmt.Fprintf(&help, "- `%s`: %s\n", cause, rule.Causes[cause])
	}
	return object{
		"id":                   rule.ID,
		"shortDescription":     object{"text": rule.Title},
		"fullDescription":      object{"text": string(description)},
		"help":                 object{"text": help.String(), "markdown": "## " + rule.Title + "\n\n" + help.String()},
		"defaultConfiguration": object{"level": level},
		"properties":           object{"tags": []string{"uhp", finding.GetFamily(rule.ID)}, "problem.severity": level},
	}
}

func (s SARIF) newResult(f *report.Aggregate) object {
	level := "warning"
	if f.Severity == finding.Violation {
		level = "error"
	}
	return object{
		"ruleId":          f.Rule,
		"level":           level,
		"message":         newSARIFMessage(strings.TrimSpace(f.FormatPlainText())),
		"occurrenceCount": f.Count,
		"locations": []object{{
			"physicalLocation": s.newPhysicalLocation(),
			"logicalLocations": []object{{"name": f.Route, "kind": "resource"}},
		}},
		"partialFingerprints": newFingerprints(f.Rule, f.Route, f.Cause, f.Path),
		"properties":          object{"blame": f.Blame, "cause": f.Cause, "spec": f.Spec},
	}
}

func (s SARIF) newPhysicalLocation() object {
	return object{
		"artifactLocation": object{"uri": s.Location.URI},
		"region":           object{"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": s.Location.LineLength + 1},
	}
}

// newFingerprints identifies a result by keyParts. All results are on one line, so a hash of that line would not
// distinguish them, and would change with the file.
func newFingerprints(keyParts ...string) object {
	return object{"primaryLocationLineHash": fmt.Sprintf("%016x:1", xxhash.Sum64String(strings.Join(keyParts, "\n")))}
}

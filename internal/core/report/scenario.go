package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// ScenarioResult is the result of one run of a client under one injected fault.
type ScenarioResult struct {
	Name string `json:"name"`
	// Fault is the name of the fault, and Inject its whole specification.
	Fault  string `json:"fault"`
	Inject string `json:"inject"`
	// IsValid is set if the fault leaves the traffic valid.
	IsValid     bool    `json:"valid"`
	Description string  `json:"description"`
	Outcome     Outcome `json:"outcome"`
	// Cause is a stable identifier of the reason for Outcome.
	Cause string `json:"cause"`
	// Summary says what the client did. It quotes none of its output.
	Summary   string `json:"summary"`
	Fix       string `json:"fix,omitempty"`
	Reproduce string `json:"reproduce,omitempty"`
	// Rules lists the client rules that failed.
	Rules []string `json:"rules,omitempty"`
	// ExitStatus is nil if the command did not exit by itself.
	ExitStatus *int  `json:"exit_status,omitzero"`
	DurationMS int64 `json:"duration_ms"`
}

// Control describes the runs without a fault, with which each scenario is compared.
type Control struct {
	IsStdoutCompared bool     `json:"stdout_compared"`
	Notes            []string `json:"notes"`
}

// SetScenarios turns the report of a control run into the report of chaos, which judges only the client.
func (r *Report) SetScenarios(control Control, scenarios []ScenarioResult) {
	r.Control, r.Scenarios = &control, scenarios
	var otherRules []string
	r.Findings = slices.DeleteFunc(r.Findings, func(f Aggregate) bool {
		if f.Blame != finding.Client && f.GetExemptionReason() == "" {
			otherRules = append(otherRules, f.Rule)
		}
		return f.Blame != finding.Client
	})
	if slices.Sort(otherRules); len(otherRules) > 0 {
		control.Notes = append(control.Notes,
			"the control has findings that are not the client's, which exec shows: "+strings.Join(slices.Compact(otherRules), ", "))
	}
	r.Rules = slices.DeleteFunc(r.Rules, func(rule RuleResult) bool {
		return !slices.ContainsFunc(r.Findings, func(f Aggregate) bool { return f.Rule == rule.ID })
	})
	// A scenario can use a suppression that the control does not.
	r.SkippedNotVerified, r.Suppressions, r.Unsupported = nil, nil, nil
	r.updateVerdict()
}

// FilterScenarios returns the scenarios that have the outcome.
func (r *Report) FilterScenarios(outcome Outcome) []ScenarioResult {
	return slices.DeleteFunc(slices.Clone(r.Scenarios), func(s ScenarioResult) bool { return s.Outcome != outcome })
}

// CauseInterrupted is the Cause of a scenario that an interrupt has ended or prevented.
const CauseInterrupted = "interrupted"

func (r *Report) listScenarioIncompleteCauses() []IncompleteCause {
	switch {
	case len(r.Scenarios) == 0:
		return []IncompleteCause{{"control-failed", "no scenario ran, because the control run did not succeed"}}
	case slices.ContainsFunc(r.Scenarios, func(s ScenarioResult) bool { return s.Cause == CauseInterrupted }):
		return []IncompleteCause{{CauseInterrupted, "the run was interrupted before its last scenario ended"}}
	case len(r.FilterScenarios(Skip)) == len(r.Scenarios):
		return []IncompleteCause{{"no-scenario-verified", "every scenario was skipped"}}
	}
	return nil
}

func (r *Report) formatScenarioTotals() string {
	return fmt.Sprintf("Scenarios: %d passed, %d failed, %d skipped",
		len(r.FilterScenarios(Pass)), len(r.FilterScenarios(Fail)), len(r.FilterScenarios(Skip)))
}

// ListDetails returns the non-empty fields that follow the summary in every human-readable format.
func (s *ScenarioResult) ListDetails() []Detail {
	return slices.DeleteFunc([]Detail{
		{Label: "fault", Text: s.Description},
		{Label: "rules", Text: strings.Join(s.Rules, ", ")},
		{Label: "fix", Text: s.Fix},
		{Label: "reproduce", Text: s.Reproduce, IsVerbatim: true},
	}, func(d Detail) bool { return d.Text == "" })
}

// FormatPlainText returns the summary and the details as unformatted text.
func (s *ScenarioResult) FormatPlainText() string {
	return s.Summary + "\n" + formatDetails(s.ListDetails())
}

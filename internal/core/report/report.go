// Package report aggregates the findings and rule counts of a run into the Report that every report format
// renders.
package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
)

// Report is the result of a run, including the rules that it did not verify.
type Report struct {
	Format          int       `json:"format"`
	SuiteVersion    string    `json:"suite_version"`
	GeneratedAt     time.Time `json:"generated_at"`
	Target          string    `json:"target"`
	FailOn          FailOn    `json:"fail_on"`
	AllowIncomplete bool      `json:"allow_incomplete"`
	Verdict         Verdict   `json:"verdict"`
	// Failed is set when a finding or a contradicted unsupported capability reaches FailOn.
	Failed             bool                           `json:"failed"`
	IncompleteCauses   []IncompleteCause              `json:"incomplete_causes"`
	Exchanges          ExchangeCounts                 `json:"exchanges"`
	Coverage           Coverage                       `json:"coverage"`
	Findings           []Aggregate                    `json:"findings"`
	Rules              []RuleResult                   `json:"rules"`
	SkippedNotVerified []string                       `json:"skipped_not_verified"`
	Suppressions       []policy.SuppressionUsage      `json:"suppressions"`
	Unsupported        []policy.UnsupportedCapability `json:"unsupported"`
	Losses             map[string]int64               `json:"losses"`
	// Injections has the first MaxInjections faults that uhp-probe injected, and InjectionCounts the totals by specification.
	Injections      []Injection      `json:"injections,omitempty"`
	InjectionCounts map[string]int64 `json:"injection_counts,omitempty"`
	// Control and Scenarios are set only by chaos.
	Control   *Control         `json:"control,omitzero"`
	Scenarios []ScenarioResult `json:"scenarios,omitempty"`
	// Replicas lists the replicas that a merged report covers.
	Replicas []string `json:"replicas,omitempty"`
}

// RuleResult is the result of one rule, with its counts.
type RuleResult struct {
	ID      string  `json:"id"`
	Title   string  `json:"title"`
	Outcome Outcome `json:"outcome"`
	// Observed counts the exchanges in which the rule passed or failed.
	Observed   int64 `json:"observed"`
	Failed     int64 `json:"failed,omitzero"`
	Unverified int64 `json:"unverified,omitzero"`
	Errors     int64 `json:"errors,omitzero"`
	// Reason explains a skip or an error, or else the unverified exchanges.
	Reason string `json:"reason,omitempty"`
}

// Outcome is the result of one rule over the whole run.
type Outcome string

// The outcomes. Error means that the rule panicked.
const (
	Pass  Outcome = "pass"
	Fail  Outcome = "fail"
	Skip  Outcome = "skip"
	Error Outcome = "error"
)

// NeverExercised is the Reason of a rule that applied to no exchange.
const NeverExercised = "never exercised"

// FailOn is the lowest severity that fails a run.
type FailOn string

// The thresholds.
const (
	OnViolation FailOn = "violation"
	OnWarning   FailOn = "warning"
	Never       FailOn = "never"
)

// RunInfo is the input of a report that the Collector does not have.
type RunInfo struct {
	Version string
	// Target names the evaluated server or files. It contains no credentials.
	Target          string
	FailOn          FailOn
	AllowIncomplete bool
	Rules           finding.Catalog
	RuleCounts      []finding.RuleCounts
	Policy          policy.Status
	Losses          map[string]int64
	// FaultSpecifications lists the configured faults, including those that were never injected.
	FaultSpecifications []string
}

// BuildReport returns a snapshot of the results of run.
func (c *Collector) BuildReport(run RunInfo) *Report {
	r := &Report{
		Format:          1,
		SuiteVersion:    run.Version,
		GeneratedAt:     time.Now().UTC().Truncate(time.Second),
		Target:          run.Target,
		FailOn:          run.FailOn,
		AllowIncomplete: run.AllowIncomplete,
		Exchanges:       c.GetExchangeCounts(),
		Coverage:        c.coverage.getCoverage(),
		Findings:        c.ListAggregates(),
		Suppressions:    run.Policy.Suppressions,
		Unsupported:     run.Policy.Unsupported,
		Losses:          run.Losses,
	}
	r.Injections, r.InjectionCounts = c.injections.takeSnapshot(run.FaultSpecifications)
	findingCounts := countFailedExchanges(r.Findings)
	ruleCounts := map[string]finding.RuleCounts{}
	for _, t := range run.RuleCounts {
		ruleCounts[t.Rule] = t
	}
	for _, rule := range run.Rules {
		result := newRuleResult(rule, ruleCounts[rule.ID], findingCounts[rule.ID], run.Policy.SkipReasons[rule.ID])
		r.Rules = append(r.Rules, result)
		if result.Outcome == Skip {
			r.SkippedNotVerified = append(r.SkippedNotVerified, rule.ID)
		}
	}
	r.updateVerdict()
	return r
}

// countFailedExchanges estimates the failed exchanges of each rule. Findings that differ only in their path usually
// come from the same exchanges.
func countFailedExchanges(findings []Aggregate) map[string]int64 {
	byCause, byRule := map[finding.Key]int64{}, map[string]int64{}
	for _, f := range findings {
		key := f.GetKey().WithAnyPath()
		byCause[key] = max(byCause[key], f.Count)
	}
	for key, count := range byCause {
		byRule[key.Rule] += count
	}
	return byRule
}

func newRuleResult(rule *finding.RuleInfo, counts finding.RuleCounts, findingCount int64, skipReason string) RuleResult {
	// A rule that a reload disabled still fails for its earlier findings.
	if skipReason != "" && findingCount == 0 {
		return RuleResult{ID: rule.ID, Title: rule.Title, Outcome: Skip, Reason: skipReason}
	}
	failed := max(counts.Failed, findingCount)
	result := RuleResult{
		ID: rule.ID, Title: rule.Title, Observed: counts.Passed + failed,
		Failed: failed, Unverified: counts.Unverified, Errors: counts.Errors, Reason: counts.Reason,
	}
	switch {
	case failed > 0:
		result.Outcome = Fail
	case counts.Errors > 0:
		result.Outcome, result.Reason = Error, "the rule crashed, which is a bug in uhp-probe"
	case counts.Passed > 0:
		result.Outcome = Pass
	case counts.Unverified > 0:
		result.Outcome, result.Reason = Skip, cmp.Or(counts.Reason, "the evidence did not decide")
	case rule.Probe != "":
		result.Outcome, result.Reason = Skip, NeverExercised+", as only "+rule.Probe+" can"
	default:
		result.Outcome, result.Reason = Skip, NeverExercised
	}
	return result
}

// ReachesThreshold reports whether f reaches the FailOn threshold and is not exempt.
func (r *Report) ReachesThreshold(f *Aggregate) bool {
	return f.GetExemptionReason() == "" && r.FailOn != Never && (f.Severity == finding.Violation || r.FailOn == OnWarning)
}

// GetExitStatus returns 1 if the run failed, and otherwise 0.
func (r *Report) GetExitStatus() int {
	if r.Failed {
		return 1
	}
	return 0
}

// ListContradictions returns the unsupported capabilities that discovery declared true.
func (r *Report) ListContradictions() []policy.UnsupportedCapability {
	return slices.DeleteFunc(slices.Clone(r.Unsupported), func(c policy.UnsupportedCapability) bool { return c.Discovery != policy.Contradicted })
}

// FilterRules returns the rules that have the outcome.
func (r *Report) FilterRules(outcome Outcome) []RuleResult {
	return slices.DeleteFunc(slices.Clone(r.Rules), func(rule RuleResult) bool { return rule.Outcome != outcome })
}

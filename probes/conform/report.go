package conform

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/platform/version"
	"github.com/uhp-probe/uhp-probe/rules"
)

const disclaimer = "Made by uhp-probe. Only the official uhp-conformance suite supports an official claim."

// Report has the fields of the official suite's report, followed by those of uhp-probe.
type Report struct {
	Protocol             string            `json:"protocol"`
	ProtocolVersion      string            `json:"protocol_version"`
	SuiteProtocolVersion string            `json:"suite_protocol_version"`
	SuiteVersion         string            `json:"suite_version"`
	GeneratedAt          time.Time         `json:"generated_at"`
	Target               string            `json:"target"`
	TargetLabel          string            `json:"target_label"`
	Implementation       map[string]string `json:"implementation"`
	RequestedClass       Class             `json:"requested_class"`
	Conformant           bool              `json:"conformant"`
	ConformantWithSkips  bool              `json:"conformant_with_skips"`
	SkippedNotVerified   []string          `json:"skipped_not_verified"`
	Coverage             Coverage          `json:"coverage"`
	HighestClassPassed   Class             `json:"highest_class_passed"`
	Summary              Summary           `json:"summary"`
	Checks               []Result          `json:"checks"`

	Generator Generator `json:"generator"`
	// PaidTasks is the task count that was printed at the start of the run, plus the tasks of repeated checks.
	PaidTasks   int                            `json:"paid_tasks"`
	Interrupted bool                           `json:"interrupted"`
	Extras      []Result                       `json:"extras"`
	Findings    []report.Aggregate             `json:"findings"`
	Rules       []report.RuleResult            `json:"rules"`
	Unsupported []policy.UnsupportedCapability `json:"unsupported"`
	Losses      map[string]int64               `json:"losses"`
	LeftBehind  []Leftover                     `json:"left_behind"`
}

// Coverage compares the checks that ran with those that the class requires.
type Coverage struct {
	Complete bool     `json:"complete"`
	Required int      `json:"required"`
	Reported int      `json:"reported"`
	NotRun   []string `json:"not_run"`
	// DuplicateOrUnknown is always empty. The official report format requires it.
	DuplicateOrUnknown []string `json:"duplicate_or_unknown"`
}

// Summary counts the official checks by outcome.
type Summary struct {
	Pass  int `json:"pass"`
	Fail  int `json:"fail"`
	Skip  int `json:"skip"`
	Error int `json:"error"`
	Total int `json:"total"`
}

// Generator identifies uhp-probe, so that the report is not mistaken for an official one.
type Generator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Note    string `json:"note"`
}

func (r *runner) buildReport(p *plan, results []Result, leftovers []Leftover) *Report {
	ruleCounts := r.findings.flushFindings(r.engine.GetRuleCounts())
	passive := r.collector.BuildReport(report.RunInfo{
		Rules: rules.Catalog, RuleCounts: ruleCounts, Policy: r.policy.GetStatus(), Losses: r.losses.GetCounts(),
	})
	discovery := r.discovery.ParseJSON()
	served := cmp.Or(discovery.Get("default_version").GetText(), getFirstElement(discovery.Get("versions")).GetText(), "unknown")
	out := &Report{
		Protocol: "uhp", ProtocolVersion: r.secrets.cleanText(served),
		SuiteProtocolVersion: r.revision.protocolVersion, SuiteVersion: r.revision.suiteVersion,
		GeneratedAt: passive.GeneratedAt, Target: r.formatTarget(), TargetLabel: r.opts.Label,
		Implementation: map[string]string{}, RequestedClass: r.opts.Class,
		Generator: Generator{"uhp-probe", version.Get(), disclaimer},
		PaidTasks: p.taskCount, Interrupted: len(results) < p.checkCount, LeftBehind: leftovers,
		Findings: passive.Findings, Rules: passive.Rules, Unsupported: passive.Unsupported, Losses: passive.Losses,
	}
	for member := range discovery.Get("implementation").All() {
		if name, value := string(member.GetName()), member.GetText(); name != "" && value != "" {
			out.Implementation[r.secrets.cleanText(name)] = r.secrets.cleanText(value)
		}
	}
	for _, result := range results {
		if result.Rule == "" {
			out.Checks = append(out.Checks, result)
		} else {
			out.Extras = append(out.Extras, result)
		}
	}
	// The rules redact only the credentials of the exchange that they evaluate.
	for i := range out.Findings {
		f := &out.Findings[i]
		r.secrets.cleanTexts(&f.Summary)
		for j := range f.Evidence {
			e := &f.Evidence[j]
			r.secrets.cleanTexts(&e.Request, &e.ResponseID, &e.Path, &e.Expected, &e.Actual, &e.Reproduce)
		}
	}
	out.computeConformance(r.revision)
	return out
}

func (r *runner) formatTarget() string {
	return r.secrets.cleanText(sanitize.RedactURL(r.baseURL.String()))
}

// computeConformance sorts Checks and derives the summary fields from them. A check that was skipped or not run
// has not passed.
func (r *Report) computeConformance(rev revision) {
	slices.SortStableFunc(r.Checks, func(a, b Result) int {
		return cmp.Or(slices.Index(classes, a.Class)-slices.Index(classes, b.Class), compareBySeries(a, b))
	})
	outcomes, counts := map[string]report.Outcome{}, map[report.Outcome]int{}
	for _, c := range r.Checks {
		outcomes[c.ID] = c.Outcome
		counts[c.Outcome]++
		if c.Outcome == report.Skip {
			r.SkippedNotVerified = append(r.SkippedNotVerified, c.ID)
		}
	}
	r.Summary = Summary{Pass: counts[report.Pass], Fail: counts[report.Fail], Skip: counts[report.Skip], Error: counts[report.Error], Total: len(r.Checks)}

	required := rev.listRequiredIDs(r.RequestedClass)
	notRun := slices.DeleteFunc(slices.Clone(required), func(id string) bool { return outcomes[id] != unfinished })
	r.Coverage = Coverage{Complete: len(notRun) == 0, Required: len(required), Reported: len(r.Checks), NotRun: notRun}
	r.ConformantWithSkips = r.Coverage.Complete && !r.hasFailedChecks()
	r.Conformant = r.ConformantWithSkips && r.Summary.Skip == 0
	for _, class := range classes {
		if slices.ContainsFunc(rev.listRequiredIDs(class), func(id string) bool { return outcomes[id] != report.Pass }) {
			break
		}
		r.HighestClassPassed = class
	}
}

// compareBySeries orders the checks of a class as the official suite does.
func compareBySeries(a, b Result) int {
	const series = "DVAEHTSCXFR"
	return cmp.Or(strings.IndexByte(series, a.ID[0])-strings.IndexByte(series, b.ID[0]), strings.Compare(a.ID, b.ID))
}

func (r *Report) hasFailedChecks() bool { return r.Summary.Fail+r.Summary.Error > 0 }

// listOtherFailures returns the reasons, other than failed checks, that the run fails.
func (r *Report) listOtherFailures(strict bool) (failures []string) {
	for _, claim := range r.Unsupported {
		if claim.Discovery == policy.Contradicted {
			failures = append(failures, claim.FormatContradiction())
		}
	}
	if n := r.countViolations(); strict && n > 0 {
		failures = append(failures, "--strict fails the run on "+english.Plural(n, "violation", ""))
	}
	return failures
}

func (r *Report) countViolations() (n int) {
	for _, f := range r.Findings {
		if f.Severity == finding.Violation {
			n++
		}
	}
	return n
}

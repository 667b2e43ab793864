package conform

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/output/console"
)

var outcomeStyles = map[report.Outcome]console.Style{report.Pass: console.Green, report.Fail: console.Red, report.Skip: console.Yellow, report.Error: console.Red}

// A reportPrinter writes a Report as text.
type reportPrinter struct {
	out io.Writer
	// findingsOut is the writer for console.PrintFinding, which enables color by the writer's type.
	findingsOut io.Writer
	console.Colorizer
}

func newReportPrinter(w io.Writer, plain bool) reportPrinter {
	out, colorizer := console.NewColorizer(w)
	if plain || !colorizer.HasColor {
		return reportPrinter{out: w, findingsOut: struct{ io.Writer }{w}}
	}
	return reportPrinter{out: out, findingsOut: w, Colorizer: colorizer}
}

func (p reportPrinter) printLine(format string, args ...any) {
	fmt.Fprintf(p.out, format+"\n", args...)
}

func (p reportPrinter) printHeading(text string) {
	p.printLine("\n%s", p.ApplyStyle(console.Bold, text))
}

func (p reportPrinter) printReport(r *Report, strict bool) {
	p.printHeading("UHP conformance of " + strings.TrimSpace(r.Target+" "+r.TargetLabel))
	p.printLine("protocol %s · class %s · checks of suite revision %s", r.ProtocolVersion, r.RequestedClass, r.SuiteVersion)
	for i, c := range r.Checks {
		if i == 0 || c.Class != r.Checks[i-1].Class {
			p.printHeading(strings.ToUpper(string(c.Class)))
		}
		p.printResult(c)
	}
	if len(r.Extras) > 0 {
		p.printHeading("EXTRAS, outside the verdict")
	}
	for _, c := range r.Extras {
		p.printResult(c)
	}
	if len(r.Findings) > 0 {
		p.printHeading("FINDINGS of the passive rules, outside the verdict")
		p.printLine("")
	}
	for _, f := range r.Findings {
		_ = console.PrintFinding(p.findingsOut, &finding.Finding{ // a write error does not change the result
			Rule: f.Rule, Severity: f.Severity, Blame: f.Blame, Cause: f.Cause, Route: f.Route,
			Summary: f.Summary, Fix: f.Fix, Spec: f.Spec, Evidence: f.Evidence[0],
		})
	}
	if len(r.LeftBehind) > 0 {
		p.printHeading("LEFT ON THE SERVER")
	}
	for _, leftovers := range r.LeftBehind {
		p.printLine("  %s: %s", strings.TrimSpace(leftovers.Kind+" "+leftovers.ID), leftovers.Reason)
	}
	p.printSummary(r, strict)
}

func (p reportPrinter) printResult(c Result) {
	title := fmt.Sprintf("  %s %-5s  %s", p.ApplyStyle(outcomeStyles[c.Outcome], fmt.Sprintf("%-5s", strings.ToUpper(string(c.Outcome)))), c.ID, c.Title)
	const indent = "               "
	switch {
	case c.Detail == "":
		p.printLine("%s", title)
	case c.Outcome == report.Pass:
		p.printLine("%s  %s", title, p.ApplyStyle(console.Dim, "("+c.Detail+")"))
	case c.Outcome == report.Skip:
		p.printLine("%s\n%s%s", title, indent, c.Detail)
	default:
		p.printLine("%s\n%s%s\n%[2]s%[4]s", title, indent, c.Detail, p.ApplyStyle(console.Dim, "spec: "+c.Spec))
	}
}

func (p reportPrinter) printSummary(r *Report, strict bool) {
	s := r.Summary
	p.printHeading("SUMMARY")
	p.printLine("  %d/%d passed · %d failed · %d skipped · %d errored", s.Pass, s.Total, s.Fail, s.Skip, s.Error)
	violations := r.countViolations()
	p.printLine("  Findings: %s · %s", english.Plural(violations, "violation", ""), english.Plural(len(r.Findings)-violations, "warning", ""))
	p.printLine("  Highest class passed: %s", cmp.Or(r.HighestClassPassed, "none"))
	class := " at class " + string(r.RequestedClass)
	switch {
	case r.hasFailedChecks():
		p.printLine("  %s", p.ApplyStyle(console.Red, "NOT CONFORMANT"+class))
	case !r.Coverage.Complete:
		p.printLine("  %s: %d of its %d checks were not run", p.ApplyStyle(console.Yellow, "NO VERDICT"+class), len(r.Coverage.NotRun), r.Coverage.Required)
	case !r.Conformant:
		p.printLine("  %s: %s not verified", p.ApplyStyle(console.Yellow, "CONFORMANT WITH SKIPS"+class), strings.Join(r.SkippedNotVerified, ", "))
	default:
		p.printLine("  %s", p.ApplyStyle(console.Green, "CONFORMANT"+class))
	}
	for _, failure := range r.listOtherFailures(strict) {
		p.printLine("  %s", p.ApplyStyle(console.Red, failure))
	}
	p.printLine("  %s", p.ApplyStyle(console.Dim, disclaimer))
}

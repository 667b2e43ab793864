package console

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

const (
	passSymbol  = "✓"
	knownSymbol = "○"
	// labelWidth fits the longest label of a finding's details.
	labelWidth = len("reproduce") + 1
)

func getSeverityStyle(s finding.Severity) (string, Style) {
	if s == finding.Violation {
		return "✗", Red
	}
	return "▲", Yellow
}

// PrintFinding writes f in full, as a Console does, or its retraction, followed by a blank line.
func PrintFinding(w io.Writer, f *finding.Finding) error {
	w, l := detectLayout(w)
	if f.IsRetracted {
		text := fmt.Sprintf("%s retracted  %s  %s · %s: a later finding replaces it", knownSymbol, f.Rule, f.Route, f.Evidence.Exchange)
		_, err := io.WriteString(w, l.applyStyle(Dim, text)+"\n\n")
		return err
	}
	_, err := w.Write(append(l.appendFindingBlock(nil, f), '\n'))
	return err
}

// appendHeadline appends the severity, rule and route of f, followed by suffix. If they exceed the width, the
// route and suffix go on a second line that starts with margin.
func (l layout) appendHeadline(b []byte, f *report.Aggregate, margin, suffix string) []byte {
	symbol, color := getSeverityStyle(f.Severity)
	if f.GetExemptionReason() != "" {
		symbol, color = knownSymbol, Dim
	}
	severity, gap := symbol+" "+string(f.Severity)+"  ", "  "
	if l.width > 0 && uniseg.StringWidth(severity+f.Rule+gap+f.Route+suffix) > l.width {
		gap = "\n" + margin
	}
	return append(b, l.applyStyle(color, severity)+l.applyStyle(Bold, f.Rule)+gap+l.applyStyle(Plain, f.Route)+l.applyStyle(Dim, suffix)+"\n"...)
}

func (l layout) appendFindingBlock(b []byte, found *finding.Finding) []byte {
	f := report.NewAggregate(found)
	details := f.ListDetails()
	if found.Supersedes != "" {
		details = append(details, report.Detail{Label: "replaces", Text: "this exchange's " + found.Supersedes + " finding, which was a symptom"})
	}
	_, color := getSeverityStyle(f.Severity)
	return l.appendDetails(l.appendHeadline(b, f, l.applyStyle(color, "│")+" ", ""), color, f.Summary, details)
}

// appendDetails appends summary and details beside a vertical bar.
func (l layout) appendDetails(b []byte, color Style, summary string, details []report.Detail) []byte {
	bar := l.applyStyle(color, "│") + " "
	b = l.appendWrapped(b, bar, bar, 2, Plain, summary)
	b = append(b, l.applyStyle(color, "│")+"\n"...)
	for _, d := range details {
		label := bar + l.applyStyle(Dim, fmt.Sprintf("%-*s", labelWidth, d.Label))
		if d.IsVerbatim {
			b = append(b, label+l.applyStyle(Plain, d.Text)+"\n"...)
			continue
		}
		emphasis := Plain
		if d.Label == "fix" {
			emphasis = Cyan
		}
		b = l.appendWrapped(b, label, bar+strings.Repeat(" ", labelWidth), 2+labelWidth, emphasis, d.Text)
	}
	return b
}

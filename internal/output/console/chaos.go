package console

import (
	"fmt"
	"io"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

var outcomeStyles = map[report.Outcome]struct {
	symbol string
	color  Style
}{report.Pass: {passSymbol, Green}, report.Fail: {"✗", Red}, report.Skip: {"?", Yellow}}

// PrintScenarios writes the result of chaos: the details of each failure, then the outcome table and the verdict.
// stderrByName has the end of the command's stderr in a scenario.
func PrintScenarios(w io.Writer, r *report.Report, stderrByName map[string]string) error {
	w, l := detectLayout(w)
	b := []byte("\n")
	for _, s := range r.FilterScenarios(report.Fail) {
		details := s.ListDetails()
		if text := stderrByName[s.Name]; text != "" {
			details = append(details, report.Detail{Label: "stderr", Text: text})
		}
		b = append(b, l.applyStyle(Red, "✗ fail  ")+l.applyStyle(Bold, s.Name)+"\n"...)
		b = append(l.appendDetails(b, Red, s.Summary, details), '\n')
	}

	nameWidth := 0
	for _, s := range r.Scenarios {
		nameWidth = max(nameWidth, len(s.Name))
	}
	for _, s := range r.Scenarios {
		style, summaryStyle := outcomeStyles[s.Outcome], Plain
		if s.Outcome == report.Pass {
			summaryStyle = Dim
		}
		prefix := fmt.Sprintf("%s  %-*s  ", l.applyStyle(style.color, style.symbol+" "+string(s.Outcome)), nameWidth, s.Name)
		b = l.appendIndented(b, prefix, len("x pass")+nameWidth+4, summaryStyle, s.Summary)
	}
	for _, f := range r.Findings {
		b = l.appendHeadline(append(b, '\n'), &f, "  ", " · in the control")
		b = l.appendIndented(b, "  ", 2, Plain, strings.TrimSpace(getShortDescription(&f)+" "+f.Fix))
	}
	_, err := w.Write(l.appendVerdict(b, r))
	return err
}

package console

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

// appendSummary puts the findings and the verdict last, where they remain visible in a terminal.
func (t *textFormatter) appendSummary(b []byte, r *report.Report) []byte {
	// Rule lists are wrapped even if the output is a file, because they can be thousands of columns long.
	listLayout := layout{hasColor: t.hasColor, width: cmp.Or(t.width, maxWidth)}
	const title = "── uhp-probe summary "
	b = append(t.appendBlankLine(b), t.applyStyle(Dim, title+strings.Repeat("─", max(listLayout.width-len([]rune(title)), 0)))+"\n"...)
	traffic := r.Exchanges.String()
	if r.Target != "" {
		traffic += " · " + r.Target
	}
	b = t.appendIndented(b, "", 0, Plain, traffic)

	var passed []string
	for _, rule := range r.FilterRules(report.Pass) {
		passed = append(passed, rule.ID)
	}
	if len(passed) > 0 {
		b = fmt.Appendf(b, "\n%s\n", t.applyStyle(Green, fmt.Sprintf("%s %d passed", passSymbol, len(passed))))
		b = listLayout.appendIndented(b, "  ", 2, Dim, formatRuleList(passed, r.Rules))
	}
	if gaps := r.GroupUnverifiedRules(); len(gaps) > 0 {
		b = fmt.Appendf(b, "\n? %d not verified\n", len(r.SkippedNotVerified)+len(r.FilterRules(report.Error)))
		for _, gap := range gaps {
			b = listLayout.appendIndented(b, "  ", 4, Dim, gap.Reason+": "+formatRuleList(gap.Rules, r.Rules))
		}
	}

	if len(r.Findings) > 0 {
		b = append(b, '\n')
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		b = t.appendHeadline(b, f, "  ", fmt.Sprintf("  ×%d · %s", f.Count, f.Blame))
		// Print a description once for consecutive findings that share it.
		if i+1 == len(r.Findings) || getShortDescription(f) != getShortDescription(&r.Findings[i+1]) {
			b = t.appendIndented(b, "  ", 2, Plain, getShortDescription(f))
		}
	}
	t.endsWithBlankLine = false
	return t.appendVerdict(b, r)
}

// appendVerdict appends the notes of r and the line with its result.
func (l layout) appendVerdict(b []byte, r *report.Report) []byte {
	if notes := r.ListNotes(); len(notes) > 0 {
		b = append(b, '\n')
		for _, note := range notes {
			b = l.appendIndented(b, l.applyStyle(Yellow, "! "), 2, Plain, note)
		}
	}

	color := Yellow
	if r.Failed {
		color = Red
	} else if r.FormatResult() == report.ResultPassed {
		color = Green
	}
	return l.appendIndented(append(b, '\n'), l.applyStyle(Bold+";"+color, r.FormatResult())+"  ", len(r.FormatResult())+2, Plain, r.FormatTotals())
}

// getShortDescription returns the suppression reason of f, or else its summary. The details were logged earlier.
func getShortDescription(f *report.Aggregate) string {
	return cmp.Or(f.GetExemptionReason(), f.Summary)
}

// formatRuleList joins ids. If they include a whole family of more than two rules, it writes a pattern such as
// "cancel-*".
func formatRuleList(ids []string, rules []report.RuleResult) string {
	familySizes, listedCounts := map[string]int{}, map[string]int{}
	for _, rule := range rules {
		familySizes[finding.GetFamily(rule.ID)]++
	}
	for _, id := range ids {
		listedCounts[finding.GetFamily(id)]++
	}
	var words []string
	for _, id := range ids {
		switch family := finding.GetFamily(id); {
		case listedCounts[family] == familySizes[family] && familySizes[family] > 2:
			words = append(words, family+"-*")
			listedCounts[family] = 0
		case listedCounts[family] > 0:
			words = append(words, id)
		}
	}
	return strings.Join(words, ", ")
}

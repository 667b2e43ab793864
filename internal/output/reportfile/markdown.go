package reportfile

import (
	"fmt"
	"io"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

// writeMarkdown writes a summary for a pull request or a CI job.
func writeMarkdown(w io.Writer, r *report.Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## uhp-probe: %s\n\n%s.\n\n%s", r.FormatResult(), r.FormatTotals(), r.Exchanges)
	if r.Target != "" {
		b.WriteString(" · " + formatCodeSpan(r.Target))
	}
	b.WriteString("\n\n")

	if notes := r.ListNotes(); len(notes) > 0 {
		b.WriteString(formatCodeBlock(strings.Join(notes, "\n")+"\n") + "\n")
	}
	b.WriteString(formatMarkdownScenarios(r))
	if len(r.Findings) > 0 {
		b.WriteString("| Severity | Rule | Route | Cause | Blame | Exchanges |\n|---|---|---|---|---|--:|\n")
		for _, f := range r.Findings {
			severity := "**" + string(f.Severity) + "**"
			if f.GetExemptionReason() != "" {
				severity = "known " + string(f.Severity)
			}
			route := strings.ReplaceAll(formatCodeSpan(f.Route+" "+f.Path), "|", `\|`)
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s | %d |\n", severity, formatCodeSpan(f.Rule), route, f.Cause, f.Blame, f.Count)
		}
		b.WriteString("\n")
	}
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "### %s\n\n%s\n", formatCodeSpan(f.Rule), formatCodeBlock(f.FormatPlainText()))
	}

	if gaps := r.GroupUnverifiedRules(); len(gaps) > 0 {
		b.WriteString("<details><summary>Not verified</summary>\n\n")
		for _, gap := range gaps {
			fmt.Fprintf(&b, "- %s: %s\n", formatCodeSpan(gap.Reason), strings.Join(gap.Rules, ", "))
		}
		b.WriteString("\n</details>\n\n")
	}
	if passed := r.FilterRules(report.Pass); len(passed) > 0 {
		b.WriteString("<details><summary>Passed</summary>\n\n| Rule | Exchanges |\n|---|--:|\n")
		for _, rule := range passed {
			fmt.Fprintf(&b, "| %s | %d |\n", formatCodeSpan(rule.ID), rule.Observed)
		}
		b.WriteString("\n</details>\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// formatCodeSpan returns text as inline code. Wire text is always formatted as code: backslashes would escape
// markup, but not prevent the automatic links and mentions of a code host.
func formatCodeSpan(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	fence := extendFence(text, "`")
	return fence + " " + text + " " + fence
}

func formatCodeBlock(text string) string {
	fence := extendFence(text, "```")
	return fence + "text\n" + text + fence + "\n"
}

// extendFence doubles fence until text does not contain it.
func extendFence(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence
}

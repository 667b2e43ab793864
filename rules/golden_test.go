package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestFindingsMatchGoldenFiles(t *testing.T) {
	textByRule := map[string]string{}
	forEachFixture(t, func(t *testing.T, rule string, f *fixture.Fixture) {
		sink, _ := playFixture(f, nil)
		var rendered []string
		for _, found := range sink.Findings {
			rendered = append(rendered, renderFinding(found))
		}
		// The order of the findings in one exchange depends on the order of the rules.
		slices.Sort(rendered)
		if rendered != nil {
			_, name, _ := strings.Cut(t.Name(), "/")
			textByRule[rule] += "# " + name + "\n" + strings.Join(rendered, "") + "\n"
		}
	})
	for rule, text := range textByRule {
		testenv.AssertGolden(t, "testdata/findings/"+rule+".golden", text)
	}
}

func renderFinding(f *finding.Finding) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s %s (%s), blame %s, %s\n", f.Evidence.Exchange, f.Severity, f.Rule, f.Cause, f.Blame, f.Route)
	for _, field := range [][2]string{
		{"request", f.Evidence.Request}, {"response", f.Evidence.ResponseID}, {"summary", f.Summary},
		{"path", f.Evidence.Path}, {"expected", f.Evidence.Expected}, {"actual", f.Evidence.Actual},
		{"reproduce", f.Evidence.Reproduce}, {"replaces", f.Supersedes}, {"fix", f.Fix},
	} {
		if field[1] != "" {
			fmt.Fprintf(&text, "  %-9s %s\n", field[0], field[1])
		}
	}
	return text.String()
}

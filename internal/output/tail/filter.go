package tail

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/console"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
)

// Filter selects the findings that match all of its non-empty fields.
type Filter struct {
	// Catalog has the rules that Rules can select.
	Catalog finding.Catalog
	// Rules are ids or patterns such as "stream-*", of which one must match.
	Rules []string
	// Severity is the minimum severity.
	Severity finding.Severity
	// Route is a case-insensitive substring of the route, such as "/cancel".
	Route string
}

// validateFields rejects a filter that can match nothing, because its output would look like a run without findings.
func (filter *Filter) validateFields() error {
	if !slices.Contains([]finding.Severity{"", finding.Violation, finding.Warning}, filter.Severity) {
		return fmt.Errorf("the severity must be violation or warning, not %q", filter.Severity)
	}
	for _, pattern := range filter.Rules {
		if !slices.ContainsFunc(filter.Catalog, func(r *finding.RuleInfo) bool { return matchesRule(pattern, r.ID) }) {
			return fmt.Errorf("no rule matches %q; `uhp-probe rules` lists them", pattern)
		}
	}
	return nil
}

func (filter *Filter) matchesFinding(f *finding.Finding) bool {
	return (filter.Severity != finding.Violation || f.Severity == finding.Violation) &&
		strings.Contains(strings.ToLower(f.Route), strings.ToLower(filter.Route)) &&
		(len(filter.Rules) == 0 || slices.ContainsFunc(filter.Rules, func(pattern string) bool { return matchesRule(pattern, f.Rule) }))
}

func matchesRule(pattern, id string) bool {
	matched, _ := path.Match(pattern, id) // a malformed pattern matches nothing
	return matched
}

func printFinding(w io.Writer, f *finding.Finding, asJSON bool) error {
	if !asJSON {
		return console.PrintFinding(w, f)
	}
	line, err := json.Marshal(f, outfile.JSONOptions)
	if err == nil {
		// Use one write, so that a notice cannot be interleaved with the line.
		_, err = w.Write(append(line, '\n'))
	}
	return err
}

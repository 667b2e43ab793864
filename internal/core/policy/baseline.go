package policy

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// Baseline maps each finding of an earlier run to its severity in that run. A finding that a release without
// paths has written has the key WithAnyPath.
type Baseline map[finding.Key]finding.Severity

// ReadBaseline reads the findings of a JSON report.
func ReadBaseline(path string) (Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var report struct {
		Format   int `json:"format"`
		Findings []struct {
			Rule       string           `json:"rule"`
			Route      string           `json:"route"`
			Cause      string           `json:"cause"`
			Path       *string          `json:"path"`
			Severity   finding.Severity `json:"severity"`
			Suppressed string           `json:"suppressed"`
			Baseline   bool             `json:"baseline"`
		} `json:"findings"`
	}
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	switch err := json.UnmarshalRead(text, &report); {
	case err != nil:
		return nil, fmt.Errorf("not a JSON report of uhp-probe: %w", err)
	case report.Format == 0 || report.Findings == nil:
		return nil, errors.New(`not a JSON report of uhp-probe: it lacks "format" or "findings"`)
	case report.Format != 1:
		return nil, fmt.Errorf("the report has format %d, and this version reads format 1", report.Format)
	}

	baseline := Baseline{}
	for _, f := range report.Findings {
		// A finding that was only suppressed must fail the run again when the suppression expires.
		if f.Suppressed == "" || f.Baseline {
			key := finding.Key{Rule: f.Rule, Route: f.Route, Cause: f.Cause}.WithAnyPath()
			if f.Path != nil {
				key.Path = *f.Path
			}
			baseline[key] = f.Severity
		}
	}
	return baseline, nil
}

// lacksPaths reports whether b has a finding that matches every path.
func (b Baseline) lacksPaths() bool {
	for key := range b {
		if key == key.WithAnyPath() {
			return true
		}
	}
	return false
}

// containsFinding reports whether b has the key of f with the same or a higher severity.
func (b Baseline) containsFinding(f *finding.Finding) bool {
	baselineSeverity, ok := b[f.GetKey()]
	if !ok {
		baselineSeverity, ok = b[f.GetKey().WithAnyPath()]
	}
	return ok && (baselineSeverity == finding.Violation || f.Severity == finding.Warning)
}

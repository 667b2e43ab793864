package app

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/output/reportfile"
	"github.com/uhp-probe/uhp-probe/internal/output/webui"
	"github.com/uhp-probe/uhp-probe/rules"
)

// writeReports attempts every report file, even after one fails.
func (p *pipeline) writeReports(r *report.Report) error {
	var errs []error
	for _, path := range p.config.Reports {
		format := reportfile.GetFormat(path)
		if isHTML(path) {
			format = func(w io.Writer, r *report.Report) error {
				return webui.WriteReport(context.Background(), w, r, describeRules(), p.recent)
			}
		} else if reportfile.IsSARIF(path) {
			format = reportfile.SARIF{Rules: rules.Catalog, Location: p.findSARIFLocation(path)}.WriteReport
		}
		errs = append(errs, reportfile.WriteAs(path, r, format))
	}
	return errors.Join(errs...)
}

func (p *pipeline) findSARIFLocation(reportPath string) reportfile.SARIFLocation {
	candidates := []string{p.config.SARIFLocation}
	if p.config.SARIFLocation == "" {
		candidates = append([]string{p.config.File, getWorkflowFile()}, p.inputPaths...)
	}
	location, isFound := reportfile.FindSARIFLocation(candidates, reportPath)
	if !isFound {
		p.console.Warnf("code scanning cannot show the results of %s in a file: set --sarif-location to a file of this repository", reportPath)
	}
	return location
}

// getWorkflowFile returns the path of the running GitHub Actions workflow, or "".
func getWorkflowFile() string {
	// The reference is OWNER/REPOSITORY/PATH@REF.
	reference, _, _ := strings.Cut(os.Getenv("GITHUB_WORKFLOW_REF"), "@")
	if parts := strings.SplitN(reference, "/", 3); len(parts) == 3 {
		return filepath.Join(os.Getenv("GITHUB_WORKSPACE"), parts[2])
	}
	return ""
}

func isHTML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".html") }

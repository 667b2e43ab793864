// Package reportfile writes a report as JSON, JUnit XML, SARIF or Markdown.
package reportfile

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
)

// A Format writes a report.
type Format func(io.Writer, *report.Report) error

// IsSARIF reports whether the extension of path selects SARIF, whose Format is SARIF.WriteReport.
func IsSARIF(path string) bool {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".json")) == ".sarif"
}

// GetFormat returns the format for the extension of path, among those that need only the report. The default is JSON.
func GetFormat(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".xml":
		return writeJUnit
	case ".md":
		return writeMarkdown
	}
	return func(w io.Writer, r *report.Report) error { return outfile.EncodeJSON(w, r) }
}

// WriteAs saves r to path, atomically.
func WriteAs(path string, r *report.Report, format Format) error {
	return outfile.WriteFile(path, func(w io.Writer) error { return format(w, r) })
}

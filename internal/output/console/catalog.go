package console

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

// getDefaultSeverity returns the highest severity that r reports without a configured override.
func getDefaultSeverity(r *finding.RuleInfo) finding.Severity {
	if r.Level == finding.Must {
		return finding.Violation
	}
	return finding.Warning
}

// ListRules writes one line per rule, grouped by family.
func ListRules(w io.Writer, catalog finding.Catalog) error {
	w, l := detectLayout(w)
	idWidth, familyIndex := 0, map[string]int{}
	for i, r := range slices.Backward(catalog) {
		idWidth, familyIndex[finding.GetFamily(r.ID)] = max(idWidth, len(r.ID)), i
	}
	catalog = slices.SortedStableFunc(slices.Values(catalog), func(a, b *finding.RuleInfo) int {
		return familyIndex[finding.GetFamily(a.ID)] - familyIndex[finding.GetFamily(b.ID)]
	})
	var b []byte
	for i, r := range catalog {
		if i > 0 && finding.GetFamily(r.ID) != finding.GetFamily(catalog[i-1].ID) {
			b = append(b, '\n')
		}
		_, color := getSeverityStyle(getDefaultSeverity(r))
		id, level := fmt.Sprintf("%-*s  ", idWidth, r.ID), fmt.Sprintf("%-*s  ", len(finding.Violation), getDefaultSeverity(r))
		b = l.appendIndented(b, l.applyStyle(Bold, id)+l.applyStyle(color, level), len(id)+len(level), Plain, r.Title)
	}
	_, err := w.Write(b)
	return err
}

// ExplainRule writes the explanation, metadata and causes of r.
func ExplainRule(w io.Writer, r *finding.RuleInfo) error {
	w, l := detectLayout(w)
	b := l.appendIndented(nil, l.applyStyle(Bold, r.ID)+"  ", len(r.ID)+2, Plain, r.Title)
	b = append(l.appendIndented(append(b, '\n'), "", 0, Plain, r.Explanation), '\n')
	_, color := getSeverityStyle(getDefaultSeverity(r))
	for _, row := range []struct {
		label, text string
		style       Style
	}{
		{"severity", fmt.Sprintf("%s (%s)", getDefaultSeverity(r), r.Level), color},
		{"blame", report.FormatBlame(r.Blame), Plain},
		{"spec", r.Spec, Plain},
		{"since", r.Since, Plain},
		{"feature", r.Capability, Plain},
		{"fix", r.Fix, Cyan},
	} {
		if row.text != "" {
			b = l.appendIndented(b, l.applyStyle(Dim, row.label+strings.Repeat(" ", labelWidth-len(row.label))), labelWidth, row.style, row.text)
		}
	}
	b = l.appendCauses(b, r.Causes)
	_, err := w.Write(b)
	return err
}

// appendCauses appends one row for each cause and its description, sorted by cause.
func (l layout) appendCauses(b []byte, causes map[string]string) []byte {
	if len(causes) == 0 {
		return b
	}
	names, nameWidth := slices.Sorted(maps.Keys(causes)), 0
	for _, name := range names {
		nameWidth = max(nameWidth, len(name))
	}
	b = append(b, "\n"+l.applyStyle(Dim, "causes")+"\n"...)
	for _, name := range names {
		prefix := fmt.Sprintf("  %-*s  ", nameWidth, name)
		b = l.appendIndented(b, l.applyStyle(Bold, prefix), len(prefix), Plain, causes[name])
	}
	return b
}

// WriteRulesJSON writes the rules as a JSON array of objects.
func WriteRulesJSON(w io.Writer, catalog finding.Catalog) error {
	type entry struct {
		ID          string            `json:"id"`
		Level       finding.Level     `json:"level"`
		Severity    finding.Severity  `json:"severity"`
		Blame       finding.Blame     `json:"blame"`
		Spec        string            `json:"spec"`
		Since       string            `json:"since,omitempty"`
		Capability  string            `json:"capability,omitempty"`
		Title       string            `json:"title"`
		Explanation string            `json:"explanation"`
		Fix         string            `json:"fix"`
		Causes      map[string]string `json:"causes"`
	}
	var entries []entry
	for _, r := range catalog {
		entries = append(entries, entry{r.ID, r.Level, getDefaultSeverity(r), r.Blame, r.Spec, r.Since, r.Capability, r.Title, r.Explanation, r.Fix, r.Causes})
	}
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), entries, json.Deterministic(true))
}

package rules_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules"
)

func TestCatalogIsWellFormed(t *testing.T) {
	id, spec := regexp.MustCompile(`^[a-z]+(-[a-z0-9]+)+$`), regexp.MustCompile(`^[a-z]+ §\d`)
	for _, r := range rules.Catalog {
		for property, ok := range map[string]bool{
			"a unique id":        id.MatchString(r.ID) && rules.Catalog.FindRule(r.ID) == r,
			"a level and blame":  (r.Level == finding.Must || r.Level == finding.Should) && r.Blame != "",
			"a spec section":     spec.MatchString(r.Spec),
			"a known capability": r.Capability == "" && !r.RequiresCapability || slices.Contains(uhp.Capabilities, r.Capability),
			"a one-line title":   r.Title != "" && len(r.Title) <= 100 && !strings.HasSuffix(r.Title, "."),
			"whole sentences":    strings.HasSuffix(r.Explanation, ".") && strings.HasSuffix(r.Fix, "."),
		} {
			if !ok {
				t.Errorf("%s lacks %s", r.ID, property)
			}
		}
	}
}

func TestCatalogDescribesEveryReportedCause(t *testing.T) {
	for _, r := range rules.Catalog {
		for cause, description := range r.Causes {
			if !strings.HasSuffix(description, ".") || strings.ContainsAny(description, "|\n") {
				t.Errorf("%s: the description of cause %q must be a sentence that fits a table cell, actual %q", r.ID, cause, description)
			}
		}
	}
	forEachFixture(t, func(t *testing.T, _ string, f *fixture.Fixture) {
		sink, _ := playFixture(f, nil)
		for _, found := range sink.Findings {
			if _, isDeclared := rules.Catalog.FindRule(found.Rule).Causes[found.Cause]; !isDeclared {
				t.Errorf("%s reported cause %q, which is not in its Causes", found.Rule, found.Cause)
			}
		}
	})
}

func TestCatalogCoversListedRequirements(t *testing.T) {
	requirements, err := os.ReadFile(testenv.GetSharedPath(t, "uhp", "requirements.md"))
	testenv.RequireNoError(t, err)
	rows := regexp.MustCompile(`(?m)^\| ([a-z0-9-]+) \| (MUST|SHOULD)†? \|.*\| ([PCA])\*? \|[^|]*\|$`).FindAllStringSubmatch(string(requirements), -1)
	if len(rows) == 0 {
		t.Fatal("no row of requirements.md matches the pattern")
	}
	for _, row := range rows {
		id, level, needsProbe := row[1], finding.Level(row[2]), row[3] == "A"
		isExtension := slices.Contains([]string{"plugin", "environment", "memory"}, finding.GetFamily(id))
		switch r := rules.Catalog.FindRule(id); {
		case r == nil && !needsProbe && !isExtension:
			t.Errorf("%s has no rule", id)
		case r != nil && r.Level != level:
			t.Errorf("%s has level %s, expected %s", id, r.Level, level)
		}
	}
}

func TestManualMatchesGoldenFile(t *testing.T) {
	var manual strings.Builder
	err := template.Must(template.ParseFiles("rules.md.tmpl")).Execute(&manual, map[string]any{"Rules": rules.Catalog, "Amended": uhp.Amended})
	testenv.RequireNoError(t, err)
	testenv.AssertGolden(t, "../docs/rules.md", manual.String())
}

package reportfile

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

type junitSuite struct {
	Name       string          `xml:"name,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Tests      int             `xml:"tests,attr"`
	Failures   int             `xml:"failures,attr"`
	Errors     int             `xml:"errors,attr"`
	Skipped    int             `xml:"skipped,attr"`
	Time       int             `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
	Output     string          `xml:"system-out,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    float64      `xml:"time,attr"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (s *junitSuite) addCase(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// writeJUnit writes one test case per rule, so that a CI server can track each rule across runs.
func writeJUnit(w io.Writer, r *report.Report) error {
	suite := junitSuite{
		Name:       "uhp-probe",
		Timestamp:  r.GeneratedAt.Format("2006-01-02T15:04:05"),
		Properties: []junitProperty{{"verdict", string(r.Verdict)}, {"target", r.Target}, {"suite_version", r.SuiteVersion}},
		Output:     strings.Join(r.ListNotes(), "\n"),
	}
	for _, rule := range r.Rules {
		suite.addCase(newRuleCase(r, rule))
	}
	for _, scenario := range r.Scenarios {
		suite.addCase(newScenarioCase(scenario))
	}
	for _, claim := range r.Unsupported {
		suite.addCase(newClaimCase(claim))
	}
	if r.Verdict == report.VerdictIncomplete {
		suite.addCase(newIncompleteCase(r))
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

func newRuleCase(r *report.Report, rule report.RuleResult) junitCase {
	c := junitCase{Name: rule.ID, Class: "uhp." + finding.GetFamily(rule.ID)}
	switch rule.Outcome {
	case report.Skip:
		c.Skipped = &junitResult{Message: "not verified: " + rule.Reason}
	case report.Error:
		c.Error = &junitResult{Message: rule.Reason}
	case report.Fail:
		var worst *report.Aggregate
		var texts []string
		for _, f := range r.Findings {
			if f.Rule == rule.ID {
				texts = append(texts, f.FormatPlainText())
				if worst == nil {
					worst = &f
				}
			}
		}
		// JUnit has no status for a tolerated failure. Use skipped, because it must not appear as passed.
		text := strings.Join(texts, "\n")
		switch {
		case worst == nil:
			c.Skipped = &junitResult{Message: "failed while it was turned off"}
		case worst.GetExemptionReason() != "":
			c.Skipped = &junitResult{worst.GetExemptionReason(), text}
		case worst.Severity == finding.Violation || r.ReachesThreshold(worst):
			c.Failure = &junitResult{worst.Summary, text}
		default:
			c.Skipped = &junitResult{"warning: " + worst.Summary, text}
		}
	}
	return c
}

func newClaimCase(claim policy.UnsupportedCapability) junitCase {
	c := junitCase{Name: claim.Capability, Class: "uhp.unsupported"}
	switch claim.Discovery {
	case policy.Contradicted:
		c.Failure = &junitResult{Message: claim.FormatContradiction()}
	case policy.Unseen:
		c.Skipped = &junitResult{Message: "not verified: no discovery was seen"}
	}
	return c
}

// newIncompleteCase returns the test case that keeps a CI server from showing an incomplete run as passed.
func newIncompleteCase(r *report.Report) junitCase {
	c := junitCase{Name: "complete", Class: "uhp.run"}
	result := &junitResult{Message: "incomplete: " + strings.Join(r.ListIncompleteSummaries(), "; ")}
	if r.IsRejectedAsIncomplete() {
		c.Error = result
	} else {
		c.Skipped = result
	}
	return c
}

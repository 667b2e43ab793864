package app

import (
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

func TestGetExecStatus(t *testing.T) {
	for _, c := range []struct {
		commandStatus int
		report        report.Report
		expected      int
		problem       string
	}{
		{0, report.Report{Exchanges: report.ExchangeCounts{UHP: 1}}, 0, ""},
		{0, report.Report{Exchanges: report.ExchangeCounts{UHP: 1}, Failed: true}, 1, ""},
		{7, report.Report{Exchanges: report.ExchangeCounts{UHP: 1}, Failed: true}, 7, ""},
		{7, report.Report{}, 7, "localhost"},
		{0, report.Report{}, 2, "localhost"},
		{0, report.Report{Exchanges: report.ExchangeCounts{Other: 1}}, 2, "/v1/"},
		{0, report.Report{Exchanges: report.ExchangeCounts{Unreachable: 1}}, 2, "did not respond"},
		{0, report.Report{Exchanges: report.ExchangeCounts{Unreachable: 1}, Coverage: report.Coverage{Unreachable: 1}, Verdict: report.VerdictIncomplete}, 2, "did not respond"},
		{0, report.Report{Coverage: report.Coverage{Unreachable: 1}, Verdict: report.VerdictIncomplete, AllowIncomplete: true}, 0, ""},
		{0, report.Report{Exchanges: report.ExchangeCounts{UHP: 1}, Verdict: report.VerdictIncomplete}, 2, ""},
		{7, report.Report{Exchanges: report.ExchangeCounts{UHP: 1}, Verdict: report.VerdictIncomplete}, 7, ""},
		{0, report.Report{Exchanges: report.ExchangeCounts{UHP: 1}, Verdict: report.VerdictIncomplete, FailOn: report.Never}, 0, ""},
		{0, report.Report{Verdict: report.VerdictIncomplete, AllowIncomplete: true}, 2, "localhost"},
	} {
		status, problem := getExecStatus(c.commandStatus, &c.report)
		if status != c.expected || !strings.Contains(problem, c.problem) || (problem == "") != (c.problem == "") {
			t.Errorf("%d after %v: %d, %q", c.commandStatus, c.report.Exchanges, status, problem)
		}
	}
}

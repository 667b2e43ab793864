package app

import (
	"cmp"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

// exitIncomplete is the exit status of exec and replay for a run that neither passed nor failed.
const exitIncomplete = 2

// getExitStatus returns the exit status of exec and replay for r.
func getExitStatus(r *report.Report) int {
	if r.IsRejectedAsIncomplete() {
		return exitIncomplete
	}
	return r.GetExitStatus()
}

// getExecStatus returns the exit status of exec. A non-zero commandStatus takes precedence. If r has no UHP request,
// which no option tolerates, problem gives the likely reason.
func getExecStatus(commandStatus int, r *report.Report) (status int, problem string) {
	status = getExitStatus(r)
	if !r.HasUHPRequests() {
		status, problem = exitIncomplete, explainNoTraffic(r.Exchanges)
	} else if r.Exchanges.UHP == 0 && r.IsRejectedAsIncomplete() {
		problem = explainNoTraffic(r.Exchanges)
	}
	return cmp.Or(commandStatus, status), problem
}

func explainNoTraffic(exchanges report.ExchangeCounts) string {
	const prefix = "no UHP traffic was seen, so nothing was verified. "
	switch {
	case exchanges.Unreachable > 0:
		return prefix + "The command reached uhp-probe, but the upstream did not respond. " +
			"Check --upstream, and that the server is up before the command starts."
	case exchanges.Other > 0:
		return prefix + "The command reached uhp-probe, but requested no path under /v1/. " +
			"An OpenAI SDK needs $UHP_BASE_URL/v1 as its base URL."
	}
	return prefix + "Usually the client bypassed the proxy: Go and some other clients never use one for localhost, " +
		"and Node ignores HTTP_PROXY before 22.21 and 24.\n" +
		"Make the client read its base URL from $UHP_BASE_URL, which is set when there is an --upstream. " +
		"If it does use the proxy, check that it calls exactly the host of --upstream or --intercept: other hosts are not inspected."
}

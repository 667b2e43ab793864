package conform

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
)

// progressLogger prints the progress of a run.
type progressLogger struct {
	w io.Writer
	// isQuiet suppresses the line for each finished check.
	isQuiet bool

	mu            sync.Mutex
	finishedCount int
}

func (p *progressLogger) printLine(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintf(p.w, format+"\n", args...)
}

func (p *progressLogger) printPlan(r *runner, plan *plan) {
	cost := english.Plural(plan.taskCount, "paid task", "")
	if plan.taskCount > 0 {
		cost += " on harness " + r.secrets.cleanText(r.harness.id)
	}
	if plan.maxExtraTaskCount > 0 {
		cost += fmt.Sprintf(", and up to %d more if the server runs what it should not", plan.maxExtraTaskCount)
	}
	p.printLine("Running %s against %s. This starts %s.", english.Plural(plan.checkCount, "check", ""), r.formatTarget(), cost)
	switch {
	case !r.discovery.IsSuccess() && strings.HasSuffix(r.baseURL.Path, "/v1"):
		p.printLine("Discovery was not found. Leave /v1 out of the base URL.")
	case r.noHarnessReason != "" && r.opts.APIKey == "":
		p.printLine("No task can be run, and no token was given. Set UHP_API_KEY.")
	}
}

func (p *progressLogger) printResult(r *Result, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finishedCount++; !p.isQuiet {
		fmt.Fprintf(p.w, "[%2d/%d] %-5s %s\n", p.finishedCount, total, r.ID, r.Outcome)
	}
}

package conform

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// timingRuleIDs are the rules that a wait in the server's queue can fail.
var timingRuleIDs = []string{"stream-buffered", "stream-keepalive"}

// overlapTracker detects the attempts that ran while another attempt had tasks on the server.
type overlapTracker struct {
	mu sync.Mutex
	// These count the attempts of paid jobs.
	startedCount, endedCount int
}

// startAttempt returns a function that ends the attempt, and reports whether it overlapped that of another paid job.
func (o *overlapTracker) startAttempt(isPaid bool) (endAttempt func() bool) {
	ownCount := 0
	if isPaid {
		ownCount = 1
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.startedCount += ownCount
	endedBefore := o.endedCount
	return func() bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.endedCount += ownCount
		return o.startedCount-endedBefore > ownCount
	}
}

// withTaskTimeout returns the context for a task request. Its timeout restarts whenever another task request ends,
// because this task may only then leave the server's queue. Disconnecting earlier would leave a task without a known
// id in that queue, ahead of the repeated attempt.
func (r *runner) withTaskTimeout(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	timeout := r.opts.TaskTimeout
	go func() {
		for remaining := timeout; remaining > 0 && waitForDuration(ctx, remaining); {
			remaining = 0
			if endedAt := r.lastTaskEnd.Load(); endedAt != nil {
				remaining = timeout - time.Since(*endedAt)
			}
		}
		cancel(fmt.Errorf("timed out after %s", timeout))
	}()
	return ctx, func() { cancel(nil) }
}

// isTimeoutResponse reports whether the server or an intermediary may have timed out the request.
func isTimeoutResponse(resp *httpResult) bool {
	const cloudflareTimeout = 524
	return resp.End.Ending == traffic.Reset ||
		slices.Contains([]int{http.StatusRequestTimeout, http.StatusBadGateway, http.StatusGatewayTimeout, cloudflareTimeout}, resp.Status)
}

// hasTimingFailure reports whether anything in the attempt took too long.
func (t *checkContext) hasTimingFailure() bool {
	return t.isDelayed || t.findings.hasTimingFinding(t.exchangeIDs)
}

// findingBuffer retains findings until the end of the run, so that those of a repeated attempt can be discarded.
type findingBuffer struct {
	// Sink receives all other calls immediately.
	finding.Sink

	mu           sync.Mutex
	findings     []*finding.Finding
	discardedIDs []string
}

// OnFinding implements finding.Sink.
func (b *findingBuffer) OnFinding(f *finding.Finding) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.findings = append(b.findings, f)
}

func (b *findingBuffer) hasTimingFinding(exchangeIDs []string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.findings, func(f *finding.Finding) bool {
		return slices.Contains(timingRuleIDs, f.Rule) && slices.Contains(exchangeIDs, f.Evidence.Exchange)
	})
}

func (b *findingBuffer) discardExchanges(exchangeIDs []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.discardedIDs = append(b.discardedIDs, exchangeIDs...)
}

// flushFindings passes the findings that were not discarded to Sink, and removes the others from counts.
func (b *findingBuffer) flushFindings(counts []finding.RuleCounts) []finding.RuleCounts {
	b.mu.Lock()
	defer b.mu.Unlock()
	// An exchange counts once for each rule, however many findings it has.
	isUncounted := map[[2]string]bool{}
	for _, f := range b.findings {
		key := [2]string{f.Rule, f.Evidence.Exchange}
		switch i := slices.IndexFunc(counts, func(c finding.RuleCounts) bool { return c.Rule == f.Rule }); {
		case !slices.Contains(b.discardedIDs, f.Evidence.Exchange):
			b.Sink.OnFinding(f)
		case !isUncounted[key] && counts[i].Failed > 0:
			isUncounted[key] = true
			counts[i].Failed--
		}
	}
	return counts
}
